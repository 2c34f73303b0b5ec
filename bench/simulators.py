"""Runs one cloth scene, simulators.json, with Buckram, Newton and MuJoCo, and judges the frames."""

import json
import tempfile
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from formats import BenchError, Mesh, read_ply
from peer_job import SCENE
from programs import Programs, Report
from recording import Recording, read_recording

PICTURES, PICTURE_SIZE, PICTURE_VIEW = 5, [260, 240], [30.0, 12.0]


@dataclass(frozen=True)
class Peer:
    name: str
    script: str
    method: str
    settings: dict[str, float | str]


# Newton's settings are the fastest of those tried that left no intersection; with fewer iterations
# its cloth stretches further. MuJoCo takes Buckram's steps, since longer ones damp the fall, and
# its conjugate gradients are twice as fast here as its Newton solver.
PEERS = (
    Peer(
        "Newton",
        "peer_newton.py",
        "SolverVBD with self-contact, in floats, on the one thread that Warp's CPU device has",
        {"substeps": 16, "iterations": 5, "gap": 0.008, "contact_stiffness": 1000},
    ),
    Peer(
        "MuJoCo",
        "peer_mujoco.py",
        'a flex with ipc="true" under the discrete integrator, with a thread for each core',
        {"substeps": 4, "solver": "CG", "iterations": 100, "tolerance": 1e-4},
    ),
)


def judge(programs: Programs, start: Mesh, frames: list[Mesh], free: NDArray[np.bool_]) -> Report:
    """Besides the intersections, what shows whether two simulators have done the same job."""
    ends = start.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)

    def lengths(mesh: Mesh) -> NDArray[np.float64]:
        return np.asarray(np.linalg.norm(np.subtract(*mesh.positions[ends.T]), axis=1))

    return {
        "triangles": len(start.triangles),
        "intersections": [programs.intersections(frame) for frame in frames],
        "largest_stretch": max(float((lengths(frame) / lengths(start)).max()) for frame in frames),
        "drop": float((start.positions - frames[-1].positions)[free, 1].mean()),
    }


def _run_buckram(programs: Programs, folder: Path, *options: str) -> tuple[Report, list[Mesh]]:
    reports = programs.simulate(str(SCENE), folder, ["--backend=cpu", "--overwrite", *options])
    steps, threads = sum(report["steps"] for report in reports), reports[0]["threads"]
    return {
        "program": f"Buckram, {threads} thread{'s' * (threads > 1)}",
        "method": f"the default response, which chose {steps / len(reports):.3g} steps a frame",
        "frame_seconds": [report["seconds"]["total"] for report in reports],
    }, [read_ply(path) for path in list(read_recording(folder).frames.values())[1:]]


def _run_peer(
    programs: Programs, python: Path, peer: Peer, folder: Path, start: Mesh
) -> tuple[Report, list[Mesh]]:
    output = folder / "peer.npy"
    report = programs.peer(python, peer.script, folder, output, json.dumps(peer.settings))
    cloth = np.load(output)
    if not np.isfinite(cloth).all():
        raise BenchError(f"{peer.name} diverged")
    notes = [peer.method, ", ".join(f"{key} {value}" for key, value in peer.settings.items())]
    if warnings := report.get("warnings"):
        notes.append(f"{len(warnings)} warnings, the first: {warnings[0]}")
    ball = start.positions[cloth.shape[1] :]
    named = {"program": f"{peer.name} {report['version']}", "method": "; ".join(notes)}
    return report | named, [Mesh(np.concatenate([x, ball]), start.triangles) for x in cloth]


def _draw(films: dict[str, list[Mesh]], recording: Recording, path: Path) -> None:
    # Only here, since a GPU machine may have nothing but NumPy.
    from PIL import Image, ImageDraw

    from render import picture, subject_of

    (width, height), count = PICTURE_SIZE, len(recording.frames) - 1
    shown = sorted({-(-count * k // PICTURES) for k in range(1, PICTURES + 1)})
    subject = subject_of([film[n - 1] for film in films.values() for n in shown], recording, "all")
    sheet = Image.new("RGB", (width * len(shown), height * len(films)), "white")
    for row, (name, film) in enumerate(films.items()):
        for column, frame in enumerate(shown):
            tile = picture(film[frame - 1], recording, subject, PICTURE_SIZE, PICTURE_VIEW, [])
            ImageDraw.Draw(tile).text((6, 4), f"{name.split(',')[0]}, frame {frame}", fill="black")
            sheet.paste(tile, (column * width, row * height))
    sheet.save(path, optimize=True)


def compare_simulators(
    programs: Programs, python: Path, options: list[str], picture_path: Path
) -> Report:
    """`python` has the peers. `options` are for `buckram simulate`, whose run they then match."""
    with tempfile.TemporaryDirectory(dir=programs.build) as temporary:
        folder = Path(temporary)
        runs = [_run_buckram(programs, folder, *options, *more) for more in ([], ["--threads=1"])]
        own = len(runs)
        recording = read_recording(folder)
        start = read_ply(recording.frames[0])
        runs += [_run_peer(programs, python, peer, folder, start) for peer in PEERS]
    if find_spec("PIL"):
        _draw({run["program"]: film for run, film in runs[own - 1 :]}, recording, picture_path)
    judged = [run | judge(programs, start, film, ~recording.is_obstacle) for run, film in runs]
    faults = [
        f"{run['program']} leaves {sum(run['intersections'])} intersections"
        for run in judged[:own]
        if any(run["intersections"])
    ]
    return {"scene": SCENE.stem, "runs": judged, "faults": faults}
