"""A cloth solver of one's own, in NumPy, with `resolve` in its loop: a sheet falls over a peak.

Usage: python cloth.py [FOLDER]    (writes the frames there)
"""

import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import buckram

Points = NDArray[np.float64]
Indices = NDArray[np.int64]

SIDE = 16
STEPS, STEP_SECONDS = 90, 1 / 120
GRAVITY = np.array([0, -9.81, 0])
THICKNESS, FRICTION = 0.004, 0.5

PEAK = (
    [[0, 0.5, 0], [-0.2, 0, -0.2], [0.2, 0, -0.2], [0.2, 0, 0.2], [-0.2, 0, 0.2]],
    [[0, 2, 1], [0, 3, 2], [0, 4, 3], [0, 1, 4]],
)
FLOOR = ([[-2, 0, -2], [2, 0, -2], [2, 0, 2], [-2, 0, 2]], [[0, 2, 1], [0, 3, 2]])


def sheet() -> tuple[Points, Indices]:
    x, z = np.meshgrid(np.linspace(-0.49, 0.51, SIDE), np.linspace(-0.5, 0.5, SIDE))
    positions = np.column_stack([x.ravel(), np.full(SIDE**2, 0.55), z.ravel()])
    cells = np.arange(SIDE**2).reshape(SIDE, SIDE)[:-1, :-1].reshape(-1, 1)
    corners = np.array([0, SIDE, 1, 1, SIDE, SIDE + 1])
    return positions, (cells + corners).reshape(-1, 3)


def relax(x: Points, springs: Indices, lengths: Points) -> None:
    """Position-based dynamics: Jacobi sweeps that bring the springs back to their lengths."""
    first, second = springs.T
    valence = np.bincount(springs.ravel())[:, None]
    for _ in range(20):
        along = x[second] - x[first]
        pull = along * (1 - lengths / np.linalg.norm(along, axis=1))[:, None]
        change = np.zeros_like(x)
        np.add.at(change, first, pull)
        np.subtract.at(change, second, pull)
        x += 0.9 * change / valence


def main() -> None:
    x, faces = sheet()
    springs = np.unique(np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    lengths = np.linalg.norm(x[springs[:, 0]] - x[springs[:, 1]], axis=1)
    velocities = np.zeros_like(x)
    scene = buckram.Scene(x, faces, obstacles=[PEAK, FLOOR])
    prevented = left = 0

    for step in range(STEPS):
        wanted = x + STEP_SECONDS * (velocities + STEP_SECONDS * GRAVITY)
        relax(wanted, springs, lengths)
        result = scene.resolve(
            x,
            wanted,
            thickness=THICKNESS,
            friction=FRICTION,
            warm_start=True,
            duration=STEP_SECONDS,
            velocities=True,
            path=True,
        )
        assert result.velocities is not None and result.path is not None
        prevented += result.collisions
        # Only to show it: resolve has checked each leg.
        left += sum(len(scene.detect(a, b)) for a, b in pairwise(result.path))
        # A difference of positions would turn each push into speed, and the cloth would jitter.
        x, velocities = result.positions, result.velocities

        if len(sys.argv) > 1:
            Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
            buckram.write_mesh(Path(sys.argv[1], f"frame_{step:04}.ply"), x, faces)

    print(f"{prevented} collisions prevented, {left} left")
    print(f"the cloth hangs from y = {x[:, 1].max():.3f} to y = {x[:, 1].min():.3f}")


if __name__ == "__main__":
    main()
