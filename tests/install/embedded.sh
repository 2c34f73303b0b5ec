#!/usr/bin/env bash
# Builds Buckram inside a project that uses fast math, which must get PROGRAM's bytes all the same.
# It compiles the libraries anew, so CI leaves it out.
# Usage: tests/install/embedded.sh PROGRAM
program=$(realpath "$1")
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
record_answers "$program"
parent=(-DBUCKRAM_SOURCE="$root" -DCMAKE_C_FLAGS="-Ofast -ffast-math -march=native")

echo "With hwloc alone"
mkdir packages
cp "$(pkg-config --variable=pcfiledir hwloc)/hwloc.pc" packages
PKG_CONFIG_LIBDIR=$scratch/packages PKG_CONFIG_PATH='' check_cmake_clients parent "${parent[@]}"
[[ -z $(find parent -name 'libbuckram-sim*' -o -type f -name buckram -o -name 'example-*') ]] ||
    fail "more was built than was asked for"
[[ ! -e parent/compile_commands.json && ! -e parent/CPackConfig.cmake ]] ||
    fail "Buckram left files in the parent's folder"
grep -qx 'CMAKE_BUILD_TYPE:STRING=' parent/CMakeCache.txt || fail "the parent got a build type"
quietly cmake --install parent --prefix prefix
[[ ! -e prefix ]] || fail "the parent installs Buckram unasked"
[[ $(nm parent/_deps/buckram-build/libbuckram.so) != *set_fast_math* ]] ||
    fail "loading the library would change the floating-point modes"

echo "With the simulator"
check_cmake_clients parent -DBUCKRAM_SIM=ON
[[ -x parent/simulate ]] || fail "there is no buckram::sim"
