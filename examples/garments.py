"""Simulates many garments on Dask's distributed scheduler, and writes their frames.

Usage: python garments.py FOLDER [SCENE...] [--scheduler ADDRESS]
"""

import argparse
import pickle
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from distributed import Client, as_completed

import buckram

Garment = tuple[str, buckram.Simulation]


def advance(name: str, state: bytes, count: int) -> tuple[str, list[buckram.Mesh], int, bytes]:
    """On a worker. A task may run twice, so it takes bytes, which no run can change."""
    with pickle.loads(state) as simulation:
        first = simulation.frame.index + 1
        frames = islice(simulation, count)
        meshes = [buckram.Mesh(f.positions, simulation.faces, simulation.edges) for f in frames]
        is_done = simulation.frame.index >= simulation.last_frame
        return name, meshes, first, b"" if is_done else pickle.dumps(simulation)


def run(
    client: Client, garments: Iterable[Garment], frames_per_task: int = 10
) -> Iterator[tuple[str, int, buckram.Mesh]]:
    """Yields the frames as they arrive. A worker that dies loses only the tasks that it held."""
    waiting = ((name, pickle.dumps(simulation)) for name, simulation in garments)
    tasks = as_completed(with_results=True)

    def submit(states: Iterable[tuple[str, bytes]]) -> None:
        for name, state in states:
            tasks.add(client.submit(advance, name, state, frames_per_task, pure=False))

    # Two garments for each thread keep the workers busy; the others are not yet in memory.
    client.wait_for_workers(1)
    submit(islice(waiting, 2 * sum(client.nthreads().values())))
    for _, (name, meshes, first, state) in tasks:
        submit([(name, state)] if state else islice(waiting, 1))
        for index, mesh in enumerate(meshes, first):
            yield name, index, mesh


def skirts(count: int, frames: int = 30) -> Iterator[Garment]:
    """Skirts of several lengths, which hang from a turning waist over a leg."""
    for k in range(count):
        length = 0.3 + 0.05 * k
        cone = {"type": "funnel", "top_radius": 0.12, "bottom_radius": 0.3, "height": length}
        leg = {"type": "cylinder", "radius": 0.1, "height": 1.5, "grid": [12, 2]}
        objects = [
            {"kind": "cloth", "shape": cone, "pin": "top", "motion": {"spin": 90}},
            {"kind": "obstacle", "shape": leg},
        ]
        scene = {"frames": frames, "resolution": 12, "objects": objects}
        yield f"skirt-{k}", buckram.Simulation(scene, threads=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("scenes", type=Path, nargs="*", help="scene files; else eight skirts")
    parser.add_argument("--scheduler", help="its address; else workers start on this machine")
    given = parser.parse_args()
    if len({path.stem for path in given.scenes}) < len(given.scenes):
        parser.error("two scenes have the same name, and would share a folder")
    # Dask gives each core a task, so each simulation takes one thread.
    garments = ((path.stem, buckram.Simulation(path, threads=1)) for path in given.scenes)
    local = {} if given.scheduler else {"host": "127.0.0.1", "dashboard_address": None}
    with Client(given.scheduler, **local) as client:
        for name, index, mesh in run(client, garments if given.scenes else skirts(8)):
            (given.folder / name).mkdir(parents=True, exist_ok=True)
            buckram.write_mesh(given.folder / name / f"frame_{index:04}.ply", mesh)


if __name__ == "__main__":
    main()
