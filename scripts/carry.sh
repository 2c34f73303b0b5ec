#!/usr/bin/env bash
# Packs what an offline machine may lack into carry/, and unpacks it there. For gpu-report.sh.
# Usage: scripts/carry.sh pack          on Debian 12, with a network
#        scripts/carry.sh unpack DIR    leaves bin, include, lib, runtime and shared in DIR
set -euo pipefail
cd "$(dirname "$0")/.."

archive=carry/bundle.tar.xz
limit_mib=64
header_packages=(opencl-c-headers libhwloc-dev libjansson-dev libxxhash-dev libcriterion-dev
    libgmp-dev libembree-dev)
# A library's pkg-config name, and its name for the linker.
declare -A libraries=([hwloc]=hwloc [jansson]=jansson [libxxhash]=xxhash [criterion]=criterion
    [gmp]=gmp [embree]=embree3)

pack_headers() {
    local multiarch header
    multiarch=$(gcc -print-multiarch)
    dpkg -L "${header_packages[@]}" | grep '^/usr/include/' | while read -r header; do
        local name=${header#/usr/include/}
        if [[ -f $header ]]; then install -Dm644 "$header" "$1/include/${name#"$multiarch"/}"; fi
    done
}

# Copies a library into runtime/ under the name that programs load it by, and prints that name.
pack_library() {
    local file soname
    file=$(gcc -print-file-name="$2")
    soname=$(objdump -p "$file" | awk '$1 == "SONAME" { print $2 }')
    cp -L "$file" "$1/runtime/$soname"
    echo "$soname"
}

pack_libraries() {
    local module soname
    for module in "${!libraries[@]}"; do
        soname=$(pack_library "$1" "lib${libraries[$module]}.so")
        # A hard link, so that it outlives the removal of a runtime copy and costs no space.
        ln "$1/runtime/$soname" "$1/lib/lib${libraries[$module]}.so"
        printf 'Name: %s\nDescription: carried\nVersion: %s\nLibs: -l%s\n' "$module" \
            "$(pkg-config --modversion "$module" 2>/dev/null || echo 0)" "${libraries[$module]}" \
            >"$1/lib/pkgconfig/$module.pc"
    done
    pack_library "$1" libOpenCL.so.1 >/dev/null

    # What those need in turn, but for the C and C++ runtimes, which come with the compiler.
    ldd "$1"/runtime/* "$1"/bin/* |
        awk '$2 == "=>" && $1 !~ /^lib(c|m|dl|resolv|gcc_s|stdc\+\+)\.so/ { print $3 }' | sort -u |
        xargs cp -L -t "$1/runtime"
}

pack() {
    scripts/install.sh build opencl test bench archive
    local stage=build-carry/stage portable=x86-64
    [[ $(uname -m) != aarch64 ]] || portable=armv8-a
    rm -rf $stage
    mkdir -p carry $stage/{bin,lib/pkgconfig,runtime,shared}

    # This judge is not timed, and its headers are too large to carry.
    cmake -B build-carry -DBUCKRAM_BENCH=ON -DBUCKRAM_JUDGE_ARCH=$portable --log-level=WARNING
    cmake --build build-carry --target count_intersections
    cp -L build-carry/bench/count_intersections "$(command -v pkg-config)" \
        "$(command -v make)" $stage/bin

    pack_headers $stage
    pack_libraries $stage
    if [[ -d ../shared/scenes ]]; then
        cp -rL --no-preserve=mode ../shared/scenes $stage/shared
    else
        echo "../shared/scenes is absent, so only generated scenes will be measured"
    fi

    tar -C $stage -c . | xz -2 >$archive
    local size_mib
    size_mib=$(du -sm carry | cut -f1)
    echo "carry/ holds $size_mib MiB"
    if ((size_mib >= limit_mib)); then
        echo "carry.sh: that is not under $limit_mib MiB" >&2
        return 1
    fi
}

unpack() {
    mkdir -p "$1"
    # Not every machine has xz, but the build needs CMake anyway.
    (cd "$1" && cmake -E tar xf "$OLDPWD/$archive")
    # The machine's own libraries win: its other programs would load ours too.
    local library installed
    installed=$(PATH=$PATH:/sbin ldconfig -p)
    for library in "$1"/runtime/*; do
        if [[ $installed == *$'\t'"${library##*/} "* ]]; then rm "$library"; fi
    done
}

case ${1-}:$# in
pack:1) pack ;;
unpack:2) unpack "$2" ;;
*) echo "usage: scripts/carry.sh pack | unpack DIR" >&2 && exit 2 ;;
esac
