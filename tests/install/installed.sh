#!/usr/bin/env bash
# Installs a build, moves the installation, and uses it through CMake and through pkg-config.
# Usage: tests/install/installed.sh BUILD
build=$(cd "$1" && pwd)
# shellcheck source=tests/install/common.sh
source "$(dirname "$0")/common.sh"
cc=${CC-cc} cxx=${CXX-c++}

DESTDIR=$scratch/staged quietly cmake --install "$build" --prefix /usr
prefix=$scratch/moved
mv staged/usr "$prefix"
lib=$(dirname "$(find "$prefix" -name libbuckram.so)")
if grep -rlIF -e "$root/" -e "$scratch/" "$prefix"; then fail "those files hold absolute paths"; fi
record_answers "$prefix/bin/buckram"

echo "Names"
names_in() { nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | sort; }
for library in "$lib"/libbuckram{,-io,-sim}; do
    [[ $(readelf -d "$library.so") == *"soname: [${library##*/}.so."[0-9]* ]] ||
        fail "$library.so has no version"
done
declared=$(cat "$prefix"/include/buckram/*.h | tr '\n' ' ' | grep -oE 'BK_API [a-z][^(;#]*\(' |
    grep -oE 'bk_\w+\($' | tr -d '(' | sort)
diff <(echo "$declared") <(names_in --dynamic "$lib"/*.so) ||
    fail "the shared libraries must export what the headers declare, and nothing else"
if names_in "$lib"/*.a | grep -v '^bk_'; then fail "those names in the archives lack bk_"; fi
# Each archive holds the base layer's objects, of which a linker takes one. So an object that is the
# same in every byte counts once.
mkdir "$scratch/objects"
for archive in "$lib"/*.a; do
    while read -r count member; do
        for ((n = 1; n <= count; n++)); do
            (cd "$scratch" && ar xN "$n" "$archive" "$member" &&
                mv "$member" "objects/$(sha256sum <"$member" | cut -c1-32).o")
        done
    done < <(ar t "$archive" | sort | uniq -c)
done
[[ -z $(names_in "$scratch"/objects/*.o | uniq -d) ]] || fail "two different objects define one name"

echo "Headers"
diff -r "$root/host/include/buckram" "$prefix/include/buckram"
strict=(-fsyntax-only -Wall -Wextra -Wpedantic -Werror -DCL_TARGET_OPENCL_VERSION=120)
"$cc" -std=c11 "${strict[@]}" -x c "$prefix"/include/buckram/*.h
"$cxx" -std=c++11 "${strict[@]}" -x c++ "$prefix"/include/buckram/*.h

echo "Manual"
manual=$(sed 's/\\-/-/g' "$prefix/share/man/man1/buckram.1")
for command in $("$prefix/bin/buckram" --help | awk '/^  [a-z]/ { print $1 }'); do
    [[ $manual == *".SS \"$command "* ]] || fail "the manual lacks $command"
    for option in $("$prefix/bin/buckram" "$command" --help | sed -nE 's/^  (-o, )?(--\S+).*/\2/p'); do
        [[ $manual == *"$option\\fR"* ]] || fail "the manual lacks $option"
    done
done

echo "CMake"
check_cmake_clients cmake-clients -DCMAKE_PREFIX_PATH="$prefix"

echo "pkg-config"
export PKG_CONFIG_PATH=$lib/pkgconfig
# COMPILER SOURCE PKG-CONFIG-ARGUMENT... builds ./client.
compile() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs "${@:3}")
    "$1" "$client/$2" -o client "${flags[@]}"
}
check_pkg_config_clients() {
    compile "$cxx" first.cpp "$@" buckram
    ./client
    compile "$cc" resolve.c "$@" buckram buckram-io
    check_resolve ./client
    compile "$cc" simulate.c "$@" buckram-sim buckram-io
    check_simulate ./client
}
LD_LIBRARY_PATH=$lib check_pkg_config_clients
links_shared client || fail "pkg-config gave no shared library"
rm "$lib"/*.so*
check_pkg_config_clients --static
