"""What the scripts that run another simulator share: the scene, the clock and the output.

Each is run as `SCRIPT RUN OUT.npy SETTINGS`. RUN is Buckram's run of simulators.json, whose first
frame gives the mesh and whose length is matched. SETTINGS is a JSON object.
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from formats import Mesh, read_ply
from recording import read_recording

SCENE = Path(__file__).with_name("simulators.json")


@dataclass(frozen=True)
class Job:
    cloth: Mesh
    pins: list[int]
    material: dict[str, Any]
    """The sheet's keys in the scene."""
    ball_centre: list[float]
    ball_radius: float
    """Of a true sphere, the peers' cheapest obstacle. Buckram's mesh lies just inside it."""
    gravity: list[float]
    frames: int
    frame_seconds: float
    settings: dict[str, Any]
    output: Path


def read_job() -> Job:
    run, output, settings = sys.argv[1:]
    scene, recording = json.loads(SCENE.read_text()), read_recording(Path(run))
    sheet, ball = scene["objects"]
    start, is_cloth = read_ply(recording.frames[0]), ~recording.is_obstacle
    return Job(
        Mesh(start.positions[is_cloth], start.triangles[is_cloth[start.triangles[:, 0]]]),
        np.flatnonzero(recording.is_prescribed & is_cloth).tolist(),
        sheet,
        ball["translate"],
        ball["shape"]["radius"],
        scene["gravity"],
        max(recording.frames),
        1 / scene["frame_rate"],
        json.loads(settings),
        Path(output),
    )


def play(job: Job, advance: Callable[[], NDArray[np.float64]], **facts: object) -> None:
    """Times each frame, which `advance` computes and returns, and prints a line of JSON."""
    frames, seconds = [], []
    for _ in range(job.frames):
        began = time.perf_counter()
        frames.append(advance().astype(np.float64))
        seconds.append(time.perf_counter() - began)
    np.save(job.output, np.array(frames))
    print(json.dumps({**facts, "frame_seconds": seconds}))
