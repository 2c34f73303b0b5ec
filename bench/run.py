"""Times Buckram's work beside the Embree baseline and the IPC Toolkit, and checks the answers."""

import argparse
import json
import sys
import tempfile
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

import devices
import tables
from formats import BenchError
from measure import Plan, Step, measure, measure_at_rest
from programs import Programs, Report, Toolkit
from sequences import measure_sequence, scene_names

ROOT = Path(__file__).resolve().parent.parent
GENERATED = ["layers", "twist", "pile"]
AT_REST = "stack"
PARTS = {
    "detect": "all pairs, beside the Embree baseline",
    "earliest": "the first impact, beside the IPC Toolkit's collision-free step size",
    "resolve": "resolution, beside the baseline's detection",
    "intersections": "triangle pairs in T0, set-up included, beside CGAL's self_intersections",
    "solvers": "conjugate gradients beside Jacobi",
    "thick": "resolution with a tenth of the median edge as thickness, and friction 0.3",
    "resting": "resolution of the scene `stack`, beside its detection",
    "queries": "rays and closest points, beside Embree",
    "threads": "one thread beside two; of resolution too, with the part `resolve`",
    "budget": "detection under --max-memory",
    "simulate": "whole simulations: frames a second, and what reaches the fail-safe",
}
# What keeps the default run short: above LARGE triangles it takes only these parts.
LARGE = 200_000
LARGE_PARTS = {"detect", "threads", "budget"}
BROAD_PHASES = ["LBVH", "HashGrid", "SpatialHash", "SweepAndPrune"]
EXIT_FAULT, EXIT_ERROR = 1, 2


@dataclass(frozen=True)
class Scene:
    name: str
    source: Path | int
    """A recorded step's folder, or the triangles to generate."""


def count(text: str) -> int:
    """A whole number above zero, perhaps written as 1e6."""
    value = float(text)
    if value < 1 or not value.is_integer():
        raise ValueError(text)
    return int(value)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:13} {what}" for name, what in PARTS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add(
        "--scenes", nargs="+", metavar="NAME", help="names, or folders with t0.ply and t1.ply (all)"
    )
    add("--sequences", nargs="+", metavar="NAME",
        help="the part simulate, of these built-in scenes or scene files (all)")  # fmt: skip
    add("--parts", nargs="+", choices=PARTS, metavar="PART",
        help=f"see below (all; above {LARGE:,} triangles: detect, threads, budget)")  # fmt: skip
    add("--sizes", nargs="+", type=count, metavar="N", default=[10**4, 10**5, 10**6],
        help="triangles of the generated scenes (1e4 1e5 1e6)")  # fmt: skip
    add("--backends", nargs="+", choices=["cpu", "opencl"], help="(those that are present)")
    add(
        "--repeats",
        type=count,
        metavar="N",
        default=3,
        help="report the median of N detections (3)",
    )
    add("--resolve-repeats", type=count, metavar="N", default=1, help="those of resolutions (1)")
    add("--toolkit-seconds", type=count, metavar="N", default=10,
        help="the IPC Toolkit's limit for a step size, and for listing pairs (10)")  # fmt: skip
    add("--broad-phase", choices=BROAD_PHASES, default="LBVH", help="the IPC Toolkit's (LBVH)")
    add("--device", type=int, metavar="N", help="an index from `buckram devices`")
    add("--build", type=Path, metavar="DIR", default=ROOT / "build", help="the build (build)")
    add("--shared", type=Path, metavar="DIR", default=ROOT.parent / "shared",
        help="holds the real scenes, under scenes/ (../shared)")  # fmt: skip
    add("--output", type=Path, metavar="FILE", help="the JSON (bench/results.json in the build)")
    return parser.parse_args()


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def choose_scenes(names: list[str] | None, sizes: list[int], shared: Path) -> list[Scene]:
    recorded = {t0.parent.name: t0.parent for t0 in sorted(shared.glob("scenes/*/t0.ply"))}
    if not names and not recorded:
        say(f"{shared} holds no scenes, so only generated ones run")
    known = [*recorded, *GENERATED, AT_REST]
    scenes = []
    for name in names or known:
        folder = recorded.get(name, Path(name)).resolve()
        if name in (*GENERATED, AT_REST):
            scenes += [Scene(name, size) for size in sizes]
        elif (folder / "t0.ply").exists():
            scenes.append(Scene(folder.name, folder))
        else:
            raise BenchError(f"{name!r} is not a folder with t0.ply, nor one of {', '.join(known)}")
    return scenes


def choose_backends(
    programs: Programs, names: list[str] | None, device: int | None
) -> dict[str, list[str]]:
    """A backend or device that was asked for is never skipped."""
    options = {"cpu": ["--backend=cpu"], "opencl": ["--backend=opencl"]}
    if device is not None:
        options["opencl"].append(f"--device={device}")
    elif not names and not devices.has_opencl(programs):
        say(f"{devices.NO_OPENCL}, so only the CPU path runs")
        del options["opencl"]
    return {name: options[name] for name in names or options}


def choose_toolkit(arguments: argparse.Namespace) -> Toolkit | None:
    if find_spec("ipctk"):
        return Toolkit(arguments.broad_phase, arguments.toolkit_seconds)
    say("ipctk is not installed, so the IPC Toolkit does not run")
    return None


def choose_parts(scene: Scene, asked: list[str] | None) -> frozenset[str]:
    """A part that was asked for runs at every size."""
    is_generated = isinstance(scene.source, int)
    is_large = isinstance(scene.source, int) and scene.source > LARGE
    parts = frozenset(asked or (LARGE_PARTS if is_large else PARTS)) - {"simulate"}
    return parts & {"resting"} if is_generated and scene.name == AT_REST else parts - {"resting"}


def choose_sequences(arguments: argparse.Namespace) -> list[str]:
    is_wanted = "simulate" in arguments.parts if arguments.parts else not arguments.scenes
    return list(arguments.sequences or (scene_names() if is_wanted else []))


def run_scene(plan: Plan, scene: Scene) -> Report:
    # Under the build, since a large scene can outgrow a /tmp that lives in memory.
    with tempfile.TemporaryDirectory(dir=plan.programs.build) as temporary:
        scratch = Path(temporary)
        if isinstance(scene.source, Path):
            say(f"measuring {scene.name}")
            return measure(Step(plan, scene.name, scene.source, scratch))
        say(f"measuring {scene.name} at {scene.source:,} triangles")
        generated = plan.programs.generate(scene.name, scene.source, scratch)
        step = Step(plan, scene.name, scratch, scratch)
        return measure_at_rest(step, generated) if scene.name == AT_REST else measure(step)


def draw_plot(results: Report, path: Path) -> None:
    path.unlink(missing_ok=True)  # An earlier run's plot must not pass for this one's.
    if not find_spec("matplotlib"):
        say("matplotlib is not installed, so there is no plot")
        return
    import plot  # Only here, since a GPU machine may have nothing but NumPy.

    if plot.draw(results, path):
        say(f"wrote {path}")


def run(arguments: argparse.Namespace) -> int:
    programs = Programs(arguments.build.resolve())
    scenes = choose_scenes(arguments.scenes, arguments.sizes, arguments.shared)
    work = [(scene, parts) for scene in scenes if (parts := choose_parts(scene, arguments.parts))]
    if arguments.sequences and not arguments.scenes and not arguments.parts:
        work = []
    names = choose_sequences(arguments)
    if not work and not names:
        raise BenchError(f"nothing to run: the part resting and the scene {AT_REST} go together")
    backends = choose_backends(programs, arguments.backends, arguments.device)
    repeats = arguments.repeats, arguments.resolve_repeats
    plan = Plan(programs, backends, frozenset(), *repeats, choose_toolkit(arguments))
    steps: list[Report] = []
    sequences: list[Report] = []
    results = {
        "devices": [devices.identify(programs, backend) for backend in backends.values()],
        "repeats": plan.repeats,
        "resolve_repeats": plan.resolve_repeats,
        "steps": steps,
        "sequences": sequences,
    }
    output = arguments.output or programs.build / "bench/results.json"
    output.parent.mkdir(parents=True, exist_ok=True)
    try:
        for scene, parts in work:
            steps.append(run_scene(replace(plan, parts=parts), scene))
            # After every scene, so that a long run that is cut short keeps what it has.
            output.write_text(json.dumps(results, indent=2) + "\n")
        for name in names:
            say(f"simulating {name}")
            chosen = list(backends.values())[: None if arguments.backends else 1]
            sequences.append(measure_sequence(programs, name, chosen))
            output.write_text(json.dumps(results, indent=2) + "\n")
    finally:
        if steps or sequences:
            print(tables.render(results), flush=True)
    say(f"wrote {output}")
    draw_plot(results, output.with_suffix(".png"))
    return EXIT_FAULT if any(step["faults"] for step in (*steps, *sequences)) else 0


if __name__ == "__main__":
    try:
        sys.exit(run(parse_arguments()))
    except (BenchError, OSError) as error:
        say(f"bench: {error}")
        sys.exit(EXIT_ERROR)
