"""Barrier and friction terms, against finite differences, NumPy and the IPC Toolkit."""

import re
import runpy
import sys

import numpy as np
import pytest
from scipy import sparse

import buckram
from samples import FACES, FLOOR, ROOT, contents, same_bytes, scene, sheet

TRIANGLE = [[0, 0, 0], [1, 0.1, 0], [0.2, 0.9, 0.05]]
NO_FACES, TWO_RODS = np.zeros((0, 3), int), [[0, 1], [2, 3]]
ROD = [[0, 0, 0], [1, 0, 0]]
# Positions, faces and rods, of which one pair is within 0.3.
PAIRS = {
    "point-face": ([*TRIANGLE, [0.3, 0.3, 0.2]], FACES, None),
    "point-side": ([*TRIANGLE, [0.7, 0.6, 0.15]], FACES, None),
    "point-corner": ([*TRIANGLE, [0.2, 1.0, 0.2]], FACES, None),
    "point-rod": ([*ROD, [0.3, 0.1, 0.1]], NO_FACES, [[0, 1]]),
    "point-point": ([[0, 0, 0], [0.1, 0.1, 0.1]], NO_FACES, None),
    "edge-edge": ([*ROD, [0.2, -0.4, 0.1], [0.5, 0.6, 0.2]], NO_FACES, TWO_RODS),
    "edge-end": ([*ROD, [0.2, 0.1, 0.1], [0.5, 0.9, 0.2]], NO_FACES, TWO_RODS),
    "end-edge": ([*ROD, [1.1, -0.4, 0.1], [1.2, 0.6, 0.2]], NO_FACES, TWO_RODS),
    "end-end": ([*ROD, [-0.5, 0.9, 0.2], [-0.1, 0.1, 0.1]], NO_FACES, TWO_RODS),
    "mollified": ([*ROD, [0.1, -0.01, 0.15], [0.8, 0.008, 0.15]], NO_FACES, TWO_RODS),
    "mollified-end": ([*ROD, [0.3, 0.1, 0.1], [1.4, 0.11, 0.115]], NO_FACES, TWO_RODS),
    "mollified-ends": ([*ROD, [1.1, 0.1, 0.1], [2.1, 0.11, 0.115]], NO_FACES, TWO_RODS),
}


def single_pair(name):
    x, faces, rods = PAIRS[name]
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
    x = np.array(x, float) @ turn
    return x, scene(x, faces, edges=rods)


def soup(seed=0, side=5):
    """Two sheets that are nearly aligned, with rods and loose points about them."""
    random, (lower, faces) = np.random.default_rng(seed), sheet(side)
    sheets = np.vstack([lower, lower + np.array([0.02, 0.01, 0.08])])
    loose = random.uniform([0, 0, 0.11], [0.6, 0.6, 0.2], (30, 3))
    x = np.vstack([sheets + random.normal(0, 0.002, sheets.shape), loose])
    return x, np.vstack([faces, faces + len(lower)]), len(sheets) + np.arange(12).reshape(6, 2)


def relative(found, expected):
    return np.sqrt(((found - expected) ** 2).sum() / (expected**2).sum())


def assert_derivatives(measure, x, step=1e-6):
    terms, nudges = measure(x), step * np.eye(x.size).reshape(-1, *x.shape)
    sides = [(measure(x + nudge), measure(x - nudge)) for nudge in nudges]
    slopes = np.array([up.energy - down.energy for up, down in sides]) / (2 * step)
    bends = np.array([(up.gradient - down.gradient).ravel() for up, down in sides]) / (2 * step)
    assert terms.energy > 0
    assert relative(terms.gradient.ravel(), slopes) < 1e-7
    assert relative(terms.hessian(projected=False).toarray(), bends) < 1e-6


@pytest.mark.parametrize("thickness", [0, 0.05])
@pytest.mark.parametrize("name", PAIRS)
def test_the_barriers_derivatives_are_finite_differences(name, thickness):
    x, pair = single_pair(name)
    assert pair.barrier(x, 0.3, thickness).pair_count == 1
    assert_derivatives(lambda y: pair.barrier(y, 0.3, thickness), x)


@pytest.mark.parametrize("slip", [0.001, 1], ids=["sliding", "sticking"])
@pytest.mark.parametrize("name", [name for name in PAIRS if "mollified" not in name])
def test_frictions_derivatives_are_finite_differences(name, slip):
    x, pair = single_pair(name)
    end = x + np.random.default_rng(2).normal(0, 0.05, x.shape)
    assert_derivatives(lambda y: pair.friction(x, y, 0.3, 0.05, friction=0.4, slip=slip), end)


def test_friction_resists_every_tangent_alike_at_rest_and_under_a_push():
    x, pair = single_pair("point-face")
    normal = pair.barrier(x, 0.3).gradient[3]
    force, normal = np.linalg.norm(normal), normal / np.linalg.norm(normal)
    for push in (0, 0.01):
        end = x + push * np.outer([0, 0, 0, 1], normal)
        block = pair.friction(x, end, 0.3, friction=0.5, slip=0.1).hessian().toarray()[9:, 9:]
        assert (
            relative(block, 2 * 0.5 * force / 0.1 * (np.eye(3) - np.outer(normal, normal))) < 1e-9
        )


def test_the_projection_clamps_each_block_and_all_forms_of_the_hessian_agree():
    x, faces, rods = soup()
    terms = scene(x, faces, edges=rods).barrier(x, 0.15, 0.001)
    (vertices, blocks), (_, exact) = terms.pair_hessians(), terms.pair_hessians(projected=False)
    values, vectors = np.linalg.eigh(exact)
    clamped = vectors * np.maximum(values, 0)[:, None] @ vectors.transpose(0, 2, 1)
    assert (abs(blocks - clamped).max((1, 2)) <= 1e-12 * abs(values).max(1)).all()
    assert {len(set(row)) for row in vertices} == {2, 3, 4} and len(blocks) < terms.pair_count

    rows, summed = (3 * vertices[:, :, None] + np.arange(3)).reshape(-1, 12), np.zeros([x.size] * 2)
    np.add.at(summed, (rows[:, :, None], rows[:, None]), blocks)
    hessian, v = terms.hessian(), np.random.default_rng(3).normal(size=x.shape)
    assert relative(hessian.toarray(), summed) < 1e-14
    assert (hessian != hessian.T).nnz == 0 and hessian.has_canonical_format
    assert relative(terms.hessian_times(v), (summed @ v.ravel()).reshape(v.shape)) < 1e-14
    assert same_bytes(terms.hessian_times(v.ravel()), terms.hessian_times(v).ravel())


def toolkit_pairs(rest, x, faces, rods, distance, thickness):
    ipctk = pytest.importorskip("ipctk")
    ipctk.set_num_threads(1)
    mesh = ipctk.CollisionMesh(rest, np.vstack([ipctk.edges(faces), *rods]), faces)
    pairs = ipctk.NormalCollisions()
    pairs.build(mesh, x, distance, thickness)
    return ipctk, mesh, pairs, ipctk.BarrierPotential(distance, 1.0)


def assert_agreement(terms, potential, state, clamp):
    assert terms.energy == pytest.approx(potential(*state), rel=1e-9, abs=0)
    assert relative(terms.gradient.ravel(), potential.gradient(*state)) < 1e-9
    assert relative(terms.hessian(), sparse.csr_array(potential.hessian(*state, clamp))) < 1e-9


def assert_barriers_agree(x, faces, distance, thickness, rods=(), rest=None):
    rest = x if rest is None else rest
    ipctk, mesh, pairs, barrier = toolkit_pairs(rest, x, faces, rods, distance, thickness)
    terms = scene(rest, faces, edges=rods).barrier(x, distance, thickness)
    assert_agreement(terms, barrier, (pairs, mesh, x), ipctk.PSDProjectionMethod.CLAMP)
    return pairs


@pytest.mark.parametrize("thickness", [0, 0.001])
@pytest.mark.parametrize("seed", range(3))
def test_the_barrier_is_the_toolkits(seed, thickness):
    x, faces, rods = soup(seed)
    pairs = assert_barriers_agree(x, faces, 0.2, thickness, rods, rest=1.3 * x)
    assert pairs.vv_collisions and pairs.ev_collisions and pairs.fv_collisions


@pytest.mark.parametrize("shift", [(0, 0), (0.125, 0), (0.125, 0.125), (0.0625, 0.03125)])
def test_ties_between_aligned_sheets_are_broken_as_by_the_toolkit(shift):
    lower, faces = sheet(5)
    x = np.vstack([lower, lower + np.array([*shift, 0.0625])])
    assert_barriers_agree(x, np.vstack([faces, faces + len(lower)]), 0.15, 0.01)


@pytest.mark.parametrize(
    ("name", "distance", "thickness"),
    [("thick-cloth", 1, 0), ("thick-cloth", 1.5, 0.1), ("armadillo-rollers", 1e-4, 1e-9)],
)
def test_the_barrier_is_the_toolkits_on_real_scenes(name, distance, thickness):
    path = ROOT.parent / "shared/scenes" / name / "t0.ply"
    if not path.exists():
        pytest.skip(f"{path} is absent")
    mesh = buckram.read_mesh(path)
    assert_barriers_agree(mesh.positions.astype(float), mesh.faces, distance, thickness)


def test_friction_is_the_toolkits():
    x, faces, rods = soup()
    move = np.random.default_rng(4).normal(0, 0.01, x.shape)
    ipctk, mesh, pairs, barrier = toolkit_pairs(x, x, faces, rods, 0.15, 0)
    contacts = ipctk.TangentialCollisions()
    contacts.build(mesh, x, pairs, barrier, 0.3)
    start = x + 0.5 * move[::-1]
    own = scene(x, faces, edges=rods)
    terms = own.friction(start, start + move, 0.15, friction=0.3, slip=0.02, lagged=x)
    state, clamp = (contacts, mesh, move), ipctk.PSDProjectionMethod.CLAMP
    assert_agreement(terms, ipctk.FrictionPotential(0.02), state, clamp)


def test_a_line_search_keeps_its_pairs_and_its_bytes():
    x, faces, rods = soup()
    kept, fresh = scene(x, faces, edges=rods), scene(x, faces, edges=rods)
    move = np.random.default_rng(5).normal(0, 0.1, x.shape)
    aside = x + 0.5 * move
    aside[-1] = aside[-2] + 0.01
    for trial, distance, reuses in [
        (x + move, 0.05, False),
        *((x + share * move, 0.05, True) for share in (0.5, 0.3, 0.01, 0)),
        ((x + 0.7 * move).astype(np.float32), 0.05, True),
        (x + 1.5 * move, 0.05, False),
        (x + move, 0.07, False),
        (aside, 0.07, False),
    ]:
        terms = kept.barrier(trial, distance, start=x)
        kept.detect(x, x - move)
        assert terms.reused_pairs == reuses
        assert terms.energy > 0 and contents(terms) == contents(fresh.barrier(trial, distance))


def test_friction_keeps_its_contacts_while_they_are_the_same():
    x, faces, rods = soup()
    kept = scene(x, faces, edges=rods)
    for start, end, friction, distance, reuses in [
        (x, 1.01 * x, 0.3, 0.1, False),
        (x, 1.02 * x, 0.5, 0.1, True),
        (x, 1.02 * x, 0.5, 0.12, False),
        (0.99 * x, x, 0.5, 0.12, False),
    ]:
        terms = kept.friction(start, end, distance, friction=friction)
        fresh = scene(x, faces, edges=rods).friction(start, end, distance, friction=friction)
        assert terms.reused_pairs == reuses and contents(terms) == contents(fresh)


def test_terms_outlast_later_calls_their_input_and_their_scene():
    x, faces, rods = soup()
    expected = contents(scene(x, faces, edges=rods).barrier(x, 0.1))
    with scene(x, faces, edges=rods) as own:
        given = x.copy()
        displaced, remeshed = own.barrier(given, 0.1), own.barrier(given, 0.1)
        given[:] = 0
        with pytest.raises(ValueError, match="touch"):
            own.barrier(given, 0.1)
        assert contents(displaced) == expected
        own.remesh(x, faces[:4])
        assert contents(remeshed) == expected
        own.remesh(x, faces, edges=rods)
        closed = own.barrier(x, 0.1)
    assert contents(closed) == expected


def test_threads_change_no_byte():
    x, faces, rods = soup(side=16)
    one, three = (scene(x, faces, edges=rods, threads=n).barrier(x, 0.1) for n in (1, 3))
    assert one.pair_count > 10_000 and contents(one) == contents(three)
    assert same_bytes(one.hessian().data, three.hessian().data)


@pytest.mark.parametrize("scale", [2.0**-100, 2.0**100])
def test_the_unit_of_length_changes_no_digit(scale):
    x, faces, rods = soup()
    unit = scene(x, faces, edges=rods).barrier(x, 0.1, 0.001)
    scaled = scene(x * scale, faces, edges=rods).barrier(x * scale, 0.1 * scale, 0.001 * scale)
    assert scaled.energy == unit.energy * scale**4
    assert relative(scaled.hessian() / scale**2, unit.hessian()) < 1e-12


def barrier_at(d, distance, thickness=0):
    s, end = d**2 - thickness**2, (thickness + distance) ** 2 - thickness**2
    return pytest.approx(-((s - end) ** 2) * np.log(s / end), rel=1e-12, abs=0)


def test_a_point_has_the_formulas_energy_over_the_whole_range():
    point = scene([[0, 0, 1]], NO_FACES, obstacles=[FLOOR])
    for height in np.geomspace(1e-12, 0.9, 60):
        terms = point.barrier([[0, 0, height]], 1)
        assert terms.energy == barrier_at(height, 1)
        assert terms.least_gap == pytest.approx(height, rel=1e-15)
    none = point.barrier([[0, 0, 1]], 1)
    assert (none.energy, none.pair_count, none.least_gap) == (0, 0, np.inf)
    assert not none.gradient.any() and not none.hessian_times([1, 2, 3]).any()
    assert none.hessian().shape == (3, 3) and none.pair_hessians()[1].shape == (0, 12, 12)


@pytest.mark.parametrize(
    "corners",
    [
        [[-1, 0, 0], [1, 0, 0], [0.3, 0, 0]],
        [[-1, 0, 0], [1, 0, 0], [0, 1e-13, 0]],
        [[-1, 0, 0], [1, 1e-9, 0], [1, -1e-9, 0]],
        [[-1, 0, 0], [-1, 0, 0], [1, 0, 0]],
        [[0, 0, 0], [0, 0, 0], [0, 0, 0]],
    ],
)
def test_a_face_without_area_has_its_distance_and_finite_derivatives(corners):
    turn = np.linalg.qr(np.random.default_rng(6).normal(size=(3, 3)))[0]
    x = np.array([*corners, [0, 0, 0.1]]) @ turn
    terms = scene([*TRIANGLE, [0, 0, 1]]).barrier(x, 0.3)
    assert terms.energy == barrier_at(0.1, 0.3) and np.isfinite(terms.hessian().data).all()
    assert relative(-terms.gradient[3] / np.linalg.norm(terms.gradient[3]), turn[2]) < 1e-2


def test_filters_pins_and_thickness_apply_as_in_a_detection():
    x = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0.25, 0.25, 0.2]])
    objects = [0, 0, 0, 1]
    for options in (
        {"pinned": range(4)},
        {"self_collision": False},
        {"objects": objects, "groups": [1, 2], "masks": [1, 2]},
        {"excluded": [(1, 3)]},
    ):
        assert scene(x, **options).barrier(x, 0.3).pair_count == 0
    pinned = scene(x, pinned=[0, 1, 2]).barrier(x, 0.3)
    assert contents(pinned) == contents(scene(x).barrier(x, 0.3))
    # The face is as thick as its thickest corner, and the point as the call's.
    thick = scene(x, thickness=[0, 0.3, 0.1, 0]).barrier(x, 0.1, 0.02)
    assert thick.energy == barrier_at(0.2, 0.1, thickness=0.16)


def test_a_sheet_finer_than_its_thickness_meets_itself_only_within_the_distance():
    x, faces = sheet(9)
    fine = scene(x, faces)
    assert fine.barrier(x, 0.05, 0.3).pair_count == 0
    assert contents(fine.barrier(x, 0.1, 0.3)) == contents(fine.barrier(x, 0.1))
    assert fine.barrier(x, 0.1).pair_count > 0


def test_a_moving_obstacle_drags_with_the_mean_of_both_coefficients():
    x, floor = np.array([[0, 0, 0.1]]), FLOOR[0]
    point = scene(x, NO_FACES, obstacles=[FLOOR], friction=[0.1, 0.8])
    moves = [(floor, floor + np.array([0.3, 0.4, 0]))]
    drag = -point.friction(x, x, 0.3, obstacles=moves, friction=0.2).gradient[0]
    assert drag / -point.barrier(x, 0.3).gradient[0, 2] == pytest.approx([0.24, 0.32, 0])


def test_a_pair_that_touches_is_named():
    x, pair = single_pair("point-face")
    x[3] = [0.2, 0.3, 0.5] @ x[:3]
    with pytest.raises(ValueError, match=r"^vertex 3 and face 0 \(0, 1, 2\) touch, so the barrier"):
        pair.barrier(x, 0.1)
    with pytest.raises(ValueError, match=r"^vertex 3 .* touch in the lagged positions"):
        pair.friction(x, x + 1, 0.1)
    x = np.array([*ROD, [0.2, 0, 0.25], [0.9, 0, 0.25]])
    rods = scene(x, NO_FACES, edges=TWO_RODS)
    for thickness in (0.25, 0.3):
        with pytest.raises(ValueError, match=r"edges \(0, 1\) and \(2, 3\) are 0.25 apart"):
            rods.barrier(x, 0.1, thickness)
    assert rods.barrier(x, 0.1, 0.24).pair_count == 1


def test_bad_arguments_are_named():
    x, pair = single_pair("point-face")
    for call, message in [
        *((lambda d=d: pair.barrier(x, d), "the distance is") for d in (0, -1, np.nan, 1e60)),
        (lambda: pair.barrier(x, 0.3, -1), "the thickness is -1"),
        (lambda: pair.barrier(x * np.nan, 0.3), "positions: x of vertex 0"),
        (lambda: pair.barrier(x, 0.3, start=x + np.inf), "start: x of vertex 0"),
        (lambda: pair.barrier(x, 0.3).hessian_times(x.T), r"v has the shape \(3, 4\)"),
        (lambda: pair.barrier(x, 0.3).hessian_times(x * np.nan), "vector: x of vertex 0"),
        (lambda: pair.friction(x, x, 0.3, friction=-1), "the friction is -1"),
        (lambda: pair.friction(x, x, 0.3, slip=0), "slip is 0"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_only_the_sparse_hessian_needs_scipy(monkeypatch):
    x, pair = single_pair("point-face")
    monkeypatch.setitem(sys.modules, "scipy", None)
    assert pair.barrier(x, 0.3).hessian_times(x).any()
    with pytest.raises(ImportError, match="pip install scipy"):
        pair.barrier(x, 0.3).hessian()


def test_the_implicit_example(monkeypatch, capsys):
    spot = ROOT.parent / "shared/meshes/spot.obj"
    monkeypatch.setattr(sys, "argv", ["implicit.py", *[str(spot)] * spot.exists()])
    runpy.run_path(str(ROOT / "examples/implicit.py"), run_name="__main__")
    printed = re.findall(r"-?[\d.]+", capsys.readouterr().out)
    intersections, stretch, top, bottom = map(float, printed)
    assert intersections == 0 and stretch < 10
    assert -0.1 < top < 0.05 and bottom < -0.3


def test_positions_of_the_wrong_size_are_named():
    x, pair = single_pair("point-face")
    with pytest.raises(ValueError, match="start has 3 vertices"):
        pair.barrier(x, 0.3, start=x[:3])
    with pytest.raises(ValueError, match="lagged has 3 vertices"):
        pair.friction(x, x, 0.3, lagged=x[:3])
