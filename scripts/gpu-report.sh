#!/usr/bin/env bash
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$root/build-gpu

usage() {
    cat <<'END'
Usage: scripts/gpu-report.sh [--steps tests,verify,bench] FOLDER [BENCHMARK OPTIONS]
       scripts/gpu-report.sh --pack

Builds Buckram, runs the tests, `buckram verify` and the benchmark, and writes FOLDER/report.md.
It needs no network, installs nothing and changes no GPU setting. It fails if any step does.
--pack, run beforehand on Debian 12, fills carry/ with what the machine may lack.
END
}

refuse() {
    echo "gpu-report.sh: $1; see --help" >&2
    exit 2
}

steps=(tests verify bench)
case ${1-} in
--pack) exec "$root/scripts/carry.sh" pack ;;
-h | --help) usage && exit ;;
--steps)
    IFS=, read -ra steps <<<"${2-}"
    shift 2 || refuse "--steps needs a list"
    ;;
esac
for step in "${steps[@]}"; do
    [[ $step =~ ^(tests|verify|bench)$ ]] || refuse "no step is named '$step'"
done
[[ -n ${1-} && $1 != -* ]] || refuse "expected a folder for the report"
mkdir -p "$1" "$build"
folder=$(cd "$1" && pwd)
bench_options=("${@:2}")
rm -f "$folder"/{report.md,results.json,{build,tests,verify,bench}.log}

shared=$root/../shared
carried=$build/carried
python=python3
if "$root/build-venv/bin/python" -c 'import numpy' 2>/dev/null; then
    python=$root/build-venv/bin/python
fi

prepend() { export "$1=$2${!1:+:${!1}}"; }

use_carried_files() {
    rm -rf "$carried"
    "$root/scripts/carry.sh" unpack "$carried"
    prepend C_INCLUDE_PATH "$carried/include"
    prepend CPLUS_INCLUDE_PATH "$carried/include"
    prepend LIBRARY_PATH "$carried/lib"
    prepend LD_LIBRARY_PATH "$carried/runtime"
    prepend PKG_CONFIG_PATH "$carried/lib/pkgconfig"
    prepend CMAKE_PREFIX_PATH "$carried"
    install -D "$carried/bin/count_intersections" "$build/bench/count_intersections"
    [[ -d $shared/scenes ]] || shared=$carried/shared
}

# Containers often hold NVIDIA's driver without the file that tells the ICD loader about it.
register_nvidia_driver() {
    if [[ -n ${OCL_ICD_VENDORS-} ]] || grep -qs nvidia /etc/OpenCL/vendors/*.icd; then return; fi
    local driver=libnvidia-opencl.so.1 directory directories
    if [[ $(PATH=$PATH:/sbin ldconfig -p) != *$driver* ]]; then
        IFS=: read -ra directories <<<"${LD_LIBRARY_PATH-}"
        for directory in "${directories[@]}" /usr/local/nvidia/lib{64,} ""; do
            [[ ! -e $directory/$driver ]] || break
        done
        [[ -n $directory ]] || return 0
        prepend LD_LIBRARY_PATH "$directory" # The driver loads its compiler from beside it.
    fi
    mkdir -p "$build/vendors"
    echo $driver >"$build/vendors/nvidia.icd"
    export OCL_ICD_VENDORS=$build/vendors/
}

run_build() {
    local tests=OFF
    [[ " ${steps[*]} " != *" tests "* ]] || tests=ON
    cmake -S "$root" -B "$build" -DCMAKE_BUILD_TYPE=Release -DBUCKRAM_TESTS=$tests \
        -DBUCKRAM_BENCH=ON &&
        cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}

run_tests() { ctest --test-dir "$build" --output-on-failure --no-tests=error; }

run_verify() {
    local start status=0
    "$build/buckram" verify || status=1
    for start in "$shared"/scenes/*/t0.ply; do
        [[ -f $start ]] || continue
        echo
        "$build/buckram" verify "$start" "${start%0.ply}1.ply" || status=1
    done
    return $status
}

run_bench() {
    "$python" "$root/bench/run.py" --build "$build" --shared "$shared" \
        --output "$folder/results.json" "${bench_options[@]}"
}

# Indenting makes a block of code that no text inside it can end.
section() {
    printf '\n## %s\n\n' "$1"
    sed 's/^/    /'
}

describe_machine() {
    date -u
    uname -srm
    git -C "$root" describe --always --dirty 2>/dev/null || true
    "${CC:-cc}" --version | sed -n 1p
    if command -v nvidia-smi >/dev/null; then
        nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv 2>&1 || true
    fi
    "$build/buckram" devices 2>&1 || true
}

# Rewritten after every step, so that a run that is cut short still leaves a report.
write_report() {
    local name
    {
        echo "# Buckram on OpenCL, $device"
        section Outcome < <(printf '%s\n' "${outcomes[@]}")
        section Machine <<<"$machine"
        for name in "${finished[@]}"; do
            tail -n 200 "$folder/$name.log" | section "$name.log"
        done
    } >"$folder/report.md"
}

outcomes=() finished=() status=0
run_step() {
    echo "== $1"
    local began=$SECONDS outcome=passed
    "run_$1" 2>&1 | tee "$folder/$1.log" || outcome=FAILED status=1
    outcomes+=("$1: $outcome, in $((SECONDS - began)) s")
}

if [[ -f $root/carry/bundle.tar.xz ]]; then use_carried_files; fi
register_nvidia_driver

run_step build
device="device unknown"
if ((status == 0)); then
    device=$("$python" "$root/bench/devices.py" "$build") || device="device unknown" status=1
else
    finished=(build) steps=()
fi
machine=$(describe_machine)
write_report
for step in "${steps[@]}"; do
    run_step "$step"
    finished+=("$step")
    write_report
done

printf '%s\n' "== OpenCL, $device" "${outcomes[@]}" "wrote $folder/report.md"
((status == 0))
