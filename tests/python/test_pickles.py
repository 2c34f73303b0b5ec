"""A pickle or a copy goes on with the bytes of its original, anywhere and in later releases."""

import copy
import dataclasses
import inspect
import json
import os
import pickle
import pickletools
import shutil
import struct
import subprocess
import sys
import threading

import numpy as np
import pytest

import buckram
from buckram import _pickles, _source
from samples import CPU, FACES, FLOOR, ROOT, X0, X1, contents, scene, sheet, swapping_sheets

COPIERS = [copy.copy, copy.deepcopy, lambda subject: pickle.loads(pickle.dumps(subject))]
SHEETS = swapping_sheets(5)
WARM = {"thickness": 0.004, "friction": 0.3, "warm_start": True}


def warm_scene(**options):
    subject = scene(SHEETS[0], SHEETS[2], **options)
    subject.resolve(*SHEETS[:2], **WARM)
    return subject


def field():
    return buckram.DistanceField(X0, FACES, tolerance=0.1, band=0.2, signed=False, **CPU)


def convex_set():
    return buckram.ConvexSet([X0, X1, X0 + 9, X0], radii=[0, 0, 20, 0], **CPU)


def next_of(subject):
    """What a scene, a field, a set or a simulation does next."""
    if isinstance(subject, buckram.ConvexSet):
        return subject.distances(subject.pairs())
    if isinstance(subject, buckram.Scene):
        return [subject.resolve(*SHEETS[:2], **WARM) for _ in range(2)]
    if isinstance(subject, buckram.DistanceField):
        return subject.sample(SHEETS[0]), subject.cells
    return subject.frame, subject.objects, subject.advance(), subject.advance()


def write_scene(folder):
    """Names files in every way that there is."""
    (folder / "parts/lift").mkdir(parents=True)
    (folder / "scenes").mkdir()
    cloth, faces = sheet(3)
    cloth = cloth[:, [0, 2, 1]] + [0, 0.01, 0]
    floor = FLOOR[0][:, [0, 2, 1]]
    buckram.write_mesh(folder / "parts/cloth.obj", cloth, faces)
    buckram.write_mesh(folder / "scenes/cloth.obj", 0.9 * cloth, faces)
    buckram.write_mesh(folder / "parts/start.ply", 1.1 * cloth, faces)
    buckram.write_mesh(folder / "parts/cached.ply", floor, FACES)
    for k in (2, 10):
        buckram.write_mesh(folder / f"parts/lift/{k}.ply", floor - [0, 0.01 / k, 0], FACES)
    poses = np.array([floor - [0, 1, 0], floor - [0, 2, 0]], "<f4")
    header = struct.pack("<12siiffi", b"POINTCACHE2", 1, 3, 0, 1, 2)
    (folder / "parts/cached.pc2").write_bytes(header + poses.tobytes())
    objects = [
        {
            "name": "cloth.obj",
            "kind": "cloth",
            "mesh": str(folder / "parts/cloth.obj"),
            "rest": "cloth.obj",
            "start": "..\\parts\\start.ply",
        },
        {"kind": "obstacle", "sequence": "../parts/lift/"},
        {"kind": "obstacle", "sequence": "./../parts/cached.pc2"},
        {"kind": "obstacle", "sequence": ["../parts/lift/10.ply"], "translate": [0, -3, 0]},
    ]
    text = json.dumps({"objects": objects, "wind": [0.5, "zero", 0]}).replace('"zero"', "-0")
    (folder / "scenes/scene.json").write_text(text, "utf-16")
    return folder / "scenes/scene.json"


def running(path):
    simulation = buckram.Simulation(path, **CPU)
    simulation.drag(4, [0.5, 0.3, 0.5])
    simulation.advance()
    return simulation


def results():
    """One of each kind."""
    subject = scene(objects=[0, 0, 0, 1])
    simulation = buckram.Simulation("drape", resolution=3, **CPU)
    hits = subject.detect(X0, X1, contacts=True, safe_times=True)
    return [
        hits,
        hits.contacts,
        subject.resolve(X0, X1, velocities=True, contacts=True, path=True),
        subject.device,
        subject.closest_points(X0, X1),
        subject.proximity(X0, 2),
        subject.object_distances(X0),
        subject.intersections(X0),
        subject.untangle(X0),
        subject.dent(X0),
        subject.move_proxy(np.zeros((2, 7)), 1, [0, 0, 0], thickness=0.01),
        next(subject.repair([X0])),
        field().sample(X1),
        buckram.ccd("vertex_face", X0, X1, **CPU),
        buckram.convex_distances([X0, X1], **CPU),
        buckram.Mesh(X0, FACES),
        buckram.UsdMesh(X0[None], FACES, None, 24.0),
        simulation.advance(),
        simulation.objects[0],
        subject.barrier(X0, 2, start=X1),
        subject.friction(X0, 1.1 * X0, 2, friction=0.5),
    ]


@pytest.mark.parametrize("copier", COPIERS)
def test_every_result_is_copied(copier):
    found = results()
    public = (getattr(buckram, name) for name in buckram.__all__)
    owners = {buckram.Scene, buckram.DistanceField, buckram.Simulation, buckram.BuckramWarning}
    owners.add(buckram.ConvexSet)
    assert {type(result) for result in found} == set(filter(inspect.isclass, public)) - owners
    assert contents([copier(result) for result in found]) == contents(found)


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_goes_on_alone(copier, tmp_path):
    for subject in (warm_scene(), field(), convex_set(), running(write_scene(tmp_path))):
        twin = copier(copier(subject))
        expected = contents(next_of(subject))
        subject.close()
        assert contents(next_of(twin)) == expected
        with pytest.raises(ValueError, match="closed"):
            copier(subject)


def test_a_simulations_copy_reads_the_same(tmp_path):
    subject = buckram.Simulation(write_scene(tmp_path), **CPU)
    for _ in range(3):
        subject.advance()
    twin = copy.deepcopy(subject)
    names = [name for name in dir(subject) if name[0] != "_" and not callable(getattr(twin, name))]
    for _ in range(2):
        assert subject.forces.any() and subject.torques.any()
        for name in names:
            assert contents(getattr(twin, name)) == contents(getattr(subject, name)), name
        twin.advance(), subject.advance()


def test_the_warm_start_counts():
    assert contents(next_of(warm_scene())) != contents(next_of(scene(SHEETS[0], SHEETS[2])))


def test_another_process_goes_on_without_the_files(tmp_path):
    subjects = [warm_scene(), field(), running(write_scene(tmp_path / "inputs"))]
    shutil.rmtree(tmp_path / "inputs")
    stored = pickle.dumps((subjects, results()))
    assert os.fsencode(tmp_path) not in stored
    code = (
        "import pickle, sys, test_pickles; subjects, results = pickle.load(sys.stdin.buffer); "
        "pickle.dump(([*map(test_pickles.next_of, subjects)], results), sys.stdout.buffer)"
    )
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    settings = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": paths}, "input": stored}
    answer = subprocess.check_output([sys.executable, "-c", code], **settings)
    assert contents(pickle.loads(answer)) == contents(([*map(next_of, subjects)], results()))


@pytest.mark.parametrize("kind", [buckram.Scene, buckram.DistanceField, buckram.Simulation])
def test_every_keyword_is_stored(kind):
    made = {buckram.Scene: scene, buckram.DistanceField: field}
    state = made.get(kind, lambda: buckram.Simulation("pulley", **CPU))().__getstate__()
    stored = {*state["context"], *state.get("keywords", ()), *state.get("arguments", ())}
    parameters = inspect.signature(kind).parameters.values()
    keywords = {each.name for each in parameters if each.kind == each.KEYWORD_ONLY}
    assert keywords - stored <= {"edges", "directory"}  # The mesh and the files stand for these.


def test_a_scene_keeps_its_last_mesh_and_keywords():
    x0, _, faces = (np.copy(part) for part in SHEETS)
    masses, floor = np.linspace(1, 9, len(x0)), FLOOR[0] - [0, 0, 0.02]
    subject = scene(obstacles=(floor, FACES), guides=iter([(3, "line", (0, 0, 1))]))
    subject.remesh(x0, faces, edges=[[0, 30]], masses=masses, pinned={1, 2}, friction=range(2))
    for array in (x0, faces, masses, floor):
        array[:] = 0
    assert contents(next_of(copy.deepcopy(subject))[:1]) == contents(next_of(subject)[:1])


def test_a_simulation_keeps_its_arrays_and_keywords():
    cloth, faces = sheet(3)
    ball = {"kind": "obstacle", "shape": {"type": "sphere", "radius": 0.1}, "translate": [0, -1, 0]}
    described = {"objects": [{"kind": "cloth", "mesh": (cloth, faces), "pin": [0]}, ball]}
    subjects = [
        buckram.Simulation(described, **CPU),
        buckram.Simulation("drape", resolution=3, response="qp-collide", **CPU),
    ]
    cloth[:], ball["translate"][1] = 0, 7
    for subject in subjects:
        start = subject.save()
        subject.last_frame = subject.advance().index + 1
        twin = copy.deepcopy(subject)
        assert contents(list(twin)) == contents(list(subject)) and twin.frame.index == 2
        twin = copy.deepcopy(subject)
        for each in (twin, subject):
            each.restore(each.save())
        assert contents(twin.frame) == contents(subject.frame)
        twin.restore(start)


def test_large_files_stay_on_disk_until_they_are_pickled(tmp_path, monkeypatch):
    monkeypatch.setattr(_source, "MOST_KEPT_BYTES", 0)
    monkeypatch.chdir(tmp_path)
    subject = running(write_scene(tmp_path).relative_to(tmp_path))
    monkeypatch.chdir(tmp_path / "parts")
    twin = copy.deepcopy(copy.deepcopy(subject))
    assert contents(next_of(twin)) == contents(next_of(subject))
    (tmp_path / "parts/cloth.obj").write_text("changed")
    with pytest.raises(OSError, match=r"cloth\.obj as it was read"):
        pickle.dumps(subject)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe_is_read_once(tmp_path):
    pipe, text = tmp_path / "scene.json", json.dumps(buckram.example_scenes()["pulley"])
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_text, args=[text], daemon=True).start()
    subject = buckram.Simulation(pipe, **CPU)
    with pytest.raises(OSError, match="pipe"):
        pickle.dumps(subject)


def test_a_copy_does_not_warn_again():
    with pytest.warns(buckram.BuckramWarning, match="coincide"):
        subject = scene(np.vstack([X0, X0[:1]]))
    copy.deepcopy(subject)
    with pytest.warns(buckram.BuckramWarning, match="coincide"):
        scene(np.vstack([X0, X0[:1]]))


def test_a_machine_without_the_device_opens_the_pickle():
    subject = warm_scene()
    subject._context.settings.update(backend="opencl", device=60)
    with pytest.warns(buckram.BuckramWarning, match="OpenCL.*the copy runs on 'auto'"):
        twin = copy.deepcopy(subject)
    assert contents(next_of(twin)) == contents(next_of(subject))


class Labelled(buckram.Scene):
    def __init__(self, label):
        super().__init__(X0, FACES, **CPU)
        self.label, self.itself = label, self


@pytest.mark.parametrize("copier", COPIERS[1:])
def test_a_subclass_keeps_its_attributes(copier):
    twin = copier(Labelled("left sleeve"))
    assert (type(twin), twin.label, twin.itself) == (Labelled, "left sleeve", twin)
    assert len(twin.detect(X0, X1)) == 1


def test_a_pickle_names_one_function_of_the_package(tmp_path):
    stored = pickle.dumps([warm_scene(), field(), running(write_scene(tmp_path)), *results()], 3)
    named = {name for code, name, _ in pickletools.genops(stored) if code.name == "GLOBAL"}
    assert {name for name in named if "buckram" in name} == {"buckram._pickles blank"}


def test_stored_pickles_open():
    """The file is never changed. Later solvers may give other numbers."""
    with (ROOT / "tests/python/format-1.pickle").open("rb") as file:
        (subject, sampler, simulation), found = pickle.load(file)
    assert next_of(subject)[0].collisions == len(
        scene(*SHEETS[::2]).detect(*SHEETS[:2], thickness=0.004)
    )
    assert sampler.sample(X0[3:]).distances == pytest.approx(0, abs=0.1)
    before, _, _, after = next_of(simulation)
    assert (before.index, after.index) == (1, 3)
    assert after.positions[4, 1] > before.positions[4, 1] > 0.02  # The drag lifts it.
    assert found[0].vertex_face.tolist() == [[3, 0, 1, 2]]
    for result in found:
        assert vars(result).keys() >= {each.name for each in dataclasses.fields(result)}


def test_fields_and_formats_of_other_releases():
    mesh = _pickles.blank(1, "Mesh")
    assert mesh.positions is None and mesh.edges.shape == (0, 2)
    with pytest.raises(ValueError, match="format 2, and this Buckram reads format 1"):
        _pickles.blank(2, "Mesh")
    with pytest.raises(ValueError, match="holds a Zipper, which needs a later Buckram"):
        _pickles.blank(1, "Zipper")
