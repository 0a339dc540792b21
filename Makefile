# Every target installs what it needs into .venv. Only Python 3.11 or newer is assumed.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/.installed
PACKAGES := node_modules/.installed
RUNTIME := _runtime/.prepared
WORKERS := --numprocesses=auto --maxprocesses=8 --dist=loadfile
run = for script in $(basename $(notdir $(sort $(wildcard benchmarks/$(1).py)))); \
	do "$(BIN)/python" -m benchmarks.$$script || exit; done
export PATH := $(BIN):$(PATH)

.PHONY: book html pdf lab test test-all refresh bench bench-accuracy replicate clean

book: html  ## build the book, serve it on this machine and open it
	@"$(BIN)/python" book/_ext/serve.py _build/html

html: $(RUNTIME)  ## build the book
	"$(BIN)/jupyter-book" build . --warningiserror --keep-going --quiet

pdf: html  ## print the whole book to _build/book.pdf; needs Chromium or Chrome
	@"$(BIN)/python" book/_ext/pdf.py _build/html _build/book.pdf

lab: html  ## open your own copies of the chapters, in notebooks/; LAB_OPTIONS go to JupyterLab
	@"$(BIN)/python" book/_ext/lab.py _build/html/notebooks notebooks $(LAB_OPTIONS)

test: $(READY) $(PACKAGES)  ## lint, types, unit tests, doctests and every notebook
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/npm" run --silent check
	"$(BIN)/pytest" $(WORKERS)

test-all: test  ## add a build from nothing, the browser, Dask and the wheel
	$(MAKE) clean html
	"$(BIN)/pytest" -m slow tests

refresh: $(READY)  ## store the notebooks' text outputs; NOTEBOOKS=book/x.ipynb for just one
	"$(BIN)/python" book/_ext/chapters.py $(NOTEBOOKS)

bench: $(RUNTIME)  ## measure speed; leave the machine idle meanwhile
	$(call run,*_speed)

bench-accuracy: $(READY)  ## measure accuracy on the public data in OLK_DATA
	"$(BIN)/python" -m pip install --quiet --requirement benchmarks/requirements.txt
	$(call run,*_rivals) && $(call run,*_accuracy) && $(call run,*_stability) && $(call run,*_ablation)

replicate: $(READY)  ## recompute the published tables from the public data in OLK_DATA
	$(call run,replicate_*)

clean:
	rm -rf _build

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Python 3.11 or newer is needed. Try: make PYTHON=python3.12')"
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv, which takes a few minutes the first time"
	"$(BIN)/python" -m pip install --quiet --requirement requirements.txt
	touch $@

$(PACKAGES): package.json package-lock.json | $(READY)
	"$(BIN)/npm" ci --loglevel=error
	touch $@

$(RUNTIME): $(READY) $(PACKAGES) book/runtime.txt book/_ext/runtime.py book/_ext/slim.py
	@echo "Preparing Python for the page"
	"$(BIN)/python" book/_ext/runtime.py
	touch $@
