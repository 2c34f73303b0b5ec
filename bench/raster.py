"""Draws triangles with NumPy alone: a parallel projection, smooth shading and shadows."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Reals = NDArray[np.float64]
Indices = NDArray[np.int64]

EMPTY = np.iinfo(np.int64).max
DEPTH_STEPS = 2**30
SHADOW_PIXELS = 900
CREASE_COSINE = 0.75
MOST_NEIGHBOURS = 128


@dataclass(frozen=True)
class Surface:
    """Triangles, each with a row of its own."""

    corners: Reals
    normals: Reals
    """At the corners."""
    colours: Reals
    """Of the front and of the back."""


@dataclass(frozen=True)
class Camera:
    axes: Reals
    """Rows: right, down and away."""
    centre: Reals
    scale: float
    width: int
    height: int

    def project(self, points: Reals) -> Reals:
        middle = np.array([self.width / 2, self.height / 2, 0])
        pixels: Reals = (points - self.centre) @ self.axes.T * self.scale + middle
        return pixels


def unit(vectors: Reals) -> Reals:
    scaled: Reals = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)
    return scaled


def camera_on(points: Reals, azimuth: float, elevation: float, width: int, height: int) -> Camera:
    """Frames the points. At angles of 0 it looks from +z, with y up."""
    turn, tilt = np.radians([azimuth, elevation])
    right = np.array([np.cos(turn), 0, -np.sin(turn)])
    away = -np.array([np.sin(turn) * np.cos(tilt), np.sin(tilt), np.cos(turn) * np.cos(tilt)])
    axes = np.array([right, np.cross(away, right), away])
    low, high = (points @ axes.T).min(0), (points @ axes.T).max(0)
    span = max(((high - low)[:2] / [width, height]).max(), 1e-12)
    return Camera(axes, (low + high) / 2 @ axes, 0.92 / span, width, height)


def corner_normals(positions: Reals, triangles: Indices, is_rigid: NDArray[np.bool_]) -> Reals:
    """Smooth ones, but the sharp edges of rigid triangles stay sharp."""
    corners = positions[triangles]
    faces = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    vertices, flat = triangles.ravel(), np.repeat(unit(faces), 3, 0)
    order, degrees = np.argsort(vertices, kind="stable"), np.bincount(vertices)
    ends = np.cumsum(degrees)[vertices].astype(np.float64)
    own, place = _spread(ends - np.minimum(degrees[vertices], MOST_NEIGHBOURS), ends, len(order))
    other = order[place]
    is_smooth = (flat[own] * flat[other]).sum(1) > np.where(is_rigid, CREASE_COSINE, -0.5)[own // 3]
    summed = 1e-6 * flat
    np.add.at(summed, own[is_smooth], flat[other[is_smooth]])
    return unit(summed).reshape(-1, 3, 3)


def _spread(first: Reals, last: Reals, size: int) -> tuple[Indices, Indices]:
    """Each pixel whose centre lies within a span, and which span that is."""
    begin = np.clip(np.ceil(first - 0.5), 0, size).astype(np.int64)
    counts = np.maximum(np.clip(np.ceil(last - 0.5), 0, size).astype(np.int64) - begin, 0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (begin - np.cumsum(counts) + counts)[owners]


def _rasterise(camera: Camera, corners: Reals) -> tuple[Indices, Indices, Reals]:
    """The covered pixels, the nearest triangle of each, and the weights of its corners there."""
    screen = camera.project(corners)
    x, y, z = screen[..., 0], screen[..., 1], screen[..., 2]
    x1, x2, y1, y2 = np.roll(x, -1, 1), np.roll(x, 1, 1), np.roll(y, -1, 1), np.roll(y, 1, 1)
    lines = np.array([y1 - y2, x2 - x1, x1 * y2 - x2 * y1])
    area = lines[2].sum(1)
    has_area = np.abs(area) > 1e-6
    along, down, offset = lines / np.where(has_area, area, 1)[:, None]

    triangle, row = _spread(y.min(1), np.where(has_area, y.max(1), 0), camera.height)
    slope, start = along[triangle], down[triangle] * (row[:, None] + 0.5) + offset[triangle]
    root = -start / np.where(slope == 0, 1, slope)
    left, right = np.where(slope > 0, root, -1).max(1), np.where(slope < 0, root, 1e9).min(1)
    span, column = _spread(left - 1e-6, right + 1e-6, camera.width)
    rank = (z - z.min()) * (DEPTH_STEPS / max(np.ptp(z), 1e-12))
    depth = (slope * rank[triangle]).sum(1)[span] * (column + 0.5)
    depth += (start * rank[triangle]).sum(1)[span]

    nearest = np.full(camera.width * camera.height, EMPTY)
    keys = np.clip(depth, 0, DEPTH_STEPS).astype(np.int64) << 32 | triangle[span]
    np.minimum.at(nearest, row[span] * camera.width + column, keys)
    pixels = np.flatnonzero(nearest != EMPTY)
    seen = nearest[pixels] & 0xFFFFFFFF
    row, column = np.divmod(pixels[:, None], camera.width)
    return pixels, seen, along[seen] * (column + 0.5) + down[seen] * (row + 0.5) + offset[seen]


def _blend(weights: Reals, values: Reals) -> Reals:
    blended: Reals = np.einsum("nc,nck->nk", weights, values)
    return blended


def _sunlight(sun: Camera, corners: Reals, points: Reals) -> Reals:
    """The share of each point's surroundings that no triangle shades."""
    pixels, seen, weights = _rasterise(sun, corners)
    depths = np.full(sun.width * sun.height, np.inf)
    depths[pixels] = (weights * sun.project(corners)[seen, :, 2]).sum(1)
    bordered = np.pad(depths.reshape(sun.height, sun.width), 3, constant_values=np.inf)
    x, y, z = sun.project(points).T
    row = np.clip(y + 3, 1, sun.height + 4).astype(np.int64)
    column = np.clip(x + 3, 1, sun.width + 4).astype(np.int64)
    lit: Reals = np.mean(
        [bordered[row + i, column + j] > z - 1.5 for i in (-1, 0, 1) for j in (-1, 0, 1)], axis=0
    )
    return lit


def draw(surface: Surface, camera: Camera, sun: Camera) -> Reals:
    """Linear RGB, on white."""
    pixels, seen, weights = _rasterise(camera, surface.corners)
    sides = surface.corners[:, 1:] - surface.corners[:, :1]
    is_back = (np.cross(sides[:, 0], sides[:, 1]) @ camera.axes[2] > 0)[seen]
    normals = unit(_blend(weights, surface.normals[seen])) * np.where(is_back, -1, 1)[:, None]
    # Lifted off the surface, which would otherwise shade itself where the light grazes it.
    points = _blend(weights, surface.corners[seen]) + normals * (2.5 / sun.scale)
    direct = np.maximum(normals @ -sun.axes[2], 0) * _sunlight(sun, surface.corners, points)
    light = 0.13 + 0.07 * normals[:, 1] + 0.25 * np.abs(normals @ camera.axes[2]) + 0.62 * direct
    image = np.ones((camera.height * camera.width, 3))
    image[pixels] = surface.colours[seen, is_back.astype(np.int64)] * light[:, None]
    return image.reshape(camera.height, camera.width, 3)
