PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
DATA ?= ../shared/data

.PHONY: install demo test check benchmark

install: $(VENV)/installed

demo: $(VENV)/installed
	$(BIN)/duskwatch demo

test: $(VENV)/installed-trackeval
	$(BIN)/python -m pytest

check: $(VENV)/installed-check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# One peer's package is AGPL, so they get an environment of their own. They ask for the desktop
# build of OpenCV, which would overwrite the headless one: hence --no-deps.
benchmark:
	$(MAKE) VENV=.venv-benchmark .venv-benchmark/installed-benchmark
	.venv-benchmark/bin/pip install --quiet --no-deps --requirement benchmarks/peers.txt
	for name in speed service latency tracking association envelope acf fusion; do \
	    OPENBLAS_NUM_THREADS=1 .venv-benchmark/bin/python -m benchmarks.$$name $(DATA) || exit; \
	done

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Duskwatch needs Python 3.11 or later")'
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable .
	touch $@

# The tests' reference for tracking figures. It too asks for the desktop build of OpenCV, so the
# `test` extra lists what else it needs.
$(VENV)/installed-trackeval: $(VENV)/installed-test
	$(INSTALL) --no-deps trackeval
	touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(INSTALL) --editable '.[$*]'
	touch $@
