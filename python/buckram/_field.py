"""Adaptive signed distance fields."""

from ctypes import byref
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _abi as abi
from . import _arrays as arrays
from ._arrays import Doubles, address, triangles, view
from ._context import Backend, Context, ContextOwner
from ._library import lib
from ._mesh import PointsLike, mesh_from
from ._pickles import snapshot
from ._values import number, positive_or_none


@dataclass(frozen=True, eq=False)
class FieldSamples:
    """One row a point."""

    distances: Doubles
    gradients: Doubles


class DistanceField(ContextOwner):
    """An octree of a mesh's signed distances. `is_signed` is false if the mesh is open."""

    def __init__(
        self,
        x: PointsLike,
        faces: ArrayLike | None = None,
        *,
        edges: ArrayLike | None = None,
        tolerance: float | None = None,
        band: float = 0.0,
        signed: bool = True,
        backend: Backend = "auto",
        device: int | None = None,
        threads: int | None = None,
        max_memory: int | None = None,
    ) -> None:
        """Takes a mesh as Scene does.

        Args:
            tolerance: The error aimed at; by default the mesh's longest side over 256.
            band: Beyond this distance the error may grow by a tenth of the excess.
        """
        mesh = mesh_from(x, faces, edges, "x")
        rods = abi.bk_scene_options(edges=address(mesh.edges), edge_count=len(mesh.edges))
        options = abi.bk_field_options(
            tolerance=positive_or_none(tolerance, "tolerance"),
            band=number(band, "band"),
            flags=0 if signed else abi.BK_FIELD_UNSIGNED,
        )
        # Welding changes no distance, and spares a warning about vertices that coincide.
        rods.flags = abi.BK_SCENE_WELD
        self._arguments: dict[str, Any] = snapshot(
            {"x": mesh, "tolerance": tolerance, "band": band, "signed": signed}
        )
        self._context = context = Context(backend, device, threads, max_memory)
        scene, self._handle = context.own(lib.bk_scene_destroy), context.own(lib.bk_field_destroy)
        positions = view(mesh.positions)
        with context.held():
            soup = positions, triangles(mesh.faces), byref(rods)
            context.call(lib.bk_scene_create, context.handle, *soup, byref(scene))
            context.call(lib.bk_field_create, scene, positions, byref(options), byref(self._handle))
            spent, scene.value = scene.value, None
            lib.bk_scene_destroy(spent)
            info = lib.bk_field_describe(self._handle).contents
            self.tolerance: float = info.tolerance
            self.cells: int = info.cells
            self.bytes: int = info.bytes
            self.is_signed = bool(info.is_signed)

    def sample(self, points: ArrayLike) -> FieldSamples:
        """The distance and its gradient at each point."""
        askers = arrays.points(points, "points")
        found = FieldSamples(np.empty(len(askers)), np.empty((len(askers), 3)))
        outputs = address(found.distances), address(found.gradients)
        with self._context.held():
            self._context.call(lib.bk_field_sample, self._handle, view(askers), *outputs)
        return found

    def _state(self) -> dict[str, Any]:
        return {"arguments": self._arguments}

    def _reopen(self, state: dict[str, Any], settings: dict[str, Any]) -> None:
        DistanceField.__init__(self, **state["arguments"], **settings)
