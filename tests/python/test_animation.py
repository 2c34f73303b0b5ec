"""Repairing animations: the order of layers, pinches, flicker and resuming."""

import runpy

import numpy as np
import pytest

import buckram
from samples import ROOT


def sheet(count, width, turn=0.0):
    """In the plane z = 0, with its front above."""
    x, y = np.meshgrid(*[np.linspace(-width / 2, width / 2, count)] * 2)
    x, y = x * np.cos(turn) - y * np.sin(turn), x * np.sin(turn) + y * np.cos(turn)
    a = np.arange(count * count).reshape(count, count)[:-1, :-1].ravel()
    faces = np.concatenate([np.c_[a, a + 1, a + count], np.c_[a + 1, a + count + 1, a + count]])
    return np.c_[x.ravel(), y.ravel(), np.zeros(x.size)], faces


def ball(radius, count=12):
    """Closed: a sheet's rows become rings, between two poles."""
    ring, k = np.divmod(np.arange(count * count), count)
    down, around = (ring + 1) * np.pi / (count + 1), k * 2 * np.pi / count
    x = np.c_[np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)]
    a, b, top = ring * count + k, ring * count + (k + 1) % count, np.full(count, count * count)
    faces = [np.c_[a, a + count, b][:-count], np.c_[b, a + count, b + count][:-count]]
    faces += [np.c_[top, a[:count], b[:count]], np.c_[top + 1, b[-count:], a[-count:]]]
    return radius * np.r_[x, [[0, 0, 1], [0, 0, -1]]], np.concatenate(faces)


CLOTH, FACES = sheet(17, 0.4, 0.3)
UP = np.array([0.0, 0.0, 1.0])
FLOOR, BALL = sheet(2, 2.0), ball(0.08)


@pytest.mark.parametrize("heights", [[5, 2, -2, -6, -10, -2, 5], [5, -30, -30, 5]])
def test_layers_keep_their_order(heights):
    over, count = sheet(13, 0.3, 0.7), len(CLOTH)
    frames = [np.r_[CLOTH, over[0] + 1e-3 * height * UP] for height in heights]
    scene = buckram.Scene(frames[0], np.r_[FACES, over[1] + count], backend="cpu")
    for done in scene.repair(frames):
        assert done.intersections == 0
        assert done.positions[count + 84, 2] > done.positions[count // 2, 2]
    assert np.array_equal(done.positions, frames[-1])


def test_layers_that_sink_together_stay_outside_and_in_order():
    over, count = sheet(13, 0.3, 0.7), len(CLOTH)
    both = np.r_[CLOTH, over[0] + 0.002 * UP]
    frames = [both + height * UP for height in (0.004, -0.004, -0.012, -0.012)]
    scene = buckram.Scene(both, np.r_[FACES, over[1] + count], obstacles=[FLOOR], backend="cpu")
    for done in scene.repair(frames):
        assert done.intersections == 0
        assert done.positions[count + 84, 2] > done.positions[count // 2, 2] > 0


def test_a_pinch_is_reported_and_heals():
    heights = [0.1, 0.085, 0.075, 0.07, 0.07, 0.075, 0.085, 0.1]
    cloth, balls = CLOTH + 0.002 * UP, [BALL[0] + height * UP for height in heights]
    scene = buckram.Scene(cloth, FACES, obstacles=[FLOOR, BALL], backend="cpu")
    alone = buckram.Scene(cloth, FACES, backend="cpu")
    frames = list(scene.repair([cloth] * len(heights), obstacles=[None, balls]))
    assert [done.intersections > 0 for done in frames] == [height < 0.08 for height in heights]
    for done in frames:
        assert np.linalg.norm(done.positions - cloth, axis=1).max() < 0.015
        assert not len(alone.intersections(done.positions))
    assert np.allclose(frames[-1].positions, cloth, atol=1e-4)


@pytest.mark.parametrize("scalar", [np.float32, np.float64])
def test_a_tangled_frame_that_stands_still_does_not_flicker(scalar):
    cloth, body = (CLOTH + 0.07 * UP).astype(scalar), (BALL[0].astype(scalar), BALL[1])
    scene = buckram.Scene(cloth, FACES, obstacles=[body], backend="cpu")
    frames = np.array([done.positions for done in scene.repair([cloth] * 5)])
    assert frames.dtype == scalar
    assert len(scene.intersections(cloth)) and not any(len(scene.intersections(x)) for x in frames)
    assert np.abs(frames - cloth).max() < 0.012
    assert not np.diff(frames, axis=0).any()


@pytest.mark.parametrize("height", [0.07, 0.06])
def test_a_pinch_that_drifts_does_not_flicker(height):
    cloth = CLOTH + 0.002 * UP
    balls = [BALL[0] + [1e-4 * k, 0, max(height, 0.09 - 0.01 * k)] for k in range(10)]
    scene = buckram.Scene(cloth, FACES, obstacles=[FLOOR, BALL], backend="cpu")
    frames = [done.positions for done in scene.repair([cloth] * 10, obstacles=[None, balls])]
    assert np.abs(np.diff(frames[4:], axis=0)).max() < 1e-3


@pytest.mark.parametrize("carried", [0.0, 0.05])
@pytest.mark.parametrize("far_motion", [0.0, 0.02])
def test_corrections_change_no_faster_than_their_surroundings(carried, far_motion):
    wrinkled = CLOTH + np.outer(0.07 + 0.002 * np.sin(90 * CLOTH[:, 0]), UP)
    creep, shifts = 1e-6 * np.sin(40 * CLOTH[:, [1, 0, 1]]), np.outer(range(8), [carried, 0, 0])
    frames = np.array([wrinkled + k * creep + shift for k, shift in enumerate(shifts)])
    hands = [BALL[0] + [0.2, 0.2, 0.2 + far_motion * (k % 2)] + shifts[k] for k in range(8)]
    scene = buckram.Scene(wrinkled, FACES, obstacles=[BALL, (hands[0], BALL[1])], backend="cpu")
    done = list(scene.repair(frames, obstacles=[BALL[0] + shifts[:, None], hands]))
    corrections = np.array([frame.positions for frame in done]) - frames
    assert not any(frame.intersections for frame in done) and np.abs(corrections).max() > 0.005
    assert np.linalg.norm(np.diff(corrections, axis=0), axis=2).max() < 3e-5


def test_a_correction_fades_as_its_cause_creeps_away():
    balls = [BALL[0] + (-0.075 - 2e-4 * k) * UP for k in range(32)]
    scene = buckram.Scene(CLOTH, FACES, obstacles=[(balls[0], BALL[1])], backend="cpu")
    frames = [done.positions for done in scene.repair([CLOTH] * 32, obstacles=[balls])]
    assert np.abs(frames[0] - CLOTH).max() > 0.002
    assert np.array_equal(frames[-1], CLOTH)


def test_a_deep_pinch_heals_however_slowly_it_opens():
    # The ball goes 30 mm through the floor, which then sinks until it is clear.
    cloth = CLOTH + 0.002 * UP
    balls = [BALL[0] + max(0.09 - 0.01 * k, 0.05) * UP for k in range(45)]
    floors = [FLOOR[0] - 1e-3 * max(k - 5, 0) * UP for k in range(45)]
    scene = buckram.Scene(cloth, FACES, obstacles=[FLOOR, (balls[0], BALL[1])], backend="cpu")
    left = [done.intersections for done in scene.repair([cloth] * 45, obstacles=[floors, balls])]
    assert all(left[5:30]) and not any(left[38:])


def test_a_run_goes_on_from_any_frame():
    balls = [BALL[0] + [0.02 * k, 0, -0.07] for k in range(5)]
    scene = buckram.Scene(CLOTH, FACES, obstacles=[BALL], backend="cpu")
    whole = list(scene.repair([CLOTH] * 5, obstacles=[balls], thickness=1e-3))
    fresh = buckram.Scene(CLOTH, FACES, obstacles=[BALL], backend="cpu", threads=1)
    rest = list(fresh.repair([CLOTH] * 2, obstacles=[balls[3:]], thickness=1e-3, after=whole[2]))
    assert [done.frame for done in rest] == [3, 4]
    assert np.array_equal(rest[-1].positions, whole[-1].positions)
    with pytest.raises(ValueError, match="has 4 frames, not 5"):
        scene.repair([CLOTH] * 5, obstacles=[balls[1:]])
    with pytest.raises(ValueError, match="no frame 4"):
        list(scene.repair([CLOTH] * 5, obstacles=[iter(balls[1:])]))


def real_garment(first, end):
    folder = ROOT.parent / "shared/garment"
    if not folder.exists():
        pytest.skip(f"{folder} is absent")
    unpack = runpy.run_path(str(folder / "unpack"))
    faces, body = unpack["triangles"]("dress.obj"), unpack["frames"]("body-kick.pc2")[first:end]
    frames = unpack["predicted"](unpack["frames"]("dress-kick.pc2")[first:end], faces)
    obstacle = body[0], unpack["triangles"]("body.obj")
    scene = buckram.Scene(frames[0], faces, obstacles=[obstacle], backend="cpu", threads=1)
    return scene, frames, body, len(faces)


def test_the_real_dress_through_its_worst_pinch():
    scene, frames, body, face_count = real_garment(54, 58)
    for done in scene.repair(frames, obstacles=[body]):
        assert (done.pairs[:, 1] >= face_count).all()
        distance = np.linalg.norm(done.positions - frames[done.frame], axis=1).max()
        assert distance < 0.03
    assert done.intersections == 0 and distance < 0.015


def test_the_real_dress_rests_in_a_pinch():
    scene, (frame,), _, _ = real_garment(54, 55)
    frames = [frame + 2e-5 * k * np.sin(15 * frame[:, [1, 2, 0]]) for k in range(4)]
    repaired = [done.positions for done in scene.repair(frames)]
    assert np.linalg.norm(np.diff(repaired, axis=0), axis=2).max() < 5e-4
