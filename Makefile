PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= dev
BIN := $(VENV)/bin
SOURCE := app domains llm perception robot verifier

.PHONY: install demo test lint clean

# A strict editable install links each file, so it is made again whenever the list of files changes.
FILES := $(shell find $(SOURCE) -type f -not -path '*/__pycache__/*' | sort | cksum | cut -d' ' -f1)
INSTALLED := build/installed-$(FILES)-$(EXTRAS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(INSTALLED): setup.cfg pyproject.toml $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --editable '.[$(EXTRAS)]' --config-settings editable_mode=strict
	rm -f build/installed-*
	touch $@

$(VENV)/pyvenv.cfg: | $(BIN)/python

install: $(INSTALLED)

demo: install
	$(BIN)/planproof run "Put all the red cans into the pink tray, and all the yellow cans into the grey tray" \
		--scene cans --out runs/demo-$$(date +%Y%m%d-%H%M%S)

test: install
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p planproof

clean:
	rm -rf $(VENV) build dist *.egg-info .mypy_cache .pytest_cache .ruff_cache
