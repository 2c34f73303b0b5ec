"""Single pairs, for callers with a broad phase of their own."""

from ctypes import byref
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi as abi
from ._arrays import Doubles, Points, address, numeric, points, view
from ._context import Backend, shared_context
from ._library import lib
from ._values import choice, number

_KINDS = {"vertex_face": abi.BK_VERTEX_FACE, "edge_edge": abi.BK_EDGE_EDGE}


@dataclass(frozen=True, eq=False)
class PairHits:
    """One entry a pair. A miss has an infinite `toi`, and zeros for its normal and weights."""

    hit: NDArray[np.bool_]
    toi: Doubles
    normals: Doubles
    weights: Doubles
    capped: NDArray[np.bool_]


def _corners(values: ArrayLike, name: str) -> tuple[Points, tuple[int, ...]]:
    array = numeric(values, name)
    if array.shape[-2:] != (4, 3):
        raise ValueError(f"{name} has the shape {array.shape}; it must be (n, 4, 3) or (4, 3)")
    return points(array.reshape(-1, 3), name), array.shape[:-2]


def ccd(
    kind: Literal["vertex_face", "edge_edge"],
    x0: ArrayLike,
    x1: ArrayLike,
    *,
    thickness: float = 0.0,
    backend: Backend = "auto",
    device: int | None = None,
    threads: int | None = None,
) -> PairHits:
    """Solves independent pairs of four points: a vertex and a face, or the ends of two edges."""
    code = choice(kind, "kind", _KINDS)
    (start, shape), (end, end_shape) = _corners(x0, "x0"), _corners(x1, "x1")
    if shape != end_shape:
        raise ValueError(f"x0 has the shape {(*shape, 4, 3)}, but x1 has {(*end_shape, 4, 3)}")
    times, capped = np.empty(shape), np.empty(shape, bool)
    normals, weights = np.empty((*shape, 3)), np.empty((*shape, 4))
    options = abi.bk_ccd_options(
        thickness=number(thickness, "thickness"),
        normals=address(normals),
        weights=address(weights),
        capped=address(capped),
    )
    context = shared_context(backend, device, threads)
    with context.held():
        step = view(start), view(end)
        context.call(lib.bk_ccd, context.handle, code, *step, byref(options), address(times))
    return PairHits(np.isfinite(times), times, normals, weights, capped)
