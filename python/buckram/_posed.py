"""Poses, and convex shapes that they place. A pose is x, y, z and a quaternion x, y, z, w."""

from collections.abc import Sequence
from ctypes import byref, c_size_t, c_void_p
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi as abi
from . import _arrays as arrays
from ._arrays import Doubles, Indices, address, view
from ._context import Backend, Context, ContextOwner, shared_context
from ._library import lib
from ._mesh import PointsLike, positions_of
from ._values import listed, number

_POSE = 7


@dataclass(frozen=True, eq=False)
class ConvexDistances:
    """One row a pair of shapes."""

    pairs: Indices
    distances: Doubles
    """Where the shapes overlap, minus the depth."""
    normals: Doubles
    """(n, 3): the direction in which the second shape leaves the first soonest."""
    points: Doubles
    """(n, 2, 3): a point of each. The second is the first plus distance times normal."""
    errors: Doubles
    """By how much the true distance may be larger."""


def _rows(values: ArrayLike, name: str, count: int, width: int) -> NDArray[Any]:
    array = arrays.numeric(values, name)
    if array.shape != (count, width):
        raise ValueError(f"{name} has the shape {array.shape}; it must be ({count}, {width})")
    return array


def _set_poses(poses: NDArray[Any], values: ArrayLike, name: str) -> None:
    rows = _rows(values, name, len(poses), _POSE)
    poses["position"], poses["rotation"] = rows[:, :3], rows[:, 3:]


def pack_moves(
    start: ArrayLike, end: ArrayLike, turns: ArrayLike | None, parents: ArrayLike | None
) -> NDArray[Any]:
    count = len(np.atleast_2d(arrays.numeric(start, "start")))
    moves = np.zeros(count, abi.bk_move)
    _set_poses(moves["start"], start, "start")
    _set_poses(moves["end"], end, "end")
    if turns is not None:
        moves["turn"] = _rows(turns, "turns", count, 3)
    if parents is not None:
        elders = arrays.one_each(parents, "parents", count, "iu")
        if (wrong := elders[(elders < -1) | (elders >= count)]).size:
            raise ValueError(f"parents holds {wrong[0]}; it must be an object, or -1 for the world")
        moves["parent"] = elders.astype(np.int64) + 1
    return moves


def poses_at(
    start: ArrayLike,
    end: ArrayLike,
    time: float,
    *,
    turns: ArrayLike | None = None,
    parents: ArrayLike | None = None,
) -> Doubles:
    """Each object's pose in the world at a time from 0 to 1, for the arguments of `Scene.sweep`."""
    moves = pack_moves(start, end, turns, parents)
    poses = np.empty((len(moves), _POSE))
    asked = address(moves), len(moves), number(time, "time"), address(poses)
    context = shared_context("cpu", None, 1)
    with context.held():
        context.call(lib.bk_poses_at, context.handle, *asked)
    return poses


def _pack_shapes(shapes: Sequence[PointsLike], radii: ArrayLike) -> tuple[Doubles, NDArray[Any]]:
    """All points, and a bk_convex for each shape. An array that is repeated is stored once."""
    given = listed(shapes, "shapes")
    places: dict[int, tuple[int, int]] = {}
    hulls, total = [np.empty((0, 3))], 0
    for k, shape in enumerate(given):
        if id(shape) not in places:
            hulls.append(positions_of(shape, f"shapes[{k}]"))
            places[id(shape)] = total, len(hulls[-1])
            total += len(hulls[-1])
    packed = np.zeros(len(given), abi.bk_convex)
    packed["first"], packed["count"] = np.reshape([places[id(s)] for s in given], (-1, 2)).T
    packed["radius"] = arrays.one_each(radii, "radii", len(given))
    return np.concatenate(hulls), packed


def _measure(
    context: Context,
    points: Doubles,
    shapes: NDArray[Any],
    pairs: ArrayLike,
    poses: ArrayLike | None,
) -> ConvexDistances:
    packed = shapes.copy()
    if poses is not None:
        _set_poses(packed["pose"], poses, "poses")
    rows = arrays.index_rows(pairs, "pairs", 2, len(packed))
    count = len(rows)
    found = ConvexDistances(
        pairs=rows.astype(np.int32),
        distances=np.empty(count),
        normals=np.empty((count, 3)),
        points=np.empty((count, 2, 3)),
        errors=np.empty(count),
    )
    options = abi.bk_convex_options(
        normals=address(found.normals), points=address(found.points), errors=address(found.errors)
    )
    asked = view(points), address(packed), len(packed), address(rows), count, byref(options)
    with context.held():
        context.call(lib.bk_convex_distances, context.handle, *asked, address(found.distances))
    return found


def convex_distances(
    shapes: Sequence[PointsLike],
    pairs: ArrayLike | None = None,
    *,
    poses: ArrayLike | None = None,
    radii: ArrayLike = 0.0,
    backend: Backend = "auto",
    device: int | None = None,
    threads: int | None = None,
) -> ConvexDistances:
    """Finds distances and depths. A shape is all within its radius of its points' convex hull.

    Args:
        pairs: (n, 2) indices of shapes; None for all pairs.
        poses: (shapes, 7).
    """
    points, packed = _pack_shapes(shapes, radii)
    if pairs is None:
        pairs = np.transpose(np.triu_indices(len(packed), 1))
    return _measure(shared_context(backend, device, threads), points, packed, pairs, poses)


class ConvexSet(ContextOwner):
    """Convex shapes, as for `convex_distances`, that stay while their poses change."""

    def __init__(
        self,
        shapes: Sequence[PointsLike],
        *,
        radii: ArrayLike = 0.0,
        backend: Backend = "auto",
        device: int | None = None,
        threads: int | None = None,
        max_memory: int | None = None,
    ) -> None:
        self._open(*_pack_shapes(shapes, radii), Context(backend, device, threads, max_memory))

    def _open(self, points: Doubles, packed: NDArray[Any], context: Context) -> None:
        self._points, self._shapes, self._context = points, packed, context
        self._handle = context.own(lib.bk_convex_set_destroy)
        asked = view(points), address(packed), len(packed), byref(self._handle)
        with context.held():
            context.call(lib.bk_convex_set_create, context.handle, *asked)

    def pairs(self, poses: ArrayLike | None = None, distance: float = 0.0) -> Indices:
        """The sorted pairs, (n, 2), that overlap, touch or are within the distance.

        Args:
            poses: (shapes, 7). None leaves each shape where its points are.
        """
        rows = (
            np.empty((0, _POSE))
            if poses is None
            else _rows(poses, "poses", len(self._shapes), _POSE)
        )
        rows = np.require(rows, np.float64, ["C", "A"])
        found, count = c_void_p(), c_size_t()
        asked = address(rows), len(rows), number(distance, "distance"), byref(found), byref(count)
        with self._context.held():
            self._context.call(lib.bk_convex_set_pairs, self._handle, *asked)
            return arrays.copy(found.value, np.int32, count.value, 2)

    def distances(self, pairs: ArrayLike, poses: ArrayLike | None = None) -> ConvexDistances:
        """`convex_distances` of these shapes: depths and normals for the pairs that meet."""
        return _measure(self._context, self._points, self._shapes, pairs, poses)

    def _state(self) -> dict[str, Any]:
        fields = {name: self._shapes[name].copy() for name in ("first", "count", "radius")}
        return {"points": self._points, "shapes": fields}

    def _reopen(self, state: dict[str, Any], settings: dict[str, Any]) -> None:
        packed = np.zeros(len(state["shapes"]["first"]), abi.bk_convex)
        for name, column in state["shapes"].items():
            packed[name] = column
        self._open(state["points"], packed, Context(**settings))
