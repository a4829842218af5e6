#!/usr/bin/env bash
# Usage: build.sh FOLDER c|dotnet [CMAKE_OPTION]...
# Makes in FOLDER what the tests run under emulation. `dotnet` needs `c` to have been made.
set -euo pipefail

usage="usage: build.sh FOLDER c|dotnet [CMAKE_OPTION]..."
folder=$(realpath -m "${1:?$usage}")
source=$(realpath "$(dirname "$0")/../..")

# Unpacking it needs neither root nor a second architecture on this system.
install_cmocka() {
    if [[ ! -e $folder/cmocka/complete ]]; then
        echo "Unpacking Debian's cmocka for arm64 into $folder/cmocka"
        rm -rf "$folder/cmocka"
        mmdebstrap --quiet --mode=chrootless --variant=extract --architectures=arm64 \
            --include=libcmocka-dev bookworm "$folder/cmocka"
        # Its libc must not be found before the compiler's.
        find "$folder/cmocka" ! -type d ! -name '*cmocka*' -delete
        touch "$folder/cmocka/complete"
    fi
}

build_c() {
    # Debian 12's qemu does not follow `exec`, and does work for every page that is reserved.
    "$source/scripts/install-conda.sh" "$folder/qemu" qemu-execve-aarch64=10
    install_cmocka
    PKG_CONFIG_SYSROOT_DIR=$folder/cmocka \
        PKG_CONFIG_LIBDIR=$folder/cmocka/usr/lib/aarch64-linux-gnu/pkgconfig \
        cmake -S "$source" -B "$folder/built" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF \
        "-DCMAKE_TOOLCHAIN_FILE=$source/packaging/linux-arm64.cmake" -DGARI_COMMAND=OFF \
        -DGARI_INSTALL=OFF -DGARI_TESTS=ON "-DGARI_SUITES=core;unit;embed;arm64" "$@"
    cmake --build "$folder/built" --target emulated
}

# Each launcher is linked to the page size's stand-in, so its children have it too.
build_dotnet() {
    dotnet msbuild "$source/scripts/runtimes/Runtimes.csproj" -restore -target:Install -nologo \
        -verbosity:quiet -nodeReuse:false -property:Rid=linux-arm64 \
        "-property:Destination=$folder" "-property:ArtifactsPath=$folder/artifacts"
    local resolver
    for resolver in "$folder"/dotnet*/host/fxr/*; do
        aarch64-linux-gnu-gcc "$source/tests/packages/musl/launcher.c" -o "${resolver%/host/*}/dotnet" \
            -Wl,--no-as-needed "-L$folder/built" -lpages "-L$resolver" -lhostfxr \
            "-Wl,-rpath,$folder/built:$resolver"
    done
}

"build_${2:?$usage}" "${@:3}"
