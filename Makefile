PYTHON ?= $(shell command -v python3.15 || command -v python3)
PORT ?= 8000
BIN := .venv/bin

.PHONY: run test lint benchmark lock

run: .venv/runtime-installed
	$(BIN)/leanpick serve --port $(PORT)

test: .venv/dev-installed
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/dev-installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/dev-installed
	$(BIN)/python -m benchmarks.speed

# Pins the newest releases that pyproject.toml allows. It needs uv on the PATH.
lock:
	uv pip compile pyproject.toml --group dev --universal --python-version 3.15 --upgrade \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/runtime-installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	touch $@

.venv/dev-installed: .venv/runtime-installed
	$(BIN)/pip install --quiet --constraint requirements.lock --group dev
	touch $@
