"""Lays the measurements out as Markdown, aligned so that it reads in a terminal too."""

from devices import describe
from measure import pair_count
from programs import Report

Row = dict[str, str]


def _table(rows: list[Row]) -> str:
    """A row may leave columns out. Names go to the left, figures to the right."""
    fullest = max(rows, key=len)
    names = list(fullest)
    lines = [names] + [[row.get(name, "-") for name in names] for row in rows]
    widths = [max(3, *map(len, column)) for column in zip(*lines, strict=True)]
    left = [name in ("scene", "program") for name in names]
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


def _times(report: Report, *stages: str) -> Row:
    times = {stage: _milliseconds(report["seconds"][stage]) for stage in ("total", *stages)}
    return times | {"x Embree": f"{report['speedup']:.2f}"}


def _memory(report: Report) -> Row:
    columns = {"work MiB": "peak_memory", "peak MiB": "peak_resident_bytes"}
    return {name: f"{report[key] / 2**20:.0f}" for name, key in columns.items() if key in report}


def _pairs(report: Report) -> Row:
    scores = {key: str(report.get(key, "-")) for key in ("missed", "extra")}
    return {"hits": f"{pair_count(report):,}"} | scores


def _detection(step: Report) -> list[Row]:
    baseline = step["baseline"]
    time = {"total": _milliseconds(baseline["seconds"])}
    return [_heading(step, "embree") | time | _memory(baseline) | _pairs(baseline)] + [
        _heading(step, report["backend"])
        | _times(report, "refit", "pairs", "ccd")
        | _memory(report)
        | _pairs(report)
        for report in (run["detect"] for run in step["runs"])
    ]


def _resolution(step: Report) -> list[Row]:
    return [
        _heading(step, report["backend"])
        | _times(report, "refit", "pairs", "ccd", "response")
        | _memory(report)
        | {
            "rounds": str(report["rounds"]),
            "deviation": f"{report['deviation']:.4f}",
            "moved": f"{report['moved_vertices']:,}",
            "rigid": f"{report['rigid_vertices']:,}",
            "hits after": str(report["pairs_after"]),
            "crossings": f"{step['intersections']} to {report['intersections']}",
        }
        for report in (run["resolve"] for run in step["runs"] if "resolve" in run)
    ]


def render(results: Report) -> str:
    steps = results["steps"]
    parts = [
        "\n".join(f"- {device['backend']}: {describe(device)}" for device in results["devices"]),
        f"Times are milliseconds, the median of {results['repeats']}. `x Embree` is the baseline's "
        "time to detect, on the\nhost's cores, divided by the total. `work MiB` is the library's "
        "working memory, on any device;\n`peak MiB` is the most that the process held on the host.",
        "Detection; `missed` and `extra` are against truth.csv:",
        _table([row for step in steps for row in _detection(step)]),
    ]
    if resolution := [row for step in steps for row in _resolution(step)]:
        parts += [
            "Resolution; `hits after` is `detect T0 OUT`, and `crossings` is the exact count of\n"
            "intersecting triangle pairs in T0 and in OUT:",
            _table(resolution),
        ]
    parts += [f"FAULT in {step['scene']}: {fault}" for step in steps for fault in step["faults"]]
    return "\n\n".join(parts)
