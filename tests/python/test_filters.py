"""Excluded pairs of groups hold in every call that finds pairs."""

import numpy as np
import pytest

import buckram


def soup(seed, count=80):
    """Small triangles that share no vertex, and a step of them."""
    random = np.random.default_rng(seed)
    x0 = (random.random((count, 1, 3)) + 0.3 * random.random((count, 3, 3))).reshape(-1, 3)
    return x0, x0 + random.normal(0, 0.1, x0.shape), np.arange(3 * count).reshape(-1, 3)


def allowed(first, second, groups, excluded):
    """For each row of corners on the two sides."""
    table = np.zeros((groups.max() + 1,) * 2, bool)
    table[excluded[:, 0], excluded[:, 1]] = table[excluded[:, 1], excluded[:, 0]] = True
    return ~table[groups[first][:, :, None], groups[second][:, None, :]].any(axis=(1, 2))


def test_a_filtered_query_gives_the_allowed_rows_of_an_unfiltered_one():
    x0, _, faces = soup(1)
    random = np.random.default_rng(2)
    groups, excluded = random.integers(0, 50, len(x0)), random.integers(0, 50, (100, 2))
    whole = buckram.Scene(x0, faces, backend="cpu")
    scene = buckram.Scene(x0, faces, vertex_groups=groups, excluded=excluded, backend="cpu")

    pairs = whole.intersections(x0).pairs
    kept = allowed(faces[pairs[:, 0]], faces[pairs[:, 1]], groups, excluded)
    assert 0 < kept.sum() < len(kept)
    assert np.array_equal(scene.intersections(x0).pairs, pairs[kept])

    near, found = whole.proximity(x0, 0.05), scene.proximity(x0, 0.05)
    for kind, side in ("vertex_face", 1), ("edge_edge", 2):
        rows = getattr(near, kind)
        kept = allowed(rows[:, :side], rows[:, side:], groups, excluded)
        assert 0 < kept.sum() < len(kept)
        assert np.array_equal(getattr(found, kind), rows[kept])


def test_more_than_32_objects_are_kept_apart_in_any_pattern():
    count = 70
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], float)
    x0 = np.concatenate([corners + np.array([0, 0, k]) for k in range(count)])
    objects = np.arange(3 * count) // 3
    # The stack turns upside down, so that every layer passes every other.
    others = [(a, b) for a in range(count) for b in range(a) if (a, b) != (69, 35)]
    faces = np.arange(3 * count).reshape(-1, 3)
    scene = buckram.Scene(x0, faces, objects=objects, vertex_groups=objects, excluded=others)
    hits = scene.detect(x0, x0 * [1, 1, -1])
    assert set(objects[hits.vertex_face].ravel()) == {35, 69}


def test_untangling_leaves_an_excluded_part_in_an_obstacle():
    ticks = np.linspace(-0.5, 0.5, 11)
    u, v = (a.ravel() for a in np.meshgrid(ticks, ticks))
    x = np.c_[u, v, 0.02 - 0.06 * (abs(abs(u) - 0.3) < 0.15) * (abs(v) < 0.25)]
    cells = [11 * j + i for j in range(10) for i in range(10)]
    faces = [f for c in cells for f in ((c, c + 1, c + 12), (c, c + 12, c + 11))]
    floor = np.array([[-3, -2, 0], [3, -2, 0], [0, 4, 0]], float), [[0, 1, 2]]
    left = u < 0
    scene = buckram.Scene(x, faces, obstacles=[floor], vertex_groups=1 * left, excluded=[(1, 2)])
    untangled = scene.untangle(x, side="front").positions
    assert untangled[~left, 2].min() > 0
    assert untangled[left, 2].max() < 0.03
    assert (untangled[left & (x[:, 2] < 0), 2] < -0.03).all()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"excluded": [(0, 240)]}, "excluded pair 0 names vertex 240"),
        ({"excluded": [0, 1]}, "list of pairs"),
        ({"excluded": [(0, -1)]}, "excluded"),
        ({"vertex_groups": [0, 1]}, "vertex_groups"),
    ],
)
def test_bad_filters_are_named(keywords, message):
    x0, _, faces = soup(3)
    with pytest.raises(ValueError, match=message):
        buckram.Scene(x0, faces, **keywords)
