"""Times the chosen parts of the benchmark on one step."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from checks import faults, pair_count, quality, score
from formats import Mesh, Pair, read_pairs, read_ply
from programs import Programs, Report, ResourceError, Toolkit
from queries import measure_queries

FRICTION = 0.3
THICK_SCENES = {"armadillo-rollers", "cloth-ball"}
"""Their thickness is a tenth of the median edge, and that of other scenes a hundredth."""
BARRIER_SHARE = 0.25
"""The barrier's distance, as a share of the median edge."""
BUDGET_SHARES = (0.5, 0.7, 0.8, 0.9, 0.95, 0.99)


@dataclass(frozen=True)
class Plan:
    programs: Programs
    backends: dict[str, list[str]]
    """For each backend, the options that select it. Variants of a setting run on the first."""
    parts: frozenset[str]
    repeats: int
    resolve_repeats: int
    toolkit: Toolkit | None


def median_edge(mesh: Mesh) -> float:
    """Each edge counts once, however many faces share it."""
    ends = np.sort(mesh.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)).astype(np.int64)
    first, second = np.divmod(np.unique(ends[:, 0] << 32 | ends[:, 1]), 1 << 32)
    return float(np.median(np.linalg.norm(mesh.positions[first] - mesh.positions[second], axis=1)))


class Step:
    """`folder` holds t0.ply, t1.ply and perhaps truth.csv."""

    def __init__(self, plan: Plan, name: str, folder: Path, scratch: Path) -> None:
        self.plan, self.programs, self.folder, self.scratch = plan, plan.programs, folder, scratch
        self.frames = folder / "t0.ply", folder / "t1.ply"
        self.pairs = scratch / "pairs.csv"
        self.start, self.end = map(read_ply, self.frames)
        self.runs: list[Report] = [{"backend": backend} for backend in plan.backends]
        self.report: Report = {
            "scene": name,
            "vertices": len(self.start.positions),
            "triangles": len(self.start.triangles),
            "runs": self.runs,
        }

    @cached_property
    def truth(self) -> set[Pair] | None:
        path = self.folder / "truth.csv"
        return set(read_pairs(path)) if path.exists() else None

    def scores(self) -> Report:
        """Of the pairs that were last listed."""
        return {} if self.truth is None else score(read_pairs(self.pairs), self.truth)

    def options(self, run: Report) -> list[str]:
        return self.plan.backends[run["backend"]]

    def detect(self, *options: str) -> Report:
        repeat = f"--repeat={self.plan.repeats}"
        return self.programs.buckram("detect", *self.frames, repeat, *options)

    def resolve(self, *options: str) -> Report:
        repeat, out = f"--repeat={self.plan.resolve_repeats}", self.scratch / "out.ply"
        return self.programs.buckram("resolve", *self.frames, "-o", out, repeat, *options)

    def judged_resolution(self, run: Report, *settings: str) -> Report:
        report, out = self.resolve(*self.options(run), *settings), self.scratch / "out.ply"
        resolved = read_ply(out)
        poses = [self.frames[0], out]
        if report["legs"] > 1:  # A run of its own, so that keeping the path is not timed.
            path = self.scratch / "path"
            options = f"--path={path}", *self.options(run), *settings
            self.programs.buckram("resolve", *self.frames, "-o", out, *options)
            poses = sorted(path.iterdir())
        after = [
            self.programs.buckram("detect", *leg, *self.options(run)) for leg in pairwise(poses)
        ]
        if "intersections" not in self.report:
            self.report["intersections"] = self.programs.intersections(self.start)
        return {
            **report,
            **quality(self.start, self.end, resolved),
            "pairs_after": sum(map(pair_count, after)),
            "intersections": self.programs.intersections(resolved),
        }

    def finish(self) -> Report:
        return self.report | {"faults": faults(self.report)}


def _against_toolkit(step: Step, toolkit: Toolkit) -> Report:
    def run(task: str) -> Report:
        return step.programs.toolkit(toolkit, task, step.folder, step.plan.repeats, step.pairs)

    phases = {"broad_phase": toolkit.broad_phase, "narrow_phase": toolkit.narrow_phase}
    report = run("step-size") | phases | {"limit": toolkit.seconds}
    if step.truth is not None and "listed" in run("pairs"):
        report |= step.scores()
    return report


def _under_budget(step: Step, run: Report) -> Report | None:
    """Detection under the least share of its free peak that it accepts."""
    for share in BUDGET_SHARES:
        budget = int(share * run["detect"]["peak_memory"])
        with suppress(ResourceError):
            return step.detect(*step.options(run), f"--max-memory={budget}") | {"budget": budget}
    return None


def _by_threads(step: Step) -> Report:
    commands = {"detect": step.detect}
    if "resolve" in step.plan.parts:
        commands["resolve"] = step.resolve
    return {
        name: [command("--backend=cpu", f"--threads={threads}") for threads in (1, 2)]
        for name, command in commands.items()
    }


def _intersections(step: Step, run: Report) -> Report:
    """The median of fresh processes, each of which makes the scene and builds its tree."""
    reports = [
        step.programs.buckram("intersections", step.frames[0], *step.options(run))
        for _ in range(step.plan.repeats)
    ]
    reports.sort(key=lambda report: report["seconds"]["scene"] + report["seconds"]["total"])
    return reports[len(reports) // 2]


def measure(step: Step) -> Report:
    plan, parts, first = step.plan, step.plan.parts, step.runs[0]
    if parts & {"detect", "resolve", "solvers", "thick"}:
        baseline = step.programs.baseline(step.start, step.end, plan.repeats, step.pairs)
        step.report["baseline"] = baseline | step.scores()
    if "intersections" in parts:
        step.report["cgal"] = step.programs.cgal(step.start, plan.repeats)
        step.report["intersections"] = step.programs.intersections(step.start)
    for run in step.runs:
        if "intersections" in parts:
            run["tangles"] = _intersections(step, run)
        if parts & {"detect", "budget"}:
            listing = [] if step.truth is None else [f"--pairs={step.pairs}"]
            run["detect"] = step.detect(*step.options(run), *listing) | step.scores()
        if "earliest" in parts:
            run["earliest"] = step.detect(*step.options(run), "--earliest")
        if "truncate" in parts:
            run["truncate"] = step.programs.truncation(step.folder, plan.repeats, step.options(run))
        if "resolve" in parts or ("solvers" in parts and run is first):
            run["resolve"] = step.judged_resolution(run)
    if "earliest" in parts and plan.toolkit:
        step.report["toolkit"] = _against_toolkit(step, plan.toolkit)
    if "barrier" in parts and plan.toolkit:
        distance = BARRIER_SHARE * median_edge(step.start)
        step.report["barrier"] = step.programs.barrier(
            plan.toolkit, step.frames[0], distance, plan.repeats
        )
    if "solvers" in parts:
        first["conjugate"] = step.judged_resolution(first, "--solver=cg")
    if "thick" in parts:
        divisor = 10 if step.report["scene"] in THICK_SCENES else 100
        thickness = step.report["thickness"] = median_edge(step.start) / divisor
        settings = f"--thickness={thickness!r}", f"--friction={FRICTION}"
        first["thick"] = step.judged_resolution(first, *settings)
    if "budget" in parts:
        first["limited"] = _under_budget(step, first)
    if "queries" in parts:
        backends = list(plan.backends.values())
        step.report["queries"] = measure_queries(
            step.programs, step.frames[0], step.start, backends, plan.repeats, step.scratch
        )
    if "threads" in parts:
        step.report["threads"] = _by_threads(step)
    return step.finish()


def measure_at_rest(step: Step, generated: Report) -> Report:
    """The stack on its pinned floor: resolution beside detection under the same settings."""
    pins, vertices = step.scratch / "floor.txt", generated["vertices"]
    floor = range(vertices - generated["body_vertices"], vertices)
    pins.write_text("".join(f"{vertex}\n" for vertex in floor))
    settings = f"--pin={pins}", f"--thickness={generated['thickness']!r}"
    step.report["thickness"] = generated["thickness"]
    for run in step.runs:
        run["detect"] = step.detect(*step.options(run), *settings)
        run["resting"] = step.judged_resolution(run, *settings, f"--friction={FRICTION}")
    return step.finish()
