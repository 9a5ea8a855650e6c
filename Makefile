PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint models

demo: .venv/compiled
	$(BIN)/polyscreen screen --library monomers --recipe hot-capacitor

test: .venv/installed-dev .venv/compiled
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs the public data sets: see `polyscreen data`.
models: .venv/compiled
	$(BIN)/polyscreen models --refit polylib/models/builtin

# Compiles the kernels, which the first run would otherwise wait for.
.venv/compiled: .venv/installed
	$(BIN)/python -m polylib.tasks.jobs.preload
	@touch $@

.venv/installed-dev: EXTRAS := [dev]
.venv/installed .venv/installed-dev: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("polyscreen needs Python 3.11 or later: try make PYTHON=python3.12" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.$(EXTRAS)'
	@touch .venv/installed $@
