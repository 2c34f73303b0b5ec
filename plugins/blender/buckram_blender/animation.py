"""Reads objects as Blender shows them, frame by frame, and finds or removes their collisions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import buckram


def array_of(items: Any, attribute: str, scalar: type[Any], width: int = 1) -> NDArray[Any]:
    flat = np.empty(len(items) * width, scalar)
    items.foreach_get(attribute, flat)
    return flat.reshape(-1, width)


def edges_of(mesh: Any) -> NDArray[Any]:
    return array_of(mesh.edges, "vertices", np.int32, 2)


@dataclass
class Pose:
    """An object at one frame, in world space and with its modifiers applied."""

    mesh: buckram.Mesh
    all_edges: NDArray[Any]

    def has_topology(self, vertex_count: int, edges: NDArray[Any]) -> bool:
        return len(self.mesh.positions) == vertex_count and np.array_equal(self.all_edges, edges)


def pose_of(context: Any, source: Any) -> Pose:
    evaluated = source.evaluated_get(context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    try:
        mesh.calc_loop_triangles()
        matrix = np.array(evaluated.matrix_world)
        world = array_of(mesh.vertices, "co", np.float32, 3) @ matrix[:3, :3].T + matrix[:3, 3]
        faces = array_of(mesh.loop_triangles, "vertices", np.int32, 3)
        edges = edges_of(mesh)
        rods = np.delete(edges, array_of(mesh.loops, "edge_index", np.int32), axis=0)
    finally:
        evaluated.to_mesh_clear()
    # Blender stores floats, so the result must be free of collisions as floats.
    return Pose(buckram.Mesh(world.astype(np.float32), faces, rods), edges)


@dataclass
class Step:
    frame: int
    """The frame at which it ends."""
    start: NDArray[Any]
    end: NDArray[Any]
    obstacles: list[tuple[NDArray[Any], NDArray[Any]]]


class Animation:
    """A mesh and its obstacles over a range of frames. Reading it moves the scene's frame."""

    def __init__(self, context: Any, subject: Any, obstacles: list[Any], frames: range) -> None:
        self._context, self._objects = context, [subject, *obstacles]
        self.subject, self.frames = subject, frames
        self._first_poses = self._poses(frames[0])
        self.first_pose = self._first_poses[0]

    def _poses(self, frame: int) -> list[Pose]:
        self._context.scene.frame_set(frame)
        return [pose_of(self._context, source) for source in self._objects]

    def scene(self, weld: bool) -> buckram.Scene:
        mesh, *obstacles = (pose.mesh for pose in self._first_poses)
        return buckram.Scene(mesh, obstacles=obstacles, weld=weld)

    def steps(self) -> Iterator[Step]:
        starts = [pose.mesh.positions for pose in self._first_poses]
        for frame in self.frames[1:]:
            poses = self._poses(frame)
            for source, pose, first in zip(self._objects, poses, self._first_poses, strict=True):
                if not pose.has_topology(len(first.mesh.positions), first.all_edges):
                    raise ValueError(f"the topology of '{source.name}' changes at frame {frame}")
            ends = [pose.mesh.positions for pose in poses]
            yield Step(frame, starts[0], ends[0], list(zip(starts[1:], ends[1:], strict=True)))
            starts = ends
            self._context.window_manager.progress_update(frame)


def first_collisions(animation: Animation, thickness: float, weld: bool) -> NDArray[Any]:
    """For each vertex, the frame and its fraction at which it first collides, or infinity."""
    count = len(animation.first_pose.mesh.positions)
    frames = np.full(count, np.inf)
    with animation.scene(weld) as scene:
        for step in animation.steps():
            hits = scene.detect(step.start, step.end, obstacles=step.obstacles, thickness=thickness)
            vertices = np.concatenate([hits.vertex_face, hits.edge_edge]).ravel()
            times = np.concatenate([hits.vertex_face_toi, hits.edge_edge_toi]).repeat(4)
            is_own = vertices < count
            np.minimum.at(frames, vertices[is_own], step.frame - 1 + times[is_own])
    return frames


@dataclass
class Repair:
    positions: list[NDArray[Any]]
    """One array a frame."""
    changed_frames: int = 0
    unresolved_frames: int = 0
    """Those with pinched vertices, or with pairs that touched already."""


def repair(animation: Animation, thickness: float, weld: bool) -> Repair:
    """Each step goes from the last repaired frame, as near to the animation as it can."""
    done = Repair([animation.first_pose.mesh.positions])
    with animation.scene(weld) as scene:
        for step in animation.steps():
            result = scene.resolve(
                done.positions[-1], step.end, obstacles=step.obstacles, thickness=thickness
            )
            done.positions.append(result.positions)
            done.changed_frames += result.moved_vertices > 0
            done.unresolved_frames += len(result.pinched) + len(result.touching) > 0
    return done
