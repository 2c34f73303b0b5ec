"""Counts, exactly, the intersections in every frame that `buckram simulate` wrote.

Exits with 1 if there are any. Pairs whose vertices are all prescribed do not count.
"""

import argparse
import sys
from pathlib import Path

from formats import BenchError, Mesh, read_ply
from programs import Programs
from recording import read_recording
from rods import count_crossings

ROOT = Path(__file__).resolve().parent.parent


def intersections_by_frame(programs: Programs, folder: Path, every: int = 1) -> dict[int, int]:
    recording = read_recording(folder)
    counts = {}
    for frame, path in list(recording.frames.items())[::every]:
        mesh = read_ply(path)
        counts[frame] = programs.intersections(mesh)
        if counts[frame]:
            held = mesh.triangles[recording.is_prescribed[mesh.triangles].all(1)]
            counts[frame] -= programs.intersections(Mesh(mesh.positions, held))
        if len(mesh.edges):
            counts[frame] += count_crossings(mesh, recording.is_prescribed)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="holds the judge")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth frame")
    arguments = parser.parse_args()
    if arguments.every < 1:
        parser.error("--every must be at least 1")
    is_clean = True
    for folder in arguments.folders:
        counts = intersections_by_frame(Programs(arguments.build), folder, arguments.every)
        found = ", ".join(f"{count} in frame {frame}" for frame, count in counts.items() if count)
        print(f"{folder}: {len(counts)} frames, intersections: {found or 'none'}")
        is_clean &= not found
    return 0 if is_clean else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BenchError as error:
        print(f"check_frames: {error}", file=sys.stderr)
        sys.exit(2)
