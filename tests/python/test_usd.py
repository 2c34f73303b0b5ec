"""These need usd-core, which CI does not install."""

import numpy as np
import pytest

import buckram

pytest.importorskip("pxr.Usd")

ARROW = """#usda 1.0
(
    startTimeCode = 10
    endTimeCode = 14
    timeCodesPerSecond = 60
    framesPerSecond = 30
)
def Xform "rig" {
    double3 xformOp:translate.timeSamples = {10: (0, 0, 0), 14: (0, 0, 2)}
    uniform token[] xformOpOrder = ["xformOp:translate"]
    def Mesh "arrow" {
        point3f[] points = [(0, 0, 0), (2, 1, 0), (4, 0, 0), (2, 3, 0)]
        int[] faceVertexCounts = [4]
        int[] faceVertexIndices = [0, 1, 2, 3]
        texCoord2f[] primvars:st = [(0, 0), (2, 1), (4, 0), (2, 3)] (interpolation = "vertex")
    }
    def Mesh "other" {}
}
"""
FACES = [[0, 1, 2], [3, 4, 5]]


@pytest.mark.parametrize("name", ["1 a.usda", "a.usdc"])
def test_frames_and_texture_coordinates_come_back(tmp_path, name):
    for seed in (1, 2):
        frames = np.random.default_rng(seed).random((3, 6, 3), np.float32)
        uv = np.random.default_rng(seed).random((2, 3, 2), np.float32)
        buckram.write_usd(tmp_path / name, iter(frames), FACES, uv=uv, frame_rate=25)
        mesh = buckram.read_usd(tmp_path / name)
        assert np.array_equal(mesh.frames, frames) and np.array_equal(mesh.uv, uv)
        assert (mesh.faces.tolist(), mesh.frame_rate) == (FACES, 25)
    with pytest.raises(ValueError, match="frame 1 has 5 points"):
        buckram.write_usd(tmp_path / name, [frames[0], frames[1][:5]], FACES)
    assert len(buckram.read_usd(tmp_path / name).frames) == 3


def test_transforms_apply_and_concave_polygons_do_not_fold(tmp_path):
    (tmp_path / "a.usda").write_text(ARROW)
    with pytest.raises(ValueError, match="/rig/arrow, /rig/other"):
        buckram.read_usd(tmp_path / "a.usda")
    mesh = buckram.read_usd(tmp_path / "a.usda", "arrow")
    assert mesh.frames[:, 0, 2].tolist() == [0, 1, 2]
    a, b, c = mesh.frames[0][mesh.faces.T]
    assert np.cross(b - a, c - a)[:, 2].tolist() == [4, 4]
    assert np.array_equal(mesh.uv, mesh.frames[0][mesh.faces][..., :2])


def test_rounding_adds_no_intersection(tmp_path):
    frame = np.array([[0, 0, 1], [1, 0, 1], [0, 1, 1], [0.2, 0.2, 1 + 1e-12], [0, 0, 9], [1, 0, 9]])
    buckram.write_usd(tmp_path / "a.usd", [frame], FACES)
    read = buckram.read_usd(tmp_path / "a.usd").frames[0]
    assert read[3, 2] > read[:3, 2].max() and np.abs(read - frame).max() < 1e-6
    with pytest.warns(buckram.BuckramWarning, match="first in frame 1"):
        buckram.write_usd(tmp_path / "a.usd", [frame, frame + np.array([1e9, 1e9, 0])], FACES)


def test_a_stage_keeps_its_up_axis_and_unit(tmp_path):
    frames = np.random.default_rng(1).random((1, 6, 3), np.float32)
    buckram.write_usd(tmp_path / "a.usd", frames, FACES, up_axis="Z", meters_per_unit=0.01)
    mesh = buckram.read_usd(tmp_path / "a.usd")
    assert (mesh.up_axis, mesh.meters_per_unit) == ("Z", 0.01)
    assert np.array_equal(mesh.frames, frames)
