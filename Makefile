PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: install demo test lint docs pictures mutate wheel-check

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	$(BIN)/python -m compileall -q capture stability analysis cyclopean
	touch $@

demo: install
	$(BIN)/cyclopean demo -o demo-output --force

test: install
	$(BIN)/python -m pytest --numprocesses auto --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual as a site, in site/. A broken link or docstring fails it.
docs: install
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --doctree-dir .sphinx_cache docs site

# Not in CI. Runs the tutorial, and replaces its pictures.
pictures: install
	$(BIN)/python docs/draw_pictures.py

# Not in CI. `mutmut results` then lists the survivors, and `mutmut show NAME` prints one.
mutate: install
	$(BIN)/python -m pip install --quiet "mutmut>=3.10,<4"
	$(BIN)/mutmut run

# Installs the wheel with only its declared dependencies, and runs it away from the checkout.
wheel-check:
	set -e; folder=$$(mktemp -d); trap 'rm -rf "$$folder"' EXIT; \
	$(PYTHON) -m venv $$folder/venv; \
	$$folder/venv/bin/pip wheel --quiet --no-deps --wheel-dir $$folder .; \
	$$folder/venv/bin/pip install --quiet --constraint constraints.txt $$folder/*.whl; \
	cd $$folder; \
	venv/bin/cyclopean synth -o clip.mkv --width 320 --height 240 --frames 30; \
	venv/bin/cyclopean learn clip.mkv -o run --samples 5000 --cells 12; \
	venv/bin/cyclopean demo -o demo --frames 20 --samples 5000 --cells 12; \
	for result in cells.npz gallery.png cells.csv report.html; do test -s run/$$result; test -s demo/$$result; done
