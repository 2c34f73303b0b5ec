"""Puts results into the file, as new data that leaves the user's own alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np

import buckram

from .polygons import hold_triangles
from .reading import Array, Pose, Recording, points_of

GROUP = "Buckram collisions"
ATTRIBUTE = "buckram_frame"
OVERLAY = "buckram_overlay"
MATERIAL = "Buckram intersections"
RED = (1.0, 0.02, 0.02, 1.0)


def is_editable(data: Any) -> bool:
    return data.library is None and data.override_library is None


def remove(made: Any) -> None:
    """Takes out an object of the extension's, and the data that nothing else uses."""
    owned = [made.data] if made.data.users == 1 else []
    keys = made.data.shape_keys if owned else None
    action = keys and keys.animation_data and keys.animation_data.action
    if action and action.users == 1:
        owned.append(action)
    bpy.data.batch_remove([made, *owned])


@contextmanager
def _placed(context: Any, made: Any, source: Any) -> Iterator[None]:
    """Links a new object beside its source, and takes it out again if finishing it fails."""
    in_scene = context.scene.collection.children_recursive
    homes = [home for home in source.users_collection if is_editable(home) and home in in_scene]
    try:
        for home in homes or [context.scene.collection]:
            home.objects.link(made)
        yield
    except BaseException:
        remove(made)
        raise


def _curves_of(action: Any) -> Any:
    if bpy.app.version < (4, 4):
        return action.fcurves
    return action.layers[0].strips[0].channelbags[0].fcurves


def _play(copy: Any, frames: list[Array], numbers: list[int], times: list[float]) -> None:
    """Absolute shape keys give back their floats exactly, which relative ones do not."""
    for index, (positions, number, time) in enumerate(zip(frames, numbers, times, strict=True)):
        # A new key lies at eval_time / 100. Quarters are exact, unlike Blender's own tenths.
        if index:
            copy.data.shape_keys.eval_time = 25 * index
        key = copy.shape_key_add(name=f"Frame {number}", from_mix=False)
        key.data.foreach_set("co", positions.ravel())
        key.interpolation = "KEY_LINEAR"
        copy.data.shape_keys.use_relative = False
        copy.data.shape_keys.keyframe_insert("eval_time", frame=time)
    for point in _curves_of(copy.data.shape_keys.animation_data.action)[0].keyframe_points:
        point.interpolation = "LINEAR"


def baked_copy(
    context: Any, source: Any, suffix: str, recording: Recording, frames: list[Array]
) -> Any:
    """A new object with the modifiers applied, in world space. The scene shows the first frame."""
    graph, first = context.evaluated_depsgraph_get(), recording.first[0]
    evaluated = source.evaluated_get(graph)
    mesh = bpy.data.meshes.new_from_object(
        evaluated, preserve_all_data_layers=True, depsgraph=graph
    )
    mesh.name = f"{source.name}.{suffix}"
    copy = bpy.data.objects.new(f"{source.name}.{suffix}", mesh)
    with _placed(context, copy, source):
        if len(mesh.vertices) != len(frames[0]):
            raise ValueError(f"'{source.name}' has other vertices each time that it is evaluated")
        for index, slot in enumerate(source.material_slots[: len(mesh.materials)]):
            if slot.link == "OBJECT":
                mesh.materials[index] = slot.material
        copy.color = source.color
        copy.shape_key_clear()
        if first.is_mirrored:
            mesh.flip_normals()
        hold_triangles(mesh, first.mesh.faces, frames)
        if len(frames) > 1:
            _play(copy, frames, recording.frames, recording.times)
    return copy


def displaced_copy(context: Any, source: Any, pose: Pose, positions: Array) -> Any:
    """A duplicate that keeps its modifiers and rig, with the mesh and each shape key moved alike.

    It shows `positions` only if the modifiers pass that move on unchanged.
    """
    move = (positions.astype(float) - pose.mesh.positions) @ np.linalg.pinv(pose.matrix[:3, :3]).T
    copy = source.copy()
    copy.data = mesh = source.data.copy()
    copy.name = mesh.name = f"{source.name}.fitted"
    with _placed(context, copy, source):
        keys = mesh.shape_keys.key_blocks if mesh.shape_keys else []
        for points in (mesh.vertices, *(key.data for key in keys)):
            points.foreach_set("co", (points_of(points) + move).astype(np.float32).ravel())
        mesh.update()
    return copy


def take_over(context: Any, copy: Any, source: Any) -> None:
    """Hides the source, and makes the copy active in its place."""
    source.select_set(False)
    source.hide_set(True)
    if source.library is None:
        source.hide_render = True
    if copy.name in context.view_layer.objects:
        copy.select_set(True)
        context.view_layer.objects.active = copy


def mark(target: Any, first_frames: Array) -> None:
    """Replaces the extension's vertex group and attribute."""
    collides = np.isfinite(first_frames)
    active = target.vertex_groups.active_index
    group = target.vertex_groups.get(GROUP) or target.vertex_groups.new(name=GROUP)
    if active >= 0:
        target.vertex_groups.active_index = active
    group.remove(range(len(collides)))
    group.add(np.flatnonzero(collides).tolist(), 1.0, "REPLACE")
    attributes = target.data.attributes
    if ATTRIBUTE in attributes:
        attributes.remove(attributes[ATTRIBUTE])
    values = np.where(collides, first_frames, -1).astype(np.float32)
    attributes.new(ATTRIBUTE, "FLOAT", "POINT").data.foreach_set("value", values)
    target.data.update()


def clear_overlay(context: Any) -> None:
    """The tag holds the object's name, so one that the user has renamed or duplicated stays."""
    for made in list(context.scene.objects):
        if made.get(OVERLAY) == made.name and is_editable(made):
            remove(made)


def draw_overlay(context: Any, source: Any, found: buckram.Intersections, size: float) -> None:
    """Red lines where triangles meet, in front of everything and left out of renders."""
    clear_overlay(context)
    if not len(found):
        return
    curve = bpy.data.curves.new(f"{source.name}.intersections", "CURVE")
    made = bpy.data.objects.new(curve.name, curve)
    with _placed(context, made, source):
        curve.dimensions, curve.bevel_depth, curve.bevel_resolution = "3D", size / 250, 1
        for line in (*found.curves, *found.segments[found.curve_of < 0]):
            points = curve.splines.new("POLY").points
            points.add(len(line) - 1)
            weighted = np.column_stack([line, np.ones(len(line))]).astype(np.float32)
            points.foreach_set("co", weighted.ravel())
        material = bpy.data.materials.get(MATERIAL)
        if material is None:
            material = bpy.data.materials.new(MATERIAL)
            material.diffuse_color = RED
        curve.materials.append(material)
        made.color, made.show_in_front, made.hide_select, made.hide_render = RED, True, True, True
        made[OVERLAY] = made.name
