"""Simulation from files and from dicts."""

import json

import numpy as np
import pytest

import buckram
from samples import CPU, FLOOR, ROOT, same_bytes, sheet

CLOTH, CLOTH_FACES = sheet(4)


def falling(cloth=(CLOTH, CLOTH_FACES), floor=FLOOR, **cloth_keys):
    return {
        "frames": np.int64(4),
        "gravity": np.array([0, 0, -9.81]),
        "objects": [
            {"kind": "cloth", "name": "a", "mesh": cloth, "translate": (0, 0, 0.03), **cloth_keys},
            {"kind": "obstacle", "mesh": floor},
        ],
    }


def test_a_cloth_lands_on_the_floor():
    simulation = buckram.Simulation(falling(), **CPU)
    start, frames = simulation.frame, list(simulation)
    cloth, floor = simulation.objects
    assert (cloth.name, cloth.kind, floor.vertices) == ("a", "cloth", slice(16, 19))
    assert np.array_equal(simulation.faces[cloth.faces], CLOTH_FACES)
    assert simulation.prescribed.tolist() == [False] * 16 + [True] * 3
    assert [frame.index for frame in frames] == [1, 2, 3, 4]
    assert frames[-1].time == pytest.approx(4 / 30)
    assert (start.positions[cloth.vertices, 2] == 0.03).all()
    assert (frames[0].velocities[cloth.vertices, 2] < 0).all()
    heights = frames[-1].positions[cloth.vertices, 2]
    assert 0 < heights.min() <= heights.max() < 0.01
    assert list(simulation) == []
    assert simulation.advance().index == 5


def test_the_floor_feels_the_weight_of_the_cloth():
    simulation = buckram.Simulation({**falling(density=0.5), "frames": 15}, **CPU)
    assert simulation.forces.tolist() == simulation.torques.tolist() == [[0, 0, 0]] * 2
    list(simulation)
    weight = np.array([0, 0, -0.5 * 9.81])
    arm = CLOTH.mean(axis=0) - FLOOR[0].mean(axis=0)
    assert np.allclose(simulation.forces, [-weight, weight], atol=0.01)
    assert np.allclose(simulation.torques, [[0, 0, 0], np.cross(arm, weight)], atol=0.05)


def test_the_solves_of_a_real_dress_converge_quickly():
    """With the least shift that lets its irregular panels be factored, this takes 750."""
    folder = ROOT.parent / "shared/garment"
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent")
    dress = {"kind": "cloth", "mesh": "dress.obj", "rest": "uv", "start": "dress-kick.pc2"}
    body = {"kind": "obstacle", "mesh": "body.obj", "sequence": "body-kick.pc2"}
    scene = {"frame_rate": 25, "objects": [{**dress, "thickness": 0.001}, body]}
    with pytest.warns(buckram.BuckramWarning, match="'seam'"):
        simulation = buckram.Simulation(scene, directory=folder, **CPU)
    frame = simulation.advance()
    assert (frame.steps, len(frame.pinched), len(frame.tangled)) == (5, 0, 0)
    assert frame.iterations < 600


def test_files_and_arrays_agree(tmp_path):
    buckram.write_mesh(tmp_path / "cloth.ply", CLOTH, CLOTH_FACES)
    buckram.write_mesh(tmp_path / "floor.ply", *FLOOR)
    named = falling("cloth.ply", "floor.ply", pin=np.array([0, 3]))
    (tmp_path / "scene.json").write_text(json.dumps(named, default=lambda array: array.tolist()))
    expected = buckram.Simulation(falling(pin=[0, 3]), **CPU).advance().positions
    for simulation in (
        buckram.Simulation(tmp_path / "scene.json", **CPU),
        buckram.Simulation(named, directory=tmp_path, **CPU),
    ):
        assert same_bytes(simulation.advance().positions, expected)


def test_a_sequence_of_arrays_moves_an_obstacle():
    scene = falling()
    poses = [FLOOR, (FLOOR[0] + [0, 0, 0.05], FLOOR[1])]
    scene["objects"][1] = {"kind": "obstacle", "sequence": poses}
    assert (buckram.Simulation(scene, **CPU).advance().positions[:16, 2] > 0.05).all()


def test_checkpoints_and_dragging():
    simulation = buckram.Simulation(falling(), **CPU)
    simulation.advance()
    checkpoint, expected = simulation.save(), simulation.advance()
    simulation.restore(checkpoint)
    simulation.drag(0, [0, 0, 1])
    assert simulation.advance().positions[0, 2] > expected.positions[0, 2] + 0.01
    simulation.drag(0, None)
    simulation.restore(bytearray(checkpoint))
    assert same_bytes(simulation.advance().positions, expected.positions)
    with pytest.raises(ValueError, match="checkpoint"):
        simulation.restore(checkpoint[:-1])
    with pytest.raises(ValueError, match="16"):
        simulation.drag(16, [0, 0, 1])


def test_examples():
    drape = buckram.example_scenes()["drape"]
    assert buckram.Simulation(drape, resolution=5, **CPU).objects[0].vertices == slice(0, 25)


def test_bad_scenes_name_the_place(tmp_path):
    with pytest.raises(ValueError, match=r"objects\[0\].*colour"):
        buckram.Simulation(falling(colour=1), **CPU)
    with pytest.raises(ValueError, match=r"objects\[0\]\.mesh: faces\[0, 2\] is 16"):
        buckram.Simulation(falling((CLOTH, [[0, 1, 16]])), **CPU)
    with pytest.raises(ValueError, match="response"):
        buckram.Simulation(falling(), response="none such", **CPU)
    with pytest.raises(FileNotFoundError):
        buckram.Simulation(tmp_path / "absent.json", **CPU)
    with pytest.warns(buckram.BuckramWarning, match="resolution"):
        buckram.Simulation(falling(), resolution=9, **CPU)


def test_a_built_in_scene_by_name():
    by_name, by_dict = (
        buckram.Simulation(source, resolution=4, **CPU).advance().positions
        for source in ("drape", buckram.example_scenes()["drape"])
    )
    assert same_bytes(by_name, by_dict)


def test_what_json_cannot_hold_is_named():
    with pytest.raises(ValueError, match=r"^gravity\[1\] is nan"):
        buckram.Simulation({"gravity": np.array([0, np.nan, 0]), "objects": []}, **CPU)
    with pytest.raises(TypeError, match=r"^objects\[0\]\.pin: .* slice"):
        buckram.Simulation({"objects": [{"pin": slice(2)}]}, **CPU)
