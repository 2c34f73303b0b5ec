"""Mesh files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref, c_size_t, c_void_p

import numpy as np
from numpy.typing import ArrayLike

from . import _abi as abi
from . import _arrays as arrays
from ._context import warn_the_caller
from ._library import call, lib
from ._mesh import Mesh, PointsLike, mesh_from, positions_of
from ._values import FilePath, c_string


def readable_path(path: FilePath) -> bytes:
    """Raises the OSError that open() would, where the library would only say "bad input"."""
    encoded = c_string(path, "the path")
    if not os.access(encoded, os.R_OK):
        os.close(os.open(path, os.O_RDONLY))
    return encoded


@contextmanager
def _opened(path: FilePath) -> Iterator[c_void_p]:
    handle, hooks = c_void_p(), abi.bk_python_hooks()
    try:
        call(lib.bk_python_mesh_read, readable_path(path), byref(hooks), byref(handle))
        warn_the_caller(hooks.warnings)
        yield handle
    finally:
        lib.bk_mesh_destroy(handle)


def read_mesh(path: FilePath) -> Mesh:
    """Reads a mesh as the command line does: vertices keep the file's order and precision."""
    edge_count = c_size_t()
    with _opened(path) as handle:
        faces = lib.bk_mesh_triangles(handle)
        edges = lib.bk_mesh_edges(handle, byref(edge_count))
        return Mesh(
            arrays.copy_points(lib.bk_mesh_positions(handle)),
            arrays.copy(faces.indices, np.int32, faces.count, 3),
            arrays.copy(edges, np.int32, edge_count.value, 2),
        )


def write_mesh(
    path: FilePath,
    positions: PointsLike,
    faces: ArrayLike | None = None,
    edges: ArrayLike | None = None,
    *,
    like: FilePath | None = None,
) -> None:
    """Writes arrays or a mesh in the format of the extension. A failure spares an earlier file.

    Args:
        like: A mesh file that gives all but the positions. From OBJ to OBJ, that includes its
            texture coordinates, groups, materials and polygons.
    """
    target = c_string(path, "the path")
    if like is None:
        mesh = mesh_from(positions, faces, edges, "positions")
        soup = arrays.view(mesh.positions), arrays.triangles(mesh.faces)
        call(lib.bk_mesh_write, target, *soup, arrays.address(mesh.edges), len(mesh.edges))
        return
    if faces is not None or edges is not None:
        raise TypeError("like gives the faces and edges, so it goes with neither")
    points = positions_of(positions, "positions")
    with _opened(like) as first:
        call(lib.bk_mesh_write_frame, target, first, arrays.view(points))
