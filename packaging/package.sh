#!/usr/bin/env bash
# Usage: package.sh BUILD_DIR JOBS [glibc|musl|arm64|windows|nuget]...
# Builds those packages, or all, under BUILD_DIR/release, and puts them in BUILD_DIR/packages.
set -euo pipefail

build=$(realpath -m "${1:?usage: package.sh BUILD_DIR JOBS [glibc|musl|arm64|windows|nuget]...}")
jobs=${2:?usage: package.sh BUILD_DIR JOBS [glibc|musl|arm64|windows|nuget]...}
packaging=$(dirname "$(realpath "$0")")
source=$(dirname "$packaging")
release=$build/release
packages=$build/packages

# compile PLATFORM CMAKE_OPTION...: optimized as in the tests, with names but no debugging data.
compile() {
    cmake -S "$source" -B "$release/$1" --log-level=WARNING "-DGARI_PLATFORM=$1" \
        "-DCMAKE_C_FLAGS_RELWITHDEBINFO=-O2 -DNDEBUG \"-ffile-prefix-map=$source/=\"" \
        -DCMAKE_RULE_MESSAGES=OFF "${@:2}"
    cmake --build "$release/$1" --parallel "$jobs"
}

# wrap PLATFORM GENERATORS
wrap() {
    (umask 022 && cpack --config "$release/$1/CPackConfig.cmake" -G "$2" -B "$packages")
    rm -r "$packages/_CPack_Packages"
}

# install_old_system FOLDER PACKAGE...
install_old_system() {
    if ! "$source/scripts/install-conda.sh" "$@"; then
        echo "Packages are built against an old glibc, so that they load on every distribution." >&2
        echo "'make install' does without it." >&2
        exit 1
    fi
}

package_glibc() {
    local system=$release/old-system
    local sysroot=$system/x86_64-conda-linux-gnu/sysroot
    # With this libstdc++, the tests can run .NET itself on that glibc.
    install_old_system "$system" sysroot_linux-64=2.28 jansson=2 libstdcxx=16
    # Without -B, gcc prefers its own system's libraries. Valgrind's header is not in the sysroot.
    PKG_CONFIG_PATH=$system/lib/pkgconfig compile linux-x64 "-DCMAKE_SYSROOT=$sysroot" \
        "-DCMAKE_C_FLAGS=\"-B$sysroot/usr/lib64\" -idirafter /usr/include" -DCMAKE_SKIP_RPATH=ON
    wrap linux-x64 "TGZ;DEB"
}

package_musl() {
    # musl-gcc has no kernel headers of its own, and no Jansson for the command.
    compile linux-musl-x64 -DCMAKE_C_COMPILER=musl-gcc -DGARI_COMMAND=OFF \
        "-DCMAKE_C_FLAGS=-idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu"
    wrap linux-musl-x64 TGZ
}

package_arm64() {
    local system=$release/old-system-arm64
    local sysroot=$system/aarch64-conda-linux-gnu/sysroot
    install_old_system "$system" sysroot_linux-aarch64=2.28
    # A cross compiler looks in its own glibc before the sysroot, unless told.
    compile linux-arm64 "-DCMAKE_TOOLCHAIN_FILE=$packaging/linux-arm64.cmake" -DGARI_COMMAND=OFF \
        "-DCMAKE_SYSROOT=$sysroot" -DCMAKE_SKIP_RPATH=ON \
        "-DCMAKE_C_FLAGS=\"-B$sysroot/usr/lib64\" -isystem \"$sysroot/usr/include\" -idirafter /usr/include"
    wrap linux-arm64 TGZ
}

package_windows() {
    compile win-x64 "-DCMAKE_TOOLCHAIN_FILE=$source/scripts/windows.cmake" --no-warn-unused-cli
    wrap win-x64 ZIP
}

package_nuget() {
    local version
    if ! "$source/scripts/have-dotnet.sh"; then
        "$source/scripts/left-out.sh" "the NuGet package"
        return
    fi
    version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$release/linux-x64/CMakeCache.txt")
    dotnet pack "$packaging/nuget" --nologo --verbosity quiet --disable-build-servers \
        --artifacts-path "$release/artifacts" --output "$packages" \
        "-property:Version=$version" "-property:Libraries=$release"
    echo "Made $packages/Gari.$version.nupkg"
}

if [[ $(uname -sm) != "Linux x86_64" ]]; then
    echo "Packages can be built only on Linux x64, and this is $(uname -sm)." >&2
    exit 1
fi
parts=("${@:3}")
((${#parts[@]} > 0)) || parts=(glibc musl arm64 windows nuget)
for part in "${parts[@]}"; do
    "package_$part"
done
