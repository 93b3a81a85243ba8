SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.DELETE_ON_ERROR:
.PHONY: install demo test lint bench completions reference clean

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DATA ?= ../shared/data
SUITES ?=
COMPLETIONS ?= completions
TORCH := torch==2.13.0
EXAMPLE := examples/afrikaans

install: $(VENV)/.installed

# PyPI's torch for Linux brings gigabytes of CUDA, so a CPU build is looked for first: among
# pip's local wheels, then at pytorch.org.
$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q --no-deps --no-index $(TORCH) 2>/dev/null \
	  || $(BIN)/pip install -q --no-deps --retries 1 --index-url https://download.pytorch.org/whl/cpu $(TORCH) \
	  || echo "No CPU build of torch was found; taking the default one."
	$(BIN)/pip install -q $(TORCH) -e .
	$(BIN)/python -m compileall -q lrtag
	touch $@

$(VENV)/.dev $(VENV)/.bench: $(VENV)/.%: $(VENV)/.installed
	$(BIN)/pip install -q -e '.[$*]'
	touch $@

demo: $(VENV)/.installed
	mkdir -p build
	$(BIN)/lrtag build --gold $(EXAMPLE)/train.conllu --raw $(EXAMPLE)/raw.txt -o build/af.lrtag
	$(BIN)/lrtag tag -m build/af.lrtag $(EXAMPLE)/test.conllu -o build/af.conllu
	$(BIN)/lrtag eval $(EXAMPLE)/test.conllu build/af.conllu --train $(EXAMPLE)/train.conllu

test: $(VENV)/.dev
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks --data $(DATA) $(SUITES)

completions: $(VENV)/.installed
	_LRTAG_COMPLETE=source_bash $(BIN)/lrtag > $(COMPLETIONS)/lrtag.bash
	_LRTAG_COMPLETE=source_zsh $(BIN)/lrtag | sed '/./,$$!d' > $(COMPLETIONS)/_lrtag
	_LRTAG_COMPLETE=source_fish $(BIN)/lrtag > $(COMPLETIONS)/lrtag.fish

reference: $(VENV)/.installed
	$(BIN)/python docs/reference.py > docs/commands.md

clean:
	rm -rf build $(VENV) *.egg-info
