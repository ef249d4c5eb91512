PYTHON ?= python3
BIN = .venv/bin
READY = .venv/ready
DEV_READY = .venv/dev-ready
SITE_READY = .venv/site-ready
INSTALL = $(BIN)/python scripts/install.py
COMPILE = $(BIN)/python -m compileall -q course solutions autograder

# Most libraries are compiled when they are first imported, and that work must be kept.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint learn site notebooks bench

demo: $(READY)
	$(BIN)/mlcourse demo

test: $(DEV_READY)
	$(COMPILE)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

lint: $(DEV_READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# For a learner with no instructor: a kit in my-course/, opened in JupyterLab.
learn: $(READY)
	test -d my-course || $(BIN)/mlcourse init my-course
	test -d my-course/kit || (cd my-course && ../$(BIN)/mlcourse release)
	mkdir -p my-course/.ipython/profile_default
	cp course/reminders.json my-course/.ipython/profile_default/ipython_kernel_config.json
	IPYTHONDIR="$(CURDIR)/my-course/.ipython" $(BIN)/python -m jupyterlab $$(ls my-course/kit/start.ipynb 2>/dev/null || echo my-course/kit)

# The same course as a book and slides, in my-course/site/.
site: $(SITE_READY)
	test -d my-course || $(BIN)/mlcourse init my-course
	test -d my-course/kit || (cd my-course && ../$(BIN)/mlcourse release)
	cd my-course && ../$(BIN)/mlcourse publish

notebooks: $(READY)
	$(BIN)/python -m autograder.release.notebooks $(NAMES)

bench: $(DEV_READY)
	$(INSTALL) bench
	$(COMPILE)
	for name in $(or $(NAMES),grading endless marking hand_in similar neighbours library commands leaderboard site fresh); do $(BIN)/python -m benchmarks.$$name || exit 1; done

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("mlcourse needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL)
	touch $@

$(DEV_READY) $(SITE_READY): .venv/%-ready: $(READY)
	$(INSTALL) $*
	touch $@
