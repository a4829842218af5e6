#!/usr/bin/env bash
# Usage: emulate.sh FOLDER [QEMU_OPTION]... PROGRAM [ARGUMENT]...
# Runs an arm64 program, and those that it starts, with the qemu that build.sh put in FOLDER.
set -euo pipefail

folder=$(realpath "${1:?usage: emulate.sh FOLDER [QEMU_OPTION]... PROGRAM [ARGUMENT]...}")
loader=$(realpath "$(aarch64-linux-gnu-gcc -print-file-name=ld-linux-aarch64.so.1)")

export QEMU_EXECVE=$folder/qemu/bin/qemu-execve-aarch64
export QEMU_LD_PREFIX=${QEMU_LD_PREFIX:-${loader%/lib/*}}
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 # There is no ICU for arm64.
exec "$QEMU_EXECVE" "${@:2}"
