PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
PYTEST = $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder $(ARGS)

.PHONY: install demo test lint translations

install: .venv/installed

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Glyphlab needs Python 3.11 or newer.")'
	@echo "Installing into .venv. The first time, this takes a few minutes."
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@

demo: install
	@exec $(BIN)/glyphlab demo $(ARGS)

# Every test on SQLite, and then those that use a database on PostgreSQL with Redis. Status 5 is "none of them does".
test: install
	$(PYTEST)
	GLYPHLAB_TEST_SET_UP=production $(PYTEST) || test $$? = 5

# After changing participants' texts. Needs gettext.
translations: install
	$(BIN)/glyphlab makemessages --all --no-location --no-wrap --no-obsolete --ignore .venv
	$(BIN)/glyphlab compilemessages --ignore .venv

# The JavaScript check is the one thing here that needs Node.
lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	home=$$(mktemp -d) && trap 'rm -r "$$home"' EXIT && export GLYPHLAB_HOME=$$home && \
		$(BIN)/mypy && $(BIN)/glyphlab makemigrations --check --dry-run
	npx --yes --package typescript@5 tsc --project jsconfig.json
