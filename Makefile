PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= $(shell python$(PYTHON_VERSION) -V >/dev/null 2>&1 && echo python$(PYTHON_VERSION) || echo python3)
DATA ?= ../shared/data
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable .
CHECK_VERSION := import sys; sys.exit(sys.version_info < tuple(map(int, "$(PYTHON_VERSION)".split("."))))

# Like pip, trust the system's certificates, which a proxy or a mirror may need.
export UV_SYSTEM_CERTS ?= true

.PHONY: run test lint bench extras kenlm upgrade

run: .venv/installed
	@$(BIN)/mtsteps run $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 $(ARGS)

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.stages $(DATA) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

extras: .venv/installed-dev
	$(INSTALL) --requirements pyproject.toml --all-extras

# The oracle of tests/lm/test_arpa.py has no build for Python 3.15.
kenlm: .venv/bootstrapped
	$(BIN)/uv venv --quiet --clear --no-project --python 3.14 .venv/kenlm
	$(BIN)/uv pip install --quiet --python .venv/kenlm/bin/python ufal.kenlm==26.4.1

upgrade: .venv/bootstrapped
	$(BIN)/uv pip compile --quiet --python $(BIN)/python --upgrade --all-extras --no-annotate \
		--custom-compile-command "make upgrade" pyproject.toml --output-file constraints.txt

# An environment of an older Python is replaced.
.venv/bootstrapped: .python-version
	@$(PYTHON) -c '$(CHECK_VERSION)' || { \
		echo "mtsteps needs Python $(PYTHON_VERSION), but $(PYTHON) is $$($(PYTHON) -V 2>&1)." \
			"Select another interpreter with: make PYTHON=/path/to/python" >&2; exit 1; }
	@echo "Creating .venv"
	@$(PYTHON) -m venv $$($(BIN)/python -c '$(CHECK_VERSION)' 2>/dev/null || echo --clear) .venv
	@$(BIN)/python -m pip install --quiet --quiet --disable-pip-version-check \
		--constraint constraints.txt uv
	@touch $@

.venv/installed: pyproject.toml constraints.txt .venv/bootstrapped
	@echo "Installing mtsteps and its libraries"
	@$(INSTALL)
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt .venv/bootstrapped
	@echo "Installing mtsteps, its libraries and the development tools"
	@$(INSTALL) --requirements pyproject.toml --extra dev
	@touch $@ .venv/installed
