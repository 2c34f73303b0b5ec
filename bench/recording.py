"""A folder that `buckram simulate` wrote."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from formats import BenchError


@dataclass(frozen=True)
class Recording:
    frames: dict[int, Path]
    """In order."""
    objects: NDArray[np.intp]
    """For each vertex, as are the rest."""
    is_obstacle: NDArray[np.bool_]
    is_prescribed: NDArray[np.bool_]
    thickness: NDArray[np.float64]


def read_recording(folder: Path) -> Recording:
    try:
        record = json.loads((folder / "buckram-run.json").read_text(encoding="utf-8"))
        frames = {int(path.stem[6:]): path for path in folder.glob("frame_[0-9]*.ply")}
    except (OSError, ValueError) as error:
        raise BenchError(f"{folder} was not written by `buckram simulate`: {error}") from error
    if not frames:
        raise BenchError(f"{folder} has no frames")
    listed = record["objects"]
    objects = np.repeat(np.arange(len(listed)), [entry["vertices"][1] for entry in listed])
    is_prescribed = np.zeros(len(objects), np.bool_)
    for first, count in record["prescribed"]:
        is_prescribed[first : first + count] = True
    return Recording(
        dict(sorted(frames.items())),
        objects,
        np.array([entry["kind"] == "obstacle" for entry in listed])[objects],
        is_prescribed,
        np.array([entry["thickness"] for entry in listed], np.float64)[objects],
    )
