"""Height fields, implicit and parametric surfaces: their tolerances, and cloth against them."""

import sys

import numpy as np
import pytest
from numpy import cos, pi, sin
from scipy.interpolate import RegularGridInterpolator

import buckram

HEIGHTS = np.random.default_rng(1).uniform(0, 0.3, (7, 5))
AXES = [np.linspace(-1, 1, n) for n in (17, 9, 21)]
STEPS = [axis[1] - axis[0] for axis in AXES]
X, Y, Z = np.meshgrid(*AXES, indexing="ij")
SOLIDS = {
    "ball": np.sqrt(X**2 + Y**2 + Z**2) - 0.5,
    "ring": np.hypot(np.hypot(X, Z) - 0.6, Y) - 0.3,
    "box": np.maximum(np.maximum(abs(X), abs(Y)), abs(Z)) - 0.5,
}


def sphere(u, v):
    return cos(u) * sin(v), cos(v), sin(u) * sin(v)


def torus(u, v):
    return np.column_stack([(1 + 0.3 * cos(v)) * cos(u), 0.3 * sin(v), (1 + 0.3 * cos(v)) * sin(u)])


def rounded_cube(u, v):
    return [np.sign(axis) * np.abs(axis) ** 0.8 for axis in sphere(u, v)]


def twisted_torus(u, v):
    return torus(u, v + u / 4) * (1 + 0.2 * np.exp(10 * cos(v + u / 4) - 10))[:, None]


# Each with the ends of its parameters, and its Euler characteristic if it is closed.
PATCHES = {
    "sphere": (sphere, (0, 2 * pi), (0, pi), 2),
    "mirrored sphere": (sphere, (2 * pi, 0), (0, pi), 2),
    "torus": (torus, (0, 2 * pi), (-pi, pi), 0),
    "twisted torus": (twisted_torus, (0, 2 * pi), (-pi, pi), 0),
    "rounded cube": (rounded_cube, (0, 2 * pi), (0, pi), 2),
    "ripples": (lambda u, v: (u, 0.1 * sin(64 * pi * u), v), (0, 1), (0, 1), None),
    "crease": (lambda u, v: (u, 3 * abs(u - 0.3) + u * v, v), (0, 1), (0, 1), None),
    "disc": (lambda u, v: (v * cos(u), 0, v * sin(u)), (0, 2 * pi), (0, 1), None),
}


def scene_of(mesh):
    return buckram.Scene(mesh, backend="cpu", threads=1)


def points_on(mesh):
    random = np.random.default_rng(2)
    faces = mesh.faces[random.integers(len(mesh.faces), size=5000)]
    return np.einsum("nc,ncx->nx", random.dirichlet([1, 1, 1], len(faces)), mesh.positions[faces])


def assert_closed_and_outwards(mesh, characteristic):
    sides = np.column_stack([mesh.faces.ravel(), np.roll(mesh.faces, 1, 1).ravel()])
    assert np.array_equal(np.unique(sides, axis=0), np.unique(sides[:, ::-1], axis=0))
    assert len(mesh.positions) - len(mesh.faces) // 2 == characteristic
    assert np.linalg.det(mesh.positions[mesh.faces]).sum() > 0
    assert len(scene_of(mesh).intersections(mesh).pairs) == 0


@pytest.mark.parametrize(("up", "tolerance"), [("x", 0.2), ("y", 0.01), ("z", 0.001)])
def test_a_height_field_keeps_its_tolerance(up, tolerance):
    mesh = buckram.height_field(HEIGHTS, (0.5, 2), origin=(1, 2, 3), up=up, tolerance=tolerance)
    axis, points = "xyz".index(up), points_on(mesh) - (1, 2, 3)
    truth = RegularGridInterpolator((0.5 * np.arange(7), 2 * np.arange(5)), HEIGHTS)
    error = np.abs(truth(np.delete(points, axis, 1)) - points[:, axis]).max()
    assert tolerance / 4 < error <= tolerance
    assert np.delete(np.ptp(mesh.positions, axis=0), axis) == pytest.approx([3, 8])
    a, b, c = np.moveaxis(mesh.positions[mesh.faces], 1, 0)
    assert (np.cross(b - a, c - a)[:, axis] > 0).all()


@pytest.mark.parametrize("tolerance", [0.05, 0.005])
@pytest.mark.parametrize("name", SOLIDS)
def test_an_implicit_surface_keeps_its_tolerance(name, tolerance):
    pytest.importorskip("skimage")
    mesh = buckram.implicit_surface(SOLIDS[name], STEPS, origin=(-1, -1, -1), tolerance=tolerance)
    assert np.abs(RegularGridInterpolator(AXES, SOLIDS[name])(points_on(mesh))).max() <= tolerance
    assert_closed_and_outwards(mesh, 0 if name == "ring" else 2)


@pytest.mark.parametrize("factor", [1e-2, 1e-6])
def test_values_that_are_smaller_than_distances_give_as_fine_a_surface(factor):
    pytest.importorskip("skimage")
    mesh = buckram.implicit_surface(factor * SOLIDS["ring"], STEPS, origin=(-1, -1, -1))
    assert np.abs(RegularGridInterpolator(AXES, SOLIDS["ring"])(points_on(mesh))).max() <= 0.002


@pytest.mark.parametrize("name", PATCHES)
def test_a_parametric_surface_keeps_its_tolerance(name):
    function, u, v, characteristic = PATCHES[name]
    mesh = buckram.parametric_surface(function, u, v, tolerance=0.02)
    random = np.random.default_rng(3)
    found = function(*(random.uniform(*sorted(ends), 1000) for ends in (u, v)))
    points = found if len(found) > 3 else np.column_stack(np.broadcast_arrays(*found))
    assert scene_of(mesh).closest_points(mesh, points).distances.max() <= 0.02
    if characteristic is not None:
        assert_closed_and_outwards(mesh, characteristic)


def test_a_parametric_mesh_lies_on_its_surface_by_default():
    mesh = buckram.parametric_surface(sphere, (0, 2 * pi), (0, pi))
    assert 0.0002 < np.abs(np.linalg.norm(points_on(mesh), axis=1) - 1).max() <= 0.002


@pytest.mark.parametrize("kind", ["heights", "distances", "function"])
def test_cloth_is_stopped_by_each_kind(kind):
    if kind == "heights":
        obstacle = buckram.height_field(HEIGHTS, 0.5, origin=(-1.5, 0, -1), tolerance=0.02)
    elif kind == "distances":
        pytest.importorskip("skimage")
        obstacle = buckram.implicit_surface(SOLIDS["ball"], STEPS, origin=(-1, -1, -1))
    else:
        obstacle = buckram.parametric_surface(sphere, (0, 2 * pi), (0, pi), tolerance=0.02)
    cloth = buckram.height_field(np.zeros((5, 5)), 0.05, origin=(-0.1, 1.2, -0.1))
    scene = buckram.Scene(cloth, obstacles=[obstacle], backend="cpu", threads=1)
    end = scene.resolve(cloth, cloth.positions - (0, 1.25, 0), straight=True).positions
    assert len(scene.detect(cloth, end)) == 0
    above = scene.cast_rays(end, end, (0, -1, 0), object=1)
    assert above.hit.all() and above.distances.min() < 0.05


@pytest.mark.parametrize(
    ("make", "axes"), [(buckram.height_field, 2), (buckram.implicit_surface, 3)]
)
def test_bad_grids_are_named(make, axes):
    grid = np.arange(3.0**axes).reshape((3,) * axes) - 4
    for hole in (np.nan, np.inf):
        with pytest.raises(ValueError, match=rf"1, 2\] is {hole}; a grid may have no holes"):
            make(np.where(grid == 1, hole, grid))
    for words, bad, options in [
        ("masked entries", np.ma.masked_equal(grid, 1), {}),
        ("no regular array", [[0, 1], [0]], {}),
        ("has the shape", grid[:1], {}),
        ("has the shape", grid[0], {}),
        ("spacing is 0", grid, {"spacing": 0}),
        ("origin is", grid, {"origin": (0, np.nan, 0)}),
        ("tolerance is -1", grid, {"tolerance": -1}),
    ]:
        with pytest.raises(ValueError, match=words):
            make(bad, **options)


def test_impossible_surfaces_are_named(monkeypatch):
    with pytest.raises(ValueError, match="needs more than"):
        buckram.height_field(HEIGHTS, tolerance=1e-12)
    for words, function in [
        (
            "at u = 0.5, v = 0.0; it must be finite",
            lambda u, v: (u, v, np.where(u < 0.5, u, np.nan)),
        ),
        ("jumps by .* near u = 0.3", lambda u, v: (u, v, 1.0 * (u > 0.3))),
        ("gave the shape", lambda u, v: (u, v)),
        ("one point", lambda u, v: (1, 2, 3)),
    ]:
        with pytest.raises(ValueError, match=words):
            buckram.parametric_surface(function)
    with pytest.raises(ValueError, match="two different"):
        buckram.parametric_surface(sphere, (1, 1))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "skimage.measure", None)
        with pytest.raises(ImportError, match="pip install scikit-image"):
            buckram.implicit_surface(SOLIDS["ball"])
    pytest.importorskip("skimage")
    with pytest.raises(ValueError, match="hold no surface"):
        buckram.implicit_surface(SOLIDS["ball"] + 1)
    with pytest.raises(ValueError, match="needs more than"):
        buckram.implicit_surface(SOLIDS["ball"], STEPS, tolerance=1e-12)
