"""VTK's own reader judges the files that the command line writes for ParaView."""

import csv
import os
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

import buckram
from samples import ROOT

STEP = [ROOT / "data/twist" / name for name in ("t0.ply", "t1.ply")]
PROGRAM = Path(os.environ.get("BUCKRAM_PROGRAM", ROOT / "build/buckram")).resolve()


def read_vtp(path):
    reader, complaints = vtkXMLPolyDataReader(), []
    for event in ("ErrorEvent", "WarningEvent"):
        reader.AddObserver(event, lambda _, name: complaints.append(name))
    reader.SetFileName(str(path))
    reader.Update()
    assert not complaints
    ElementTree.parse(path)
    return reader.GetOutput()


def read_pvd(path):
    frames = ElementTree.parse(path).getroot().findall("Collection/DataSet")
    return [(float(f.get("timestep")), read_vtp(path.parent / f.get("file"))) for f in frames]


def points(data):
    return vtk_to_numpy(data.GetPoints().GetData())


def cells(array):
    return vtk_to_numpy(array.GetConnectivityArray()).tolist()


def field(data, name):
    return vtk_to_numpy(data.GetPointData().GetArray(name))


def column(path, name):
    with path.open() as table:
        return np.array([float(row[name]) for row in csv.DictReader(table)])


def positions(path):
    return buckram.read_mesh(path).positions


def convert(*arguments):
    subprocess.run([PROGRAM, "convert", *arguments], check=True, stdout=subprocess.DEVNULL)


def test_a_resolution_shows_times_zones_and_corrections(program, tmp_path):
    program("detect", *STEP, "--safe-times", tmp_path / "times.csv")
    program("resolve", *STEP, "-o", tmp_path / "out.ply", "--zones", tmp_path / "zones.csv")
    program("resolve", *STEP, "-o", tmp_path / "out.vtp")
    data, resolved = read_vtp(tmp_path / "out.vtp"), positions(tmp_path / "out.ply")
    assert np.array_equal(points(data), resolved)
    assert cells(data.GetPolys()) == buckram.read_mesh(STEP[0]).faces.ravel().tolist()
    assert np.array_equal(field(data, "toi"), column(tmp_path / "times.csv", "toi"))
    assert np.array_equal(field(data, "zone"), column(tmp_path / "zones.csv", "zone"))
    assert np.array_equal(field(data, "correction"), resolved - positions(STEP[1]))
    assert field(data, "toi").min() < 1 and field(data, "zone").min() == -1
    assert field(data, "correction").any()


def test_rods_and_points_are_cells_and_obstacles_are_left_out(program, tmp_path):
    for name, z in ("t0.obj", 1), ("t1.obj", -3):
        (tmp_path / name).write_text(f"v .2 .2 {z}\nv 5 0 0\nv 6 0 0\nl 2 3\n")
    (tmp_path / "floor.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    step = [tmp_path / "t0.obj", tmp_path / "t1.obj", "--obstacle", tmp_path / "floor.obj"]
    for command in "detect", "resolve":
        program(command, *step, "-o", tmp_path / "out.vtp")
        data = read_vtp(tmp_path / "out.vtp")
        assert (cells(data.GetVerts()), cells(data.GetLines())) == ([0], [1, 2])
        assert data.GetNumberOfPolys() == 0
        assert field(data, "toi") == pytest.approx([0.25, 1, 1])


def test_a_detection_of_many_frames_is_a_collection_under_any_name(program, tmp_path):
    path = tmp_path / "a&b <\"c\"> 'é' %s.pvd"
    program("detect", *STEP, STEP[1], "-o", path, "--frame-rate", 4)
    times, frames = zip(*read_pvd(path), strict=True)
    assert times == (0, 0.25, 0.5)
    for frame, source in zip(frames, [*STEP, STEP[1]], strict=True):
        assert np.array_equal(points(frame), positions(source))
    assert [field(frame, "toi").min() < 1 for frame in frames] == [False, True, False]
    assert np.array_equal(field(frames[1], "motion"), points(frames[1]) - points(frames[0]))


def test_a_simulation_exports_all_its_frames(program, tmp_path):
    run = ["simulate", "pinned-cloth", "-o", tmp_path, "--resolution", 5]
    program(*run, "--frames", 1)
    last = program(*run, "--frames", 2, "--export", "pvd")
    expected = [positions(tmp_path / f"frame_{i:04}.ply") for i in range(3)]
    times, frames = zip(*read_pvd(tmp_path / "frames.pvd"), strict=True)
    assert times[-1] == pytest.approx(last["time"])
    assert np.array_equal([points(frame) for frame in frames], expected)

    program(*run, "--frames", 2, "--export", "pc2")
    cache = (tmp_path / "frames.pc2").read_bytes()
    assert struct.unpack_from("<12siiffi", cache) == (b"POINTCACHE2\0", 1, 25, 0, 1, 3)
    assert cache[32:] == np.array(expected, "<f4").tobytes()
    convert(tmp_path, "-o", tmp_path / "again.pc2")
    assert (tmp_path / "again.pc2").read_bytes() == cache


@pytest.mark.parametrize("count", [1, 2, 3, 64])
def test_floats_stay_floats_at_every_padding_of_base64(tmp_path, count):
    given = np.arange(3 * count, dtype="<f4").reshape(-1, 3) / 7
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {count}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz") + "end_header\n"
    (tmp_path / "in.ply").write_bytes(header.encode() + given.tobytes())
    convert(tmp_path / "in.ply", "-o", tmp_path / "out.vtp")
    data = read_vtp(tmp_path / "out.vtp")
    assert points(data).tobytes() == given.tobytes()
    assert cells(data.GetVerts()) == list(range(count))
