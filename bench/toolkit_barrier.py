"""Buckram's barrier beside the IPC Toolkit's, in one process and on the same threads.

`toolkit_barrier.py BUILD MESH DISTANCE BROAD_PHASE REPEATS [THREADS]` prints a line of JSON. Each
time is from positions to the energy, the gradient and SciPy's projected Hessian, with the search.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import ipctk  # type: ignore[import-not-found]  # It ships no types.
import numpy as np
from scipy.sparse.linalg import norm

from formats import Mesh, read_ply
from programs import Report

Answer = TypeVar("Answer")


def timed(work: Callable[[], Answer], repeats: int) -> tuple[Answer, float]:
    """The first run allocates, and does not count."""
    answer, times = work(), []
    for _ in range(repeats):
        began = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - began)
    return answer, statistics.median(times)


def compare(scene: Any, mesh: Mesh, gaps: tuple[float, float], broad: str, repeats: int) -> Report:
    (distance, thickness), x = gaps, mesh.positions
    columns, faces = np.asfortranarray(x), np.asfortranarray(mesh.triangles)
    peer = ipctk.CollisionMesh(columns, ipctk.edges(faces), faces)
    potential, phase = ipctk.BarrierPotential(distance, 1.0), getattr(ipctk, broad)()

    def theirs() -> tuple[Any, ...]:
        pairs = ipctk.NormalCollisions()
        pairs.build(peer, columns, distance, thickness, broad_phase=phase)
        state = pairs, peer, columns
        hessian = potential.hessian(*state, ipctk.PSDProjectionMethod.CLAMP)
        return potential(*state), potential.gradient(*state), hessian

    def ours() -> tuple[Any, ...]:
        terms = scene.barrier(x, distance, thickness)
        return terms.energy, terms.gradient.ravel(), terms.hessian()

    (expected, toolkit_seconds), (found, seconds) = timed(theirs, repeats), timed(ours, repeats)
    terms, energy_seconds = timed(lambda: scene.barrier(x, distance, thickness), repeats)
    _, kept_seconds = timed(lambda: scene.barrier(x, distance, thickness, start=x), repeats)
    sizes = abs, np.linalg.norm, norm
    errors = [
        float(size(own - other) / (size(other) or 1))
        for size, own, other in zip(sizes, found, expected, strict=True)
    ]
    return {
        "distance": distance,
        "thickness": thickness,
        "pairs": terms.pair_count,
        "least_gap": terms.least_gap if terms.pair_count else 0,
        "toolkit_seconds": toolkit_seconds,
        "seconds": seconds,
        "energy_seconds": energy_seconds,
        "kept_seconds": kept_seconds,
        "errors": dict(zip(("energy", "gradient", "hessian"), errors, strict=True)),
    }


def main(build: str, path: str, distance: str, broad: str, repeats: str, threads: str = "") -> None:
    sys.path.insert(0, str(Path(build, "python")))
    import buckram

    mesh = read_ply(Path(path))
    count = int(threads) if threads else None
    scene = buckram.Scene(mesh.positions, mesh.triangles, backend="cpu", threads=count)
    ipctk.set_num_threads(scene.device.threads)
    runs = []
    if not len(scene.intersections(mesh.positions)):
        runs.append(compare(scene, mesh, (float(distance), 0), broad, int(repeats)))
        if gap := runs[0]["least_gap"]:
            runs.append(compare(scene, mesh, (float(distance), gap / 2), broad, int(repeats)))
    print(json.dumps({"version": ipctk.__version__, "threads": scene.device.threads, "runs": runs}))


if __name__ == "__main__":
    main(*sys.argv[1:])
