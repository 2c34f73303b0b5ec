"""Whatever is passed for whichever parameter, the answer is a result or an ordinary exception."""

import inspect
import warnings

import numpy as np
import pytest

import buckram
from samples import CPU, FACES, FLOOR, X0, X1, scene

POSES = np.tile([0, 0, 0, 0, 0, 0, 1.0], (2, 1))
NONSENSE = [
    *(None, "x", -1, 2**32 - 1, 10**400, float("nan"), [[]], object()),
    *(np.full((4, 3), np.inf), np.zeros((4, 2)), np.zeros((4, 3), complex)),
    *(np.full((1, 3), 2**32), np.full(2, 2**64 - 1, np.uint64), [(2**32 - 1, 0, 1.0)]),
]
METHODS = {
    "detect": {"x0": X0, "x1": X1},
    "resolve": {"x0": X0, "x1": X1},
    "closest_points": {"x": X0, "points": X1},
    "cast_rays": {"x": X0, "origins": X1, "directions": [0, 0, 1]},
    "proximity": {"x": X0, "distance": 1},
    "object_distances": {"x": X0},
    "intersections": {"x": X0},
    "untangle": {"x": X0},
    "sweep": {"start": POSES, "end": POSES},
    "dent": {"x": X0},
    "remesh": {"x0": X0, "faces": FACES},
}
FUNCTIONS = {
    "Scene": {"x0": X0, "faces": FACES, **CPU},
    "DistanceField": {"x": X0, "faces": FACES, "tolerance": 0.5, **CPU},
    "Simulation": {"scene": "pulley", **CPU},
    "ccd": {"kind": "edge_edge", "x0": X0, "x1": X1, **CPU},
    "poses_at": {"start": POSES, "end": POSES, "time": 0.5},
    "ConvexSet": {"shapes": [X0, X1], **CPU},
    "convex_distances": {"shapes": [X0, X1], **CPU},
}
UNCLEAR = ("not iterable", "has no len", "unhashable", "os.PathLike")


def try_nonsense(function, arguments):
    for name in inspect.signature(function).parameters:
        for value in NONSENSE:
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore", buckram.BuckramWarning)
                    function(**{**arguments, name: value})
            except (TypeError, ValueError, FileNotFoundError) as error:
                assert not any(words in str(error) for words in UNCLEAR), name


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name):
    try_nonsense(getattr(buckram, name), FUNCTIONS[name])


@pytest.mark.parametrize("name", METHODS)
def test_methods_open_and_closed(name):
    with scene(obstacles=[(FLOOR[0] - [0, 0, 5], FACES)]) as subject:
        method = getattr(subject, name)
        try_nonsense(method, METHODS[name])
        method(**METHODS[name])
    with pytest.raises(ValueError, match="closed"):
        method(**METHODS[name])


def test_methods_of_a_convex_set():
    with buckram.ConvexSet([X0, X1], **CPU) as subject:
        try_nonsense(subject.pairs, {})
        try_nonsense(subject.distances, {"pairs": [[0, 1]]})
    with pytest.raises(ValueError, match="closed"):
        subject.pairs()


def test_a_huge_parent_does_not_wrap_around():
    with pytest.raises(ValueError, match="parents holds 4294967295"):
        buckram.poses_at(POSES, POSES, 0, parents=[-1, 2**32 - 1])
