# On Debian 12 each target installs what it needs. What is built stays in CACHE, outside the checkout.
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/c2scope-dev
VENV ?= $(CACHE)/venv
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
PYTEST = $(VENV)/bin/pytest --numprocesses 2 --dist worksteal
APT_INSTALL := tests/lab/recipes/apt-install

export CARGO_TARGET_DIR ?= $(CACHE)/target
export PATH := $(VENV)/bin:$(PATH):$(HOME)/.cargo/bin
export PYTHONPATH := $(CURDIR)/tests
export PYTHONPYCACHEPREFIX := $(CACHE)/pycache
# With that prefix, this would have every Python compile its standard library anew.
unexport PYTHONDONTWRITEBYTECODE
export RUFF_CACHE_DIR := $(CACHE)/ruff
export MYPY_CACHE_DIR := $(CACHE)/mypy

.PHONY: help demo test test-debug debug-jdk lint conformance corpus healthy bench tables install setup build-tools
.NOTPARALLEL:

help:
	@echo "make demo          show the loop tree of a real JVM's core in gdb (a few minutes)"
	@echo "make test          linters, Rust tests, and Python tests on real JDKs (ARGS go to pytest)"
	@echo "make test-debug    the tests that need a debug VM, which is compiled first (ARGS go to pytest)"
	@echo "make bench         time c2scope against drgn and gdb (ARGS=--help)"
	@echo "make corpus        crash old JVMs for real, and count how many crashes explain diagnoses (ARGS=--help)"
	@echo "make healthy       stop healthy JVMs, and count the false alarms of verify (ARGS=--help)"
	@echo "make conformance   the long comparison with the VM's own printers (ARGS=--help)"

demo: install
	@$(VENV)/bin/python -m lab.demo

# On a fresh machine the JDKs are fetched while Rust compiles: each has long stretches on one core.
test: setup
	$(VENV)/bin/python -m lab & jdks=$$!; \
	  $(MAKE) lint install && cargo test --locked; status=$$?; wait $$jdks && exit $$status
	$(PYTEST) -m 'not long and not debug_vm' $(ARGS)

test-debug: setup install debug-jdk
	$(PYTEST) -m 'debug_vm and not long' $(ARGS)

debug-jdk: setup
	$(VENV)/bin/python -m lab slowdebug17

lint: setup
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

conformance: setup install
	@test -n "$(ARGS)" || command -v micromamba >/dev/null || { echo "make conformance needs micromamba on PATH" >&2; exit 1; }
	$(VENV)/bin/python -m conformance $(ARGS)
ifndef ARGS
	$(VENV)/bin/pytest -m long
endif

corpus healthy: setup install
	@$(VENV)/bin/python -m $@ $(ARGS)

# After a change to wanted.txt in src/hotspot/inference/tables, or to the way that code is traced.
tables: install
	$(VENV)/bin/python -m lab.tables

bench: setup install
	@$(APT_INSTALL) libdeflate0 time
	@$(VENV)/bin/python -m bench $(ARGS)

# The tests and the demo run the release wheel, as users do.
install: build-tools
	rm -rf $(VENV)/wheels
	$(VENV)/bin/maturin build --release --locked --quiet --out $(VENV)/wheels
	$(VENV)/bin/pip install --quiet --force-reinstall --no-deps $(VENV)/wheels/*.whl

setup: build-tools
	@$(APT_INSTALL) $$(sed 's/#.*//' tests/apt-packages.txt)

build-tools:
	@$(APT_INSTALL) gcc libc6-dev gdb patchelf python3-venv
	@command -v cargo >/dev/null || $(APT_INSTALL) rustc-web cargo-web rustfmt-web rust-web-clippy
	@test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	@cmp -s tests/requirements.txt $(VENV)/requirements.txt || { \
	  $(VENV)/bin/pip install --quiet -r tests/requirements.txt && cp tests/requirements.txt $(VENV); }
