#!/usr/bin/env bash
# Builds static hwloc, Jansson and xxHash for Windows from Debian's source packages, and mini-gmp
# for the tests. It does nothing if FOLDER holds them already.
# Usage: scripts/windows/dependencies.sh FOLDER
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1"
prefix=$(cd "$1" && pwd)
if cmp -s "$0" "$prefix/made-by"; then exit; fi
cp "$0" "$prefix/being-made-by"

target=x86_64-w64-mingw32
flags=(-O2 -w -D__USE_MINGW_ANSI_STDIO=1)
cc=("$target-gcc" "-specs=$root/cmake/mingw-w64.specs" "${flags[@]}")
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
work=$prefix/sources
rm -rf "$work"
mkdir -p "$work" "$prefix"/{include,lib/pkgconfig,licenses}
cd "$work"

# NAME LIBRARY SOURCE...
archive() {
    local source objects=()
    for source in "${@:3}"; do
        objects+=("${source%.c}.o")
        "${cc[@]}" -c "$source" -o "${source%.c}.o"
    done
    "$target-ar" rcs "$prefix/lib/lib$2.a" "${objects[@]}"
    printf '%s\n' "Name: $1" "Description: $1" "Version: 0" "Cflags: -I$prefix/include" \
        "Libs: -L$prefix/lib -l$2" >"$prefix/lib/pkgconfig/$1.pc"
}

build_hwloc() (
    cd hwloc
    ./configure --host=$target --prefix="$prefix" CC="${cc[*]}" CFLAGS= --enable-static \
        --disable-{shared,dependency-tracking,plugins,libxml2,cairo,io,cpuid,readme}
    make -C hwloc -j "$jobs" install
    make -C include install
    cp hwloc.pc "$prefix/lib/pkgconfig"
    cp COPYING "$prefix/licenses/hwloc.txt"
)

build_jansson() (
    cd jansson
    cmake -B build --toolchain "$root/cmake/mingw-w64.cmake" -Wno-dev -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_C_FLAGS_RELEASE="${flags[*]}" \
        -DJANSSON_WITHOUT_TESTS=ON -D{JANSSON_EXAMPLES,JANSSON_BUILD_DOCS,USE_URANDOM}=OFF
    cmake --build build --parallel "$jobs" --target install
    cp LICENSE "$prefix/licenses/jansson.txt"
)

build_xxhash() (
    cd xxhash
    archive libxxhash xxhash xxhash.c
    cp xxhash.h "$prefix/include"
    cp LICENSE "$prefix/licenses/xxhash.txt"
)

build_gmp() (
    cd gmp/mini-gmp
    cc+=("-DGMP_LIMB_MAX=(~(mp_limb_t)0)") # mini-mpq.c of GMP 6.2 lacks it.
    archive gmp gmp mini-gmp.c mini-mpq.c
    cp mini-gmp.h mini-mpq.h "$root/tests/windows/gmp.h" "$prefix/include"
)

echo "== Building the dependencies for Windows; the log is $prefix/log"
exec >"$prefix/log"
"$root/scripts/apt-fetch.sh" "$work" source hwloc jansson xxhash gmp
for name in hwloc jansson xxhash gmp; do "build_$name"; done
cp -r /usr/include/CL "$prefix/include"
cp /usr/share/doc/mingw-w64-common/copyright "$prefix/licenses/mingw-w64.txt"
cd "$prefix"
rm -rf "$work"
mv being-made-by made-by
