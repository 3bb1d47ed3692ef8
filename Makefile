PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= dev
BIN := $(VENV)/bin
SOURCE := app domains llm perception robot verifier

ALL_EXTRAS := dev,planners,ray,franka,franky-sim,realsense,transformers,gguf,trl
FRANKA_EXTRAS := ,franka,franky-sim,realsense
RAY_EXTRAS := ,ray
LLAMA := .cache/llama

.PHONY: install demo test test-all test-franka test-cluster test-install test-models llama lint clean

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
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 -m 'not franky and not cluster'

# Installs torch and llama.cpp, and downloads about 3 GB of weights.
test-all:
	$(MAKE) test EXTRAS=$(ALL_EXTRAS)
	$(MAKE) test-franka EXTRAS=$(ALL_EXTRAS)
	$(MAKE) test-cluster EXTRAS=$(ALL_EXTRAS)
	$(MAKE) test-install EXTRAS=$(ALL_EXTRAS)
	$(MAKE) test-models

# Real franky against franky-sim, in a network namespace that has only loopback.
test-franka:
	$(MAKE) install EXTRAS=$(if $(findstring franky-sim,$(EXTRAS)),$(EXTRAS),$(EXTRAS)$(FRANKA_EXTRAS))
	$(BIN)/python tests/isolated.py $(BIN)/pytest --numprocesses 2 -m franky tests/franka tests/robot tests/calibration

# A Ray cluster of two nodes, in such a namespace too.
test-cluster:
	$(MAKE) install EXTRAS=$(if $(findstring ray,$(EXTRAS)),$(EXTRAS),$(EXTRAS)$(RAY_EXTRAS))
	$(BIN)/python tests/isolated.py $(BIN)/pytest -m cluster tests/study

# Each in a new environment. WAYS may be any of wheel, sdist and git.
WAYS ?= wheel
test-install: install
	$(BIN)/python tests/install.py $(WAYS)

# In one process, so that each model is loaded once.
test-models: llama
	$(MAKE) install EXTRAS=$(ALL_EXTRAS)
	$(BIN)/pytest tests/models

llama:
	@command -v llama-server >/dev/null || test -x $(LLAMA)/bin/llama-server || { \
		command -v micromamba >/dev/null || { \
			echo "put llama.cpp's llama-server on the PATH, or install micromamba to fetch it" >&2; exit 2; }; \
		micromamba create --quiet --yes --prefix $(CURDIR)/$(LLAMA) --channel conda-forge 'llama.cpp=*=cpu*'; }

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p planproof

clean:
	rm -rf $(VENV) build dist .cache *.egg-info .mypy_cache .pytest_cache .ruff_cache
