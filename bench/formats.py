"""Reads meshes and pair lists without Buckram's own readers, so that the checks stand alone."""

import csv
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">", "ascii": "="}
SCALARS = {
    "uchar": "u1", "uint8": "u1", "int": "i4", "int32": "i4", "uint": "u4", "uint32": "u4",
    "float": "f4", "float32": "f4", "double": "f8", "float64": "f8",
}  # fmt: skip

Pair = tuple[str, int, int, int, int]


class BenchError(Exception):
    """A cause that the user can act on."""


@dataclass(frozen=True)
class Mesh:
    positions: NDArray[np.float64]
    triangles: NDArray[np.int32]
    edges: NDArray[np.int32] = field(default_factory=lambda: np.empty((0, 2), np.int32))


@dataclass
class Element:
    name: str
    count: int
    fields: list[tuple[str, str]]


def _read_header(file: BinaryIO) -> tuple[str, list[Element]]:
    encoding, elements = "", list[Element]()
    for line in file:
        match line.decode("latin-1").split():
            case ["format", name, _]:
                encoding = name
            case ["element", name, count]:
                elements.append(Element(name, int(count), []))
            case ["property", "list", size, index, _]:
                elements[-1].fields.append(("size", SCALARS[size]))
                elements[-1].fields += [(corner, SCALARS[index]) for corner in "abc"]
            case ["property", scalar, name]:
                elements[-1].fields.append((name, SCALARS[scalar]))
            case ["end_header"]:
                return encoding, elements
    raise ValueError("the header has no end")


def _read_rows(file: BinaryIO, encoding: str, element: Element) -> NDArray[np.void]:
    row = np.dtype([(name, BYTE_ORDERS[encoding] + scalar) for name, scalar in element.fields])
    if encoding == "ascii":
        return np.array([tuple(file.readline().split()) for _ in range(element.count)], row)
    return np.frombuffer(file.read(row.itemsize * element.count), row, element.count)


def read_ply(path: Path) -> Mesh:
    try:
        with path.open("rb") as file:
            encoding, elements = _read_header(file)
            rows = {e.name: _read_rows(file, encoding, e) for e in elements if e.fields}
        if np.any(rows["face"]["size"] != 3):
            raise ValueError("a face is not a triangle")
        rods = rows.get("edge", np.empty(0, [("vertex1", "i4"), ("vertex2", "i4")]))
        return Mesh(
            np.column_stack([rows["vertex"][axis] for axis in "xyz"]).astype(np.float64),
            np.column_stack([rows["face"][corner] for corner in "abc"]).astype(np.int32),
            np.column_stack([rods["vertex1"], rods["vertex2"]]).astype(np.int32),
        )
    except (LookupError, ValueError) as error:
        raise BenchError(f"{path} is not a triangle mesh in PLY: {error!r}") from error


def read_pairs(path: Path) -> list[Pair]:
    """Rows of `type,v0,v1,v2,v3,...`, with the orders that carry no meaning sorted away."""
    pairs: list[Pair] = []
    with path.open(newline="") as file:
        for line, row in enumerate(csv.reader(file), 1):
            if not row or row[0] == "type":
                continue
            try:
                pairs.append(_canonical(row[0], *map(int, row[1:5])))
            except (TypeError, ValueError) as error:
                raise BenchError(f"{path}:{line}: expected vf or ee and four indices") from error
    return pairs


def _canonical(kind: str, a: int, b: int, c: int, d: int) -> Pair:
    if kind == "vf":
        b, c, d = sorted((b, c, d))
    elif kind == "ee":
        (a, b), (c, d) = sorted((sorted((a, b)), sorted((c, d))))
    else:
        raise ValueError(kind)
    return kind, a, b, c, d
