"""From the caller's arrays to those that the library reads, and from the library's to copies."""

from ctypes import memmove
from itertools import accumulate
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _abi as abi
from ._tensors import unwrapped

Points: TypeAlias = NDArray[Any]  # float32 or float64, and assignable to either.
Doubles: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int32]
Column: TypeAlias = tuple[int | None, type[Any], tuple[int, ...]]  # Address, scalar, row's shape.
_Scalar = TypeVar("_Scalar", bound=np.generic)
_LINE = 64  # Bytes to which columns are aligned.


def numeric(values: object, name: str, kinds: str = "fiu") -> NDArray[Any]:
    values = unwrapped(values, name)
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries")
    try:
        array = np.asarray(values)
    except ValueError as cause:
        raise ValueError(f"{name} is no regular array: {cause}") from None
    if array.size and array.dtype.kind not in kinds:
        wanted = "real numbers" if "f" in kinds else "integers"
        given = array.dtype if array.ndim else type(values).__name__
        raise TypeError(f"{name} must hold {wanted}, not {given}")
    return array


def _rows(array: NDArray[Any], name: str, width: int) -> NDArray[Any]:
    if array.shape == (0,):
        return array.reshape(0, width)
    if array.ndim != 2 or array.shape[1] != width:
        raise ValueError(f"{name} has the shape {array.shape}; it must be (n, {width})")
    return array


def points(values: object, name: str) -> Points:
    """The caller's own memory where a bk_view can describe it, else a packed copy."""
    array = _rows(numeric(values, name), name, 3)
    is_narrow = array.dtype.kind == "f" and array.itemsize <= 4
    scalar = np.dtype(np.float32 if is_narrow else np.float64)
    between_points, between_axes = array.strides
    if array.dtype == scalar and between_axes == scalar.itemsize <= between_points // 3:
        return array
    return np.array(array, scalar, order="C")


def _checked_indices(array: NDArray[Any], name: str, limit: int) -> NDArray[np.uint32]:
    if array.size and (array.min() < 0 or array.max() >= limit):
        place = np.argwhere((array < 0) | (array >= limit))[0]
        raise ValueError(
            f"{name}{place.tolist()} is {array[tuple(place)]}; "
            f"it must be at least 0 and below {limit}"
        )
    return np.array(array, np.uint32, order="C")


def index_rows(values: object, name: str, width: int, limit: int) -> NDArray[np.uint32]:
    array = numeric(() if values is None else values, name, "iu")
    return _checked_indices(_rows(array, name, width), name, limit)


def index_list(values: object, name: str, limit: int) -> NDArray[np.uint32]:
    # Squeezed, since np.nonzero gives a row and np.argwhere a column.
    array = np.atleast_1d(numeric(values, name, "iu").squeeze())
    if array.ndim != 1:
        raise ValueError(f"{name} has the shape {array.shape}; it must be (n,)")
    return _checked_indices(array, name, limit)


def one_each(values: object, name: str, count: int, kinds: str = "fiu") -> NDArray[Any]:
    """`count` values, from as many, which may be a column, or from a single one."""
    array = numeric(values, name, kinds)
    if array.shape == (count, 1):
        return array[:, 0]
    if array.shape not in ((), (count,)):
        raise ValueError(f"{name} has the shape {array.shape}; it must be one value or ({count},)")
    return np.broadcast_to(array, (count,))


def vector(values: object, name: str) -> Doubles:
    array = numeric(values, name)
    if array.shape != (3,):
        raise ValueError(f"{name} has the shape {array.shape}; it must be three numbers")
    return np.array(array, np.float64)


# None of the next four keeps its array alive: hold it in a variable until the call has returned.


def address(array: NDArray[Any] | None) -> int | None:
    return None if array is None or not array.size else int(array.ctypes.data)


def view(array: Points) -> abi.bk_view:
    scalar = abi.BK_FLOAT if array.itemsize == 4 else abi.BK_DOUBLE
    return abi.bk_view(address(array), len(array), array.strides[0], scalar)


def output(array: Points) -> abi.bk_output:
    return abi.bk_output.from_buffer_copy(view(array))


def triangles(faces: NDArray[Any]) -> abi.bk_triangles:
    return abi.bk_triangles(address(faces), len(faces))


def copy(source: int | None, scalar: type[_Scalar], *shape: int) -> NDArray[_Scalar]:
    """Indices are copied as int32, which holds them all and reads the mark for none as -1."""
    return _filled(np.empty(shape, scalar), source)


def copy_columns(rows: int, *columns: Column) -> list[NDArray[Any]]:
    """Copies into one block, which takes fewer page faults than several would."""
    types = [np.dtype((scalar, row)) for _, scalar, row in columns]
    sizes = [-(-rows * row.itemsize // _LINE) * _LINE for row in types]
    block, offsets = np.empty(sum(sizes), np.uint8), accumulate(sizes, initial=0)
    return [
        _filled(np.ndarray(rows, row, block, offset), column[0])
        for column, row, offset in zip(columns, types, offsets, strict=False)
    ]


def _filled(array: NDArray[_Scalar], source: int | None) -> NDArray[_Scalar]:
    if array.size:
        if source is None:
            raise RuntimeError("the library returned no array where one was due")
        memmove(array.ctypes.data, source, array.nbytes)
    return array


def copy_points(packed: abi.bk_view) -> Points:
    if packed.scalar == abi.BK_FLOAT:
        return copy(packed.data, np.float32, packed.count, 3)
    return copy(packed.data, np.float64, packed.count, 3)
