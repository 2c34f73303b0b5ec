"""Detection and resolution."""

from collections.abc import Iterable, Sequence
from ctypes import addressof, byref, c_size_t, c_void_p
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi as abi
from ._animation import SceneAnimation
from ._arrays import Doubles, Points, address, copy, output, view
from ._assembly import ObstacleMoves
from ._constraints import Attachment, Guide, pack_attachments
from ._context import Backend, Context, WorldHandle, warn_the_caller
from ._library import lib
from ._mesh import MeshLike, PointsLike
from ._motion import SceneMotion
from ._results import (
    Hits,
    Resolution,
    copy_hits,
    copy_pinched,
    copy_resolution,
    copy_seconds,
    hit_columns,
)
from ._rigid_meshes import SceneRigidMeshes
from ._soup import Soup, Traits
from ._terms import SceneTerms
from ._values import choice, integer, number, positive_or_default, positive_or_none
from ._worlds import join_worlds

_SOLVERS = {"jacobi": abi.BK_SOLVER_JACOBI, "cg": abi.BK_SOLVER_CONJUGATE_GRADIENTS}
_IMPULSE = np.dtype([("pair", np.uint64), ("impulse", np.float64, 3)])


class Scene(SceneMotion, SceneRigidMeshes, SceneAnimation, SceneTerms):
    """A mesh's topology, with the trees and buffers that its steps reuse.

    In a step every vertex moves on a straight line from `x0` to `x1`, as t goes from 0 to 1.
    Threads that share a scene take turns; separate scenes run at the same time.
    """

    def __init__(
        self,
        x0: PointsLike,
        faces: ArrayLike | None = None,
        *,
        edges: ArrayLike | None = None,
        masses: ArrayLike | None = None,
        pinned: ArrayLike | set[int] | None = None,
        obstacles: MeshLike | Sequence[MeshLike] | None = None,
        thickness: ArrayLike | None = None,
        guides: Iterable[Guide] | None = None,
        weld: bool = False,
        objects: ArrayLike | None = None,
        friction: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        masks: ArrayLike | None = None,
        self_collision: ArrayLike = True,
        vertex_groups: ArrayLike | None = None,
        excluded: ArrayLike | None = None,
        worlds: int | None = None,
        rigid: ArrayLike | set[int] | None = None,
        backend: Backend = "auto",
        device: int | None = None,
        threads: int | None = None,
        max_memory: int | None = None,
    ) -> None:
        """Takes any triangle soup, as arrays or as a Mesh, a Trimesh or a PyVista surface.

        Args:
            x0: The shape in which distances along the surface are measured: usually the start.
            edges: Loose edges (rods). A vertex in no face or edge is a loose point.
            masses, thickness, objects: One for each vertex of the mesh, or one for all.
            pinned: Vertices that always reach `x1`, as indices or a mask.
            obstacles: Meshes or `(positions, faces)`, numbered after the mesh, all prescribed.
                Each step may move them.
            guides: `(vertex, "line", direction)` or `(vertex, "plane", normal)`.
            weld: Vertices that coincide in `x0` move as one.
            friction, groups, masks, self_collision: One for each object and then each obstacle,
                or one for all.
            vertex_groups: Any number for each vertex; each obstacle is a further group. Without
                them, a vertex's group is its index.
            excluded: Pairs of groups that ignore each other, with all their faces and edges.
            worlds: So many copies of all this, which never meet. A step's positions are then
                (worlds, n, 3), and so may `x0` be.
            rigid: Objects that `resolve` moves only by a translation and a rotation of their shape
                in `x0`, with the mass and inertia of their vertices.
            max_memory: Bytes of working memory.
        """
        traits = Traits(
            masses,
            pinned,
            obstacles,
            thickness,
            guides,
            weld,
            objects,
            friction,
            groups,
            masks,
            self_collision,
            vertex_groups,
            excluded,
            worlds,
            rigid,
        )
        described = Soup(x0, faces, edges, traits)
        self._context = context = Context(backend, device, threads, max_memory)
        self._handle = context.own(lib.bk_scene_destroy)
        self._world_handles: dict[int, c_void_p] = {}
        self._adopt(described)
        with context.held():
            context.call(
                lib.bk_scene_create, context.handle, *described.arguments(), byref(self._handle)
            )

    def remesh(
        self,
        x0: PointsLike,
        faces: ArrayLike | None = None,
        *,
        edges: ArrayLike | None = None,
        **changes: Any,
    ) -> None:
        """Takes a cut, torn or refined mesh, in less time than a new scene with the same results.

        `changes` are the scene's keywords from `masses` to `rigid`; the others stay.
        """
        described = Soup(x0, faces, edges, self._traits.changed(changes))
        with self._context.held():
            before = self._handle.value
            self._let_terms_go()
            try:
                self._context.call(lib.bk_scene_remesh, byref(self._handle), *described.arguments())
            finally:
                # An interrupt may be raised after the library has replaced the scene.
                if self._handle.value != before:
                    self._adopt(described)

    def _adopt(self, soup: Soup) -> None:
        self._mesh, self._traits, self._assembly = soup.mesh, soup.traits, soup.assembly
        self._shapes = soup.shapes
        self._measured.clear()
        while self._world_handles:
            self._world_handles.popitem()[1].value = None

    def world(self, index: int) -> "Scene":
        """One of the `worlds`, on which any call works as on a scene of its own.

        It is a part of this scene: closing either closes both, and it is of no use after `remesh`.
        """
        with self._context.held():
            if self._assembly.worlds is None:
                raise ValueError("this scene has no worlds")
            index = integer(index, "index", 0, self._assembly.worlds - 1)
            handle = WorldHandle(lib.bk_scene_world(self._handle, index))
            rest = self._mesh.positions if self._shapes is None else self._shapes[index]
            single = object.__new__(Scene)
            single._context, single._measured = self._context, self._measured
            single._handle = self._world_handles.setdefault(index, handle)
            single._mesh, single._shapes = replace(self._mesh, positions=rest), None
            single._traits = replace(self._traits, worlds=None)
            single._assembly, single._world_handles = self._assembly.of_one_world(), {}
            return single

    def _each_handle(self) -> list[c_void_p]:
        """Of each world, or the one of a scene without worlds."""
        if self._assembly.worlds is None:
            return [self._handle]
        return [lib.bk_scene_world(self._handle, k) for k in range(self._assembly.worlds)]

    def _results(self) -> list[int]:
        return [lib.bk_scene_result(handle) for handle in self._each_handle()]

    def _warm_start(self, handle: c_void_p) -> NDArray[Any]:
        rows, count = c_void_p(), c_size_t()
        self._context.call(lib.bk_python_warm_start, handle, byref(rows), byref(count))
        return copy(rows.value, np.uint8, count.value * _IMPULSE.itemsize).view(_IMPULSE)

    def _state(self) -> dict[str, Any]:
        state: dict[str, Any] = {"mesh": self._mesh, "keywords": vars(self._traits)}
        warm_starts = [self._warm_start(handle) for handle in self._each_handle()]
        if self._assembly.worlds is None:
            return {**state, "warm_start": warm_starts[0]}
        return {**state, "shapes": self._shapes, "warm_starts": warm_starts}

    def _reopen(self, state: dict[str, Any], settings: dict[str, Any]) -> None:
        mesh, shapes = state["mesh"], state.get("shapes")
        x0 = mesh.positions if shapes is None else shapes
        Scene.__init__(self, x0, mesh.faces, edges=mesh.edges, **state["keywords"], **settings)
        warm_starts = state.get("warm_starts") or [state["warm_start"]]
        with self._context.held():
            for handle, given in zip(self._each_handle(), warm_starts, strict=True):
                rows = np.array(given, _IMPULSE)
                self._context.call(lib.bk_python_set_warm_start, handle, address(rows), len(rows))

    def detect(
        self,
        x0: PointsLike,
        x1: PointsLike,
        *,
        obstacles: ObstacleMoves | None = None,
        thickness: float = 0.0,
        earliest: bool = False,
        contacts: bool = False,
        safe_times: bool = False,
    ) -> Hits:
        """Finds the step's collisions. None is missed, and no time is late.

        Args:
            obstacles: For each one its `(start, end)`, or None for where the scene was given it.
            thickness: The whole gap within which a pair collides.
            earliest: Find only the first collision, which is faster.
            contacts, safe_times: Fill these fields of the result.
        """
        if earliest and safe_times:
            raise ValueError("safe_times needs all pairs, so it does not go with earliest")
        start, end = self._assembly.step(x0, x1, obstacles)
        options = abi.bk_detect_options(
            thickness=number(thickness, "thickness"),
            flags=abi.BK_DETECT_EARLIEST if earliest else 0,
            columns=hit_columns(contacts),
        )
        with self._context.held():
            self._context.call(lib.bk_detect, self._handle, view(start), view(end), byref(options))
            each = [
                copy_hits(result, contacts, self._safe_times(result) if safe_times else None)
                for result in self._results()
            ]
            if self._assembly.worlds is None:
                return each[0]
            seconds = copy_seconds(lib.bk_scene_result(self._handle))
            return join_worlds(each, self._assembly, seconds=seconds)

    def _safe_times(self, result: int) -> Doubles:
        times = np.empty(self._assembly.count)
        self._context.call(lib.bk_result_safe_times, result, address(times), len(times))
        return times[: self._assembly.own_count]

    def resolve(
        self,
        x0: PointsLike,
        x1: PointsLike,
        *,
        obstacles: ObstacleMoves | None = None,
        thickness: float = 0.0,
        friction: float = 0.0,
        rounds: int | None = None,
        release: bool = False,
        warm_start: bool = False,
        solver: Literal["jacobi", "cg"] = "jacobi",
        strain_limit: float | None = None,
        attachments: Iterable[Attachment] | None = None,
        duration: float = 1.0,
        restitution: float = 0.0,
        velocities: bool = False,
        contacts: bool = False,
        forces: bool = False,
        straight: bool = False,
        path: bool = False,
    ) -> Resolution:
        """Finds positions near `x1` that straight legs from `x0` reach without collision.

        They are float32 if all positions of the step are. A pinch is a result, not an exception.

        Args:
            obstacles: For each one its `(start, end)`, or None for where the scene was given it.
            thickness: The whole gap at which layers are held.
            friction: Coulomb's coefficient.
            rounds: Of the solver, before the fail-safe ends the step.
            release: Let primitives that intersect in `x0` pass, so that they can come apart.
            warm_start: Start from the last step's impulses, if it had this option too.
            strain_limit: How much longer than in the scene an edge may be, such as 0.1.
            attachments: Elastics: `(vertex, anchor, length)` or
                `(vertex, three anchors, their weights, length)`.
            duration: Of the step, for velocities, impulses and forces.
            restitution: The share of its speed at which a contact rebounds; needs `velocities`.
            straight: Take one leg, so that the straight move from `x0` has no collision.
            velocities, contacts, forces, path: Fill these fields of the result.
        """
        if number(restitution, "restitution") > 0 and not velocities:
            raise ValueError("restitution acts on velocities, so it needs velocities=True")
        if number(duration, "duration") == 0:
            raise ValueError("duration is 0; it must be positive")
        start, end = self._assembly.step(x0, x1, obstacles)
        positions = np.empty(start.shape, np.result_type(start, end))
        rates = np.empty_like(positions) if velocities else None
        rates_output = None if rates is None else output(rates)
        elastics = pack_attachments(() if attachments is None else attachments)
        options = abi.bk_resolve_options(
            rounds=positive_or_default(rounds, "rounds"),
            thickness=number(thickness, "thickness"),
            friction=number(friction, "friction"),
            duration=float(duration),
            velocities=None if rates_output is None else addressof(rates_output),
            restitution=float(restitution),
            strain_limit=positive_or_none(strain_limit, "strain_limit"),
            attachments=addressof(elastics),
            attachment_count=len(elastics),
            solver=choice(solver, "solver", _SOLVERS),
            flags=abi.BK_RESOLVE_RELEASE * bool(release)
            | abi.BK_RESOLVE_WARM_START * bool(warm_start)
            | abi.BK_RESOLVE_CONTACTS * bool(contacts)
            | abi.BK_RESOLVE_FORCES * bool(forces)
            | abi.BK_RESOLVE_STRAIGHT * bool(straight)
            | abi.BK_RESOLVE_PATH * bool(path),
        )
        assembly = self._assembly
        with self._context.held():
            step = view(start), view(end)
            self._context.call(
                lib.bk_resolve, self._handle, *step, byref(options), output(positions)
            )
            x, v = assembly.own_part(positions), None if rates is None else assembly.own_part(rates)
            asked = contacts, assembly.count, assembly.object_count
            whole = lib.bk_scene_result(self._handle)
            if assembly.worlds is None:
                return copy_resolution(whole, x, v, *asked)
            each = [
                copy_resolution(result, x[k], None if v is None else v[k], *asked)
                for k, result in enumerate(self._results())
            ]
            return join_worlds(
                each, assembly, positions=x, velocities=v, seconds=copy_seconds(whole)
            )

    def truncate(
        self,
        x0: PointsLike,
        x1: PointsLike,
        thickness: float = 0.0,
        *,
        obstacles: ObstacleMoves | None = None,
    ) -> Points:
        """Takes each vertex as far along its own move as is safe for all together.

        The straight move from `x0` to the result has no collision. A pinned vertex is held back
        only where it would hit free ones that stand still. One of `obstacles` never is: it then
        pushes the mesh as in `resolve`, and a pinch draws a warning. The result is float32 if all
        positions of the step are.

        Args:
            thickness: The whole gap that pairs keep. One that starts closer may slide or part.
            obstacles: For each one its `(start, end)`, or None for where the scene was given it.
        """
        start, end = self._assembly.step(x0, x1, obstacles)
        positions = np.empty(start.shape, np.result_type(start, end))
        options = abi.bk_truncate_options(thickness=number(thickness, "thickness"))
        with self._context.held():
            step = view(start), view(end)
            self._context.call(
                lib.bk_truncate, self._handle, *step, byref(options), output(positions)
            )
            pinched = self._make_way(start, end, positions)
        if pinched:
            warn_the_caller(
                f"obstacles pinch {len(pinched)} vertices, vertex {pinched[0]} first; "
                "these have no way out, and may pass".encode()
            )
        return self._assembly.own_part(positions)

    def _make_way(self, start: Points, end: Points, safe: Points) -> list[int]:
        """Within `held`. The caller's obstacles reach their ends, so where the library has held one
        back, `safe` is resolved against its whole move. Returns the vertices that are pinched."""
        count, own, pinched = self._assembly.count, self._assembly.own_count, []
        # A thickness would also part the close pairs that no obstacle is near.
        options = abi.bk_resolve_options(flags=abi.BK_RESOLVE_STRAIGHT)
        for k, handle in enumerate(self._each_handle()):
            x0, x1, x = (rows[k * count : (k + 1) * count] for rows in (start, end, safe))
            if (x[own:] == x1[own:]).all():
                continue
            x[own:] = x1[own:]
            # Cuts can strand cloth where the caller's own move would have led it out of the way.
            for goal in (x, x1):
                step = view(x0), view(goal)
                self._context.call(lib.bk_resolve, handle, *step, byref(options), output(x))
                if not (caught := copy_pinched(lib.bk_scene_result(handle))).size:
                    break
            pinched += (k * count + caught).tolist()
        return pinched
