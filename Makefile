PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo install test lint up down chaos bench docs lock

demo: install
	@$(BIN)/fleetstream demo

install: .venv/installed

# requirements.txt pins the development tools too; as constraints it installs only what is asked for.
.venv/installed: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.txt -e .
	@touch $@

.venv/installed-%: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.txt -e '.[$*]'
	@touch $@

# xdist would leave the files with the fewest tests, which are the slowest, to the end.
test: lint
	$(BIN)/python -m devenv install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

up: install
	@$(BIN)/python -m devenv up

down: install
	@$(BIN)/python -m devenv down

chaos: .venv/installed-dev
	$(BIN)/python -m tests.chaos $(ARGS)

bench: .venv/installed-bench
	$(BIN)/python -m bench $(ARGS)

# Rewrites the reference tables, schemas and dashboards that come from the code.
docs: .venv/installed-dev
	$(BIN)/python -m devenv.reference

lock: .venv/installed-dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command 'make lock' pyproject.toml -o requirements.txt
