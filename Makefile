PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile

.PHONY: run test test-quick test-postgres test-install test-upgrade check bench reader lock

run: .venv/installed
	@$(BIN)/guanghu start --demo $(ARGS)

test: .venv/installed-dev
	$(PYTEST) $(ARGS)

# tests/support/tiers.py says which tests these two take.
test-quick: .venv/installed-dev
	$(PYTEST) --tier=quick $(ARGS)

test-postgres: .venv/installed-dev
	TEST_SETUP=scaled $(PYTEST) --tier=database $(ARGS)

test-install: .venv/installed-dev
	$(BIN)/python -m pytest -n 2 tests/acceptance/installing.py $(ARGS)

test-upgrade: .venv/installed-dev
	$(BIN)/python -m pytest tests/upgrading/upgrade.py $(ARGS)

# Checks load the settings, which must not touch a real installation's data folder.
check: export GUANGHU_DATA_DIR = .venv/check-data
check: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/guanghu makemigrations --check --dry-run

bench: .venv/installed-dev .venv/opsdroid
	$(BIN)/python -m benchmarks.turns .venv/opsdroid/bin/opsdroid
	$(BIN)/python -m benchmarks.large_data

# Its dependencies clash with ours, so it gets an environment of its own.
.venv/opsdroid: | $(BIN)/pip
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet 'opsdroid[database-sqlite]==0.31.*' 'setuptools<81'

reader: .venv/training
	.venv/training/bin/python -m understanding.training $(ARGS)

# PyTorch is large, and only training needs it.
.venv/training: | $(BIN)/pip
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet 'torch==2.13.*' 'transformers==5.*' onnx onnxruntime opencc pypinyin

# Hashes and no URLs, so that any mirror serves them. Versions that are locked already stay.
COMPILE := $(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 \
	--generate-hashes --no-header --no-annotate --quiet

lock: | $(BIN)/pip
	$(BIN)/pip install --quiet uv
	$(COMPILE) --group dev --output-file requirements-dev.lock
	$(COMPILE) --constraint requirements-dev.lock --output-file requirements.lock

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	@$(PYTHON) -m venv .venv

# A lock names every package. Left to resolve them, an older pip takes the newest release of one
# that is asked for with an extra, and then refuses it for having no hash.
LOCKED := --no-deps --require-hashes --requirement

# pip is heard only when it fails.
install = $(BIN)/pip install $(1) > .venv/install.log 2>&1 || { tail -n 30 .venv/install.log >&2; exit 1; }

.venv/installed: requirements.lock pyproject.toml | $(BIN)/pip
	@echo "Installing Guanghu. The first time, this takes a minute or two."
	@$(call install,$(LOCKED) requirements.lock)
	@$(call install,--no-deps --editable .)
	@touch $@

.venv/installed-dev: requirements-dev.lock .venv/installed
	@echo "Installing the development tools."
	@$(call install,$(LOCKED) requirements-dev.lock)
	@touch $@
