PYTHON ?= python3
JOBS ?= logical
BIN := .venv/bin
EXAMPLE := examples/earmark-count
BUNDLE := platform/earmark/server/bundle/participant.js

.PHONY: demo test lint bench setup

demo: .venv/.installed $(BUNDLE)
	$(BIN)/earmark demo $(if $(PORT),--port $(PORT))

test: setup
	cd frontend && npm test
	$(BIN)/pytest -n $(JOBS) $(ARGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python .ci/check_import_cycles.py
	cd frontend && npm run lint && npm run types

bench: setup
	benchmarks/run $(ARGS)

setup: .venv/.installed-dev $(BUNDLE)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Earmark needs Python 3.15+")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python frontend/node_modules/.installed
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt $(EXAMPLE)/pyproject.toml \
		| $(BIN)/python frontend/node_modules/.installed
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]' -e $(EXAMPLE)
	touch $@ .venv/.installed

frontend/node_modules/.installed: frontend/package-lock.json
	cd frontend && npm ci --no-audit --no-fund
	touch $@

$(BUNDLE): frontend/node_modules/.installed $(shell find frontend/src -type f)
	cd frontend && npm run build
