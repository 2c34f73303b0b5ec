"""Makes Blender draw the triangles that were checked.

Blender splits a quad or an n-gon anew for each shape, and another diagonal may intersect. So the
polygons that it would split otherwise in some frame become those triangles. The rest stay whole.
"""

from collections.abc import Iterable
from typing import Any

import bmesh
import numpy as np

from .reading import Array, array_of, edge_keys, edges_of, triangles_of


def _sides(triangles: Array) -> Array:
    return edge_keys(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)).reshape(-1, 3)


def _cut(mesh: Any, polygons: Iterable[int], diagonals: Array) -> None:
    """Faces are split in place, so vertices keep their order, and corners their attributes."""
    wanted, editable = set(diagonals.tolist()), bmesh.new()
    try:
        editable.from_mesh(mesh)
        editable.faces.ensure_lookup_table()
        faces = [editable.faces[index] for index in polygons]
        while faces:
            face = faces.pop()
            corners = list(face.verts)
            chords = (
                (a, b)
                for i, a in enumerate(corners)
                for b in corners[i + 2 : len(corners) - (i == 0)]
                if min(a.index, b.index) << 32 | max(a.index, b.index) in wanted
            )
            if chord := next(chords, None):
                faces += [face, bmesh.utils.face_split(face, *chord)[0]]
        editable.to_mesh(mesh)
    finally:
        editable.free()


def hold_triangles(mesh: Any, triangles: Array, frames: list[Array]) -> None:
    """Leaves the mesh in the shape of the first frame."""
    checked = np.unique(_sides(triangles))
    diagonals = np.setdiff1d(checked, edge_keys(edges_of(mesh)))
    unsteady: set[int] = set()
    for positions in reversed(frames if len(diagonals) else frames[:1]):
        mesh.vertices.foreach_set("co", positions.ravel())
        mesh.update()
        differs = ~np.isin(_sides(triangles_of(mesh)), checked).all(axis=1)
        polygons = array_of(mesh.loop_triangles, "polygon_index", np.int32)
        unsteady.update(polygons[differs].ravel().tolist())
    if unsteady:
        _cut(mesh, sorted(unsteady), diagonals)
