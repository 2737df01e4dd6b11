# Needs only Python 3.15 or later. Each target sets up the virtual environment that it needs.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo playground test lint format bench pictures wheel-check

demo: $(VENV)/.installed
	$(BIN)/gd-regression run

# The first time, this also needs npm and a network.
playground: $(VENV)/.installed
	$(BIN)/gd-regression playground -o results/playground.html

# Many tests start the command, and Python may have been told to keep no bytecode for it.
test: $(VENV)/.installed-dev
	$(BIN)/python -m compileall -q gd_regression
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n auto --dist worksteal

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

bench: $(VENV)/.installed-peers
	PYTHONPATH=experiments $(BIN)/python -m benchmarks $(ONLY)

pictures: $(VENV)/.installed-dev
	$(BIN)/python docs/make_pictures.py

wheel-check: $(VENV)/.installed-dev
	bash .ci/try-wheel $(BIN)/python

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.installed-%: setup.cfg | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
