"""Names from inside other libraries that this package relies on. tests/test_hooks.py watches each."""

IMPORTING = "_find_and_load"  # importlib's function that is on the stack during any import
MANN_WHITNEY = "scipy.stats._mannwhitneyu"  # the module in which that test does its work
COLUMNS_FOR_THE_DOT = "__formulaic_variables_available__"  # how formulaic is told what "." stands for
