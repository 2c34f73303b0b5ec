"""The library's calls on a recording. They use nothing of Blender's, so any thread may run them.

Each yields a result a frame, and can be dropped between two.
"""

from collections.abc import Generator
from itertools import pairwise
from typing import Any

import numpy as np

import buckram

from .reading import Array, Recording


def intersections(recording: Recording, weld: bool) -> Generator[buckram.Intersections, None, None]:
    with recording.scene(weld) as scene:
        for cloth, *obstacles in recording.positions:
            yield scene.intersections(cloth, obstacles=obstacles)


def fits(recording: Recording, weld: bool, **how: Any) -> Generator[buckram.Untangling, None, None]:
    with recording.scene(weld) as scene:
        for cloth, *obstacles in recording.positions:
            yield scene.untangle(cloth, obstacles=obstacles, **how)


def repairs(
    recording: Recording, weld: bool, **how: Any
) -> Generator[tuple[Array, int], None, None]:
    """The cloth's positions, and how many pairs of triangles still intersect."""
    cloth, *obstacles = map(recording.track, range(len(recording.first)))
    with recording.scene(weld) as scene:
        for done in scene.repair(cloth, obstacles=obstacles, **how):
            yield done.positions, done.intersections


def impacts(recording: Recording, weld: bool, thickness: float) -> Generator[Array, None, None]:
    """For each vertex, the frame and its fraction at which it first collides, or infinity.

    After each step this yields the same array, brought up to date.
    """
    earliest = np.full(len(recording.positions[0][0]), np.inf)
    with recording.scene(weld) as scene:
        for frame, step in zip(recording.frames, pairwise(recording.positions), strict=False):
            (start, end), *obstacles = zip(*step, strict=True)
            hits = scene.detect(start, end, obstacles=obstacles, thickness=thickness)
            vertices = np.concatenate([hits.vertex_face, hits.edge_edge]).ravel()
            times = np.concatenate([hits.vertex_face_toi, hits.edge_edge_toi]).repeat(4)
            is_own = vertices < len(earliest)
            np.minimum.at(earliest, vertices[is_own], frame + times[is_own].astype(float))
            yield earliest
