PYTHON ?= python3
BIN := .venv/bin
UV := $(BIN)/uv
MESSAGE ?=

STUDIO := src/plait/server/static/index.html
DIR ?= examples

.PHONY: setup run studio test lint bench docs cluster lock

setup: .venv/.installed

$(UV):
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "$$(grep '^uv==' requirements/dev.txt)"

.venv/.installed: pyproject.toml requirements/dev.txt | $(UV)
	$(UV) pip install --quiet --python $(BIN)/python --compile-bytecode -r requirements/dev.txt -e .
	@touch $@

run: setup
	@$(BIN)/plait run examples/calculator.yaml $(if $(MESSAGE),"$$MESSAGE") --model local

studio/node_modules/.installed: studio/package-lock.json
	npm --prefix studio ci --no-audit --no-fund
	@touch $@

$(STUDIO): studio/node_modules/.installed $(shell find studio/src -type f) $(wildcard studio/*.*)
	npm --prefix studio run build

studio: setup $(STUDIO)
	@$(BIN)/plait studio $(DIR)

lint: setup studio/node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm --prefix studio run lint

test: lint $(STUDIO)
	npm --prefix studio test
	$(BIN)/pytest -n 2 --dist loadfile $(PYTEST_FLAGS)

bench: setup $(STUDIO)
	$(BIN)/python -m bench $(BENCH_FLAGS)

docs: setup
	$(BIN)/python scripts/reference.py > docs/nodes.md
	$(BIN)/python -m plait.server.typescript > studio/src/api/generated.ts

cluster: setup
	@$(BIN)/python scripts/cluster.py

lock: | $(UV)
	$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev pyproject.toml -o requirements/dev.txt
