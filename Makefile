# Every command makes the environment first. `make PYTHON=python3.13 ...` picks its Python.
PYTHON ?= python3
VENV ?= .venv
RUN := $(VENV)/bin/python
PYTEST := $(RUN) -m pytest -n 2 --dist loadfile
READY := $(VENV)/.installed-dev
COMPILE := $(RUN) -c "import cartlit; cartlit.compile_engine()"

# The stored outputs hold for the versions in constraints.txt, which are Python 3.11's.
# Elsewhere, or with `make PINNED=`, pip chooses and the notebooks need only run.
PINNED ?= $(shell $(firstword $(wildcard $(RUN)) $(PYTHON)) -c \
	"import sys; print('yes' * (sys.version_info[:2] == (3, 11)))")
NBVAL = $(if $(PINNED),--nbval,--nbval-lax)

.PHONY: book test test-browser lab uncompiled tangle refresh lint bench engine clean

book: engine
	$(RUN) -m tools.site

test: engine
	$(PYTEST) $(NBVAL) --nbval-current-env --ignore tests/browser

test-browser: book
	$(PYTEST) tests/browser

lab: $(VENV)/.installed-lab
	$(COMPILE)
	$(RUN) -m tools.lab _lab
	$(RUN) -m jupyterlab _lab/chapters/first-tree.ipynb --ServerApp.root_dir=_lab

uncompiled: $(READY)
	$(RUN) -m tools.uncompiled $(ARGS)

tangle: $(READY)
	$(RUN) -m tools.tangle

refresh: tangle
	$(MAKE) engine
	$(RUN) -m tools.refresh

lint: $(READY)
	$(RUN) -m ruff check
	$(RUN) -m ruff format --check
	$(RUN) -m mypy

bench: engine
	$(RUN) -m benchmarks

engine: $(READY)
	$(COMPILE)

clean:
	rm -rf _build build dist

# Each stamp stands for one extra of pyproject.toml.
$(VENV)/.installed-%: pyproject.toml constraints.txt
	test -x $(RUN) || $(PYTHON) -m venv $(VENV)
	$(RUN) -m pip install --quiet $(if $(PINNED),--constraint constraints.txt) --editable ".[$*]"
	touch $@
