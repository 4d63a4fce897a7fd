PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
MESSAGE ?=

.PHONY: setup run test lint bench lock

setup: .venv/.installed

$(UV):
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "$$(grep '^uv==' requirements/dev.txt)"

.venv/.installed: pyproject.toml requirements/dev.txt | $(UV)
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements/dev.txt -e .
	@touch $@

run: setup
	@$(BIN)/plait run examples/calculator.yaml $(if $(MESSAGE),"$$MESSAGE") --model local

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

test: lint
	$(BIN)/pytest -n 2 --dist loadfile $(PYTEST_FLAGS)

bench: setup
	$(BIN)/python -m bench $(BENCH_FLAGS)

lock: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml -o requirements/dev.txt
