"""What calling from Python adds to a step: the clock around the call, over the library's total.

Usage: PYTHONPATH=build/python build-venv/bin/python bench/python_overhead.py STEP_FOLDER
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import buckram


def report(name: str, step: Callable[[], buckram.Hits | buckram.Resolution], repeats: int) -> None:
    result = step()  # The first step allocates.
    totals, extras = [], []
    for _ in range(repeats):
        began = time.perf_counter()
        result = step()
        wall = time.perf_counter() - began
        totals.append(result.seconds["total"])
        extras.append(wall - totals[-1])
    total, extra = statistics.median(totals), statistics.median(extras)
    print(f"{name:22}{1e3 * total:10.1f} ms{1e3 * extra:10.2f} ms{extra / total:10.2%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", type=Path, help="a folder with t0.ply and t1.ply")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--repeats", type=int, default=21)
    parser.add_argument("--resolve-repeats", type=int, default=3)
    args = parser.parse_args()

    x0, x1 = (buckram.read_mesh(args.step / name) for name in ("t0.ply", "t1.ply"))
    scene = buckram.Scene(x0, backend="cpu", threads=args.threads)
    print(f"{f'threads: {scene.device.threads}':22}{'library':>13}{'Python adds':>13}")
    report("detect", lambda: scene.detect(x0, x1), args.repeats)
    report("detect, with contacts", lambda: scene.detect(x0, x1, contacts=True), args.repeats)
    report("resolve", lambda: scene.resolve(x0, x1), args.resolve_repeats)


if __name__ == "__main__":
    main()
