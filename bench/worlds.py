"""Many worlds in one scene, beside the same worlds as scenes of their own.

Usage: worlds.py BUILD alike|mixed [OPTIONS]

It prints one JSON object. To count a device's launches, run it with --steps under a profiler.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SETTINGS: dict[str, Any] = {"thickness": 0.004, "friction": 0.3}


def _sheet(cells: int, width: float, height: float) -> tuple[Array, Array]:
    ticks = np.linspace(-width / 2, width / 2, cells + 1)
    x, y = np.meshgrid(ticks, ticks)
    corners = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    faces = (corners + np.array([0, 1, cells + 1, 1, cells + 2, cells + 1])).reshape(-1, 3)
    return np.column_stack([x.ravel(), y.ravel(), np.full(x.size, height)]), faces


@dataclass(frozen=True)
class Worlds:
    """Two sheets, shaken between a floor and a press. With 22 cells, that is 2,000 triangles."""

    x0: Array
    x1: Array
    faces: Array
    pinned: Array

    @staticmethod
    def generate(count: int, mixed: bool, cells: int = 22) -> "Worlds":
        """Mixed ones differ in scale and violence, and in every eighth the press shuts."""
        parts = [
            _sheet(cells, 1, 0.01),
            _sheet(cells, 0.9, 0.03),
            _sheet(4, 2, 0),
            _sheet(4, 0.1, 0.2),
        ]
        firsts = np.cumsum([0, *(len(x) for x, _ in parts)])
        rest = np.concatenate([x for x, _ in parts])
        x0, x1 = np.tile(rest, (2, count, 1, 1))
        cloth = slice(firsts[2])
        for k in range(count):
            random = np.random.default_rng(k)
            violence = 10 ** random.uniform(-1, 0.3) if mixed else 0.5
            waves = np.sin(rest[cloth] @ random.normal(0, 5, (3, 3)) + random.uniform(0, 7, 3))
            x0[k, cloth, 2] += 0.004 * waves[:, 0]
            noise = random.normal(0, 0.008, waves.shape)
            x1[k, cloth] = x0[k, cloth] + violence * (0.02 * waves + noise)
            if mixed and k % 8 == 5:
                x1[k, firsts[3] :, 2] = -0.01
            if mixed and k % 2 == 0:
                scale, shift = 10 ** random.uniform(0, 6), random.normal(0, 10, 3)
                x0[k], x1[k] = (x0[k] + shift) * scale, (x1[k] + shift) * scale
        faces = np.concatenate([f + first for (_, f), first in zip(parts, firsts, strict=False)])
        return Worlds(x0, x1, faces, np.arange(firsts[2], firsts[4]))

    def scene(self, world: int | None, **options: Any) -> Any:
        """Of one world, or of all."""
        import buckram  # Only here, since `main` says which build's.

        if world is None:
            options["worlds"] = len(self.x0)
        x0 = self.x0 if world is None else self.x0[world]
        return buckram.Scene(x0, self.faces, pinned=self.pinned, **options)

    def step(self, scene: Any, world: int | None, call: str) -> Any:
        x0, x1 = (self.x0, self.x1) if world is None else (self.x0[world], self.x1[world])
        return scene.detect(x0, x1) if call == "detect" else scene.resolve(x0, x1, **SETTINGS)


def contents(value: Any) -> Any:
    """All of a result but its times, in a form that compares by bytes."""
    if is_dataclass(value):
        return [contents(getattr(value, f.name)) for f in fields(value) if f.name != "seconds"]
    if isinstance(value, tuple):
        return [contents(part) for part in value]
    return (value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare(worlds: Worlds, repeats: int, **options: Any) -> dict[str, Any]:
    whole = worlds.scene(None, **options)
    parts = [worlds.scene(k, **options) for k in range(len(worlds.x0))]
    report: dict[str, Any] = {"worlds": len(parts), "triangles": len(worlds.faces)}
    report |= {"backend": whole.device.backend, "threads": whole.device.threads, "faults": []}
    for call in "detect", "resolve":

        def together(call: str = call) -> Any:
            return worlds.step(whole, None, call)

        def alone(call: str = call) -> list[Any]:
            return [worlds.step(part, k, call) for k, part in enumerate(parts)]

        pairs = zip(together().worlds, alone(), strict=True)
        differing = [k for k, (a, b) in enumerate(pairs) if contents(a) != contents(b)]
        times = np.min([(_seconds(together), _seconds(alone)) for _ in range(repeats)], axis=0)
        report[call] = {"together": times[0], "alone": times[1]}
        report["faults"] += [f"{call} gives world {k} other bytes than alone" for k in differing]
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("kind", choices=["alike", "mixed"], help=Worlds.generate.__doc__)
    parser.add_argument("--worlds", type=int, default=256)
    parser.add_argument("--backend", choices=["cpu", "opencl"], default="cpu")
    parser.add_argument("--device", type=int)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--steps", type=int, help="only take so many steps of --call")
    parser.add_argument("--call", choices=["detect", "resolve"], default="resolve")
    parser.add_argument("--alone", type=int, metavar="K", help="with --steps: of this world alone")
    args = parser.parse_args()

    sys.path.insert(0, str(args.build / "python"))
    worlds = Worlds.generate(args.worlds, args.kind == "mixed")
    options = {"backend": args.backend, "device": args.device, "threads": args.threads}
    if args.steps is None:
        print(json.dumps({"scene": args.kind, **compare(worlds, args.repeats, **options)}))
        return
    scene = worlds.scene(args.alone, **options)
    for _ in range(args.steps):
        worlds.step(scene, args.alone, args.call)


if __name__ == "__main__":
    main()
