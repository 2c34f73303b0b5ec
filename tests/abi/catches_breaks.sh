#!/usr/bin/env bash
# Edits a copy of the record, so that the build seems to have changed, and expects the verdict.
# Usage: tests/abi/catches_breaks.sh BUILD
set -euo pipefail
here=$(dirname "$0") build=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# VERDICT FILE SED-SCRIPT; the verdict is a part of the output.
expect() {
    cp "$here"/record/* "$scratch"
    sed -i -E "$3" "$scratch/$2"
    if cmp -s "$scratch/$2" "$here/record/$2"; then echo "nothing changed: $3" && exit 1; fi
    local output
    output=$("$here/check_abi.py" "$build" --against "$scratch" 2>&1 && echo allowed) || true
    if [[ $output != *"$1"* ]]; then echo "expected '$1' for $3, but got: $output" && exit 1; fi
}

detect_options="/<class-decl name='bk_detect_options'/,/<\/class-decl>/"
expect allowed libbuckram.abi \
    "$detect_options { s/size-in-bits='256'/size-in-bits='192'/; /offset-in-bits='192'>/,+2d }"
expect "offset changed" libbuckram.abi "$detect_options s/in-bits='128'>/in-bits='160'>/"
expect "the fields of bk_view" libbuckram.abi "s/name='stride'/name='step'/"
expect "Removed function" libbuckram-io.abi "s/bk_mesh_read_frame/bk_mesh_read_later/g"
expect "lack BK_SCENE_WELD = 2" names.txt "s/BK_SCENE_WELD = 1/BK_SCENE_WELD = 2/"
