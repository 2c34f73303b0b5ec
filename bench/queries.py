"""Times batches of rays and closest points beside Embree, and compares the distances."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from formats import Mesh
from programs import Programs, Report

COUNT = 100_000
AGREEMENT = 1e-4
"""Of the mesh's size. Embree works in floats, so a few grazing rays differ by more."""


def _batches(mesh: Mesh) -> dict[str, NDArray[np.float64]]:
    """Rows of an origin and a direction, in random order."""
    random = np.random.default_rng(1)
    low, high = mesh.positions.min(0), mesh.positions.max(0)
    corners = mesh.positions[random.choice(mesh.triangles, COUNT)]
    on_surface = np.einsum("nc,ncx->nx", random.dirichlet(np.ones(3), COUNT), corners)
    anywhere = random.uniform(low, high, (COUNT, 3))
    near = on_surface + random.normal(0, 0.002 * np.linalg.norm(high - low), (COUNT, 3))
    aims = on_surface - anywhere
    aims /= np.linalg.norm(aims, axis=1, keepdims=True)
    starts = {"rays": anywhere, "closest, near": near, "closest, anywhere": anywhere}
    return {name: np.hstack([origins, aims]) for name, origins in starts.items()}


def measure_queries(
    programs: Programs, path: Path, mesh: Mesh, backends: list[list[str]], repeats: int, work: Path
) -> list[Report]:
    """The CPU path gets one thread, as Embree does."""
    table, raw, out = work / "queries.csv", work / "queries.bin", work / "answers.csv"
    size = np.ptp(mesh.positions, axis=0).max()
    reports: list[Report] = []
    for name, rows in _batches(mesh).items():
        command = name.split(",")[0]
        np.savetxt(table, rows, "%.17g", ",", header="x,y,z,dx,dy,dz", comments="")
        rows.tofile(raw)
        peer = programs.embree_queries(mesh, command, str(repeats), raw, out)
        expected = np.fromfile(out)
        for options in backends:
            settings = f"--repeat={repeats}", "--threads=1", *options
            own = programs.buckram(command, path, table, "-o", out, *settings)
            found = np.loadtxt(out, delimiter=",", skiprows=1, usecols=0)
            differing = int((~np.isclose(found, expected, rtol=0, atol=AGREEMENT * size)).sum())
            reports.append({**own, "batch": name, "embree": peer, "differing": differing})
    return reports
