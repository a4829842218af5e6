# A front end to CMake. docs/testing.md and docs/installing.md describe the targets.
BUILD ?= build
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=
MAKEFLAGS += --no-print-directory

# Not every shell expands the ~ of PREFIX=~/folder.
prefix = $(if $(filter ~/%,$(firstword $(PREFIX))),$(subst ~/,$(HOME)/,$(PREFIX)),$(PREFIX))

# $(call build,CONFIGURE_OPTIONS,BUILD_OPTIONS)
build = cmake -S . -B $(BUILD) $(1) $(CMAKE_FLAGS) && cmake --build $(BUILD) --parallel $(JOBS) $(2)

.PHONY: all install package test examples demo bench lint clean

all:
	@scripts/set-up.sh build
	$(call build)

install: all
	cmake --install $(BUILD) --prefix "$(prefix)"

package:
	@scripts/set-up.sh package
	packaging/package.sh $(BUILD) $(JOBS)

test:
	@scripts/set-up.sh test
	$(call build,-DGARI_TESTS=ON)
	cd $(BUILD) && ctest --output-on-failure --no-tests=error --parallel $(JOBS) $(CTEST_FLAGS)
	@scripts/have-dotnet.sh || scripts/left-out.sh "the tests that run .NET programs"
	@command -v micromamba >/dev/null || echo "Left out: the tests of the packages and of arm64, which need micromamba." >&2

examples:
	@scripts/set-up.sh demo
	$(call build,-DGARI_TESTS=ON --log-level=ERROR,--target gari gari_clr examples)
	@scripts/have-dotnet.sh || scripts/left-out.sh "the .NET examples"

demo:
	@scripts/set-up.sh demo
	@if scripts/have-dotnet.sh; then \
	    $(call build) && python3 bench/run.py --build-dir $(BUILD) --demo; \
	else \
	    $(call build,-DGARI_TESTS=ON --log-level=ERROR,--target scheme) && \
	    echo "A Scheme interpreter on libgari, running its allocation benchmarks:" && \
	    $(BUILD)/examples/scheme examples/scheme/programs/demo.scm && \
	    scripts/left-out.sh "the comparison with .NET's built-in collector"; \
	fi

bench:
	@scripts/set-up.sh bench
	@if scripts/have-dotnet.sh; then \
	    $(call build) && python3 bench/run.py --build-dir $(BUILD); \
	else \
	    python3 bench/run.py --build-dir $(BUILD) c && \
	    scripts/left-out.sh "the benchmarks that run .NET programs"; \
	fi

.PHONY: soak coverage

soak:
	@scripts/set-up.sh test
	$(call build,-DGARI_TESTS=ON,--target soak_subjects)
	python3 tests/soak/soak.py --build-dir $(BUILD) $(SOAK_FLAGS)

coverage:
	@scripts/set-up.sh test
	scripts/coverage.sh $(BUILD)/coverage $(JOBS)

lint:
	@scripts/set-up.sh lint
	scripts/lint.sh $(BUILD) $(JOBS)

clean:
	rm -rf $(BUILD)
