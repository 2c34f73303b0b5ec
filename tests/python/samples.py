"""Small steps whose answers are known."""

import dataclasses
import os
from pathlib import Path

import numpy as np

import buckram

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("BUCKRAM_PROGRAM", ROOT / "build/buckram")).resolve()
CPU = {"backend": "cpu", "threads": 1}

# A loose point falls through a triangle at t = 0.5.
X0 = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0.25, 0.25, 1]])
X1 = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0.25, 0.25, -1]])
FACES = np.array([[0, 1, 2]])
FLOOR = (np.array([[-9.0, -9, 0], [9, -9, 0], [0, 9, 0]]), FACES)


def scene(x0=X0, faces=FACES, **options):
    return buckram.Scene(x0, faces, **{**CPU, **options})


def scene_of(mesh, **options):
    return scene(mesh, None, **options)


def sheet(side):
    """A unit square at z = 0."""
    x, y = np.meshgrid(np.linspace(0, 1, side), np.linspace(0, 1, side))
    cells = np.arange(side**2).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = (cells + np.array([0, 1, side, 1, side + 1, side])).reshape(-1, 3)
    return np.column_stack([x.ravel(), y.ravel(), np.zeros(side**2)]), faces


def swapping_sheets(side):
    """Two sheets that change places, the upper one askew: x0, x1 and faces."""
    lower, faces = sheet(side)
    upper = lower + np.array([0.013, 0.007, 0.1]) + 0.02 * lower[:, [1, 0, 0]]
    x0 = np.vstack([lower, upper])
    x1 = x0.copy()
    x1[:, 2] = 0.1 - x0[:, 2]
    return x0, x1, np.vstack([faces, faces + len(lower)])


def same_bytes(a, b):
    return a.dtype == b.dtype and a.shape == b.shape and a.tobytes() == b.tobytes()


def contents(value):
    """Equal for results that are the same bytes, but for the clock's readings."""
    if isinstance(value, buckram.Terms):
        return contents((value.energy, value.gradient, value.pair_hessians()))
    if dataclasses.is_dataclass(value):
        fields = (field.name for field in dataclasses.fields(value) if field.name != "seconds")
        return type(value), {name: contents(getattr(value, name)) for name in fields}
    if isinstance(value, np.ndarray):
        return value.dtype, value.shape, value.tobytes()
    return [contents(item) for item in value] if isinstance(value, list | tuple) else repr(value)


class Offered:
    """Offers an array by DLPack, and in no other way."""

    def __init__(self, array, kind=1, **attributes):
        vars(self).update(attributes, _array=array, _kind=kind)

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._kind, 0
