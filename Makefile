PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint wheels

# `make demo FLAGS=--fast` needs no encoder, and so no download.
demo: .venv/installed
	$(BIN)/python examples/demo.py $(FLAGS)

test: .venv/installed
	$(BIN)/python -m pytest -q

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

wheels: .venv/installed
	$(BIN)/python tools/check_wheels.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[test,lint]"
	touch $@
