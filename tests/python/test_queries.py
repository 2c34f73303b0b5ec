"""Distances, rays and fields, on a cube whose answers are known."""

import itertools

import numpy as np
import pytest

import buckram

CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)), np.float32)
QUADS = np.array(
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
)
FACES = np.concatenate([QUADS[:, :3], QUADS[:, [0, 2, 3]]])
POINTS = np.random.default_rng(1).uniform(-1.2, 1.2, (500, 3))
BEYOND = np.abs(POINTS) - 1
DISTANCES = np.linalg.norm(BEYOND.clip(0), axis=1) + BEYOND.max(axis=1).clip(None, 0)


@pytest.fixture
def cubes():
    return buckram.Scene(CORNERS, FACES, obstacles=[(CORNERS + 5, FACES)], backend="cpu")


def test_closest_points(cubes):
    found = cubes.closest_points(CORNERS, POINTS, signed=True)
    assert np.allclose(found.distances, DISTANCES, atol=1e-14, rtol=0)
    assert np.array_equal(found.vertices, FACES[found.faces])
    assert np.allclose(
        np.einsum("nc,ncx->nx", found.weights, CORNERS[found.vertices]), found.points
    )
    assert not cubes.closest_points(CORNERS, POINTS, object=1, max_distance=1).hit.any()
    assert cubes.closest_points(CORNERS, np.empty((0, 3))).points.shape == (0, 3)
    with pytest.raises(ValueError, match="max_distance is 0"):
        cubes.closest_points(CORNERS, POINTS, max_distance=0)


def test_rays(cubes):
    found = cubes.cast_rays(CORNERS, [0, 0, 0], POINTS)
    assert np.allclose(found.points, POINTS / np.abs(POINTS).max(axis=1, keepdims=True))
    beyond = cubes.cast_rays(CORNERS, [0, 0, 0], [[2, 2, 2], [-1, 0, 0]], min_distance=2)
    assert beyond.distances == pytest.approx([4 * 3**0.5, np.inf])
    with pytest.raises(ValueError, match="2 origins, but 500"):
        cubes.cast_rays(CORNERS, POINTS[:2], POINTS)


def test_none_keeps_the_last_positions(cubes):
    x, obstacles = CORNERS * 2.0, [CORNERS + 4]
    expected = cubes.closest_points(x, 4 * POINTS, obstacles=obstacles, signed=True)
    x[:] = 0
    assert cubes.cast_rays(None, [4, 4, 0], [0, 0, 1], object=1).distances == [3]
    assert cubes.cast_rays(None, [0, 0, 0], [0, 0, 1]).distances == [2]
    found = cubes.closest_points(None, 4 * POINTS, signed=True)
    assert np.array_equal(found.distances, expected.distances)
    with pytest.raises(ValueError, match="give x to move them"):
        cubes.closest_points(None, POINTS, obstacles=obstacles)


def test_none_is_refused_unless_the_last_call_placed_the_mesh(cubes):
    with pytest.raises(ValueError, match="no positions to keep"):
        cubes.closest_points(None, POINTS)
    cubes.closest_points(CORNERS, POINTS)
    cubes.detect(CORNERS, CORNERS + 1)
    with pytest.raises(ValueError, match="no positions to keep"):
        cubes.cast_rays(None, [0, 0, 0], POINTS)


def test_rays_after_intersections_are_the_same(cubes):
    """That call leaves a rougher tree, which rays build anew."""
    assert len(cubes.intersections(CORNERS / 2).pairs) == 0
    found = cubes.cast_rays(CORNERS, [0, 0, 0], POINTS)
    assert np.allclose(found.points, POINTS / np.abs(POINTS).max(axis=1, keepdims=True))


def test_proximity_and_object_distances(cubes):
    assert len(cubes.proximity(CORNERS, 1)) == 0
    moved = [CORNERS + np.array([2.5, 0.5, 0.25])]
    pairs = cubes.proximity(CORNERS, 0.5, obstacles=moved)
    assert len(pairs.vertex_face) and len(pairs.edge_edge)
    assert np.allclose(pairs.distances, 0.5)
    assert np.allclose(pairs.points[:, 0] - pairs.points[:, 1], 0.5 * pairs.normals)
    apart = cubes.object_distances(CORNERS)
    assert apart.pairs.tolist() == [[0, 1]]
    assert apart.points.tolist() == [[[1, 1, 1], [4, 4, 4]]]
    assert cubes.object_distances(CORNERS, [(1, 0)], obstacles=moved).distances.tolist() == [0.5]


def test_field():
    field = buckram.DistanceField(CORNERS, FACES, tolerance=0.05, band=1, backend="cpu")
    assert field.is_signed and field.tolerance == 0.05
    assert np.abs(field.sample(POINTS).distances - DISTANCES).max() < 0.05
    assert np.allclose(field.sample([[1.1, 0, 0]]).gradients, [[1, 0, 0]], atol=0.05)
