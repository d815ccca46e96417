PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SHRINK := $(BIN)/shrink
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

PAPERS := faulty_sensors g168_echo geometry boston_housing boston_tuned
READINGS := sensors_readings g168_readings boston_readings
CLOSEST := sensors_closest g168_closest boston_closest
SWEEPS := sensors_fraction sensors_zeros g168_fraction g168_zeros
CITED := tibshirani_1996 wang_li_jiang_2007 zou_2006
STUDIES := sparse_baselines tracking long_echo zero_attraction contamination
# What `make check` reruns besides the cited papers. Add the studies with: make check CHECKED=.
CHECKED ?= $(PAPERS) $(READINGS) $(CLOSEST) $(SWEEPS)
QUICK_TESTS := tests/experiments/test_config.py tests/filters/test_settings.py tests/storage/test_own_data.py \
	tests/commands/test_process.py

.PHONY: install reproduce-all main-job test-quick studies studies-small check test lint bench scoreboard reference constraints

install: $(VENV)/.installed

reproduce-all: $(VENV)/.installed
	$(SHRINK) run --quiet $(PAPERS) $(READINGS) $(CLOSEST) $(SWEEPS) $(CITED)
	$(SHRINK) index results

studies: $(VENV)/.installed
	$(SHRINK) run --quiet $(STUDIES)
	$(SHRINK) index results

main-job: $(VENV)/.installed
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && $(SHRINK) run configs/faulty_sensors.yaml --out "$$scratch/out"

studies-small: $(VENV)/.installed
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && cd "$$scratch" && \
	"$(abspath $(SHRINK))" run --quiet $(STUDIES) --set runs=2

# Against the results as committed, so that a rerun cannot vouch for itself.
check: $(VENV)/.installed
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && git archive HEAD results | tar -x -C "$$scratch" && \
	cd "$$scratch/results" && "$(abspath $(SHRINK))" check --sample 12 --differences "$(CURDIR)/check-differences" $(CHECKED) && \
	"$(abspath $(SHRINK))" check --sample 3 --differences "$(CURDIR)/check-differences" $(CITED)

# Many tests start the command, and each would compile its source again where Python may not write bytecode.
test: $(VENV)/.installed-oracle
	$(BIN)/python -m compileall -q shrinkcli
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal

test-quick: $(VENV)/.installed
	$(INSTALL) pytest hypothesis jsonschema
	$(BIN)/pytest -q $(QUICK_TESTS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks $(BENCH)

scoreboard: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks.scoreboard

reference: $(VENV)/.installed
	$(BIN)/python docs/reference.py > docs/config.md

constraints: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/.installed-oracle: $(VENV)/.installed-dev
	$(INSTALL) --no-deps cvxpy
	touch $@

$(VENV)/.installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[cluster,$*]'
	touch $@ $(VENV)/.installed
