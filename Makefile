# Needs only Python 3.14 or later. Every target first builds the pinned environment in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

# Prepared copies of the datasets that would otherwise be downloaded, if they lie beside us.
ifneq ($(wildcard ../shared/data),)
export FSREPRO_DATA ?= $(abspath ../shared/data)
endif
export JUPYTER_PREFER_ENV_PATH := 1

.PHONY: figures test lint unit notebooks release browser site bench pins
.NOTPARALLEL:

figures: $(READY)  ## Rerun every notebook, and rewrite figures/
	$(BIN)/fsrepro reproduce

test: lint unit notebooks release

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

unit: $(READY)
	$(BIN)/pytest -n auto --maxprocesses 4 --doctest-modules fsrepro tests --ignore tests/release

# One notebook to a core, so each keeps to one worker.
notebooks: $(READY)  ## Rerun every notebook, and compare each output with the stored one
	LOKY_MAX_CPU_COUNT=1 $(BIN)/pytest -n auto --dist loadscope --nbval --nbval-current-env notebooks

release: $(READY) browser  ## Test the docs' examples, the site, and the wheel in a bare environment
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile tests/release

# Only CI may install a system package. Elsewhere the browser's tests are skipped without one.
browser:
ifdef CI
	command -v chromium || { apt-get update -qq && apt-get install -qq --no-install-recommends chromium; }
endif

site: $(READY)  ## Render the notebooks, docs and API as a site, in build/site
	$(BIN)/python -m tools.site

# The peers get an environment of their own, and in the races every library gets one thread.
ONE_THREAD := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1 RAYON_NUM_THREADS=1 \
	POLARS_MAX_THREADS=1
bench:  ## Race the selectors against their peers, and rewrite the docs' measured figures
	$(MAKE) $(VENV)-bench/.ready VENV=$(VENV)-bench
	$(VENV)-bench/bin/python -m pip install --quiet --no-deps --requirement benchmarks/peers.txt
	$(VENV)-bench/bin/python -m benchmarks.commands
	$(VENV)-bench/bin/python -m benchmarks.limits
	$(VENV)-bench/bin/python -m benchmarks.bins
	$(ONE_THREAD) $(VENV)-bench/bin/python -m benchmarks.speed
	$(ONE_THREAD) $(VENV)-bench/bin/python -m benchmarks.regression
	$(ONE_THREAD) $(VENV)-bench/bin/python -m benchmarks.selector_cv
	$(ONE_THREAD) $(VENV)-bench/bin/python -m benchmarks.all_relevant
	$(ONE_THREAD) $(VENV)-bench/bin/python -m benchmarks.calibration

pins:  ## Pin the latest releases that pyproject.toml allows; needs uv
	uv pip compile --quiet --upgrade pyproject.toml --extra test --universal --python-version 3.14 \
		--no-annotate --custom-compile-command "make pins" --output-file requirements.txt

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 14) else \
		"fsrepro needs Python 3.14 or later. Name one, as in: make PYTHON=python3.14")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@
