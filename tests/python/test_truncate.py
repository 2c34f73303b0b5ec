"""Safe moves."""

import re
import runpy
import sys

import numpy as np
import pytest

import buckram
from samples import ROOT

TRIANGLE = np.array([[0, 0, 1.0], [1, 0, 1], [0, 1, 3]])
FLOOR = np.array([[-5, -5, 0.0], [5, -5, 0], [0, 9, 0]])
UP = np.array([0, 0, 1])
FACE = [[0, 1, 2]]


@pytest.mark.parametrize("scalar", [np.float32, np.float64])
def test_only_what_would_collide_stops_short(scalar):
    x0, x1 = TRIANGLE.astype(scalar), (TRIANGLE - 2 * UP).astype(scalar)
    scene = buckram.Scene(x0, FACE, obstacles=[(FLOOR.astype(scalar), FACE)])
    x = scene.truncate(x0, x1, 0.1)
    assert x.dtype == scalar and x.shape == (3, 3)
    assert np.allclose(x[:2, 2], 0.19, atol=1e-3) and (x[2] == x1[2]).all()
    assert len(scene.detect(x0, x1)) > 0 and len(scene.detect(x0, x, thickness=0.1)) == 0


def test_the_mesh_gives_way_to_an_obstacle():
    scene = buckram.Scene(TRIANGLE, FACE, obstacles=[(FLOOR, FACE)])
    x = scene.truncate(TRIANGLE, TRIANGLE - UP, obstacles=[(FLOOR, FLOOR + 0.5 * UP)])
    assert 0.5 < x[0, 2] < 0.7


@pytest.mark.parametrize("scalar", [np.float32, np.float64])
@pytest.mark.parametrize("thickness", [0, 0.1])
def test_an_obstacle_pushes_what_stands_in_its_way(scalar, thickness):
    x0, floor = TRIANGLE.astype(scalar), FLOOR.astype(scalar)
    rising = [(floor, (FLOOR + 2 * UP).astype(scalar))]
    scene = buckram.Scene(x0, FACE, obstacles=[(floor, FACE)])
    x = scene.truncate(x0, x0, thickness, obstacles=rising)
    assert x.dtype == scalar and len(scene.detect(x0, x, obstacles=rising)) == 0
    assert (x[:2, 2] > 2).all() and (x[:2, 2] < 2.1).all()
    assert (x[2] == x0[2]).all()


def test_only_the_world_whose_obstacle_runs_into_the_mesh_is_pushed():
    floors = [FLOOR + 0.5 * UP, FLOOR + 2 * UP]
    worlds = buckram.Scene(TRIANGLE, FACE, obstacles=[(FLOOR, FACE)], worlds=2)
    found = worlds.truncate(TRIANGLE, TRIANGLE - UP, 0.6, obstacles=[(FLOOR, np.array(floors))])
    for x, floor in zip(found, floors, strict=True):
        alone = buckram.Scene(TRIANGLE, FACE, obstacles=[(FLOOR, FACE)])
        assert (x == alone.truncate(TRIANGLE, TRIANGLE - UP, 0.6, obstacles=[(FLOOR, floor)])).all()


def test_a_pinch_draws_a_warning_unless_the_whole_move_escapes_it():
    point, ceiling, closing = [[0, 0, 1.0]], FLOOR + 2 * UP, [(FLOOR, FLOOR + 3 * UP), None]
    scene = buckram.Scene(point, [], obstacles=[(FLOOR, FACE), (ceiling, [[0, 2, 1]])])
    with pytest.warns(buckram.BuckramWarning, match="obstacles pinch 1 vertices, vertex 0"):
        scene.truncate(point, point, obstacles=closing)
    # This move leads out of the gap, but the floor would cut it short of that.
    x = scene.truncate(point, [[20, 0, -8]], obstacles=closing)
    assert len(scene.detect(point, x, obstacles=closing)) == 0


def test_pins_are_held_back_instead():
    x0, x1 = np.vstack([TRIANGLE, FLOOR]), np.vstack([TRIANGLE, FLOOR + 2 * UP])
    scene = buckram.Scene(x0, [[0, 1, 2], [3, 4, 5]], pinned=[3, 4, 5])
    x = scene.truncate(x0, x1)
    assert np.allclose(x[3:, 2], 0.9) and len(scene.detect(x0, x)) == 0


def test_a_start_that_touches_draws_a_warning():
    x0 = TRIANGLE - UP
    scene = buckram.Scene(TRIANGLE, FACE, obstacles=[(FLOOR, FACE)])
    with pytest.warns(buckram.BuckramWarning, match="touch something at the start"):
        assert (scene.truncate(x0, TRIANGLE) == TRIANGLE).all()


def test_bad_arguments_are_named():
    scene = buckram.Scene(TRIANGLE, FACE)
    with pytest.raises(ValueError, match="x1 has 2 vertices"):
        scene.truncate(TRIANGLE, TRIANGLE[:2])
    with pytest.raises(ValueError, match="thickness"):
        scene.truncate(TRIANGLE, TRIANGLE, thickness=-1)


def test_the_xpbd_example_drapes(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["xpbd.py"])
    runpy.run_path(str(ROOT / "examples/xpbd.py"), run_name="__main__")
    shortened, crossed, stretch, top, bottom = map(
        float, re.findall(r"-?[\d.]+", capsys.readouterr().out)
    )
    assert shortened > 0 and crossed == 0 and stretch < 10
    assert abs(top) < 0.05 and -0.7 < bottom < -0.4
