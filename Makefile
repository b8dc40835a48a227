VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.txt --editable

.PHONY: demo test lint setup

demo: .venv/installed
	$(BIN)/hf-sern predict examples/chat.txt

test: setup
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

lint: setup node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	node_modules/.bin/biome ci

setup: .venv/installed-dev

# Named after the version, so that an environment of another Python is replaced.
$(BIN)/python$(VERSION):
	@$(PYTHON) -c 'import sys; sys.exit(not sys.version.startswith("$(VERSION)."))' || \
		{ echo "This needs Python $(VERSION). Install it, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python$(VERSION)
	$(INSTALL) .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) ".[dev]"
	touch $@

node_modules/.package-lock.json: package.json package-lock.json
	npm ci --no-audit --no-fund
