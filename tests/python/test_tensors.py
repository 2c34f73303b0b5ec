"""What offers DLPack is read in place. test_torch.py repeats some of this with real tensors."""

import pickle

import numpy as np
import pytest

import buckram
from buckram import _abi, _context, _files
from samples import CPU, FACES, FLOOR, X0, X1, Offered, contents, scene


@pytest.fixture
def addresses(monkeypatch):
    """Of all positions that the library is given."""
    seen, call = [], _context.call

    def spy(function, *arguments):
        seen.extend(given.data for given in arguments if isinstance(given, _abi.bk_view))
        call(function, *arguments)

    for module in (_context, _files):
        monkeypatch.setattr(module, "call", spy)
    return seen


def remeshed(x0, x1):
    subject = scene()
    subject.remesh(x0, FACES)
    return subject.detect(X0, x1)


def sampled(x0, x1):
    return buckram.DistanceField(x0, FACES, tolerance=0.5, signed=False, **CPU).sample(x1)


def written(x0, x1):
    buckram.write_mesh("a.ply", x0, FACES)
    buckram.write_mesh("b.ply", x1, like="a.ply")
    return buckram.read_mesh("b.ply")


CALLS = {
    "Scene": lambda x0, x1: scene(x0).detect(X0, x1),
    "Mesh": lambda x0, x1: scene(buckram.Mesh(x0, FACES), None).detect(X0, buckram.Mesh(x1)),
    "remesh": remeshed,
    "detect": lambda x0, x1: scene().detect(x0, x1),
    "resolve": lambda x0, x1: scene().resolve(x0, x1),
    "truncate": lambda x0, x1: scene().truncate(x0, x1),
    "closest_points": lambda x0, x1: scene().closest_points(x0, x1),
    "cast_rays": lambda x0, x1: scene().cast_rays(x0, x1, [0, 0, 1]),
    "proximity": lambda *both: [scene().proximity(x, 2) for x in both],
    "object_distances": lambda *both: [
        scene(objects=[0, 0, 0, 1]).object_distances(x) for x in both
    ],
    "intersections": lambda *both: [scene().intersections(x) for x in both],
    "untangle": lambda *both: [scene().untangle(x) for x in both],
    "dent": lambda *both: [scene().dent(x) for x in both],
    "ccd": lambda x0, x1: buckram.ccd("vertex_face", x0, x1, **CPU),
    "DistanceField": sampled,
    "write_mesh": written,
}
LAYOUTS = {
    "packed": np.copy,
    "padded": lambda x: np.hstack([x, x, x])[:, 3:6],
    "every other row": lambda x: np.repeat(x, 2, axis=0)[::2],
}


@pytest.mark.parametrize("call", CALLS)
def test_the_library_gets_the_tensors_own_memory(call, addresses, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for scalar in (np.float32, np.float64):
        expected = contents(CALLS[call](X0.astype(scalar), X1.astype(scalar)))
        for lay_out in LAYOUTS.values():
            both = lay_out(X0.astype(scalar)), lay_out(X1.astype(scalar))
            addresses.clear()
            assert contents(CALLS[call](*map(Offered, both))) == expected
            assert {x.ctypes.data for x in both} <= set(addresses)


def everything(wrap):
    """Arguments that are gathered or converted, so that only the results can be compared."""
    low = FLOOR[0] - [0, 0, 0.1]
    subject = scene(
        wrap(X0),
        wrap(FACES),
        masses=wrap(np.arange(1.0, 5)),
        pinned=wrap(np.array([0])),
        guides=[(wrap(np.array(3)), "line", wrap(np.array([0.0, 0, 1])))],
        obstacles=(wrap(low), wrap(FACES)),
        threads=wrap(np.array(1)),
    )
    subject = pickle.loads(pickle.dumps(subject))
    move = [(wrap(low), wrap(low + 0.01))]
    frames, floors = wrap(np.stack([X0, X0 + 0.1])), [wrap(np.stack([low, low]))]
    cloth = {"kind": "cloth", "mesh": (wrap(X0[:3]), wrap(FACES)), "pin": wrap(np.array([0]))}
    return (
        subject.resolve(wrap(X0), wrap(X1), obstacles=move, thickness=wrap(np.array(0.01))),
        list(subject.repair(frames, obstacles=floors)),
        subject.barrier(wrap(X0), 2, obstacles=[wrap(low)]).hessian_times(wrap(X1)),
        subject.friction(wrap(X0), wrap(1.1 * X0), 2, friction=0.5),
        buckram.convex_distances(wrap(np.stack([X0, X0 + 2])), **CPU),
        buckram.Simulation({"objects": [cloth]}, **CPU).advance(),
    )


def test_any_array_may_be_a_tensor():
    assert contents(everything(Offered)) == contents(everything(np.asarray))


@pytest.mark.parametrize("convert", [np.asfortranarray, np.float16, lambda x: np.int16(4 * x)])
def test_other_layouts_and_types_are_converted(convert):
    x0, x1 = convert(X0), convert(X1)
    found = scene().resolve(Offered(x0), Offered(x1))
    assert contents(found) == contents(scene().resolve(x0, x1)) and found.collisions == 1


def test_a_tensor_outlives_its_owner_for_the_call():
    class Fleeting(Offered):
        def __dlpack__(self, **options):
            return self._array.copy().__dlpack__(**options)

    found = scene().detect(Fleeting(X0), Fleeting(X1))
    assert contents(found) == contents(scene().detect(X0, X1))


@pytest.mark.parametrize(
    ("traits", "message"),
    [
        ({"kind": 2, "device": "cuda:0"}, r"x1 cannot be read: it is on cuda:0; .*\.cpu\(\)"),
        ({"kind": 13}, "DLPack's type 13"),
        ({"dtype": "bfloat16"}, r"x1 cannot be read: .*bfloat16.*\.float\(\)"),
        ({"requires_grad": True, "detach": None}, r"x1 requires grad.*\.detach\(\)"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(traits, message):
    with pytest.raises(TypeError, match=message):
        scene().detect(X0, Offered(X1, **traits))


def test_a_library_may_copy_from_its_device():
    class Copying(Offered):
        def __array__(self, dtype=None, copy=None):
            return self._array.copy()

    assert len(scene().detect(X0, Copying(X1, kind=2))) == 1
