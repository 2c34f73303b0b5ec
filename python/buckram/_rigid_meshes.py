"""A scene's objects as rigid meshes, which poses place: collisions, distances, a haptic proxy."""

from ctypes import byref, c_void_p
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi as abi
from . import _arrays as arrays
from ._arrays import Doubles, address
from ._assembly import Assembly
from ._context import ContextOwner
from ._library import lib
from ._queries import ObjectDistances
from ._values import integer, number, positive_or_none


@dataclass(frozen=True, eq=False)
class Proxy:
    """Where a haptic tool has got to, and what a spring of unit stiffness does to the device."""

    pose: Doubles
    force: Doubles
    torque: Doubles
    """About the goal's position."""


class SceneRigidMeshes(ContextOwner):
    """The calls of a Scene that place its objects, in the shape that it was given, by poses.

    `poses` is (objects, 7): x, y, z and a quaternion x, y, z, w. Obstacles count as the last
    objects. The first call builds a tree for each object, and no later one refits it.
    """

    _assembly: Assembly
    _handle: c_void_p

    def _poses(self, values: ArrayLike, *, takes_sets: bool) -> Doubles:
        self._assembly.check_one_world()
        poses, count = arrays.numeric(values, "poses"), self._assembly.object_count
        if poses.shape[-2:] != (count, 7) or (poses.ndim > 2 and not takes_sets):
            wanted = f"({count}, 7)" + f" or (sets, {count}, 7)" * takes_sets
            raise ValueError(f"poses has the shape {poses.shape}; it must be {wanted}")
        return np.array(poses, np.float64, order="C")

    def rigid_collisions(
        self, poses: ArrayLike, pairs: ArrayLike | None = None, *, thickness: float = 0.0
    ) -> NDArray[np.bool_]:
        """Tells for each of `pairs`, or all pairs, whether its surfaces come within `thickness`.

        With poses of the shape (sets, objects, 7), the result is (sets, pairs).
        """
        placed, rows = self._poses(poses, takes_sets=True), self._assembly.object_pairs(pairs)
        found = np.empty((*placed.shape[:-2], len(rows)), np.bool_)
        options = abi.bk_rigid_options(thickness=number(thickness, "thickness"))
        asked = address(placed), placed.size // 7, address(rows), len(rows), byref(options)
        if found.size:
            with self._context.held():
                self._context.call(lib.bk_rigid_collisions, self._handle, *asked, address(found))
        return found

    def rigid_distances(
        self, poses: ArrayLike, pairs: ArrayLike | None = None, *, max_distance: float | None = None
    ) -> ObjectDistances:
        """Finds the least distance between the surfaces of each of `pairs`, or of all pairs.

        With poses of the shape (sets, objects, 7), distances and points get that first axis too.
        """
        placed, rows = self._poses(poses, takes_sets=True), self._assembly.object_pairs(pairs)
        shape = *placed.shape[:-2], len(rows)
        found = ObjectDistances(rows.astype(np.int32), np.empty(shape), np.empty((*shape, 2, 3)))
        options = abi.bk_object_distance_options(
            max_distance=positive_or_none(max_distance, "max_distance"),
            points=address(found.points),
        )
        asked = address(placed), placed.size // 7, address(rows), len(rows), byref(options)
        if found.distances.size:
            with self._context.held():
                out = address(found.distances)
                self._context.call(lib.bk_rigid_distances, self._handle, *asked, out)
        return found

    def move_proxy(
        self,
        poses: ArrayLike,
        tool: int,
        goal: ArrayLike,
        *,
        thickness: float,
        lever: float | None = None,
    ) -> Proxy:
        """One tick of haptic rendering: the object `tool` slides from its pose towards `goal`.

        It passes through nothing. Put the result's `pose` into `poses` for the next tick.

        Args:
            goal: The device's pose, or only a position for a pose without rotation.
            thickness: The gap at which the tool stays, so the radius of one that is a point.
            lever: A radian costs as much as a move of this length; by default the tool's radius
                of gyration, and at least the thickness. A long one holds the goal's rotation.
        """
        placed = self._poses(poses, takes_sets=False)
        index = integer(tool, "tool", 0, len(placed) - 1)
        wanted, target = arrays.numeric(goal, "goal"), np.zeros(7)
        if wanted.shape not in ((3,), (7,)):
            raise ValueError(f"goal has the shape {wanted.shape}; it must be (7,) or (3,)")
        target[: len(wanted)] = wanted
        moved = Proxy(placed[index], np.empty(3), np.empty(3))
        options = abi.bk_proxy_options(
            lever=positive_or_none(lever, "lever"),
            force=address(moved.force),
            torque=address(moved.torque),
        )
        asked = address(placed), len(placed), index, address(target), number(thickness, "thickness")
        with self._context.held():
            self._context.call(lib.bk_move_proxy, self._handle, *asked, byref(options))
        return moved
