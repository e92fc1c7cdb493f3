PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-slow lint chaos bench eval soak

run: .venv/installed
	@$(BIN)/intentd chat

# Compiled first, as hundreds of daemons start, and Python may be set to keep no bytecode.
test: .venv/installed-dev
	$(BIN)/python -m compileall -q intents roles runtime workers
	$(BIN)/pytest -q -n 3

test-slow: .venv/installed-dev
	$(BIN)/pytest -q -n 3 -m slow

chaos: .venv/installed-dev
	$(BIN)/python -m tests.chaos --faults 200 --operations 5000 $(ARGS)

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ARGS)

eval: .venv/installed-dev
	$(BIN)/python -m benchmarks.evaluation $(DATA) $(ARGS)

soak: .venv/installed-dev
	$(BIN)/python -m benchmarks.soak $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "intentd needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable .
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable '.[dev]'
	@touch $@ .venv/installed
