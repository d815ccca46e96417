PYTHON ?= python3
BIN := .venv/bin
SHRINK := $(BIN)/shrink
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

PAPERS := faulty_sensors g168_echo geometry boston_housing boston_tuned
READINGS := sensors_readings g168_readings boston_readings
SWEEPS := sensors_fraction sensors_zeros g168_fraction g168_zeros
STUDIES := sparse_baselines tracking zero_attraction contamination
# What `make check` reruns. Add the studies with: make check CHECKED=.
CHECKED ?= $(PAPERS) $(READINGS) $(SWEEPS)

.PHONY: install reproduce-all studies studies-small check test lint bench scoreboard reference constraints

install: .venv/.installed

reproduce-all: .venv/.installed
	$(SHRINK) run --quiet $(PAPERS) $(READINGS) $(SWEEPS)
	$(SHRINK) index results

studies: .venv/.installed
	$(SHRINK) run --quiet $(STUDIES)
	$(SHRINK) index results

studies-small: .venv/.installed
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && cd "$$scratch" && \
	"$(CURDIR)/$(SHRINK)" run --quiet $(STUDIES) --set runs=2

# Against the results as committed, so that a rerun cannot vouch for itself.
check: .venv/.installed
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && git archive HEAD results | tar -x -C "$$scratch" && \
	cd "$$scratch/results" && "$(CURDIR)/$(SHRINK)" check --sample 12 --differences "$(CURDIR)/check-differences" $(CHECKED)

test: .venv/.installed-dev
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks $(BENCH)

scoreboard: .venv/.installed-bench
	$(BIN)/python -m benchmarks.scoreboard

reference: .venv/.installed
	$(SHRINK) schema --markdown > docs/config.md

constraints: .venv/.installed
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		pyproject.toml --output-file constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

.venv/.installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) --editable '.[cluster,$*]'
	touch $@ .venv/.installed
