"""Intersections and untangling, on a spike through a triangle."""

import numpy as np
import pytest

import buckram

FLOOR = np.array([[-4, -4, 0], [4, -4, 0], [0, 4, 0]], np.float32), [[0, 1, 2]]
SPIKE = np.array([[0, 0, -0.25], [-1, -1, 1], [1, -1, 1], [0, 1, 1]], np.float32)
FACES = [[0, 1, 2], [0, 2, 3], [0, 3, 1]]


@pytest.fixture
def scene():
    return buckram.Scene(SPIKE, FACES, obstacles=[FLOOR], backend="cpu")


def test_intersections_form_a_closed_curve(scene):
    found = scene.intersections(SPIKE)
    assert found.pairs.tolist() == [[0, 3], [1, 3], [2, 3]]
    assert not found.kinds.any()
    assert not found.curve_of.any()
    (curve,) = found.curves
    assert np.array_equal(curve[0], curve[3])
    assert np.allclose(np.unique(curve, axis=0), [[-0.2, -0.2, 0], [0, 0.2, 0], [0.2, -0.2, 0]])
    lifted = scene.intersections(SPIKE, obstacles=[FLOOR[0] - [0, 0, 1]])
    assert (len(lifted), lifted.curves, lifted.segments.shape) == (0, (), (0, 2, 3))


def test_untangle_lifts_the_spike(scene):
    done = scene.untangle(SPIKE, thickness=0.01)
    assert done.is_clean
    assert done.found == 3
    assert (done.positions.dtype, done.positions.shape) == (np.float32, SPIKE.shape)
    assert 0.01 < done.positions[:, 2].min() < 0.1
    assert np.array_equal(scene.untangle(done.positions).positions, done.positions)


def test_the_side_decides_where_the_spike_goes(scene):
    assert scene.untangle(SPIKE, side="front").positions[:, 2].min() > 0
    assert scene.untangle(SPIKE, side="back").positions[:, 2].max() < 0
    with pytest.raises(ValueError, match="side"):
        scene.untangle(SPIKE, side="up")


def test_what_is_left_is_a_result():
    held = buckram.Scene(SPIKE, FACES, pinned=[0, 1, 2], obstacles=[FLOOR], backend="cpu")
    done = held.untangle(SPIKE, rounds=5)
    assert not done.is_clean
    assert np.array_equal(done.left.pairs, held.intersections(done.positions).pairs)
    with pytest.raises(ValueError, match="thickness"):
        held.untangle(SPIKE, thickness=-1)
