"""A mesh and its per-vertex and per-object settings, as the arguments that create a scene."""

from collections.abc import Iterable, Sequence
from ctypes import addressof, byref
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _abi as abi
from ._arrays import address, triangles, view
from ._assembly import first_of_worlds, group_pairs, join, obstacle_meshes, per_object
from ._constraints import Guide, pack_guides
from ._mesh import Mesh, MeshLike, mesh_from
from ._pickles import snapshot
from ._values import integer, listed

_MOST_WORLDS = 2**20


@dataclass(frozen=True)
class Traits:
    """The keywords of a Scene that describe its vertices and objects."""

    masses: ArrayLike | None
    pinned: ArrayLike | set[int] | None
    obstacles: MeshLike | Sequence[MeshLike] | None
    thickness: ArrayLike | None
    guides: Iterable[Guide] | None
    weld: bool
    objects: ArrayLike | None
    friction: ArrayLike | None
    groups: ArrayLike | None
    masks: ArrayLike | None
    self_collision: ArrayLike
    vertex_groups: ArrayLike | None
    excluded: ArrayLike | None
    worlds: int | None
    rigid: ArrayLike | set[int] | None

    def changed(self, changes: dict[str, Any]) -> "Traits":
        if unknown := sorted(changes.keys() - vars(self).keys()):
            raise TypeError(f"remesh cannot change {unknown[0]!r}, only {', '.join(vars(self))}")
        return replace(self, **changes)


class Soup:
    """Keeps alive every array that its arguments point to."""

    def __init__(self, x0: object, faces: object, edges: object, traits: Traits) -> None:
        worlds = (
            None if traits.worlds is None else integer(traits.worlds, "worlds", 1, _MOST_WORLDS)
        )
        first = first_of_worlds(x0, worlds)
        mesh = mesh_from(first, faces, edges, "x0")
        obstacles = obstacle_meshes(traits.obstacles)
        guides = () if traits.guides is None else listed(traits.guides, "guides")
        self._whole, self.assembly = join(mesh, obstacles, worlds)
        self._rest = self._whole.positions if first is x0 else self.assembly.rests(x0)
        prescribed = self.assembly.prescribed(traits.pinned)
        vertex_objects, count = self.assembly.objects(traits.objects)
        excluded = group_pairs(traits.excluded)
        rigid = self.assembly.rigid(traits.rigid)
        self._guides = pack_guides(guides)
        self._tables = {
            "edges": self._whole.edges,
            "prescribed": prescribed,
            "masses": self.assembly.per_vertex(traits.masses, "masses"),
            "thickness": self.assembly.per_vertex(traits.thickness, "thickness"),
            "objects": vertex_objects,
            "groups": per_object(traits.groups, "groups", count, np.uint32),
            "masks": per_object(traits.masks, "masks", count, np.uint32),
            "self_collision": per_object(traits.self_collision, "self_collision", count, np.bool_),
            "friction": per_object(traits.friction, "friction", count, np.float64),
            "vertex_groups": self.assembly.vertex_groups(traits.vertex_groups),
            "excluded": excluded,
            "rigid": rigid,
        }
        self._options = abi.bk_scene_options(
            **{name: address(table) for name, table in self._tables.items()},
            edge_count=len(self._whole.edges),
            prescribed_count=len(prescribed),
            object_count=count,
            guides=addressof(self._guides),
            guide_count=len(self._guides),
            excluded_count=len(excluded),
            rigid_count=len(rigid),
            worlds=worlds or 0,
            flags=abi.BK_SCENE_WELD * bool(traits.weld)
            | abi.BK_SCENE_OWN_RESTS * (first is not x0),
        )
        # Copies for `remesh` and pickles, since the caller may write into its arrays before those.
        self.mesh: Mesh = snapshot(mesh)
        self.shapes = None if first is x0 else self.assembly.own_part(self._rest).copy()
        self.traits = Traits(**snapshot(vars(replace(traits, obstacles=obstacles, guides=guides))))

    def arguments(self) -> tuple[object, object, object]:
        return view(self._rest), triangles(self._whole.faces), byref(self._options)
