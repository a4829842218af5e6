#!/usr/bin/env bash
# Usage: libraries.sh INCLUDE_DIR GARI_DLL GARI_CLR_DLL LIBGARI_A
# The libraries need only DLLs that come with Windows, and show only their public names. Their
# unwind tables, which longjmp and exceptions read, give each address to one function at most.
set -euo pipefail

headers() {
    x86_64-w64-mingw32-objdump --private-headers "$1"
}
exported() {
    headers "$1" | sed -n '/Name Pointer\] Table/,/^$/p' | awk '/^\t\[/ { print $NF }' | sort
}

for library in "$2" "$3"; do
    diff <(printf '%s\n' KERNEL32.dll api-ms-win-core-synch-l1-2-0.dll msvcrt.dll) \
        <(headers "$library" | sed -n 's/^\tDLL Name: //p' | LC_ALL=C sort)
done
diff <(printf '%s\n' GC_Initialize GC_VersionInfo) <(exported "$3")
declared=$(sed -nE 's/^GARI_(API|INLINE) [^(]*\b(gari_[a-z_]+)\(.*/\2/p' "$1"/*.h | sort -u)
diff <(echo "$declared") <(exported "$2")
diff <(echo "$declared") \
    <(x86_64-w64-mingw32-nm --extern-only --defined-only "$4" | awk 'NF == 3 { print $3 }' | sort)

scratch=$(mktemp --directory)
trap 'rm -r "$scratch"' EXIT
x86_64-w64-mingw32-gcc -shared -o "$scratch/linked.dll" -Wl,--undefined=gari_heap_new "$4" -lsynchronization
for image in "$2" "$3" "$scratch/linked.dll"; do
    headers "$image" | sed -nE 's/^ [0-9a-f]{16}:\t([0-9a-f]{16}) ([0-9a-f]{16}) [0-9a-f]{16}$/\1\n\2/p' |
        grep . | LC_ALL=C sort --check
done
