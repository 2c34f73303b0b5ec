"""Long work in short turns, so that Blender can show its progress, and cancel it."""

import warnings
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeAlias, TypeVar

import buckram

from .reading import Recording

_Result = TypeVar("_Result")
Turns: TypeAlias = Generator[tuple[str, float], None, _Result]
"""Yields what is being done, and the share of it that is done. Closing it cancels the work."""

TURN_SECONDS = 0.03

# One thread for all jobs, so that a cancelled one has ended before the next begins.
_worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="buckram")


class Job:
    """Works on the active mesh. The other selected meshes are its obstacles."""

    def __init__(self, context: Any) -> None:
        self.context, self.cloth = context, context.active_object
        self.obstacles = [
            other
            for other in context.selected_objects
            if other.type == "MESH" and other != self.cloth
        ]
        self.has_played = False
        self.warnings: dict[str, None] = {}
        """The library's, each once and in order."""

    def read_frame(self, cloth: Any = None) -> Recording:
        """It does not set the frame, which would drop a pose that has no keyframe yet."""
        recording = Recording()
        recording.add_frame(self.context, [cloth or self.cloth, *self.obstacles])
        return recording

    def read_playback_range(self) -> Turns[Recording]:
        """Plays the frames in order, as a simulation that is not baked needs."""
        scene, recording = self.context.scene, Recording()
        frames = range(scene.frame_start, scene.frame_end + 1)
        if scene.use_preview_range:
            frames = range(scene.frame_preview_start, scene.frame_preview_end + 1)
        if len(frames) < 2:
            raise ValueError("the playback range needs at least two frames")
        for index, frame in enumerate(frames):
            yield "reading", index / len(frames)
            self.has_played = True
            scene.frame_set(frame)
            recording.add_frame(self.context, [self.cloth, *self.obstacles])
        return recording

    def solve(
        self, label: str, results: Generator[_Result, None, None], count: int = 1
    ) -> Turns[list[_Result]]:
        """Takes `count` results, which the worker computes."""
        futures = [_worker.submit(self._next, results) for _ in range(count)]
        try:
            yield label, 0
            for index, future in enumerate(futures):
                while not future.done():
                    yield label, index / count
                    wait([future], TURN_SECONDS)
                future.result()
        finally:
            for future in reversed(futures):
                future.cancel()
            _worker.submit(results.close)
        return [future.result() for future in futures]

    def solve_now(self, results: Generator[_Result, None, None]) -> _Result:
        """Takes one result within this turn, for when the file is changed already."""
        try:
            return _worker.submit(self._next, results).result()
        finally:
            _worker.submit(results.close)

    def _next(self, results: Generator[_Result, None, None]) -> _Result:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", buckram.BuckramWarning)
            result = next(results)
        self.warnings.update(dict.fromkeys(str(warning.message) for warning in caught))
        return result
