"""What passes for a mesh. trimesh and PyVista are known by their attributes, and not imported."""

import inspect
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _arrays as arrays
from ._arrays import Indices, Points
from ._tensors import Tensor, unwrapped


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


PointsLike: TypeAlias = ArrayLike | Tensor | Mesh | _HasVertices | _HasPoints
MeshLike: TypeAlias = (
    Mesh
    | _HasVertices
    | _HasPoints
    | tuple[ArrayLike, ArrayLike]
    | tuple[ArrayLike, ArrayLike | None, ArrayLike]
)


def _is_pyvista(source: object) -> bool:
    return hasattr(source, "points") and hasattr(source, "n_cells")


def is_mesh(source: object) -> bool:
    return isinstance(source, Mesh) or _is_pyvista(source) or hasattr(source, "vertices")


def positions_of(source: Any, name: str) -> Points:
    if hasattr(source, "n_blocks"):
        raise TypeError(f"{name} holds several meshes; pass one of them, or its combine()")
    if hasattr(source, "geometry") and hasattr(source, "graph"):
        raise TypeError(f"{name} holds several meshes; pass one of them, or its to_mesh()")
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


def _topology_of_grid(grid: Any, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
    """The grid's surface, in the grid's own numbering."""
    # Later versions warn unless the algorithm is named, and earlier ones do not know the keyword.
    has_choice = "algorithm" in inspect.signature(grid.extract_surface).parameters
    surface = grid.copy(deep=False)
    surface.clear_data()
    surface.point_data["number"] = np.arange(grid.n_points)
    choice = {"algorithm": "dataset_surface"} if has_choice else {}
    surface = surface.extract_surface(pass_pointid=False, pass_cellid=False, **choice)
    if surface.n_points != grid.n_points or not grid.n_points:
        raise TypeError(
            f"{name} is a {type(grid).__name__} that is not a surface; pass its extract_surface()"
        )
    numbers = np.asarray(surface.point_data["number"])
    faces, edges = _topology_of(surface, name)
    return numbers[faces], numbers[edges]


def _topology_of(source: Any, name: str) -> tuple[Any, Any]:
    if isinstance(source, Mesh):
        return source.faces, source.edges
    if not _is_pyvista(source):
        if not hasattr(source, "faces"):
            raise TypeError(f"{name} is a {type(source).__name__}, which has no faces")
        return source.faces, None  # A Trimesh's `edges` are those of its faces.
    if not hasattr(source, "is_all_triangles"):
        return _topology_of_grid(source, name)
    surface = source if source.is_all_triangles else source.triangulate()
    return surface.faces.reshape(-1, 4)[:, 1:], _polyline_edges(source.lines)


def mesh_from(source: object, faces: object, edges: object, name: str, prefix: str = "") -> Mesh:
    """A checked mesh. `faces` and `edges` take the place of the source's own, unless None."""
    positions = positions_of(source, name)
    if faces is None and is_mesh(source):
        faces, own_edges = _topology_of(source, name)
        edges = own_edges if edges is None else edges
    elif faces is None and edges is None:
        raise TypeError(f"{name} is no mesh, so it needs faces or edges; pass [] for loose points")
    faces = unwrapped(faces, prefix + "faces")
    if isinstance(faces, np.ndarray) and faces.ndim == 1 and faces.size:
        raise ValueError(
            f"{prefix}faces is flat; it must be (n, 3). Pass a PyVista mesh itself, not its faces"
        )
    return Mesh(
        positions,
        arrays.index_rows(faces, prefix + "faces", 3, len(positions)).view(np.int32),
        arrays.index_rows(edges, prefix + "edges", 2, len(positions)).view(np.int32),
    )


def mesh_of(source: object, name: str) -> Mesh:
    """A checked mesh, from a MeshLike."""
    if is_mesh(source):
        return mesh_from(source, None, None, name, f"{name}: ")
    if not isinstance(source, tuple | list) or len(source) not in (2, 3):
        raise TypeError(f"{name} must be a mesh or (positions, faces), not {type(source).__name__}")
    positions, faces, edges = (*source, None)[:3]
    return mesh_from(positions, faces, edges, name, f"{name}: ")
