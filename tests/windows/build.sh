#!/usr/bin/env bash
# Usage: build.sh FOLDER JOBS [CMAKE_OPTION]...
# Builds gari and its test programs for Windows x64 in FOLDER.
set -euo pipefail

folder=${1:?usage: build.sh FOLDER JOBS [CMAKE_OPTION]...}
source=$(realpath "$(dirname "$0")/../..")

cmake -S "$source" -B "$folder" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF -DGARI_TESTS=ON \
    "-DCMAKE_TOOLCHAIN_FILE=$source/scripts/windows.cmake" --no-warn-unused-cli "${@:3}"
cmake --build "$folder" --parallel "$2"
