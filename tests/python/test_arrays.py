"""Arrays of every layout are taken, and bad arguments are refused by name."""

import numpy as np
import pytest

import buckram
from buckram import _arrays
from samples import FACES, FLOOR, X0, X1, same_bytes, scene


def read_only(x):
    return np.frombuffer(x.tobytes(), x.dtype).reshape(x.shape)


def unaligned(x):
    records = np.zeros(len(x), [("flag", "u1"), ("point", x.dtype, 3)])
    records["point"] = x
    return records["point"]


IN_PLACE = {
    "packed": np.copy,
    "padded": lambda x: np.hstack([x, x])[:, :3],
    "every other row": lambda x: np.repeat(x, 2, axis=0)[::2],
    "read-only": read_only,
    "unaligned": unaligned,
}
COPIED = {
    "Fortran": np.asfortranarray,
    "big-endian": lambda x: x.astype(x.dtype.newbyteorder(">")),
    "reversed": lambda x: x[::-1].copy()[::-1],
    "every other column": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "unmasked": np.ma.array,
}


@pytest.mark.parametrize("scalar", [np.float32, np.float64])
@pytest.mark.parametrize("layout", [*IN_PLACE, *COPIED])
def test_layouts_give_the_same_bytes(layout, scalar):
    lay_out = (IN_PLACE | COPIED)[layout]
    x0, x1 = X0.astype(scalar), X1.astype(scalar)
    expected = scene(x0).resolve(x0, x1).positions
    given = lay_out(x1)
    positions = scene(lay_out(x0), lay_out(FACES)).resolve(lay_out(x0), given).positions
    assert positions.dtype == scalar
    assert same_bytes(positions, expected)
    assert np.array_equal(given, x1)
    if layout in IN_PLACE:
        assert np.shares_memory(_arrays.points(given, "x1"), given)


@pytest.mark.parametrize("scalar", [np.int8, np.uint16, np.int32, np.uint64])
def test_lists_and_any_integers(scalar):
    x0, x1 = (4 * X0).astype(int), (4 * X1).astype(int)
    hits = scene(x0, FACES.astype(scalar)).detect(x0.tolist(), x1)
    assert hits.vertex_face.tolist() == [[3, 0, 1, 2]]


def test_mixed_precision_gives_doubles():
    assert scene().resolve(X0.astype(np.float32), X1).positions.dtype == np.float64


def test_a_broadcast_row_is_not_read_as_packed():
    point = np.broadcast_to(X0[3], (4, 3))
    assert np.array_equal(_arrays.points(point, "x").ravel(), np.tile(X0[3], 4))
    assert _arrays.points(point, "x").strides == (24, 8)


IS_LOW, LOW_FLOOR = X0[:, 2] == 0, FLOOR[0] - [0, 0, 0.1]


@pytest.mark.parametrize(
    ("keyword", "plain", "other"),
    [
        ("pinned", [0, 1, 2], np.nonzero(IS_LOW)),
        ("pinned", [0, 1, 2], np.argwhere(IS_LOW)),
        ("pinned", [0, 1, 2], IS_LOW[:, None]),
        ("masses", [1, 2, 3, 4], [[1], [2], [3], [4]]),
        ("obstacles", [(LOW_FLOOR, FACES)], (LOW_FLOOR, FACES)),
        ("obstacles", [(LOW_FLOOR, FACES)], [LOW_FLOOR.tolist(), FACES.tolist()]),
        ("obstacles", [(LOW_FLOOR, FACES)], buckram.Mesh(LOW_FLOOR, FACES)),
    ],
)
def test_other_spellings_of_a_keyword(keyword, plain, other):
    unset, expected, found = (
        scene(**{keyword: value}).resolve(X0, X1, thickness=np.array(0.01)).positions
        for value in (None, plain, other)
    )
    assert same_bytes(found, expected) and not same_bytes(found, unset)


def test_a_remeshed_scene_forgets_no_array_that_was_overwritten():
    masses, floor = np.arange(1.0, 5), LOW_FLOOR.copy()
    subject = scene(masses=masses, obstacles=[(floor, FACES)])
    expected = subject.resolve(X0, X1).positions
    masses[:], floor[:] = 1, 7
    subject.remesh(X0, FACES)
    assert same_bytes(subject.resolve(X0, X1).positions, expected)


def test_an_empty_scene():
    empty = scene([], [])
    assert len(empty.detect([], [], safe_times=True)) == 0
    assert empty.resolve([], []).positions.shape == (0, 3)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"faces": [[0, 1, -1]]}, ValueError, r"faces\[0, 2\] is -1"),
        ({"faces": [[0, 4, 2]]}, ValueError, r"faces\[0, 1\] is 4; .* below 4"),
        ({"faces": [[0, 1, 2**32 + 2]]}, ValueError, "is 4294967298"),
        ({"faces": [[0.0, 1, 2]]}, TypeError, "faces must hold integers"),
        ({"faces": [[0, 1, 2, 3]]}, ValueError, r"faces has the shape \(1, 4\)"),
        ({"faces": [[0, 1, 2], [0, 1]]}, ValueError, "faces is no regular array"),
        ({"faces": None}, TypeError, "needs faces"),
        ({"x0": X0[:, :2]}, ValueError, r"x0 has the shape \(4, 2\)"),
        ({"x0": X0 + 0j}, TypeError, "x0 must hold real numbers"),
        ({"x0": "cloth.obj"}, TypeError, "x0 must hold real numbers, not str"),
        ({"x0": np.ma.masked_equal(X0, 1)}, ValueError, "masked"),
        ({"edges": [[0, 9]]}, ValueError, r"edges\[0, 1\] is 9"),
        ({"pinned": [4], "obstacles": [FLOOR]}, ValueError, r"pinned\[0\] is 4"),
        ({"pinned": [True, False]}, ValueError, "pinned has the shape"),
        ({"masses": [1, 1]}, ValueError, "masses has the shape"),
        ({"masses": [1, 1, 1, -1]}, ValueError, "mass"),
        ({"groups": -1}, ValueError, "groups"),
        ({"guides": [(0, "curve", (0, 0, 1))]}, ValueError, r"guides\[0\]"),
        ({"obstacles": [(X0, [[0, 1, 4]])]}, ValueError, r"obstacles\[0\]: faces"),
        ({"obstacles": [FLOOR[0]]}, TypeError, r"obstacles\[0\] must be a mesh"),
        ({"obstacles": [0, 1, 2]}, TypeError, "belong in pinned"),
        ({"obstacles": [(X0, X1, FACES)]}, TypeError, "give its motion to each step"),
        ({"pinned": np.array([1, 1, 1, 0], np.uint8)}, ValueError, "a mask must be of bool"),
        ({"pinned": [[0, 1], [2, 3]]}, ValueError, r"pinned has the shape \(2, 2\)"),
        ({"faces": np.array([3, 0, 1, 2])}, ValueError, "faces is flat.* PyVista"),
        ({"backend": "cuda"}, ValueError, "'auto', 'cpu', 'opencl'"),
        ({"threads": -1}, ValueError, "threads is -1"),
        ({"threads": 1.5}, TypeError, "threads must be an integer"),
        ({"max_memory": 1}, MemoryError, "need"),
        ({"backend": "opencl", "device": 60}, RuntimeError, "OpenCL"),
    ],
)
def test_bad_scenes(options, error, message):
    with pytest.raises(error, match=message):
        scene(**options)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"x1": X1[:3]}, ValueError, "x1 has 3 vertices, but 4"),
        ({"x1": X1 * np.nan}, ValueError, "vertex 0 is .*nan"),
        ({"thickness": -1}, ValueError, "thickness is -1"),
        ({"friction": "high"}, TypeError, "friction must be a number"),
        ({"rounds": -1}, ValueError, "rounds is -1"),
        ({"duration": 0}, ValueError, "duration is 0"),
        ({"solver": "lu"}, ValueError, "'jacobi', 'cg'"),
        ({"restitution": 0.5}, ValueError, "velocities=True"),
        ({"attachments": [(3, 9, 1.0)]}, ValueError, "vertex 9"),
        ({"attachments": [(3, 0)]}, TypeError, r"attachments\[0\]"),
        ({"obstacles": [None]}, ValueError, "the scene has 0"),
    ],
)
def test_bad_steps_leave_the_scene_usable(options, error, message):
    subject = scene()
    with pytest.raises(error, match=message):
        subject.resolve(**{"x0": X0, "x1": X1, **options})
    assert len(subject.detect(X0, X1)) == 1


def test_a_warning_points_at_the_caller():
    with pytest.warns(buckram.BuckramWarning, match="coincide") as caught:
        scene(np.vstack([X0, X0[:1]]))
    assert [warning.filename.endswith("samples.py") for warning in caught] == [True]
