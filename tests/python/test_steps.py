"""Every option of a scene and of a step reaches the library, and every result comes back."""

from itertools import pairwise

import numpy as np
import pytest

import buckram
from samples import CPU, FACES, FLOOR, X0, X1, same_bytes, scene, scene_of, swapping_sheets

PINNED_FACE = {"pinned": [0, 1, 2]}
SLIDING = X1 + np.array([[0, 0, 0]] * 3 + [[0.2, 0, 0]])


def test_detection():
    hits = scene().detect(X0, X1, contacts=True, safe_times=True)
    assert hits.vertex_face.tolist() == [[3, 0, 1, 2]]
    assert hits.edge_edge.shape == (0, 4)
    assert 0.5 - 1e-9 < hits.earliest_toi <= 0.5
    assert hits.vertex_face_toi.tolist() == [hits.earliest_toi]
    assert hits.safe_times.tolist() == [hits.earliest_toi] * 4
    assert hits.contacts.faces.tolist() == [0]
    assert hits.contacts.normals[0] == pytest.approx([0, 0, 1])
    assert hits.contacts.points[0] == pytest.approx([0.25, 0.25, 0], abs=1e-9)
    assert hits.contacts.weights[0] == pytest.approx([1, -0.5, -0.25, -0.25])


def test_no_collision():
    hits = scene().detect(X0, X0)
    assert (len(hits), hits.earliest_toi) == (0, None)
    result = scene().resolve(X0, X0, contacts=True)
    assert result.ending == "unchanged"
    assert result.zones.tolist() == [-1] * 4
    assert result.contacts.impulses.shape == (0, 3)


def test_earliest_and_thickness():
    x0, x1, faces = swapping_sheets(6)
    subject = scene(x0, faces)
    first, every = subject.detect(x0, x1, earliest=True), subject.detect(x0, x1)
    assert len(first) == 1 < len(every)
    assert first.earliest_toi == every.earliest_toi
    assert scene().detect(X0, X1, thickness=0.5).earliest_toi == pytest.approx(0.25, abs=1e-3)
    assert scene(thickness=[0, 0, 0, 1]).detect(X0, X1).earliest_toi < 0.26


def test_rods():
    x0 = np.array([[-1.0, 0, 0], [1, 0, 0], [0, -1, 1], [0, 1, 1]])
    hits = buckram.Scene(x0, edges=[[0, 1], [2, 3]], **CPU).detect(x0, x0 * [1, 1, -1])
    assert hits.edge_edge.tolist() == [[0, 1, 2, 3]]
    assert hits.edge_edge_toi == pytest.approx([0.5])


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"self_collision": False}, 0),
        ({"objects": [0, 0, 0, 1], "self_collision": False}, 1),
        ({"objects": [0, 0, 0, 1], "groups": [1, 2], "masks": [1, 3]}, 0),
        ({"objects": [0, 0, 0, 1], "groups": [1, 2], "masks": [2, 1]}, 1),
        ({"pinned": True}, 0),
    ],
)
def test_who_collides(options, count):
    assert len(scene(**options).detect(X0, X1)) == count


@pytest.mark.parametrize("pinned", [[0, 1, 2], {0, 1, 2}, range(3), [True, True, True, False]])
def test_pins_reach_the_end(pinned):
    result = scene(pinned=pinned).resolve(X0, X1, thickness=0.01)
    assert same_bytes(result.positions[:3], X1[:3])
    assert result.positions[3, 2] == pytest.approx(0.01, rel=0.5)
    assert (result.ending, result.collisions, result.moved_vertices) == ("solver", 1, 1)
    assert result.zones[3] == 0


def test_masses_keep_the_momentum():
    masses = np.array([1, 2, 3, 10])
    for straight in (False, True):
        positions = scene(masses=masses).resolve(X0, X1, straight=straight).positions
        assert masses @ positions == pytest.approx(masses @ X1)
    assert positions[3, 2] > -1


def test_friction_of_the_step_and_of_objects():
    def slide(subject, **options):
        return subject.resolve(X0, SLIDING, thickness=0.01, **options).positions[3, 0]

    rough = slide(scene(**PINNED_FACE), friction=0.1)
    assert rough < slide(scene(**PINNED_FACE)) - 0.05
    assert rough == slide(scene(**PINNED_FACE, friction=0.1))


def test_velocities_and_impulses():
    options = {"velocities": True, "contacts": True, "restitution": 0.5, "duration": 0.1}
    result = scene(**PINNED_FACE).resolve(X0, X1, **options)
    assert result.velocities[3] == pytest.approx([0, 0, 10], rel=0.01)
    assert result.contacts.impulses.sum(axis=0) == pytest.approx([0, 0, 30], rel=0.01)


def test_a_gripper_feels_the_weight_that_it_holds():
    def square(half, x):
        corners = [[x, y, z] for y in (-half, half) for z in (-half, half)]
        return np.array(corners), [[0, 1, 3], [0, 3, 2]]

    (x, faces), pads = square(0.02, 0), [square(0.05, -0.001), square(0.05, 0.001)]
    moves = [(pad[0], pad[0] * [0.9, 1, 1]) for pad in pads]
    gripped = buckram.Scene(x, faces, masses=0.01, obstacles=pads, backend="cpu")
    step = {"obstacles": moves, "thickness": 0.001, "friction": 1, "duration": 0.001}
    result = gripped.resolve(x, x - [0, 0, 9.81e-6], forces=True, **step)
    cloth, left, right = result.forces
    assert cloth == pytest.approx([0, 0, 0.04 * 9.81], abs=0.004)
    assert left + right == pytest.approx(-cloth, abs=1e-9)
    # How the pads share the weight is open, but each must press at least as hard as it lifts.
    assert -left[0] >= abs(left[2]) and right[0] >= abs(right[2])
    assert result.torques.shape == (3, 3)
    assert gripped.resolve(x, x).forces is None


def test_guides_attachments_and_stretch():
    guided = scene(**PINNED_FACE, guides=[(3, "line", (0.1, 0, 1))]).resolve(X0, X1)
    assert guided.positions[3, 0] == pytest.approx(0.35, abs=0.01)
    subject = scene(**PINNED_FACE)
    held = subject.resolve(X0, X0, attachments=[(3, 0, 0.5)]).positions[3]
    assert np.linalg.norm(held) == pytest.approx(0.5, rel=0.02)
    held = subject.resolve(X0, X0, attachments=[(3, (0, 1, 2), (0.5, 0.25, 0.25), 0.3)])
    assert held.positions[3] == pytest.approx([0.25, 0.25, 0.3], rel=0.02)
    limited = scene().resolve(X0, X0 * [2, 1, 1], strain_limit=0.1).positions
    assert np.linalg.norm(limited[1] - limited[0]) < 1.15


def test_a_warm_start_changes_the_work():
    x0, x1, faces = swapping_sheets(6)
    subject = scene(x0, faces)
    cold, warm = (subject.resolve(x0, x1, warm_start=True) for _ in range(2))
    assert not same_bytes(warm.positions, cold.positions)


def test_the_fail_safe_follows_the_last_round(twist):
    (x0, x1), subject = twist, scene_of(twist[0])
    hurried = subject.resolve(x0, x1, rounds=1)
    assert hurried.ending == "fail-safe"
    assert hurried.rigid_vertices > 0
    assert len(subject.detect(x0, hurried.positions)) == 0


def test_obstacles_stand_or_move():
    point, lifted = np.array([[0.0, 0, 1]]), FLOOR[0] + [0, 0, 2]
    floor = FLOOR[0].copy()
    subject = scene(point, [], obstacles=[(floor, FACES)])
    floor += 100
    assert subject.detect(point, -point).vertex_face.tolist() == [[0, 1, 2, 3]]
    result = subject.resolve(point, point, obstacles=[(FLOOR[0], lifted)], velocities=True)
    assert result.positions.shape == result.velocities.shape == (1, 3)
    assert result.positions[0, 2] > 2
    assert len(subject.detect(point, 3 * point, obstacles=[None])) == 0


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rise", [0, 0.05])
def test_each_leg_of_the_path_is_clean(dtype, rise):
    x0, x1 = np.array([[[-2, 0.1, -0.2]], [[2, 0.1, -0.2]]], dtype)
    roof = np.array([[0, 9, 0], [0, -9, 0], [-9, 0, -3], [9, 0, -3]], dtype)
    risen = roof + np.array([0, 0, rise], dtype)
    subject = scene(x0, [], obstacles=[(roof, [[0, 1, 2], [1, 0, 3]])])
    result = subject.resolve(x0, x1, obstacles=[(roof, risen)], path=True)
    assert result.legs > 1
    assert result.path.shape == (result.legs + 1, 1, 3)
    assert same_bytes(result.path[0], x0) and same_bytes(result.path[-1], result.positions)
    assert same_bytes(result.positions, x1)
    for leg, (a, b) in enumerate(pairwise(result.path)):
        assert len(subject.detect(a, b, obstacles=[(risen if leg else roof, risen)])) == 0

    straight = subject.resolve(x0, x1, obstacles=[(roof, risen)], straight=True)
    assert (straight.legs, straight.path) == (1, None)
    assert straight.largest_correction > 0.1
    assert len(subject.detect(x0, straight.positions, obstacles=[(roof, risen)])) == 0


def test_quality():
    result = scene().resolve(X0, X1)
    assert result.least_gap is None
    corrections = np.linalg.norm(result.positions - X1, axis=1)
    assert result.largest_correction == pytest.approx(corrections.max())
    after, before = (np.linalg.norm(x[:3] - x[[1, 2, 0]], axis=1) for x in (result.positions, X0))
    assert result.largest_stretch == pytest.approx((after / before).max())
    held = scene(**PINNED_FACE).resolve(X0, X1, thickness=0.1)
    assert held.least_gap == pytest.approx(min(held.positions[3, 2] / 0.1, 1), abs=1e-6)


def test_a_pinch_is_a_result():
    point, above, below = [[0, 0, 1]], FLOOR[0] + [0, 0, 2], FLOOR[0] - [0, 0, 1]
    subject = scene(point, [], obstacles=[FLOOR, (above, FACES)])
    assert subject.resolve(point, point, obstacles=[None, (above, below)]).pinched.tolist() == [0]


@pytest.mark.filterwarnings("ignore:the start is tangled")
def test_touching_and_tangled():
    resting = X0 * [1, 1, 0]
    assert 3 in scene(resting).resolve(resting, X1).touching
    x0 = np.vstack([X0, X1[3]])
    pierced = scene(x0, edges=[[3, 4]])
    x1 = x0 + np.array([[0, 0, 0]] * 3 + [[0, 0, 2]] * 2)
    kept = pierced.resolve(x0, x1)
    assert kept.positions[4, 2] < 1
    assert kept.tangled.tolist() == [0, 1, 2, 3, 4]
    assert 4 in pierced.resolve(x0, x1, release=True).tangled


def test_welded_vertices_move_as_one():
    x0, x1 = np.vstack([X0, X0[3]]), np.vstack([X1, X1[3]])
    positions = scene(x0, weld=True).resolve(x0, x1).positions
    assert same_bytes(positions[3], positions[4])


def test_single_pairs():
    x0, x1 = X0[[3, 0, 1, 2]], X1[[3, 0, 1, 2]]
    answers = buckram.ccd("vertex_face", [x0, x0], [x1, x0], **CPU)
    assert answers.hit.tolist() == [True, False]
    assert answers.toi == pytest.approx([0.5, np.inf])
    assert answers.normals.tolist() == [[0, 0, 1], [0, 0, 0]]
    assert answers.weights[0] == pytest.approx([1, -0.5, -0.25, -0.25])
    assert not answers.capped.any()
    assert not buckram.ccd("edge_edge", x0, x1, **CPU).hit
    assert buckram.ccd("edge_edge", x0, x1, thickness=0.5, **CPU).hit
    with pytest.raises(ValueError, match=r"x0 has the shape \(3, 3\)"):
        buckram.ccd("edge_edge", x0[:3], x1, **CPU)


def test_devices():
    cpu, *others = buckram.devices()
    assert (cpu.backend, cpu.index, cpu.has_doubles) == ("cpu", None, True)
    assert [(d.backend, d.index) for d in others] == [("opencl", k) for k in range(len(others))]
    assert scene(threads=2).device.threads == 2


def test_remeshing_keeps_what_is_not_changed():
    torn = scene(**PINNED_FACE)
    x0, x1 = (np.vstack([x, x[3] + [0.1, 0, 0]]) for x in (X0, X1))
    with pytest.raises(ValueError, match="masses"):
        torn.remesh(x0, FACES, masses=[1, 2])
    with pytest.raises(TypeError, match="mases"):
        torn.remesh(x0, FACES, mases=1)
    assert len(torn.detect(X0, X1)) == 1
    torn.remesh(x0, FACES)
    assert torn.detect(x0, x1).vertex_face[:, 0].tolist() == [3, 4]
    fresh = scene(x0, **PINNED_FACE)
    assert same_bytes(torn.resolve(x0, x1).positions, fresh.resolve(x0, x1).positions)


def test_an_empty_mesh_has_forces_of_zero():
    nothing = np.zeros((0, 3))
    result = scene(nothing, np.zeros((0, 3), int)).resolve(nothing, nothing, forces=True)
    assert np.array_equal([result.forces, result.torques], np.zeros((2, 1, 3)))
