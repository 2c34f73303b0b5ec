"""Poses, convex shapes and dents."""

import numpy as np
import pytest

import buckram

STILL = [0, 0, 0, 0, 0, 0, 1]
FLOOR = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]


def test_a_link_turns_through_a_post():
    x = [[-0.5, 0.5, -1], [-0.5, 0.5, 1], *FLOOR]
    scene = buckram.Scene(x, [[2, 3, 4]], edges=[[0, 1]], objects=[0, 0, 1, 1, 1], backend="cpu")
    start, end = [STILL, STILL], [STILL, [0, 0, 0, 0, 0, 1, 0]]
    way = {"turns": [[0, 0, 0], [0, 0, 180]], "parents": [-1, 0]}
    assert 0.25 - 1e-12 < scene.sweep(start, end, **way).earliest_toi <= 0.25
    assert len(scene.sweep(start, end, skip_joints=True, **way)) == 0
    assert buckram.poses_at(start, end, 0.5, **way)[1, 5:] == pytest.approx([0.5**0.5] * 2)
    with pytest.raises(ValueError, match="half a turn"):
        scene.sweep(start, end)
    with pytest.raises(ValueError, match=r"end has the shape \(1, 7\)"):
        scene.sweep(start, [STILL])


def test_a_triangle_a_sphere_and_a_capsule():
    shapes = [FLOOR, [[0, 0, 0]], [[0, 0, 0], [0, 0, 1]]]
    poses = [STILL, [0, 0, 1, 0, 0, 0, 1], [3, 0, 0, 0, 0, 0, 1]]
    found = buckram.convex_distances(shapes, poses=poses, radii=[0, 1.5, 0.5], backend="cpu")
    assert found.pairs.tolist() == [[0, 1], [0, 2], [1, 2]]
    assert found.distances == pytest.approx([-0.5, 1.5, 1])
    joins = found.points[:, 1] - found.points[:, 0]
    assert joins == pytest.approx(found.distances[:, None] * found.normals)
    assert len(buckram.convex_distances([], backend="cpu").distances) == 0


def test_a_convex_set_lists_all_that_the_distances_call_touching():
    random = np.random.default_rng(1)
    shapes = random.normal(size=(4000, 12, 3)) * 10 ** random.uniform(-9, 0, (4000, 1, 3))
    shapes[:, :, 0] = random.normal(size=(4000, 12))
    pairs, poses = np.arange(4000).reshape(-1, 2), random.normal(size=(4000, 7))
    poses[:, :3] += 20 * np.indices((10, 10, 20)).reshape(3, -1).T.repeat(2, 0)
    subject = buckram.ConvexSet(shapes, backend="cpu")
    before = subject.distances(pairs, poses)
    gaps = random.choice([-1, 1], 2000) * 10 ** random.uniform(-13, -8, 2000)
    poses[1::2, :3] += before.normals * (gaps - before.distances)[:, None]
    distances = subject.distances(pairs, poses).distances
    is_listed = np.isin(pairs[:, 0], subject.pairs(poses)[:, 0])
    assert distances[~is_listed].min() > 0
    assert distances[is_listed].max() < 1e-10


def test_a_convex_set_follows_its_poses():
    random = np.random.default_rng(1)
    kinds = [random.normal(size=(count, 3)) for count in (1, 2, 5, 20)]
    shapes, radii = kinds * 10, random.uniform(0, 0.5, 40)
    subject = buckram.ConvexSet(shapes, radii=radii, backend="cpu")
    frames = random.normal(0, 3, (7, 40, 3)).T
    for poses in None, *frames, frames[0].astype(np.float32):
        every = buckram.convex_distances(shapes, poses=poses, radii=radii, backend="cpu")
        near = every.distances <= 0.2
        found = subject.distances(subject.pairs(poses, 0.2), poses)
        assert near.any()
        assert np.array_equal(found.pairs, every.pairs[near])
        assert np.array_equal(found.distances, every.distances[near])
    assert buckram.ConvexSet([], backend="cpu").pairs().shape == (0, 2)


def test_an_obstacle_pushes_a_triangle_down():
    spike = np.array([[0.2, 0.2, 0.5], [0.1, 0.2, 2], [0.3, 0.3, 2]])
    scene = buckram.Scene(FLOOR, [[0, 1, 2]], obstacles=[(spike, [[0, 1, 2]])], backend="cpu")
    assert scene.dent(FLOOR).positions.tolist() == FLOOR
    lowered = [spike - [0, 0, 0.75]]
    dent = scene.dent(FLOOR, obstacles=lowered, translate=[1], gap=0.01)
    assert (dent.patches, dent.moved_vertices, len(dent.pinched)) == (1, 3, 0)
    shifts = dent.positions - FLOOR
    assert shifts == pytest.approx(np.tile(shifts[0], (3, 1)))
    assert shifts[0, 2] < -0.1
    assert len(scene.dent(FLOOR, obstacles=lowered, rigidity=np.inf).pinched) == 6
    with pytest.raises(ValueError, match="over 8 levels"):
        scene.dent(FLOOR, deform=[1] * 9)
