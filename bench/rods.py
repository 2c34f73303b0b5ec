"""Exact tests of rods' centre lines, which the judge of triangles does not see."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from formats import Mesh

Point = Sequence[Fraction]
Points = NDArray[np.float64]
Indices = NDArray[np.int32]

PLANES = (0, 1), (1, 2), (2, 0)
PAIRS_AT_ONCE = 4_000_000
# Far above the rounding error of a 3 by 3 determinant, as a share of its terms' magnitudes.
ROUNDING = 1e-14


def _turn(a: Point, b: Point, c: Point, plane: tuple[int, int]) -> Fraction:
    i, j = plane
    return (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i])


def _volume(a: Point, b: Point, c: Point, d: Point) -> Fraction:
    return sum((_turn(a, b, c, p) * (d[3 - sum(p)] - a[3 - sum(p)]) for p in PLANES), Fraction())


def _agree(*values: Fraction) -> bool:
    return min(values) >= 0 or max(values) <= 0


def segments_meet(p: Point, q: Point, a: Point, b: Point) -> bool:
    # Some projection keeps coplanar figures apart if they are apart.
    return _volume(p, q, a, b) == 0 and all(
        _turn(p, q, a, plane) * _turn(p, q, b, plane) <= 0
        and _turn(a, b, p, plane) * _turn(a, b, q, plane) <= 0
        and min(p[k], q[k]) <= max(a[k], b[k])
        and min(a[k], b[k]) <= max(p[k], q[k])
        for k, plane in enumerate(PLANES)
    )


def segment_meets_triangle(p: Point, q: Point, a: Point, b: Point, c: Point) -> bool:
    sides = (a, b), (b, c), (c, a)
    heights = _volume(a, b, c, p), _volume(a, b, c, q)
    if any(heights):
        return heights[0] * heights[1] <= 0 and _agree(*(_volume(p, q, *side) for side in sides))
    return any(segments_meet(p, q, *side) for side in sides) or any(
        _turn(a, b, c, plane) != 0 and _agree(*(_turn(*side, p, plane) for side in sides))
        for plane in PLANES
    )


def _sure_sign(a: Points, b: Points, c: Points, d: Points) -> Points:
    """Of each volume, or 0 where rounding could have changed it."""
    u, v, w = b - a, c - a, d - a
    plus, minus = u * np.roll(v, -1, 1) * np.roll(w, 1, 1), u * np.roll(v, 1, 1) * np.roll(w, -1, 1)
    volume = (plus - minus).sum(1)
    bound = ROUNDING * (np.abs(plus) + np.abs(minus)).sum(1) + np.finfo(float).tiny
    return np.where(np.abs(volume) > bound, np.sign(volume), 0)


def _near_pairs(x: Points, edges: Indices, others: Indices, margin: float) -> Indices:
    """Rows of both sides' vertices, where their boxes come within the margin and none is shared."""
    low, high = x[others].min(1) - margin, x[others].max(1) + margin
    rows = [np.empty((0, 2 + others.shape[1]), np.int32)]
    for block in np.array_split(edges, 1 + len(edges) * len(others) // PAIRS_AT_ONCE):
        near = np.ones((len(block), len(others)), np.bool_)
        for k in range(3):
            near &= x[block, k].min(1)[:, None] <= high[:, k]
            near &= x[block, k].max(1)[:, None] >= low[:, k]
        i, j = np.nonzero(near)
        rows.append(np.hstack([block[i], others[j]]))
    pairs = np.vstack(rows)
    apart: Indices = pairs[(pairs[:, :2, None] != pairs[:, None, 2:]).all((1, 2))]
    return apart


def count_crossings(mesh: Mesh, is_prescribed: NDArray[np.bool_]) -> int:
    """Pairs of a rod's edge and a triangle or another such edge that have a point in common."""
    x = mesh.positions
    faces = _near_pairs(x, mesh.edges, mesh.triangles, 0)
    p, q, a, b, c = x[faces.T]
    around = np.array([_sure_sign(p, q, *side) for side in ((a, b), (b, c), (c, a))])
    same_side = _sure_sign(a, b, c, p) * _sure_sign(a, b, c, q) > 0
    faces = faces[~same_side & (around.min(0) * around.max(0) >= 0)]
    lines = _near_pairs(x, mesh.edges, mesh.edges, 0)
    lines = lines[(_sure_sign(*x[lines.T]) == 0) & (lines[:, :2].min(1) < lines[:, 2:].min(1))]

    def doubtful(rows: Indices) -> list[list[Point]]:
        free = rows[~is_prescribed[rows].all(1)]
        return [[[Fraction(value) for value in point] for point in row] for row in x[free].tolist()]

    return sum(segment_meets_triangle(*row) for row in doubtful(faces)) + sum(
        segments_meet(*row) for row in doubtful(lines)
    )
