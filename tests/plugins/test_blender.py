"""Installs the extension from its zip into the `bpy` module, and uses it, for `./dev blender`.

It takes the zip from $BUCKRAM_EXTENSION, and the program to compare with from $BUCKRAM_PROGRAM.
"""

import importlib
import os
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

# The user's own extensions and settings stay out of it.
SETTINGS = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = SETTINGS.name

import bpy  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
ARCHIVE = Path(os.environ["BUCKRAM_EXTENSION"]).resolve()
PROGRAM = Path(os.environ["BUCKRAM_PROGRAM"]).resolve()
GARMENT = ROOT.parent / "shared/garment"
MODULE = "bl_ext.user_default.buckram"
FRAMES = range(3, 12)
GROUP = "Buckram collisions"
FINISHED = {"FINISHED"}
buckram = None


@pytest.fixture(scope="module", autouse=True)
def extension():
    global buckram
    assert importlib.util.find_spec("buckram") is None
    install = bpy.ops.extensions.package_install_files
    assert install(filepath=str(ARCHIVE), repo="user_default", enable_on_install=True) == FINISHED
    buckram = importlib.import_module("buckram")
    assert Path(buckram.__file__).is_relative_to(SETTINGS.name)
    yield
    bpy.ops.preferences.addon_disable(module=MODULE)
    assert not hasattr(bpy.types.Scene, "buckram")


@pytest.fixture(autouse=True)
def empty_file():
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.context.preferences.edit.keyframe_new_interpolation_type = "LINEAR"
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = FRAMES[0], FRAMES[-1]


def animate(owner, name, first, last):
    for frame, value in ((FRAMES[0], first), (FRAMES[-1], last)):
        setattr(owner, name, value)
        owner.keyframe_insert(name, frame=frame)


def select(cloth, *bodies):
    for other in bpy.data.objects:
        other.select_set(other in (cloth, *bodies))
    bpy.context.view_layer.objects.active = cloth


def add_mesh(name, positions, faces):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(positions).tolist(), [], [list(map(int, face)) for face in faces])
    made = bpy.data.objects.new(name, mesh)
    bpy.context.collection.objects.link(made)
    return made


def sheet_and_ball():
    """The sheet's parent sinks, and the ball rises until its cap is 0.06 through the sheet."""
    bpy.ops.object.empty_add()
    parent = bpy.context.object
    animate(parent, "location", (0, 0, 0.56), (0, 0, 0.48))
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=2, radius=1)
    ball = bpy.context.object
    ball.scale = (0.5, 0.5, 0.5)
    animate(ball, "location", (0.03, 0.02, 0), (0.03, 0.02, 0.04))
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=12, y_subdivisions=12, size=2)
    sheet = bpy.context.object
    sheet.parent = parent
    sheet.vertex_groups.new(name="Mine").add([1, 2], 0.5, "REPLACE")
    sheet.data.materials.append(bpy.data.materials.new("Silk"))
    sheet.shape_key_add(name="Basis")
    select(sheet, ball)
    bpy.context.scene.frame_set(5)
    return sheet, ball


def shown(target, frame=None):
    """What Blender draws, read without the extension's code."""
    if frame is not None:
        bpy.context.scene.frame_set(frame)
    evaluated = target.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh, matrix = evaluated.data, np.array(evaluated.matrix_world)
    positions = np.empty((len(mesh.vertices), 3), np.float32)
    faces = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.vertices.foreach_get("co", positions.ravel())
    mesh.loop_triangles.foreach_get("vertices", faces.ravel())
    if (matrix != np.eye(4)).any():
        positions = (positions @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32)
    return buckram.Mesh(positions, faces)


def intersections(cloth, body, frames=FRAMES):
    poses = [(shown(cloth, frame), shown(body)) for frame in frames]
    return sum(len(buckram.Scene(x, obstacles=[o]).intersections(x)) for x, o in poses)


def made_from(source, suffix):
    return bpy.data.objects[f"{source.name}.{suffix}"]


def members(target, name):
    index = target.vertex_groups[name].index
    return [v for v in target.data.vertices if any(g.group == index for g in v.groups)]


def contents():
    """The names of all data in the file, and the frame."""
    kinds = ("objects", "meshes", "curves", "shape_keys", "actions", "materials")
    return [
        sorted(getattr(bpy.data, kind).keys()) for kind in kinds
    ], bpy.context.scene.frame_current


def write_cache(path, frames):
    frames = np.asarray(frames, "<f4")
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, frames.shape[1], 0, 1, len(frames))
    path.write_bytes(header + frames.tobytes())
    return path


def read_cache(path):
    data = path.read_bytes()
    return np.frombuffer(data, "<f4", offset=32).reshape(-1, *struct.unpack_from("<i", data, 16), 3)


def add_cached(name, frames, faces, folder):
    made = add_mesh(name, frames[0], faces)
    cache = made.modifiers.new("Cache", "MESH_CACHE")
    cache.cache_format, cache.filepath = "PC2", str(write_cache(folder / f"{name}.pc2", frames))
    cache.frame_start = bpy.context.scene.frame_start
    return made


def check_the_programs_bytes(cloth_folder, body_folder, folder, thickness):
    scene, made = bpy.context.scene, []
    for name, source in (("cloth", cloth_folder), ("body", body_folder)):
        meshes = [buckram.read_mesh(path) for path in sorted(source.glob("*.ply"))]
        frames = np.array([mesh.positions for mesh in meshes], np.float32)
        buckram.write_mesh(folder / f"{name}.ply", frames[0], meshes[0].faces)
        made.append(add_cached(name, frames, meshes[0].faces, folder))
    scene.frame_end = scene.frame_start + len(frames) - 1
    arguments = "cloth.pc2 --mesh cloth.ply --obstacle body.pc2 --obstacle-mesh body.ply -o out.pc2"
    command = [PROGRAM, "resolve", *arguments.split(), "--thickness", str(thickness)]
    assert subprocess.run(command, cwd=folder).returncode in (0, 3)
    expected = read_cache(folder / "out.pc2")
    assert len(expected) == len(frames) and (expected != read_cache(folder / "cloth.pc2")).any()

    select(*made)
    assert bpy.ops.object.buckram_repair(thickness=thickness) == FINISHED
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "repaired.blend"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    for frame, positions in enumerate(expected, bpy.context.scene.frame_start):
        played = shown(bpy.data.objects["cloth.repaired"], frame).positions
        assert played.tobytes() == positions.tobytes(), frame


def test_the_manifest_is_valid():
    tool = Path(sys.modules["bl_pkg"].__file__).parent / "cli/blender_ext.py"
    subprocess.run([sys.executable, tool, "validate", ARCHIVE], check=True)


def test_the_generated_kick_has_the_programs_bytes(tmp_path):
    subprocess.run([PROGRAM, "generate", "kick", "-o", tmp_path], check=True)
    check_the_programs_bytes(tmp_path / "skirt", tmp_path / "figure", tmp_path, 0.001)


@pytest.mark.skipif(not GARMENT.exists(), reason="../shared/garment is absent")
def test_the_real_garment_has_the_programs_bytes(tmp_path):
    subprocess.run([sys.executable, GARMENT / "unpack", tmp_path], check=True)
    check_the_programs_bytes(tmp_path / "predicted", tmp_path / "body", tmp_path, 0)


def test_showing():
    sheet, _ = sheet_and_ball()
    bpy.context.scene.frame_set(FRAMES[-1])
    bpy.ops.object.buckram_show()
    kept = made_from(sheet, "intersections")
    (ring,) = kept.data.splines
    points = np.array([point.co[:3] for point in ring.points])
    assert np.allclose(points[:, 2], 0.48) and (points[0] == points[-1]).all()
    assert 0.1 < np.linalg.norm(points[:, :2] - [0.03, 0.02], axis=1).min() < 0.24

    kept.name = "Kept"
    before = contents()
    for _ in range(2):
        bpy.ops.object.buckram_show()
    assert len(bpy.data.curves) == 2
    bpy.ops.object.buckram_clear()
    assert contents() == before


def test_a_pose_without_keyframes_is_used_and_kept():
    sheet, ball = sheet_and_ball()
    ball.location.z = 0.125
    bpy.ops.object.buckram_show()
    assert made_from(sheet, "intersections")
    bpy.ops.object.buckram_fit()
    assert ball.location.z == 0.125
    assert intersections(sheet, ball, [None]) > 0
    assert intersections(made_from(sheet, "fitted"), ball, [None]) == 0


def add_rig(cloth):
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    cloth.vertex_groups.new(name="Bone").add(range(len(cloth.data.vertices)), 1, "REPLACE")
    cloth.modifiers.new("Rig", "ARMATURE").object = rig
    return rig.pose.bones[0]


def test_a_fit_at_rest_keeps_the_rig_and_the_shape_keys():
    sheet, ball = sheet_and_ball()
    add_rig(sheet)
    sheet.rotation_euler.z, sheet.scale = 0.3, (1.2, 0.9, 2)
    key = sheet.shape_key_add(name="Sag")
    key.data[0].co.z, key.value = -0.25, 0
    select(sheet, ball)
    before = shown(sheet, FRAMES[-1]).positions
    assert bpy.ops.object.buckram_fit(hide_original=True) == FINISHED
    fitted = made_from(sheet, "fitted")
    assert bpy.context.active_object == fitted and sheet.hide_get() and sheet.hide_render
    assert fitted.modifiers.keys() == ["Rig"] and fitted.parent == sheet.parent
    basis, sag = fitted.data.shape_keys.key_blocks
    assert sum((a.co - b.co).length for a, b in zip(basis.data, sag.data, strict=True)) == 0.25
    assert intersections(sheet, ball, [None]) > 0 == intersections(fitted, ball, [None])
    assert np.array_equal(shown(sheet).positions, before)


@pytest.mark.parametrize("kind", ["posed", "subdivided"])
def test_a_fit_that_modifiers_would_spoil_is_baked(kind):
    sheet, ball = sheet_and_ball()
    if kind == "posed":
        add_rig(sheet).scale = (0.9, 0.95, 0.9)
    else:
        sheet.modifiers.new("Finer", "SUBSURF").levels = 1
    select(sheet, ball)
    assert intersections(sheet, ball, FRAMES[-1:]) > 0
    meshes = len(bpy.data.meshes)
    bpy.ops.object.buckram_fit()
    fitted = made_from(sheet, "fitted")
    assert not fitted.modifiers and intersections(fitted, ball, [None]) == 0
    assert len(bpy.data.meshes) == meshes + 1 and len(bpy.data.shape_keys) == 1


@pytest.mark.parametrize("kind", ["CLOTH", "SOFT_BODY"])
def test_a_baked_cache_on_disk_is_left_alone(kind, tmp_path):
    sheet, _ = sheet_and_ball()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
    cache = sheet.modifiers.new("Physics", kind).point_cache
    cache.frame_start, cache.frame_end = FRAMES[0], FRAMES[-1]
    cache.use_disk_cache, cache.name = True, "Take"
    bpy.ops.ptcache.bake_all()

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("Take*.bphys")}

    before = files()
    assert len(before) == len(FRAMES)
    for frame in (FRAMES[-1], FRAMES[0]):
        bpy.context.scene.frame_set(frame)
        bpy.ops.object.buckram_fit()
        bpy.ops.object.buckram_repair()
        assert files() == before and cache.is_baked


@pytest.mark.parametrize("mirror", [1, -1])
def test_the_side_is_that_of_the_normals_that_blender_shows(mirror):
    floor = add_mesh("Floor", [[-3, -3, 0], [3, -3, 0], [3, 3, 0], [-3, 3, 0]], [range(4)])
    floor.scale.x = mirror
    bpy.ops.mesh.primitive_grid_add(size=1, rotation=(0.05, 0, 0), location=(0.1, 0, 0.001))
    sheet = bpy.context.object
    select(sheet, floor)
    for side, sign, suffix in (("FRONT", 1, "fitted"), ("BACK", -1, "fitted.001")):
        bpy.ops.object.buckram_fit(side=side)
        assert (sign * shown(made_from(sheet, suffix)).positions[:, 2] > 0).all()


def test_marking():
    sheet, _ = sheet_and_ball()
    assert bpy.ops.object.buckram_mark() == FINISHED
    assert bpy.context.scene.frame_current == 5 and sheet.vertex_groups.active.name == "Mine"
    marked = members(sheet, GROUP)
    assert marked and max(v.co.length for v in marked) < 0.5
    frames = np.array([item.value for item in sheet.data.attributes["buckram_frame"].data])
    assert np.flatnonzero(frames >= 0).tolist() == [v.index for v in marked]
    assert abs(frames[frames >= 0].min() - 7) < 1e-3  # The gap of 0.06 closes by 0.015 a frame.
    select(sheet)
    bpy.ops.object.buckram_mark(thickness=0, weld=True)
    assert members(sheet, GROUP) == []
    assert [v.index for v in members(sheet, "Mine")] == [1, 2]


def test_repair_under_modifiers_and_a_mirroring_transform():
    sheet, ball = sheet_and_ball()
    sheet.modifiers.new("Finer", "SUBSURF").levels = 1
    sheet.modifiers.new("Wave", "WAVE").height = 0.02
    sheet.scale.x = -1
    sheet.material_slots[0].link = "OBJECT"
    sheet.material_slots[0].material = bpy.data.materials.new("Wool")
    before = shown(sheet, FRAMES[-1]).positions
    assert intersections(sheet, ball) > 0

    bpy.ops.object.buckram_mark()
    assert GROUP not in sheet.vertex_groups and members(made_from(sheet, "collisions"), GROUP)

    assert bpy.ops.object.buckram_repair(thickness=0.005, weld=False) == FINISHED
    assert np.array_equal(shown(sheet, FRAMES[-1]).positions, before)
    assert (len(sheet.modifiers), len(sheet.data.shape_keys.key_blocks)) == (2, 1)
    assert bpy.context.active_object == sheet and sheet.visible_get()
    repaired = made_from(sheet, "repaired")
    assert intersections(repaired, ball) == 0
    moved = np.linalg.norm(shown(repaired, FRAMES[-1]).positions - before, axis=1)
    assert moved.max() > 0.03 and np.median(moved) < 1e-5
    assert repaired.data.uv_layers and repaired.data.materials[0].name == "Wool"
    assert members(repaired, "Mine") and len(repaired.data.polygons) == 4 * 12 * 12
    assert all(polygon.normal.z > 0 for polygon in repaired.data.polygons)


def test_a_ball_carries_the_sheet_far():
    sheet, ball = sheet_and_ball()
    animate(ball, "location", (0.03, 0.02, 0), (0.03, 0.02, 0.4))
    bpy.ops.object.buckram_repair()
    repaired = made_from(sheet, "repaired")
    assert intersections(repaired, ball) == 0
    assert shown(repaired, FRAMES[-1]).positions[:, 2].max() > 0.85


@pytest.mark.parametrize("kind", ["shape key", "simulation", "triangulate", "stretched time"])
def test_repair_of_other_animations(kind):
    sheet, ball = sheet_and_ball()
    frames = FRAMES
    if kind == "shape key":
        key = sheet.shape_key_add(name="Sag")
        for point in key.data:
            point.co.z = -0.02
        animate(key, "value", 0, 1)
    elif kind == "simulation":
        cloth = sheet.modifiers.new("Cloth", "CLOTH")
        cloth.point_cache.frame_start, cloth.settings.effector_weights.gravity = FRAMES[0], 0.3
    elif kind == "triangulate":
        sheet.modifiers.new("Wave", "WAVE").height = 0.02
        sheet.modifiers.new("Triangles", "TRIANGULATE")
        assert (shown(sheet, FRAMES[0]).faces != shown(sheet, FRAMES[-1]).faces).any()
    else:
        scene, frames = bpy.context.scene, range(6, 23)
        scene.render.frame_map_new, scene.use_preview_range = 200, True
        scene.frame_preview_start, scene.frame_preview_end = frames[0], frames[-1]
    bpy.ops.object.buckram_repair()
    repaired = made_from(sheet, "repaired")
    assert intersections(sheet, ball, frames) > 0 == intersections(repaired, ball, frames)
    for frame in frames:
        corners = shown(repaired, frame).positions[0], shown(sheet).positions[0]
        assert np.allclose(*corners, atol=1e-3)
    assert sheet.data.shape_keys.use_relative


@pytest.mark.parametrize("mirror", [1, -1])
def test_only_polygons_that_blender_would_split_otherwise_are_cut(mirror, tmp_path):
    """A quad turns concave, the dent of a star moves round, and another quad stays convex."""
    square = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
    angles = np.arange(9) * 2 * np.pi / 9
    frames = []
    for k in range(len(FRAMES)):
        dart = square.copy()
        dart[1] += np.array([-0.1, 0.1, 0.02]) * k
        radii = np.where(np.arange(9) == k, 0.2, 1)
        star = np.column_stack([radii * np.cos(angles), radii * np.sin(angles), angles % 2 / 9])
        frames.append(np.vstack([square, dart + np.array([0, 0, 1]), star + np.array([0, 0, 2])]))
    cloth = add_cached("cloth", frames, [range(4), range(4, 8), range(8, 17)], tmp_path)
    cloth.scale.x = mirror
    for loop, uv in zip(cloth.data.loops, cloth.data.uv_layers.new().data, strict=True):
        uv.uv = (loop.vertex_index, 0)

    def triangles(target, frame):
        return sorted(np.sort(shown(target, frame).faces).tolist())

    assert triangles(cloth, FRAMES[0]) != triangles(cloth, FRAMES[-1])
    select(cloth)
    bpy.ops.object.buckram_repair()
    repaired = made_from(cloth, "repaired")
    assert all(triangles(repaired, frame) == triangles(cloth, FRAMES[0]) for frame in FRAMES)
    mesh = repaired.data
    assert sorted(polygon.loop_total for polygon in mesh.polygons) == [3] * 9 + [4]
    assert [uv.uv.x for uv in mesh.uv_layers[0].data] == [c.vertex_index for c in mesh.loops]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("grows", "topology of 'Grid' changes at frame 4"),
        ("empty", "'Nothing' has no vertices"),
        ("infinite", "'Icosphere' has a vertex that is not finite at frame 3"),
        ("still", "at least two frames"),
    ],
)
def test_bad_input_is_named_and_leaves_no_trace(fault, message):
    sheet, ball = sheet_and_ball()
    if fault == "grows":
        sheet.modifiers.new("Build", "BUILD")
    elif fault == "empty":
        select(sheet, add_mesh("Nothing", [], []))
    elif fault == "infinite":
        ball.data.vertices[0].co.x = float("nan")
    else:
        bpy.context.scene.frame_end = FRAMES[0]
    before = contents()
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.object.buckram_repair()
    assert contents() == before


def test_a_failure_while_writing_leaves_no_trace(monkeypatch):
    sheet_and_ball()
    output = sys.modules[f"{MODULE}.output"]
    monkeypatch.setattr(output, "_curves_of", Mock(side_effect=MemoryError("no room")))
    before = contents()
    with pytest.raises(RuntimeError, match="no room"):
        bpy.ops.object.buckram_repair()
    assert contents() == before


@pytest.mark.parametrize("name", ["show", "fit", "mark", "repair"])
def test_one_undo_takes_it_back(name):
    sheet_and_ball()
    bpy.context.scene.frame_set(FRAMES[-1])
    bpy.ops.ed.undo_push()

    def state():
        sheet = bpy.data.objects["Grid"]
        return contents(), sheet.vertex_groups.keys(), sheet.visible_get(), sheet.hide_render

    before = state()
    hide = {"hide_original": True} if name in ("fit", "repair") else {}
    getattr(bpy.ops.object, f"buckram_{name}")("EXEC_DEFAULT", True, **hide)
    after = state()
    bpy.ops.ed.undo()
    assert state() == before != after
    bpy.ops.ed.redo()
    assert state() == after


@pytest.mark.parametrize("stage", ["reading, 44%", "repairing, 0%", None])
def test_progress_and_cancelling(stage):
    """The module has no event loop, so this sends the events to the operator's own methods."""
    sheet_and_ball()
    kind = sys.modules[f"{MODULE}.operators"].OBJECT_OT_buckram_repair
    methods = ("run", "invoke", "modal", "cancel", "_turns_of", "_take_turn")
    operator = type("Operator", (), {name: getattr(kind, name) for name in methods})()
    vars(operator).update(thickness=0, reach=0, side="AUTO", weld=False, hide_original=False)
    operator.report = Mock()
    context = Mock(screen=SimpleNamespace(is_animation_playing=False))
    status, before = context.workspace.status_text_set, contents()

    outcome = operator.invoke(context, None)
    while outcome == {"RUNNING_MODAL"}:
        assert contents()[0] == before[0]
        assert operator.modal(context, SimpleNamespace(type="X")) == {"RUNNING_MODAL"}
        is_due = stage and status.called and stage in status.call_args.args[0]
        outcome = operator.modal(context, SimpleNamespace(type="ESC" if is_due else "TIMER"))
    assert (outcome, contents() == before) == (
        ({"CANCELLED"}, True) if stage else (FINISHED, False)
    )
    status.assert_called_with(None)
    context.window_manager.event_timer_remove.assert_called_once()
