"""A scene's objects in prescribed motion: along screws, or key-framed into each other."""

from collections.abc import Sequence
from ctypes import addressof, byref, c_void_p
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _abi as abi
from . import _arrays as arrays
from ._arrays import Doubles, Indices, Points, address, copy, output, view
from ._assembly import Assembly, ObstaclePlaces
from ._context import ContextOwner
from ._library import lib
from ._mesh import PointsLike
from ._posed import pack_moves
from ._results import Hits, copy_hits
from ._values import choice, listed, number, positive_or_none

Side: TypeAlias = Literal["auto", "front", "back"]

_SIDES = {
    "auto": abi.BK_DENT_SIDE_AUTO,
    "front": abi.BK_DENT_SIDE_FRONT,
    "back": abi.BK_DENT_SIDE_BACK,
}


@dataclass(frozen=True, eq=False)
class Dent:
    """A frame in which no two objects intersect, except at the pinched vertices."""

    positions: Points
    pinched: Indices
    patches: int
    """How many patches of the input overlap."""
    rounds: int
    moved_vertices: int


def _weights(values: ArrayLike, name: str, objects: int) -> Doubles:
    array = arrays.numeric(values, name)
    if not array.ndim or array.shape[:-1] not in ((), (objects,)):
        raise ValueError(f"{name} has the shape {array.shape}; it must be (n,) or ({objects}, n)")
    if array.shape[-1] > abi.BK_DENT_LEVELS:
        raise ValueError(f"{name} has over {abi.BK_DENT_LEVELS} levels")
    padded = np.zeros((objects, abi.BK_DENT_LEVELS))
    padded[:, : array.shape[-1]] = array
    return padded


class SceneMotion(ContextOwner):
    """The calls of a Scene that look at pairs of objects. Obstacles count as the last objects."""

    _assembly: Assembly
    _handle: c_void_p

    def sweep(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        turns: ArrayLike | None = None,
        parents: ArrayLike | None = None,
        thickness: float = 0.0,
        earliest: bool = False,
        skip_joints: bool = False,
        contacts: bool = False,
    ) -> Hits:
        """As `detect`, for rigid objects that go along screws from one pose to another.

        Args:
            start, end: (objects, 7): x, y, z and a quaternion x, y, z, w, in the parent's frame.
                They act on the shape that the scene was given.
            turns: (objects, 3): roughly, the axis times the degrees; zero for the shorter way.
            parents: For each object an earlier one, or -1 for the world.
            skip_joints: Let each object pass through its own parent.
        """
        moves = pack_moves(start, end, turns, parents)
        options = abi.bk_rigid_options(
            thickness=number(thickness, "thickness"),
            flags=abi.BK_RIGID_EARLIEST * bool(earliest)
            | abi.BK_RIGID_SKIP_JOINTS * bool(skip_joints),
        )
        with self._context.held():
            asked = address(moves), len(moves), byref(options)
            self._context.call(lib.bk_detect_rigid, self._handle, *asked)
            return copy_hits(lib.bk_scene_result(self._handle), contacts, None)

    def dent(
        self,
        x: PointsLike,
        *,
        obstacles: ObstaclePlaces | None = None,
        rigidity: ArrayLike = 1.0,
        deform: ArrayLike = (),
        translate: ArrayLike = (),
        rotate: ArrayLike = (),
        side: Side | Sequence[Side] = "auto",
        gap: float | None = None,
    ) -> Dent:
        """Separates the objects that overlap in one frame, whatever frames came before.

        Args:
            obstacles: Each one's positions, or None for where the scene was given it.
            rigidity: One for each object, or for all. It is positive, and may be infinite.
            deform, translate, rotate: Weights for the levels from coarse to fine, or a row of them
                for each object. An object without any deforms on levels 3, 4 and 5.
            side: Of an object's faces, on which others belong.
            gap: Left where objects were parted.
        """
        positions, count = self._assembly.still(x, obstacles), self._assembly.object_count
        rigidities = arrays.one_each(rigidity, "rigidity", count)
        if not (rigidities > 0).all():
            raise ValueError(f"rigidity holds {rigidities.min()}; it must be positive")
        sides = [side] * count if isinstance(side, str) else listed(side, "side")
        if len(sides) != count:
            raise ValueError(f"side has {len(sides)} entries, but the scene has {count} objects")
        settings = (abi.bk_dent_object * count)()
        for own, amount, word in zip(settings, rigidities, sides, strict=True):
            own.rigidity, own.side = amount, choice(word, "side", _SIDES)
        for name, values in (("deform", deform), ("translate", translate), ("rotate", rotate)):
            for own, row in zip(settings, _weights(values, name, count), strict=True):
                getattr(own, name)[:] = row
        options = abi.bk_dent_options(
            objects=addressof(settings), object_count=count, gap=positive_or_none(gap, "gap")
        )
        dented = np.empty(positions.shape, positions.dtype)
        with self._context.held():
            asked = view(positions), byref(options), output(dented)
            self._context.call(lib.bk_dent, self._handle, *asked)
            result = lib.bk_scene_result(self._handle)
            pinched = lib.bk_result_count(result, abi.BK_COUNT_PINCHED)
            return Dent(
                positions=dented[: self._assembly.own_count],
                pinched=copy(lib.bk_result_pinched(result), np.int32, pinched),
                patches=lib.bk_result_count(result, abi.BK_COUNT_ZONES),
                rounds=lib.bk_result_count(result, abi.BK_COUNT_ROUNDS),
                moved_vertices=lib.bk_result_count(result, abi.BK_COUNT_MOVED),
            )
