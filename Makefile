PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
# Compiling every module takes most of an install, and few are ever imported. Python caches those.
PIP := $(BIN)/python -m pip install --disable-pip-version-check --no-compile -c constraints.txt
unexport PYTHONDONTWRITEBYTECODE

.PHONY: up test quick verify lint benchmark

# exec, so that a signal to make reaches the site.
up: .venv/.installed
	@exec $(BIN)/tvmkb up --port $(PORT)

test: .venv/.installed-dev
	$(BIN)/python -m tests.provision
	$(BIN)/pytest -n auto --maxprocesses 4 $(ARGS)

quick: .venv/.installed-dev
	$(BIN)/python -m tests.provision --quick
	$(BIN)/pytest -n auto --maxprocesses 4 -m 'not slow' $(ARGS)

verify: .venv/.installed-dev
	$(BIN)/python -m tests.provision
	VERIFY=all $(BIN)/pytest -m '' tests/kb/runs/test_bundled_cases.py tests/kb/curation/test_bundled_breadth.py \
		tests/runner/runtimes/test_torch.py tests/runner/sandbox/test_containment.py \
		tests/kb/assistant/test_real_server.py $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/deptry kb matcher runner client/tvmkb_client

benchmark: .venv/.installed-dev
	$(BIN)/python -m tests.provision
	$(BIN)/python -m benchmarks $(ARGS)

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "tvmkb needs Python 3.11 or later; set PYTHON=")'
	$(BIN)/python -m pip --version >/dev/null 2>&1 || $(PYTHON) -m venv .venv
	$(PIP) -e .
	touch $@

.venv/.installed-dev: .venv/.installed
	$(PIP) -e '.[dev]'
	touch $@
