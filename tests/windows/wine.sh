#!/usr/bin/env bash
# Usage: wine.sh BUILD_DIR PROGRAM [ARGUMENT]...
# Runs a Windows program under Wine, whose files go in BUILD_DIR/wine, and leaves nothing running.
set -euo pipefail

WINEPREFIX=$(realpath -m "${1:?usage: wine.sh BUILD_DIR PROGRAM [ARGUMENT]...}")/wine
# Wine would use appwiz.cpl to download Mono and Gecko. The others make menus and open windows.
WINEDLLOVERRIDES='appwiz.cpl,mshtml,winemenubuilder.exe,winedbg.exe='
export WINEPREFIX WINEDLLOVERRIDES WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8
unset DISPLAY WAYLAND_DISPLAY

# One caller at a time, so that each may stop the server.
mkdir -p "$WINEPREFIX"
exec {lock}<"$WINEPREFIX"
flock "$lock"
trap 'wineserver --kill || true; wineserver --wait' EXIT

# What Wine's own services say goes to a log, so they are started first.
start_services() {
    if ! (wineserver --persistent=5 && wine "$@") {lock}<&- </dev/null >"$WINEPREFIX/log" 2>&1; then
        cat "$WINEPREFIX/log" >&2
        exit 1
    fi
}

if [[ ! -e $WINEPREFIX/complete ]]; then
    WINEDLLOVERRIDES="mscoree,$WINEDLLOVERRIDES" start_services wineboot --init
    wineserver --kill
    wineserver --wait
    touch "$WINEPREFIX/complete"
fi
start_services cmd /c exit
wine "${@:2}" {lock}<&-
