"""Times Buckram's detection and resolution beside the Embree baseline, and checks the answers."""

import argparse
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import devices
import tables
from formats import BenchError
from measure import Plan, measure
from programs import Programs, Report

ROOT = Path(__file__).resolve().parent.parent
GENERATED = ["layers", "twist", "pile"]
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
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add(
        "--scenes", nargs="+", metavar="NAME", help="names, or folders with t0.ply and t1.ply (all)"
    )
    add("--sizes", nargs="+", type=count, metavar="N", default=[10**4, 10**5, 10**6],
        help="triangles of the generated scenes (1e4 1e5 1e6)")  # fmt: skip
    add("--backends", nargs="+", choices=["cpu", "opencl"], help="(those that are present)")
    add("--repeats", type=count, metavar="N", default=3, help="report the median of N runs (3)")
    add("--detect-only", action="store_true", help="skip resolution and the exact counts")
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
    known = [*recorded, *GENERATED]
    scenes = []
    for name in names or known:
        folder = recorded.get(name, Path(name)).resolve()
        if name in GENERATED:
            scenes += [Scene(name, size) for size in sizes]
        elif (folder / "t0.ply").exists():
            scenes.append(Scene(folder.name, folder))
        else:
            raise BenchError(f"{name!r} is not a folder with t0.ply, nor one of {', '.join(known)}")
    return scenes


def choose_backends(
    programs: Programs, names: list[str] | None, device: int | None
) -> list[list[str]]:
    """A backend or device that was asked for is never skipped."""
    options = {"cpu": ["--backend=cpu"], "opencl": ["--backend=opencl"]}
    if device is not None:
        options["opencl"].append(f"--device={device}")
    elif not names and not devices.has_opencl(programs):
        say(f"{devices.NO_OPENCL}, so only the CPU path runs")
        del options["opencl"]
    return [options[name] for name in dict.fromkeys(names or options)]


def run_scene(plan: Plan, scene: Scene) -> Report:
    # Under the build, since a large scene can outgrow a /tmp that lives in memory.
    with tempfile.TemporaryDirectory(dir=plan.programs.build) as temporary:
        scratch = Path(temporary)
        if isinstance(scene.source, Path):
            say(f"measuring {scene.name}")
            return measure(plan, scene.name, scene.source, scratch)
        say(f"measuring {scene.name} at {scene.source:,} triangles")
        plan.programs.generate(scene.name, scene.source, scratch)
        return measure(plan, scene.name, scratch, scratch)


def run(arguments: argparse.Namespace) -> int:
    programs = Programs(arguments.build.resolve())
    scenes = choose_scenes(arguments.scenes, arguments.sizes, arguments.shared)
    backends = choose_backends(programs, arguments.backends, arguments.device)
    plan = Plan(programs, backends, arguments.repeats, not arguments.detect_only)
    steps: list[Report] = []
    results = {
        "devices": [devices.identify(programs, backend) for backend in backends],
        "repeats": plan.repeats,
        "steps": steps,
    }
    output = arguments.output or programs.build / "bench/results.json"
    output.parent.mkdir(parents=True, exist_ok=True)
    try:
        for scene in scenes:
            steps.append(run_scene(plan, scene))
            # After every scene, so that a long run that is cut short keeps what it has.
            output.write_text(json.dumps(results, indent=2) + "\n")
    finally:
        if steps:
            print(tables.render(results), flush=True)
    say(f"wrote {output}")
    return EXIT_FAULT if any(step["faults"] for step in steps) else 0


if __name__ == "__main__":
    try:
        sys.exit(run(parse_arguments()))
    except (BenchError, OSError) as error:
        say(f"bench: {error}")
        sys.exit(EXIT_ERROR)
