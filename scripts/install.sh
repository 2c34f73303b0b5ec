#!/usr/bin/env bash
# Installs what is missing of the named groups, and says so.
# Usage: scripts/install.sh GROUP...    (build, opencl, viewer, plot, test, check, lint, bench,
#                                        python, peers, wheel, blender, plugins, mingw, wine, macos,
#                                        archive)
set -euo pipefail
cd "$(dirname "$0")/.."

packages_of() {
    case $1 in
    build) echo gcc libc6-dev make cmake pkg-config libhwloc-dev opencl-c-headers \
        libjansson-dev libxxhash-dev ;;
    opencl) echo ocl-icd-libopencl1 pocl-opencl-icd ;;
    viewer) echo g++ libglfw3-dev libepoxy-dev libcglm-dev libpng-dev libimgui-dev \
        libgl1-mesa-dri libglx-mesa0 ;;
    plot) echo gnuplot-nox fonts-dejavu-core ;;
    test) echo g++ libcriterion-dev libgmp-dev clang xvfb xdotool libx11-dev libccd-dev \
        abigail-tools python3 ;;
    # llvm names the functions in a sanitizer's report, which the leak suppressions match.
    check) echo oclgrind libclang-rt-dev llvm ;;
    # clang-tidy reads the benchmark, which includes Embree and FCL.
    lint) echo clang-format clang-tidy shellcheck libembree-dev libfcl-dev ;;
    bench) echo g++ libembree-dev libcgal-dev libfcl-dev ;;
    python | peers) echo python3 python3-venv ;;
    plugins) echo paraview python3-paraview python3-numpy xvfb xauth libgl1-mesa-dri ;;
    wheel) echo python3 python3-venv bzip2 xz-utils debootstrap git ;;
    blender) echo libxrender1 libxxf86vm1 libxfixes3 libxi6 libxkbcommon0 libsm6 libgl1 ;;
    mingw) echo gcc-mingw-w64-x86-64-win32 ;;
    wine) echo wine wine64 clang lld ;;
    macos) echo python3 python3-venv ;;
    archive) echo xz-utils ;;
    *) echo "install.sh: no group is named '$1'" >&2 && return 2 ;;
    esac
}

install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "No apt here; going on as if the equivalents of these were installed: $*"
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing with apt: ${missing[*]}"
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "install.sh: that needs root or sudo; install them and run this again" >&2
            return 1
        fi
        as_root=(sudo)
    fi
    # One unreachable source need not stop us: the install fails if a package is really absent.
    "${as_root[@]}" apt-get update -qq || echo "apt-get update failed; using the lists at hand"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# VENV REQUIREMENTS
install_with_pip() {
    if cmp -s "$2" "$1/requirements.txt" && [[ -x $1/bin/python ]]; then return; fi
    echo "Installing with pip into $1: $(xargs <"$2")"
    python3 -m venv --clear "$1"
    "$1/bin/python" -m pip install --quiet --no-compile --disable-pip-version-check -r "$2"
    cp "$2" "$1/requirements.txt"
}

packages=()
for group in "$@"; do
    names=$(packages_of "$group")
    read -ra members <<<"$names"
    packages+=("${members[@]}")
done
install_packages "${packages[@]}"
if [[ " $* " == *" python "* ]]; then install_with_pip build-venv scripts/requirements.txt; fi
if [[ " $* " == *" peers "* ]]; then install_with_pip build-peers bench/requirements.txt; fi
if [[ " $* " == *" wheel "* ]]; then install_with_pip build-wheel scripts/wheel-requirements.txt; fi
if [[ " $* " == *" macos "* ]]; then install_with_pip build-zig scripts/zig-requirements.txt; fi
if [[ " $* " == *" blender "* ]]; then install_with_pip build-bpy tests/plugins/requirements.txt; fi
