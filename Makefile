PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH)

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

benchmark: .venv/installed
	$(BIN)/python -m benchmarks

# Regenerate the student notebook after a change to its source.
homework: .venv/installed
	course=$$(mktemp -d) && $(BIN)/autograder init $$course && $(BIN)/autograder release --course $$course \
		&& cp $$course/release/homework5/homework5.ipynb notebooks/ && rm -r $$course

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet $(PIP_OPTIONS) -e ".[dev]"
	touch $@
