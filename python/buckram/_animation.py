"""Repairing an animation, a frame at a time."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from ctypes import byref, c_void_p
from dataclasses import dataclass
from itertools import repeat
from typing import Literal

import numpy as np

from . import _abi as abi
from ._arrays import Indices, Points, copy, output, view
from ._library import lib
from ._mesh import PointsLike
from ._repair import SIDES, SceneRepairs
from ._tensors import unwrapped
from ._values import choice, listed, number, positive_or_none


@dataclass(frozen=True, eq=False)
class RepairedFrame:
    """One frame of a repaired animation."""

    frame: int
    positions: Points
    pairs: Indices
    """(n, 2): the triangles that still intersect, as where obstacles pinch the cloth."""
    history: tuple[Points, Points]
    """The result and the input, with the obstacles: all that the next frame depends on."""

    @property
    def intersections(self) -> int:
        return len(self.pairs)


class SceneAnimation(SceneRepairs):
    """The call of a Scene that repairs an animation."""

    def repair(
        self,
        frames: Iterable[PointsLike],
        *,
        obstacles: Sequence[Iterable[PointsLike] | None] | None = None,
        thickness: float = 0.0,
        reach: float | None = None,
        side: Literal["auto", "front", "back"] = "auto",
        after: RepairedFrame | None = None,
    ) -> Iterator[RepairedFrame]:
        """Yields each frame without intersections, near its input. It reads one frame at a time.

        Positions are float32 while all given ones are. A pinch is a result, not an exception.

        Args:
            obstacles: For each one its frames, or None for where the scene was given it.
            thickness: The whole gap to open where there is room.
            reach: How far cloth that is pinched or caught may be dragged; else 1.5% of its size.
            side: Of the obstacles, on which the mesh belongs.
            after: Go on after this result, with the bytes of an unbroken run. `frames` and
                `obstacles` then begin with the next frame.
        """
        options = abi.bk_repair_options(
            thickness=number(thickness, "thickness"),
            reach=positive_or_none(reach, "reach"),
            side=choice(side, "side", SIDES),
        )
        frames, moves = unwrapped(frames, "frames"), None
        if obstacles is not None:
            given = enumerate(listed(obstacles, "obstacles"))
            moves = [unwrapped(move, f"obstacles[{k}]") for k, move in given]
        for k, move in enumerate(moves or ()):
            if isinstance(frames, Sized) and isinstance(move, Sized) and len(move) != len(frames):
                raise ValueError(f"obstacles[{k}] has {len(move)} frames, not {len(frames)}")
        return self._repair_each(frames, moves, options, after)

    def _repair_each(
        self,
        frames: Iterable[PointsLike],
        moves: Sequence[Iterable[PointsLike] | None] | None,
        options: abi.bk_repair_options,
        after: RepairedFrame | None,
    ) -> Iterator[RepairedFrame]:
        poses = [repeat(None) if move is None else iter(move) for move in moves or ()]
        first, history = (0, ()) if after is None else (after.frame + 1, after.history)
        for index, x in enumerate(frames, first):
            try:
                places = None if moves is None else [next(pose) for pose in poses]
            except StopIteration:
                raise ValueError(f"an obstacle has no frame {index}") from None
            given, tangles = self._assembly.still(x, places).copy(), c_void_p()
            if history:
                options.previous, options.previous_frame = map(view, history)
            whole = np.empty(given.shape, np.result_type(given, *history))
            arguments = view(given), byref(options), output(whole), byref(tangles)
            with self._context.held():
                try:
                    self._context.call(lib.bk_repair_frame, self._handle, *arguments)
                    count = lib.bk_tangles_count(tangles, abi.BK_TANGLE_PAIRS)
                    pairs = copy(lib.bk_tangles_pairs(tangles), np.int32, count, 2)
                finally:
                    lib.bk_tangles_destroy(tangles)
            history = whole, given
            # A copy, so that the caller may change it without changing the next frame.
            yield RepairedFrame(index, whole[: self._assembly.own_count].copy(), pairs, history)
