"""Run a notebook's cells in a fresh, confined process, and carry on past any that hang or crash.

A `runner` gives each submission a folder, a `supervisor` takes one notebook through its cells, and `processes` starts and
stops the workers. All of that is in the grader. The code in `worker/` is on the far side.
"""
