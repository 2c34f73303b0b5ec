"""What passes for a mesh. trimesh and PyVista are known by their attributes, and not imported."""

from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays as arrays
from ._arrays import Indices, Points


@dataclass(frozen=True, eq=False)
class Mesh:
    """Positions (n, 3), triangles (m, 3) and loose edges (k, 2), which are rods."""

    positions: Points
    faces: Indices = field(default_factory=lambda: np.empty((0, 3), np.int32))
    edges: Indices = field(default_factory=lambda: np.empty((0, 2), np.int32))


class _HasVertices(Protocol):
    @property
    def vertices(self) -> Any: ...


class _HasPoints(Protocol):
    @property
    def points(self) -> Any: ...


PointsLike: TypeAlias = ArrayLike | Mesh | _HasVertices | _HasPoints
MeshLike: TypeAlias = (
    Mesh
    | _HasVertices
    | _HasPoints
    | tuple[ArrayLike, ArrayLike]
    | tuple[ArrayLike, ArrayLike | None, ArrayLike]
)


def _is_pyvista(source: object) -> bool:
    return hasattr(source, "points") and hasattr(source, "n_cells")


def _is_mesh(source: object) -> bool:
    return isinstance(source, Mesh) or _is_pyvista(source) or hasattr(source, "vertices")


def positions_of(source: Any, name: str) -> Points:
    if isinstance(source, Mesh):
        source = source.positions
    elif _is_pyvista(source):
        source = source.points
    return arrays.points(getattr(source, "vertices", source), name)


def _polyline_edges(cells: NDArray[Any]) -> NDArray[Any]:
    """Each of VTK's cells is its length and then its vertices."""
    is_vertex = np.ones(len(cells), bool)
    header = 0
    while header < len(cells):
        is_vertex[header] = False
        header += max(int(cells[header]), 0) + 1
    return np.column_stack([cells[:-1], cells[1:]])[is_vertex[:-1] & is_vertex[1:]]


def _topology_of(source: Any, name: str) -> tuple[object, object]:
    if isinstance(source, Mesh):
        return source.faces, source.edges
    if not _is_pyvista(source):
        if not hasattr(source, "faces"):
            raise TypeError(f"{name} is a {type(source).__name__}, which has no faces")
        return source.faces, None  # A Trimesh's `edges` are those of its faces.
    if not hasattr(source, "is_all_triangles"):
        raise TypeError(f"{name} is a {type(source).__name__}; pass its extract_surface()")
    surface = source if source.is_all_triangles else source.triangulate()
    return surface.faces.reshape(-1, 4)[:, 1:], _polyline_edges(source.lines)


def mesh_from(source: object, faces: object, edges: object, name: str, prefix: str = "") -> Mesh:
    """A checked mesh. `faces` and `edges` take the place of the source's own, unless None."""
    positions = positions_of(source, name)
    if faces is None and _is_mesh(source):
        faces, own_edges = _topology_of(source, name)
        edges = own_edges if edges is None else edges
    elif faces is None and edges is None:
        raise TypeError(f"{name} is no mesh, so it needs faces or edges; pass [] for loose points")
    return Mesh(
        positions,
        arrays.index_rows(faces, prefix + "faces", 3, len(positions)).view(np.int32),
        arrays.index_rows(edges, prefix + "edges", 2, len(positions)).view(np.int32),
    )


def mesh_of(source: object, name: str) -> Mesh:
    """A checked mesh, from a MeshLike."""
    if _is_mesh(source):
        return mesh_from(source, None, None, name, f"{name}: ")
    if not isinstance(source, tuple | list) or len(source) not in (2, 3):
        raise TypeError(f"{name} must be a mesh or (positions, faces), not {type(source).__name__}")
    positions, faces, edges = (*source, None)[:3]
    return mesh_from(positions, faces, edges, name, f"{name}: ")
