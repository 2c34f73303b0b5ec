"""Each of many worlds gets what a scene of its own would."""

import pickle
from dataclasses import fields, is_dataclass

import numpy as np
import pytest

import buckram
from samples import FLOOR, same_bytes, scene, swapping_sheets

COUNT = 5


def contents(value):
    if is_dataclass(value):
        return [contents(getattr(value, f.name)) for f in fields(value) if f.name != "seconds"]
    return (value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value


@pytest.fixture(params=[1, 2], ids=["in turn", "side by side"])
def worlds(request):
    """Two sheets over a floor: the scene of all worlds, one of each, x0 and x1."""
    start, end, faces = swapping_sheets(5)
    random = np.random.default_rng(4)
    x0 = (start + np.array([0, 0, 0.03])) * random.uniform(0.8, 1.2, (COUNT, 1, 1))
    x1 = x0 + (end - start - np.array([0, 0, 0.05])) * np.linspace(0, 1.5, COUNT)[:, None, None]
    x1[1:] += random.normal(0, 0.01, x1[1:].shape)
    whole = scene(x0, faces, obstacles=[FLOOR], worlds=COUNT, threads=request.param)
    return whole, [scene(x, faces, obstacles=[FLOOR]) for x in x0], x0, x1


def test_detection_by_world_and_as_a_whole(worlds):
    whole, alone, x0, x1 = worlds
    hits = whole.detect(x0, x1, contacts=True, safe_times=True)
    each = [alone[k].detect(x0[k], x1[k], contacts=True, safe_times=True) for k in range(COUNT)]
    assert list(map(contents, hits.worlds)) == list(map(contents, each))
    assert len(each[0]) == 0 < len(hits) == sum(map(len, each))
    assert hits.earliest_toi == min(own.earliest_toi or 1 for own in each)
    world, vertices = np.divmod(hits.vertex_face, 53)
    assert np.array_equal(vertices[world[:, 0] == 3], each[3].vertex_face)
    assert hits.safe_times.shape == (COUNT, 50)


def test_resolution_with_an_obstacle_that_moves_in_each_its_own_way(worlds):
    whole, alone, x0, x1 = worlds
    x0, x1, floor = x0.astype(np.float32), x1.astype(np.float32), FLOOR[0].astype(np.float32)
    lifted = floor + np.linspace(0, 0.1, COUNT, dtype=np.float32)[:, None, None] * np.float32(
        [0, 0, 1]
    )
    asked = {"thickness": 0.01, "friction": 0.2, "velocities": True, "contacts": True, "path": True}
    result = whole.resolve(x0, x1, obstacles=[(floor, lifted)], **asked)
    for k in range(COUNT):
        own = alone[k].resolve(x0[k], x1[k], obstacles=[(floor, lifted[k])], **asked)
        assert contents(result.worlds[k]) == contents(own)
        assert same_bytes(result.positions[k], own.positions)
        assert same_bytes(result.path[k, -1], own.positions)
    assert result.positions.dtype == np.float32
    assert result.legs == max(own.legs for own in result.worlds)
    assert result.moved_vertices == sum(own.moved_vertices for own in result.worlds) > 0


def test_truncation_and_contact_terms(worlds):
    whole, alone, x0, x1 = worlds
    x = whole.truncate(x0, x1, 0.002)
    v = np.random.default_rng(5).normal(size=x.shape)
    for make in (
        lambda s, k: s.barrier(x[k], 0.05, start=x0[k]),
        lambda s, k: s.friction(x0[k], x[k], 0.05, friction=0.3),
    ):
        terms, each = make(whole, ...), [make(alone[k], k) for k in range(COUNT)]
        assert terms.energies.tolist() == [own.energy for own in each]
        assert terms.energy == pytest.approx(terms.energies.sum())
        assert terms.energy > 0
        # This takes the place of the whole's terms in one world.
        assert make(whole.world(1), 2).energy != each[1].energy
        assert same_bytes(terms.gradient, np.stack([own.gradient for own in each]))
        product = terms.hessian_times(v)
        assert same_bytes(
            product, np.stack([own.hessian_times(v[k]) for k, own in enumerate(each)])
        )
        np.testing.assert_allclose(
            terms.hessian() @ v.ravel(), product.ravel(), atol=1e-9 * abs(product).max()
        )
        last = each[-1].pair_hessians()[0]
        assert np.array_equal(terms.pair_hessians()[0][-len(last) :], last + 53 * (COUNT - 1))
    assert same_bytes(x, np.stack([alone[k].truncate(x0[k], x1[k], 0.002) for k in range(COUNT)]))


def test_other_calls_take_one_world(worlds):
    whole, alone, _, x1 = worlds
    with pytest.raises(ValueError, match=r"scene\.world\(k\)"):
        whole.intersections(x1)
    third = whole.world(3)
    assert contents(third.proximity(x1[3], 0.05)) == contents(alone[3].proximity(x1[3], 0.05))
    with pytest.raises(ValueError, match="remesh their whole scene"):
        third.remesh(x1[3], [[0, 1, 2]])
    whole.remesh(x1[0], [[0, 1, 2]])
    with pytest.raises(ValueError, match="has been remeshed"):
        third.proximity(x1[3], 0.05)
    assert len(whole.detect(x1[0], x1).worlds) == COUNT


def test_a_pickle_keeps_each_worlds_shape_and_warm_start(worlds):
    whole, _, x0, x1 = worlds
    asked = {"thickness": 0.15, "warm_start": True}
    cold = whole.resolve(x0, x1, **asked)
    copied, single = pickle.loads(pickle.dumps((whole, whole.world(2))))
    warm = whole.resolve(x0, x1, **asked).positions
    assert not same_bytes(warm[2], cold.positions[2])
    assert same_bytes(copied.resolve(x0, x1, **asked).positions, warm)
    assert same_bytes(single.resolve(x0[2], x1[2], **asked).positions, warm[2])
    assert contents(pickle.loads(pickle.dumps(cold)).worlds[4]) == contents(cold.worlds[4])


def test_errors_and_warnings_name_the_world(worlds):
    whole, _, x0, x1 = worlds
    with pytest.raises(ValueError, match=r"x1 has the shape \(4, 50, 3\); it must be \(5, 50, 3\)"):
        whole.detect(x0, x1[1:])
    x0[3, 12, 2] = 0.5
    with pytest.warns(buckram.BuckramWarning, match="world 3: the start is tangled"):
        whole.resolve(x0, x1)
    x0[4, 0, 2] = 0
    with pytest.raises(ValueError, match="world 4: "):
        whole.barrier(x0, 0.01)
    with pytest.raises(ValueError, match="worlds"):
        scene(worlds=0)
    with pytest.raises(ValueError, match=f"must be from 1 to {2**20}"):
        scene(worlds=2**20 + 1)
    with pytest.raises(MemoryError, match="budget is too small"):
        scene(worlds=1000, max_memory=1 << 20)


def test_merged_launches_on_opencl():
    """Only detection, since a driver takes long to build the merged response."""
    x0, x1, faces = swapping_sheets(5)
    ends = x0 + (x1 - x0) * np.linspace(0, 1.5, COUNT)[:, None, None]
    hits = scene(x0, faces, worlds=COUNT, backend="opencl").detect(x0, ends)
    alone = [scene(x0, faces).detect(x0, end) for end in ends]
    assert list(map(contents, hits.worlds)) == list(map(contents, alone))
    assert len(hits) > 0
