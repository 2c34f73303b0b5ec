"""Lays the measurements out as Markdown, aligned so that it reads in a terminal too."""

import statistics
from collections.abc import Iterator

from checks import measured_scenes, pair_count
from devices import describe
from programs import Report

Row = dict[str, str]


def _table(rows: list[Row]) -> str:
    """A row may leave columns out. Names go to the left, figures to the right."""
    names = list(dict.fromkeys(name for row in sorted(rows, key=len, reverse=True) for name in row))
    lines = [names] + [[row.get(name, "-") for name in names] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    left = [name in ("scene", "program", "setting", "command") for name in names]
    rule = ["-" * (w - 1) + ("-" if flush else ":") for w, flush in zip(widths, left, strict=True)]
    lines.insert(1, rule)

    def render(line: list[str]) -> str:
        cells = zip(line, widths, left, strict=True)
        return " | ".join(text.ljust(w) if flush else text.rjust(w) for text, w, flush in cells)

    return "\n".join(f"| {render(line)} |" for line in lines)


def _milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:.{2 if seconds < 0.1 else 0}f}"


def _heading(step: Report, program: str) -> Row:
    return {"scene": step["scene"], "triangles": f"{step['triangles']:,}", "program": program}


def _total(report: Report) -> float:
    return float(report["seconds"]["total"])


def _runs(step: Report, key: str) -> Iterator[tuple[Row, Report, Report]]:
    """The heading, the run and the report, for each backend that has this report."""
    for run in step["runs"]:
        if key in run:
            yield _heading(step, run["backend"]), run, run[key]


def _times(step: Report, report: Report, *stages: str) -> Row:
    row = {stage: _milliseconds(report["seconds"][stage]) for stage in ("total", *stages)}
    if "baseline" in step:
        cost = _total(report) / step["baseline"]["seconds"]
        name, ratio = ("time / B", cost) if "response" in stages else ("B / time", 1 / cost)
        row[name] = f"{ratio:.2f}"
    return row | {"ns/tri": f"{1e9 * _total(report) / step['triangles']:,.0f}"}


def _memory(step: Report, report: Report) -> Row:
    columns = {"work B/tri": "peak_memory", "peak B/tri": "peak_resident_memory"}
    size = step["triangles"]
    return {name: f"{report[key] / size:,.0f}" for name, key in columns.items() if key in report}


def _scores(report: Report) -> Row:
    return {key: str(report[key]) for key in ("missed", "extra") if key in report}


def _pairs(report: Report) -> Row:
    return {"hits": f"{pair_count(report):,}"} | _scores(report)


def _sameness(one: Report, other: Report) -> Row:
    return {"bytes": "same" if one["digest"] == other["digest"] else "DIFFERENT"}


def _outcome(step: Report, report: Report) -> Row:
    return {
        "rounds": str(report["rounds"]),
        "sweeps": f"{report['sweeps']:,}",
        "deviation": f"{report['deviation']:.4f}",
        "moved": f"{report['moved_vertices']:,}",
        "rigid": f"{report['rigid_vertices']:,}",
        "hits after": str(report["pairs_after"]),
        "crossings": f"{step['intersections']} to {report['intersections']}",
    }


def _detection(step: Report) -> Iterator[Row]:
    if baseline := step.get("baseline"):
        time = {"total": _milliseconds(baseline["seconds"])}
        yield _heading(step, "embree") | time | _memory(step, baseline) | _pairs(baseline)
    for heading, _, report in _runs(step, "detect"):
        times = _times(step, report, "refit", "pairs", "ccd")
        yield heading | times | _memory(step, report) | _pairs(report)


def _earliest(step: Report) -> Iterator[Row]:
    toolkit = step.get("toolkit", {})
    seconds = toolkit.get("seconds", toolkit.get("limit"))
    bound = "" if "seconds" in toolkit else "> "
    if toolkit:
        phases = f"{toolkit['broad_phase']} {toolkit['narrow_phase']}"
        row = _heading(step, f"ipctk {toolkit['version']} {phases}")
        row["total"] = bound + _milliseconds(seconds)
        row["x ipctk"] = "-"
        row["t"] = f"{toolkit['step_size']:.6g}" if "step_size" in toolkit else "-"
        yield row | {"work B/tri": "-"} | _memory(step, toolkit) | _scores(toolkit)
    for heading, _, report in _runs(step, "earliest"):
        row = heading | {"total": _milliseconds(_total(report))}
        if toolkit:
            row["x ipctk"] = f"{bound}{seconds / _total(report):.1f}"
        row["t"] = "none" if report["earliest_toi"] is None else f"{report['earliest_toi']:.6g}"
        yield row | _memory(step, report)


def _barrier(step: Report) -> Iterator[Row]:
    for run in step.get("barrier", {}).get("runs", []):
        yield _heading(step, "cpu") | {
            "distance": f"{run['distance']:.3g}",
            "thickness": f"{run['thickness']:.3g}",
            "pairs": f"{run['pairs']:,}",
            "ipctk": _milliseconds(run["toolkit_seconds"]),
            "total": _milliseconds(run["seconds"]),
            "x ipctk": f"{run['toolkit_seconds'] / run['seconds']:.1f}",
            "energy": _milliseconds(run["energy_seconds"]),
            "kept": _milliseconds(run["kept_seconds"]),
            "error": f"{max(run['errors'].values()):.1e}",
        }


def _resolution(step: Report) -> Iterator[Row]:
    thick = f"thick {step.get('thickness', 0):.3g}"
    for key, setting in (("resolve", "jacobi"), ("conjugate", "cg"), ("thick", thick)):
        for heading, _, report in _runs(step, key):
            times = _times(step, report, "refit", "pairs", "ccd", "response")
            figures = times | _memory(step, report) | _outcome(step, report)
            yield heading | {"setting": setting} | figures


def _truncation(step: Report) -> Iterator[Row]:
    for run in step["runs"]:
        for report in run.get("truncate", []):
            yield _heading(step, run["backend"]) | {
                "thickness": f"{report['thickness']:g}",
                "steps": str(report["steps"]),
                "total": _milliseconds(report["seconds"]),
                "detections": f"{report['seconds'] / report['detect_seconds']:.1f}",
                "mean": f"{report['mean']:.1%}",
                "by length": f"{report['by_length']:.1%}",
                "hits after": str(report["pairs_after"]),
            }


def _resting(step: Report) -> Iterator[Row]:
    for heading, run, report in _runs(step, "resting"):
        yield (
            heading
            | _times(step, report, "refit", "pairs", "ccd", "response")
            | {"detect": _milliseconds(_total(run["detect"]))}
            | {"detections": f"{_total(report) / _total(run['detect']):.1f}"}
            | _outcome(step, report)
        )


def _threads(step: Report) -> Iterator[Row]:
    for command, (one, two) in step.get("threads", {}).items():
        speedup = _total(one) / _total(two)
        figures = {
            "command": command,
            "1 thread": _milliseconds(_total(one)),
            "2 threads": _milliseconds(_total(two)),
            "speedup": f"{speedup:.2f}",
            "serial": f"{2 / speedup - 1:.1%}",
        }
        yield _heading(step, "cpu") | figures | _sameness(one, two)


def _budget(step: Report) -> Iterator[Row]:
    for heading, run, limited in _runs(step, "limited"):
        free = run["detect"]
        row = heading | {"free MiB": f"{free['peak_memory'] / 2**20:.1f}"}
        if limited is None:
            yield row | {"budget MiB": "none below it is accepted"}
            continue
        row["budget MiB"] = f"{limited['budget'] / 2**20:.1f}"
        row["used MiB"] = f"{limited['peak_memory'] / 2**20:.1f}"
        row["x time"] = f"{_total(limited) / _total(free):.2f}"
        yield row | _sameness(free, limited)


def _scaling(steps: list[Report]) -> Iterator[Row]:
    last: dict[tuple[str, str, str], tuple[int, float]] = {}
    for step in sorted(steps, key=lambda step: (step["scene"], step["triangles"])):
        for command in ("detect", "earliest", "resolve", "resting"):
            for heading, run, report in _runs(step, command):
                series, cost = (
                    (step["scene"], run["backend"], command),
                    _total(report) / step["triangles"],
                )
                if series in last:
                    size, earlier_cost = last[series]
                    yield heading | {
                        "command": command,
                        "ns/tri": f"{1e9 * cost:,.0f}",
                        "from": f"{size:,}",
                        "growth": f"{cost / earlier_cost:.2f}",
                    }
                last[series] = step["triangles"], cost


def _intersections(step: Report) -> Iterator[Row]:
    cgal = step.get("cgal", {})
    for heading, _, report in _runs(step, "tangles"):
        seconds = report["seconds"]["scene"] + _total(report)
        row = {
            "total": _milliseconds(seconds),
            "scene and tree": _milliseconds(report["seconds"]["scene"]),
            "pairs": f"{report['intersections']:,}",
        }
        ratio = {"x CGAL": f"{cgal['seconds'] / seconds:.2f}"} if "seconds" in cgal else {}
        yield heading | row | ratio
    if "seconds" in cgal:
        row = {"total": _milliseconds(cgal["seconds"]), "pairs": f"{cgal['intersections']:,}"}
        yield _heading(step, "CGAL") | row


def _queries(step: Report) -> Iterator[Row]:
    for batch in step.get("queries", []):
        yield _heading(step, batch["backend"]) | {
            "command": batch["batch"],
            "ns/query": f"{1e9 * _total(batch) / batch['queries']:,.0f}",
            "Embree": f"{1e9 * _total(batch['embree']) / batch['queries']:,.0f}",
            "x Embree": f"{_total(batch['embree']) / _total(batch):.2f}",
            "differing": str(batch["differing"]),
        }


SECTIONS = {
    _detection: "Detection; `missed` and `extra` are against truth.csv:",
    _earliest: "The earliest impact; the IPC Toolkit's `t` is its collision-free step size,\n"
    "and `>` marks a run that met its time limit:",
    _barrier: "The barrier's energy, gradient and projected Hessian from Python, with the search.\n"
    "`energy` is that alone, and `kept` that with the pairs of a line search. `error` is\n"
    "the largest relative difference from the IPC Toolkit's three:",
    _resolution: "Resolution; `thick` has friction 0.3 and the thickness shown: a tenth of the\n"
    "median edge on armadillo-rollers and cloth-ball, and a hundredth elsewhere.\n"
    "`hits after` is a detection of each leg, and `crossings` is the exact count of\n"
    "intersecting triangle pairs in T0 and in OUT:",
    _truncation: "Safe moves, from Python; `detections` is the total over that of `detect`.\n"
    "`mean` is the share of its move that a vertex keeps, and `by length` weights it by the move.\n"
    "The garment's are of the dress in its worst step between clean frames, on a pinned body:",
    _resting: "Resting cloth, with friction 0.3; `detections` is the total over that of\n"
    "`detect` with the same thickness and pins:",
    _intersections: "Intersections in T0. Buckram's total includes making the scene and its\n"
    "tree; CGAL's leaves out making its mesh, which must be a manifold:",
    _queries: "Rays and closest points in random order, with one thread for the CPU path and for\n"
    "Embree; `differing` counts distances that are over 1e-4 of the mesh's size apart:",
    _threads: "Threads; `serial` is the share that Amdahl's law gives for the speedup:",
    _budget: "Detection under the least of the budgets tried that it accepts:",
}


def _sequences(sequences: list[Report]) -> Iterator[Row]:
    for sequence in sequences:
        for run in sequence["runs"]:
            yield _heading(sequence | run, run["backend"]) | {
                "frames": str(run["frames"]),
                "frames/s": f"{run['frames_a_second']:.1f}",
                "x real time": f"{run['real_time']:.2f}",
                "slowest": _milliseconds(run["slowest_frame"]),
                "dynamics": f"{run['dynamics_share']:.0%}",
                "steps": f"{run['steps']:,}",
                "retries": str(run["retries"]),
                "fail-safe": f"{run['fail_safe_share']:.4%}",
                "pinched": str(run["pinched_frames"]),
                "crossings": str(run["intersections"]),
            }


def _replays(replays: list[Report]) -> Iterator[Row]:
    for replay in replays:
        for run in replay["runs"]:
            for key, what in (
                ("detect", "detect: B / time"),
                ("without_pinch", "resolve, no pinch: time / B"),
                ("with_pinch", "resolve, pinch: time / B"),
            ):
                if ratios := run["ratios"].get(key):
                    yield _heading(replay, run["backend"]) | {
                        "command": what,
                        "steps": str(ratios["steps"]),
                        "median time": _milliseconds(ratios["seconds"]),
                        "median B": _milliseconds(ratios["baseline_seconds"]),
                        "median ratio": f"{ratios['median']:.2f}",
                        "worst ratio": f"{ratios['worst']:.2f}",
                        "at step": str(ratios["worst_step"]),
                    }


def _simulators(runs: list[Report]) -> Iterator[Row]:
    for run in runs:
        mean = statistics.mean(run["frame_seconds"])
        yield {
            "program": run["program"],
            "triangles": f"{run['triangles']:,}",
            "frames": str(len(run["frame_seconds"])),
            "a frame": _milliseconds(mean),
            "x Buckram": f"{mean / statistics.mean(runs[0]['frame_seconds']):.1f}",
            "slowest": _milliseconds(max(run["frame_seconds"])),
            "crossings": f"{sum(run['intersections']):,}",
            "in frames": str(sum(map(bool, run["intersections"]))),
            "stretch": f"{run['largest_stretch']:.3f}",
            "drop m": f"{run['drop']:.3f}",
        }


def _worlds(runs: list[Report]) -> Iterator[Row]:
    for run in runs:
        for call in "detect", "resolve":
            together, alone = run[call]["together"], run[call]["alone"]
            yield _heading(run, run["backend"]) | {
                "worlds": str(run["worlds"]),
                "command": call,
                "together": _milliseconds(together),
                "one by one": _milliseconds(alone),
                "ratio": f"{together / alone:.2f}",
            }


def _classic(scenes: list[Report]) -> Iterator[Row]:
    for scene in scenes:
        for run in scene["runs"]:
            fcl, is_mesh = run["fcl"], "triangles" in run
            yield {
                "scene": f"{scene['scene']}, {run['poses']}" if is_mesh else scene["scene"],
                "command": run["task"],
                "size": f"{run['triangles' if is_mesh else 'bodies']:,}",
                "meet": f"{run['hits']:.0%}" if is_mesh else f"{run['pairs']:,}",
                "us/query": f"{1e6 * run['seconds'] / run['queries']:,.1f}",
                "FCL": f"{1e6 * fcl['seconds'] / run['queries']:,.1f}",
                "x FCL": f"{fcl['seconds'] / run['seconds']:.2f}",
                "set-up": _milliseconds(run["setup"]),
                "FCL's": _milliseconds(fcl["setup"]),
                "setting": " ".join(fcl["setting"]),
                "differing": str(fcl["wrong"]),
            }


def _haptics(reports: list[Report]) -> Iterator[Row]:
    for run in (run for report in reports for run in report["runs"]):
        yield {
            "scene": f"{run['tool']} on {run['mesh']}",
            "triangles": f"{run['triangles']:,}",
            "the tool's": str(run["tool_triangles"]),
            "touching": f"{run['touching']:.0%}",
            **{name: f"{1e6 * run[name]:,.0f}" for name in ("median", "p99", "most")},
            "Python's p99": f"{1e6 * run['python_p99']:,.0f}",
            "least gap": f"{run['least_gap']:.3f}",
        }


def _sequence_sections(results: Report) -> Iterator[str]:
    if haptics := results.get("haptics", []):
        yield "Haptic ticks from C, in microseconds on one thread; gaps are in thicknesses:"
        yield _table(list(_haptics(haptics)))
    if classic := results.get("classic", []):
        yield (
            "The classic tasks, from Python, beside FCL at its fastest setting that gives right\n"
            "answers; the least CPU time on one thread. A query is a pose of two meshes, or a\n"
            "frame of all bodies. `size` is a mesh's triangles, or the number of bodies:"
        )
        yield _table(list(_classic(classic)))
    if worlds := results.get("worlds", []):
        yield "Many worlds in one scene, beside a scene for each; the least time, from Python:"
        yield _table(list(_worlds(worlds)))
    if replays := results.get("replays", []):
        yield (
            "Recorded frames, on one scene, rebuilds included. Detection has no thickness. A step\n"
            "has a pinch if its resolution reports pinched or tangled vertices. The baseline\n"
            "also tests obstacles against themselves, which Buckram skips:"
        )
        yield _table(list(_replays(replays)))
        yield "\n".join(f"- {r['scene']}: resolve {' '.join(r['settings'])}" for r in replays)
    if sequences := results.get("sequences", []):
        yield (
            "Simulations; `fail-safe` is the share of a step's vertices that it moves, `pinched`\n"
            "counts frames, and `crossings` is the exact count over every tenth frame:"
        )
        yield _table(list(_sequences(sequences)))
    for scene in results.get("simulators", []):
        yield (
            "One cloth scene in three simulators. `crossings` is the exact count over all frames,\n"
            "`stretch` the most that an edge grows, and `drop` how far the cloth's centre has\n"
            "sunk at the end. The peers' ball is a true sphere, around the mesh that Buckram has:"
        )
        yield _table(list(_simulators(scene["runs"])))
        yield "\n".join(f"- {run['program']}: {run['method']}" for run in scene["runs"])


def render(results: Report) -> str:
    steps = results["steps"]
    parts = [
        "\n".join(f"- {device['backend']}: {describe(device)}" for device in results["devices"]),
        f"Times are milliseconds, the median of {results['repeats']} detections or of "
        f"{results['resolve_repeats']} resolutions. B is the time that\nthe Embree baseline needs "
        "only to detect the same step, on the host's cores. `work` is the\n"
        "library's working memory, on any device; `peak` is the most that the process held on the "
        "host.",
    ]
    for section, caption in SECTIONS.items():
        if rows := [row for step in steps for row in section(step)]:
            parts += [caption, _table(rows)]
    if rows := list(_scaling(steps)):
        parts += ["Growth of the time a triangle, from the next smaller size:", _table(rows)]
    parts += _sequence_sections(results)
    for scene in measured_scenes(results):
        parts += [f"FAULT in {scene['scene']}: {fault}" for fault in scene["faults"]]
    return "\n\n".join(parts)
