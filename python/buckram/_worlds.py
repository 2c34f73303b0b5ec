"""The results of many worlds as one, in which the worlds' vertices and faces count on in turn."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._assembly import Assembly
from ._results import Contacts, Hits, Resolution

_Result = TypeVar("_Result", Hits, Resolution)
_Join = Callable[[list[Any]], Any]

_ENDINGS = ("unchanged", "solver", "fail-safe")


def _counted_on(step: int) -> _Join:
    """-1, which marks none, stays."""

    def join(parts: list[NDArray[Any]]) -> NDArray[Any]:
        rows = np.concatenate(parts)
        firsts = np.repeat(step * np.arange(len(parts), dtype=rows.dtype), [len(p) for p in parts])
        return np.where(rows < 0, rows, (rows.T + firsts).T)

    return join


def _padded_paths(paths: list[NDArray[Any]]) -> NDArray[Any]:
    """A world with fewer legs stands still in the last ones."""
    poses = np.arange(max(map(len, paths)))
    return np.stack([path[np.minimum(poses, len(path) - 1)] for path in paths])


def _joined(kind: type[Any], parts: Sequence[Any], assembly: Assembly, **given: Any) -> Any:
    vertex_lists = "vertex_face", "edge_edge", "vertices", "touching", "pinched", "tangled"
    joins: dict[str, _Join] = {
        **dict.fromkeys(vertex_lists, _counted_on(assembly.count)),
        **dict.fromkeys(("vertex_face_toi", "edge_edge_toi"), np.concatenate),
        **dict.fromkeys(("points", "normals", "weights", "impulses"), np.concatenate),
        **dict.fromkeys(("legs", "rounds", "largest_correction", "largest_stretch"), max),
        **dict.fromkeys(("earliest_toi", "least_gap"), min),
        "faces": _counted_on(assembly.face_count),
        "contacts": lambda contacts: _joined(Contacts, contacts, assembly),
        "path": _padded_paths,
        "ending": lambda endings: max(endings, key=_ENDINGS.index),
    }
    for name in {field.name for field in fields(kind)} - given.keys():
        values = [value for part in parts if (value := getattr(part, name)) is not None]
        join = joins.get(name, sum if values and isinstance(values[0], int) else np.stack)
        given[name] = join(values) if values else None
    return kind(**given)


def join_worlds(parts: Sequence[_Result], assembly: Assembly, **given: Any) -> _Result:
    """Counts add up, lists follow each other, and arrays with a row for each vertex are stacked."""
    whole: _Result = _joined(type(parts[0]), parts, assembly, worlds=tuple(parts), **given)
    return whole
