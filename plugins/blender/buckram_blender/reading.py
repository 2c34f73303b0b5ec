"""Reads objects as Blender shows them: in world space, and with their modifiers applied."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import buckram

Array = NDArray[Any]


def array_of(items: Any, attribute: str, scalar: type[Any], width: int = 1) -> Array:
    flat = np.empty(len(items) * width, scalar)
    items.foreach_get(attribute, flat)
    return flat.reshape(-1, width)


def points_of(items: Any) -> Array:
    return array_of(items, "co", np.float32, 3)


def edges_of(mesh: Any) -> Array:
    return array_of(mesh.edges, "vertices", np.int32, 2)


def triangles_of(mesh: Any) -> Array:
    mesh.calc_loop_triangles()
    return array_of(mesh.loop_triangles, "vertices", np.int32, 3)


def edge_keys(edges: Array) -> Array:
    """One number for each edge, whichever way it runs."""
    ends = np.sort(edges.astype(np.int64), axis=1)
    return ends[:, 0] << 32 | ends[:, 1]


@dataclass
class Pose:
    """An object at one frame."""

    mesh: buckram.Mesh
    all_edges: Array
    matrix: Array

    @property
    def is_mirrored(self) -> bool:
        return bool(np.linalg.det(self.matrix[:3, :3]) < 0)

    def has_topology_of(self, mesh: Any) -> bool:
        same_count = len(self.mesh.positions) == len(mesh.vertices)
        return same_count and np.array_equal(self.all_edges, edges_of(mesh))

    def continues(self, first: "Pose") -> bool:
        """A Triangulate modifier turns diagonals from frame to frame, but keeps the other edges."""
        counts = [(len(pose.mesh.positions), len(pose.all_edges)) for pose in (self, first)]
        return counts[0] == counts[1] and (
            np.array_equal(self.all_edges, first.all_edges)
            or np.isin(edge_keys(self.all_edges), edge_keys(first.all_edges)).mean() > 0.5
        )


def pose_of(context: Any, source: Any) -> Pose:
    evaluated = source.evaluated_get(context.evaluated_depsgraph_get())
    matrix = np.array(evaluated.matrix_world)
    mesh = evaluated.to_mesh()
    try:
        positions, faces, edges = points_of(mesh.vertices), triangles_of(mesh), edges_of(mesh)
        rods = np.delete(edges, array_of(mesh.loops, "edge_index", np.int32), axis=0)
    finally:
        evaluated.to_mesh_clear()
    if not len(positions):
        raise ValueError(f"'{source.name}' has no vertices; realize its instances, if it has any")
    if not np.array_equal(matrix, np.eye(4)):
        # Blender stores floats, so results are made and checked in floats.
        positions = (positions @ matrix[:3, :3].T + matrix[:3, 3]).astype(np.float32)
    if not np.isfinite(positions).all():
        frame = context.scene.frame_current
        raise ValueError(f"'{source.name}' has a vertex that is not finite at frame {frame}")
    pose = Pose(buckram.Mesh(positions, faces, rods), edges, matrix)
    if pose.is_mirrored:  # Blender keeps the front of a mirrored face on the outside.
        faces[:, 1:] = faces[:, :0:-1].copy()
    return pose


class Recording:
    """The cloth and then its obstacles, over some frames. It holds nothing of Blender's."""

    def __init__(self) -> None:
        self.first: list[Pose] = []
        self.frames: list[int] = []
        self.times: list[float] = []
        """At which F-curves are evaluated. They differ from the frames under time stretching."""
        self.positions: list[list[Array]] = []
        """By frame, and then by object."""

    def add_frame(self, context: Any, objects: list[Any]) -> None:
        scene, poses = context.scene, [pose_of(context, source) for source in objects]
        self.first = self.first or poses
        for source, pose, first in zip(objects, poses, self.first, strict=True):
            if not pose.continues(first):
                raise ValueError(
                    f"the topology of '{source.name}' changes at frame {scene.frame_current}"
                )
        self.frames.append(scene.frame_current)
        self.times.append(scene.frame_current_final)
        self.positions.append([pose.mesh.positions for pose in poses])

    @property
    def size(self) -> float:
        """The diagonal of the cloth's box in the first frame."""
        return float(np.linalg.norm(np.ptp(self.positions[0][0], axis=0)))

    def track(self, index: int) -> list[Array]:
        return [frame[index] for frame in self.positions]

    def scene(self, weld: bool) -> buckram.Scene:
        cloth, *obstacles = (pose.mesh for pose in self.first)
        return buckram.Scene(cloth, obstacles=obstacles, weld=weld)
