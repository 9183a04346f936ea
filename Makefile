PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
export VLOGMINE_TEST_DATA ?= ../shared/data
export VIDEOS

# onnxruntime-gpu replaces onnxruntime where there is an NVIDIA GPU. `make GPU=` keeps to the CPU.
GPU ?= $(shell nvidia-smi -L >/dev/null 2>&1 && echo yes)
RUNTIME := $(if $(GPU),gpu,cpu)
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraints requirements.lock \
	$(if $(GPU),--group gpu --excludes $(VENV)/excluded.txt)

.PHONY: help lean setup dev mine up chaos test lint format protos lock heads wheel
.PHONY: bench bench-gpu bench-memory bench-budget bench-candidates soak
.PHONY: check-deploy dashboard release-protos

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile | expand -t 16

lean: $(VENV)/lean-$(RUNTIME) ## Build .venv with all but the trainer, which needs PyTorch
setup: $(VENV)/setup-$(RUNTIME) ## Build .venv with all of vlogmine in it
dev: $(VENV)/dev-$(RUNTIME) ## Add the development tools

# The two runtimes share their files, so a change of runtime starts from an empty environment.
$(VENV)/new-$(RUNTIME):
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "vlogmine needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv --clear $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check "$$(grep '^uv==' requirements.lock)"
	@echo onnxruntime > $(VENV)/excluded.txt
	@touch $@

$(VENV)/lean-$(RUNTIME): $(VENV)/new-$(RUNTIME) pyproject.toml requirements.lock
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q cli core services
	@touch $@

$(VENV)/setup-$(RUNTIME): $(VENV)/lean-$(RUNTIME)
	$(INSTALL) --editable '.[postgresql,trainer]'
	@touch $@

$(VENV)/dev-$(RUNTIME): $(VENV)/setup-$(RUNTIME)
	$(INSTALL) --editable '.[postgresql,trainer]' --group dev
	@touch $@

mine: lean ## Mine VIDEOS=folder into ./vlogmine-data; ARGS= adds flags
	@test -n "$$VIDEOS" || { echo "usage: make mine VIDEOS=folder" >&2; exit 2; }
	$(BIN)/vlogmine mine $(ARGS) -- "$$VIDEOS"

up: setup ## Run Kafka and every service until Ctrl-C; ARGS= adds flags
	exec $(BIN)/vlogmine up $(ARGS)

test: dev ## Run the tests in parallel; ARGS= gives pytest other arguments
	$(BIN)/pytest $(or $(ARGS),-n auto --maxprocesses 4 --dist loadfile)

check-deploy: dev ## Validate deploy/ with each file's own tool, and run the images' services
	$(BIN)/pytest -m '' tests/deploy $(ARGS)

dashboard: dev ## Generate the Grafana dashboard
	$(BIN)/python -m deploy.grafana.build

chaos: dev ## Kill services and servers in mid-run, and compare the clips
	$(BIN)/pytest -m chaos $(ARGS)

lint: dev ## Check style, types, imports and the generated code
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	@mkdir -p build/protos
	$(call protoc,build/protos)
	cd build/protos && for file in */*_pb2*.py*; do cmp $$file ../../core/$$file || exit 1; done

format: dev ## Format the code
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

PROTOC := $(BIN)/python -m grpc_tools.protoc -I protos \
	--plugin=protoc-gen-mypy_grpc=$(BIN)/protoc-gen-mypy_grpc
protoc = $(PROTOC) --python_out=$(1) --pyi_out=$(1) protos/*/*.proto && \
	$(PROTOC) --grpc_python_out=$(1) --mypy_grpc_out=quiet,only_sync:$(1) protos/*/*inference.proto

protos: dev ## Generate the Python for protos/
	$(call protoc,core)

release-protos: lean ## At a release: make protos/ what later changes must not break
	$(BIN)/python -m deploy.tools buf build --exclude-source-info -o deploy/released-protos.binpb

lock: $(VENV)/new-$(RUNTIME) ## Bring requirements.lock in line with pyproject.toml; ARGS=--upgrade moves the pins
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev --group gpu pyproject.toml --output-file requirements.lock $(ARGS)

heads: dev ## Refit and cross-validate every shipped model
	$(BIN)/python -m vlogmine_segmenter.fitting --data "$$VLOGMINE_TEST_DATA" --out build
	$(BIN)/python -m vlogmine.rebuild --data "$$VLOGMINE_TEST_DATA" --out build

BENCH := $(BIN)/python -m benchmarks $${VIDEOS:+--videos "$$VIDEOS"}

bench: dev ## Time every part beside its peer, on VIDEOS or the test vlogs; ARGS= names parts
	$(BENCH) $(ARGS)

bench-gpu: dev ## Time the CUDA path beside transformers on the same GPU
	$(BENCH) cuda

bench-memory: dev ## Measure the segmenter's memory on two hours of 1080p
	$(BIN)/python -m benchmarks.memory "$${VIDEOS:-$$VLOGMINE_TEST_DATA/vlogs}" $(ARGS)

bench-budget: lean ## Simulate how many clips the download budget buys
	$(BIN)/python -m benchmarks.budget $(ARGS)

bench-candidates: dev ## Push 216,000 candidates through discovery and the catalog
	$(BIN)/python -m benchmarks.candidates $(ARGS)

soak: dev ## Ingest for an hour through kills, a network partition, a full disk and a new model
	$(BIN)/python -m benchmarks.soak $(ARGS)

wheel: lean ## Build a wheel into dist/
	$(BIN)/uv build --quiet --wheel
