"""Where a scene's mesh passes through itself, and moving it until it no longer does."""

from ctypes import byref, c_void_p
from dataclasses import dataclass
from typing import Literal

import numpy as np

from . import _abi as abi
from ._arrays import Doubles, Indices, Points, copy, output, view
from ._assembly import ObstaclePlaces
from ._library import lib
from ._mesh import PointsLike
from ._queries import SceneQueries
from ._values import choice, number, positive_or_default

SIDES = {
    "auto": abi.BK_UNTANGLE_SIDE_AUTO,
    "front": abi.BK_UNTANGLE_SIDE_FRONT,
    "back": abi.BK_UNTANGLE_SIDE_BACK,
}


@dataclass(frozen=True, eq=False)
class Intersections:
    """One row a pair of triangles, in ascending order."""

    pairs: Indices
    """(n, 2): the triangles, the lesser first."""
    kinds: Indices
    """(n,): 0 where they cross, 1 where they touch, 2 where they overlap in a plane."""
    segments: Doubles
    """(n, 2, 3): the ends of the common segment, or of a common area's longest extent."""
    curve_of: Indices
    """(n,): the curve that holds the segment, or -1 for a point or an area."""
    curves: tuple[Doubles, ...]
    """Polylines, each (m, 3). A closed one repeats its first point."""

    def __len__(self) -> int:
        return len(self.pairs)


@dataclass(frozen=True, eq=False)
class Untangling:
    """The mesh's new positions, and what could not be mended."""

    positions: Points
    left: Intersections
    touching: Indices
    """The vertices of pairs that are still within the thickness."""
    found: int
    """Pairs of triangles that intersected in the input."""
    rounds: int
    moved_vertices: int

    @property
    def is_clean(self) -> bool:
        return not len(self.left) and not len(self.touching)


def _copy_intersections(tangles: c_void_p) -> Intersections:
    count, curves, length = (
        lib.bk_tangles_count(tangles, what)
        for what in (abi.BK_TANGLE_PAIRS, abi.BK_TANGLE_CURVES, abi.BK_TANGLE_POINTS)
    )
    starts = copy(lib.bk_tangles_curve_starts(tangles), np.int32, curves + 1)
    points = copy(lib.bk_tangles_curve_points(tangles), np.float64, length, 3)
    return Intersections(
        pairs=copy(lib.bk_tangles_pairs(tangles), np.int32, count, 2),
        kinds=copy(lib.bk_tangles_kinds(tangles), np.int32, count),
        segments=copy(lib.bk_tangles_segments(tangles), np.float64, count, 2, 3),
        curve_of=copy(lib.bk_tangles_curves(tangles), np.int32, count),
        curves=tuple(points[starts[k] : starts[k + 1]] for k in range(curves)),
    )


class SceneRepairs(SceneQueries):
    """The calls of a Scene that find and remove intersections."""

    def intersections(
        self, x: PointsLike, *, obstacles: ObstaclePlaces | None = None
    ) -> Intersections:
        """Finds, exactly, the triangles that meet beyond the vertices and edges that they share."""
        positions, tangles = self._assembly.still(x, obstacles), c_void_p()
        options = abi.bk_intersect_options(flags=abi.BK_INTERSECT_CURVES)
        arguments = view(positions), byref(options), byref(tangles)
        with self._context.held():
            try:
                self._context.call(lib.bk_intersect, self._handle, *arguments)
                return _copy_intersections(tangles)
            finally:
                lib.bk_tangles_destroy(tangles)

    def untangle(
        self,
        x: PointsLike,
        *,
        obstacles: ObstaclePlaces | None = None,
        thickness: float = 0.0,
        rounds: int | None = None,
        side: Literal["auto", "front", "back"] = "auto",
    ) -> Untangling:
        """Finds positions near `x` in which nothing intersects or is within the thickness.

        They are float32 if all given ones are. What is left is a result, not an exception.

        Args:
            rounds: Searches and pushes before it gives up.
            side: Of the obstacles, on which the mesh belongs. Seen from the front, a face's corners
                run counter-clockwise.
        """
        given, tangles = self._assembly.still(x, obstacles), c_void_p()
        positions = np.empty(given.shape, given.dtype)
        options = abi.bk_untangle_options(
            thickness=number(thickness, "thickness"),
            rounds=positive_or_default(rounds, "rounds"),
            side=choice(side, "side", SIDES),
            flags=abi.BK_INTERSECT_CURVES,
        )
        arguments = view(given), byref(options), output(positions), byref(tangles)
        with self._context.held():
            try:
                self._context.call(lib.bk_untangle, self._handle, *arguments)
                touching = lib.bk_tangles_count(tangles, abi.BK_TANGLE_TOUCHING)
                return Untangling(
                    positions=positions[: self._assembly.own_count],
                    left=_copy_intersections(tangles),
                    touching=copy(lib.bk_tangles_touching(tangles), np.int32, touching),
                    found=lib.bk_tangles_count(tangles, abi.BK_TANGLE_FOUND),
                    rounds=lib.bk_tangles_count(tangles, abi.BK_TANGLE_ROUNDS),
                    moved_vertices=lib.bk_tangles_count(tangles, abi.BK_TANGLE_MOVED),
                )
            finally:
                lib.bk_tangles_destroy(tangles)
