"""The two operators and their panel."""

import warnings
from typing import Any

import bpy
import numpy as np

import buckram

from . import output
from .animation import Animation, edges_of, first_collisions, repair

MOST_WARNINGS = 3  # A tangled mesh draws one at every frame.


def properties(thickness: float) -> dict[str, Any]:
    """Blender reads an operator's properties from its annotations."""
    return {
        "thickness": bpy.props.FloatProperty(
            name="Thickness",
            description="The whole gap within which surfaces collide",
            default=thickness,
            min=0,
            precision=4,
            unit="LENGTH",
        ),
        "weld": bpy.props.BoolProperty(
            name="Weld", description="Treat vertices that coincide in the first frame as one"
        ),
    }


class AnimationOperator(bpy.types.Operator):
    """Works on the active mesh over the playback range. Other selected meshes are obstacles."""

    bl_options = {"REGISTER", "UNDO"}  # noqa: RUF012 (Blender takes no frozenset.)

    @classmethod
    def poll(cls, context: Any) -> bool:
        subject = context.active_object
        return subject is not None and subject.type == "MESH" and context.mode == "OBJECT"

    def invoke(self, context: Any, event: Any) -> Any:
        return context.window_manager.invoke_props_dialog(self)

    def execute(self, context: Any) -> set[str]:
        scene, subject = context.scene, context.active_object
        obstacles = [o for o in context.selected_objects if o.type == "MESH" and o != subject]
        frames = range(scene.frame_start, scene.frame_end + 1)
        if scene.use_preview_range:
            frames = range(scene.frame_preview_start, scene.frame_preview_end + 1)
        shown = scene.frame_current, scene.frame_subframe
        context.window_manager.progress_begin(frames[0], frames[-1])
        try:
            if len(frames) < 2:
                raise ValueError("the playback range needs at least two frames")
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("default", buckram.BuckramWarning)
                self.run(context, Animation(context, subject, obstacles, frames))
        except (ValueError, MemoryError, RuntimeError) as error:
            self.report({"ERROR"}, f"Buckram: {error}")
            return {"CANCELLED"}
        finally:
            context.window_manager.progress_end()
            scene.frame_set(shown[0], subframe=shown[1])
        for warning in caught[:MOST_WARNINGS]:
            self.report({"WARNING"}, f"Buckram: {warning.message}")
        return {"FINISHED"}

    def run(self, context: Any, animation: Animation) -> None:
        raise NotImplementedError


class OBJECT_OT_buckram_mark(AnimationOperator):
    """Put the vertices that collide during the playback range into a vertex group"""

    bl_idname = "object.buckram_mark"
    bl_label = "Mark Collisions"
    __annotations__ = properties(thickness=0.0)

    def run(self, context: Any, animation: Animation) -> None:
        frames = first_collisions(animation, self.thickness, self.weld)
        target, first = animation.subject, animation.first_pose
        is_editable = target.library is None and target.data.library is None
        # Vertices that a modifier makes do not exist in the user's mesh.
        if not is_editable or not first.has_topology(
            len(target.data.vertices), edges_of(target.data)
        ):
            positions = [first.mesh.positions, *(step.end for step in animation.steps())]
            target = output.baked_copy(context, animation, "collisions", positions)
        output.mark(target, frames)
        count = np.isfinite(frames).sum()
        since = f", from frame {frames.min():.2f}" if count else ""
        self.report({"INFO"}, f"{count} vertices of '{target.name}' collide{since}")


class OBJECT_OT_buckram_repair(AnimationOperator):
    """Make a copy that follows the animation as closely as it can without colliding"""

    bl_idname = "object.buckram_repair"
    bl_label = "Repair Collisions"
    __annotations__ = properties(thickness=0.001)

    def run(self, context: Any, animation: Animation) -> None:
        done = repair(animation, self.thickness, self.weld)
        copy = output.baked_copy(context, animation, "repaired", done.positions)
        self.report({"INFO"}, f"'{copy.name}' differs in {done.changed_frames} frames")
        if done.unresolved_frames:
            self.report(
                {"WARNING"},
                f"{done.unresolved_frames} frames have vertices that touch or are pinched",
            )


class VIEW3D_PT_buckram(bpy.types.Panel):
    bl_label = bl_category = "Buckram"
    bl_space_type, bl_region_type = "VIEW_3D", "UI"

    def draw(self, context: Any) -> None:
        self.layout.label(text="Other selected meshes are obstacles")
        self.layout.operator(OBJECT_OT_buckram_mark.bl_idname)
        self.layout.operator(OBJECT_OT_buckram_repair.bl_idname)


CLASSES = (OBJECT_OT_buckram_mark, OBJECT_OT_buckram_repair, VIEW3D_PT_buckram)
