PYTHON ?= python3
BIN := .venv/bin
R_PACKAGES := edgeR limma glmnet survival
R_TEST_PACKAGES := riskRegression maxstat waveslim org.Hs.eg.db GO.db reticulate testthat lintr \
	knitr markdown SummarizedExperiment
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt

.PHONY: install demo test test-python test-r test-latest lint docs benchmarks constraints check-platforms always

install: .venv/installed

demo: install
	$(BIN)/pancfs demo -o demo --force

test: .venv/installed-test
	$(MAKE) --jobs 2 --no-print-directory test-r test-python

test-python:
	$(BIN)/pytest -n 2 --dist loadfile

test-r:
	scripts/test-r.sh $(CURDIR)/$(BIN)/python

test-latest:
	scripts/test-latest.sh

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

docs: .venv/installed-test
	$(BIN)/sphinx-build --fail-on-warning --quiet docs site

benchmarks: .venv/installed-test
	$(INSTALL) --editable ".[r,benchmarks]"
	$(BIN)/python benchmarks/panel.py
	$(BIN)/python benchmarks/planted.py

check-platforms: .venv/pyvenv.cfg
	UV=$(BIN)/uv scripts/check-platforms.sh

# h5py is not pinned: TensorFlow's wheels ask for another version on Python 3.14, which one resolution misses.
constraints: .venv/pyvenv.cfg
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header --no-annotate \
		--no-emit-package h5py pyproject.toml --output-file constraints.txt

# The script changes this file only when the packages have to be installed again.
.venv/pyvenv.cfg: always
	@scripts/make-venv.sh "$(PYTHON)"

.venv/installed: pyproject.toml constraints.txt .venv/pyvenv.cfg
	$(INSTALL) --editable .
	@scripts/install-r.sh $(R_PACKAGES) && $(INSTALL) --editable ".[r]" || \
		echo "Going on without R, and so without LASSO. To add it later, see docs/install.md."
	touch $@

.venv/installed-test: .venv/installed Makefile
	scripts/install-r.sh $(R_PACKAGES) $(R_TEST_PACKAGES)
	$(INSTALL) --editable ".[r,test]"
	touch $@
