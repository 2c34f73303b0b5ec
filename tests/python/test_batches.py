"""The guide's batch of garments, on a cluster of this machine that loses a worker."""

import importlib
import os
import pickle
import signal

import buckram
from samples import CPU, ROOT, contents, sheet


def batch(example, folder):
    """The last garment's file is gone before any worker sees it."""
    yield from example.skirts(4, frames=3)
    buckram.write_mesh(folder / "flag.obj", *sheet(4))
    flag = {"kind": "cloth", "mesh": folder / "flag.obj", "pin": [0, 12]}
    simulation = buckram.Simulation({"frames": 4, "objects": [flag]}, **CPU)
    (folder / "flag.obj").unlink()
    yield "flag", simulation


def test_a_killed_worker_changes_no_byte(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    example = importlib.import_module("garments")
    attempts = tmp_path / "attempts"

    def advance_or_die(name, state, count):
        answer = importlib.import_module("garments").advance(name, state, count)
        if name == "skirt-1" and pickle.loads(state).frame.index > 0:
            with attempts.open("a") as file:
                print(os.getpid(), file=file)
            if len(attempts.read_text().split()) == 1:
                os.kill(os.getpid(), signal.SIGKILL)
        return answer

    monkeypatch.setattr(example, "advance", advance_or_die)
    cluster = {"n_workers": 2, "threads_per_worker": 1, "local_directory": tmp_path}
    with example.Client(host="127.0.0.1", dashboard_address=None, **cluster) as client:
        found = list(example.run(client, batch(example, tmp_path), frames_per_task=2))

    assert len(set(attempts.read_text().split())) == 2
    assert len(found) == 4 * 3 + 4
    assert {(name, index): contents(mesh.positions) for name, index, mesh in found} == {
        (name, frame.index): contents(frame.positions)
        for name, simulation in batch(example, tmp_path)
        for frame in simulation
    }
