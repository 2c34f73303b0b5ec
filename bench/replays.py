"""Times each step of recorded frames: the baseline's detection, and Buckram's on one scene."""

import csv
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from checks import faults
from formats import BenchError, Mesh, read_ply
from measure import FRICTION, Plan, median_edge
from programs import Programs, Report

GARMENT, GARMENT_THICKNESS = "garment", 0.001
BASELINE_TICK = 1e-6
"""The baseline prints whole microseconds."""
MESH_SUFFIXES = {".ply", ".obj", ".stl", ".off"}


@dataclass(frozen=True)
class Replay:
    name: str
    frames: Path
    obstacles: list[Path]
    """Each a folder of frames, or one mesh that stands still."""
    thickness: float | None = None
    """None: a hundredth of the median edge."""


def has_garment(shared: Path) -> bool:
    return (shared / GARMENT / "unpack").exists()


def check_replay(text: str, shared: Path) -> None:
    """`text` is `garment`, or FRAMES[,OBSTACLE...]."""
    if text == GARMENT and has_garment(shared):
        return
    frames, *obstacles = map(Path, text.split(","))
    if not frames.is_dir():
        raise BenchError(f"{frames} is not a folder of frames, nor a recording in {shared}")
    count = len(mesh_files(frames))
    if count < 2:
        raise BenchError(f"{frames} holds fewer than two frames")
    for obstacle in obstacles:
        if not obstacle.exists():
            raise BenchError(f"the obstacle {obstacle} does not exist")
        if len(mesh_files(obstacle)) not in (1, count):
            raise BenchError(f"{obstacle} must hold one mesh, or one for each of {count} frames")


def _open_replay(text: str, shared: Path, scratch: Path) -> Replay:
    if text != GARMENT or not has_garment(shared):
        frames, *obstacles = map(Path, text.split(","))
        return Replay(frames.resolve().name, frames, obstacles)
    if subprocess.run([sys.executable, shared / GARMENT / "unpack", scratch]).returncode:
        raise BenchError(f"{shared / GARMENT} could not be unpacked")
    return Replay(GARMENT, scratch / "dress", [scratch / "body"], GARMENT_THICKNESS)


def mesh_files(source: Path) -> list[Path]:
    """In the order in which Buckram takes a folder."""

    def numbered(path: Path) -> list[str | int]:
        parts = re.split(r"((?<=[._])-\d+|\d+)", path.name)
        return [int(part) if k % 2 else part for k, part in enumerate(parts)]

    if not source.is_dir():
        return [source]
    files = (path for path in source.glob("[!.]*") if path.suffix.lower() in MESH_SUFFIXES)
    return sorted(files, key=numbered)


def join(meshes: list[Mesh]) -> Mesh:
    firsts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes[:-1])])
    triangles = [mesh.triangles + first for mesh, first in zip(meshes, firsts, strict=True)]
    positions = np.concatenate([mesh.positions for mesh in meshes])
    return Mesh(positions, np.concatenate(triangles).astype(np.int32))


def _read(programs: Programs, path: Path, scratch: Path) -> Mesh:
    """Any format that Buckram reads."""
    programs.buckram("convert", path, "-o", scratch / "frame.ply")
    return read_ply(scratch / "frame.ply")


def _joined_frames(programs: Programs, replay: Replay, scratch: Path) -> Iterator[Mesh]:
    sources = [mesh_files(source) for source in (replay.frames, *replay.obstacles)]
    for frame in range(len(sources[0])):
        yield join([_read(programs, files[frame % len(files)], scratch) for files in sources])


def _bench(programs: Programs, replay: Replay, scratch: Path, *options: str) -> Report:
    """The report of `buckram bench`, with the rows of its table as `rows`."""
    table, obstacles = scratch / "steps.csv", [f"--obstacle={path}" for path in replay.obstacles]
    report = programs.buckram("bench", replay.frames, *obstacles, f"--csv={table}", *options)
    with table.open(newline="", errors="replace") as file:
        rows = [
            {
                key: float(cell) if key.endswith("_seconds") else int(cell)
                for key, cell in row.items()
                if key not in ("from", "to")
            }
            for row in csv.DictReader(file)
        ]
    return report | {"rows": rows}


def _ratios(baseline: list[float], rows: list[Report], *, is_speed: bool) -> Report:
    """A speed is B over the time, and its worst is its least. Otherwise it is the time over B."""
    costs = {row["step"]: row["total_seconds"] / baseline[row["step"]] for row in rows}
    ratios = {step: 1 / cost if is_speed else cost for step, cost in costs.items()}
    worst = max(costs, key=costs.__getitem__)
    return {
        "steps": len(rows),
        "seconds": statistics.median(row["total_seconds"] for row in rows),
        "baseline_seconds": statistics.median(baseline[step] for step in costs),
        "median": statistics.median(ratios.values()),
        "worst": ratios[worst],
        "worst_step": worst,
    }


def summarise(baseline: list[float], detect: list[Report], resolve: list[Report]) -> Report:
    """A step has a pinch if it ends pinched, or starts in the tangle that an earlier pinch left."""
    summary = {"detect": _ratios(baseline, detect, is_speed=True)}
    for key, has_pinch in (("without_pinch", False), ("with_pinch", True)):
        if rows := [row for row in resolve if bool(row["pinched"] or row["tangled"]) == has_pinch]:
            summary[key] = _ratios(baseline, rows, is_speed=False)
    return summary


def _measure(plan: Plan, replay: Replay, further: list[str], scratch: Path) -> Report:
    programs = plan.programs
    first = _read(programs, mesh_files(replay.frames)[0], scratch)
    if not len(first.triangles):
        raise BenchError(f"{replay.frames} has no triangles, which the baseline needs")
    thickness = replay.thickness or median_edge(first) / 100
    own = {"--thickness": f"{thickness:.6g}", "--friction": str(FRICTION)}
    given = {word.partition("=")[0] for word in further}
    settings = [f"{name}={value}" for name, value in own.items() if name not in given] + further
    resolving = "--resolve", f"--repeat={plan.resolve_repeats}", *settings
    runs: list[Report] = [
        {
            "backend": backend,
            "resolve": _bench(programs, replay, scratch, *resolving, *options),
            "detect": _bench(programs, replay, scratch, f"--repeat={plan.repeats}", *options),
        }
        for backend, options in plan.backends.items()
    ]
    baseline = [
        max(programs.baseline(start, end, plan.resolve_repeats)["seconds"], BASELINE_TICK)
        for start, end in pairwise(_joined_frames(programs, replay, scratch))
    ]
    for run in runs:
        run["ratios"] = summarise(baseline, run["detect"]["rows"], run["resolve"]["rows"])
    return {
        "scene": replay.name,
        "triangles": runs[0]["detect"]["triangles"],
        "settings": settings,
        "baseline_seconds": baseline,
        "runs": runs,
        "faults": [
            f"the backends' bytes differ in {key}"
            for key in ("detect", "resolve")
            if len({run[key]["digest"] for run in runs}) > 1
        ],
    }


def measure_replay(plan: Plan, text: str, shared: Path, further: list[str]) -> Report:
    """`further` holds options for the resolution, which override its own."""
    with tempfile.TemporaryDirectory(dir=plan.programs.build) as temporary:
        scratch = Path(temporary)
        return _measure(plan, _open_replay(text, shared, scratch), further, scratch)


def truncate_garment(plan: Plan, shared: Path) -> Report:
    """A report like that of a single step."""
    with tempfile.TemporaryDirectory(dir=plan.programs.build) as temporary:
        scratch = Path(temporary)
        replay = _open_replay(GARMENT, shared, scratch)
        first = next(_joined_frames(plan.programs, replay, scratch))
        runs = [
            {"backend": name, "truncate": plan.programs.truncation(scratch, 1, options)}
            for name, options in plan.backends.items()
        ]
    report = {"scene": GARMENT, "triangles": len(first.triangles), "runs": runs}
    return report | {"faults": faults(report)}
