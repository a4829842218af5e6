#!/usr/bin/env bash
# Usage: install-conda.sh FOLDER PACKAGE...
# Puts those packages of conda-forge in FOLDER, unless they are there.
set -euo pipefail

folder=${1:?usage: install-conda.sh FOLDER PACKAGE...}
packages=("${@:2}")

if [[ -e $folder/complete && $(<"$folder/complete") == "${packages[*]}" ]]; then
    exit 0
fi
if ! command -v micromamba >/dev/null; then
    echo "Getting ${packages[*]} needs micromamba: https://mamba.readthedocs.io." >&2
    exit 1
fi
echo "Installing ${packages[*]} from conda-forge into $folder"
rm -rf "$folder"
micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
    "${packages[@]}"
echo "${packages[*]}" >"$folder/complete"
