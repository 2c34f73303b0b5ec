"""Times Buckram's work beside that of other libraries, and checks the answers."""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import classic
import devices
import tables
from checks import SCENE_LISTS, measured_scenes
from formats import BenchError
from measure import Plan, Step, measure, measure_at_rest
from programs import Programs, Report, Toolkit
from replays import GARMENT, check_replay, has_garment, measure_replay, truncate_garment
from sequences import measure_sequence, scene_names
from simulators import compare_simulators

ROOT = Path(__file__).resolve().parent.parent
GENERATED = ["layers", "twist", "pile"]
AT_REST = "stack"
PARTS = {
    "detect": "all pairs, beside the Embree baseline",
    "earliest": "the first impact, beside the IPC Toolkit's collision-free step size",
    "barrier": "energy, gradient and Hessian at a clean T0, beside the IPC Toolkit's",
    "resolve": "resolution, beside the baseline's detection",
    "intersections": "triangle pairs in T0, set-up included, beside CGAL's self_intersections",
    "solvers": "conjugate gradients beside Jacobi",
    "thick": "resolution with a thickness and friction 0.3, beside the baseline's detection",
    "truncate": "safe moves beside detection; without --scenes, on the garment too",
    "resting": "resolution of the scene `stack`, beside its detection",
    "queries": "rays and closest points, beside Embree",
    "classic": "collision and distance of rigid meshes, and which convex bodies meet, beside FCL",
    "haptics": "ticks of a haptic proxy, for three tools on three meshes",
    "threads": "one thread beside two; of resolution too, with the part `resolve`",
    "budget": "detection under --max-memory",
    "worlds": "256 worlds in one scene, beside as many scenes",
    "simulate": "whole simulations: frames a second, and what reaches the fail-safe",
    "replay": "each step of recorded frames, detected and resolved, beside the baseline",
    "simulators": "one cloth scene, beside Newton and MuJoCo",
}
SEQUENCE_PARTS = {"simulate", "replay", "simulators", "worlds", "classic", "haptics"}
# What keeps the default run short: above LARGE generated triangles it takes only these parts.
LARGE = 50_000
LARGE_PARTS = {"detect", "threads"}
SIZES = [20_000, 200_000]
FURTHER_SIZES = {"layers": [1_000_000]}
BROAD_PHASES = ["LBVH", "HashGrid", "SpatialHash", "SweepAndPrune"]
NARROW_PHASES = ["AdditiveCCD", "TightInclusionCCD"]
EXIT_FAULT, EXIT_ERROR = 1, 2


@dataclass(frozen=True)
class Scene:
    name: str
    source: Path | int
    """A recorded step's folder, or the triangles to generate."""


@dataclass(frozen=True)
class Task:
    key: str
    """The list of the results to which its report belongs."""
    message: str
    work: Callable[[], Report]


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
    add("--recordings", nargs="+", metavar="FRAMES[,OBSTACLE...]",
        help=f"the part replay, of these folders or of `{GARMENT}` ({GARMENT})")  # fmt: skip
    add("--resolve-options", type=shlex.split, default=[], metavar="WORDS",
        help="for the part replay, as in --resolve-options='--warm-start --release'")  # fmt: skip
    add("--frames", type=count, metavar="N",
        help="the last frame of each simulation (the scene's)")  # fmt: skip
    add("--parts", nargs="+", choices=PARTS, metavar="PART",
        help=f"see below (all; above {LARGE:,} generated triangles: detect, threads)")  # fmt: skip
    add("--sizes", nargs="+", type=count, metavar="N",
        help="triangles of the generated scenes (2e4 2e5, and 1e6 of layers)")  # fmt: skip
    add("--backends", nargs="+", choices=["cpu", "opencl"],
        help="(those that are present; for sequences, the first)")  # fmt: skip
    add(
        "--repeats",
        type=count,
        metavar="N",
        default=3,
        help="report the median of N detections (3)",
    )
    add("--resolve-repeats", type=count, metavar="N", default=1,
        help="those of resolutions, and of the baseline in the part replay (1)")  # fmt: skip
    add("--toolkit-seconds", type=count, metavar="N", default=10,
        help="the IPC Toolkit's limit for a step size, and for listing pairs (10)")  # fmt: skip
    add("--broad-phase", choices=BROAD_PHASES, default="LBVH", help="the IPC Toolkit's (LBVH)")
    add("--narrow-phase", choices=NARROW_PHASES, default=NARROW_PHASES[0],
        help="the IPC Toolkit's (AdditiveCCD, the faster)")  # fmt: skip
    add("--install-peers", action="store_true", help=argparse.SUPPRESS)
    add("--device", type=int, metavar="N", help="an index from `buckram devices`")
    add("--build", type=Path, metavar="DIR", default=ROOT / "build", help="the build (build)")
    add("--shared", type=Path, metavar="DIR", default=ROOT.parent / "shared",
        help="holds the real scenes, under scenes/, and the garment (../shared)")  # fmt: skip
    add("--output", type=Path, metavar="FILE", help="the JSON (bench/results.json in the build)")
    return parser.parse_args()


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def choose_scenes(names: list[str] | None, sizes: list[int] | None, shared: Path) -> list[Scene]:
    recorded = {t0.parent.name: t0.parent for t0 in sorted(shared.glob("scenes/*/t0.ply"))}
    if not names and not recorded:
        say(f"{shared} holds no scenes, so only generated ones run")
    known = [*recorded, *GENERATED, AT_REST]
    scenes = []
    for name in names or known:
        folder = recorded.get(name, Path(name)).resolve()
        if name in (*GENERATED, AT_REST):
            own = sizes or SIZES + FURTHER_SIZES.get(name, [])
            scenes += [Scene(name, size) for size in own]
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
        return Toolkit(arguments.broad_phase, arguments.narrow_phase, arguments.toolkit_seconds)
    say("ipctk is not installed, so the IPC Toolkit does not run")
    return None


def choose_parts(scene: Scene, asked: list[str] | None) -> frozenset[str]:
    """A part that was asked for runs at every size."""
    is_generated = isinstance(scene.source, int)
    is_large = isinstance(scene.source, int) and scene.source > LARGE
    parts = frozenset(asked or (LARGE_PARTS if is_large else PARTS)) - SEQUENCE_PARTS
    return parts & {"resting"} if is_generated and scene.name == AT_REST else parts - {"resting"}


def is_wanted(part: str, arguments: argparse.Namespace) -> bool:
    """Without --parts, naming any scene leaves out all that is not named."""
    if arguments.parts:
        return part in arguments.parts
    return not (arguments.scenes or arguments.sequences or arguments.recordings)


def choose_steps(arguments: argparse.Namespace) -> list[tuple[Scene, frozenset[str]]]:
    if not arguments.scenes and not any(
        is_wanted(part, arguments) for part in PARTS.keys() - SEQUENCE_PARTS
    ):
        return []
    scenes = choose_scenes(arguments.scenes, arguments.sizes, arguments.shared)
    return [(scene, parts) for scene in scenes if (parts := choose_parts(scene, arguments.parts))]


def choose_sequences(arguments: argparse.Namespace) -> list[str]:
    return list(arguments.sequences or (scene_names() if is_wanted("simulate", arguments) else []))


def choose_replays(arguments: argparse.Namespace) -> list[str]:
    names = list(arguments.recordings or [GARMENT] * is_wanted("replay", arguments))
    if names and not (arguments.recordings or arguments.parts or has_garment(arguments.shared)):
        say(f"{arguments.shared} holds no garment, so no recorded frames run")
        return []
    for name in names:
        check_replay(name, arguments.shared)
    return names


def choose_classic(arguments: argparse.Namespace) -> list[str]:
    if not is_wanted("classic", arguments):
        return []
    if (arguments.build / "bench/fcl_peer").exists() and find_spec("scipy"):
        return classic.scene_names(arguments.shared)
    absence = "FCL or SciPy is not installed (`scripts/install.sh bench python`)"
    if arguments.parts:
        raise BenchError(absence)
    say(f"{absence}, so the classic tasks do not run")
    return []


def choose_peers(arguments: argparse.Namespace) -> Path | None:
    """The Python that has Newton and MuJoCo. They are large, so only their part installs them."""
    if not is_wanted("simulators", arguments):
        return None
    if arguments.install_peers:
        subprocess.run([ROOT / "scripts/install.sh", "peers"], stdout=sys.stderr, check=False)
    # The installer leaves this copy once it has succeeded.
    if (ROOT / "build-peers/requirements.txt").exists():
        return ROOT / "build-peers/bin/python"
    absence = "Newton and MuJoCo are not installed (`scripts/install.sh peers`)"
    if arguments.parts:
        raise BenchError(absence)
    say(f"{absence}, so they do not run")
    return None


def run_scene(plan: Plan, scene: Scene) -> Report:
    # Under the build, since a large scene can outgrow a /tmp that lives in memory.
    with tempfile.TemporaryDirectory(dir=plan.programs.build) as temporary:
        scratch = Path(temporary)
        if isinstance(scene.source, Path):
            return measure(Step(plan, scene.name, scene.source, scratch))
        generated = plan.programs.generate(scene.name, scene.source, scratch)
        step = Step(plan, scene.name, scratch, scratch)
        return measure_at_rest(step, generated) if scene.name == AT_REST else measure(step)


def picture_path(output: Path, part: str) -> Path:
    return output.with_name(f"{output.stem}-{part}.png")


def choose_tasks(arguments: argparse.Namespace, plan: Plan, output: Path) -> list[Task]:
    """Every name is checked here, before anything is timed."""
    tasks = []
    for scene, parts in choose_steps(arguments):
        size = f" at {scene.source:,} triangles" if isinstance(scene.source, int) else ""
        work = partial(run_scene, replace(plan, parts=parts), scene)
        tasks.append(Task("steps", f"measuring {scene.name}{size}", work))
    if not arguments.backends:
        plan = replace(plan, backends=dict([next(iter(plan.backends.items()))]))
    if not arguments.scenes and is_wanted("truncate", arguments) and has_garment(arguments.shared):
        work = partial(truncate_garment, plan, arguments.shared)
        tasks.append(Task("steps", f"truncating the steps of the {GARMENT}", work))
    for backend in plan.backends.values() if is_wanted("worlds", arguments) else ():
        for kind in "alike", "mixed":
            work = partial(plan.programs.worlds, kind, plan.resolve_repeats, backend)
            tasks.append(Task("worlds", f"stepping {kind} worlds", work))
    for name in choose_classic(arguments):
        work = partial(plan.programs.classic, name, arguments.shared, plan.repeats)
        tasks.append(Task("classic", f"comparing with FCL on {name}", work))
    if is_wanted("haptics", arguments):
        tasks.append(Task("haptics", "dragging haptic tools", plan.programs.haptics))
    for name in choose_replays(arguments):
        work = partial(measure_replay, plan, name, arguments.shared, arguments.resolve_options)
        tasks.append(Task("replays", f"replaying {name}", work))
    frames = [f"--frames={arguments.frames}"] if arguments.frames else []
    for name in choose_sequences(arguments):
        runs = [[*backend, *frames] for backend in plan.backends.values()]
        work = partial(measure_sequence, plan.programs, name, runs)
        tasks.append(Task("sequences", f"simulating {name}", work))
    if python := choose_peers(arguments):
        picture = picture_path(output, "simulators")
        work = partial(compare_simulators, plan.programs, python, frames, picture)
        tasks.append(Task("simulators", f"comparing simulators, as {picture} will show", work))
    if not tasks:
        raise BenchError(f"nothing to run: the part resting and the scene {AT_REST} go together")
    return tasks


def draw_plots(results: Report, output: Path) -> None:
    if not find_spec("matplotlib"):
        say("matplotlib is not installed, so there is no plot")
        return
    import plot  # Only here, since a GPU machine may have nothing but NumPy.

    for draw, path in (
        (plot.draw, output.with_suffix(".png")),
        (plot.draw_replays, picture_path(output, "replay")),
    ):
        if draw(results, path):
            say(f"wrote {path}")


def run(arguments: argparse.Namespace) -> int:
    programs = Programs(arguments.build.resolve())
    output = arguments.output or programs.build / "bench/results.json"
    backends = choose_backends(programs, arguments.backends, arguments.device)
    repeats = arguments.repeats, arguments.resolve_repeats
    plan = Plan(programs, backends, frozenset(), *repeats, choose_toolkit(arguments))
    tasks = choose_tasks(arguments, plan, output)
    results: Report = {
        "devices": [devices.identify(programs, backend) for backend in backends.values()],
        "repeats": plan.repeats,
        "resolve_repeats": plan.resolve_repeats,
        **{key: [] for key in SCENE_LISTS},
    }
    output.parent.mkdir(parents=True, exist_ok=True)
    # An earlier run's pictures must not pass for this one's.
    for path in (
        output.with_suffix(".png"),
        *(picture_path(output, p) for p in ("replay", "simulators")),
    ):
        path.unlink(missing_ok=True)
    began = time.monotonic()
    try:
        for task in tasks:
            say(f"{time.monotonic() - began:4.0f} s: {task.message}")
            results[task.key].append(task.work())
            # After every task, so that a long run that is cut short keeps what it has.
            output.write_text(json.dumps(results, indent=2) + "\n")
    finally:
        if measured_scenes(results):
            print(tables.render(results), flush=True)
    say(f"{time.monotonic() - began:4.0f} s: wrote {output}")
    draw_plots(results, output)
    return EXIT_FAULT if any(scene["faults"] for scene in measured_scenes(results)) else 0


if __name__ == "__main__":
    try:
        sys.exit(run(parse_arguments()))
    except (BenchError, OSError) as error:
        say(f"bench: {error}")
        sys.exit(EXIT_ERROR)
