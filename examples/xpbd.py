"""An XPBD cloth solver in NumPy that `truncate` keeps safe: a sheet drapes over a mesh.

Usage: python xpbd.py [MESH [FOLDER]]    (y is up; writes the frames into FOLDER)

The solver sees contacts through `proximity`, and holds them at GAP. It converges only roughly, and
misses what comes from afar. `truncate` stops the few vertices that would pass through something.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import buckram

Points = NDArray[np.float64]
Indices = NDArray[np.int64]

SIDE, WIDTH, HEIGHT = 21, 1.1, 0.1
STEPS, STEP_SECONDS, SWEEPS = 220, 1 / 200, 14
GRAVITY, DRAG = np.array([0, -9.81, 0]), 5.0
GAP, REACH, THICKNESS, FRICTION = 0.002, 0.003, 0.0005, 0.3
STRETCH_COMPLIANCE, BEND_COMPLIANCE = 1e-8, 1e-2  # For vertices of unit mass.


def grid(side: int) -> tuple[Points, Points, Indices]:
    u, v = np.meshgrid(np.linspace(-1, 1, side), np.linspace(-1, 1, side))
    cells = np.arange(side**2).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    corners = np.array([0, side, 1, 1, side, side + 1])
    return u.ravel(), v.ravel(), (cells + corners).reshape(-1, 3)


def obstacle() -> tuple[Points, Indices]:
    """One unit long, with its top at y = 0."""
    if len(sys.argv) > 1:
        mesh = buckram.read_mesh(sys.argv[1])
        x, faces = np.array(mesh.positions, float), np.array(mesh.faces, np.int64)
    else:  # A ball with humps.
        u, v, faces = grid(20)
        turn, ring = np.pi * u, np.cos(np.pi / 2 * v)
        x = np.column_stack([ring * np.cos(turn), np.sin(np.pi / 2 * v), ring * np.sin(turn)])
        x *= [0.5, 0.5, 1] * (1 + 3 * (x[:, 1:2] * x[:, 2:]) ** 2)
    x = (x - (x.min(0) + x.max(0)) / 2) / np.ptp(x, axis=0).max()
    return x - [0, x[:, 1].max(), 0], faces


def springs(rest: Points) -> list[tuple[Indices, Indices, Points, float]]:
    """Their ends, lengths and compliance, in sets that share no vertex and are solved at once."""
    index = np.arange(SIDE**2).reshape(SIDE, SIDE)
    sets = [(index[:-1, 1:][k::2], index[1:, :-1][k::2], STRETCH_COMPLIANCE) for k in (0, 1)]
    for rows in (index, index.T):
        sets += [(rows[:-2][k::3], rows[2:][k::3], BEND_COMPLIANCE) for k in (0, 1, 2)]
        sets += [(rows[:-1][k::2], rows[1:][k::2], STRETCH_COMPLIANCE) for k in (0, 1)]
    return [
        (a.ravel(), b.ravel(), np.linalg.norm(rest[a] - rest[b], axis=2).ravel(), compliance)
        for a, b, compliance in sets
    ]


def contact_pushes(move: Points, near: buckram.Proximity) -> Points:
    """Each contact pushes along its normal, and takes back as much slip as friction allows."""
    vertices = np.concatenate([near.vertex_face, near.edge_edge])
    # The obstacle's vertices come after the mesh's, and do not move.
    weights = np.where(vertices < len(move), near.weights, 0)
    vertices = np.minimum(vertices, len(move) - 1)
    relative = np.einsum("kc,kcd->kd", weights, move[vertices])
    rise = np.einsum("kd,kd->k", relative, near.normals)
    depth = np.maximum(GAP - near.distances - rise, 0)
    slip = relative - rise[:, None] * near.normals
    grip = np.minimum(FRICTION * depth / (np.linalg.norm(slip, axis=1) + 1e-12), 1)
    push = depth[:, None] * near.normals - grip[:, None] * slip

    def gathered(values: Points) -> Points:
        return np.asarray(np.bincount(vertices.ravel(), values.ravel(), len(move)), float)

    shares = np.maximum(gathered(np.abs(weights) * (depth > 0)[:, None]), 1)
    return np.column_stack([gathered(weights * axis[:, None]) / shares for axis in push.T])


def main() -> None:
    u, v, faces = grid(SIDE)
    x = rest = np.column_stack([u * WIDTH / 2, np.full_like(u, HEIGHT), v * WIDTH / 2])
    sets = springs(rest)
    scene = buckram.Scene(x, faces, obstacles=[obstacle()])
    velocities, shortened, crossed, stretch = np.zeros_like(x), 0, 0, 1.0

    for step in range(STEPS):
        velocities += STEP_SECONDS * (GRAVITY - DRAG * velocities)
        wanted = x + STEP_SECONDS * velocities
        near = scene.proximity(x, REACH)
        multipliers = [np.zeros(len(a)) for a, *_ in sets]
        for _ in range(SWEEPS):
            for (a, b, length, compliance), multiplier in zip(sets, multipliers, strict=True):
                along, softness = wanted[a] - wanted[b], compliance / STEP_SECONDS**2
                now = np.sqrt(np.einsum("kd,kd->k", along, along))
                change = (length - now - softness * multiplier) / (2 + softness)
                multiplier += change
                along *= (change / now)[:, None]
                wanted[a] += along
                wanted[b] -= along
            wanted += contact_pushes(wanted - x, near)

        safe = scene.truncate(x, wanted, thickness=THICKNESS)
        shortened += int((safe != wanted).any(axis=1).sum())
        x, velocities = safe, (safe - x) / STEP_SECONDS

        # The rest only shows the result.
        for a, b, length, _ in sets:
            stretch = max(stretch, (np.linalg.norm(x[a] - x[b], axis=1) / length).max())
        if step % 10 == 9:
            crossed += len(scene.intersections(x))
            if len(sys.argv) > 2:
                Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
                buckram.write_mesh(Path(sys.argv[2], f"frame_{step // 10:04}.ply"), x, faces)

    print(f"{shortened} moves shortened, {crossed} intersections")
    print(f"the largest stretch was {stretch - 1:.1%}")
    print(f"the cloth hangs from y = {x[:, 1].max():.3f} to y = {x[:, 1].min():.3f}")


if __name__ == "__main__":
    main()
