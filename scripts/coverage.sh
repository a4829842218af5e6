#!/usr/bin/env bash
# Usage: coverage.sh BUILD_DIR JOBS
# Runs the quick C suites, and some behaviour tests on .NET 10, and lists what they leave unreached.
set -euo pipefail

build=$(realpath -m "${1:?usage: coverage.sh BUILD_DIR JOBS}")
jobs=${2:?usage: coverage.sh BUILD_DIR JOBS}
cd "$(dirname "$0")/.."

targets=(shadow_model faults_test embed_client soak_subject log_writer log_patient gari)
targets+=(unit_{closing,corruption,graphs,limits,marking,memory,options,policy,slices,survivors})
tests='^(unit\..*|faults\.(reservation|commit|helper-start|no-membarrier)|shadow\.limit|soak\.libgari'
tests+='|embed\.(objects|weak|disposal|control|processes|reports|marking))$'
behaviours=(AddressSpace. CollectionModes. FinalizerBacklog. LargeObjects. MemoryInfo. MemoryLimits.
    MemoryRelease. NoGCRegions. Regrowth. Spikes. UsualSettings.)
if scripts/have-dotnet.sh; then
    targets+=(gari_clr behaviour_tests)
fi

# Without atomic counters, racing threads can make a line that ran look as if it had not.
cmake -S . -B "$build" --log-level=WARNING -DGARI_TESTS=ON -DCMAKE_C_COMPILER=gcc \
    -DCMAKE_BUILD_TYPE=Coverage "-DCMAKE_C_FLAGS_COVERAGE=-O1 -DNDEBUG --coverage -fprofile-update=atomic"
cmake --build "$build" --parallel "$jobs" --target "${targets[@]}"
find "$build" -name '*.gcda' -delete
(cd "$build" && ctest --output-on-failure --no-tests=error --parallel "$jobs" -R "$tests")
"$build/shadow_model" --steps 20000 --threads 4 stress=40,workers=4,stats
# Another of the log's tests limits the size of files, which stops a program that writes counts.
(cd tests/log && TEST_BUILD=$build PYTHONPATH=../common \
    python3 -B -m unittest -k test_the_ -k command_line -k cannot test_writing)
if scripts/have-dotnet.sh; then
    dotnet "$build/behaviour/behaviour.dll" --gari "$build/libgari_clr.so" "${behaviours[@]}"
fi
python3 scripts/coverage.py "$build"
