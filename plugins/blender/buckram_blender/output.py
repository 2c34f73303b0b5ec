"""Puts results into the file, as new data that leaves the user's own alone."""

from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from .animation import Animation

GROUP = "Buckram collisions"
ATTRIBUTE = "buckram_frame"


def baked_copy(context: Any, animation: Animation, suffix: str, frames: list[NDArray[Any]]) -> Any:
    """A new object that plays world-space positions by absolute shape keys, one a frame."""
    source = animation.subject
    context.scene.frame_set(animation.frames[0])
    graph = context.evaluated_depsgraph_get()
    mesh = bpy.data.meshes.new_from_object(
        source.evaluated_get(graph), preserve_all_data_layers=True, depsgraph=graph
    )
    copy = bpy.data.objects.new(f"{source.name}.{suffix}", mesh)
    context.collection.objects.link(copy)
    copy.shape_key_clear()
    mesh.vertices.foreach_set("co", frames[0].ravel())
    if source.matrix_world.is_negative:
        mesh.flip_normals()

    for frame, positions in zip(animation.frames, frames, strict=True):
        key = copy.shape_key_add(name=f"Frame {frame}", from_mix=False)
        key.data.foreach_set("co", positions.ravel())
        key.interpolation = "KEY_LINEAR"  # Only straight moves are free of collisions.
        mesh.shape_keys.use_relative = False
        mesh.shape_keys.eval_time = key.frame
        mesh.shape_keys.keyframe_insert("eval_time", frame=frame)
    for curve in mesh.shape_keys.animation_data.action.fcurves:
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"
    return copy


def mark(target: Any, first_frames: NDArray[Any]) -> None:
    """Replaces the add-on's vertex group and attribute."""
    collides = np.isfinite(first_frames)
    group = target.vertex_groups.get(GROUP) or target.vertex_groups.new(name=GROUP)
    group.remove(range(len(collides)))
    group.add(np.flatnonzero(collides).tolist(), 1.0, "REPLACE")
    attributes = target.data.attributes
    if ATTRIBUTE in attributes:
        attributes.remove(attributes[ATTRIBUTE])
    values = np.where(collides, first_frames, -1).astype(np.float32)
    attributes.new(ATTRIBUTE, "FLOAT", "POINT").data.foreach_set("value", values)
    target.data.update()
