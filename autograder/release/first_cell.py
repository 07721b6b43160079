# Run this cell first. It finds the package classeval, wherever in the handout you keep this notebook.
import importlib.util
import os
import pathlib
import sys

for _above in [pathlib.Path.cwd(), *pathlib.Path.cwd().parents]:
    if os.access(_above / "notebooks/classeval/__init__.py", os.R_OK):
        sys.path.insert(0, str(_above / "notebooks"))
        break
if not importlib.util.find_spec("classeval"):
    raise ModuleNotFoundError("Unzip the whole of handout.zip, and keep this notebook inside the unzipped folder.")
