# Short names for `python tasks.py TASK`. `make demo LOGS=path` runs on real games.
PYTHON ?= python3
LOGS ?=
WORK ?= data/demo
# Tenhou's file names have an & in them, and not every shell expands the ~ in LOGS=~/logs.
quoted = '$(subst ','\'',$(patsubst ~/%,$(HOME)/%,$(1)))'

.PHONY: demo test lint lowest wheel

demo:
	$(PYTHON) tasks.py demo $(if $(LOGS),$(call quoted,$(LOGS))) --work $(call quoted,$(WORK))

test lint lowest wheel:
	$(PYTHON) tasks.py $@
