"""Differentiable losses for PyTorch, which `import buckram` does not need.

Positions are (..., n, 3), and the leading dimensions of all arguments are broadcast. They may be on
any device; all but the host's are copied there. Results are float64 if any argument is, and else
float32.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import torch

from ._arrays import Doubles, Points
from ._queries import SurfacePoints
from ._scene import Scene
from ._terms import Terms
from ._values import listed, number

__all__ = ["barrier", "penetration", "signed_distances"]

# Nearer to the surface than this share of its coordinates, a point's offset is mostly rounding.
_ON_SURFACE = 1e-12


def _check_scene(scene: object) -> None:
    if not isinstance(scene, Scene):
        raise TypeError(f"scene must be a Scene, not {type(scene).__name__}")
    if scene._assembly.worlds is not None:
        raise ValueError("a batch needs no worlds; pass a scene without them, or scene.world(k)")


def _broadcast(given: dict[str, Any]) -> tuple[tuple[int, ...], list[torch.Tensor]]:
    """The batch's shape, and each argument as (batch, n, 3) on the host, in a common type."""
    for name, x in given.items():
        if not torch.is_tensor(x) or not x.is_floating_point():
            kind = getattr(x, "dtype", "") if torch.is_tensor(x) else type(x).__name__
            raise TypeError(f"{name} must be a tensor of floats, not {kind}")
        if x.ndim < 2 or x.shape[-1] != 3:
            raise ValueError(f"{name} has the shape {tuple(x.shape)}; it must be (..., n, 3)")
    try:
        batch = np.broadcast_shapes(*(x.shape[:-2] for x in given.values()))
    except ValueError:
        shapes = ", ".join(f"{name} is {tuple(x.shape)}" for name, x in given.items())
        raise ValueError(f"the batches do not match: {shapes}") from None
    scalar = reduce(torch.promote_types, (x.dtype for x in given.values()), torch.float32)
    on_host = (x.to("cpu", scalar).expand(*batch, -1, -1) for x in given.values())
    return batch, [x.reshape(int(np.prod(batch)), *x.shape[-2:]) for x in on_host]


def _directions(found: SurfacePoints, body: Points, points: Points, faces: Any) -> Doubles:
    """The unit vectors along which the signed distances grow."""
    offsets: Doubles = (points - found.points) * np.sign(found.distances)[:, None]
    on_surface = np.abs(found.distances) <= _ON_SURFACE * np.abs(body).max()
    if on_surface.any():
        a, b, c = np.moveaxis(body[faces] - body.mean(axis=0, dtype=float), 1, 0)
        outwards = -1 if np.sum(np.cross(a, b) * c) < 0 else 1  # The sign of the volume.
        a, b, c = np.moveaxis(body[found.vertices[on_surface]].astype(float), 1, 0)
        offsets[on_surface] = outwards * np.cross(b - a, c - a)
    lengths = np.linalg.norm(offsets, axis=1, keepdims=True)
    directions: Doubles = offsets / np.where(lengths > 0, lengths, 1)
    return directions


class _Final(torch.autograd.Function):
    """Marks a derivative whose own is unknown, so that asking for it fails and does not give 0."""

    @staticmethod
    def forward(ctx: Any, message: str, derivative: torch.Tensor, *_: torch.Tensor) -> torch.Tensor:
        ctx.message = message
        return derivative.view_as(derivative)

    @staticmethod
    def backward(ctx: Any, _: torch.Tensor) -> None:
        raise RuntimeError(ctx.message)


class _SignedDistances(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, scene: Scene, body: torch.Tensor, points: torch.Tensor) -> torch.Tensor:
        distances = np.empty(points.shape[:2])
        directions, weights = np.empty(points.shape), np.empty(points.shape)
        corners = np.empty(points.shape, np.int64)
        for k, (x, own) in enumerate(
            zip(body.numpy(force=True), points.numpy(force=True), strict=True)
        ):
            found = scene.closest_points(x, own, signed=True)
            distances[k], weights[k], corners[k] = found.distances, found.weights, found.vertices
            directions[k] = _directions(found, x, own, scene._mesh.faces)
        found_arrays = map(torch.from_numpy, (directions, weights, corners))
        ctx.save_for_backward(body, points, *found_arrays)
        return torch.from_numpy(distances).to(body.dtype)

    @staticmethod
    def backward(ctx: Any, upstream: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        # The closest point is a minimum, so its sliding over the body changes no distance.
        body, points, directions, weights, corners = ctx.saved_tensors
        unknown = "signed distances have no second derivative in Buckram"
        by_points = upstream[..., None] * _Final.apply(unknown, directions, body, points)
        by_body = None
        if ctx.needs_input_grad[1]:
            shares = (weights[..., None] * -by_points[..., None, :]).flatten(1, 2)
            rows = corners.flatten(1)[..., None].expand_as(shares)
            by_body = shares.new_zeros(body.shape).scatter_add(1, rows, shares)
        return None, by_body, by_points


def _distances(scene: Scene, body: torch.Tensor, points: torch.Tensor, name: str) -> torch.Tensor:
    _check_scene(scene)
    batch, (bodies, askers) = _broadcast({"body": body, name: points})
    if scene._traits.obstacles or not len(scene._mesh.faces):
        raise ValueError("scene must be that of the body alone, with faces and without obstacles")
    count = len(scene._mesh.positions)
    # A loose point within the body would count as its surface, and draw cloth inwards.
    uses = np.bincount(scene._mesh.faces.ravel(), minlength=count)
    if not uses.all():
        raise ValueError(f"vertex {uses.argmin()} of the body is in no face; remove it")
    if body.shape[-2] != count:
        raise ValueError(f"body has {body.shape[-2]} vertices, but its scene has {count}")
    if body.ndim == 2:  # One query serves the whole batch.
        bodies, askers = body.to(bodies)[None], askers.flatten(0, 1)[None]
    distances = _SignedDistances.apply(scene, bodies, askers)
    return distances.reshape(*batch, points.shape[-2]).to(points.device)


def signed_distances(scene: Scene, body: torch.Tensor, points: torch.Tensor) -> torch.Tensor:
    """Each point's distance from a closed body, negative inside it: (..., points).

    Args:
        scene: Of the body alone, which gives its faces.
        body: Its positions.
    """
    return _distances(scene, body, points, "points")


def penetration(
    scene: Scene, body: torch.Tensor, cloth: torch.Tensor, thickness: float = 0.0
) -> torch.Tensor:
    """For each of a batch, the sum of max(0, thickness - signed distance)^2 over cloth's vertices.

    It is finite however deep they lie. `scene` and `body` are as for `signed_distances`.
    """
    if not 0 <= (gap := number(thickness, "thickness")) < np.inf:
        raise ValueError(f"thickness is {gap}; it must be finite and at least 0")
    return torch.relu(gap - _distances(scene, body, cloth, "cloth")).square().sum(-1)


class _HessianProduct(torch.autograd.Function):
    """Linear in `v`, and symmetric. `positions` only marks what else the product depends on."""

    @staticmethod
    def forward(
        ctx: Any, terms: list[Terms], v: torch.Tensor, positions: torch.Tensor
    ) -> torch.Tensor:
        ctx.terms = terms
        ctx.save_for_backward(positions)
        products = np.array(v.numpy(force=True), float, order="C")
        for own, product in zip(terms, products, strict=True):
            own._multiply_in_place(product, projected=False)
        return torch.from_numpy(products)

    @staticmethod
    def backward(ctx: Any, upstream: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        (positions,) = ctx.saved_tensors
        product = _HessianProduct.apply(ctx.terms, upstream, positions)
        return None, product, torch.zeros_like(positions)


class _BarrierGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, terms: list[Terms], gradients: Doubles, x: torch.Tensor) -> torch.Tensor:
        ctx.terms = terms
        ctx.save_for_backward(x)
        return torch.from_numpy(gradients)

    @staticmethod
    def backward(ctx: Any, v: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        (x,) = ctx.saved_tensors
        marked = _Final.apply("the barrier has no third derivative in Buckram", x)
        return None, None, _HessianProduct.apply(ctx.terms, v, marked)


class _Barrier(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, measure: Any, x: torch.Tensor) -> torch.Tensor:
        ctx.terms, ctx.gradients = [], np.empty(x.shape)
        ctx.save_for_backward(x)
        for k, positions in enumerate(x.numpy(force=True)):
            ctx.terms.append(measure(k, positions))
            if ctx.needs_input_grad[1]:  # Now, since the scene holds one barrier at a time.
                ctx.gradients[k] = ctx.terms[k]._whole_gradient()
        return torch.tensor([terms.energy for terms in ctx.terms], dtype=x.dtype, device="cpu")

    @staticmethod
    def backward(ctx: Any, upstream: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        gradients = _BarrierGradient.apply(ctx.terms, ctx.gradients, *ctx.saved_tensors)
        return None, upstream[:, None, None] * gradients


def barrier(
    scene: Scene,
    x: torch.Tensor,
    distance: float,
    thickness: float = 0.0,
    *,
    obstacles: Sequence[torch.Tensor | None] | None = None,
) -> torch.Tensor:
    """For each of a batch, the energy of `Scene.barrier`. It can be differentiated twice.

    It keeps apart what is apart, and does not undo an intersection. A pair that is within the
    thickness is a ValueError.

    Args:
        obstacles: Each one's positions, or None for where the scene was given it.
    """
    _check_scene(scene)
    meshes: Any = scene._traits.obstacles
    places = [None] * len(meshes) if obstacles is None else listed(obstacles, "obstacles")
    if len(places) != len(meshes):
        raise ValueError(f"obstacles has {len(places)} entries, but the scene has {len(meshes)}")
    moved = {f"obstacles[{k}]": place for k, place in enumerate(places) if place is not None}
    batch, tensors = _broadcast({"x": x, **moved})
    given = dict(zip(["x", *moved], tensors, strict=True))
    # Doubles hold an obstacle that rests exactly, whatever the tensors' type.
    parts = [given["x"].double()]
    for k, mesh in enumerate(meshes):
        part = given.get(f"obstacles[{k}]", torch.from_numpy(mesh.positions))
        parts.append(part.double().expand(len(parts[0]), -1, -1))
    ends = np.cumsum([part.shape[1] for part in parts[:-1]], dtype=int)

    def measure(k: int, positions: Points) -> Terms:
        own, *others = np.split(positions, ends)
        try:
            return scene.barrier(own, distance, thickness, obstacles=others)
        except ValueError as cause:
            item = [int(index) for index in np.unravel_index(k, batch)]
            raise ValueError(f"at {item} of the batch, {cause}" if item else cause) from None

    energies = _Barrier.apply(measure, torch.cat(parts, 1))
    return energies.reshape(batch).to(x.device, given["x"].dtype)
