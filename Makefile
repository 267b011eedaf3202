# Every target does its own set-up, given Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
# The tests start thousands of Python processes, and each would compile the SDK anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow test-cold lint format proto proto-check champion champion-check bench

demo: .venv/.base
	$(BIN)/zsir match greedy random

test: .venv/.test
	$(BIN)/pytest -n 4 --dist worksteal -m "not slow"

# A fresh install on the oldest Python (from micromamba), builds in the sandbox, a cluster,
# the starters and larger examples, and the longest end-to-end tests.
test-slow: .venv/.test
	$(BIN)/pytest -n 4 --dist worksteal -m "slow and not cold"

# The longest builds and walks through the pages, the newest Python, and Firefox.
# These are too long for CI: run them before a release, and when their subjects change.
test-cold: .venv/.test
	$(BIN)/pytest -m cold

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto

format: .venv/.lint
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# BENCH="--fastchess PROGRAM RANDOM_MOVER --c-chess-cli PROGRAM TEST_ENGINE" adds those peers.
# It needs every starter's toolchain, unless BENCH also has, say, "--starters python c".
bench: .venv/.base .venv-peers/.ready
	$(BIN)/python benchmarks/speed.py --peers-python .venv-peers/bin/python $(BENCH)

# Without its own dependencies, which are many times larger than what it needs for ConnectX.
.venv-peers/.ready:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install -q --no-deps kaggle-environments==1.33.3
	.venv-peers/bin/pip install -q jsonschema requests flask numpy pydantic termcolor pyjson5 \
		open-spiel==2.0.2
	touch $@

# Generated code refuses to load on a runtime older than its generator, so the generator is an old
# one, in an environment of its own.
PROTOC = .venv-proto/bin/python -m grpc_tools.protoc -Iproto proto/zsir/v1/*.proto \
	--plugin=.venv-proto/bin/protoc-gen-mypy

GO_OPTIONS = "out":".","opt":["module=bot","Mzsir/v1/referee.proto=bot/zsirv1"]
GO_STUBS = $(BIN)/buf generate proto --path $(REFEREE) --template '{"version":"v2","plugins":[ \
	{"local":["go","run","google.golang.org/protobuf/cmd/protoc-gen-go@v1.36.12"],$(GO_OPTIONS)}, \
	{"local":["go","run","google.golang.org/grpc/cmd/protoc-gen-go-grpc@v1.6.2"],$(GO_OPTIONS)}]}'
REFEREE = proto/zsir/v1/referee.proto
COPIES = $(shell git ls-files 'example_bots/*/referee.proto')

proto: .venv-proto/.ready .venv/.lint
	$(PROTOC) --python_out=sdk --mypy_out=quiet:sdk
	$(GO_STUBS) -o example_bots/go
	for copy in $(COPIES); do cp $(REFEREE) $$copy; done

proto-check: .venv-proto/.ready .venv/.lint
	rm -rf .venv-proto/fresh && mkdir .venv-proto/fresh
	$(PROTOC) --python_out=.venv-proto/fresh --mypy_out=quiet:.venv-proto/fresh
	diff -r -x __init__.py -x __pycache__ .venv-proto/fresh/zsir/v1 sdk/zsir/v1
	$(GO_STUBS) -o .venv-proto/fresh
	diff -r .venv-proto/fresh/zsirv1 example_bots/go/zsirv1
	for copy in $(COPIES); do cmp $(REFEREE) $$copy || exit 1; done

# The built-in champion carries the hash of its sources, so that checking it needs no compiler.
CHAMPION = example_bots/champion
MODULE = sdk/zsir/bots/champion.wasm
CHAMPION_SOURCES = $(CHAMPION)/Cargo.toml $(CHAMPION)/src/bin/built-in.rs \
	$(sort $(filter-out %/main.rs %/wire.rs,$(wildcard $(CHAMPION)/src/*.rs $(CHAMPION)/weights/*)))
CHAMPION_HASH = $(firstword $(shell cat $(CHAMPION_SOURCES) | sha256sum))
RUST = $(CURDIR)/.venv-rust

champion: $(RUST)
	PATH="$(RUST)/bin:$$PATH" SOURCES_HASH=$(CHAMPION_HASH) sh -ec ' \
		cargo fetch -q --manifest-path $(CHAMPION)/Cargo.toml; \
		export RUSTFLAGS="-C target-feature=+simd128"; \
		for crates in $${CARGO_HOME:-$$HOME/.cargo}/registry/src/*; do \
			RUSTFLAGS="$$RUSTFLAGS --remap-path-prefix=$$crates=crates"; done; \
		cargo build -q --manifest-path $(CHAMPION)/Cargo.toml --bin built-in --profile built-in \
			--target wasm32-unknown-unknown --target-dir $(RUST)/target'
	install -m 644 $(RUST)/target/wasm32-unknown-unknown/built-in/built-in.wasm $(MODULE)

champion-check:
	@grep -q $(CHAMPION_HASH) $(MODULE) || { echo "$(MODULE) is stale: make champion"; exit 1; }

$(RUST):
	micromamba create -y -q -p $@ -c conda-forge rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0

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
