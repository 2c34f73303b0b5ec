"""Draws the results: growth with the size of a scene, and times along recorded frames."""

from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

from programs import Report

Curves = dict[tuple[str, str], list[tuple[int, float]]]
"""Points of triangles and a figure, by program and scene."""

PANELS = {
    "detect": ("All pairs", "µs a triangle"),
    "earliest": ("Earliest impact", "µs a triangle"),
    "resolve": ("Resolution", "µs a triangle"),
    "memory": ("Working memory of detection", "bytes a triangle"),
}
COLOURS = {"cpu": "#0072b2", "opencl": "#009e73", "Embree": "#d55e00", "IPC Toolkit": "#cc79a7"}
DASHES = {"layers": "-", "twist": "--", "pile": ":"}


def _curves(steps: list[Report]) -> dict[str, Curves]:
    panels: dict[str, Curves] = defaultdict(lambda: defaultdict(list))
    for step in sorted(steps, key=lambda step: step["triangles"]):
        if step["scene"] not in DASHES:
            continue
        totals = []
        for panel, program, key in (
            ("detect", "Embree", "baseline"),
            ("earliest", "IPC Toolkit", "toolkit"),
        ):
            if "seconds" in step.get(key, {}):
                totals.append((panel, program, 1e6 * step[key]["seconds"]))
        for run in step["runs"]:
            for panel in PANELS.keys() & run.keys():
                totals.append((panel, run["backend"], 1e6 * run[panel]["seconds"]["total"]))
            if "detect" in run:
                totals.append(("memory", run["backend"], run["detect"]["peak_memory"]))
        for panel, program, total in totals:
            size = step["triangles"]
            panels[panel][program, step["scene"]].append((size, total / size))
    return panels


def draw(results: Report, path: Path) -> bool:
    """False, with nothing written, unless some scene ran at two sizes."""
    panels = _curves(results["steps"])
    if not any(len(points) > 1 for curves in panels.values() for points in curves.values()):
        return False
    shown = [panel for panel in PANELS if panel in panels]
    figure = Figure(figsize=(1.5 + 3.6 * len(shown), 4), layout="constrained")
    legend = {}
    for place, panel in enumerate(shown, 1):
        axes = figure.add_subplot(1, len(shown), place)
        for (program, scene), points in panels[panel].items():
            sizes, figures = zip(*points, strict=True)
            (line,) = axes.plot(sizes, figures, DASHES[scene], marker=".", color=COLOURS[program])
            legend[f"{program}, {scene}"] = line
        title, unit = PANELS[panel]
        axes.set(title=title, xlabel="triangles", ylabel=unit, xscale="log")
        if panel == "memory":
            axes.set_ylim(bottom=0)
        else:
            axes.set_yscale("log")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
        axes.grid(alpha=0.3)
    labels = sorted(legend)
    figure.legend([legend[label] for label in labels], labels, loc="outside right center")
    figure.suptitle("; ".join(f"{d['backend']}: {d['name']}" for d in results["devices"]), size=9)
    figure.savefig(path, dpi=120)
    return True


def draw_replays(results: Report, path: Path) -> bool:
    """False, with nothing written, unless recorded frames ran."""
    if not (replays := results["replays"]):
        return False
    figure = Figure(figsize=(8, 3.2 * len(replays)), layout="constrained")
    for place, replay in enumerate(replays, 1):
        axes = figure.add_subplot(len(replays), 1, place)
        baseline = [1e3 * seconds for seconds in replay["baseline_seconds"]]
        axes.plot(baseline, ".-", color=COLOURS["Embree"], label="Embree, detect")
        for run in replay["runs"]:
            for command, style in (("resolve", ".-"), ("detect", "+:")):
                times = [1e3 * row["total_seconds"] for row in run[command]["rows"]]
                label = f"{run['backend']}, {command}"
                axes.plot(times, style, color=COLOURS[run["backend"]], label=label)
        title = f"{replay['scene']}, {replay['triangles']:,} triangles"
        axes.set(title=title, xlabel="step", ylabel="time (ms)", yscale="log")
        axes.locator_params(axis="x", integer=True)
        axes.grid(alpha=0.3)
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    figure.savefig(path, dpi=200)
    return True
