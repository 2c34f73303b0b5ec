"""An implicit solver with SciPy, on the barrier and friction terms: a sheet drapes over a mesh.

Usage: python implicit.py [MESH [FOLDER]]    (y is up; writes the frames into FOLDER)

Each step of backward Euler minimises an energy by Newton's method. A detection bounds every move,
so nothing ever passes through anything, however far from converged a step is.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

import buckram

Points = NDArray[np.float64]
Indices = NDArray[np.int64]

SIDE, WIDTH, HEIGHT = 15, 1.1, 0.03
STEPS, STEP_SECONDS, MOST_ITERATIONS, TOLERANCE = 20, 1 / 30, 30, 1e-3
GRAVITY, MASS = np.array([0, -9.81, 0]), 0.3 * WIDTH**2 / SIDE**2
STRETCH, BEND, BARRIER = 400.0, 0.05, 1e4  # Stiffnesses.
DISTANCE, THICKNESS, FRICTION = 0.008, 0.002, 0.5


def grid(side: int) -> tuple[Points, Points, Indices]:
    u, v = np.meshgrid(np.linspace(-0.5, 0.5, side), np.linspace(-0.5, 0.5, side))
    cells = np.arange(side**2).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    return u.ravel(), v.ravel(), (cells + np.array([0, side, 1, 1, side, side + 1])).reshape(-1, 3)


def obstacle() -> tuple[Points, Indices]:
    """One unit long, with its top at y = 0."""
    if len(sys.argv) > 1:
        mesh = buckram.read_mesh(sys.argv[1])
        x, faces = np.array(mesh.positions, float), np.array(mesh.faces, np.int64)
    else:  # Two humps.
        u, v, faces = grid(14)
        x = np.column_stack([0.5 * u, -1.5 * u**2 - 12 * (v**2 - 0.07) ** 2, v])
    x = (x - (x.min(0) + x.max(0)) / 2) / np.ptp(x, axis=0).max()
    return x - [0, x[:, 1].max(), 0], faces


class Springs:
    """Stiff ones along the edges, and soft ones across two cells against bending."""

    def __init__(self, rest: Points, faces: Indices) -> None:
        edges = np.unique(np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
        index = np.arange(SIDE**2).reshape(SIDE, SIDE)
        spans = [np.column_stack([i[:-2].ravel(), i[2:].ravel()]) for i in (index, index.T)]
        ends, vertices = np.vstack([edges, *spans]), sparse.eye_array(len(rest), format="csr")
        self.stiffness = np.where(np.arange(len(ends)) < len(edges), STRETCH, BEND)
        self.difference = vertices[ends[:, 0]] - vertices[ends[:, 1]]
        self.by_coordinate = sparse.kron(self.difference, np.eye(3), "csr")
        self.rest = self.lengths(rest)

    def lengths(self, x: Points) -> Points:
        return np.asarray(np.linalg.norm(self.difference @ x, axis=1))

    def energy(self, x: Points) -> float:
        return float(self.stiffness @ (self.lengths(x) - self.rest) ** 2 / 2)

    def derivatives(self, x: Points) -> tuple[Points, Any]:
        along, lengths = self.difference @ x, self.lengths(x)
        unit, taut = along / lengths[:, None], 1 - self.rest / lengths
        gradient = self.difference.T @ (along * (self.stiffness * taut)[:, None])
        # A slack spring's stiffness across itself is negative, and is left out.
        outer, across = unit[:, :, None] * unit[:, None], np.maximum(taut, 0)[:, None, None]
        blocks = self.stiffness[:, None, None] * (outer + across * (np.eye(3) - outer))
        diagonal = sparse.bsr_array((blocks, np.arange(len(blocks)), np.arange(len(blocks) + 1)))
        return gradient, self.by_coordinate.T @ diagonal.tocsr() @ self.by_coordinate


def advance(scene: buckram.Scene, springs: Springs, x0: Points, wanted: Points) -> Points:
    inertia = MASS / STEP_SECONDS**2

    def measure(x: Points, start: Points) -> tuple[float, list[buckram.Terms]]:
        barrier = scene.barrier(x, DISTANCE, THICKNESS, start=start)
        rubbing = scene.friction(x0, x, DISTANCE, THICKNESS, friction=FRICTION, slip=TOLERANCE)
        own = inertia * np.sum((x - wanted) ** 2) / 2 + springs.energy(x)
        return own + BARRIER * (barrier.energy + rubbing.energy), [barrier, rubbing]

    x = x0
    energy, contact = measure(x, x)
    for _ in range(MOST_ITERATIONS):
        gradient, hessian = springs.derivatives(x)
        gradient += inertia * (x - wanted) + BARRIER * sum(terms.gradient for terms in contact)
        hessian += inertia * sparse.eye_array(x.size)
        hessian += BARRIER * sum(terms.hessian() for terms in contact)
        move = -spsolve(hessian, gradient.ravel()).reshape(x.shape)

        impact = scene.detect(x, x + 1.25 * move, thickness=THICKNESS, earliest=True).earliest_toi
        share = 1.0 if impact is None else impact  # So at most 80% of the way to an impact.
        while (trial := measure(x + share * move, x))[0] > energy:
            share /= 2
        x, (energy, contact) = x + share * move, trial
        if np.abs(move).max() < TOLERANCE:
            break
    return x


def main() -> None:
    u, v, faces = grid(SIDE)
    x = np.column_stack([u * WIDTH, np.full_like(u, HEIGHT), v * WIDTH])
    scene, springs = buckram.Scene(x, faces, obstacles=[obstacle()]), Springs(x, faces)
    velocities, stretch, intersections = np.zeros_like(x), 1.0, 0

    for step in range(STEPS):
        x1 = advance(scene, springs, x, x + STEP_SECONDS * (velocities + STEP_SECONDS * GRAVITY))
        x, velocities = x1, (x1 - x) / STEP_SECONDS

        stretch = max(stretch, (springs.lengths(x) / springs.rest).max())
        intersections += len(scene.intersections(x))
        if len(sys.argv) > 2:
            Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
            buckram.write_mesh(Path(sys.argv[2], f"frame_{step:04}.ply"), x, faces)

    print(f"{intersections} intersections; the largest stretch was {stretch - 1:.1%}")
    print(f"the cloth hangs from y = {x[:, 1].max():.3f} to y = {x[:, 1].min():.3f}")


if __name__ == "__main__":
    main()
