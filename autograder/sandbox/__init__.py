"""Run a notebook's cells in a fresh, confined process, and carry on past any that hang or crash.

`runner`, `session`, `launch`, `access`, `limits` and `steps` work in the grader. The other modules work on the far side,
and must never import anything that holds solutions or the key.
"""
