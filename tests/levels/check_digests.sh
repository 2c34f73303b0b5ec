#!/usr/bin/env bash
# Usage: check_digests.sh PROGRAM
# Holds the CPU path to the recorded digests, with each instruction set that this processor has.
set -euo pipefail
recorded=$(dirname "$0")/../../host/tools/verify/digests.inc

for isa in portable avx2 avx512; do
    if digests=$("$1" verify --print-digests --isa $isa 2>&1); then
        echo "-- $isa"
        diff "$recorded" - <<<"$digests"
    elif [[ $digests == *"this processor does not have $isa"* ]]; then
        echo "-- $isa is skipped: this processor lacks it"
    else
        echo "$digests" >&2
        exit 1
    fi
done
