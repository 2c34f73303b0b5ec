"""The form in which all that is public is pickled and copied.

A pickle calls `blank(format, name)` with the class's public name, and gives it a dict: a result's
fields, or the arguments and state of what owns a context. It names nothing else of the package, so
modules may move. Users store pickles, so this module and `blank` keep their names for ever.
"""

import copyreg
import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._mesh import Mesh
from ._tensors import unwrapped

FORMAT = 1

_classes: dict[str, type[Any]] = {}


def blank(version: int, kind: str | type[Any]) -> Any:
    """A field that is newer than the pickle keeps the default that it gets here, or None."""
    if version > FORMAT:
        raise ValueError(
            f"the pickle is of format {version}, and this Buckram reads format {FORMAT}"
        )
    if isinstance(kind, str):
        if kind not in _classes:
            raise ValueError(f"the pickle holds a {kind}, which needs a later Buckram")
        kind = _classes[kind]
    made = object.__new__(kind)
    for field in dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ():
        default = None if field.default is dataclasses.MISSING else field.default
        factory = field.default_factory
        vars(made)[field.name] = default if factory is dataclasses.MISSING else factory()
    return made


def reduced(subject: object, state: Mapping[str, Any]) -> tuple[Any, ...]:
    """A caller's subclass is stored as itself."""
    kind = type(subject)
    return blank, (FORMAT, kind.__name__ if _classes.get(kind.__name__) is kind else kind), state


def register(public: Iterable[object]) -> None:
    for kind in public:
        if not isinstance(kind, type):
            continue
        _classes[kind.__name__] = kind
        if dataclasses.is_dataclass(kind) and "__reduce__" not in vars(kind):
            copyreg.pickle(kind, lambda result: reduced(result, vars(result)))


def snapshot(value: Any) -> Any:
    """A copy of an argument that is made of NumPy's and Python's own types, and of meshes."""
    value = unwrapped(value, "an argument")
    if value is None or type(value) in (bool, int, float, str) or isinstance(value, np.generic):
        return value
    if isinstance(value, Mesh):
        return Mesh(**snapshot(vars(value)))
    if isinstance(value, Mapping):
        return {key: snapshot(item) for key, item in value.items()}
    for container in (list, tuple, set, frozenset):
        if isinstance(value, container):
            return container(map(snapshot, value))
    if isinstance(value, str):
        return "".join(value)
    array = np.array(value)
    return array if array.ndim else array.item()
