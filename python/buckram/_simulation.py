"""Cloth and rods among obstacles."""

import itertools
import json
import os
from collections.abc import Iterator, Mapping
from copy import deepcopy
from ctypes import addressof, byref, c_size_t, c_void_p, string_at
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi as abi
from ._arrays import Doubles, Indices, Points, address, copy, copy_points, vector
from ._context import Backend, Context, ContextOwner
from ._description import Description
from ._files import readable_path
from ._library import call, lib, text
from ._pickles import snapshot
from ._source import Bundle, Source, unpacked
from ._values import FilePath, c_string, integer, positive_or_default

_TIMERS = {
    "total": abi.BK_SIM_SECONDS_TOTAL,
    "dynamics": abi.BK_SIM_SECONDS_DYNAMICS,
    "collision": abi.BK_SIM_SECONDS_COLLISION,
    "refit": abi.BK_SIM_SECONDS_REFIT,
    "pairs": abi.BK_SIM_SECONDS_PAIRS,
    "ccd": abi.BK_SIM_SECONDS_CCD,
    "response": abi.BK_SIM_SECONDS_RESPONSE,
}


@dataclass(frozen=True)
class SimulatedObject:
    """An object of the scene, and its rows in the simulation's arrays."""

    name: str
    kind: str
    thickness: float
    vertices: slice
    faces: slice
    edges: slice


@dataclass(frozen=True, eq=False)
class Frame:
    """A copy of the state of all objects. `steps` and later fields describe the last advance."""

    index: int
    time: float
    positions: Points
    velocities: Points
    pinched: Indices
    tangled: Indices
    steps: int
    retries: int
    rounds: int
    iterations: int
    contacts: int
    rigid_vertices: int
    seconds: dict[str, float]


def _object_from(info: abi.bk_sim_object_info) -> SimulatedObject:
    return SimulatedObject(
        name=text(info.name),
        kind=text(info.kind),
        thickness=info.thickness,
        vertices=slice(info.first_vertex, info.first_vertex + info.vertex_count),
        faces=slice(info.first_triangle, info.first_triangle + info.triangle_count),
        edges=slice(info.first_edge, info.first_edge + info.edge_count),
    )


def _example_text(name: FilePath) -> bytes | None:
    """As on the command line, a file of that name comes first."""
    encoded = c_string(name, "scene")
    return None if Path(os.fsdecode(encoded)).is_file() else lib.bk_sim_example_text(encoded)


class Simulation(ContextOwner):
    """A scene and its state at one frame. Iterating advances it to the scene's last frame."""

    faces: Indices
    edges: Indices
    prescribed: NDArray[np.bool_]
    """For each vertex, whether it belongs to an obstacle, a pin or a handle."""
    objects: tuple[SimulatedObject, ...]
    last_frame: int

    def __init__(
        self,
        scene: FilePath | Mapping[str, Any],
        *,
        resolution: int | None = None,
        response: str | None = None,
        directory: FilePath | None = None,
        backend: Backend = "auto",
        device: int | None = None,
        threads: int | None = None,
        max_memory: int | None = None,
    ) -> None:
        """Reads a scene and starts at frame 0.

        Args:
            scene: A scene file, a built-in scene's name, or a dict with a file's keys. That may
                hold arrays for lists, and a mesh or `(positions, faces)` for a mesh file's name.
            resolution, response: In place of the scene's.
            directory: Where relative paths begin, if not the file's folder or the working one.
        """
        description = Description(scene if isinstance(scene, Mapping) else {})
        meshes = description.packed_meshes()
        file = None
        if isinstance(scene, Mapping):
            create, source = lib.bk_sim_create_from_text, description.text
        elif example := _example_text(scene):
            create, source = lib.bk_sim_create_from_text, example
        else:
            create, source = lib.bk_sim_create_from_file, readable_path(scene)
            file = Path(os.fsdecode(source))
        self._context = context = Context(backend, device, threads, max_memory)
        options = abi.bk_sim_options(
            resolution=positive_or_default(resolution, "resolution"),
            response=None if response is None else c_string(response, "response"),
            directory=None if directory is None else c_string(directory, "directory"),
            meshes=addressof(meshes),
            mesh_count=len(meshes),
            **context.logging,
        )
        self._handle = context.own(lib.bk_sim_destroy)
        with context.held():
            context.call(create, context.handle, source, byref(options), byref(self._handle))
            self._copy_constants()
            start = Path(os.fsdecode(options.directory or (file.parent if file else "")))
            self._source: Source | Bundle = Source(
                file or source, description.meshes, start, self._files_read()
            )
        self._keywords: dict[str, Any] = snapshot({"resolution": resolution, "response": response})
        # A checkpoint holds neither a drag nor how its frame was reached, but a copy does.
        self._drag: tuple[int, Doubles] | None = None
        self._copied: dict[str, Any] = {}

    @property
    def frame(self) -> Frame:
        """The present frame."""
        with self._context.held():
            return cast(Frame, self._report()["frame"])

    @property
    def forces(self) -> Points:
        """The contact force on each object, (objects, 3), as the mean over the last advance."""
        with self._context.held():
            return cast(Points, self._report()["forces"])

    @property
    def torques(self) -> Points:
        """Likewise, about each centre of mass, or the mean of a prescribed object's vertices."""
        with self._context.held():
            return cast(Points, self._report()["torques"])

    def advance(self) -> Frame:
        """Goes to the next frame, also beyond the last. A step that fails changes nothing."""
        with self._context.held():
            self._context.call(lib.bk_sim_advance, self._handle)
            return self._copy_frame()

    def __iter__(self) -> Iterator[Frame]:
        while True:
            with self._context.held():
                if self._count(abi.BK_SIM_COUNT_FRAME) >= self.last_frame:
                    return
                self._context.call(lib.bk_sim_advance, self._handle)
                frame = self._copy_frame()
            yield frame

    def drag(self, vertex: int, target: ArrayLike | None) -> None:
        """Pulls a vertex towards a point until the next call; None lets go."""
        point = None if target is None else vector(target, "target")
        with self._context.held():
            index = integer(vertex, "vertex")
            call(lib.bk_sim_drag, self._handle, index, address(point))
            self._drag = None if point is None else (index, point)

    def save(self) -> bytes:
        """A checkpoint, after which a simulation of the same scene gives the same frames."""
        with self._context.held():
            return self._checkpoint()

    def restore(self, checkpoint: bytes) -> None:
        """Goes to a checkpoint's frame. One that is damaged or of another scene is refused."""
        data = bytes(memoryview(checkpoint))
        with self._context.held():
            self._context.call(lib.bk_sim_restore, self._handle, data, len(data))
            self._copied = {}

    def _report(self) -> dict[str, Any]:
        """All that describes the last advance. Until its own first, a copy has its original's."""
        if self._copied and self._copied["frame"].index == self._count(abi.BK_SIM_COUNT_FRAME):
            return deepcopy(self._copied)
        rows = np.float64, self._count(abi.BK_SIM_COUNT_OBJECTS), 3
        return {
            "frame": self._copy_frame(),
            "forces": copy(lib.bk_sim_forces(self._handle), *rows),
            "torques": copy(lib.bk_sim_torques(self._handle), *rows),
        }

    def _checkpoint(self) -> bytes:
        source, size = c_void_p(), c_size_t()
        call(lib.bk_sim_save, self._handle, byref(source), byref(size))
        return copy(source.value, np.uint8, size.value).tobytes()

    def _files_read(self) -> list[Path]:
        size = c_size_t()
        paths = string_at(lib.bk_python_sim_files(self._handle, byref(size)), size.value)
        return [Path(os.fsdecode(path)) for path in paths.split(b"\0")[:-1]]

    def _state(self) -> dict[str, Any]:
        scene, files = self._source.bundle() if isinstance(self._source, Source) else self._source
        return {
            "scene": scene,
            "files": files,
            "keywords": self._keywords,
            "checkpoint": self._checkpoint(),
            "drag": self._drag,
            **self._report(),
        }

    def _reopen(self, state: dict[str, Any], settings: dict[str, Any]) -> None:
        with unpacked(state["files"]) as directory:
            keywords = {**state["keywords"], "directory": directory, **settings}
            Simulation.__init__(self, state["scene"], **keywords)
        self._source = state["scene"], state["files"]
        self.restore(state["checkpoint"])
        if state["drag"]:
            self.drag(*state["drag"])
        with self._context.held():
            self._copied = {name: state.get(name, own) for name, own in self._report().items()}

    def _count(self, what: int) -> int:
        return int(lib.bk_sim_count(self._handle, what))

    def _copy_constants(self) -> None:
        sim, edge_count = self._handle, c_size_t()
        faces, edges = lib.bk_sim_triangles(sim), lib.bk_sim_edges(sim, byref(edge_count))
        self.faces = copy(faces.indices, np.int32, faces.count, 3)
        self.edges = copy(edges, np.int32, edge_count.value, 2)
        self.prescribed = copy(
            lib.bk_sim_prescribed(sim), np.bool_, lib.bk_sim_positions(sim).count
        )
        self.objects = tuple(
            _object_from(lib.bk_sim_object_at(sim, k).contents)
            for k in range(self._count(abi.BK_SIM_COUNT_OBJECTS))
        )
        self.last_frame = self._count(abi.BK_SIM_COUNT_FRAMES)

    def _copy_frame(self) -> Frame:
        sim, count = self._handle, self._count
        return Frame(
            index=count(abi.BK_SIM_COUNT_FRAME),
            time=lib.bk_sim_seconds(sim, abi.BK_SIM_SECONDS_TIME),
            positions=copy_points(lib.bk_sim_positions(sim)),
            velocities=copy_points(lib.bk_sim_velocities(sim)),
            pinched=copy(lib.bk_sim_pinched(sim), np.int32, count(abi.BK_SIM_COUNT_PINCHED)),
            tangled=copy(lib.bk_sim_tangled(sim), np.int32, count(abi.BK_SIM_COUNT_TANGLED)),
            steps=count(abi.BK_SIM_COUNT_STEPS),
            retries=count(abi.BK_SIM_COUNT_RETRIES),
            rounds=count(abi.BK_SIM_COUNT_ROUNDS),
            iterations=count(abi.BK_SIM_COUNT_ITERATIONS),
            contacts=count(abi.BK_SIM_COUNT_CONTACTS),
            rigid_vertices=count(abi.BK_SIM_COUNT_RIGID_VERTICES),
            seconds={name: lib.bk_sim_seconds(sim, timer) for name, timer in _TIMERS.items()},
        )


def example_scenes() -> dict[str, dict[str, Any]]:
    """The built-in scenes by name, as fresh dicts that Simulation takes."""
    names = itertools.takewhile(bool, map(lib.bk_sim_example_name, itertools.count()))
    return {text(name): json.loads(lib.bk_sim_example_text(name)) for name in names}
