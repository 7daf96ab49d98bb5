PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PORT_OPTION := $(if $(PORT),--port $(PORT))

.PHONY: demo run test test-slow lint lint-frontend translations bench

demo: $(VENV)/.installed  ## Serve a sample project [PORT=8000]
	@exec $(BIN)/wifaq demo $(PORT_OPTION)

run: $(VENV)/.installed  ## Serve your own site [PORT=8000]
	@exec $(BIN)/wifaq serve $(PORT_OPTION)

# Tests start Python hundreds of times, so it may keep its bytecode, and needs no pool of threads.
test: export PYTHONDONTWRITEBYTECODE =
test: export OMP_NUM_THREADS = 1
test: $(VENV)/.installed-dev  ## Run all but the slow tests, or any that you choose [ARGS="-k name"]
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(or $(ARGS),-m "not slow")

test-slow:  ## Run the rest: browsers, real servers and workers, faults and upgrades
	$(MAKE) test ARGS="-m slow"

lint: $(VENV)/.installed-dev  ## Check the Python: style, types, layers, migrations, API schema, translations
	$(BIN)/ruff check . .ci
	$(BIN)/ruff format --check . .ci
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m annotator.translations --check
	$(BIN)/python manage.py makemigrations --check --dry-run --settings tests.settings
	$(BIN)/python manage.py spectacular --validate --fail-on-warn --file /dev/null --settings tests.settings

lint-frontend: tests/frontend/node_modules/.package-lock.json  ## Check and test scripts and styles; needs Node
	npm --prefix tests/frontend run check

translations: $(VENV)/.installed  ## Update the Arabic catalogues, and list what is untranslated [ADD=file.json]
	@$(BIN)/python -m annotator.translations $(if $(ADD),--add "$(ADD)")

bench: $(VENV)/.installed-dev  ## Measure speed and accuracy: DATA=folder [ONLY=name]
	$(BIN)/python -m benchmarks $(if $(ONLY),--only $(ONLY)) --data "$(or $(DATA),$(WIFAQ_DATA),$(error Name the corpora's folder: make bench DATA=folder))"

# Stops unless the Python $(1) is recent enough, and gives the advice $(2).
require_python = @$(1) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
	|| { echo "Wifaq needs Python 3.11 or later, which $(1) is not. $(2)" >&2; exit 1; }
NAME_A_PYTHON = Install a later one and name it, as in: make $(MAKECMDGOALS) PYTHON=python3.13

$(BIN)/pip:
	$(call require_python,$(PYTHON),$(NAME_A_PYTHON))
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml requirements.txt | $(BIN)/pip
	$(call require_python,$(BIN)/python,Delete $(VENV) first. $(NAME_A_PYTHON))
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml requirements.txt | $(BIN)/pip
	$(call require_python,$(BIN)/python,Delete $(VENV) first. $(NAME_A_PYTHON))
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev,postgres]"
	@touch $@ $(VENV)/.installed

tests/frontend/node_modules/.package-lock.json: tests/frontend/package-lock.json
	npm --prefix tests/frontend ci
