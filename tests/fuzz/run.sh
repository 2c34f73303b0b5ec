#!/usr/bin/env bash
# Builds the parsers' libFuzzer targets in build-fuzz, and runs each in turn for some seconds of its
# own CPU time. Corpora stay in build-fuzz/fuzzing/NAME, where an input that fails is left too.
# Usage: tests/fuzz/run.sh [SECONDS [NAME...]]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build-fuzz
seconds=${1-60}
names=("${@:2}")
((${#names[@]})) || names=(ply obj stl off frames tables scene objects records checkpoint)
# shellcheck source=tests/fuzz/seeds.sh
source "$root/tests/fuzz/seeds.sh"

# The words that a parser knows are the short strings in its sources.
dictionary() {
    (cd "$root/host" && cat "$@") | grep -v '^#include' | grep -oE '"[^" %\]{2,24}"' | sort -u
    printf '"%s"\n' 1e308 1e-320 nan inf -0 1.#INF 4294967295 2147483648 '\xef\xbb\xbf' '\xff\xfe' \
        '\x0d\x0a' '# buckram-split '
}

fuzz() {
    "$build/tests/fuzz-$1" corpus -dict=words -timeout=60 -close_fd_mask=3 -print_funcs=0 \
        -print_final_stats=1 2>log &
    local fuzzer=$! used=0
    while ((used < seconds)) && sleep 1 && used=$(ps -o times= -p $fuzzer); do :; done
    kill -USR1 $fuzzer 2>/dev/null || true
    wait $fuzzer || { tail -n 60 log && return 1; }
    grep ' cov: ' log | tail -n 1
    grep ^stat:: log
}

cmake -S "$root" -B "$build" --log-level=WARNING -DCMAKE_C_COMPILER=clang -DBUCKRAM_FUZZ=ON \
    -DBUCKRAM_TESTS=ON -DBUCKRAM_VIEWER=OFF -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_C_FLAGS_DEBUG="-O1 -gline-tables-only"
cmake --build "$build" --target "${names[@]/#/fuzz-}"
for name in "${names[@]}"; do
    echo "== $name"
    mkdir -p "$build/fuzzing/$name/corpus"
    cd "$build/fuzzing/$name"
    "seed_$name"
    fuzz "$name"
done
