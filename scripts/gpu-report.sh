#!/usr/bin/env bash
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$root/build-gpu
buckram=$build/buckram

usage() {
    cat <<'END'
Usage: scripts/gpu-report.sh [--steps verify,kernels,scenes,tests,bench] FOLDER [BENCHMARK OPTIONS]
       scripts/gpu-report.sh --pack

Builds Buckram, looks for an OpenCL driver, runs the steps and writes FOLDER/report.md.

  verify    `buckram verify`
  kernels   each kernel's time on cloth-ball and a million triangles, beside the CPU path
  scenes    `buckram verify` on the real scenes
  tests     the tests
  bench     the benchmark; it needs a C++ compiler, and Python with NumPy

The first three need only a C compiler, CMake and what --pack puts into carry/, on Debian 12.
A step that fails does not stop the others, but the script then fails too. It needs no network,
installs nothing and changes no GPU setting.
END
}

refuse() {
    echo "gpu-report.sh: $1; see --help" >&2
    exit 2
}

steps=(verify kernels scenes tests bench)
case ${1-} in
--pack) exec "$root/scripts/carry.sh" pack ;;
-h | --help) usage && exit ;;
--steps)
    IFS=, read -ra steps <<<"${2-}"
    shift 2 || refuse "--steps needs a list"
    ;;
esac
for step in "${steps[@]}"; do
    [[ $step =~ ^(verify|kernels|scenes|tests|bench)$ ]] || refuse "no step is named '$step'"
done
[[ -n ${1-} && $1 != -* ]] || refuse "expected a folder for the report"
mkdir -p "$1" "$build"
folder=$(cd "$1" && pwd)
bench_options=("${@:2}")
rm -f "$folder"/{report.md,results.json,{build,driver,verify,kernels,scenes,tests,bench}.log}

shared=$root/../shared
carried=$build/carried

has() { command -v "$1" >/dev/null; }
prepend() { export "$1=$2${!1:+:${!1}}"; }

use_carried_files() {
    export PATH=$PATH:$carried/bin
    prepend C_INCLUDE_PATH "$carried/include"
    prepend CPLUS_INCLUDE_PATH "$carried/include"
    prepend LIBRARY_PATH "$carried/lib"
    prepend LD_LIBRARY_PATH "$carried/runtime"
    prepend PKG_CONFIG_PATH "$carried/lib/pkgconfig"
    prepend CMAKE_PREFIX_PATH "$carried"
    [[ -d $shared/scenes ]] || shared=$carried/shared
}

# Prints the path of a library whose name starts with $1, or fails.
find_library() {
    local directory directories file
    IFS=: read -ra directories <<<"${LD_LIBRARY_PATH-}"
    for directory in "${directories[@]}" /usr/local/nvidia/lib{64,}; do
        for file in "$directory/$1"*; do
            if [[ -e $file ]]; then echo "$file" && return; fi
        done
    done
    PATH=$PATH:/sbin ldconfig -p | sed -n "s/^\t$1.* => //p" | sed -n 1p | grep .
}

# Containers often hold NVIDIA's driver without the file that tells the ICD loader about it.
register_nvidia_driver() {
    if [[ -n ${OCL_ICD_VENDORS-} ]] || grep -qs nvidia /etc/OpenCL/vendors/*.icd; then return; fi
    local driver
    driver=$(find_library libnvidia-opencl.so) || return 0
    # The driver loads its compiler from beside it.
    export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}${driver%/*}
    mkdir -p "$build/vendors"
    echo "$driver" >"$build/vendors/nvidia.icd"
    export OCL_ICD_VENDORS=$build/vendors/
}

# Each step configures only what it needs, so that no later one's needs can fail it.
build_with() {
    cmake -S "$root" -B "$build" --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
        -DBUCKRAM_VIEWER=OFF -DBUCKRAM_TESTS=OFF -DBUCKRAM_BENCH=OFF ${2:+"$2"} &&
        cmake --build "$build" --target "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
            >/dev/null
}

run_build() {
    local tool
    for tool in cmake "${CC:-cc}"; do
        has "${tool%% *}" || { echo "Missing: $tool" && return 1; }
    done
    if [[ -f $root/carry/bundle.tar.xz ]]; then
        rm -rf "$carried"
        "$root/scripts/carry.sh" unpack "$carried" || return
    else
        echo "There is no carry/, so this machine needs the packages of scripts/install.sh."
    fi
    build_with buckram_cli
}

run_driver() {
    local has_nvidia=false
    if has nvidia-smi || [[ -e /dev/nvidiactl ]]; then has_nvidia=true; fi
    "$buckram" devices --backend opencl >"$build/devices.txt" 2>&1 && local opens=true
    cat "$build/devices.txt"
    # A CPU's driver must not hide that the GPU's is missing.
    if ${opens-false} && { ! $has_nvidia || grep -q '^ *GPU,' "$build/devices.txt"; }; then return; fi
    if ! find_library libOpenCL.so.1 >/dev/null; then
        echo "Missing: the OpenCL ICD loader, libOpenCL.so.1. --pack carries one."
    elif ! $has_nvidia; then
        echo "Missing: a working OpenCL driver. ${OCL_ICD_VENDORS:-/etc/OpenCL/vendors} registers:"
        grep -s . "${OCL_ICD_VENDORS:-/etc/OpenCL/vendors}"/*.icd || echo nothing
    elif ! find_library libnvidia-opencl.so >/dev/null; then
        echo "Missing: libnvidia-opencl.so.1, the OpenCL part of NVIDIA's driver."
        echo "A container gets it with NVIDIA_DRIVER_CAPABILITIES=compute,utility."
    elif ! find_library libnvidia-nvvm.so >/dev/null; then
        echo "Missing: libnvidia-nvvm.so.4, the compiler of NVIDIA's OpenCL driver."
    fi
    return 1
}

# A kernel that hangs must leave time for the other steps.
limited() { timeout 300 "$buckram" "$@"; }

run_verify() { limited verify; }

# Timing single kernels slows a step down, so the whole step has runs of its own.
time_kernels() {
    local way options output digests=() status=0
    for way in opencl "opencl --on-device" "opencl --kernel-times" "cpu" "cpu --kernel-times"; do
        read -ra options <<<"$way"
        printf '\n-- %s, --backend %s\n' "${1##*/}" "$way"
        if ! output=$(limited bench "$1"/t[01].ply --repeat 5 --backend "${options[@]}"); then
            status=1
            continue
        fi
        grep -v '^\(mesh\|detect\|95th\|slowest\) ' <<<"$output"
        digests+=("$(grep '^digest' <<<"$output")")
    done
    (($(printf '%s\n' "${digests[@]}" | sort -u | wc -l) <= 1)) && return $status
    echo "FAILED: the digests of ${1##*/} differ"
    return 1
}

run_kernels() {
    local status=0
    if [[ -d $shared/scenes/cloth-ball ]]; then
        time_kernels "$shared/scenes/cloth-ball" || status=1
    else
        echo "cloth-ball is left out: it is neither in ../shared/scenes nor in carry/."
    fi
    "$buckram" generate layers --triangles 1000000 -o "$build/layers" >/dev/null &&
        time_kernels "$build/layers" && return $status
}

run_scenes() {
    local start status=0
    for start in "$shared"/scenes/*/t0.ply; do
        [[ -f $start ]] || { echo "There are no real scenes." && return 1; }
        printf '\n-- %s\n' "$(basename "${start%/*}")"
        limited verify "$start" "${start%0.ply}1.ply" || status=1
    done
    return $status
}

run_tests() {
    # Their verdicts do not depend on the GPU, and they need tools that are not carried.
    local left_out='^(abi|install|oclgrind|opencl-c|viewer)'
    echo "Left out: $left_out"
    build_with all -DBUCKRAM_TESTS=ON &&
        ctest --test-dir "$build" --output-on-failure --no-tests=error -E "$left_out"
}

run_bench() {
    local python=$root/build-venv/bin/python
    "$python" -c 'import numpy' 2>/dev/null || python=python3
    "$python" -c 'import numpy' 2>/dev/null || { echo "Missing: Python with NumPy" && return 1; }
    if [[ -f $carried/bin/count_intersections ]]; then
        install -D "$carried/bin/count_intersections" "$build/bench/count_intersections"
    fi
    build_with all -DBUCKRAM_BENCH=ON &&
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
    "${CC:-cc}" --version 2>&1 | sed -n 1p || true
    if has nvidia-smi; then
        nvidia-smi --query-gpu=name,driver_version,memory.total --format=csv 2>&1 || true
    fi
}

# The title says what ran, so that no figure of a CPU passes for a GPU's.
describe_device() {
    local log=$folder/driver.log chosen
    chosen=$(grep -so '^chosen  *device [0-9]*' "$log") || { echo "no device" && return; }
    sed -n "/^device ${chosen##* } /{N;s/^device [0-9]* *//;s/\n */, /p}" "$log"
}

# Rewritten after every step, so that a run that is cut short still leaves a report.
write_report() {
    local name
    {
        echo "# Buckram on OpenCL: $(describe_device)"
        section Outcome < <(printf '%s\n' "${outcomes[@]}")
        section Machine <<<"$machine"
        for name in "${finished[@]}"; do
            tail -n 300 "$folder/$name.log" | section "$name"
        done
    } >"$folder/report.md"
}

outcomes=() finished=() status=0
run_step() {
    echo "== $1"
    local began=$SECONDS outcome=passed
    "run_$1" 2>&1 | tee "$folder/$1.log" || outcome=FAILED status=1
    outcomes+=("$1: $outcome, in $((SECONDS - began)) s")
    finished+=("$1")
    write_report
}

if [[ -f $root/carry/bundle.tar.xz ]]; then use_carried_files; fi
register_nvidia_driver
machine=$(describe_machine)

run_step build
if ((status == 0)); then
    for step in driver "${steps[@]}"; do run_step "$step"; done
fi

printf '%s\n' "== OpenCL: $(describe_device)" "${outcomes[@]}" "wrote $folder/report.md"
((status == 0))
