#!/usr/bin/env bash
# Resolves a generated step on both backends, and fails unless it ends clean and their bytes agree.
# Usage: scripts/demo.sh PROGRAM FOLDER
set -euo pipefail
buckram=${1:?usage: scripts/demo.sh PROGRAM FOLDER}
folder=${2:?usage: scripts/demo.sh PROGRAM FOLDER}
t0=$folder/t0.ply t1=$folder/t1.ply
resolved=$folder/resolved.ply resolved_opencl=$folder/resolved-opencl.ply

heading() { printf '\n== %s\n' "$1"; }

# Prints the collisions of the moves from each frame to the next.
collisions() {
    local reports report count=0
    reports=$("$buckram" detect "$@" --backend cpu --json) || return
    while read -r report; do
        [[ $report =~ \"vertex_face\":\ *([0-9]+).*\"edge_edge\":\ *([0-9]+) ]] || return
        count=$((count + BASH_REMATCH[1] + BASH_REMATCH[2]))
    done <<<"$reports"
    echo "$count"
}

heading "Layers of cloth, pushed by a ball"
"$buckram" generate layers --triangles 100000 -o "$folder"
rm -f -- "$resolved" "$resolved_opencl"

heading "Resolving on the CPU path"
"$buckram" resolve "$t0" "$t1" -o "$resolved" --path "$folder/path" --backend cpu

heading "Resolving on OpenCL"
devices=$("$buckram" devices --backend cpu --json)
status=0
if [[ $devices =~ \"defect\":\ *\"\".*\"defect\":\ *\"\" ]]; then # The CPU's entry, and one more.
    echo "(the first run compiles the kernels)"
    "$buckram" resolve "$t0" "$t1" -o "$resolved_opencl" --backend opencl
    if cmp -- "$resolved" "$resolved_opencl"; then
        agreement="identical, byte for byte"
    else
        agreement="DIFFERENT" status=1
    fi
else
    echo "Skipped: there is no usable OpenCL device. '$buckram devices' has the details."
    agreement="not compared, for want of an OpenCL device"
fi

before=$(collisions "$t0" "$t1")
after=$(collisions "$folder"/path/leg_*.ply)
heading "Result"
echo "collisions before  $before"
echo "collisions after   $after"
echo "CPU and OpenCL     $agreement"
echo "resolved mesh      $resolved"
((status == 0 && after == 0))
