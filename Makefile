PYTHON ?= python3
BIN := .venv/bin
FOLDERS := assets cli core evaluation experiments loadtest pipeline services training
PROTOC = $(BIN)/python -m grpc_tools.protoc -Iprotos protos/shopglot/v1/*.proto

# The tests start hundreds of processes, and import a small part of what is installed. So nothing is
# compiled at the install, and what they import is compiled once.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo compare test test-opensearch test-soak lint stubs

demo: .venv/.serving
	$(BIN)/shopglot demo

compare: .venv/.serving
	$(BIN)/shopglot compare assets/demo/pairs_es.tsv --out reports/compare --variant plain-bpe \
		--variant plain-char --variant corrected-bpe --variant corrected-char --variant default

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-opensearch: .venv/.developing
	$(BIN)/pytest -m opensearch tests/opensearch

test-soak: .venv/.developing
	$(BIN)/pytest -m soak -s

lint: .venv/.developing .venv/typed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p shopglot
	$(BIN)/mypy data
	PYTHONPATH=.venv/typed $(BIN)/lint-imports --no-cache --no-logo

stubs: .venv/.developing
	$(PROTOC) --python_out=protos --pyi_out=protos --grpc_python_out=protos

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.serving: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.developing: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable '.[dev]'
	touch $@ .venv/.serving

# mypy and import-linter cannot follow the editable install, so they get the package as a folder of links.
.venv/typed: Makefile | $(BIN)/python
	rm -rf $@ && mkdir -p $@/shopglot
	ln -s $(abspath $(FOLDERS) $(wildcard protos/shopglot/*.py) protos/shopglot/v1) $@/shopglot
