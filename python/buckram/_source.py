"""What a simulation was made from, in a form that needs none of this machine's files."""

import json
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

from ._mesh import Mesh
from ._pickles import snapshot

# A scene with meshes and relative paths, and for each of its numbered folders the files by name.
Bundle: TypeAlias = tuple[dict[str, Any], list[dict[str, bytes]]]

# Files are kept as they were read, since they may be gone or changed by the time of a pickle. But
# a long sequence in text is many times its size in the simulation, so the rest stays on disk.
MOST_KEPT_BYTES = 256 << 20

_PATH_KEYS = ("mesh", "rest", "start", "sequence")


def _stamp(path: Path) -> tuple[int, int]:
    about = path.stat()
    return about.st_size, about.st_mtime_ns


class _File:
    def __init__(self, path: Path, room: int) -> None:
        self._path, self._stamp, self.kept = path.absolute(), (-1, -1), b""
        with suppress(OSError):  # Only a pickle needs the file, and fails without it.
            if path.is_file():  # A pipe can be read only once.
                self._stamp = _stamp(path)
                self.kept = path.read_bytes() if self._stamp[0] <= room else b""

    def content(self) -> bytes:
        if not self.kept and not (self._path.is_file() and _stamp(self._path) == self._stamp):
            raise OSError(
                f"a copy of the simulation needs {self._path} as it was read, "
                "but it has changed, is gone, or is a pipe"
            )
        return self.kept or self._path.read_bytes()


class Source:
    def __init__(
        self, scene: bytes | Path, meshes: Mapping[str, Mesh], start: Path, read: Iterable[Path]
    ) -> None:
        """`scene` is text or a file. Its paths begin at `start`, and led to those in `read`."""
        self._scene = _File(scene, MOST_KEPT_BYTES) if isinstance(scene, Path) else scene
        self._meshes: dict[str, Mesh] = snapshot(meshes)
        self._start, room = start, MOST_KEPT_BYTES
        self._folders: set[Path] = set()
        self._files: dict[Path, _File] = {}
        for path in dict.fromkeys(read):
            if path.is_dir():
                self._folders.add(path)
            else:
                self._files[path] = _File(path, room)
                room -= len(self._files[path].kept)

    def bundle(self) -> Bundle:
        # Neighbours stay together: a sequence is a folder, and a cache has its mesh beside it.
        folders: dict[Path, dict[str, bytes]] = {}
        for path, file in self._files.items():
            folders.setdefault(path.parent, {})[path.name] = file.content()
        numbers = {folder: str(k) for k, folder in enumerate(folders)}

        def moved(name: Any, may_be_folder: bool = False) -> object:
            if isinstance(name, list):
                return [moved(item) for item in name]
            if not isinstance(name, str) or name in self._meshes:
                return self._meshes[name] if isinstance(name, str) else name
            for spelling in (name, name.replace("\\", "/")):
                path = self._start / os.fsdecode(spelling.encode())
                if path in self._files:
                    return f"{numbers[path.parent]}/{Path(spelling).name}"
                if may_be_folder and path in self._folders:
                    return numbers[path]
            return name

        text = self._scene.content() if isinstance(self._scene, _File) else self._scene
        # As the library does, this reads all numbers as floats, so -0 keeps its sign.
        decoded = text.decode(json.detect_encoding(text)).lstrip("\ufeff")
        scene, _ = json.JSONDecoder(parse_int=float).raw_decode(decoded.lstrip())
        for entry in scene["objects"]:
            for key in entry.keys() & _PATH_KEYS:
                entry[key] = moved(entry[key], key == "sequence")
        return scene, list(folders.values())


@contextmanager
def unpacked(folders: list[dict[str, bytes]]) -> Iterator[str | None]:
    """A directory that holds a bundle's files for a moment."""
    if not folders:
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="buckram-") as directory:
        for k, files in enumerate(folders):
            folder = Path(directory, str(k))
            folder.mkdir()
            for name, content in files.items():
                if (folder / name).parent != folder:
                    raise ValueError(f"the pickle's file {name!r} can have no such name here")
                (folder / name).write_bytes(content)
        yield directory
