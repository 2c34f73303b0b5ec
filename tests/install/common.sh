# shellcheck shell=bash
# Enters a scratch folder outside the checkout, and defines the checks that the scripts here share.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
client=$root/tests/install/client
step=("$root"/data/twist/t{0,1}.ply)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset DESTDIR

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# Runs a command, and shows its output only if it fails.
quietly() { "$@" >"$scratch/log" 2>&1 || { cat "$scratch/log" >&2 && fail "$* failed"; }; }

# Has PROGRAM write the bytes that every client must match.
record_answers() {
    quietly "$1" resolve "${step[@]}" -o resolved.ply --backend cpu --threads 1
    quietly "$1" simulate pinned-cloth -o frames --frames 1 --backend cpu --threads 1
    if cmp -s resolved.ply "${step[1]}"; then fail "the step needed no resolving"; fi
}

check_resolve() {
    rm -f out.ply
    "$1" "${step[@]}" out.ply
    cmp out.ply resolved.ply
}

check_simulate() {
    rm -f out.ply
    "$1" pinned-cloth out.ply
    cmp out.ply frames/frame_0001.ply
}

links_shared() { [[ $(readelf -d "$1") == *'[libbuckram'* ]]; }

# Builds and runs the clients in FOLDER, configured with the other arguments.
check_cmake_clients() {
    quietly cmake -S "$client" -B "$@"
    quietly cmake --build "$1"
    for kind in "" _static; do
        check_resolve "$1/resolve$kind"
        [[ ! -e $1/simulate ]] || check_simulate "$1/simulate$kind"
    done
    "$1/first"
    if ! links_shared "$1/resolve" || links_shared "$1/resolve_static"; then
        fail "a target links the wrong kind of library"
    fi
}
