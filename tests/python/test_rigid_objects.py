"""Rigid objects in resolve and in simulations."""

import itertools
import pickle
import subprocess

import numpy as np
import pytest

import buckram

GRAVITY = np.array([0, -9.81, 0])
CPU = {"backend": "cpu", "threads": 1}
CUBE = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE_FACES = np.array([t for a, b, c, d in QUADS for t in ((a, b, c), (a, c, d))])
FLOOR = (
    np.array([[-9.0, 0, -9], [-9, 0, 9], [9, 0, 9], [9, 0, -9]]),
    np.array([[0, 1, 2], [0, 2, 3]]),
)


def rotation(vector):
    angle = np.linalg.norm(vector)
    k = np.cross(np.eye(3), np.asarray(vector) / (angle or 1))
    return np.eye(3) + np.sin(angle) * k + (1 - np.cos(angle)) * k @ k


def box(centre, size=1.0, turn=(0, 0, 0)):
    return (CUBE * size) @ rotation(turn).T + centre, CUBE_FACES


def grid_faces(rows, columns):
    corners = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].ravel()[:, None]
    return (corners[:, None] + [[0, 1, columns + 1], [0, columns + 1, columns]]).reshape(-1, 3)


def sheet(n):
    x, z = np.meshgrid(*[np.linspace(-0.5, 0.5, n)] * 2)
    return np.stack([x, 0 * x, z], -1).reshape(-1, 3), grid_faces(n, n)


def ball(centre, radius):
    """An octahedron that is split twice."""
    x = np.concatenate([np.eye(3), -np.eye(3)])
    corners = x[np.array(list(itertools.product((0, 3), (1, 4), (2, 5))))]
    for _ in range(2):
        six = np.concatenate([corners, corners + np.roll(corners, -1, 1)], 1)
        six /= np.linalg.norm(six, axis=2, keepdims=True)
        corners = six[:, [[0, 3, 5], [1, 4, 3], [2, 5, 4], [3, 4, 5]]].reshape(-1, 3, 3)
    x, faces = np.unique(corners.reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    return x * radius + centre, faces.reshape(-1, 3)


def joined(*parts):
    firsts = np.cumsum([0] + [len(x) for x, _ in parts])
    faces = np.concatenate([f + first for (_, f), first in zip(parts, firsts, strict=False)])
    objects = np.repeat(np.arange(len(parts)), np.diff(firsts))
    return np.concatenate([x for x, _ in parts]), faces, objects


def distortion(x, rest):
    """The largest change of a distance between two vertices."""
    lengths = [np.linalg.norm(p[:, None].astype(float) - p, axis=2) for p in (x, rest)]
    return np.abs(lengths[0] - lengths[1]).max()


def momenta(x, v, masses):
    return masses @ v, masses @ np.cross(x, v)


def run(scene, x, v, steps, h, gravity=GRAVITY, **options):
    for _ in range(steps):
        wanted = (x + h * (v + h * gravity)).astype(x.dtype)
        result = scene.resolve(x, wanted, duration=h, velocities=True, **options)
        x, v = result.positions, result.velocities
    return x, v, result


def solid_scene(*parts, **keywords):
    x, faces, objects = joined(*parts)
    rigid = range(len(parts))
    return x, buckram.Scene(x, faces, objects=objects, rigid=rigid, **CPU, **keywords)


@pytest.mark.parametrize("solver", ["jacobi", "cg"])
def test_a_point_that_hits_a_box_turns_it_as_mechanics_says(solver):
    masses = np.array([1.0, 2, 3, 1, 2, 1, 4, 2, 5])
    x, faces, objects = joined(box((0, 0, 0)), ([[0.3, 0.501, 0.1]], np.zeros((0, 3), int)))
    v = np.zeros_like(x)
    v[8, 1] = -0.002
    scene = buckram.Scene(x, faces, objects=objects, masses=masses, rigid=[0], **CPU)
    result = scene.resolve(x, x + v, velocities=True, solver=solver)

    mass, centre = masses[:8].sum(), np.average(x[:8], 0, masses[:8])
    arms, up = x[:8] - centre, np.array([0, 1.0, 0])
    spread = masses[:8] * arms.T @ arms
    lever = np.cross(x[8] - centre, up)
    spin = np.linalg.solve(np.trace(spread) * np.eye(3) - spread, lever)
    impulse = 0.002 / (1 / masses[8] + 1 / mass + lever @ spin)
    assert np.allclose(
        result.velocities[:8], -impulse * (up / mass + np.cross(spin, arms)), 0, 2e-6
    )
    assert distortion(result.positions[:8], x[:8]) < 1e-14


def test_a_rigid_move_that_meets_nothing_keeps_its_bytes():
    x, scene = solid_scene(box((0, 0, 0)))
    end = x @ rotation((0.3, 2, 1)).T + 5
    assert scene.resolve(x, end).positions.tobytes() == end.tobytes()


@pytest.mark.parametrize(("dtype", "rounding"), [(np.float64, 1e-13), (np.float32, 2e-6)])
def test_a_tumbling_box_keeps_its_shape_and_its_spin(dtype, rounding):
    rest, scene = solid_scene(box((0, 0, 0), (1, 0.6, 0.3)))
    v = np.cross((1, 9, 2), rest)
    x, later, _ = run(scene, rest.astype(dtype), v.astype(dtype), 500, 1 / 60, np.zeros(3))
    assert distortion(x, rest) < rounding
    assert np.allclose(
        momenta(x, later, np.ones(8)), momenta(rest, v, np.ones(8)), 0, 2e3 * rounding
    )


@pytest.mark.parametrize(
    ("ratio", "options"),
    [(3, {"friction": 0.3}), (1, {"restitution": 1}), (200, {"thickness": 0.01, "friction": 0.5})],
)
def test_two_free_bodies_keep_their_momenta_and_gain_no_energy(ratio, options):
    masses = np.repeat([1.0, ratio], 8)
    rest, scene = solid_scene(
        box((-0.9, 0.3, 0.1), 1, (0.3, 0.2, 0.5)), box((0.9, -0.2, 0), (1, 1.5, 0.7)), masses=masses
    )
    v = np.repeat([[3, 0, 0.2], [-1, 0.1, 0]], 8, 0)
    x, later, _ = run(scene, rest, v, 30, 1 / 60, np.zeros(3), **options)
    assert np.abs(later - v).max() > 1
    assert np.allclose(momenta(x, later, masses), momenta(rest, v, masses), 0, 1e-10 * ratio)
    assert masses @ (later**2).sum(1) < 1.001 * masses @ (v**2).sum(1)


@pytest.mark.parametrize("other", [box((0, -0.3, 0), 0.6, (0.1, 0.2, 0)), sheet(5)])
def test_a_step_keeps_the_momenta_of_its_positions(other):
    x, faces, objects = joined(box((0.1, 0.4, 0), 0.3, (1, 0.2, 0.4)), other)
    x += (100, 0, -30)
    masses = 1.0 + np.arange(len(x)) % 3
    end = x + np.outer(objects == 0, [0.15, -0.3, 0.1])
    scene = buckram.Scene(x, faces, objects=objects, masses=masses, rigid=[0], **CPU)
    change = scene.resolve(x, end, friction=0.3).positions - end
    assert np.abs(change).max() > 0.05
    assert np.allclose(momenta(x - x[0], change, masses), 0, 0, 1e-10)


@pytest.mark.parametrize(("offset", "turn"), [(0.01, 0), (0.004, 0.2)])
def test_five_boxes_land_and_stay_stacked_without_friction_or_thickness(offset, turn):
    boxes = [box((offset * k, 0.12 + 0.22 * k, 0), 0.2, (0, turn * k, 0)) for k in range(5)]
    rest, scene = solid_scene(*boxes, obstacles=[FLOOR])
    x, v, _ = run(scene, rest, 0 * rest, 120, 1 / 60)
    assert np.abs(x - rest)[:, [0, 2]].max() < 0.001
    assert np.abs(v).max() < 0.0005


@pytest.mark.parametrize(("thickness", "seconds"), [(0.002, 10), (0, 1)])
def test_five_boxes_stay_stacked(thickness, seconds):
    boxes = [box((0.01 * (k % 2), 0.102 + 0.202 * k, 0), 0.2, (0, 0.1 * k, 0)) for k in range(5)]
    rest, scene = solid_scene(*boxes, obstacles=[FLOOR])
    options = {"thickness": thickness, "friction": 0.5, "forces": True}
    x, v, result = run(scene, rest, 0 * rest, 60 * seconds, 1 / 60, **options)
    assert np.abs(x - rest)[:, [0, 2]].max() < 0.003
    assert np.abs(x - rest)[:, 1].max() < (0.001 if thickness else 0.011)
    assert np.abs(v).max() < 0.003
    assert np.allclose(result.forces[5], 40 * GRAVITY, 0, 2)


def test_a_ball_comes_to_rest_in_pinned_cloth_which_bears_its_weight():
    rest, faces, objects = joined(sheet(7), ball((0.03, 0.2, 0.01), 0.15))
    masses = np.where(objects == 0, 0.02, 0.5 / 66)
    rim = np.abs(rest[:, [0, 2]]).max(1) == 0.5
    scene = buckram.Scene(rest, faces, objects=objects, masses=masses, pinned=rim, rigid=[1], **CPU)
    options = {"thickness": 0.004, "friction": 0.5, "forces": True}
    x, v = rest, 0 * rest
    for _ in range(150):
        # The cloth is a taut net, in which a spring of 10 N/m pulls each vertex to each neighbour.
        net, pulls = x[:49].reshape(7, 7, 3), np.zeros_like(x)
        bends = np.diff(net, 2, 0)[:, 1:-1] + np.diff(net, 2, 1)[1:-1]
        pulls[:49].reshape(7, 7, 3)[1:-1, 1:-1] = 10 * bends / 0.02
        x, v, result = run(scene, x, 0.9 * v, 1, 1 / 60, np.outer(~rim, GRAVITY) + pulls, **options)
    assert np.abs(v[objects == 1]).max() < 0.01
    assert x[24, 1] < -0.1
    assert np.allclose(result.forces, [0.5 * GRAVITY, -0.5 * GRAVITY], 0, 0.1)
    assert distortion(x[objects == 1], rest[objects == 1]) < 1e-14


@pytest.mark.parametrize("thickness", [0.004, 0])
def test_a_ball_comes_to_rest_in_a_net_of_strain_limits(thickness):
    rest, faces, objects = joined(sheet(9), ball((0.03, 0.2, 0.01), 0.15))
    masses = np.where(objects == 0, 0.2 / 81, 0.5 / 66)
    rim = np.abs(rest[:, [0, 2]]).max(1) == 0.5
    scene = buckram.Scene(rest, faces, objects=objects, masses=masses, pinned=rim, rigid=[1], **CPU)
    options = {"thickness": thickness, "friction": 0.5, "strain_limit": 0.1, "forces": True}
    _, v, result = run(scene, rest, 0 * rest, 240, 1 / 60, np.outer(~rim, GRAVITY), **options)
    assert np.abs(v[objects == 1]).max() < 0.01
    assert np.allclose(result.forces[1], -0.5 * GRAVITY, 0, 0.05)


@pytest.mark.parametrize("rounds", [1, None])
def test_violent_steps_are_certified_and_bend_nothing(rounds):
    random = np.random.default_rng(5)
    endings, legs = set(), set()
    for trial in range(20):
        boxes = [box((0.4 * k - 0.4, 0.6, 0), 0.2, random.normal(size=3)) for k in range(3)]
        cloth, cloth_faces = sheet(6)
        x, faces, objects = joined(*boxes, (cloth + np.array([0, 0.2, 0]), cloth_faces))
        end = x + (random.normal(size=(4, 3)) * 0.3 - [0, 0.6, 0])[objects]
        end[:24] += random.normal(size=(24, 3)) * 0.05 - x[:24] * [1, 0, 0]
        x, end = (p.astype(np.float32 if trial % 2 else float) for p in (x, end))
        common = {"objects": objects, "obstacles": [FLOOR], **CPU}
        result = buckram.Scene(x, faces, rigid=[0, 1, 2], **common).resolve(
            x, end, thickness=0.004 * (trial % 3), rounds=rounds, path=True
        )
        endings.add(result.ending), legs.add(result.legs)
        judge = buckram.Scene(x, faces, **common)
        for before, after in itertools.pairwise(result.path):
            assert judge.detect(before, after).earliest_toi is None
            for own in np.split(np.arange(24), 3):
                assert distortion(after[own], x[own]) < (2e-6 if trial % 2 else 1e-13)
    assert "fail-safe" in endings if rounds else max(legs) > 1


def test_a_stick_that_swings_onto_the_floor_gains_no_energy():
    x, scene = solid_scene(box((0, 0.16, 0), (1, 0.01, 0.01), (0, 0, 0.3)), obstacles=[FLOOR])
    v = np.cross((0, 4, 0), x) - (0, 3, 0)
    _, later, result = run(scene, x, v, 1, 1 / 60, np.zeros(3))
    assert result.largest_correction > 0.02
    assert (later**2).sum() < (v**2).sum()


def test_a_box_in_a_press_is_pinched_and_keeps_its_shape():
    lid = FLOOR[0] + [0, 1.2, 0]
    x, scene = solid_scene(box((0, 0.6, 0)), obstacles=[FLOOR, (lid, FLOOR[1])])
    result = scene.resolve(x, x, obstacles=[None, (lid, lid - [0, 0.5, 0])])
    assert len(result.pinched) > 0
    assert distortion(result.positions, x) < 1e-14


def test_an_attachment_swings_a_body():
    x, faces, objects = joined(box((0, 0, 0)), ([[0.5, 1.5, 0.5]], np.zeros((0, 3), int)))
    scene = buckram.Scene(x, faces, objects=objects, pinned=[8], rigid={0}, **CPU)
    end = x - np.outer(objects == 0, [0, 0.1, 0])
    ties = [(7, 8, 1.0), (0, 1, 0.1)]
    y = scene.resolve(x, end, attachments=ties).positions
    assert np.linalg.norm(y[7] - y[8]) == pytest.approx(1, abs=0.01)
    assert y[7, 1] - y[0, 1] > 1.08
    assert distortion(y[:8], x[:8]) < 1e-14


def test_welds_worlds_and_pickles_keep_an_object_rigid():
    x = box((0, 0.7, 0), 1, (0.1, 0, 0.1))[0][CUBE_FACES].reshape(-1, 3)
    keywords = {"weld": True, "rigid": 0, "obstacles": [FLOOR], **CPU}
    faces, end = np.arange(36).reshape(-1, 3), x - [0, 0.2, 0]
    alone = buckram.Scene(x, faces, **keywords).resolve(x, end).positions
    assert alone[:, 1].min() > 0 > end[:, 1].min()
    assert distortion(alone, x) < 1e-14
    worlds = pickle.loads(pickle.dumps(buckram.Scene(x, faces, worlds=2, **keywords)))
    assert np.array_equal(worlds.resolve([x, x], [end, x]).positions, [alone, x])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"masses": 0}, "rigid object 0 has no mass"),
        ({"objects": 1}, "rigid object 0 has no mass"),
        ({"pinned": [3]}, "vertex 3 of the rigid object 0 is prescribed"),
        ({"guides": [(2, "line", (0, 1, 0))]}, "vertex 2 of the rigid object 0 is guided"),
        ({"objects": [0, 0, 1, 1, 1, 1, 1, 1]}, "rigid object 0 has no inertia about some axis"),
        ({"objects": [0, 1, 1, 1, 1, 1, 1, 1]}, "rigid object 0 has no inertia about some axis"),
        ({"rigid": [1]}, "rigid"),
    ],
)
def test_what_cannot_be_a_rigid_object_is_refused(keywords, message):
    with pytest.raises(ValueError, match=message):
        buckram.Scene(CUBE, np.zeros((0, 3), int), **{"rigid": [0], **CPU, **keywords})


def test_what_would_bend_a_rigid_object_is_refused():
    x, scene = solid_scene(box((0, 0, 0)))
    with pytest.raises(ValueError, match="rigid object 0 starts out of shape"):
        scene.resolve(x * 1.1, x)
    for call in (scene.untangle, scene.dent, lambda x: scene.truncate(x, x + 1)):
        with pytest.raises(ValueError, match="would bend the rigid object 0"):
            call(x)


def test_the_command_line_gives_the_same_bytes(program, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    x, faces, numbers = joined(sheet(5), box((0, 0.3, 0), 0.3, (1, 0, 1)), box((0, 0.8, 0), 0.3))
    x += (0, 0.1, 0)
    end = x - np.outer(numbers, [0.05, 0.3, 0])
    for name, mesh in {"t0": (x, faces), "t1": (end, faces), "floor": FLOOR}.items():
        buckram.write_mesh(f"{name}.ply", *mesh)
    np.savetxt("rigid.txt", numbers, "%d")
    options = "--rigid rigid.txt --obstacle floor.ply --friction 0.3 --obstacle-friction 0.9"
    program("resolve", "t0.ply", "t1.ply", "-o", "out.ply", *options.split())
    keywords = {"obstacles": [FLOOR], "friction": [0.3, 0.3, 0.3, 0.9], **CPU}
    result = buckram.Scene(x, faces, objects=numbers, rigid=[1, 2], **keywords).resolve(x, end)
    assert buckram.read_mesh("out.ply").positions.tobytes() == result.positions.tobytes()
    assert distortion(result.positions[-8:], x[-8:]) < 1e-14 < result.largest_correction


@pytest.mark.parametrize(
    ("numbers", "message"),
    [
        ([2] * 8, "no vertex has the number 1"),
        ([1.5] * 8, "vertex 0 has the number 1.5"),
        ([1e30] * 8, "vertex 0 has the number 1e+30"),
        ([1] * 7, "one number for each of 8 vertices"),
        ([0] + [1] * 7, "has vertices in two objects"),
    ],
)
def test_the_command_line_refuses_bad_numbers(program, tmp_path, capfd, numbers, message):
    mesh, table = tmp_path / "t.ply", tmp_path / "rigid.txt"
    buckram.write_mesh(mesh, CUBE, CUBE_FACES)
    np.savetxt(table, numbers)
    with pytest.raises(subprocess.CalledProcessError, match="exit status 2"):
        program("resolve", mesh, mesh, "-o", tmp_path / "out.ply", "--rigid", table)
    assert message in capfd.readouterr().err


def simulation(*objects, **settings):
    return buckram.Simulation({"objects": list(objects), **settings}, **CPU)


def rigid(shape, **keys):
    return {"kind": "rigid", "shape": shape, **keys}


TABLE = {"kind": "obstacle", "shape": {"type": "plane", "size": [4, 4]}}
SMALL_BOX = {"type": "box", "size": [0.2, 0.2, 0.2]}


def hammock(**settings):
    cloth = {"kind": "cloth", "shape": {"type": "sheet", "grid": [11, 11]}, "pin": "corners"}
    sphere = {"type": "sphere", "radius": 0.15, "grid": [12, 7]}
    falling = rigid(sphere, mass=0.5, translate=[0.03, 0.25, 0.01], drag=2)
    return simulation({**cloth, "rest_scale": 1.05, "drag": 2}, falling, **settings)


def test_a_simulated_ball_comes_to_rest_in_pinned_cloth_which_bears_its_weight():
    sim = hammock(frames=150)
    own, first = sim.objects[1].vertices, sim.frame
    *_, last = sim
    assert sim.objects[1].kind == "rigid"
    assert np.abs(last.velocities[own]).max() < 0.01
    assert np.allclose(sim.forces, [0.5 * GRAVITY, -0.5 * GRAVITY], 0, 0.05)
    assert distortion(last.positions[own], first.positions[own]) < 1e-13


@pytest.mark.parametrize(("degrees", "friction"), list(itertools.product((0, 17), (0.3, 0))))
def test_five_simulated_boxes_stay_stacked_for_ten_seconds(degrees, friction):
    copies = {"count": 5, "offset": [0, 0.203, 0], "degrees": degrees}
    boxes = rigid(SMALL_BOX, mass=2, translate=[0, 0.103, 0], copies=copies, friction=friction)
    sim = simulation(boxes, TABLE, frames=300)
    first = sim.frame
    *_, last = sim
    assert np.abs(last.positions - first.positions).max() < 0.008
    assert np.abs(last.velocities).max() < 0.001
    assert np.allclose(sim.forces[5], 10 * GRAVITY, 0, 0.1)


@pytest.mark.parametrize("speed", [2, 150])
def test_two_simulated_bodies_keep_their_momenta_and_gain_no_energy(speed):
    sim = simulation(
        rigid(SMALL_BOX, mass=1, translate=[-0.2, 0.19, 0.03], velocity=[speed, 0, 0.1]),
        rigid(SMALL_BOX, mass=3, rotate={"axis": [1, 2, 3], "degrees": 40}, translate=[0.2, 0, 0]),
        gravity=[0, 0, 0],
    )
    first = sim.frame
    corners = first.positions[sim.faces]
    areas = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1)
    masses = np.bincount(sim.faces.ravel(), np.repeat(areas, 3))
    for own, mass in zip(sim.objects, (1, 3), strict=True):
        masses[own.vertices] *= mass / masses[own.vertices].sum()
    *_, last = sim
    before, after = (momenta(f.positions, f.velocities, masses) for f in (first, last))
    assert np.abs(last.velocities - first.velocities).max() > speed / 4
    assert np.allclose(after[0], before[0], 0, 1e-12 * speed)
    # About the origin, it also counts the solver's error in the centre of mass.
    assert np.allclose(after[1], before[1], 0, 1e-7 * speed)
    assert masses @ (last.velocities**2).sum(1) < masses @ (first.velocities**2).sum(1)


@pytest.mark.parametrize("response", ["default", "qp-collide", "guaranteed-springs"])
def test_each_response_catches_a_rigid_object_and_resumes(response):
    sim, other = (hammock(frames=12, response=response) for _ in range(2))
    for _ in range(9):
        sim.advance()
    other.restore(sim.save())
    (*_, last), (*_, again) = sim, other
    assert last.positions.tobytes() == again.positions.tobytes()
    assert last.positions[sim.objects[1].vertices, 1].min() > -0.35


def test_the_response_that_pushes_single_vertices_refuses_rigid_objects():
    with pytest.raises(ValueError, match="cannot move the rigid object 1"):
        hammock(response="segments")


def test_a_seam_hangs_a_rigid_object():
    rope = {"type": "polyline", "points": [[0.1, 0.5, 0.1], [0.1, 0.11, 0.1]], "grid": 6}
    ends = {"from": {"object": 0, "vertices": "last"}}
    ends["to"] = {"object": 1, "vertices": {"near": [0.1, 0.1, 0.1]}}
    sim = simulation(
        {"kind": "rod", "shape": rope, "pin": "first"},
        rigid(SMALL_BOX, mass=1, drag=5),
        seams=[ends],
        frames=120,
    )
    *_, last = sim
    centre = last.positions[sim.objects[1].vertices].mean(0)
    assert np.allclose(centre, [0.1, 0.1 - 0.03**0.5, 0.1], 0, 0.01)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"mass": 0}, r"objects\[0\].mass"),
        ({"mass": 1, "density": 1}, "keep one"),
        ({"pin": "top"}, "is not for a rigid object"),
        ({"kind": "cloth", "mass": 1}, "is only for rigid objects"),
        ({"shape": {"type": "polyline", "points": [[0, 0, 0], [1, 1, 0]]}}, "has no inertia"),
    ],
)
def test_a_scene_file_with_a_bad_rigid_object_is_refused(keys, message):
    with pytest.raises(ValueError, match=message):
        simulation({**rigid(SMALL_BOX), **keys})
