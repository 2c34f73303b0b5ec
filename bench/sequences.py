"""Times whole simulations of the built-in scenes, and checks their frames."""

import tempfile
from pathlib import Path

from check_frames import intersections_by_frame
from formats import BenchError
from programs import Programs, Report

SCENES = Path(__file__).resolve().parent.parent / "data/scenes"
CHECKED_EVERY = 10


def scene_names() -> list[str]:
    return sorted(path.stem for path in SCENES.glob("*.json"))


def summarise(frames: list[Report]) -> Report:
    """Of the reports of a run's frames. The times leave out the writing of files."""
    seconds = sum(frame["seconds"]["total"] for frame in frames)
    steps, last = sum(frame["steps"] for frame in frames), frames[-1]
    return {
        "backend": last["backend"],
        "vertices": last["vertices"],
        "triangles": last["triangles"],
        "frames": len(frames),
        "frames_a_second": len(frames) / seconds,
        "real_time": last["time"] / seconds,
        "slowest_frame": max(frame["seconds"]["total"] for frame in frames),
        "dynamics_share": sum(frame["seconds"]["dynamics"] for frame in frames) / seconds,
        "steps": steps,
        "retries": sum(frame["retries"] for frame in frames),
        "fail_safe_share": sum(f["rigid_vertices"] for f in frames) / (steps * last["vertices"]),
        "pinched_frames": sum(bool(frame["pinched"]) for frame in frames),
        "digest": last["digest"],
    }


def faults(runs: list[Report]) -> list[str]:
    found = [
        f"{run['backend']} leaves {run['intersections']} intersections"
        for run in runs
        if run["intersections"]
    ]
    if len({run["digest"] for run in runs}) > 1:
        found.append("the backends give different bytes")
    return found


def measure_sequence(programs: Programs, scene: str, backends: list[list[str]]) -> Report:
    """`backends` holds the options of each run."""
    runs = []
    for options in backends:
        with tempfile.TemporaryDirectory(dir=programs.build) as temporary:
            frames = programs.simulate(scene, Path(temporary), options)
            counts = intersections_by_frame(programs, Path(temporary), CHECKED_EVERY)
        if not frames:
            raise BenchError(f"{scene} has no frames")
        # What a pinch pushes through is reported by the program, and has to come apart again.
        excused = {frame["frame"] for frame in frames if frame["pinched"] or frame["tangled"]}
        excused.discard(max(counts))
        left = sum(count for frame, count in counts.items() if frame not in excused)
        runs.append(summarise(frames) | {"intersections": left})
    return {"scene": Path(scene).stem, "runs": runs, "faults": faults(runs)}
