"""Mesh files, and the meshes of other packages."""

import subprocess
import sys

import numpy as np
import pytest
import pyvista
import trimesh

import buckram
from samples import CPU, FACES, FLOOR, X0, X1, same_bytes, scene, scene_of


@pytest.mark.parametrize(("name", "scalar"), [("é.ply", "f4"), ("a.ply", "f8"), ("a.obj", "f8")])
def test_files_read_back(tmp_path, name, scalar):
    positions = (X0 / 3).astype(scalar)
    buckram.write_mesh(tmp_path / name, np.asfortranarray(positions), FACES, [[2, 3]])
    mesh = buckram.read_mesh(str(tmp_path / name))
    assert same_bytes(mesh.positions, positions)
    assert (mesh.faces.tolist(), mesh.edges.tolist()) == ([[0, 1, 2]], [[2, 3]])


def test_a_flawed_file_reads_with_one_warning(tmp_path):
    path = tmp_path / "dress.obj"
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nseam 2\nstitch 1 2\nf 1 2 3\n")
    with pytest.warns(buckram.BuckramWarning, match="dress.obj:4: 'seam'") as caught:
        assert buckram.read_mesh(path).faces.tolist() == [[0, 1, 2]]
    assert [warning.filename for warning in caught] == [__file__]


def test_an_obj_keeps_what_its_model_has(tmp_path):
    model, moved = tmp_path / "model.obj", tmp_path / "moved.obj"
    model.write_text("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\ng silk\nf 1/1 2/1 3/1 4/1\n")
    positions = buckram.read_mesh(model).positions + 1
    buckram.write_mesh(moved, positions, like=model)
    assert same_bytes(buckram.read_mesh(moved).positions, positions)
    assert {"g silk", "f 1/1 2/1 3/1 4/1"} <= set(moved.read_text().splitlines())
    with pytest.raises(ValueError, match="3"):
        buckram.write_mesh(moved, positions[:3], like=model)


def test_bad_files(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.ply"):
        buckram.read_mesh(tmp_path / "absent.ply")
    (tmp_path / "bad.obj").write_text("v 0 0 0\nf 1 2 3\n")
    with pytest.raises(ValueError, match=r"bad\.obj"):
        buckram.read_mesh(tmp_path / "bad.obj")
    with pytest.raises(ValueError, match="null character"):
        buckram.write_mesh(f"{tmp_path}/a.ply\0.obj", X0, FACES)
    with pytest.raises(OSError, match="absent"):
        buckram.write_mesh(tmp_path / "absent/a.ply", X0, FACES)


@pytest.mark.parametrize(
    "make",
    [
        lambda x, faces: trimesh.Trimesh(x, faces, process=False),
        pyvista.PolyData.from_regular_faces,
        buckram.Mesh,
    ],
)
def test_foreign_meshes_give_the_bytes_of_arrays(make):
    floor = FLOOR[0] - [0, 0, 0.2]
    expected = scene(obstacles=[(floor, FACES)]).resolve(X0, X1).positions
    start, end = make(X0, FACES), make(X1, FACES)
    result = scene_of(start, obstacles=[make(floor, FACES)]).resolve(start, end)
    assert same_bytes(result.positions, expected)


def test_pyvista_polygons_strips_and_lines(tmp_path):
    points = np.array([[x, y, 0] for y in range(6) for x in range(2)], np.float32)
    cells = {"faces": [4, 0, 1, 3, 2], "strips": [4, 2, 3, 4, 5], "lines": [3, 6, 7, 8, 2, 9, 10]}
    buckram.write_mesh(tmp_path / "a.ply", pyvista.PolyData(points, **cells))
    mesh = buckram.read_mesh(tmp_path / "a.ply")
    assert same_bytes(mesh.positions, points)
    assert len(mesh.faces) == 4
    assert mesh.edges.tolist() == [[6, 7], [7, 8], [9, 10]]


def test_a_pyvista_grid_keeps_its_numbering(tmp_path):
    points = np.array([[x, y, 0.0] for y in range(3) for x in range(2)])
    kinds = [pyvista.CellType.TRIANGLE, pyvista.CellType.LINE, pyvista.CellType.LINE]
    grid = pyvista.UnstructuredGrid([3, 5, 3, 4, 2, 2, 0, 2, 0, 1], kinds, points)
    grid["mine"] = np.arange(6)
    buckram.write_mesh(tmp_path / "a.ply", grid)
    mesh = buckram.read_mesh(tmp_path / "a.ply")
    assert same_bytes(mesh.positions, points)
    assert (mesh.faces.tolist(), mesh.edges.tolist()) == ([[5, 3, 4]], [[2, 0], [0, 1]])
    assert grid.array_names == ["mine"]


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (lambda: pyvista.ImageData(dimensions=(3, 3, 3)), "extract_surface"),
        (lambda: pyvista.MultiBlock([pyvista.Plane()]), "combine"),
        (lambda: trimesh.Scene([trimesh.creation.box()]), "to_mesh"),
    ],
)
def test_volumes_and_collections_are_refused(make, advice):
    with pytest.raises(TypeError, match=advice):
        buckram.Scene(make(), **CPU)


def test_neither_package_is_imported():
    code = "import buckram, sys; print({'trimesh', 'pyvista'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
