#!/usr/bin/env bash
# Makes the .deb of a build, unpacks it, and uses it. CI leaves it out.
# Usage: tests/install/debian.sh BUILD
build=$(cd "$1" && pwd)
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"

quietly cpack --config "$build/CPackConfig.cmake" -B "$scratch/packed"
package=(packed/buckram_*.deb)
dpkg-deb --info "${package[0]}"
dpkg-deb --extract "${package[0]}" unpacked

# Every library that a file needs must be ours, or come from a package that is depended on.
depends=$(dpkg-deb --field "${package[0]}" Depends)
for needed in $(readelf -d unpacked/usr/bin/* unpacked/usr/lib/{,*/}libbuckram*.so 2>/dev/null |
    sed -nE 's/.*NEEDED.*\[(.*)\]/\1/p' | grep -v '^libbuckram' | sort -u); do
    owners=$(dpkg-query --search "*/$needed" | cut -d: -f1)
    grep -qwFf <(echo "$owners") <<<"$depends" || fail "no dependency brings $needed"
done

record_answers unpacked/usr/bin/buckram
check_cmake_clients clients -DCMAKE_PREFIX_PATH="$scratch/unpacked/usr"
