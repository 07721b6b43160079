PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)
unexport PYTHONDONTWRITEBYTECODE  # or each command that a test starts compiles every library again
SUPPORTED := import sys; sys.version_info >= (3, 15) or sys.exit('classeval needs Python 3.15 or later, and this is %d.%d. Name another: make PYTHON=python3.15' % sys.version_info[:2])

.PHONY: demo test lab lint benchmark homework

demo: .venv/installed
	$(BIN)/autograder demo

test: .venv/installed
	$(BIN)/pytest -n 2 --dist loadscope

lab: .venv/installed
	$(BIN)/jupyter lab notebooks

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed
	$(BIN)/python -m benchmarks

# Regenerate the student notebook after a change to its source.
homework: .venv/installed
	course=$$(mktemp -d) && $(BIN)/autograder init $$course && $(BIN)/autograder release --course $$course \
		&& cp $$course/release/homework5/homework5.ipynb notebooks/ && rm -r $$course

.venv/installed: pyproject.toml
	@$(BIN)/python -c "import pip; $(SUPPORTED)" 2>/dev/null || ($(PYTHON) -c "$(SUPPORTED)" && $(PYTHON) -m venv --clear .venv)
	$(BIN)/python -m pip install --quiet $(PIP_OPTIONS) -e ".[dev]"
	touch $@
