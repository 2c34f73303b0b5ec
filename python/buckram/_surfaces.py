"""Height fields, implicit and parametric surfaces, as meshes within a tolerance."""

import importlib
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays as arrays
from ._arrays import Doubles, Indices
from ._mesh import Mesh
from ._values import choice, positive_or_none

Patch: TypeAlias = Callable[[Doubles, Doubles], Any]

_DEFAULT_TOLERANCE = 1e-3  # Of the longest side.
_MOST_CELLS = 2**21
_MOST_VOXELS = 2**27
# Where a cell of a parametric surface is checked: uneven, so that no ripple hides between them.
_PROBES = np.array([0, 0.22, 0.5, 0.81, 1])


def _tolerance(given: float | None, size: float) -> float:
    return positive_or_none(given, "tolerance") or _DEFAULT_TOLERANCE * size


def _too_fine(tolerance: float, most: int) -> ValueError:
    return ValueError(f"a tolerance of {tolerance:g} needs more than {most} cells")


def _grid(values: ArrayLike, name: str, axes: int) -> Doubles:
    grid = arrays.numeric(values, name).astype(float)
    if grid.ndim != axes or min(grid.shape) < 2:
        raise ValueError(
            f"{name} has the shape {grid.shape}; it must have {axes} axes of at least 2 values"
        )
    if len(holes := np.argwhere(~np.isfinite(grid))):
        raise ValueError(
            f"{name}{holes[0].tolist()} is {grid[tuple(holes[0])]}; a grid may have no holes, "
            f"and {len(holes)} of its values are not finite"
        )
    return grid


def _placing(spacing: ArrayLike, origin: ArrayLike, axes: int) -> tuple[Doubles, Doubles]:
    steps, corner = arrays.numeric(spacing, "spacing"), arrays.numeric(origin, "origin")
    if steps.shape not in ((), (axes,)) or not np.all((steps > 0) & np.isfinite(steps)):
        raise ValueError(f"spacing is {steps.tolist()}; it must be 1 or {axes} positive numbers")
    if corner.shape != (3,) or not np.isfinite(corner).all():
        raise ValueError(f"origin is {corner.tolist()}; it must be 3 finite numbers")
    return np.full(axes, steps, float), corner.astype(float)


def _lattice_faces(rows: int, columns: int) -> Indices:
    """Two triangles a cell, which share its diagonal from (0, 0) to (1, 1)."""
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    corners = np.array([0, columns, columns + 1, 0, columns + 1, 1])
    return np.array(first + corners, np.int32).reshape(-1, 3)


def _subdivided(grid: NDArray[Any], axis: int, parts: NDArray[Any]) -> NDArray[Any]:
    """Cuts each interval along an axis into its number of `parts`, and interpolates linearly."""
    cells = np.repeat(np.arange(len(parts)), parts)
    shares = (np.arange(len(cells)) - (np.cumsum(parts) - parts)[cells]) / parts[cells]
    rows = np.moveaxis(grid, axis, -1)
    within = rows[..., cells] * (1 - shares) + rows[..., cells + 1] * shares
    return np.moveaxis(np.concatenate([within, rows[..., -1:]], axis=-1), -1, axis)


def height_field(
    heights: ArrayLike,
    spacing: ArrayLike = 1.0,
    *,
    origin: ArrayLike = (0, 0, 0),
    up: Literal["x", "y", "z"] = "y",
    tolerance: float | None = None,
) -> Mesh:
    """The surface that interpolates a grid of heights bilinearly. It is open, and faces up.

    Args:
        heights: (m, n), over the two axes other than `up`, in their order.
        spacing: Between values: one number, or one for each of those axes.
        origin: Where heights[0, 0] would lie if it were 0.
        tolerance: A bound on the error in height; by default the longest side over 1000.
    """
    grid, axis = _grid(heights, "heights", 2), choice(up, "up", {"x": 0, "y": 1, "z": 2})
    steps, corner = _placing(spacing, origin, 2)
    tolerance = _tolerance(tolerance, max(*(steps * np.subtract(grid.shape, 1)), np.ptp(grid)))
    # Two triangles miss a cell by a quarter of its twist, and p by q parts divide that by p q.
    needed = np.sqrt(np.abs(np.diff(np.diff(grid, axis=0), axis=1)) / (4 * tolerance))
    parts = [np.ceil(needed.max(axis=1 - k)).clip(1) for k in range(2)]
    if not parts[0].sum() * parts[1].sum() <= max(_MOST_CELLS, needed.size):
        raise _too_fine(tolerance, max(_MOST_CELLS, needed.size))
    ground = [step * index for step, index in zip(steps, np.indices(grid.shape), strict=True)]
    points = np.stack([*ground[:axis], grid, *ground[axis:]], axis=-1) + corner
    for k in range(2):
        points = _subdivided(points, k, parts[k].astype(int))
    faces = _lattice_faces(*points.shape[:2])
    return Mesh(points.reshape(-1, 3), faces[:, ::-1].copy() if up == "y" else faces)


def _largest_value(grid: Doubles, corners: Doubles) -> float:
    """A bound on the trilinear interpolant's size over triangles that each lie in one cell.

    It is a cubic there, and so within its Bernstein coefficients, which ten values give.
    """
    powers = np.array([(a, b, 3 - a - b) for a in range(4) for b in range(4 - a)])
    factors = 6 / np.array([1, 1, 2, 6])[powers].prod(axis=1)
    basis = factors * ((powers[:, None] / 3) ** powers).prod(axis=2)
    values = [
        importlib.import_module("scipy.ndimage").map_coordinates(
            grid, (weights @ corners).T, order=1, mode="nearest"
        )
        for weights in powers / 3
    ]
    return float(np.abs(np.linalg.inv(basis) @ values).max())


def _slope(grid: Doubles, steps: Doubles) -> float:
    """The steepest along an axis where the sign changes, up to the 1 of true distances."""
    rises = (np.abs(np.diff(grid, axis=k))[np.diff(grid < 0, axis=k)] / steps[k] for k in range(3))
    return min(max(float(rise.max(initial=0)) for rise in rises), 1) or 1


def implicit_surface(
    distances: ArrayLike,
    spacing: ArrayLike = 1.0,
    *,
    origin: ArrayLike = (0, 0, 0),
    tolerance: float | None = None,
) -> Mesh:
    """The surface on which a grid of signed distances, interpolated trilinearly, is zero.

    It faces the positive side, and is closed unless it leaves the grid. Needs scikit-image.

    Args:
        distances: (l, m, n), over x, y and z; negative inside.
        spacing: Between values: one number, or one for each axis.
        origin: Where distances[0, 0, 0] lies.
        tolerance: A bound on the interpolated distance at every point of the mesh; by default
            the grid's longest side over 1000, and less if the values grow slower than distances.
    """
    grid = _grid(distances, "distances", 3)
    steps, corner = _placing(spacing, origin, 3)
    slope = _slope(grid, steps)
    tolerance = _tolerance(tolerance, slope * max(steps * np.subtract(grid.shape, 1)))
    try:
        marching_cubes = importlib.import_module("skimage.measure").marching_cubes
    except ImportError as error:
        raise ImportError(
            "implicit surfaces need the package scikit-image: pip install scikit-image"
        ) from error
    # A value of zero would put several vertices at one place, so it counts as just outside.
    least = min(tolerance / 8, slope * steps.min() / 1024)
    if not grid.min() <= -least < grid.max():
        raise ValueError(
            f"distances run from {grid.min():g} to {grid.max():g}, so they hold no surface; "
            "they must be negative inside and positive outside"
        )
    parts = 1
    while True:
        fine = grid
        for axis, count in enumerate(grid.shape if parts > 1 else ()):
            fine = _subdivided(fine, axis, np.full(count - 1, parts))
        # The library works in floats.
        levels = np.where(np.abs(fine) < least, 1, (fine / least).clip(-1e30, 1e30))
        places, faces = marching_cubes(levels, 0)[:2]
        places = places.astype(float) / parts
        error_bound = _largest_value(grid, places[faces])
        if error_bound <= tolerance:
            return Mesh(corner + places * steps, np.array(faces, np.int32, order="C"))
        parts = int(parts * min(np.sqrt(error_bound / tolerance), _MOST_VOXELS)) + 1
        if grid.size * parts**3 > _MOST_VOXELS:
            raise _too_fine(tolerance, _MOST_VOXELS)


def _knots(given: ArrayLike, name: str) -> Doubles:
    ends = arrays.numeric(given, name).astype(float)
    if ends.shape != (2,) or not np.isfinite(ends).all() or ends[0] == ends[1]:
        raise ValueError(f"{name} is {ends.tolist()}; it must be two different finite numbers")
    knots: Doubles = np.linspace(ends[0], ends[1], 33)
    return knots


def _evaluate(function: Patch, us: Doubles, vs: Doubles) -> Doubles:
    """(len(us), len(vs), 3)"""
    u, v = (values.ravel() for values in np.meshgrid(us, vs, indexing="ij"))
    found = function(u.copy(), v.copy())
    if isinstance(found, tuple | list) and len(found) == 3:
        found = [np.full(len(u), axis) if np.ndim(axis) == 0 else axis for axis in found]
    points = arrays.numeric(found, "the function's result").astype(float)
    if points.shape not in ((3, len(u)), (len(u), 3)):
        raise ValueError(
            f"the function gave the shape {points.shape} for arrays of {len(u)} parameters; "
            f"it must give x, y and z, or ({len(u)}, 3)"
        )
    points = points.T if len(points) == 3 else points
    if len(bad := np.flatnonzero(~np.isfinite(points).all(axis=1))):
        k = bad[0]
        raise ValueError(
            f"the function is {points[k].tolist()} at u = {u[k]}, v = {v[k]}; it must be finite"
        )
    return points.reshape(len(us), len(vs), 3)


def _cell_errors(function: Patch, us: Doubles, vs: Doubles, points: Doubles) -> Doubles:
    """How far each cell's triangles stray: along its side in u, along that in v, and anywhere."""
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    errors = np.zeros((3, *a.shape[:2]))
    for s in _PROBES:
        for t in _PROBES:
            if s in (0, 1) and t in (0, 1):
                continue
            flat = a + s * (b - a) + t * (c - b) if s >= t else a + t * (d - a) + s * (c - d)
            u, v = (k[1:] if w == 1 else k[:-1] + w * np.diff(k) for k, w in ((us, s), (vs, t)))
            error = np.linalg.norm(_evaluate(function, u, v) - flat, axis=2)
            for row in (0 if t in (0, 1) else 1 if s in (0, 1) else 2, 2):
                np.maximum(errors[row], error, out=errors[row])
    return errors


def _refined(function: Patch, knots: list[Doubles], tolerance: float, evenly: bool) -> Doubles:
    """Halves whole rows and columns of cells, so that the lattice has no cracks."""
    for _ in range(48):
        points = _evaluate(function, *knots)
        *along, errors = _cell_errors(function, knots[0], knots[1], points)
        # The rest is for what lies between the probes, and for welding.
        is_off = errors > 0.75 * tolerance
        if not is_off.any():
            return points
        i, j = np.unravel_index(errors.argmax(), errors.shape)
        worst = f"u = {knots[0][i]:g}, v = {knots[1][j]:g}"
        is_bent = [error > errors / 4 for error in along]
        for k in range(2):
            halves = (is_off & (is_bent[k] | ~is_bent[1 - k])).any(axis=1 - k)
            knots[k] = _subdivided(knots[k], 0, 1 + (halves | (evenly and halves.any())))
        if len(knots[0]) * len(knots[1]) > _MOST_CELLS:
            raise ValueError(f"{_too_fine(tolerance, _MOST_CELLS)}; the worst is at {worst}")
    raise ValueError(f"the function jumps by {errors.max():g} or more near {worst}")


def _welded(points: Doubles, reach: float) -> Mesh:
    """Joins the vertices on the lattice's border that meet, as at seams and poles."""
    positions, leaders = points.reshape(-1, 3), np.arange(points.size // 3)
    is_border = np.ones(points.shape[:2], bool)
    is_border[1:-1, 1:-1] = False
    left = np.flatnonzero(is_border)
    while len(left):
        meets = np.linalg.norm(positions[left] - positions[left[0]], axis=1) <= reach
        leaders[left[meets]] = left[0]
        left = left[~meets]
    faces = leaders[_lattice_faces(*points.shape[:2])]
    used, faces = np.unique(faces[(faces != np.roll(faces, 1, 1)).all(axis=1)], return_inverse=True)
    return Mesh(positions[used], faces.reshape(-1, 3).astype(np.int32))


def _is_closed(mesh: Mesh) -> bool:
    starts, ends = mesh.faces.astype(np.int64), np.roll(mesh.faces, 1, 1).astype(np.int64)
    return np.array_equal(np.sort(starts << 32 | ends, None), np.sort(ends << 32 | starts, None))


def parametric_surface(
    function: Patch,
    u: ArrayLike = (0, 1),
    v: ArrayLike = (0, 1),
    *,
    tolerance: float | None = None,
) -> Mesh:
    """The surface of a function of two parameters, welded at its seams and poles.

    A closed one faces outwards, and an open one along the cross product of its slopes in u and v.

    Args:
        function: Takes two arrays of n parameters, and returns x, y and z, or (n, 3).
        u, v: The first and last value of each parameter.
        tolerance: The largest distance between mesh and surface; by default the longest side over
            1000. It is checked at samples, which may miss a bump narrower than 1/100 of a range.
    """
    if not callable(function):
        raise TypeError(f"function must be callable, not {type(function).__name__}")
    knots = [_knots(u, "u"), _knots(v, "v")]
    coarse = _evaluate(function, *knots)
    size = float(np.ptp(coarse, axis=(0, 1)).max())
    if size == 0:
        raise ValueError("the function gives one point for all parameters")
    tolerance = _tolerance(tolerance, size)
    reach = min(tolerance / 10, 5e-5 * size)
    mesh = _welded(_refined(function, list(knots), tolerance, False), reach)
    if not _is_closed(mesh) and _is_closed(_welded(coarse, reach)):
        # A seam whose sides are reversed or turned against each other needs even knots.
        mesh = _welded(_refined(function, knots, tolerance, True), reach)
    a, b, c = np.moveaxis((mesh.positions - coarse[0, 0])[mesh.faces] / size, 1, 0)
    if _is_closed(mesh) and np.sum(np.cross(a, b) * c) < 0:
        return Mesh(mesh.positions, mesh.faces[:, ::-1].copy())
    return mesh
