"""The time of a haptic tick: a hand drags a tool over a mesh at 1 kHz, and presses it in.

Usage: haptics.py BUILD [OPTIONS]

It prints one JSON object. The drag runs once from Python, and haptic_ticks replays its goals in C.
A tick's time is the median of its replays by the wall clock, which drops other programs' delays.
"""

import argparse
import itertools
import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Report = dict[str, Any]

# In metres and seconds.
TICK, SPEED, SPIN, PRESSURE = 1e-3, 0.25, 2.0, 0.004
REPLAYS = 5
SURFACES, TOOLS = ["floor", "hills", "knot"], ["point", "probe", "box"]


def _faces(rows: int, columns: int, *, closed: bool) -> Array:
    a = np.arange(rows * columns).reshape(rows, columns)
    b, c, d = np.roll(a, -1, 0), np.roll(a, -1, (0, 1)), np.roll(a, -1, 1)
    quads = np.stack([a, b, c, a, c, d], 2)
    return (quads if closed else quads[:-1, :-1]).reshape(-1, 3)


def surface(name: str, triangles: int) -> tuple[Array, Array]:
    """About 0.2 wide. The knot's strands nearly touch, so a tool gets wedged between them."""
    if name == "knot":
        sides = round((triangles / 40) ** 0.5)
        t = np.linspace(0, 2 * np.pi, 20 * sides, endpoint=False)[:, None]
        u = np.linspace(0, 2 * np.pi, sides, endpoint=False)
        flat = (2 + np.cos(3 * t) + 0.8 * np.cos(u)) * np.exp(2j * t)
        x = np.stack([flat.real, np.sin(3 * t) + 0.8 * np.sin(u), flat.imag], 2) * 0.026
        return x.reshape(-1, 3), _faces(len(t), sides, closed=True)
    count = round((triangles / 2) ** 0.5) + 1
    u, v = np.meshgrid(*[np.linspace(-0.1, 0.1, count)] * 2)
    y = 0.006 * np.sin(110 * u) * np.cos(90 * v) + 0.0005 * np.sin(700 * u + 500 * v)
    x = np.stack([u, y * (name == "hills"), v], 2)
    return x.reshape(-1, 3), _faces(count, count, closed=False)


def tool(name: str) -> tuple[Array, Array]:
    """The probe is 30 mm long with round ends, and the box 15 mm wide."""
    if name == "point":
        return np.zeros((1, 3)), np.empty((0, 3), int)
    if name == "box":
        quads = np.array([0, 1, 3, 2, 4, 6, 7, 5, 0, 4, 5, 1, 2, 3, 7, 6, 0, 2, 6, 4, 1, 5, 7, 3])
        corners = np.array(list(itertools.product([-0.0075, 0.0075], repeat=3)))
        return corners, quads.reshape(6, 4)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    tilt = np.linspace(0.1, np.pi - 0.1, 16)[:, None]
    ring = 0.003 * np.sin(tilt) * np.exp(2j * np.linspace(0, np.pi, 16, endpoint=False))
    y = 0.003 * np.cos(tilt) + 0.012 * np.sign(np.cos(tilt)) + 0 * ring.real
    return np.stack([ring.real, y, ring.imag], 2).reshape(-1, 3), _faces(16, 16, closed=True)


def _hand(tick: int, goal: Array, proxy: Array, mesh: Array) -> Array:
    """It seeks a spot that wanders over the mesh, and gives way to the force that it feels."""
    t = tick * TICK
    spot = mesh[int(t / 0.4) * 7919 % len(mesh)] * [0.7, 1, 0.7] - [0, 0.01, 0]
    way = spot - goal[:3] + 0.02 * np.array([np.cos(9 * t), -0.5, np.sin(9 * t)])
    lead = goal[:3] + way * (SPEED * TICK / np.linalg.norm(way)) - proxy[:3]
    lead *= min(1, PRESSURE / np.linalg.norm(lead))
    turn = np.array([np.sin(SPIN * t / 2), np.sin(0.7 * t), np.sin(SPIN * t / 3)]) * 0.3
    return np.hstack([proxy[:3] + lead, turn, 1])


def drag(buckram: Any, mesh: str, held: str, triangles: int, args: argparse.Namespace) -> Report:
    (x, faces), (own, own_faces) = surface(mesh, triangles), tool(held)
    both = np.vstack([own, x]), np.vstack([own_faces, faces + len(own)]).astype(np.uint32)
    objects = np.repeat([0, 1], [len(own), len(x)])
    scene = buckram.Scene(*both, objects=objects, backend="cpu", threads=1)
    goals, seconds = np.zeros((args.ticks + 1, 7)), np.zeros(args.ticks + 1)
    poses = np.zeros((args.ticks + 2, 2, 7))
    goals[0] = poses[0, 0] = 0, 0.07, 0.05, 0, 0, 0, 1
    for tick in range(args.ticks + 1):
        if tick:
            goals[tick] = _hand(tick, goals[tick - 1], poses[tick, 0], x)
        began = time.perf_counter()
        moved = scene.move_proxy(poses[tick], 0, goals[tick], thickness=args.thickness)
        seconds[tick] = time.perf_counter() - began
        poses[tick + 1, 0] = moved.pose
    gaps = scene.rigid_distances(poses).distances / args.thickness

    counts = np.array([len(objects), len(own), len(both[1]), len(goals)], np.int64)
    given = b"".join(part.tobytes() for part in (counts, np.array(args.thickness), *both, goals))
    program = args.build / "bench/haptic_ticks"
    runs = [subprocess.check_output(program, input=given) for _ in range(REPLAYS)]
    rows = np.median([np.frombuffer(run).reshape(-1, 2) for run in runs], axis=0)
    first, ticks = np.split(rows, [1])
    median, high, most = np.percentile(ticks[:, 0], [50, 99, 100])
    sizes = {"triangles": len(faces), "tool_triangles": len(own_faces), "setup": first[0, 0]}
    times = {"median": median, "p99": high, "most": most, "python_p99": np.percentile(seconds, 99)}
    contact = {"touching": (gaps < 1.02).mean(), "least_gap": gaps.min()}
    return {
        "mesh": mesh,
        "tool": held,
        **sizes,
        **times,
        **contact,
        "allocations": ticks[:, 1].sum(),
    }


def drag_all(buckram: Any, args: argparse.Namespace) -> Iterator[Report]:
    for mesh, held in itertools.product(args.meshes, args.tools):
        yield drag(buckram, mesh, held, 100_000, args)
    for triangles in args.sizes:
        yield drag(buckram, "hills", "probe", triangles, args)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--meshes", nargs="*", choices=SURFACES, default=SURFACES)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    parser.add_argument("--sizes", nargs="*", type=int, default=[10_000, 1_000_000])
    parser.add_argument("--ticks", type=int, default=10_000)
    parser.add_argument("--thickness", type=float, default=0.0005)
    args = parser.parse_args()

    sys.path.insert(0, str(args.build / "python"))
    import buckram  # Only here, since the arguments say which build's.

    runs = list(drag_all(buckram, args))
    faults = [
        f"the {run['tool']} came within {run['least_gap']:.3f} thicknesses of the {run['mesh']}"
        for run in runs
        if run["least_gap"] < 0.98
    ]
    faults += [f"ticks of the {run['tool']} allocated memory" for run in runs if run["allocations"]]
    print(json.dumps({"scene": "haptics", "runs": runs, "faults": faults}))


if __name__ == "__main__":
    main()
