#!/usr/bin/env bash
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=$root/build
work=$root/build-portability

usage() {
    cat <<'END'
Usage: scripts/portability.sh CHECK...

Checks "the same bytes everywhere" without a GPU, on Debian for x86-64, after `./dev test`.
It unpacks what it fetches into build-portability/, and registers no driver.

  gpus      compile the kernels for NVIDIA and AMD, and find no fused arithmetic (needs clang)
  runtimes  run `buckram verify` and the OpenCL tests on Intel's CPU runtime and a recent PoCL
            (needs micromamba)
  arm       run `buckram verify` for AArch64 (needs gcc-aarch64-linux-gnu and qemu-user)
END
}

# Usage: expect_none PATTERN TARGET [OPTION...]
expect_none() {
    local program code
    for program in "$build"/programs/*.cl; do
        code=$(clang -x cl -cl-std=CL1.2 -D__OPENCL_VERSION__=120 -DBK_HAS_DOUBLES=1 -DBK_WORKS_ALONE=0 -O2 -w -S \
            -nogpulib -target "$2" "${@:3}" -o - "$program")
        if grep -E "$1" <<<"$code"; then return 1; fi
        echo "$2: nothing is fused in ${program##*/}"
    done
}

check_gpus() {
    # ptxas may fuse any product and sum that name no rounding.
    expect_none '\b(fma|mad)\.[a-z.]*f(32|64)|\b(mul|add|sub)\.f(32|64)|\.approx|\.ftz' \
        nvptx64-nvidia-nvcl -march=sm_70
    # AMD's division is made of fused steps, so this looks before instructions are chosen.
    expect_none 'llvm\.(fmuladd|fma)| (contract|fast|arcp|reassoc) ' amdgcn-amd-amdhsa \
        -mcpu=gfx1030 -emit-llvm
}

check_runtimes() {
    local package prefix
    for package in intel-opencl-rt pocl-cpu; do
        prefix=$work/$package
        [[ -d $prefix ]] || micromamba create --yes --quiet -p "$prefix" -c conda-forge $package
        (
            export OCL_ICD_VENDORS=$prefix/etc/OpenCL/vendors XDG_CACHE_HOME=$work/cache
            # hwloc's plugins would bring in the system's C++ library, which is too old for these.
            export HWLOC_PLUGINS_PATH=/nonexistent
            # A GPU's buffers don't start as zeros either.
            export MALLOC_PERTURB_=165
            "$build/buckram" verify
            "$build/buckram" verify --work-group 64
            CRITERION_TEST_PATTERN='*_on_opencl' ctest --test-dir "$build" --output-on-failure \
                -R '^(detection|shapes|response|nearest|tangles|motion)$'
        )
    done
}

fetch_arm_libraries() {
    local apt=(apt-get -qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64
        "-oDir::State::Lists=$work/apt" "-oDir::Cache=$work/apt") package
    mkdir -p "$work/apt/partial"
    "${apt[@]}" update
    (cd "$work/apt" && "${apt[@]}" download libhwloc{15,-dev} libudev1 libcap2 \
        libjansson{4,-dev} libxxhash{0,-dev})
    for package in "$work"/apt/*.deb; do dpkg -x "$package" "$1"; done
}

check_arm() {
    local system=$work/arm64
    local libraries=$system/usr/lib/aarch64-linux-gnu
    [[ -d $system ]] || fetch_arm_libraries "$system"
    PKG_CONFIG_LIBDIR=$libraries/pkgconfig PKG_CONFIG_SYSROOT_DIR=$system \
        cmake -S "$root" -B "$work/arm" --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux \
        -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc \
        -DBUCKRAM_VIEWER=OFF -DBUCKRAM_WERROR=ON -DOPENCL_INCLUDE_DIR="$system/usr/include" \
        -DCMAKE_C_FLAGS="-idirafter /usr/include -I$system/usr/include/aarch64-linux-gnu" \
        -DCMAKE_EXE_LINKER_FLAGS="-Wl,-rpath-link,$libraries"
    cmake --build "$work/arm" --target buckram_cli
    qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH="$libraries" "$work/arm/buckram" \
        verify --print-digests | diff - "$root/host/tools/verify/digests.inc"
    echo "AArch64 gives the recorded digests"
}

case ${1-} in -h | --help) usage && exit ;; esac
for check in "${@:-}"; do
    [[ $check =~ ^(gpus|runtimes|arm)$ ]] || { usage >&2 && exit 2; }
done
for check in "$@"; do "check_$check"; done
