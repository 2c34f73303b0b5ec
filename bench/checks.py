"""Judges answers: against the true pairs, against the input, and against each other."""

from collections.abc import Iterator

import numpy as np

from formats import Mesh, Pair
from programs import Report

SCENE_LISTS = ("steps", "replays", "sequences", "simulators", "worlds", "classic", "haptics")
"""The keys under which the results hold what was measured."""
RESOLUTIONS = ("resolve", "conjugate", "thick", "resting")
"""The keys under which a run holds resolutions."""
BARRIER_TOLERANCE = 1e-9


def measured_scenes(results: Report) -> list[Report]:
    """Of every part. Each has a name and its faults."""
    return [scene for key in SCENE_LISTS for scene in results.get(key, [])]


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


def _run_faults(step: Report, run: Report) -> Iterator[str]:
    backend, detect = run["backend"], run.get("detect", {})
    if detect.get("missed"):
        yield f"{backend} missed {detect['missed']} pairs"
    if detect and "earliest" in run and run["earliest"]["earliest_toi"] != detect["earliest_toi"]:
        yield f"{backend}'s earliest time is not the least of all pairs"
    for key in RESOLUTIONS:
        if key in run and run[key]["pairs_after"] and not run[key]["touching"]:
            yield f"{backend} left {run[key]['pairs_after']} collisions in {key}"
        if key in run and run[key]["intersections"] != step["intersections"]:
            yield f"{backend} changed the number of intersections in {key}"
    for setting in run.get("truncate", []):
        if setting["pairs_after"]:
            yield f"{backend} left {setting['pairs_after']} collisions in truncate"
    if limited := run.get("limited"):
        if limited["digest"] != detect["digest"]:
            yield f"{backend}'s bytes differ under a memory budget"
        if limited["peak_memory"] > limited["budget"]:
            yield f"{backend} exceeded its memory budget"


def faults(step: Report) -> list[str]:
    """The guarantees that a measured step breaks."""
    found = [fault for run in step["runs"] for fault in _run_faults(step, run)]
    for key in ("detect", "earliest", *RESOLUTIONS):
        if len({run[key]["digest"] for run in step["runs"] if key in run}) > 1:
            found.append(f"the backends' bytes differ in {key}")
    if len({tuple(s["digest"] for s in run.get("truncate", [])) for run in step["runs"]}) > 1:
        found.append("the backends' bytes differ in truncate")
    found += [
        f"the count of intersections on {run['backend']} is not CGAL's"
        for run in step["runs"]
        if "tangles" in run and run["tangles"]["intersections"] != step["intersections"]
    ]
    for batch in step.get("queries", []):
        if batch["differing"] > batch["queries"] / 100:
            found.append(f"{batch['backend']} and Embree disagree on {batch['batch']}")
    for run in step.get("barrier", {}).get("runs", []):
        found += [
            f"the barrier's {what} is not the IPC Toolkit's, at the thickness {run['thickness']:g}"
            for what, error in run["errors"].items()
            if not error <= BARRIER_TOLERANCE
        ]
    for command, (one, two) in step.get("threads", {}).items():
        if one["digest"] != two["digest"]:
            found.append(f"the bytes of one thread and of two differ in {command}")
    return found
