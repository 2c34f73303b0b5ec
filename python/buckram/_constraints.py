"""Guides and attachments, from tuples to the library's structs."""

from collections.abc import Iterable
from ctypes import Array
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from . import _abi as abi
from ._arrays import index_list, vector
from ._values import UINT32_MAX, choice, integer, listed, number

Guide: TypeAlias = tuple[int, Literal["line", "plane"], ArrayLike]
Attachment: TypeAlias = tuple[int, int, float] | tuple[int, ArrayLike, ArrayLike, float]

_GUIDE_KINDS = {"line": abi.BK_GUIDE_LINE, "plane": abi.BK_GUIDE_PLANE}


def _guide(row: Any, name: str) -> abi.bk_guide:
    if not isinstance(row, tuple | list) or len(row) != 3:
        raise TypeError(f"{name} must be (vertex, 'line' or 'plane', direction)")
    return abi.bk_guide(
        integer(row[0], f"the vertex of {name}"),
        choice(row[1], f"the kind of {name}", _GUIDE_KINDS),
        tuple(vector(row[2], f"the direction of {name}")),
    )


def _attachment(row: Any, name: str) -> abi.bk_attachment:
    if not isinstance(row, tuple | list) or len(row) not in (3, 4):
        raise TypeError(
            f"{name} must be (vertex, anchor, length) or (vertex, anchors, weights, length)"
        )
    anchors, weights = ([row[1]] * 3, (1, 0, 0)) if len(row) == 3 else row[1:3]
    anchors = index_list(anchors, f"{name}: anchors", UINT32_MAX)
    if len(anchors) != 3:
        raise ValueError(f"{name} has {len(anchors)} anchors; it needs three")
    return abi.bk_attachment(
        integer(row[0], f"the vertex of {name}"),
        tuple(anchors.tolist()),
        tuple(vector(weights, f"{name}: weights")),
        number(row[-1], f"the length of {name}"),
    )


def pack_guides(rows: Iterable[Guide]) -> "Array[abi.bk_guide]":
    packed = [_guide(row, f"guides[{k}]") for k, row in enumerate(rows)]
    return (abi.bk_guide * len(packed))(*packed)


def pack_attachments(rows: Iterable[Attachment]) -> "Array[abi.bk_attachment]":
    packed = [
        _attachment(row, f"attachments[{k}]") for k, row in enumerate(listed(rows, "attachments"))
    ]
    return (abi.bk_attachment * len(packed))(*packed)
