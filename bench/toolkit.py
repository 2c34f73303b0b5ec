"""Runs the IPC Toolkit on one step, in a process of its own that a timer can end.

`toolkit.py step-size|pairs FOLDER BROAD_PHASE NARROW_PHASE SECONDS REPEATS OUT.csv` prints a line
of JSON whenever it knows more, so that the last line holds whatever it had when its time ran out.
"""

import json
import signal
import statistics
import sys
import time
from pathlib import Path

import ipctk  # type: ignore[import-not-found]  # It ships no types.
import numpy as np

from formats import read_ply

# Listing takes three calls from Python for each candidate, so it is never faster than this.
CANDIDATES_A_SECOND = 200_000


class Step:
    def __init__(self, folder: Path, broad_phase: str, narrow_phase: str) -> None:
        start, end = read_ply(folder / "t0.ply"), read_ply(folder / "t1.ply")
        self.start, self.end = np.asfortranarray(start.positions), np.asfortranarray(end.positions)
        self.faces = np.asfortranarray(start.triangles)
        self.edges = np.asfortranarray(ipctk.edges(self.faces))
        self.mesh = ipctk.CollisionMesh(self.start, self.edges, self.faces)
        self.broad_phase = getattr(ipctk, broad_phase)()
        self.narrow_phase = getattr(ipctk, narrow_phase)()


def tell(**facts: object) -> None:
    print(json.dumps({"version": ipctk.__version__, **facts}), flush=True)


def time_step_size(step: Step, repeats: int, limit: float) -> None:
    times: list[float] = []
    while len(times) < repeats and sum(times) + max(times, default=0) < limit:
        began = time.perf_counter()
        size = ipctk.compute_collision_free_stepsize(
            step.mesh,
            step.start,
            step.end,
            broad_phase=step.broad_phase,
            narrow_phase_ccd=step.narrow_phase,
        )
        times.append(time.perf_counter() - began)
        tell(step_size=size, seconds=statistics.median(times), runs=len(times))


def list_pairs(step: Step, limit: float, output: Path) -> None:
    candidates = ipctk.Candidates()
    candidates.build(step.mesh, step.start, step.end, broad_phase=step.broad_phase)
    if len(candidates) > limit * CANDIDATES_A_SECOND:
        return
    rows = []
    for kind, group in (("vf", candidates.fv_candidates), ("ee", candidates.ee_candidates)):
        for candidate in group:
            ids = candidate.vertex_ids(step.edges, step.faces)
            start, end = step.start[ids].ravel(), step.end[ids].ravel()
            hit, _ = candidate.ccd(start, end, narrow_phase_ccd=step.narrow_phase)
            if hit:
                rows.append(",".join([kind, *map(str, ids)]) + "\n")
    output.write_text("".join(rows))
    tell(listed=len(rows))


def main(
    task: str, folder: str, broad: str, narrow: str, seconds: str, repeats: str, out: str
) -> None:
    step = Step(Path(folder), broad, narrow)
    tell()
    # The signal's default action ends the process even in the middle of a call into C++.
    signal.setitimer(signal.ITIMER_REAL, float(seconds))
    if task == "pairs":
        list_pairs(step, float(seconds), Path(out))
    else:
        time_step_size(step, int(repeats), float(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
