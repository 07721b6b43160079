"""Stage 3: run a notebook's cells in a fresh, confined process, and carry on past any that hang or crash.

`runner` and `session` work in the grader. `template`, `worker`, `shell`, `habits` and `confine` work on the far side, and
must never import anything that holds solutions or the key.
"""
