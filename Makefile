PYTHON ?= python3
BIN := .venv/bin

# Without bytecode, each process that a test starts would compile every library again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install run test lint pins

install: .venv/.installed

run: install
	$(BIN)/ourworld run

test: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins what is in .venv. A pin without its local label, such as +cpu, suits every platform.
pins: .venv/.installed-dev
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+[a-z0-9.]*$$//' > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --constraint constraints.txt --editable .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.installed
