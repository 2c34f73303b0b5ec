"""Point caches and glTF, through the command line. The readers here follow the specifications."""

import json
import os
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

import buckram
from samples import ROOT

PROGRAM = Path(os.environ.get("BUCKRAM_PROGRAM", ROOT / "build/buckram")).resolve()
PNG = b"\x89PNG\r\n\x1a\n."
# A quad and a triangle, with a texture seam between them, a rod and a loose point.
SHIRT = b"""mtllib my cloth.mtl
v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv 3 3 3\nv 4 4 4
vt 0 0\nvt 0.5 0\nvt 0.5 0.25\nvt 0 0.25\nvt 0.75 1
g front "\\\xe4\xc3\xa4\nusemtl silk\nf 1/1 2/2 3/3 4/4
g sleeve\nusemtl wool\nf 2/-1 5/1 3/2
l 5 6
"""
MATERIALS = "newmtl silk\nKd 1 0.5 0\nd 0.5\nnewmtl wool\nmap_Kd -s 1 1 1 a knit.png\n"


def run(*words, code=0):
    done = subprocess.run([PROGRAM, *map(str, words)], capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done.stdout + done.stderr


def write_cache(path, frames):
    head = struct.pack("<12siiffi", b"POINTCACHE2", 1, frames.shape[1], 0, 1, len(frames))
    Path(path).write_bytes(head + frames.astype("<f4").tobytes())


def read_cache(path):
    data = Path(path).read_bytes()
    return np.frombuffer(data, "<f4", offset=32).reshape(-1, *struct.unpack("<i", data[16:20]), 3)


class Glb:
    def __init__(self, path):
        data = Path(path).read_bytes()
        magic, version, size, length, kind = struct.unpack_from("<4sIII4s", data)
        assert (magic, version, size, length % 4, kind) == (b"glTF", 2, len(data), 0, b"JSON")
        self.json, self.bytes = json.loads(data[20 : 20 + length].decode()), data[28 + length :]
        assert struct.unpack_from("<I4s", data, 20 + length) == (len(self.bytes), b"BIN\0")
        self.primitives = self.json["meshes"][0]["primitives"]

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self.bytes[view["byteOffset"] :][: view["byteLength"]]

    def array(self, index):
        about = self.json["accessors"][index]
        width = {"SCALAR": 1, "VEC2": 2, "VEC3": 3}[about["type"]]
        kind = {5125: "<u4", 5126: "<f4"}[about["componentType"]]
        view, count = self.view(about["bufferView"]), width * about["count"]
        values = np.frombuffer(view, kind, count, about["byteOffset"]).reshape(-1, width)
        if "min" in about:
            assert (about["min"], about["max"]) == (list(values.min(0)), list(values.max(0)))
        return values

    def corners(self, primitive, name, frame=0):
        values = self.array(primitive["attributes"][name])
        if "animations" in self.json and name != "TEXCOORD_0":
            targets = primitive["targets"]
            weights = self.array(self.json["animations"][0]["samplers"][0]["output"])
            for weight, target in zip(
                weights.reshape(-1, len(targets))[frame], targets, strict=True
            ):
                values = values + weight * self.array(target[name])
        return values[self.array(primitive["indices"]).ravel()]


@pytest.fixture
def frames(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("shirt.obj").write_bytes(SHIRT)
    Path("my cloth.mtl").write_text(MATERIALS)
    Path("a knit.png").write_bytes(PNG)
    start = np.array([line.split()[1:] for line in SHIRT.splitlines()[1:8]], float)
    moved = start + np.random.default_rng(1).integers(-8, 8, (4, 7, 3)) / 64
    write_cache("walk.pc2", moved)
    return moved


def test_gltf_holds_frames_texture_coordinates_groups_and_materials(frames):
    run("convert", "walk.pc2", "--mesh", "shirt.obj", "-o", "out.glb", "--frame-rate", 4)
    glb = Glb("out.glb")
    front, sleeve, rod, point = glb.primitives
    assert [each["mode"] for each in glb.primitives] == [4, 4, 1, 0]
    for frame, points in enumerate(frames):
        for each, corners in [(front, [0, 1, 2, 0, 2, 3]), (sleeve, [1, 4, 2]), (rod, [4, 5])]:
            assert np.array_equal(glb.corners(each, "POSITION", frame), points[corners])
        assert np.array_equal(glb.corners(point, "POSITION", frame), points[[6]])
        normal = np.cross(points[4] - points[1], points[2] - points[1])
        assert np.allclose(
            glb.corners(sleeve, "NORMAL", frame)[1], normal / np.linalg.norm(normal), atol=1e-6
        )
    times = glb.array(glb.json["animations"][0]["samplers"][0]["input"])
    assert times.ravel().tolist() == [0, 0.25, 0.5, 0.75]
    assert glb.corners(sleeve, "TEXCOORD_0").tolist() == [[0.75, 0], [0, 1], [0.5, 1]]
    assert front["extras"]["group"] == 'front "\\ää'
    silk, wool = (glb.json["materials"][each["material"]] for each in (front, sleeve))
    assert (silk["name"], wool["name"]) == ("silk", "wool")
    assert silk["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0.5, 0, 0.5]
    assert wool["pbrMetallicRoughness"]["baseColorTexture"] == {"index": 0}
    assert glb.view(glb.json["images"][0]["bufferView"]) == PNG
    run("convert", "shirt.obj", "-o", "still.glb")
    assert "animations" not in Glb("still.glb").json


def test_a_cache_gets_its_mesh_but_replaces_none(frames):
    run("convert", "walk.pc2", "--mesh", "shirt.obj", "-o", "out.pc2")
    assert np.array_equal(read_cache("out.pc2"), frames)
    assert b"f 2/-1 5/1 3/2" in Path("out.obj").read_bytes()
    Path("own.obj").write_text("v 0 0 0\n")
    assert "left as it is" in run("convert", "out.pc2", "-o", "own.pc2")
    assert Path("own.obj").read_text() == "v 0 0 0\n"
    Path("folder").mkdir()
    for k, points in enumerate(frames):
        buckram.write_mesh(f"folder/{k}.ply", points, like="out.obj")
    run("convert", "folder", "--mesh", "shirt.obj", "-o", "folder/all.pc2")
    assert not Path("folder/all.obj").exists()
    assert np.array_equal(read_cache("folder/all.pc2"), frames)


def test_caches_are_detected_as_their_frames_are(frames):
    Path("dart.obj").write_text("v 0 0 0\n")
    dart = np.array([[[0.25, 0.625, z]] for z in (1, -1, -2, 1)])
    write_cache("throw.pc2", dart)
    for name, all_points, like in [("a", frames, "shirt.obj"), ("b", dart, "dart.obj")]:
        Path(name).mkdir()
        for k, points in enumerate(all_points):
            buckram.write_mesh(f"{name}/{k}.ply", points.astype(np.float32), like=like)

    def steps(*words):
        lines = run("detect", "--json", "--backend", "cpu", *words).splitlines()
        return [(step["vertex_face"], step["digest"]) for step in map(json.loads, lines)]

    body = "--obstacle", "throw.pc2", "--obstacle-mesh", "dart.obj"
    found = steps("walk.pc2", "--mesh", "shirt.obj", *body)
    assert found == steps("a", "--obstacle", "b")
    assert [count for count, _ in found] == [1, 0, 1]


def test_dent_takes_its_frames_from_a_cache(frames):
    Path("ball.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    ball = np.array([[[0, 0, z], [1, 0, z], [0, 1, z]] for z in (3.0, 2.0)])
    write_cache("fall.pc2", ball)
    objects = [{"mesh": "shirt.obj"}, {"mesh": "ball.obj", "frames": "fall.pc2"}]
    Path("dent.json").write_text(json.dumps({"objects": objects}))
    run("dent", "dent.json", "-o", "dents", "--backend", "cpu")
    dents = [buckram.read_mesh(path).positions[7:] for path in sorted(Path("dents").iterdir())]
    assert np.array_equal(dents, ball)


def test_an_obstacle_follows_a_cache(frames):
    def simulate(cache, code):
        body = {"kind": "obstacle", "sequence": cache, "mesh": "shirt.obj"}
        rag = {"kind": "cloth", "mesh": "rag.obj"}
        Path("scene.json").write_text(json.dumps({"frames": 3, "objects": [body, rag]}))
        words = "-o", "run", "--backend", "cpu", "--export", "pc2"
        return run("simulate", "scene.json", *words, code=code)

    Path("rag.obj").write_text("v 0 0 9\nv 1 0 9\nv 0 1 9\nf 1 2 3\n")
    write_cache("few.pc2", frames[:, :5])
    assert "has 5 vertices, but its mesh" in simulate("few.pc2", 2)
    simulate("walk.pc2", 0)
    assert np.allclose(read_cache("run/objects/obstacle.pc2"), frames, rtol=0, atol=1e-9)
    assert b"usemtl wool" in Path("run/objects/obstacle.obj").read_bytes()
    assert "overwrite an input" in simulate("run/objects/obstacle.pc2", 2)


def test_bad_caches_are_refused_with_their_cause(frames):
    whole = Path("walk.pc2").read_bytes()
    write_cache("few.pc2", frames[:, :5])
    write_cache("short.pc2", frames[:3])
    write_cache("nan.pc2", np.where(frames > 3.5, np.nan, frames))
    for name, data in [("cut", whole[:-1]), ("long", whole + b"."), ("other", b"." + whole[1:])]:
        Path(f"{name}.pc2").write_bytes(data)
    for name, cause in [
        ("few", "has 5 vertices, but its mesh shirt.obj has 7"),
        ("cut", "truncated"),
        ("long", "too long"),
        ("other", "not a PC2"),
        ("nan", "frame 0, vertex 6: x is NaN"),
    ]:
        assert cause in run("convert", f"{name}.pc2", "--mesh", "shirt.obj", "-o", "o.glb", code=2)
    assert not Path("o.glb").exists()
    assert "--mesh" in run("detect", "walk.pc2", code=2)
    step = "detect", "walk.pc2", "--mesh", "shirt.obj", "--obstacle-mesh", "shirt.obj"
    assert "has 3 frames" in run(*step, "--obstacle", "short.pc2", code=2)
    assert "for each --obstacle that is a .pc2" in run(*step, code=2)
    write_cache("shirt.pc2", frames[:1])
    assert "overwrite an input" in run("convert", "shirt.pc2", "-o", "shirt.obj", code=2)


def layers(count, gap, seed):
    """Turned sheets, each a gap above the last, and a way to tilt and move them all."""
    rng = np.random.default_rng(seed)
    x, y = np.mgrid[:5, :5].reshape(2, -1) / 8 - 0.25
    cells = np.arange(25).reshape(5, 5)[:4, :4].reshape(-1, 1, 1)
    faces = (cells + np.array([[0, 5, 6], [0, 6, 1]])).reshape(-1, 3)
    sheets = [
        np.c_[x * np.cos(a) - y * np.sin(a), x * np.sin(a) + y * np.cos(a), 0 * x + k * gap]
        for k, a in enumerate(rng.random(count))
    ]
    turn = np.linalg.qr(rng.normal(size=(3, 3)))[0]
    return np.concatenate(sheets) @ turn, np.concatenate([faces + 25 * k for k in range(count)])


def read_floats(name, faces, frame):
    if str(name).endswith(".pc2"):
        return read_cache(name)[frame]
    glb, points = Glb(name), np.empty((faces.max() + 1, 3), np.float32)
    points[faces.ravel()] = glb.corners(glb.primitives[0], "POSITION", frame)
    return points


def pairs_in(points, faces):
    apart = np.random.default_rng(1).random(points.shape)
    scene = buckram.Scene(apart, faces, backend="cpu", threads=1)
    return {*map(tuple, scene.intersections(points).pairs)}


def write_frames(folder, frames, faces):
    Path(folder).mkdir()
    for k, points in enumerate(frames):
        buckram.write_mesh(f"{folder}/{k}.ply", points, faces)


@pytest.mark.parametrize("name", ["a.pc2", "a.glb"])
@pytest.mark.parametrize(("count", "scale"), [(2, 1), (8, 1000), (3, 0.01)])
def test_rounding_adds_no_intersection(tmp_path, name, count, scale):
    points, faces = layers(count, 1e-12, count)
    # A dart goes through all layers, which is not for a conversion to mend.
    dart = np.random.default_rng(1).normal(size=(3, 3))
    faces = np.r_[faces, [len(points) + np.arange(3)]]
    frames = [scale * (np.r_[points, dart - dart.mean(0) + 0.03] + shift) for shift in (7, 0, -1)]
    write_frames(tmp_path / "in", frames, faces)
    assert "floats" not in run("convert", tmp_path / "in", "-o", tmp_path / name)
    for k, exact in enumerate(frames):
        read, known = read_floats(tmp_path / name, faces, k), pairs_in(exact, faces)
        assert known and pairs_in(exact.astype(np.float32), faces) > known
        assert pairs_in(read, faces) == known
        assert np.abs(read - exact).max() < 1e-6 * count * 7 * scale


def test_what_floats_cannot_hold_is_reported(tmp_path):
    points, faces = layers(2, 1e-3, 1)
    write_frames(tmp_path / "in", [points, points + 1e6], faces)
    said = run("convert", tmp_path / "in", "-o", tmp_path / "a.pc2")
    assert "in 1 of the frames, first in frame 1" in said


@pytest.mark.parametrize("name", ["a.pc2", "a.glb"])
def test_a_repair_is_clean_as_it_is_read(tmp_path, name):
    points, faces = layers(3, 0.01, 2)
    sheets, floor, own = points[25:], points[:25], faces[32:] - 25
    down = points[:25].mean(0) - points[25:50].mean(0)
    shifts = np.outer([0, 1, 2, 3], [1, 1, 1]) / 4
    write_frames(tmp_path / "in", [sheets + 3 * k * down - x for k, x in enumerate(shifts)], own)
    write_frames(tmp_path / "floor", [4 * floor - x for x in shifts], faces[:32])
    words = "--obstacle", tmp_path / "floor", "--backend", "cpu", "-o", tmp_path / name
    run("resolve", tmp_path / "in", *words)
    for k, x in enumerate(shifts):
        assert not pairs_in(np.r_[4 * floor - x, read_floats(tmp_path / name, own, k)], faces)


def test_a_repaired_cache_has_a_mesh_and_the_times_of_its_input(frames):
    whole = bytearray(Path("walk.pc2").read_bytes())
    whole[20:28] = struct.pack("<ff", 1001, 0.5)
    Path("walk.pc2").write_bytes(whole)
    for command in ("convert", "resolve"):
        run(command, "walk.pc2", "--mesh", "shirt.obj", "-o", f"{command}.pc2")
        assert Path(f"{command}.pc2").read_bytes()[:32] == whole[:32]
        assert b"usemtl wool" in Path(f"{command}.obj").read_bytes()


def test_a_repair_says_what_its_folder_will_not_be(frames):
    repair = "resolve", "walk.pc2", "--mesh", "shirt.obj", "--backend", "cpu", "-o"
    assert "a folder, a .pc2 or a .glb" in run(*repair, "out.USD", code=2)
    assert "other meshes" not in run(*repair, "take.2")
    write_cache("walk.pc2", frames[:2])
    assert "2 other meshes" in run(*repair, "take.2")
    assert "into one mesh" in run("resolve", "take.2", "take.2", "-o", "both", code=2)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_materials_as_windows_programs_write_them(frames, encoding):
    shirt = SHIRT.replace(b"silk", b"Material #25").replace(b"wool", b"Material #26 # knit")
    Path("shirt.obj").write_bytes(shirt)
    text = "newmtl Material #25\r\nKd 1 0 0 # red\r\nnewmtl Material #26\r\n"
    Path("my cloth.mtl").write_text(text + "map_Kd C:\\Users\\Zoë\\a knit.png", encoding)
    run("convert", "shirt.obj", "-o", "out.glb")
    glb = Glb("out.glb")
    red, knit = glb.json["materials"]
    assert (red["name"], knit["name"]) == ("Material #25", "Material #26")
    assert red["pbrMetallicRoughness"]["baseColorFactor"] == [1, 0, 0, 1]
    assert glb.view(glb.json["images"][0]["bufferView"]) == PNG


@pytest.mark.parametrize("form", ["pc2", "glb"])
def test_an_export_moves_only_cloth_apart(tmp_path, monkeypatch, form):
    monkeypatch.chdir(tmp_path)
    points, faces = layers(2, 0.1, 3)
    for name, part in [("floor", points[:25]), ("rag", points[25:])]:
        buckram.write_mesh(f"{name}.ply", part, faces[:32])
    objects = [
        {"kind": "obstacle", "name": "floor", "mesh": "floor.ply"},
        {"kind": "cloth", "name": "rag", "mesh": "rag.ply"},
    ]
    Path("scene.json").write_text(json.dumps({"frames": 1, "objects": objects}))
    simulate = "simulate", "scene.json", "-o", "run", "--backend", "cpu"
    run(*simulate)
    pressed = layers(2, 1e-12, 3)[0] + 0.5
    buckram.write_mesh("run/frame_0001.ply", pressed, faces)
    run(*simulate, "--resume", "--export", form)
    floor, rag = (read_floats(f"run/objects/{x}.{form}", faces[:32], 1) for x in ("floor", "rag"))
    assert pairs_in(pressed.astype(np.float32), faces) and not pairs_in(np.r_[floor, rag], faces)
    if form == "pc2":
        assert np.array_equal(floor, pressed[:25].astype(np.float32))
        assert np.array_equal(read_cache("run/frames.pc2")[1], np.r_[floor, rag])


def test_a_run_exports_each_object_with_its_look(frames):
    Path("shirt.obj").write_bytes(
        SHIRT.replace(b"v 3 3 3\nv 4 4 4\n", b"").replace(b"l 5 6\n", b"")
    )
    copies = {"count": 2, "offset": [0, 0, 1]}
    objects = [
        {"kind": "obstacle", "mesh": "shirt.obj", "translate": [0, -9, 0]},
        {"kind": "cloth", "name": "../a", "mesh": "shirt.obj", "copies": copies},
    ]
    Path("scene.json").write_text(json.dumps({"frames": 2, "objects": objects}))
    simulate = "simulate", "scene.json", "-o", "run", "--backend", "cpu", "--export"
    for form in ("obj", "pc2", "glb"):
        run(*simulate, form)
    whole = np.array([buckram.read_mesh(f"run/frame_000{k}.ply").positions for k in range(3)])
    for k, name in enumerate(["obstacle", "___a.1", "___a.2"]):
        own, stem = whole[:, 5 * k : 5 * k + 5], f"run/objects/{name}"
        assert np.array_equal(buckram.read_mesh(f"{stem}/frame_0002.obj").positions, own[2])
        assert b"mtllib ../../../my cloth.mtl" in Path(f"{stem}/frame_0002.obj").read_bytes()
        assert np.array_equal(read_cache(f"{stem}.pc2"), own.astype(np.float32))
        assert b"usemtl wool" in Path(f"{stem}.obj").read_bytes()
        glb = Glb(f"{stem}.glb")
        assert np.allclose(glb.corners(glb.primitives[1], "POSITION", 2), own[2, [1, 4, 2]])
    run("convert", "run", "-o", "all.glb")
    times = [Glb(path).json["accessors"][-2]["max"] for path in ("all.glb", f"{stem}.glb")]
    assert times[0] == times[1] == [np.float32(2 / 30)]
    run(*simulate, "obj", "--overwrite", "--frames", 1)
    assert len(list(Path("run/objects/obstacle").iterdir())) == 2
    objects[0]["mesh"] = "run/objects/obstacle.obj"
    Path("scene.json").write_text(json.dumps({"frames": 2, "objects": objects}))
    assert "overwrite an input" in run(*simulate, "pc2", "--overwrite", code=2)
