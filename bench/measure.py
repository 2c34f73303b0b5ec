"""Times one step on each backend and on the baseline, and judges the answers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from formats import Mesh, Pair, read_pairs, read_ply
from programs import Programs, Report


@dataclass(frozen=True)
class Plan:
    programs: Programs
    backends: list[list[str]]
    """For each backend, the options that select it."""
    repeats: int
    resolve: bool


def pair_count(report: Report) -> int:
    return int(report["vertex_face"] + report["edge_edge"])


def score(found: list[Pair], truth: set[Pair]) -> Report:
    """A pair that is listed twice counts as an extra."""
    hits = len(truth.intersection(found))
    return {"missed": len(truth) - hits, "extra": len(found) - hits}


def quality(start: Mesh, end: Mesh, resolved: Mesh) -> Report:
    """Deviation is |OUT - T1| / |T1 - T0|, so staying at the start scores 1."""
    motion = float(np.linalg.norm(end.positions - start.positions))
    change = float(np.linalg.norm(resolved.positions - end.positions))
    return {
        "deviation": change / motion if motion else 0.0,
        "moved_vertices": int(np.any(resolved.positions != end.positions, axis=1).sum()),
    }


def faults(step: Report) -> list[str]:
    """The guarantees that a measured step breaks."""
    found = []
    for run in step["runs"]:
        backend, resolve = run["detect"]["backend"], run.get("resolve")
        if run["detect"].get("missed"):
            found.append(f"{backend} missed {run['detect']['missed']} pairs")
        if resolve and resolve["pairs_after"] and not resolve["touching"]:
            found.append(f"{backend} left {resolve['pairs_after']} collisions")
        if resolve and resolve["intersections"] != step["intersections"]:
            found.append(f"{backend} changed the number of intersections")
    for command in ("detect", "resolve"):
        if len({run[command]["digest"] for run in step["runs"] if command in run}) > 1:
            found.append(f"the backends' bytes differ in {command}")
    return found


def measure(plan: Plan, name: str, folder: Path, scratch: Path) -> Report:
    """`folder` holds t0.ply, t1.ply and perhaps truth.csv."""
    programs, repeat = plan.programs, f"--repeat={plan.repeats}"
    t0, t1, truth_file = folder / "t0.ply", folder / "t1.ply", folder / "truth.csv"
    pairs, out = scratch / "pairs.csv", scratch / "out.ply"
    start, end = read_ply(t0), read_ply(t1)
    truth = set(read_pairs(truth_file)) if truth_file.exists() else None

    def scored(report: Report) -> Report:
        return report if truth is None else report | score(read_pairs(pairs), truth)

    def detect(backend: list[str]) -> Report:
        listing = [] if truth is None else [f"--pairs={pairs}"]
        return scored(programs.buckram("detect", t0, t1, *backend, repeat, *listing))

    def resolve(backend: list[str]) -> Report:
        report = programs.buckram("resolve", t0, t1, "-o", out, *backend, repeat)
        resolved = read_ply(out)
        return {
            **report,
            **quality(start, end, resolved),
            "pairs_after": pair_count(programs.buckram("detect", t0, out, *backend)),
            "intersections": programs.intersections(resolved),
        }

    baseline = scored(programs.baseline(start, end, plan.repeats, pairs))
    runs = [{"detect": detect(backend)} for backend in plan.backends]
    step: Report = {
        "scene": name,
        "vertices": len(start.positions),
        "triangles": len(start.triangles),
        "baseline": baseline,
        "runs": runs,
    }
    if plan.resolve:
        step["intersections"] = programs.intersections(start)
        for run, backend in zip(runs, plan.backends, strict=True):
            run["resolve"] = resolve(backend)
    for run in runs:
        for report in run.values():
            report["speedup"] = baseline["seconds"] / report["seconds"]["total"]
    step["faults"] = faults(step)
    return step
