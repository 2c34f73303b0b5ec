#!/usr/bin/env bash
# Builds the working tree into a wheel that needs only glibc 2.17, and leaves it in FOLDER.
# The compiler and that glibc come from conda-forge. A later run reuses them, and the objects.
# Usage: scripts/build-wheel.sh FOLDER
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(realpath -m "${1:?usage: scripts/build-wheel.sh FOLDER}")
toolchain=$folder/toolchain sources=$folder/sources prefix=$folder/prefix
CC=$toolchain/bin/$(uname -m)-conda-linux-gnu-gcc
export CC CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export PATH=$root/build-wheel/bin:$PATH

if [[ ! -x $CC ]]; then
    echo "== Installing GCC and glibc 2.17 with micromamba"
    platform=linux-$(uname -m | sed 's/x86_//')
    micromamba create --quiet --yes --prefix "$toolchain" --override-channels --channel conda-forge \
        "gcc_impl_$platform=12" "sysroot_$platform=2.17"
fi

# They are static, so that a host such as Blender never mixes them with its own versions.
if [[ ! -d $prefix/licenses ]]; then
    echo "== Building hwloc, Jansson and xxHash"
    rm -rf "$sources" "$prefix"
    "$root/scripts/apt-fetch.sh" "$sources" source hwloc jansson xxhash
    "$root/scripts/apt-fetch.sh" "$sources" binary opencl-c-headers
    (
        cd "$sources/hwloc"
        CFLAGS="-O2 -fPIC" ./configure --prefix="$prefix" --enable-static \
            --disable-{shared,plugins,libxml2,libudev,cairo,pci,opencl,cuda,nvml,rsmi,levelzero,gl}
        for part in hwloc include; do make -j"$CMAKE_BUILD_PARALLEL_LEVEL" -C $part install; done
        make install-hwlocpkgconfigDATA
        cd "$sources/jansson"
        cmake -B objects -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix" \
            -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DJANSSON_{BUILD_DOCS,EXAMPLES}=OFF \
            -DJANSSON_WITHOUT_TESTS=ON
        cmake --build objects --target install
        cd "$sources/xxhash"
        make libxxhash.a libxxhash.pc CFLAGS="-O2 -fPIC" PREFIX="$prefix"
        cp libxxhash.a "$prefix/lib"
        cp libxxhash.pc "$prefix/lib/pkgconfig"
        cp -r xxhash.h "$sources/usr/include/CL" "$prefix/include"
    ) >"$folder/libraries.log"
    install -D -m 644 "$sources/hwloc/COPYING" "$prefix/licenses/hwloc.txt"
    install -m 644 "$sources/jansson/LICENSE" "$prefix/licenses/jansson.txt"
    install -m 644 "$sources/xxhash/LICENSE" "$prefix/licenses/xxhash.txt"
fi

echo "== Building the wheel"
rm -rf "$folder"/unrepaired "$folder"/buckram-*.whl
PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig PKG_CONFIG_PATH='' \
    python -m pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$folder/unrepaired" \
    --config-settings build-dir="$folder/objects" \
    --config-settings cmake.define.OPENCL_INCLUDE_DIR="$prefix/include" \
    --config-settings cmake.define.BUCKRAM_BUNDLED_LICENSES="$prefix/licenses" "$root"
auditwheel repair --plat "manylinux_2_17_$(uname -m)" --only-plat --wheel-dir "$folder" \
    "$folder"/unrepaired/*.whl
