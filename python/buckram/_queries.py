"""Distances and rays on a scene's mesh, as it stands at one set of positions."""

from ctypes import byref, c_void_p
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi as abi
from . import _arrays as arrays
from ._arrays import Doubles, Indices, Points, address, copy, view
from ._assembly import Assembly, ObstaclePlaces
from ._context import ContextOwner
from ._library import lib
from ._mesh import PointsLike
from ._values import integer, number, positive_or_none


@dataclass(frozen=True, eq=False)
class SurfacePoints:
    """One row a point or ray. One without an answer has an infinite distance and indices of -1."""

    distances: Doubles
    faces: Indices
    """(n,): the triangle, or -1 on a rod or loose point."""
    vertices: Indices
    """(n, 3): its corners."""
    weights: Doubles
    """(n, 3): the point's barycentric coordinates."""
    points: Doubles

    @property
    def hit(self) -> NDArray[np.bool_]:
        return self.vertices[:, 0] >= 0


@dataclass(frozen=True, eq=False)
class Proximity:
    """The pairs within a distance. From `faces` on, vertex-face rows come before edge-edge ones."""

    vertex_face: Indices
    edge_edge: Indices
    faces: Indices
    distances: Doubles
    points: Doubles
    """(n, 2, 3): the closest point of each side."""
    normals: Doubles
    """(n, 3): from the second side to the first; zero where they touch."""
    weights: Doubles

    def __len__(self) -> int:
        return len(self.distances)


@dataclass(frozen=True, eq=False)
class ObjectDistances:
    """One row a pair of objects."""

    pairs: Indices
    distances: Doubles
    points: Doubles
    """(n, 2, 3): the closest point of each object. For a depth, the two that touch once parted."""


def _room_for(count: int) -> tuple[SurfacePoints, dict[str, int | None]]:
    found = SurfacePoints(
        distances=np.empty(count),
        faces=np.empty(count, np.int32),
        vertices=np.empty((count, 3), np.int32),
        weights=np.empty((count, 3)),
        points=np.empty((count, 3)),
    )
    outputs = ("faces", "vertices", "weights", "points")
    return found, {name: address(getattr(found, name)) for name in outputs}


def _one_or_many(values: ArrayLike, name: str) -> Points:
    array = arrays.numeric(values, name)
    return arrays.points(array[None] if array.shape == (3,) else array, name)


class SceneQueries(ContextOwner):
    """The calls of a Scene that take one set of positions, `x`.

    `obstacles` has each obstacle's positions, or None for where the scene was given it.
    """

    _assembly: Assembly
    _handle: c_void_p

    def _object(self, chosen: int | None) -> int:
        last = self._assembly.object_count - 1
        return 0 if chosen is None else 1 + integer(chosen, "object", 0, last)

    def _placing(
        self, x: PointsLike | None, obstacles: ObstaclePlaces | None
    ) -> tuple[Points, int]:
        """The positions for a batch of points or rays, and its flag if it keeps the last ones."""
        if x is not None:
            return self._assembly.still(x, obstacles), 0
        self._assembly.check_one_world()
        if obstacles is not None:
            raise ValueError("x=None keeps the obstacles where they were; give x to move them")
        return np.empty((0, 3)), abi.BK_QUERY_SAME_POSITIONS

    def closest_points(
        self,
        x: PointsLike | None,
        points: ArrayLike,
        *,
        obstacles: ObstaclePlaces | None = None,
        max_distance: float | None = None,
        signed: bool = False,
        object: int | None = None,
    ) -> SurfacePoints:
        """Finds the closest point of the faces, rods and loose points to each of `points`.

        Args:
            x: None keeps all positions of the scene's last call, and saves refitting its tree.
                That call must have been a `closest_points` or `cast_rays` that succeeded.
            signed: Distances are negative where the winding number exceeds a half in magnitude.
            object: The only one to look at.
        """
        positions, flags = self._placing(x, obstacles)
        askers = _one_or_many(points, "points")
        found, outputs = _room_for(len(askers))
        options = abi.bk_closest_options(
            max_distance=positive_or_none(max_distance, "max_distance"),
            object=self._object(object),
            flags=flags | (abi.BK_QUERY_SIGNED if signed else 0),
            **outputs,
        )
        batch = view(positions), view(askers), byref(options), address(found.distances)
        with self._context.held():
            self._context.call(lib.bk_closest_points, self._handle, *batch)
        return found

    def cast_rays(
        self,
        x: PointsLike | None,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        obstacles: ObstaclePlaces | None = None,
        min_distance: float = 0.0,
        max_distance: float | None = None,
        object: int | None = None,
    ) -> SurfacePoints:
        """Finds each ray's first face. One origin or direction serves all rays.

        Directions may have any length but zero, and distances are in the mesh's units. `x` may be
        None, as for `closest_points`.
        """
        positions, flags = self._placing(x, obstacles)
        starts, aims = _one_or_many(origins, "origins"), _one_or_many(directions, "directions")
        if len(starts) == 1:
            starts = np.repeat(starts, len(aims), axis=0)
        if len(aims) == 1:
            aims = np.repeat(aims, len(starts), axis=0)
        if len(starts) != len(aims):
            raise ValueError(f"there are {len(starts)} origins, but {len(aims)} directions")
        found, outputs = _room_for(len(starts))
        options = abi.bk_ray_options(
            min_distance=number(min_distance, "min_distance"),
            max_distance=positive_or_none(max_distance, "max_distance"),
            object=self._object(object),
            flags=flags,
            **outputs,
        )
        batch = view(positions), view(starts), view(aims), byref(options), address(found.distances)
        with self._context.held():
            self._context.call(lib.bk_cast_rays, self._handle, *batch)
        return found

    def proximity(
        self,
        x: PointsLike,
        distance: float,
        *,
        obstacles: ObstaclePlaces | None = None,
        skip_surface: bool = False,
    ) -> Proximity:
        """Finds all vertex-face and edge-edge pairs within `distance` that could collide.

        Args:
            skip_surface: Leave out the pairs that are close along the surface, as `detect` does.
        """
        positions = self._assembly.still(x, obstacles)
        options = abi.bk_proximity_options(
            distance=number(distance, "distance"),
            flags=abi.BK_PROXIMITY_SKIP_SURFACE if skip_surface else 0,
        )
        with self._context.held():
            self._context.call(lib.bk_proximity, self._handle, view(positions), byref(options))
            result = lib.bk_scene_result(self._handle)
            rows = lib.bk_result_count(result, abi.BK_COUNT_PAIRS)
            split = lib.bk_result_count(result, abi.BK_COUNT_VERTEX_FACE)
            vertices = copy(lib.bk_result_vertices(result), np.int32, rows, 4)
            return Proximity(
                vertex_face=vertices[:split],
                edge_edge=vertices[split:],
                faces=copy(lib.bk_result_faces(result), np.int32, rows),
                distances=copy(lib.bk_result_distances(result), np.float64, rows),
                points=copy(lib.bk_result_closest_points(result), np.float64, rows, 2, 3),
                normals=copy(lib.bk_result_normals(result), np.float64, rows, 3),
                weights=copy(lib.bk_result_weights(result), np.float64, rows, 4),
            )

    def object_distances(
        self,
        x: PointsLike,
        pairs: ArrayLike | None = None,
        *,
        obstacles: ObstaclePlaces | None = None,
        max_distance: float | None = None,
        signed: bool = False,
    ) -> ObjectDistances:
        """Finds the least distance between the objects of each of `pairs`, or of all pairs.

        Args:
            signed: Objects that overlap get minus the length of a translation that parts them.
                It is the shortest if both are convex, and otherwise may be longer than that.
        """
        positions, rows = self._assembly.still(x, obstacles), self._assembly.object_pairs(pairs)
        size = len(rows)
        found = ObjectDistances(rows.astype(np.int32), np.empty(size), np.empty((size, 2, 3)))
        options = abi.bk_object_distance_options(
            max_distance=positive_or_none(max_distance, "max_distance"),
            points=address(found.points),
            flags=abi.BK_QUERY_SIGNED if signed else 0,
        )
        batch = view(positions), address(rows), size, byref(options), address(found.distances)
        if size:
            with self._context.held():
                self._context.call(lib.bk_object_distances, self._handle, *batch)
        return found
