"""Compiles the sources for another system, without its libraries. It links and runs nothing.

Usage: python3 scripts/cross_compile.py windows|macos-arm64|macos-x86_64

CMake chooses the sources and their flags. To be quick, it generates code only for host/system and
host/io, unless --all is given. Windows needs MinGW-w64, and macOS the package ziglang.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
HEADERS = Path("/usr/include")
ZIG_TARGETS = {"macos-arm64": "aarch64-macos", "macos-x86_64": "x86_64-macos"}


def lend_headers(prefix: Path) -> None:
    """Lets this system's headers stand in for the dependencies."""
    include, packages = prefix / "include", prefix / "lib/pkgconfig"
    include.mkdir(parents=True)
    packages.mkdir(parents=True)
    for pattern in ("hwloc.h", "jansson*.h", "xxhash.h"):
        for header in HEADERS.glob(pattern):
            (include / header.name).symlink_to(header)
    for folder in (HEADERS, HEADERS / sysconfig.get_config_var("MULTIARCH")):
        shutil.copytree(folder / "hwloc", include / "hwloc", dirs_exist_ok=True)
    for name in ("CL", "OpenCL"):
        (include / name).symlink_to(HEADERS / "CL")
    for name in ("hwloc", "jansson", "libxxhash"):
        text = f"Name: {name}\nDescription:\nVersion: 9\nCflags: -I{include}\n"
        (packages / f"{name}.pc").write_text(text)


def toolchain_of(system: str, prefix: Path) -> list[str]:
    if system == "windows":
        return [f"--toolchain={ROOT}/cmake/mingw-w64.cmake"]
    compiler = prefix / "cc"
    words = [sys.executable, "-m", "ziglang", "cc", "-target", ZIG_TARGETS[system]]
    compiler.write_text(f'#!/bin/sh\nexec {shlex.join(words)} -fno-sanitize=all -g0 "$@"\n')
    compiler.chmod(0o755)
    return [
        "-DCMAKE_SYSTEM_NAME=Darwin",
        f"-DCMAKE_SYSTEM_PROCESSOR={system.removeprefix('macos-')}",
        f"-DCMAKE_C_COMPILER={compiler}",
        "-DCMAKE_INSTALL_NAME_TOOL=/bin/false",
        "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY",
        "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY",
    ]


def configure(system: str, folder: Path) -> list[dict[str, str]]:
    prefix, build = folder / "prefix", folder / "build"
    lend_headers(prefix)
    settings = ["CMAKE_BUILD_TYPE=None", "BUCKRAM_WERROR=ON", "BUCKRAM_VIEWER=OFF"]
    subprocess.run(
        ["cmake", f"-S{ROOT}", f"-B{build}", "--log-level=ERROR", *toolchain_of(system, prefix)]
        + [f"-D{setting}" for setting in (*settings, f"CMAKE_FIND_ROOT_PATH={prefix}")],
        env=os.environ | {"PKG_CONFIG_LIBDIR": str(prefix / "lib/pkgconfig")},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    scenes = [f"-DFOLDER={ROOT}/data/scenes", f"-DOUTPUT={build}/host/sim/examples.inc"]
    subprocess.run(["cmake", *scenes, "-P", ROOT / "host/sim/embed_scenes.cmake"], check=True)
    jobs = json.loads((build / "compile_commands.json").read_text())
    # The text of the OpenCL programs is only an array, and is not generated yet.
    return [job for job in jobs if Path(job["file"]).exists()]


def compiles(job: dict[str, str], generates_all: bool) -> bool:
    words = shlex.split(job["command"])
    Path(job["directory"], words[words.index("-o") + 1]).parent.mkdir(parents=True, exist_ok=True)
    if not (generates_all or "/host/system/" in job["file"] or "/host/io/" in job["file"]):
        words.append("-fsyntax-only")
    elif job["file"].endswith(("_portable.c", "_avx2.c", "_avx512.c")):
        words.append("-O1")  # Unoptimised, their inlined bodies are huge.
    return subprocess.run(words, cwd=job["directory"]).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", choices=["windows", *ZIG_TARGETS])
    parser.add_argument("--all", action="store_true")
    options = parser.parse_args()
    workers = int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or os.cpu_count() or 1)
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(workers) as pool:
        jobs = configure(options.system, Path(folder))
        passed = sum(pool.map(lambda job: compiles(job, options.all), jobs))
    print(f"{passed} of {len(jobs)} sources compile for {options.system}")
    return 0 if 0 < passed == len(jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
