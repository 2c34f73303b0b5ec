"""The package gives the command line's bytes."""

import numpy as np
import pytest

import buckram
from samples import CPU, FLOOR, ROOT, same_bytes, scene, scene_of, swapping_sheets

TWIST = [ROOT / "data/twist/t0.ply", ROOT / "data/twist/t1.ply"]


def test_pairs(program, twist, tmp_path):
    report = program("detect", *TWIST, "--pairs", tmp_path / "pairs.csv")
    table = np.loadtxt(tmp_path / "pairs.csv", delimiter=",", skiprows=1, usecols=range(1, 20))
    hits = scene_of(twist[0]).detect(*twist, contacts=True)
    assert len(hits.vertex_face) == report["vertex_face"] > 0
    assert hits.earliest_toi == report["earliest_toi"]
    assert np.array_equal(np.vstack([hits.vertex_face, hits.edge_edge]), table[:, :4])
    assert np.array_equal(np.hstack([hits.vertex_face_toi, hits.edge_edge_toi]), table[:, 4])
    contacts = hits.contacts
    assert np.array_equal(contacts.faces, table[:, 6])
    geometry = np.hstack([contacts.points, contacts.normals, contacts.weights])
    assert np.array_equal(geometry, table[:, 9:])


def test_resolved_file(program, twist, tmp_path):
    report = program("resolve", *TWIST, "-o", tmp_path / "program.ply")
    result = scene_of(twist[0]).resolve(*twist)
    buckram.write_mesh(tmp_path / "python.ply", result.positions, twist[0].faces)
    assert (tmp_path / "python.ply").read_bytes() == (tmp_path / "program.ply").read_bytes()
    for key in ("ending", "rounds", "sweeps", "moved_vertices", "rigid_vertices", "capped"):
        assert getattr(result, key) == report[key]
    assert result.zones.max() + 1 == report["zones"]


@pytest.mark.parametrize(("scalar", "solver"), [(np.float32, "jacobi"), (np.float64, "cg")])
def test_options_and_a_moving_obstacle(program, tmp_path, monkeypatch, scalar, solver):
    monkeypatch.chdir(tmp_path)
    x0, x1, faces = swapping_sheets(6)
    x0, x1 = x0.astype(scalar), x1.astype(scalar)
    floors = [(FLOOR[0] + [0, 0, z]).astype(scalar) for z in (-0.1, 0.06)]
    masses = 1 + np.arange(len(x0)) % 3
    for k in range(2):
        buckram.write_mesh(f"t{k}.ply", (x0, x1)[k], faces)
        buckram.write_mesh(f"o{k}.ply", floors[k], FLOOR[1])
    np.savetxt("masses.txt", masses)
    np.savetxt("pins.txt", [0], "%d")
    options = "--mass masses.txt --pin pins.txt --obstacle o0.ply,o1.ply --thickness 0.001"
    options += f" --friction 0.3 --solver {solver} -o out.ply"
    program("resolve", "t0.ply", "t1.ply", *options.split())

    subject = scene(x0, faces, masses=masses, pinned=[0], obstacles=[(floors[0], FLOOR[1])])
    result = subject.resolve(
        x0, x1, obstacles=[floors], thickness=1e-3, friction=0.3, solver=solver
    )
    assert same_bytes(result.positions, buckram.read_mesh("out.ply").positions)
    assert result.positions.dtype == scalar


def test_simulated_frames(program, tmp_path):
    path = ROOT / "data/scenes/drape.json"
    program("simulate", path, "-o", tmp_path / "run", "--frames", 2, "--resolution", 6)
    simulation = buckram.Simulation(path, resolution=6, **CPU)
    simulation.advance()
    written = buckram.read_mesh(tmp_path / "run/frame_0002.ply")
    assert same_bytes(simulation.advance().positions, written.positions)
    assert same_bytes(simulation.faces, written.faces)
