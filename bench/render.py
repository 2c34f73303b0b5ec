"""Draws frames that `buckram simulate` wrote, side by side in one PNG."""

import argparse
import sys
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from formats import BenchError, Mesh, read_ply
from raster import SHADOW_PIXELS, Indices, Reals, Surface, camera_on, corner_normals, draw, unit
from recording import Recording, read_recording

GAMMA = 2.2
OVERSAMPLING = 2
TUBE_SIDES = 10
# Front and back.
OBSTACLE = np.array([[0.84, 0.84, 0.86], [0.80, 0.80, 0.83]]) ** GAMMA
PALETTE = np.array([
    [[0.86, 0.32, 0.26], [0.98, 0.74, 0.38]], [[0.25, 0.52, 0.84], [0.60, 0.82, 0.94]],
    [[0.96, 0.76, 0.24], [0.98, 0.90, 0.62]], [[0.30, 0.68, 0.46], [0.68, 0.88, 0.62]],
    [[0.62, 0.42, 0.78], [0.86, 0.72, 0.92]],
]) ** GAMMA  # fmt: skip


def tubes(mesh: Mesh, radii: Reals) -> tuple[Reals, Reals, Indices]:
    """Corners, normals and a vertex for the triangles of a capsule about each edge."""
    ends = mesh.positions[mesh.edges]
    along = unit(ends[:, 1] - ends[:, 0])
    across = unit(np.cross(along, np.eye(3)[np.abs(along).argmin(1)]))
    basis = np.stack([across, np.cross(along, across), along], 1)
    latitudes = np.radians([-90, -60, -30, 0, 0, 30, 60, 90])
    ring, side = np.mgrid[: len(latitudes) - 1, :TUBE_SIDES].reshape(2, -1, 1)
    ring = (ring + np.array([0, 0, 1, 0, 1, 1])).reshape(-1, 3)
    turn = (side + np.array([0, 1, 1, 0, 1, 0])).reshape(-1, 3) * (2 * np.pi / TUBE_SIDES)
    girth, height = np.cos(latitudes[ring]), np.sin(latitudes[ring])
    normals = np.stack([girth * np.cos(turn), girth * np.sin(turn), height], 2) @ basis[:, None]
    vertices = mesh.edges[:, 2 * ring // len(latitudes)].astype(np.int64)
    corners = mesh.positions[vertices] + radii[vertices][..., None] * normals
    return corners.reshape(-1, 3, 3), normals.reshape(-1, 3, 3), vertices[..., 0].ravel()


def surface_of(mesh: Mesh, recording: Recording, least_radius: float, hidden: list[int]) -> Surface:
    triangles = mesh.triangles.astype(np.int64)
    rod_corners, rod_normals, rod_vertices = tubes(
        mesh, np.maximum(recording.thickness / 2, least_radius)
    )
    normals = corner_normals(mesh.positions, triangles, recording.is_obstacle[triangles[:, 0]])
    owners = np.concatenate([triangles[:, 0], rod_vertices])
    moving = np.unique(recording.objects[~recording.is_obstacle])
    colours = PALETTE[np.searchsorted(moving, recording.objects[owners]) % len(PALETTE)]
    colours[recording.is_obstacle[owners]] = OBSTACLE
    shown = ~np.isin(recording.objects[owners], hidden)
    if not shown.any():
        raise BenchError("there is nothing to draw")
    return Surface(
        np.concatenate([mesh.positions[triangles], rod_corners])[shown],
        np.concatenate([normals, rod_normals])[shown],
        colours[shown],
    )


def subject_of(meshes: list[Mesh], recording: Recording, fit: str) -> Reals:
    """The points to keep in view. An obstacle much larger than what moves is a backdrop."""
    points = np.stack([mesh.positions for mesh in meshes])
    shown = ~recording.is_obstacle
    if fit == "all" or not shown.any():
        return points.reshape(-1, 3)
    size = np.ptp(points[:, shown], axis=(0, 1)).max()
    for index in np.unique(recording.objects[~shown]) if fit == "auto" else []:
        own = recording.objects == index
        shown |= own & (np.ptp(points[0, own], axis=0).max() < 1.3 * size)
    subject: Reals = points[:, shown].reshape(-1, 3)
    return subject


def chosen_frames(recording: Recording, wanted: list[int] | None, count: int) -> list[int]:
    present = list(recording.frames)
    if not wanted:
        spread = np.linspace(len(present) - 1, 0, count).round().astype(int)
        return sorted({present[i] for i in spread})
    frames = [present[-1] + 1 + frame if frame < 0 else frame for frame in wanted]
    if missing := set(frames) - set(present):
        raise BenchError(f"there is no frame {min(missing)}")
    return frames


def picture(
    mesh: Mesh,
    recording: Recording,
    subject: Reals,
    size: list[int],
    view: list[float],
    hidden: list[int],
) -> Image.Image:
    (width, height), (azimuth, elevation) = size, view
    camera = camera_on(subject, azimuth, elevation, OVERSAMPLING * width, OVERSAMPLING * height)
    margin = (subject - camera.centre) * 1.5 + camera.centre
    sun = camera_on(margin, azimuth - 40, 55, SHADOW_PIXELS, SHADOW_PIXELS)
    surface = surface_of(mesh, recording, OVERSAMPLING / camera.scale, hidden)
    pixels = 255 * np.clip(draw(surface, camera, sun), 0, 1) ** (1 / GAMMA)
    return Image.fromarray(pixels.round().astype(np.uint8)).reduce(OVERSAMPLING)


def render(arguments: argparse.Namespace) -> Image.Image:
    recording = read_recording(arguments.folder)
    frames = chosen_frames(recording, arguments.frames, arguments.count)
    meshes = [read_ply(recording.frames[frame]) for frame in frames]
    width, height = arguments.size
    columns = min(arguments.columns, len(frames))
    sheet = Image.new("RGB", (columns * width, -(-len(frames) // columns) * height), "white")
    for i, (frame, mesh) in enumerate(zip(frames, meshes, strict=True)):
        subject = subject_of([mesh] if arguments.follow else meshes, recording, arguments.fit)
        tile = picture(mesh, recording, subject, arguments.size, arguments.view, arguments.hide)
        if len(frames) > 1:
            ImageDraw.Draw(tile).text((6, 4), str(frame), fill="black")
        sheet.paste(tile, (i % columns * width, i // columns * height))
    return sheet


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path)
    add("-o", "--output", type=Path, required=True)
    add("--frames", type=int, nargs="+", metavar="N", help="-1 is the last")
    add("--count", type=positive, default=6, help="frames spread evenly, without --frames")
    add("--columns", type=positive, default=3)
    add("--size", type=positive, nargs=2, default=[400, 320], metavar=("WIDTH", "HEIGHT"))
    add("--view", type=float, nargs=2, default=[30, 22], metavar=("AZIMUTH", "ELEVATION"))
    add("--fit", choices=["auto", "moving", "all"], default="auto", help="what stays in view")
    add("--follow", action="store_true", help="frame each picture by itself")
    add("--hide", type=int, nargs="+", default=[], metavar="OBJECT")
    arguments = parser.parse_args()
    render(arguments).save(arguments.output, optimize=True)


if __name__ == "__main__":
    try:
        main()
    except (BenchError, OSError, ValueError) as error:
        print(f"render: {error}", file=sys.stderr)
        sys.exit(2)
