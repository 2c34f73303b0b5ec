"""The operators. A script waits for one; from the interface it shows progress, and Esc cancels it.

Each changes the file only in its last turn, so one that is cancelled or fails leaves no trace.
"""

from typing import Any

import bpy
import numpy as np

from . import output, solving
from .job import Job, Turns
from .reading import Recording

MOST_WARNINGS = 3  # A tangled mesh draws one at every frame.
# Other events could change or delete the objects that are being read.
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF_MOTION")


def properties(*names: str, thickness: float = 0.001) -> dict[str, Any]:
    """Blender reads properties from a class's annotations."""
    length = {"min": 0, "precision": 4, "step": 0.1, "unit": "LENGTH"}
    every = {
        "thickness": bpy.props.FloatProperty(
            name="Thickness",
            description="The whole gap between surfaces",
            default=thickness,
            **length,
        ),
        "reach": bpy.props.FloatProperty(
            name="Reach",
            description="How far pinched or caught cloth may be dragged. 0 is 1.5% of its size",
            **length,
        ),
        "side": bpy.props.EnumProperty(
            name="Side",
            description="The side of the obstacles on which the cloth belongs",
            items=[
                ("AUTO", "Automatic", "Outside a body that the cloth wraps"),
                ("FRONT", "Front", "Where the obstacles' normals point"),
                ("BACK", "Back", "Behind the obstacles' faces, as a lining is"),
            ],
        ),
        "weld": bpy.props.BoolProperty(
            name="Weld", description="Treat vertices that coincide in the first frame as one"
        ),
        "hide_original": bpy.props.BoolProperty(
            name="Hide Original",
            description="Hide the original in the viewport and in renders, and select the copy",
        ),
    }
    return {name: every[name] for name in names}


def as_typed(length: float) -> float:
    """Blender holds 0.001 as 0.00100000005, which would give other bytes than the command line."""
    return float(str(np.float32(length)))


class JobOperator(bpy.types.Operator):
    # Without REGISTER, since the panel for adjusting it would run all again at each drag.
    bl_options = {"UNDO"}  # noqa: RUF012 (Blender takes no frozenset.)

    @classmethod
    def poll(cls, context: Any) -> bool:
        cls.poll_message_set("In Object Mode, select the body and then the cloth")
        cloth = context.active_object
        return cloth is not None and cloth.type == "MESH" and context.mode == "OBJECT"

    def run(self, job: Job) -> Turns[None]:
        raise NotImplementedError

    def _turns_of(self, context: Any) -> Turns[set[str]]:
        job, scene, manager = Job(context), context.scene, context.window_manager
        shown = scene.frame_current, scene.frame_subframe
        manager.progress_begin(0, 100)
        try:
            yield from self.run(job)
        except (ValueError, MemoryError, RuntimeError, ReferenceError) as error:
            self.report({"ERROR"}, f"Buckram: {error}")
            return {"CANCELLED"}
        finally:
            manager.progress_end()
            if job.has_played:
                scene.frame_set(shown[0], subframe=shown[1])
        for warning in list(job.warnings)[:MOST_WARNINGS]:
            self.report({"WARNING"}, f"Buckram: {warning}")
        return {"FINISHED"}

    def _take_turn(self, context: Any) -> set[str]:
        try:
            label, share = next(self._turns)
        except StopIteration as end:
            return set(end.value)
        context.window_manager.progress_update(100 * share)
        self._status = f"Buckram: {label}, {share:.0%}. Esc cancels"
        return {"RUNNING_MODAL"}

    def execute(self, context: Any) -> set[str]:
        self._turns = self._turns_of(context)
        try:
            while "RUNNING_MODAL" in (outcome := self._take_turn(context)):
                pass
        finally:
            self._turns.close()
        return outcome

    def invoke(self, context: Any, event: Any) -> set[str]:
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        # The context that Blender passes holds for this call only.
        self._turns = self._turns_of(bpy.context)
        self._timer = context.window_manager.event_timer_add(0.001, window=context.window)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type.startswith(NAVIGATION):
            return {"PASS_THROUGH"}
        if event.type not in ("TIMER", "ESC"):
            return {"RUNNING_MODAL"}
        outcome = {"CANCELLED"}
        try:
            if event.type == "TIMER":
                outcome = self._take_turn(context)
        finally:
            if "RUNNING_MODAL" in outcome:
                context.workspace.status_text_set(self._status)
            else:
                self.cancel(context)
        return outcome

    def cancel(self, context: Any) -> None:
        """Blender also calls this when the window closes, or another file opens."""
        context.window_manager.event_timer_remove(self._timer)
        self._turns.close()
        if context.workspace:
            context.workspace.status_text_set(None)


class OBJECT_OT_buckram_show(JobOperator):
    """Draw where the cloth passes through the other selected meshes, or itself, in this frame"""

    bl_idname = "object.buckram_show"
    bl_label = "Show Intersections"
    __annotations__ = properties("weld")

    def run(self, job: Job) -> Turns[None]:
        recording = job.read_frame()
        (found,) = yield from job.solve("searching", solving.intersections(recording, self.weld))
        output.draw_overlay(job.context, job.cloth, found, recording.size)
        self.report({"INFO"}, f"{len(found)} pairs of triangles intersect")


class OBJECT_OT_buckram_clear(bpy.types.Operator):
    """Remove the lines that show intersections"""

    bl_idname = "object.buckram_clear"
    bl_label = "Clear Intersections"
    bl_options = {"UNDO"}  # noqa: RUF012

    def execute(self, context: Any) -> set[str]:
        output.clear_overlay(context)
        return {"FINISHED"}


class OBJECT_OT_buckram_fit(JobOperator):
    """Make a copy that is moved out of the other selected meshes, and of itself, in this frame"""

    bl_idname = "object.buckram_fit"
    bl_label = "Fit Garment"
    __annotations__ = properties("thickness", "side", "weld", "hide_original")

    def run(self, job: Job) -> Turns[None]:
        recording = job.read_frame()
        how = {"thickness": as_typed(self.thickness), "side": self.side.lower()}
        (fit,) = yield from job.solve("fitting", solving.fits(recording, self.weld, **how))
        copy, note = self._live_copy(job, recording, fit), ""
        if copy is None:
            copy = output.baked_copy(job.context, job.cloth, "fitted", recording, [fit.positions])
            note = ", with its modifiers and pose applied"
        output.draw_overlay(job.context, job.cloth, fit.left, recording.size)
        if self.hide_original:
            output.take_over(job.context, copy, job.cloth)
        self.report({"INFO"}, f"'{copy.name}' has {fit.moved_vertices} vertices moved{note}")
        if len(fit.left):
            self.report({"WARNING"}, f"{len(fit.left)} pairs of triangles still intersect")
        elif len(fit.touching):
            self.report({"WARNING"}, f"{len(fit.touching)} vertices are within the thickness")

    def _live_copy(self, job: Job, recording: Recording, fit: Any) -> Any:
        """A copy that keeps its modifiers, if what Blender then shows is the fit. Else None."""
        pose = recording.first[0]
        if not pose.has_topology_of(job.cloth.data):
            return None
        copy, is_fit = output.displaced_copy(job.context, job.cloth, pose, fit.positions), False
        try:
            shown = job.read_frame(copy)
            positions = shown.positions[0][0]
            is_fit = (
                positions.shape == fit.positions.shape
                and np.abs(positions - fit.positions).max() <= 1e-5 * recording.size
                and len(job.solve_now(solving.intersections(shown, self.weld))) <= len(fit.left)
            )
        finally:
            if not is_fit:
                output.remove(copy)
        return copy if is_fit else None


class OBJECT_OT_buckram_mark(JobOperator):
    """Put the vertices that collide during the playback range into a vertex group"""

    bl_idname = "object.buckram_mark"
    bl_label = "Mark Collisions"
    __annotations__ = properties("thickness", "weld", thickness=0.0)

    def run(self, job: Job) -> Turns[None]:
        recording = yield from job.read_playback_range()
        impacts = solving.impacts(recording, self.weld, as_typed(self.thickness))
        *_, frames = yield from job.solve("searching", impacts, len(recording.frames) - 1)
        target = job.cloth
        is_editable = output.is_editable(target) and output.is_editable(target.data)
        # Vertices that a modifier makes do not exist in the user's mesh.
        if not is_editable or not recording.first[0].has_topology_of(target.data):
            job.context.scene.frame_set(recording.frames[0])
            track = recording.track(0)
            target = output.baked_copy(job.context, target, "collisions", recording, track)
        output.mark(target, frames)
        count = np.isfinite(frames).sum()
        since = f", from frame {frames.min():.2f}" if count else ""
        self.report({"INFO"}, f"{count} vertices of '{target.name}' collide{since}")


class OBJECT_OT_buckram_repair(JobOperator):
    """Make a copy that follows the animation over the playback range, without intersections"""

    bl_idname = "object.buckram_repair"
    bl_label = "Repair Collisions"
    __annotations__ = properties("thickness", "reach", "side", "weld", "hide_original")

    def run(self, job: Job) -> Turns[None]:
        recording = yield from job.read_playback_range()
        repairs = solving.repairs(
            recording,
            self.weld,
            thickness=as_typed(self.thickness),
            reach=as_typed(self.reach) or None,
            side=self.side.lower(),
        )
        done = yield from job.solve("repairing", repairs, len(recording.frames))
        frames = [positions for positions, _ in done]
        job.context.scene.frame_set(recording.frames[0])
        copy = output.baked_copy(job.context, job.cloth, "repaired", recording, frames)
        output.clear_overlay(job.context)
        if self.hide_original:
            output.take_over(job.context, copy, job.cloth)
        changed = len(frames) - sum(map(np.array_equal, frames, recording.track(0)))
        self.report({"INFO"}, f"'{copy.name}' differs in {changed} frames")
        left = [frame for frame, (_, pairs) in zip(recording.frames, done, strict=True) if pairs]
        if left:
            message = f"{len(left)} frames are pinched and still intersect, first frame {left[0]}"
            self.report({"WARNING"}, message)


CLASSES = (
    OBJECT_OT_buckram_show,
    OBJECT_OT_buckram_clear,
    OBJECT_OT_buckram_fit,
    OBJECT_OT_buckram_mark,
    OBJECT_OT_buckram_repair,
)
