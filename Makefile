# `make demo` runs every stage on simulated games; `make demo LOGS=path` on real ones.
PYTHON ?= python3
LOGS ?=
WORK ?= data/demo
BIN := .venv/bin
FOLDERS := api agent arena common crawler features game mahjongai models pipeline protocols search viewer
# The install links each source file, so it is redone when a folder gains or loses one.
SOURCES := pyproject.toml constraints.txt $(shell find $(FOLDERS) -type d ! -name __pycache__)
# Tenhou's file names have an & in them, and not every shell expands the ~ in LOGS=~/logs.
quoted = '$(subst ','\'',$(patsubst ~/%,$(HOME)/%,$(1)))'

.PHONY: demo test lint

demo: .venv/train.installed
	$(BIN)/machiyomi run $(if $(LOGS),$(call quoted,$(LOGS))) --work $(call quoted,$(WORK)) --preset quick

test: .venv/dev.installed
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

lint: .venv/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p machiyomi
	$(BIN)/lint-imports

.venv/%.installed: $(SOURCES) | $(BIN)/pip
	$(BIN)/pip install --constraint constraints.txt --editable '.[$*]' --config-settings editable_mode=strict
	touch $@

$(BIN)/pip:
	$(PYTHON) -m venv .venv
