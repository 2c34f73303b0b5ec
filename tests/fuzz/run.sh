#!/usr/bin/env bash
# Builds the parsers' libFuzzer targets in build-fuzz, and runs each in turn. Corpora stay in
# build-fuzz/fuzzing/NAME, where an input that fails is left too.
# Usage: tests/fuzz/run.sh [SECONDS [NAME...]]
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
build=$root/build-fuzz
seconds=${1-60}
names=("${@:2}")
((${#names[@]})) || names=(ply obj stl off tables scene checkpoint)

seed() {
    case $1 in
    ply)
        printf '%s\n' ply 'format ascii 1.0' 'element vertex 4' 'property float '{x,y,z} \
            'element face 1' 'property list uchar int vertex_indices' 'element edge 1' \
            'property int vertex'{1,2} end_header '0 0 0' '2 0 0' '1 1 0' '1 3 0' '4 1 2 3 0' \
            '0 1' >corpus/text
        { printf '%s\n' ply 'format binary_big_endian 1.0' 'element vertex 3' \
            'property short '{x,y,z} 'element face 1' 'property list uchar uchar vertex_index' \
            end_header && printf 'aabbccddeeffgghhii\3\0\1\2'; } >corpus/binary
        ;;
    obj)
        printf '%s\n' 'mtllib a b.mtl "c.mtl"' 'v 0 0 0 1 0 0' 'v 2 0 0' 'v 1 1 0' 'v 1 3 0' \
            'vt 0 0' 'vn 0 0 1' 'g a' 'usemtl b' "f 2/1/1 3//1 \\" '-1/-1 1 # c' 'l 1 2' >corpus/text
        ;;
    stl)
        printf '%s\n' 'solid a' 'facet normal 0 0 1' 'outer loop' 'vertex '{0,1,0}' 2 3' endloop \
            endfacet endsolid >corpus/text
        printf '%-80s\2\0\0\0%100s' solid '' >corpus/binary
        ;;
    off) printf '%s\n' COFF '4 2 0' '0 0 0' '2 0 0' '1 1 0' '1 3 0' '4 1 2 3 0' '2 0 1' >corpus/text ;;
    tables)
        printf '%s\n' 'mass;kg' '"0,5";1' 2 3 >corpus/list
        printf '%s\n' vertex,kind,x,y,z 1,line,0,1,0 2,plane,1,0,0 >corpus/guides
        printf '%s\n' 0,1,0.5 0,1,2,3,0.5,0.25,0.25,1 >corpus/attachments
        { printf type && printf ',%s' {x,y,z}{0..3}_t{0,1} && printf '\nvf' &&
            printf ',%s' {1..24}; } >corpus/queries
        ;;
    scene) for file in "$root"/data/scenes/*.json; do
        tr -d '/\134' <"$file" >"corpus/${file##*/}"
    done ;;
    esac
}

cmake -S "$root" -B "$build" --log-level=WARNING -DCMAKE_C_COMPILER=clang -DBUCKRAM_FUZZ=ON \
    -DBUCKRAM_TESTS=ON -DBUCKRAM_VIEWER=OFF -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-O1 -g"
cmake --build "$build" --target "${names[@]/#/fuzz-}"
for name in "${names[@]}"; do
    echo "== $name"
    mkdir -p "$build/fuzzing/$name/corpus"
    cd "$build/fuzzing/$name"
    seed "$name"
    "$build/tests/fuzz-$name" corpus -max_total_time="$seconds" -timeout=20 -verbosity=0 \
        -print_funcs=0 -print_final_stats=1
done
