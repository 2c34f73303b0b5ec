import pickle

import numpy as np
import pytest

import buckram

FLOOR = buckram.height_field(np.zeros((9, 9)), 0.25, origin=(-1, 0, -1))
TETRAHEDRON = np.vstack([np.zeros(3), np.eye(3)]), [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]


def poses_at_heights(*heights):
    poses = np.zeros((len(heights), 3, 7), np.float32)
    poses[:, 0, 1], poses[:, 2, 1] = heights, 4
    return poses


def test_sets_of_poses_give_rows_of_answers():
    scene = buckram.Scene(*TETRAHEDRON, obstacles=[FLOOR, FLOOR])
    poses = poses_at_heights(-0.5, 0, 0.25, 3)
    found = scene.rigid_distances(poses)
    assert found.pairs.tolist() == [[0, 1], [0, 2], [1, 2]]
    assert found.distances.tolist() == [[0, 3.5, 4], [0, 3, 4], [0.25, 2.75, 4], [3, 0, 4]]
    assert found.points[2, 1].tolist() == [[0, 1.25, 0], [0, 4, 0]]
    assert (scene.rigid_collisions(poses) == (found.distances == 0)).all()
    assert scene.rigid_collisions(poses[2], [[1, 0]], thickness=0.25).tolist() == [True]
    assert scene.rigid_distances(poses[2], max_distance=3).distances.tolist() == [
        0.25,
        2.75,
        np.inf,
    ]
    assert scene.rigid_collisions(poses[:0]).shape == (0, 3)


def test_a_proxy_leaves_its_arguments_alone_and_a_position_has_no_rotation():
    scene = buckram.Scene([[0, 0, 0]], [], obstacles=[FLOOR])
    poses = np.array([[0, 1, 0, 0, 0.6, 0, 0.8], [0, 0, 0, 0, 0, 0, 1]])
    before = poses.copy()
    proxy = pickle.loads(pickle.dumps(scene.move_proxy(poses, 0, [0.5, -2, 0], thickness=0.01)))
    assert (poses == before).all()
    assert proxy.pose == pytest.approx([0.5, 0.01, 0, 0, 0, 0, 1], abs=1e-5)
    assert proxy.force == pytest.approx([0, 2.01, 0], abs=1e-5)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda s: s.rigid_collisions(np.zeros((2, 7))), r"it must be \(3, 7\) or \(sets, 3, 7\)"),
        (lambda s: s.rigid_distances(np.full((3, 7), np.nan)), "object 0 in set 0"),
        (lambda s: s.rigid_distances(np.zeros((3, 7)), [[0, 3]]), "pairs"),
        (lambda s: s.move_proxy(np.zeros((1, 3, 7)), 0, [0, 0, 0], thickness=1), r"be \(3, 7\)$"),
        (lambda s: s.move_proxy(np.zeros((3, 7)), 0, [0, 0], thickness=1), "goal has the shape"),
        (lambda s: s.move_proxy(np.zeros((3, 7)), 3, [0, 0, 0], thickness=1), "tool"),
        (lambda s: s.move_proxy(np.zeros((3, 7)), 0, [0, 0, 0], thickness=1), "touches object"),
    ],
)
def test_bad_arguments_are_named(call, words):
    with pytest.raises(ValueError, match=words):
        call(buckram.Scene(*TETRAHEDRON, obstacles=[FLOOR, FLOOR]))
