# Every target installs what it lacks first; see hack/install-deps.sh.

# release, asan, tsan or dev: see CMakePresets.json.
PRESET ?= release
BUILD := $(if $(filter release,$(PRESET)),build,build-$(PRESET))
JOBS ?= $(shell nproc)
COMPILE := cmake --build $(BUILD) --parallel $(JOBS)

.PHONY: build configure demo up down test bench lint format clean

build: configure
	$(COMPILE) --target berth

configure:
	@hack/install-deps.sh build
	@cmake --preset $(PRESET) --log-level=WARNING >/dev/null

demo: configure
	$(COMPILE) --target berth-lab
	hack/demo.sh $(BUILD)

up: configure
	$(COMPILE) --target berth-lab
	$(BUILD)/berth-lab up

down:
	$(BUILD)/berth-lab down

test: configure
	$(COMPILE)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --label-regex unit --parallel $(JOBS)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --label-regex e2e --parallel $(JOBS)

bench: configure
	$(COMPILE) --target berth berth-bench
	$(BUILD)/berth-bench $(BENCH_FLAGS)

lint: configure
	@hack/install-deps.sh lint
	hack/lint.sh $(BUILD)

format:
	@hack/install-deps.sh lint
	git ls-files -z --cached --others --exclude-standard '*.h' '*.cc' | xargs -0 clang-format-19 -i

clean:
	rm -rf build build-*
