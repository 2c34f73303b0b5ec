"""A mesh and its obstacles as the one soup that the library takes, with the obstacles last."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _arrays as arrays
from ._arrays import Doubles, Points
from ._mesh import Mesh, PointsLike, is_mesh, mesh_of, positions_of
from ._tensors import unwrapped
from ._values import UINT32_MAX, listed

ObstacleMoves: TypeAlias = Sequence[tuple[PointsLike, PointsLike] | None]
ObstaclePlaces: TypeAlias = Sequence[PointsLike | None]


def _joined(parts: list[Points]) -> Points:
    return np.concatenate(parts) if len(parts) > 1 else parts[0]


def _counted_positions(source: object, name: str, count: int) -> Points:
    positions = positions_of(source, name)
    if len(positions) != count:
        raise ValueError(f"{name} has {len(positions)} vertices, but {count} are needed")
    return positions


def _positions_of_worlds(source: object, name: str, count: int, worlds: int) -> Points:
    """(worlds, count, 3), from as much or from positions that all worlds share."""
    if _depth(source) != 3:
        return np.broadcast_to(_counted_positions(source, name, count), (worlds, count, 3))
    array = arrays.numeric(source, name)
    if array.shape != (worlds, count, 3):
        raise ValueError(f"{name} has the shape {array.shape}; it must be {(worlds, count, 3)}")
    return arrays.points(array.reshape(-1, 3), name).reshape(array.shape)


def _depth(value: object) -> int:
    """Levels of nesting: 1 for indices, 2 for positions, 3 for `(positions, faces)`."""
    if isinstance(value, tuple | list):
        return 1 + _depth(value[0]) if value else 1
    return int(getattr(unwrapped(value, "obstacles"), "ndim", 0))


def first_of_worlds(x0: object, worlds: int | None) -> object:
    """`x0` itself, unless it has a shape for each world."""
    if worlds is None or _depth(x0) != 3:
        return x0
    shapes = arrays.numeric(x0, "x0")
    if len(shapes) != worlds:
        raise ValueError(f"x0 has {len(shapes)} shapes, but there are {worlds} worlds")
    return shapes[0]


def obstacle_meshes(given: object) -> list[Mesh]:
    """Checked copies, from a list of meshes or from one."""
    if given is None:
        return []
    if is_mesh(given) or (isinstance(given, tuple | list) and given[1:] and _depth(given[0]) == 2):
        given = [given]
    if not isinstance(given, tuple | list) or any(isinstance(part, Real) for part in given):
        raise TypeError(
            "obstacles must be a list of meshes or of (positions, faces); "
            "vertices of x0 that move as given belong in pinned"
        )
    meshes = []
    for k, part in enumerate(given):
        if isinstance(part, tuple | list) and len(part) == 3 and _has_rows_of_three(part[2]):
            raise TypeError(
                f"obstacles[{k}] must be (positions, faces), or (positions, faces, edges); "
                "give its motion to each step, as obstacles=[(start, end)]"
            )
        mesh = mesh_of(part, f"obstacles[{k}]")
        meshes.append(replace(mesh, positions=mesh.positions.copy()))
    return meshes


def _has_rows_of_three(value: Any) -> bool:
    value = unwrapped(value, "obstacles")
    return _depth(value) == 2 and len(value) > 0 and len(value[0]) == 3


def join(mesh: Mesh, obstacles: list[Mesh], worlds: int | None) -> tuple[Mesh, "Assembly"]:
    parts = [mesh, *obstacles]
    firsts = np.cumsum([0, *(len(part.positions) for part in parts[:-1])]).tolist()
    whole = Mesh(
        _joined([part.positions for part in parts]),
        np.concatenate([part.faces + first for part, first in zip(parts, firsts, strict=True)]),
        np.concatenate([part.edges + first for part, first in zip(parts, firsts, strict=True)]),
    )
    return whole, Assembly(
        len(mesh.positions), len(whole.faces), [part.positions for part in obstacles], worlds
    )


class Assembly:
    """Extends the caller's per-vertex arrays over the obstacles' vertices."""

    def __init__(
        self, own_count: int, face_count: int, obstacles: list[Points], worlds: int | None
    ) -> None:
        self.own_count, self.face_count, self.worlds = own_count, face_count, worlds
        self.count = own_count + sum(map(len, obstacles))
        self.total = self.count * (worlds or 1)
        self.object_count = 1 + len(obstacles)
        self._obstacles = obstacles

    def of_one_world(self) -> "Assembly":
        single = copy(self)
        single.worlds, single.total = None, self.count
        return single

    def own_part(self, rows: NDArray[Any]) -> NDArray[Any]:
        """From a row for each vertex of the soup, to what the caller gets."""
        if self.worlds is None:
            return rows[: self.own_count]
        return rows.reshape(self.worlds, self.count, *rows.shape[1:])[:, : self.own_count]

    def rests(self, x0: object) -> Points:
        """The soup of each world, from a shape for each."""
        return self._soup([(x0, "x0"), *((x, "obstacles") for x in self._obstacles)])

    def prescribed(self, pinned: object) -> NDArray[np.uint32]:
        if isinstance(pinned, set | frozenset):
            pinned = list(pinned)
        pins = arrays.numeric(() if pinned is None else pinned, "pinned", "iub")
        if pins.dtype == bool:
            pins = np.flatnonzero(arrays.one_each(pins, "pinned", self.own_count, "b"))
        own = arrays.index_list(pins, "pinned", self.own_count)
        if len(own) == self.own_count > 2 and own.max() <= 1:
            raise ValueError(
                "pinned has a 0 or 1 for each vertex, which as indices would pin only vertices "
                "0 and 1; a mask must be of bool"
            )
        return np.concatenate([own, np.arange(self.own_count, self.count, dtype=np.uint32)])

    def per_vertex(self, values: object, name: str) -> Doubles | None:
        """Obstacles get 0."""
        if values is None:
            return None
        padded = np.zeros(self.count)
        padded[: self.own_count] = arrays.one_each(values, name, self.own_count)
        return padded

    def objects(self, objects: object) -> tuple[NDArray[np.uint32], int]:
        """Each vertex's object, and how many there are. Each obstacle is one, after the mesh's."""
        given = arrays.one_each(0 if objects is None else objects, "objects", self.own_count, "iu")
        own = arrays.index_list(given, "objects", self.own_count)
        first = int(own.max(initial=0)) + 1
        others = [np.full(len(x), first + k, np.uint32) for k, x in enumerate(self._obstacles)]
        self.object_count = first + len(others)
        return np.concatenate([own, *others]), self.object_count

    def rigid(self, objects: object) -> NDArray[np.uint32]:
        """Call it after `objects`."""
        if isinstance(objects, set | frozenset):
            objects = list(objects)
        given = arrays.numeric(() if objects is None else objects, "rigid", "iu")
        return arrays.index_list(np.atleast_1d(given), "rigid", self.object_count)

    def vertex_groups(self, groups: object) -> NDArray[np.uint32] | None:
        """Unless the obstacles' vertices are given too, each obstacle is a further group."""
        if groups is None:
            return None
        given = arrays.numeric(groups, "vertex_groups", "iu")
        if given.shape == (self.count,):
            return arrays.index_list(given, "vertex_groups", UINT32_MAX + 1)
        given = arrays.one_each(given, "vertex_groups", self.own_count, "iu")
        own = arrays.index_list(given, "vertex_groups", UINT32_MAX + 1 - len(self._obstacles))
        first = int(own.max(initial=0)) + 1
        others = [np.full(len(x), first + k, np.uint32) for k, x in enumerate(self._obstacles)]
        return np.concatenate([own, *others])

    def step(
        self, x0: object, x1: object, moves: ObstacleMoves | None, end_name: str = "x1"
    ) -> tuple[Points, Points]:
        starts, ends = [(x0, "x0")], [(x1, end_name)]
        moves = self._one_an_obstacle(moves, "(start, end)")
        for k, (move, resting) in enumerate(zip(moves, self._obstacles, strict=True)):
            if move is not None and (not isinstance(move, tuple | list) or len(move) != 2):
                raise TypeError(f"obstacles[{k}] must be (start, end), or None to stand still")
            start, end = move or (resting, resting)
            starts.append((start, f"the start of obstacles[{k}]"))
            ends.append((end, f"the end of obstacles[{k}]"))
        return self._soup(starts), self._soup(ends)

    def object_pairs(self, pairs: object) -> NDArray[np.uint32]:
        """Checked rows of two objects; all of them for None."""
        wanted = np.transpose(np.triu_indices(self.object_count, 1)) if pairs is None else pairs
        return arrays.index_rows(wanted, "pairs", 2, self.object_count)

    def check_one_world(self) -> None:
        if self.worlds is not None:
            raise ValueError("this call takes one world at a time; make it on scene.world(k)")

    def still(self, x: object, places: ObstaclePlaces | None) -> Points:
        """All positions at one time. An obstacle's None is where the scene was given it."""
        self.check_one_world()
        return self.still_worlds(x, places)

    def still_worlds(self, x: object, places: ObstaclePlaces | None, name: str = "x") -> Points:
        """The same, for a call that can take all worlds at once."""
        places = self._one_an_obstacle(places, "positions")
        others = [
            (rest if place is None else place, f"obstacles[{k}]")
            for k, (place, rest) in enumerate(zip(places, self._obstacles, strict=True))
        ]
        return self._soup([(x, name), *others])

    def _soup(self, parts: list[tuple[object, str]]) -> Points:
        """From the named positions of the mesh and of each obstacle; world after world."""
        counted = zip(parts, [self.own_count, *map(len, self._obstacles)], strict=True)
        if self.worlds is None:
            return _joined([_counted_positions(x, name, count) for (x, name), count in counted])
        each = [_positions_of_worlds(x, name, count, self.worlds) for (x, name), count in counted]
        whole = np.concatenate(each, axis=1) if self._obstacles else each[0]
        return arrays.points(whole.reshape(-1, 3), parts[0][1])

    def _one_an_obstacle(self, entries: Sequence[Any] | None, what: str) -> Sequence[Any]:
        count = len(self._obstacles)
        entries = [None] * count if entries is None else listed(entries, "obstacles")
        if len(entries) != count:
            raise ValueError(
                f"obstacles has {len(entries)} entries, but the scene has {count}; "
                f"give a list with {what} or None for each"
            )
        return entries


def group_pairs(pairs: object) -> NDArray[np.uint32]:
    if isinstance(pairs, set | frozenset):
        pairs = list(pairs)
    given = arrays.numeric(() if pairs is None else pairs, "excluded", "iu")
    if given.size and (given.ndim != 2 or given.shape[1] != 2):
        raise ValueError(f"excluded has shape {given.shape}; it must be a list of pairs, (k, 2)")
    return arrays.index_list(given.ravel(), "excluded", UINT32_MAX + 1).reshape(-1, 2)


def per_object(values: object, name: str, count: int, scalar: type[Any]) -> NDArray[Any] | None:
    if values is None:
        return None
    if scalar is np.uint32:
        return arrays.index_list(arrays.one_each(values, name, count, "iu"), name, UINT32_MAX + 1)
    return np.array(arrays.one_each(values, name, count, "fiub"), scalar)
