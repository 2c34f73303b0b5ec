#!/usr/bin/env bash
# Builds for Windows into FOLDER, and tries the result under Wine against Linux's PROGRAM.
# Usage: scripts/windows/test.sh PROGRAM FOLDER [STEP...]    (build, tests, bytes, clients, wheel)
set -euo pipefail
usage="usage: scripts/windows/test.sh PROGRAM FOLDER [STEP...]"
root=$(cd "$(dirname "$0")/../.." && pwd)
linux=$(realpath "${1:?$usage}")
folder=$(realpath -m "${2:?$usage}")
dependencies=$folder/dependencies installed=$folder/buckram
toolchain=$root/cmake/mingw-w64.cmake
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
# Without opencl.dll this is a machine with no graphics driver. Mono and Gecko would ask to install.
export WINEPREFIX=$folder/wine WINEDEBUG=-all WINEDLLOVERRIDES="opencl,mscoree,mshtml=d" LC_ALL=C.UTF-8

fail() { echo "test.sh: $*" >&2 && exit 1; }

enter_scratch() {
    rm -rf "$folder/scratch"
    mkdir -p "$folder/scratch"
    cd "$folder/scratch"
}

step_build() {
    "$root/scripts/windows/dependencies.sh" "$dependencies"
    cmake -S "$root" -B "$folder/build" --log-level=WARNING --toolchain "$toolchain" \
        -DCMAKE_FIND_ROOT_PATH="$dependencies" -DBUCKRAM_{TESTS,WERROR}=ON -DBUCKRAM_VIEWER=OFF
    cmake --build "$folder/build"
    rm -rf "$installed"
    cmake --install "$folder/build" --prefix "$installed" --strip >/dev/null
    cp -r "$dependencies/licenses" "$installed/share/doc/buckram"
}

step_tests() {
    ctest --test-dir "$folder/build" --parallel "$CMAKE_BUILD_PARALLEL_LEVEL" --no-tests=error \
        --timeout 1800 --verbose | grep -E 'passed|FAILED|Failed|: {5}.*:[0-9]+: '
}

# COMMAND... Leaves what the program writes, and each digest that it prints, in the working folder.
write_results() {
    local cloth_ball=$root/../shared/scenes/cloth-ball set
    digest() { "$@" --backend cpu --json | grep -o '"digest": *"[0-9a-f]*"' >>digests; }
    for set in portable avx2 avx512; do
        if "$linux" devices --backend cpu --isa $set >/dev/null 2>&1; then
            "$@" verify --print-digests --isa $set >suite-$set
        fi
    done
    if [[ -d $cloth_ball ]]; then
        digest "$@" detect "$cloth_ball"/t[01].ply --pairs pairs.csv
        digest "$@" resolve "$cloth_ball"/t[01].ply -o cloth-ball.ply
    else
        echo "left out cloth-ball, since $cloth_ball is absent"
    fi
    for scene in "$root"/data/scenes/*.json; do
        scene=$(basename "$scene" .json)
        digest "$@" simulate "$scene" --frames 2 --resolution 8 -o "$scene"
    done
    for format in obj stl off vtp; do "$@" convert twist/frame_0002.ply -o "ткань.$format"; done >/dev/null
    for format in glb pc2 pvd; do "$@" convert drape -o "布.$format"; done >/dev/null
}

step_bytes() {
    enter_scratch
    (mkdir linux && cd linux && write_results "$linux")
    (mkdir windows && cd windows && write_results wine "$installed/bin/buckram.exe")
    diff --recursive --brief linux windows
    cmp windows/suite-portable "$root/host/tools/verify/digests.inc"
    echo "$(find windows -type f | wc -l) files have the bytes that Linux gives"
}

step_clients() {
    enter_scratch
    local binary
    for binary in "$installed"/bin/*; do
        ! x86_64-w64-mingw32-objdump -p "$binary" | sed -n 's/.*DLL Name: //p' |
            grep -viE '^(api-ms-win-crt-.*|advapi32|kernel32|user32|libbuckram)\.dll$' ||
            fail "$binary needs a library that Windows lacks"
    done
    # Each DLL exports what the same library does on Linux.
    for binary in libbuckram{,-io,-sim}; do
        diff <(nm -D --defined-only --format=just-symbols "${linux%/*}/$binary.so" | sort) \
            <(x86_64-w64-mingw32-objdump -p "$installed/bin/$binary.dll" |
                sed -nE 's/^\t\[ *[0-9]+\] (\w+)$/\1/p' | sort)
    done
    # A program in MSVC's dialect and calling convention, through Microsoft's style of linker.
    local msvc=(clang --target=x86_64-pc-windows-msvc -fms-compatibility -ffreestanding -DBK_DLL
        -Wall -Wextra -Wpedantic -Werror -Wno-language-extension-token -I "$installed/include")
    "${msvc[@]}" -std=c11 -c "$root/tests/windows/msvc_client.c"
    "${msvc[@]}" -x c++ -std=c++14 -fsyntax-only "$root/tests/windows/msvc_client.c"
    lld-link -nologo -nodefaultlib -entry:start -subsystem:console msvc_client.o \
        "$installed"/lib/libbuckram{,-io,-sim}.dll.a
    WINEPATH=$(winepath --windows "$installed/bin") wine msvc_client.exe
    echo "a client in MSVC's dialect runs"
}

# Under Wine, Python does not start unless its standard streams are pipes or a terminal.
in_pipes() { : | wine "$@" 2>&1 | cat; }

step_wheel() {
    local tools=$root/build-wheel/bin python=$folder/python
    enter_scratch
    rm -f "$folder"/buckram-*.whl
    local settings=(build-dir="$folder/wheel" wheel.tags=py3-none-win_amd64
        cmake.define.{CMAKE_TOOLCHAIN_FILE="$toolchain",CMAKE_FIND_ROOT_PATH="$dependencies"}
        cmake.define.{BUCKRAM_WERROR=ON,BUCKRAM_BUNDLED_LICENSES="$dependencies/licenses"})
    PATH=$tools:$PATH pip wheel --quiet --no-deps --no-build-isolation --wheel-dir "$folder" \
        "${settings[@]/#/--config-settings=}" "$root"

    [[ -e $python/python.exe ]] ||
        micromamba create --quiet --yes --prefix "$python" --platform win-64 --override-channels \
            --channel conda-forge python=3.11
    "$tools/pip" download --quiet --platform win_amd64 --python-version 3.11 --only-binary :all: \
        --dest packages "numpy<2"
    in_pipes "$python/python.exe" -m venv --without-pip "пакеты"
    # pip runs from its own wheel, which is far quicker than installing it.
    local pip=("$python"/Lib/ensurepip/_bundled/pip-*.whl)
    in_pipes "пакеты/Scripts/python.exe" "${pip[0]}/pip" install --quiet --no-compile --no-index \
        --find-links packages "$folder"/buckram-*.whl
    "$linux" generate twist --triangles 2000 -o step >/dev/null
    "$linux" resolve step/t[01].ply --thickness 1e-3 --friction 0.3 -o step/resolved.ply >/dev/null
    in_pipes "пакеты/Scripts/python.exe" "$root/tests/windows/in_python.py" step
}

steps=("${@:3}")
((${#steps[@]})) || steps=(build tests bytes clients wheel)
mkdir -p "$WINEPREFIX"
# Otherwise Wine starts and stops around every program.
wineserver --persistent=600 || true
trap 'wineserver --kill' EXIT
wine winecfg -v win10 >/dev/null 2>&1
for step in "${steps[@]}"; do
    echo "== Windows: $step"
    "step_$step"
done
