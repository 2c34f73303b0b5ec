"""The classic tasks beside FCL: collision and distance of rigid meshes, and which bodies meet.

Usage: classic.py BUILD SCENE [OPTIONS]

It prints one JSON object. Times are CPU time on one thread, the least of several interleaved runs.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Report = dict[str, Any]

MESH_FILES = {
    "spot": "meshes/spot.obj",
    "teapot": "meshes/teapot.obj",
    "body": "garment/body.obj",
    "armadillo": "scenes/armadillo-rollers/t0.ply",
}
GENERATED_MESHES = ["knot", "tori"]
PACKINGS = {"sparse": 0.02, "dense": 0.3}
"""The bodies' volume, over that of their room."""
TOLERANCE = 1e-5
"""Answers agree if moving a shape by this explains the difference. Shapes are about 1 in size."""

PRECISIONS, SPLITS = ["float", "double"], ["mean", "median"]
SETTINGS = {
    "collide": [PRECISIONS, ["OBB", "OBBRSS", "kIOS", "RSS"], SPLITS],
    "distance": [PRECISIONS, ["RSS", "OBBRSS", "kIOS"], SPLITS],
    "bodies": [PRECISIONS, ["array", "tree", "SSaP", "SaP"], ["libccd", "own"], ["tight", "loose"]],
}
"""The choices for each of fcl_peer's arguments."""


def scene_names(shared: Path) -> list[str]:
    present = [name for name, file in MESH_FILES.items() if (shared / file).exists()]
    return [*present, *GENERATED_MESHES, *PACKINGS]


def _listed(values: ArrayLike) -> Array:
    """As fcl_peer reads a list: its length first."""
    return np.append(float(np.size(values)), values)


@dataclass(frozen=True)
class Peer:
    program: Path
    scratch: Path
    task: str

    def give(self, *parts: ArrayLike) -> None:
        np.hstack(parts).tofile(self.scratch / "in")

    def run(self, setting: Sequence[str], limit: float | None = None) -> tuple[Report, Array]:
        files = self.scratch / "in", self.scratch / "out"
        command = [str(self.program), *map(str, files), setting[0], self.task, *setting[1:]]
        done = subprocess.run(command, stdout=subprocess.PIPE, timeout=limit, check=True)
        return json.loads(done.stdout), np.fromfile(files[1])

    def tune(self, count_wrong: Callable[[Array], int]) -> list[Report]:
        """Varies one argument at a time. The best comes first: the fastest with right answers."""
        tried: dict[tuple[str, ...], Report] = {}
        best, limit = tuple(choices[0] for choices in SETTINGS[self.task]), None
        for place, choices in enumerate(SETTINGS[self.task]):
            for setting in [(*best[:place], choice, *best[place + 1 :]) for choice in choices]:
                if setting in tried:
                    continue
                began = time.monotonic()
                try:
                    report, answers = self.run(setting, limit)
                except subprocess.TimeoutExpired:
                    continue
                limit = limit or 1 + 4 * (time.monotonic() - began)
                tried[setting] = report | {"setting": setting, "wrong": count_wrong(answers)}
            ranked = sorted(tried.values(), key=lambda run: (run["wrong"] > 0, run["seconds"]))
            best = ranked[0]["setting"]
        return ranked


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    began = time.process_time()
    result = work()
    return time.process_time() - began, result


def race(
    peer: Peer, own: Callable[[], Any], count_wrong: Callable[[Any, Array], int], repeats: int
) -> Report:
    """`count_wrong` takes Buckram's answers and FCL's."""
    answers = own()
    tried = peer.tune(lambda theirs: count_wrong(answers, theirs))
    best = tried[0]
    times = [(_timed(own)[0], peer.run(best["setting"])[0]["seconds"]) for _ in range(repeats)]
    seconds, peer_seconds = np.min(times, axis=0)
    return {"seconds": seconds, "fcl": best | {"seconds": peer_seconds}, "tried": tried}


def _units(random: np.random.Generator, count: int, width: int) -> Array:
    rows = random.normal(size=(count, width))
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def _rotations(quaternions: Array) -> Any:
    from scipy.spatial.transform import Rotation  # Only here, since run.py needs no SciPy.

    return Rotation.from_quat(quaternions)


# ---- Two rigid meshes --------------------------------------------------------------------------


def _tube(centres: Array, radius: float, sides: int) -> tuple[Array, Array]:
    """Around a closed curve that is nowhere vertical."""
    along = np.roll(centres, -1, 0) - np.roll(centres, 1, 0)
    across = np.cross(along, [0, 0, 1])
    frame = np.stack([across, np.cross(across, along)], 1)
    frame /= np.linalg.norm(frame, axis=2, keepdims=True)
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    x = centres[:, None] + radius * np.column_stack([np.cos(angles), np.sin(angles)]) @ frame
    a = np.arange(len(centres) * sides).reshape(-1, sides)
    b, c, d = np.roll(a, -1, 0), np.roll(a, -1, (0, 1)), np.roll(a, -1, 1)
    return x.reshape(-1, 3), np.stack([a, b, c, a, c, d], 2).reshape(-1, 3)


def _largest_piece(x: Array, faces: Array) -> tuple[Array, Array]:
    from scipy.sparse import coo_matrix, csgraph

    edges = faces.ravel(), np.roll(faces, 1, 1).ravel()
    _, pieces = csgraph.connected_components(coo_matrix((np.ones(faces.size), edges)))
    kept = faces[pieces[faces[:, 0]] == np.bincount(pieces).argmax()]
    used, renumbered = np.unique(kept, return_inverse=True)
    return x[used], renumbered.reshape(-1, 3)


def _mesh(buckram: Any, name: str, shared: Path) -> tuple[Array, Array]:
    """Centred, and 1 in size."""
    if name == "tori":
        t = np.linspace(0, 2 * np.pi, 160, endpoint=False)
        x, faces = _tube(np.column_stack([np.cos(t), np.sin(t), 0 * t]), 0.4, 64)
    elif name == "knot":
        t = np.linspace(0, 2 * np.pi, 1000, endpoint=False)
        flat = (2 + np.cos(3 * t)) * np.exp(2j * t)
        x, faces = _tube(np.column_stack([flat.real, flat.imag, np.sin(3 * t)]), 0.45, 50)
    else:
        mesh = buckram.read_mesh(shared / MESH_FILES[name])
        x, faces = mesh.positions.astype(np.float64), mesh.faces
        if name == "armadillo":
            x, faces = _largest_piece(x, faces)
    return (x - (x.min(0) + x.max(0)) / 2) / np.ptp(x, axis=0).max(), faces


def _pose_sets(
    collide: Callable[[Array], Array], count: int, *, interlocked: bool
) -> dict[str, Array]:
    """The second mesh slides along a random line, on which bisection finds where it touches."""
    random = np.random.default_rng(1)
    directions, first = _units(random, count, 3), _rotations(_units(random, count, 4))
    turns, origin = _units(random, count, 4), np.zeros(3)
    if interlocked:
        turns, origin = 0.1 * turns + [1, 0, 0, 1], np.array([1 / 2.8, 0, 0])

    def poses(lengths: Array) -> Array:
        shifts = first.apply(origin + lengths[:, None] * directions)
        second = first * _rotations(turns)
        rows = np.hstack([0 * shifts, first.as_quat(), shifts, second.as_quat()])
        return rows.reshape(count, 2, 7)

    low, high = np.zeros(count), np.full(count, 0.3 if interlocked else 1.5)
    for _ in range(9):
        middle = (low + high) / 2
        is_inner = collide(poses(middle)) != interlocked
        low, high = np.where(is_inner, middle, low), np.where(is_inner, high, middle)
    in_ball = np.cbrt(2 * np.mean(low**3) * random.random(count))
    near = (low + high) / 2 + random.uniform(-0.003, 0.003, count)
    return {"random": poses(in_ball), "near": poses(near)}


def compare_meshes(buckram: Any, args: argparse.Namespace, scratch: Path) -> Iterator[Report]:
    x, faces = _mesh(buckram, args.scene, args.shared)
    mesh = _listed(x), _listed(faces)

    def peer_of(task: str, poses: Array) -> Peer:
        peer = Peer(args.build / "bench/fcl_peer", scratch, task)
        peer.give(*mesh, *mesh, _listed(poses))
        return peer

    def collide(poses: Array) -> Array:
        return peer_of("collide", poses).run(["float", "OBB", "mean"])[1]

    both = np.vstack([x, x]), np.vstack([faces, faces + len(x)])
    options = {"objects": np.repeat([0, 1], len(x)), "backend": "cpu", "threads": 1}
    scene = buckram.Scene(*both, **options)

    def collisions(poses: Array) -> Array:
        return np.asarray(scene.rigid_collisions(poses)[:, 0])

    def distances(poses: Array) -> Array:
        return np.asarray(scene.rigid_distances(poses).distances[:, 0])

    # A scene builds its trees in its first query.
    apart = np.array([[[0, 0, 0, 0, 0, 0, 1], [2, 0, 0, 0, 0, 0, 1]]])
    setup, _ = _timed(lambda: buckram.Scene(*both, **options).rigid_collisions(apart))

    def compare(task: str, poses: Array) -> Report:
        ask = collisions if task == "collide" else distances

        def count_wrong(own: Array, theirs: Array) -> int:
            if task == "distance":
                return int((~(abs(own - theirs) <= TOLERANCE)).sum())
            disputed = poses[own != theirs]
            if not len(disputed):
                return 0
            # A grazing contact is one that a nudge makes or breaks.
            nudges = np.zeros((6, 1, 2, 7))
            nudges[:, 0, 1, :3] = TOLERANCE * np.vstack([np.eye(3), -np.eye(3)])
            nudged = collisions((disputed + nudges).reshape(-1, 2, 7)).reshape(6, -1)
            return int((nudged != theirs[own != theirs]).all(0).sum())

        report = race(peer_of(task, poses), lambda: ask(poses), count_wrong, args.repeats)
        size = {"triangles": len(faces), "queries": len(poses), "hits": collisions(poses).mean()}
        return {"task": task, "setup": setup, **size, **report}

    for name, poses in _pose_sets(collide, args.poses, interlocked=args.scene == "tori").items():
        if "collide" in args.tasks:
            yield {"poses": name, **compare("collide", poses)}
        if "distance" in args.tasks:
            yield {"poses": name, **compare("distance", poses[: args.poses // 2])}


# ---- Moving convex bodies ----------------------------------------------------------------------


def _bodies(count: int, frames: int, packing: float) -> tuple[list[Array], list[Array], Array]:
    """Points, FCL's faces, and poses. A third are boxes; the bodies spin, and bounce off walls."""
    from scipy.spatial import ConvexHull

    random = np.random.default_rng(1)
    corners = np.array(list(itertools.product([-0.7, 0.7], repeat=3)))
    shapes, faces, volume = [], [], 0.0
    for k in range(count):
        unit = _units(random, int(random.integers(8, 65)), 3) if k % 3 else corners
        shapes.append(unit * random.uniform(0.4, 1, 3) * 4 ** random.uniform(-1, 0))
        hull = ConvexHull(shapes[-1])
        volume += hull.volume
        faces.append(np.insert(hull.simplices, 0, 3, axis=1) if k % 3 else np.empty(0))
    side, times = np.cbrt(volume / packing), np.arange(frames)[:, None, None]
    places = random.uniform(0, 2 * side, (count, 3)) + times * random.normal(0, 0.03, (count, 3))
    turns = _units(random, count, 4) + times * random.normal(0, 0.02, (count, 4))
    turns /= np.linalg.norm(turns, axis=2, keepdims=True)
    return shapes, faces, np.concatenate([abs(places % (2 * side) - side), turns], 2)


def compare_bodies(buckram: Any, args: argparse.Namespace, scratch: Path) -> Iterator[Report]:
    shapes, faces, poses = _bodies(args.bodies, args.frames, PACKINGS[args.scene])
    peer = Peer(args.build / "bench/fcl_peer", scratch, "bodies")
    lists = [_listed(part) for shape in zip(shapes, faces, strict=True) for part in shape]
    peer.give(len(shapes), *lists, _listed(poses))
    setup, bodies = _timed(lambda: buckram.ConvexSet(shapes, backend="cpu", threads=1))

    def count_wrong(own: list[Array], theirs: Array) -> int:
        rows, wrong = np.sort(theirs.reshape(-1, 2).astype(np.int64)), 0
        frames = np.split(rows, np.flatnonzero(rows[:, 0] < 0) + 1)[:-1]
        for at, mine, other in zip(poses, own, frames, strict=True):
            keys = np.setxor1d(mine @ [len(shapes), 1], other[:-1] @ [len(shapes), 1])
            if keys.size:
                used, pairs = np.unique(np.divmod(keys, len(shapes)), return_inverse=True)
                asked = [shapes[k] for k in used], pairs.reshape(2, -1).T
                gaps = buckram.convex_distances(*asked, poses=at[used], backend="cpu").distances
                wrong += int((abs(gaps) > TOLERANCE).sum())
        return wrong

    report = race(peer, lambda: [bodies.pairs(at) for at in poses], count_wrong, args.repeats)
    size = {"bodies": len(shapes), "queries": len(poses), "pairs": len(bodies.pairs(poses[-1]))}
    yield {"task": "bodies", "setup": setup, **size, **report}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("scene", choices=[*MESH_FILES, *GENERATED_MESHES, *PACKINGS])
    parser.add_argument("--shared", type=Path, default=Path(__file__).parents[2] / "shared")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--tasks", nargs="+", default=["collide", "distance"], help="of meshes")
    parser.add_argument("--poses", type=int, default=2000, help="distances take half as many")
    parser.add_argument("--bodies", type=int, default=10_000)
    parser.add_argument("--frames", type=int, default=20)
    args = parser.parse_args()

    sys.path.insert(0, str(args.build / "python"))
    import buckram  # Only here, since the arguments say which build's.

    warnings.filterwarnings(
        "ignore", ".* vertices coincide", buckram.BuckramWarning
    )  # The teapot's.
    compare = compare_bodies if args.scene in PACKINGS else compare_meshes
    with tempfile.TemporaryDirectory(dir=args.build) as scratch:
        runs = list(compare(buckram, args, Path(scratch)))
    faults = [
        f"no setting of FCL gives Buckram's answers in the task {run['task']}"
        for run in runs
        if run["fcl"]["wrong"]
    ]
    print(json.dumps({"scene": args.scene, "runs": runs, "faults": faults}))


if __name__ == "__main__":
    main()
