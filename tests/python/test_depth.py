"""Signs by the winding number, and the depths by which objects overlap."""

import itertools

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

import buckram

TURNS = [
    np.eye(3),
    np.eye(3)[[1, 2, 0]],
    np.eye(3)[[2, 0, 1]],
    Rotation.random(random_state=1).as_matrix(),
]
U_OUTLINE = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
U_CAP = [(0, 1, 4), (1, 2, 4), (2, 3, 4), (0, 4, 5), (0, 5, 7), (5, 6, 7)]


def joined(*meshes):
    starts = np.cumsum([0] + [len(x) for x, _ in meshes])
    faces = [f + start for (_, f), start in zip(meshes, starts, strict=False)]
    return np.concatenate([x for x, _ in meshes]), np.concatenate(faces)


def prism(outline, cap, low, high):
    """Without the triangles of a cap it is a tube."""
    n = len(outline)
    x = np.array([(*corner, z) for z in (low, high) for corner in outline], float)
    k, cap = np.arange(n), np.array(cap, int).reshape(-1, 3)
    walls = np.column_stack([k, (k + 1) % n, (k + 1) % n + n, k + n])
    return x, np.concatenate([walls[:, :3], walls[:, [0, 2, 3]], cap[:, ::-1], cap + n])


def box(low, high):
    (a, b, c), (d, e, f) = low, high
    return prism([(a, b), (d, b), (d, e), (a, e)], [(0, 1, 2), (0, 2, 3)], c, f)


def circle(radius, n):
    angles = 2 * np.pi * np.arange(n) / n
    return radius * np.column_stack([np.cos(angles), np.sin(angles)])


def pipe(inner, outer, n):
    (x, outside), (y, inside) = (prism(circle(r, n), [], -2, 2) for r in (outer, inner))
    k = np.arange(n)
    ring = np.column_stack([k, (k + 1) % n, (k + 1) % n + 2 * n, k + 2 * n])
    ring = np.concatenate([ring[:, :3], ring[:, [0, 2, 3]]])
    faces = [outside, inside[:, ::-1] + 2 * n, ring[:, ::-1], ring + n]
    return np.concatenate([x, y]), np.concatenate(faces)


def hull(x):
    found = ConvexHull(x)
    faces = found.simplices.copy()
    a, b, c = np.moveaxis(x[faces], 1, 0)
    inwards = np.sum(np.cross(b - a, c - a) * found.equations[:, :3], axis=1) < 0
    faces[inwards] = faces[inwards, ::-1]
    return x, faces


def ball(radius, centre=(0, 0, 0), count=80):
    x = np.random.default_rng(count).normal(size=(count, 3))
    return hull(radius * x / np.linalg.norm(x, axis=1, keepdims=True) + centre)


def winding_numbers(x, faces, points):
    """Van Oosterom and Strackee's solid angle, summed over all faces."""
    a, b, c = np.moveaxis(x[faces][None] - points[:, None, None], 2, 0)
    la, lb, lc = (np.linalg.norm(v, axis=2) for v in (a, b, c))
    below = la * lb * lc + (a * b).sum(2) * lc + (b * c).sum(2) * la + (c * a).sum(2) * lb
    return np.arctan2((np.cross(a, b) * c).sum(2), below).sum(1) / (2 * np.pi)


def scene_of(*meshes):
    return buckram.Scene(*meshes[0], obstacles=list(meshes[1:]), backend="cpu", threads=1)


def signed(x, faces, points):
    return scene_of((x, faces)).closest_points(x, points, signed=True).distances


def open_meshes():
    random = np.random.default_rng(2)
    x, faces = ball(1)
    cube, sides = box((-1, -1, -1), (1, 1, 1))
    return {
        "tube": prism(circle(0.5, 96), [], -1, 1),
        "short tube": prism(circle(1, 48), [], -0.625, 0.625),
        "box without a lid": (cube, sides[:-2]),
        "bowl": (x, faces[x[faces, 0].mean(1) < 0.3]),
        "sieve": (x, faces[random.random(len(faces)) < 0.6]),
        "soup": (random.uniform(-1, 1, (120, 3)), np.arange(120).reshape(-1, 3)),
        "crossing tubes": joined(
            prism(circle(0.5, 9), [], -1, 1), prism(circle(0.7, 7) + 0.3, [], -0.6, 0.9)
        ),
        "ball with a cavity": joined((x, faces), (0.5 * x, faces[:, ::-1])),
    }


@pytest.mark.parametrize("name", open_meshes())
def test_inside_is_where_the_winding_number_exceeds_a_half(name):
    """The lattice's points are level with edges and corners, and in the planes of openings."""
    x, faces = open_meshes()[name]
    lattice = list(itertools.product([-1.5, -1, -0.5, 0, 0.5, 1], repeat=3))
    points = np.concatenate([lattice, np.random.default_rng(3).uniform(-1.1, 1.1, (400, 3))])
    truth = np.abs(winding_numbers(x, faces, points)) > 0.5 + 1e-12
    assert 10 < truth.sum() < len(points) - 10
    for turn, way in zip(TURNS, (1, -1, 1, -1), strict=True):
        found = signed(x @ turn.T, faces[:, ::way], points @ turn.T)
        is_off = np.abs(found) > 1e-12
        assert np.array_equal(found[is_off] < 0, truth[is_off])


@pytest.mark.parametrize("turn", TURNS)
def test_the_centre_of_an_open_tube_is_inside(turn):
    x, faces = prism(circle(0.05, 24), [], -0.2, 0.2)
    faces[::5] = faces[::5, ::-1]
    assert signed(x @ turn.T, faces, [[0, 0, 0]]) == pytest.approx([-0.04957], abs=1e-5)


@pytest.mark.filterwarnings("ignore::buckram.BuckramWarning")
def test_signs_follow_seams_that_part_and_meet():
    x, faces = box((-1, -1, -1), (1, 1, 1))
    whole, soup = x[faces].reshape(-1, 3), np.arange(36).reshape(-1, 3)
    burst = whole + 0.4 * np.repeat(x[faces].mean(1), 3, axis=0)
    tube, walls = prism(circle(0.5, 8) + 0.25, [], -3, 3)
    scene = scene_of((whole, soup), (tube, walls))
    points = np.random.default_rng(4).uniform(-1.3, 1.3, (300, 3))
    for pose in (whole, burst, 0.8 * burst, whole):
        parts = [winding_numbers(pose, soup, points), winding_numbers(tube, walls, points)]
        for which, truth in ((0, parts[0]), (1, parts[1]), (None, sum(parts))):
            found = scene.closest_points(pose, points, signed=True, object=which)
            assert np.array_equal(found.distances < 0, np.abs(truth) > 0.5)


def depth_of(first, second):
    """Also checks that the two points lie on the surfaces, and that their move parts the two."""
    scene = scene_of(first, second)
    found = scene.object_distances(first[0], signed=True)
    distance, (a, b) = found.distances[0], found.points[0]
    assert np.linalg.norm(a - b) == pytest.approx(abs(distance), abs=1e-11)
    for which, point in enumerate((a, b)):
        assert scene.closest_points(first[0], [point], object=which).distances[0] < 1e-10
    if distance < 0:
        parted = second[0] + (a - b)
        assert 0 <= scene.object_distances(first[0], obstacles=[parted]).distances[0] < 1e-10
        assert scene.object_distances(first[0], obstacles=[parted], signed=True).distances[0] >= 0
    return -distance


U = prism(U_OUTLINE, U_CAP, 0, 1)
CUBE = box((0, 0, 0), (1, 1, 1))
PEG = prism(circle(0.99, 16) + np.array([0.2, 0]), [(0, k, k + 1) for k in range(1, 15)], -3, 3)
OVERLAPS = {
    "post in a wall": (U, box((0.95, 2, 0.2), (1.3, 2.4, 0.8)), 0.05),
    "tall post in a wall": (U, box((0.95, 2, -1), (1.3, 2.4, 2)), 0.05),
    "flush post in a wall": (U, box((0.95, 2, 0), (1.3, 2.4, 1)), 0.05),
    "post that just fits": (U, box((0.95, 1.5, -1), (1.95, 2.4, 2)), 0.05),
    "post in a corner": (U, box((0.97, 0.96, -1), (1.3, 1.4, 2)), 0.05),
    "post too wide": (U, box((0.95, 2.25, -1), (2.05, 2.5, 2)), 0.75),
    "post between the walls": (U, box((1.25, 2, -1), (1.5, 2.4, 2)), -0.25),
    "post that touches both walls": (U, box((1, 1, 0), (2, 2, 1)), 0),
    "box within a wall": (U, box((0.7, 2, 0.4), (0.9, 2.2, 0.6)), 0.3),
    "box in a cavity": (
        joined(box((-2, -2, -2), (3, 3, 3)), (CUBE[0], CUBE[1][:, ::-1])),
        box((0.25, 0.25, 0.25), (0.5, 0.5, 0.5)),
        -0.25,
    ),
    "box around a finer one": (
        joined(CUBE, box((2, 0, 0), (3, 1, 1))),
        box((-1, -1, -1), (4, 4, 4)),
        2,
    ),
    "flush cubes": (CUBE, box((0.9, 0, 0), (1.9, 1, 1)), 0.1),
    "equal cubes": (CUBE, CUBE, 1),
    "cubes that touch": (CUBE, box((1, 0.5, 0), (2, 1.5, 1)), 0),
    "peg in a pipe": (pipe(1, 3, 16), PEG, 0.19),
    "box through a sheet": ((CUBE[0], CUBE[1][-2:]), box((0.4, 0.4, 0.9), (0.6, 0.6, 2)), 0.1),
}


@pytest.mark.filterwarnings("ignore::buckram.BuckramWarning")
@pytest.mark.parametrize("name", OVERLAPS)
def test_depths_of_solids_in_any_pose(name):
    *meshes, truth = OVERLAPS[name]
    for turn, way, offset in ((TURNS[0], 1, 0), (TURNS[3], -1, 7)):
        first, second = ((x @ turn.T + offset, faces[:, ::way]) for x, faces in meshes)
        assert depth_of(first, second) == pytest.approx(truth, abs=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_convex_depths_are_the_shortest(seed):
    random = np.random.default_rng(seed)
    a, b = (hull(random.normal(size=(20, 3)) * random.uniform(0.1, 1, 3)) for _ in range(2))
    a, b = (
        (x[np.unique(f)], np.unique(f, return_inverse=True)[1].reshape(-1, 3)) for x, f in (a, b)
    )
    truth = -ConvexHull((a[0][:, None] - b[0]).reshape(-1, 3)).equations[:, 3].max()
    assert depth_of(a, b) == pytest.approx(truth, abs=1e-10)


def test_a_ball_inside_another_has_a_depth_beyond_the_limit():
    outer, inner = ball(1), ball(0.2, (0.3, 0, 0), 20)
    scene = scene_of(outer, inner, ball(0.2, (3, 0, 0), 20))
    truth = buckram.convex_distances([outer[0], inner[0]], backend="cpu").distances[0]
    found = scene.object_distances(outer[0], signed=True, max_distance=0.1).distances
    assert found == pytest.approx([truth, np.inf, np.inf], abs=1e-10)
    assert scene.object_distances(outer[0]).distances[0] > 0.3


def test_the_order_of_a_pair_only_exchanges_its_points():
    scene = scene_of(*OVERLAPS["flush cubes"][:2])
    found = scene.object_distances(CUBE[0], [(0, 1), (1, 0)], signed=True)
    assert found.distances[0] == found.distances[1] < 0
    assert np.array_equal(found.points[0], found.points[1, ::-1])


@pytest.mark.parametrize("seed", [2, 7, 26, 130, 215])
def test_pockets_between_boxes_are_found(seed):
    """Each coordinate of the shortest way out is zero, or one at which two boxes touch."""
    random = np.random.default_rng(seed)
    a, b = (
        np.stack([c - h, c + h], 1)
        for n, width in ((8, 1.3), (4, 0.8))
        for c, h in [(width * random.uniform(-1, 1, (n, 3)), random.uniform(0.1, 0.7, (n, 3)))]
    )
    low, high = ((a[:, None, k] - b[:, 1 - k]).reshape(-1, 3).T for k in range(2))
    stops = np.column_stack([np.zeros(3), low, high])
    x, y, z = (stops[..., None] > low[:, None]) & (stops[..., None] < high[:, None])
    is_free = ~(x[:, None, None] & y[:, None] & z).any(axis=3)
    truth = np.sqrt(sum(np.ix_(*stops**2))[is_free].min())
    turn = Rotation.random(random_state=seed).as_matrix()
    solids = (joined(*(box(*ends) for ends in boxes)) for boxes in (a, b))
    first, second = ((x @ turn.T, faces) for x, faces in solids)
    assert depth_of(first, second) == pytest.approx(truth, abs=1e-10)
