"""Times `truncate` beside `detect`, from Python, and measures how much of the motion it keeps.

`truncation.py BUILD REPEATS FOLDER [--backend=NAME] [--device=N]` prints a line of JSON. FOLDER
holds t0.ply and t1.ply, or the garment's `dress` and `body`.

A vertex keeps the share |OUT - T0| / |T1 - T0| of its move. `mean` is the mean over the vertices
that move, and `by_length` weights each by the length of its move.
"""

import argparse
import hashlib
import importlib
import json
import statistics
import sys
import time
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formats import read_ply
from programs import Report
from replays import GARMENT_THICKNESS, join, mesh_files

Points = NDArray[np.float64]


def measure(
    scene: Any, steps: list[tuple[Points, Points]], thickness: float, own: int, repeats: int
) -> Report:
    """Only the first `own` vertices count. The shares are those of the worst step."""
    detections, truncations, means, by_length = [], [], [], []
    digest, left = hashlib.sha256(), 0
    scene.truncate(*steps[0], thickness)  # It builds the trees and the programs.
    for x0, x1 in steps:
        for _ in range(repeats):
            began = time.perf_counter()
            scene.detect(x0, x1, thickness=thickness)
            between = time.perf_counter()
            x = scene.truncate(x0, x1, thickness)
            truncations.append(time.perf_counter() - between)
            detections.append(between - began)
        hits = scene.detect(x0, x)  # Pairs that touch at the start are not its doing.
        left += int((hits.vertex_face_toi > 0).sum() + (hits.edge_edge_toi > 0).sum())
        digest.update(x.tobytes())
        kept, wanted = (np.linalg.norm((end - x0)[:own], axis=1) for end in (x, x1))
        if (moves := wanted > 0).any():
            means.append(float((kept[moves] / wanted[moves]).mean()))
            by_length.append(float(kept.sum() / wanted.sum()))
    return {
        "thickness": thickness,
        "steps": len(steps),
        "seconds": statistics.median(truncations),
        "detect_seconds": statistics.median(detections),
        "mean": min(means, default=1),
        "by_length": min(by_length, default=1),
        "pairs_after": left,
        "digest": digest.hexdigest()[:16],
    }


def measure_folder(folder: Path, repeats: int, **device: Any) -> Iterator[Report]:
    scene_of = importlib.import_module("buckram").Scene
    if (folder / "t0.ply").exists():
        start, end = read_ply(folder / "t0.ply"), read_ply(folder / "t1.ply")
        scene = scene_of(start.positions, start.triangles, **device)
        yield measure(scene, [(start.positions, end.positions)], 0, len(start.positions), repeats)
        return
    files = zip(mesh_files(folder / "dress"), mesh_files(folder / "body"), strict=True)
    parts = [(read_ply(dress), read_ply(body)) for dress, body in files]
    own, first = len(parts[0][0].positions), join(list(parts[0]))
    frames = [np.concatenate([dress.positions, body.positions]) for dress, body in parts]
    scene = scene_of(frames[0], first.triangles, pinned=np.arange(own, len(frames[0])), **device)
    clean = [x if len(scene.intersections(x)) == 0 else None for x in frames]
    steps = [(x0, x1) for x0, x1 in pairwise(clean) if x0 is not None and x1 is not None]
    for thickness in (0, GARMENT_THICKNESS):
        yield measure(scene, steps, thickness, own, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("repeats", type=int)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--backend", default="cpu")
    parser.add_argument("--device", type=int)
    given = parser.parse_args()
    sys.path.insert(0, str(given.build / "python"))
    runs = measure_folder(given.folder, given.repeats, backend=given.backend, device=given.device)
    print(json.dumps({"settings": list(runs)}))


if __name__ == "__main__":
    main()
