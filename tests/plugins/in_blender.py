"""Installs the add-on and runs it. Usage: blender --background --python in_blender.py -- ZIP"""

import itertools
import sys
from pathlib import Path

import bpy
import numpy as np

import buckram

ARCHIVE = Path(sys.argv[-1])
FRAMES = range(3, 12)
GROUP = "Buckram collisions"


def animate_height(target, first, last):
    for frame, z in ((FRAMES[0], first), (FRAMES[-1], last)):
        target.location.z = z
        target.keyframe_insert("location", frame=frame)
    for curve in target.animation_data.action.fcurves:
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"


def sheet_and_ball():
    """The sheet's parent sinks, and the ball rises through it."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes])
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = FRAMES[0], FRAMES[-1]
    bpy.ops.object.empty_add()
    parent = bpy.context.object
    animate_height(parent, 0.8, 0.4)
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=2, radius=1, location=(0.03, 0.02, 0))
    ball = bpy.context.object
    ball.scale = (0.5, 0.5, 0.5)
    animate_height(ball, 0, 0.2)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=12, y_subdivisions=12, size=2)
    sheet = bpy.context.object
    sheet.parent = parent
    sheet.vertex_groups.new(name="Mine").add([1, 2], 0.5, "REPLACE")
    sheet.data.materials.append(bpy.data.materials.new("Silk"))
    sheet.shape_key_add(name="Basis")
    ball.select_set(True)
    scene.frame_set(5)
    return sheet, ball


def shown(target, frame):
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    evaluated = target.evaluated_get(bpy.context.evaluated_depsgraph_get())
    evaluated.data.calc_loop_triangles()
    return buckram.Mesh(
        np.array([evaluated.matrix_world @ v.co for v in evaluated.data.vertices]),
        np.array([triangle.vertices[:] for triangle in evaluated.data.loop_triangles]),
    )


def collisions(target, ball):
    """In what Blender plays, by half frames."""
    poses = [
        (shown(target, f), shown(ball, f)) for f in np.arange(FRAMES[0], FRAMES[-1] + 0.1, 0.5)
    ]
    scene = buckram.Scene(poses[0][0], obstacles=[poses[0][1]])
    return sum(
        len(scene.detect(x0, x1, obstacles=[(o0, o1)]))
        for (x0, o0), (x1, o1) in itertools.pairwise(poses)
    )


def members(target, name):
    index = target.vertex_groups[name].index
    return [v for v in target.data.vertices if any(g.group == index for g in v.groups)]


def check_marking():
    sheet, ball = sheet_and_ball()
    assert bpy.ops.object.buckram_mark() == {"FINISHED"}
    assert bpy.context.scene.frame_current == 5
    marked = members(sheet, GROUP)
    assert marked and max(v.co.length for v in marked) < 0.75
    frames = np.array([item.value for item in sheet.data.attributes["buckram_frame"].data])
    assert np.flatnonzero(frames >= 0).tolist() == [v.index for v in marked]
    assert abs(frames[frames >= 0].min() - 7) < 1e-3  # The gap of 0.3 closes by 0.075 a frame.
    ball.select_set(False)
    bpy.ops.object.buckram_mark()
    assert members(sheet, GROUP) == []
    assert [v.index for v in members(sheet, "Mine")] == [1, 2]


def check_repair_under_modifiers():
    sheet, ball = sheet_and_ball()
    sheet.modifiers.new("Finer", "SUBSURF").levels = 1
    sheet.modifiers.new("Wave", "WAVE").height = 0.05
    sheet.scale.x = -1
    before = shown(sheet, FRAMES[-1]).positions
    assert collisions(sheet, ball) > 0

    bpy.ops.object.buckram_mark()
    assert GROUP not in sheet.vertex_groups
    assert members(bpy.data.objects[f"{sheet.name}.collisions"], GROUP)

    assert bpy.ops.object.buckram_repair(thickness=0.005) == {"FINISHED"}
    assert np.array_equal(shown(sheet, FRAMES[-1]).positions, before)
    assert (len(sheet.modifiers), len(sheet.data.shape_keys.key_blocks)) == (2, 1)

    names = f"{sheet.name}.repaired", ball.name
    bpy.ops.wm.save_as_mainfile(filepath=str(ARCHIVE.with_name("repaired.blend")))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
    repaired, ball = (bpy.data.objects[name] for name in names)
    assert collisions(repaired, ball) == 0
    moved = np.linalg.norm(shown(repaired, FRAMES[-1]).positions - before, axis=1)
    assert moved.max() > 0.2 and np.median(moved) < 1e-5
    assert repaired.data.uv_layers and repaired.data.materials[0].name.startswith("Silk")
    assert all(polygon.normal.z > 0 for polygon in repaired.data.polygons)


def check_repair_of_shape_keys():
    sheet, ball = sheet_and_ball()
    key = sheet.shape_key_add(name="Sag")
    for point in key.data:
        point.co.z = -0.2
    for frame, value in ((FRAMES[0], 0), (FRAMES[-1], 1)):
        key.value = value
        key.keyframe_insert("value", frame=frame)
    bpy.ops.object.buckram_repair()
    repaired = bpy.data.objects[f"{sheet.name}.repaired"]
    assert collisions(sheet, ball) > 0 == collisions(repaired, ball)
    assert np.isclose(shown(repaired, FRAMES[-1]).positions[0, 2], 0.2)
    keys = sheet.data.shape_keys
    assert keys.use_relative and keys.key_blocks.keys() == ["Basis", "Sag"]
    assert len(keys.animation_data.action.fcurves) == 1


def check_a_changing_mesh_is_refused():
    sheet, _ = sheet_and_ball()
    sheet.modifiers.new("Build", "BUILD")
    try:
        bpy.ops.object.buckram_repair()
    except RuntimeError as error:
        assert "changes at frame 4" in str(error)
    else:
        raise AssertionError("a mesh that grows was repaired")
    assert len(bpy.data.objects) == 3 and bpy.context.scene.frame_current == 5


bpy.ops.preferences.addon_install(filepath=str(ARCHIVE))
bpy.ops.preferences.addon_enable(module="buckram_blender")
check_marking()
check_repair_under_modifiers()
check_repair_of_shape_keys()
check_a_changing_mesh_is_refused()
bpy.ops.preferences.addon_disable(module="buckram_blender")
print(f"Blender {bpy.app.version_string}: passed")
