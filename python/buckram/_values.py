"""Checks of single arguments. ctypes would wrap an integer or cut a string silently."""

import numbers
import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias, TypeVar

import numpy as np

from ._tensors import unwrapped

FilePath: TypeAlias = str | os.PathLike[str]
_Item = TypeVar("_Item")

UINT32_MAX = 2**32 - 1


def _scalar(value: object, name: str) -> object:
    value = unwrapped(value, name)
    return value.item() if isinstance(value, np.ndarray) and value.ndim == 0 else value


def integer(value: object, name: str, least: int = 0, most: int = UINT32_MAX) -> int:
    value = _scalar(value, name)
    if isinstance(value, bool) or not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}")
    if not least <= int(value) <= most:
        raise ValueError(f"{name} is {value}; it must be from {least} to {most}")
    return int(value)


def positive_or_default(value: object, name: str, most: int = UINT32_MAX) -> int:
    """None becomes 0, which asks the library for its default."""
    return 0 if value is None else integer(value, name, 1, most)


def number(value: object, name: str) -> float:
    value = _scalar(value, name)
    if not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {type(value).__name__}")
    try:
        return float(value)
    except OverflowError:
        raise ValueError(f"{name} is too large for a float") from None


def listed(values: Iterable[_Item], name: str) -> list[_Item]:
    values = unwrapped(values, name)
    if not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        raise TypeError(f"{name} must be a list, not {type(values).__name__}")
    return list(values)


def positive_or_none(value: object, name: str) -> float:
    """None becomes 0, which asks the library for its default."""
    if value is not None and not number(value, name) > 0:
        raise ValueError(f"{name} is {value}; it must be positive, or None")
    return 0.0 if value is None else number(value, name)


def choice(value: object, name: str, choices: Mapping[str, int]) -> int:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} is {value!r}; it must be one of {', '.join(map(repr, choices))}")
    return choices[value]


def c_string(value: FilePath, name: str) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"{name} must be a string, not {type(value).__name__}")
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ValueError(f"{name} holds a null character")
    return encoded
