# Every target does its own set-up, given Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint format proto proto-check bench

demo: .venv/.base
	$(BIN)/zsir match greedy random

test: .venv/.test
	$(BIN)/pytest -n 3 --dist worksteal

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto

format: .venv/.lint
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

bench: .venv/.base
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/strength.py

# Generated code refuses to load on a runtime older than its generator, so the generator is an old
# one, in an environment of its own.
PROTOC = .venv-proto/bin/python -m grpc_tools.protoc -Iproto proto/zsir/v1/*.proto \
	--plugin=.venv-proto/bin/protoc-gen-mypy

proto: .venv-proto/.ready
	$(PROTOC) --python_out=sdk --mypy_out=quiet:sdk

proto-check: .venv-proto/.ready
	rm -rf .venv-proto/fresh && mkdir .venv-proto/fresh
	$(PROTOC) --python_out=.venv-proto/fresh --mypy_out=quiet:.venv-proto/fresh
	diff -r -x __init__.py -x __pycache__ .venv-proto/fresh/zsir/v1 sdk/zsir/v1

.venv-proto/.ready: Makefile
	$(PYTHON) -m venv .venv-proto
	.venv-proto/bin/pip install -q grpcio-tools==1.71.0 protobuf==5.29.6 mypy-protobuf==3.6.0
	touch $@

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/.test .venv/.lint: .venv/.%: .venv/.base
	$(BIN)/pip install -q -e '.[$*]'
	touch $@
