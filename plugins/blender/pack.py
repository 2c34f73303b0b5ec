"""Packs the Blender extension, with a wheel for each platform that it is to run on.

Usage: python pack.py FOLDER WHEEL...    (writes FOLDER/buckram-VERSION.zip, and prints its path)
"""

import json
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

HERE = Path(__file__).resolve().parent
SOURCES = HERE / "buckram_blender"
# Blender's name for a platform, by the start and the end of a wheel's tag.
PLATFORMS = {
    ("manylinux", "x86_64"): "linux-x64",
    ("manylinux", "aarch64"): "linux-arm64",
    ("win", "amd64"): "windows-x64",
    ("macosx", "x86_64"): "macos-x64",
    ("macosx", "arm64"): "macos-arm64",
}


def platform_of(wheel: Path) -> str:
    tag = wheel.stem.rsplit("-", 1)[-1]
    for (system, processor), platform in PLATFORMS.items():
        if tag.startswith(system) and tag.endswith(processor):
            return platform
    sys.exit(f"pack.py: {wheel.name} is no self-contained wheel for a platform of Blender's")


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder, *wheels = map(Path, sys.argv[1:])
    platforms = [platform_of(wheel) for wheel in wheels]
    version, *others = {wheel.name.split("-")[1] for wheel in wheels}
    if others:
        sys.exit("pack.py: the wheels are of different versions")
    paths = [f"./wheels/{wheel.name}" for wheel in wheels]
    added = {"version": version, "platforms": platforms, "wheels": paths}
    manifest = (SOURCES / "blender_manifest.toml").read_text()
    manifest += "".join(f"{key} = {json.dumps(value)}\n" for key, value in added.items())

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"buckram-{version}.zip"
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr("blender_manifest.toml", manifest)
        for file in (*sorted(SOURCES.glob("*.py")), HERE.parents[1] / "LICENSE"):
            archive.write(file, file.name)
        for wheel in wheels:
            archive.write(wheel, f"wheels/{wheel.name}")
    print(path)


if __name__ == "__main__":
    main()
