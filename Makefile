# Every target installs what it lacks first; see hack/install-deps.sh.

# release, asan, tsan or dev: see CMakePresets.json.
PRESET ?= release
BUILD := $(if $(filter release,$(PRESET)),build,build-$(PRESET))
JOBS ?= $(shell nproc)
COMPILE := cmake --build $(BUILD) --parallel $(JOBS)

PREFIX ?= /usr/local
IMG ?= localhost/berth:dev
# A folder of config/.
CONFIG ?= default
NAMESPACE := berth-system
# Folders of fuzz/corpus; by default, all.
FUZZ ?=
FUZZ_SECONDS ?= 300

.PHONY: build configure generate demo up down lint format clean install deb image deploy undeploy
.PHONY: test test-autoscaler test-kueue test-node test-clone test-chaos test-simulation e2e-kind fuzz
.PHONY: bench bench-core bench-handover bench-offers bench-simulate
.PHONY: bench-answers bench-growth bench-idle bench-recall bench-week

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

install: build
	cmake --install $(BUILD) --prefix $(PREFIX) --strip

deb: build
	@hack/install-deps.sh deb
	cpack --config $(BUILD)/CPackConfig.cmake -B $(BUILD)

image: build
	@hack/install-deps.sh image
	hack/image.sh $(BUILD)/berth $(IMG) $(BUILD)/berth-image.tar

deploy:
	hack/deploy.sh $(IMG) $(CONFIG) $(NAMESPACE)

undeploy: build
	$(BUILD)/berth uninstall

test: configure
	@hack/install-deps.sh deb test
	$(COMPILE)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --label-regex unit --parallel $(JOBS)
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error --label-regex e2e --parallel $(JOBS)
	@# CTest hides why it skipped the real node.
	@e2e/node/sandbox.sh true || [ $$? = 77 ]

test-node: configure
	$(COMPILE) --target install_test
	e2e/install/run.sh $(BUILD)

# SEEDS is a range, or one seed to trace. PLAYS is holds, calendar or both.
test-simulation: configure
	$(COMPILE) --target berth-simulation
	status=0; for play in $(or $(PLAYS),holds calendar); do \
	  $(BUILD)/berth-simulation $$play $(or $(SEEDS),1-10000) || status=1; \
	done; exit $$status

test-chaos: configure
	$(COMPILE) --target berth-chaos
	$(BUILD)/berth-chaos $(CHAOS_FLAGS)

# AUTOSCALER is a cluster-autoscaler binary with the kwok provider.
test-autoscaler: configure
	$(COMPILE) --target autoscaler_test
	AUTOSCALER='$(AUTOSCALER)' $(BUILD)/autoscaler_test

# KUEUE is Kueue's program, and KUEUE_CONFIG the folder config/components of its sources.
test-kueue: configure
	$(COMPILE) --target kueue_test
	KUEUE='$(KUEUE)' KUEUE_CONFIG='$(KUEUE_CONFIG)' $(BUILD)/kueue_test

test-clone: configure
	$(COMPILE) --target berth-lab
	e2e/package/test.sh clone $(BUILD)

e2e-kind: configure
	$(COMPILE) --target e2e_test
	kind/e2e.sh $(BUILD)

bench: configure
	$(COMPILE) --target berth berth-bench
	$(BUILD)/berth-bench --json=$(BUILD)/bench.json $(BENCH_FLAGS)

bench-core: configure
	$(COMPILE) --target berth-bench-core
	$(BUILD)/berth-bench-core --benchmark_repetitions=3 --benchmark_display_aggregates_only $(BENCH_FLAGS)

bench-handover: configure
	$(COMPILE) --target berth-lab berth-bench
	e2e/bench/handovers.sh $(BUILD)

bench-growth: configure
	$(COMPILE) --target berth-bench-growth
	$(BUILD)/berth-bench-growth

bench-idle: configure
	$(COMPILE) --target berth-bench
	$(BUILD)/berth-bench idle $(BENCH_FLAGS)

bench-answers: configure
	$(COMPILE) --target berth-bench-calendar
	$(BUILD)/berth-bench-calendar answers $(BENCH_FLAGS)

bench-week: configure
	$(COMPILE) --target berth-bench-calendar
	$(BUILD)/berth-bench-calendar week $(BENCH_FLAGS)

bench-recall: configure
	$(COMPILE) --target berth-lab berth-bench
	e2e/bench/recalls.sh $(BUILD)

bench-offers: configure
	$(COMPILE) --target berth-bench-offers
	$(BUILD)/berth-bench-offers $(BENCH_FLAGS)

bench-simulate: build
	e2e/bench/simulate.sh $(BUILD) $(CASES)

fuzz:
	@hack/install-deps.sh build fuzz
	@cmake --preset fuzz --log-level=WARNING >/dev/null
	cmake --build build-fuzz --parallel $(JOBS) --target berth-fuzz
	hack/fuzz.sh build-fuzz $(FUZZ_SECONDS) $(FUZZ)

# Rewrites crds/ and docs/reference.md from the declarations in api/codec, the calendar's
# picture, and then the chart.
generate: configure
	$(COMPILE) --target berth calendar_test codec_test
	REGENERATE=1 $(BUILD)/codec_test --gtest_filter='GeneratedFiles.*'
	REGENERATE=1 $(BUILD)/calendar_test --gtest_filter='Calendar.ThePicture*'
	$(BUILD)/berth plugins >docs/plugins.md
	$(BUILD)/berth plugins -o rbac >config/default/rbac-plugins.yaml
	hack/generate-chart.sh

lint: configure
	@hack/install-deps.sh lint
	hack/lint.sh $(BUILD)

format:
	@hack/install-deps.sh lint
	git ls-files -z --cached --others --exclude-standard '*.h' '*.cc' | xargs -0 clang-format-19 -i

clean:
	rm -rf build build-*
