PYTHON ?= python3
BIN := .venv/bin
SHRINK := $(BIN)/shrink
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

PAPERS := faulty_sensors g168_echo geometry boston_housing boston_tuned
SWEEPS := sensors_noise sensors_faults sensors_fraction sensors_zeros g168_noise g168_colour g168_fraction g168_zeros
STUDIES := sparse_baselines tracking contamination
TUNING := sparse_baselines_tuning tracking_tuning
# What `make check` reruns. Add the studies with: make check CHECKED=.
CHECKED ?= $(PAPERS) $(SWEEPS)

.PHONY: install reproduce-all studies studies-small check test lint bench reference constraints

install: .venv/.installed

reproduce-all: .venv/.installed
	$(SHRINK) run --quiet $(PAPERS) $(SWEEPS)
	$(SHRINK) index results

studies: .venv/.installed
	$(SHRINK) run --quiet $(STUDIES)
	$(SHRINK) index results

studies-small: .venv/.installed
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && cd "$$scratch" && \
	"$(CURDIR)/$(SHRINK)" run --quiet $(STUDIES) $(TUNING) --set runs=2

# Against the results as committed, so that a rerun cannot vouch for itself.
check: .venv/.installed
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && git archive HEAD results | tar -x -C "$$scratch" && \
	cd "$$scratch/results" && "$(CURDIR)/$(SHRINK)" check --differences "$(CURDIR)/check-differences" $(CHECKED)

test: .venv/.installed-dev
	$(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-bench
	$(BIN)/python -m benchmarks $(BENCH)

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
