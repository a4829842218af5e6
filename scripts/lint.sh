#!/usr/bin/env bash
# Usage: lint.sh BUILD_DIR JOBS
# Runs every static check, even after one fails, and names those that failed.
set -euo pipefail

build=$(realpath -m "${1:?usage: lint.sh BUILD_DIR JOBS}")/lint
jobs=${2:?usage: lint.sh BUILD_DIR JOBS}
cd "$(dirname "$0")/.."

# sources PATTERN...: the matching files, committed or not, each ended by a NUL.
sources() {
    git ls-files -z --cached --others --exclude-standard -- "$@"
}

check_format() {
    sources '*.c' '*.h' | xargs -0 clang-format --dry-run --Werror
}

build_with() {
    cmake -S . -B "$build/$1" --log-level=WARNING "-DCMAKE_C_COMPILER=$1" -DCMAKE_RULE_MESSAGES=OFF \
        -DGARI_WERROR=ON -DGARI_TESTS=ON -DGARI_DOTNET_TESTS=OFF >/dev/null &&
        cmake --build "$build/$1" --parallel "$jobs" >/dev/null
}

build_for_windows() {
    tests/windows/build.sh "$build/mingw" "$jobs" -DGARI_WERROR=ON >/dev/null
}

check_tidy() {
    python3 scripts/tidy_database.py "$build/clang" "$build/mingw" "$build" &&
        sources '*.c' | xargs -0 -n 1 -P "$jobs" clang-tidy --quiet -p "$build" 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

# Folder by folder, because scripts in different folders may share a name.
check_python() {
    sources '*.py' | xargs -0 dirname -z | sort -zu |
        MYPYPATH=bench xargs -0 -n 1 mypy --strict --no-error-summary --cache-dir "$build/mypy"
}

check_shell() {
    sources '*.sh' .ci/run | xargs -0 shellcheck
}

failed=()
run() {
    echo "lint: $1"
    "${@:2}" || failed+=("$1")
}

run clang-format check_format
run gcc build_with gcc
run clang build_with clang
run mingw build_for_windows
run clang-tidy check_tidy
run mypy check_python
run shellcheck check_shell

if ((${#failed[@]} > 0)); then
    echo "lint: failed: ${failed[*]}" >&2
    exit 1
fi
