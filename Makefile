PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin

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

test: install
	$(BIN)/pytest $(ARGS)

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
