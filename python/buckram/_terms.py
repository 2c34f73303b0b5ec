"""Barrier and friction terms, for implicit solvers."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import byref, c_void_p
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _abi as abi
from ._arrays import Doubles, Indices, Points, address, copy, numeric, output, view
from ._assembly import Assembly, ObstacleMoves, ObstaclePlaces
from ._context import Context, ContextOwner
from ._library import lib
from ._mesh import PointsLike
from ._pickles import reduced
from ._values import number, positive_or_none


@dataclass(frozen=True, eq=False)
class _Barrier:
    positions: Points
    start: Points | None
    distance: float
    thickness: float

    def measure(self, context: Context, scene: c_void_p, terms: c_void_p) -> None:
        options = abi.bk_barrier_options(thickness=self.thickness)
        if self.start is not None:
            options.start = view(self.start)
        state = view(self.positions), self.distance
        context.call(lib.bk_barrier, scene, *state, byref(options), byref(terms))


@dataclass(frozen=True, eq=False)
class _Friction:
    start: Points
    end: Points
    lagged: Points
    distance: float
    thickness: float
    friction: float
    slip: float

    def measure(self, context: Context, scene: c_void_p, terms: c_void_p) -> None:
        options = abi.bk_friction_options(
            thickness=self.thickness,
            friction=self.friction,
            slip=self.slip,
            lagged=view(self.lagged),
        )
        step = view(self.start), view(self.end), self.distance
        context.call(lib.bk_friction, scene, *step, byref(options), byref(terms))


_REQUESTS: dict[str, type[_Barrier | _Friction]] = {"barrier": _Barrier, "friction": _Friction}


def _kind(projected: bool) -> int:
    return abi.BK_HESSIAN_PROJECTED if projected else abi.BK_HESSIAN_EXACT


class Terms:
    """An energy at some positions, for a stiffness of 1. Derivatives are computed on demand.

    They are by the mesh's own vertices, pinned ones too, and are always float64. With `projected`,
    each pair's negative eigenvalues are set to zero, so that the Hessian is positive semi-definite.
    """

    def __init__(self, scene: "SceneTerms", request: _Barrier | _Friction) -> None:
        """Use `Scene.barrier` or `Scene.friction`."""
        self._scene, self._request, self._assembly = scene, request, scene._assembly
        self._last_state: dict[str, Any] | None = None
        with self._held() as (context, handle):
            context.live_terms.add(self)
            info = lib.bk_terms_describe(handle).contents
            self.energy: float = info.energy
            self.least_gap: float = info.least_gap
            self.pair_count: int = info.pair_count
            self.reused_pairs = bool(info.has_reused_pairs)
            each = [lib.bk_terms_describe(own).contents for own in self._each_handle(handle)]
            self.energies: Doubles = np.array([own.energy for own in each])
            """Of each world, if the scene has worlds."""

    def __repr__(self) -> str:
        return f"Terms(energy={self.energy!r}, pair_count={self.pair_count})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Derivatives need the scene, so it comes along."""
        kind = next(name for name, each in _REQUESTS.items() if isinstance(self._request, each))
        with self._held():
            state = {"scene": self._scene, "kind": kind, "request": vars(self._request)}
            return reduced(self, {**state, "reused_pairs": self.reused_pairs})

    def __setstate__(self, state: dict[str, Any]) -> None:
        Terms.__init__(self, state["scene"], _REQUESTS[state["kind"]](**state["request"]))
        self.reused_pairs = state["reused_pairs"]

    @contextmanager
    def _held(self) -> Iterator[tuple[Context, c_void_p]]:
        if state := self._last_state:
            scene = object.__new__(type(self._scene))
            scene.__setstate__(state)
            self._scene, self._assembly, self._last_state = scene, scene._assembly, None
        with self._scene._context.held():
            if self._scene._assembly is not self._assembly:
                raise ValueError("the scene has been remeshed since these terms were made")
            yield self._scene._context, self._scene._handle_of(self._request)

    def _each_handle(self, handle: c_void_p) -> list[c_void_p]:
        """Of each world, or the one of a scene without worlds."""
        worlds = self._assembly.worlds
        return (
            [handle] if worlds is None else [lib.bk_terms_world(handle, k) for k in range(worlds)]
        )

    @cached_property
    def gradient(self) -> Doubles:
        """One row a vertex. The force is its negative."""
        return self._assembly.own_part(self._whole_gradient())

    def _whole_gradient(self) -> Doubles:
        """With the obstacles' rows, as is the next."""
        whole = np.empty((self._assembly.total, 3))
        with self._held() as (context, handle):
            context.call(lib.bk_terms_gradient, handle, output(whole))
        return whole

    def _multiply_in_place(self, whole: Doubles, projected: bool) -> None:
        with self._held() as (context, handle):
            vectors = view(whole), output(whole)
            context.call(lib.bk_terms_hessian_times, handle, _kind(projected), *vectors)

    def hessian_times(self, v: ArrayLike, *, projected: bool = True) -> Doubles:
        """The product with `v`, in the shape of `v`: that of the positions, or flat."""
        given, whole = numeric(v, "v"), np.zeros((self._assembly.total, 3))
        own = self._assembly.own_part(whole)
        if given.shape not in (own.shape, (own.size,), (own.size, 1)):
            raise ValueError(
                f"v has the shape {given.shape}; it must be {own.shape} or ({own.size},)"
            )
        own[:] = given.reshape(own.shape)
        self._multiply_in_place(whole, projected)
        return own.reshape(given.shape)

    def hessian(self, *, projected: bool = True) -> Any:
        """A `scipy.sparse.csr_array` over the flattened positions: x, y and z of each vertex."""
        try:
            from scipy import sparse
        except ImportError as cause:
            raise ImportError(
                "hessian() needs SciPy: pip install scipy. hessian_times() does without"
            ) from cause
        matrix, own, each = abi.bk_block_matrix(), self._assembly.own_count, []
        with self._held() as (context, whole):
            for handle in self._each_handle(whole):
                context.call(lib.bk_terms_hessian, handle, _kind(projected), byref(matrix))
                most = 9 * matrix.block_count
                if most > np.iinfo(np.int32).max:
                    raise ValueError(f"the Hessian has {most} entries; use hessian_times()")
                starts, columns = np.empty(3 * own + 1, np.int32), np.empty(most, np.int32)
                values = np.empty(most)
                lib.bk_python_expand_blocks(
                    byref(matrix), own, *map(address, (starts, columns, values))
                )
                rows = values[: starts[-1]], columns[: starts[-1]], starts
                each.append(sparse.csr_array(rows, shape=(3 * own, 3 * own)))
        return each[0] if len(each) == 1 else sparse.csr_array(sparse.block_diag(each))

    def pair_hessians(self, *, projected: bool = True) -> tuple[Indices, Doubles]:
        """The Hessian before it is summed: four vertices and a 12 by 12 block for each pair.

        Pairs with the same closest features share a block. One of fewer vertices repeats its first,
        with zeros in those rows and columns. Obstacles' vertices are numbered after the mesh's.
        """
        found, vertices, blocks = abi.bk_pair_blocks(), [], []
        with self._held() as (context, whole):
            for k, handle in enumerate(self._each_handle(whole)):
                context.call(lib.bk_terms_pair_hessians, handle, _kind(projected), byref(found))
                vertices.append(copy(found.vertices, np.int32, found.count, 4))
                vertices[-1] += k * self._assembly.count
                blocks.append(copy(found.blocks, np.float64, found.count, 12, 12))
        if len(blocks) == 1:
            return vertices[0], blocks[0]
        return np.concatenate(vertices), np.concatenate(blocks)


class SceneTerms(ContextOwner):
    """The calls of a Scene that give the contact terms of incremental potential contact."""

    _assembly: Assembly
    _handle: c_void_p

    @cached_property
    def _measured(self) -> dict[type, tuple[object, c_void_p]]:
        """The library holds one barrier and one friction: what each was asked, and its handle."""
        return {}

    def _handle_of(self, request: _Barrier | _Friction) -> c_void_p:
        """Within `held`. Terms that later ones have displaced are measured again."""
        last, handle = self._measured.pop(type(request), (None, c_void_p()))
        if last is not request:
            request.measure(self._context, self._handle, handle)
        self._measured[type(request)] = request, handle
        return handle

    def _let_terms_go(self) -> None:
        """Within `held`, before the mesh is lost. Terms in use then open a scene of their own."""
        while self._context.live_terms:
            terms = self._context.live_terms.pop()
            settings = {"context": self._context.settings, "attributes": {}}
            terms._last_state = {**settings, **terms._scene._state()}

    def close(self) -> None:
        """Frees memory and threads now, not at garbage collection. Results stay valid."""
        if self._context.live_terms:
            # Neither a fork nor a failed device may keep the scene from closing.
            with suppress(RuntimeError, MemoryError, ValueError), self._context.held():
                self._let_terms_go()
        super().close()

    def barrier(
        self,
        x: PointsLike,
        distance: float,
        thickness: float = 0.0,
        *,
        obstacles: ObstaclePlaces | None = None,
        start: PointsLike | None = None,
    ) -> Terms:
        """The barrier that keeps pairs apart. A pair that touches is a ValueError that names it.

        Args:
            distance: How far beyond the thickness the barrier acts.
            thickness: The whole gap at which it is infinite.
            obstacles: Each one's positions, or None for where the scene was given it.
            start: Where a line search began. The pairs of the whole move from there are found at
                once, and serve its later trials. It changes no result.
        """
        whole = self._assembly.still_worlds
        request = _Barrier(
            whole(x, obstacles).copy(),
            None if start is None else whole(start, obstacles, "start").copy(),
            number(distance, "distance"),
            number(thickness, "thickness"),
        )
        return Terms(self, request)

    def friction(
        self,
        x0: PointsLike,
        x1: PointsLike,
        distance: float,
        thickness: float = 0.0,
        *,
        obstacles: ObstacleMoves | None = None,
        friction: float = 0.0,
        slip: float | None = None,
        lagged: PointsLike | None = None,
    ) -> Terms:
        """The work of friction in the step from `x0` to `x1`, as a function of `x1`.

        Args:
            distance, thickness: The barrier's, which gives the contacts and their forces.
            obstacles: For each one its `(start, end)`, or None for where the scene was given it.
            friction: Coulomb's coefficient; the larger of it and an object's own counts.
            slip: The slide below which friction is smoothed; by default `distance` / 100.
            lagged: Where the contacts are taken, with obstacles at their ends; by default `x0`,
                with obstacles at their starts.
        """
        start, end = self._assembly.step(x0, x1, obstacles)
        start = contacts = start.copy()
        if lagged is not None:
            contacts = self._assembly.step(x0, lagged, obstacles, "lagged")[1].copy()
        request = _Friction(
            start,
            end.copy(),
            contacts,
            number(distance, "distance"),
            number(thickness, "thickness"),
            number(friction, "friction"),
            positive_or_none(slip, "slip"),
        )
        return Terms(self, request)
