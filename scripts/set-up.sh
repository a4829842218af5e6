#!/usr/bin/env bash
# Usage: set-up.sh build|package|test|demo|bench|lint
# Installs whatever that goal needs and this machine lacks, announcing it first.
set -euo pipefail

scripts=$(dirname "$0")
goal=${1:-}

# links COMPILER HEADER FLAGS...: can a program that includes HEADER be built?
links() {
    printf '#include <%s>\nint main(void) { return 0; }\n' "$2" |
        "$1" -x c - -o /dev/null "${@:3}" 2>/dev/null
}

# Asks for the tool rather than the package, so that one installed another way counts.
is_present() {
    case $1 in
    libc6-dev) links "${CC:-cc}" stdio.h ;;
    libjansson-dev) links "${CC:-cc}" jansson.h -ljansson ;;
    libcmocka-dev) links "${CC:-cc}" stdio.h -lcmocka ;;
    libgc-dev) links "${CC:-cc}" gc/gc.h -lgc ;;
    libmimalloc-dev) links "${CC:-cc}" mimalloc.h -lmimalloc ;;
    libclang-rt-dev) links clang stdio.h -fsanitize=address ;;
    gcc-aarch64-linux-gnu) command -v aarch64-linux-gnu-gcc >/dev/null ;;
    g++-aarch64-linux-gnu) command -v aarch64-linux-gnu-g++ >/dev/null ;;
    libc6-dev-arm64-cross) links aarch64-linux-gnu-gcc stdio.h ;;
    debian-archive-keyring) [[ -e /usr/share/keyrings/$1.gpg ]] ;;
    gcc-mingw-w64-x86-64-win32) command -v x86_64-w64-mingw32-gcc >/dev/null ;;
    wine64) WINEDEBUG=-all wine --version >/dev/null 2>&1 ;;
    musl-tools) command -v musl-gcc >/dev/null ;;
    groff-base) command -v groff >/dev/null ;;
    nodejs) command -v node >/dev/null ;;
    python3-matplotlib) /usr/bin/python3 -c 'import matplotlib' 2>/dev/null ;;
    *) command -v "$1" >/dev/null ;;
    esac
}

# install_packages PACKAGE...: on failure, says what to do by hand.
install_packages() {
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt-get here. Install this system's equivalent of: $*" >&2
        return 1
    fi
    if [[ $(id -u) != 0 ]]; then
        as_root=(sudo "${as_root[@]}")
    fi
    echo "Installing with apt-get: $*"
    if ! command -v "${as_root[0]}" >/dev/null; then
        echo "That needs root, and there is no sudo here." >&2
    else
        # One unreachable source fails the update, yet the others may have the packages.
        "${as_root[@]}" apt-get update -qq || true
        "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@" && return
    fi
    echo "Could not install them. As root, run: apt-get install $*" >&2
    return 1
}

# Ubuntu packages the SDK and Debian does not. Only CI cannot do without it.
set_up_dotnet() {
    local package=dotnet-sdk-10.0
    if ! "$scripts/have-dotnet.sh" && apt-cache show "$package" >/dev/null 2>&1; then
        install_packages "$package" || true
    fi
    if [[ ${CI:-} == true ]] && ! "$scripts/have-dotnet.sh"; then
        "$scripts/left-out.sh" "make $goal, which cannot go on without .NET"
        return 1
    fi
}

needed=(gcc libc6-dev cmake pkg-config libjansson-dev)
peers=(libgc-dev libmimalloc-dev)
packagers=(musl-tools)
mingw=gcc-mingw-w64-x86-64-win32
if [[ $(uname -m) == x86_64 ]]; then # Only x64 builds for other platforms.
    packagers+=(gcc-aarch64-linux-gnu libc6-dev-arm64-cross "$mingw")
    [[ $goal != test ]] || needed+=(g++-aarch64-linux-gnu mmdebstrap debian-archive-keyring wine wine64)
fi
case $goal in
build) ;;
package) needed+=("${packagers[@]}") ;;
test) needed+=("${packagers[@]}" git groff-base libcmocka-dev python3 spin clang libclang-rt-dev g++ valgrind nodejs npm chromium gdb "${peers[@]}") ;;
demo) needed+=(libcmocka-dev python3) ;;
bench) needed+=(libcmocka-dev python3 python3-matplotlib wrk "${peers[@]}") ;;
lint) needed+=(git g++ libcmocka-dev python3 clang libclang-rt-dev clang-format clang-tidy mypy shellcheck "$mingw" "${peers[@]}") ;;
*)
    echo "usage: set-up.sh build|package|test|demo|bench|lint" >&2
    exit 2
    ;;
esac

missing=()
for package in "${needed[@]}"; do
    is_present "$package" || missing+=("$package")
done
if ((${#missing[@]} > 0)); then
    install_packages "${missing[@]}"
fi
case $goal in
package | test | demo | bench) set_up_dotnet ;;
esac
