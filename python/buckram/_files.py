"""Mesh files."""

import os
from ctypes import byref, c_size_t, c_void_p

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays as arrays
from ._library import call, lib
from ._mesh import Mesh, PointsLike, mesh_from
from ._values import FilePath, c_string


def readable_path(path: FilePath) -> bytes:
    """Raises the OSError that open() would, where the library would only say "bad input"."""
    encoded = c_string(path, "the path")
    if not os.access(encoded, os.R_OK):
        os.close(os.open(path, os.O_RDONLY))
    return encoded


def read_mesh(path: FilePath) -> Mesh:
    """Reads a mesh as the command line does: vertices keep the file's order and precision."""
    handle, edge_count = c_void_p(), c_size_t()
    try:
        call(lib.bk_mesh_read, readable_path(path), byref(handle))
        faces = lib.bk_mesh_triangles(handle)
        edges = lib.bk_mesh_edges(handle, byref(edge_count))
        return Mesh(
            arrays.copy_points(lib.bk_mesh_positions(handle)),
            arrays.copy(faces.indices, np.int32, faces.count, 3),
            arrays.copy(edges, np.int32, edge_count.value, 2),
        )
    finally:
        lib.bk_mesh_destroy(handle)


def write_mesh(
    path: FilePath,
    positions: PointsLike,
    faces: ArrayLike | None = None,
    edges: ArrayLike | None = None,
) -> None:
    """Writes arrays or a mesh in the format of the extension. A failure spares an earlier file."""
    mesh = mesh_from(positions, faces, edges, "positions")
    call(
        lib.bk_mesh_write,
        c_string(path, "the path"),
        arrays.view(mesh.positions),
        arrays.triangles(mesh.faces),
        arrays.address(mesh.edges),
        len(mesh.edges),
    )
