"""From a dict that holds arrays to a scene's JSON and the meshes that it names."""

import json
import math
import os
from collections.abc import Mapping
from ctypes import Array
from typing import Any

import numpy as np

from . import _abi as abi
from ._arrays import address, triangles, view
from ._mesh import Mesh, mesh_of
from ._tensors import unwrapped


def _plain(value: object, place: str) -> object:
    """What JSON can hold."""
    value = unwrapped(value, place)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, set | frozenset):
        value = sorted(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {key: _plain(item, f"{place}.{key}".lstrip(".")) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, f"{place}[{k}]") for k, item in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{place} is {value}; it must be finite")
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"{place}: a scene cannot hold a {type(value).__name__}")


class Description:
    """Keeps the arrays alive. What is malformed is left for the library, which names the place."""

    def __init__(self, scene: Mapping[str, Any]) -> None:
        self.meshes: dict[str, Mesh] = {}
        plain = dict(scene)
        if isinstance(objects := plain.get("objects"), list | tuple):
            plain["objects"] = [self._object(o, f"objects[{k}]") for k, o in enumerate(objects)]
        self.text = json.dumps(_plain(plain, "")).encode()

    def packed_meshes(self) -> "Array[abi.bk_sim_mesh]":
        packed = (abi.bk_sim_mesh * len(self.meshes))()
        for entry, (name, mesh) in zip(packed, self.meshes.items(), strict=True):
            entry.name = name.encode()
            entry.positions, entry.triangles = view(mesh.positions), triangles(mesh.faces)
            entry.edges, entry.edge_count = address(mesh.edges), len(mesh.edges)
        return packed

    def _object(self, given: object, place: str) -> object:
        if not isinstance(given, Mapping):
            return given
        plain = dict(given)
        for key in ("mesh", "rest"):
            if key in plain:
                plain[key] = self._name_of(plain[key], f"{place}.{key}")
        if isinstance(poses := plain.get("sequence"), list | tuple):
            plain["sequence"] = [
                self._name_of(pose, f"{place}.sequence[{k}]") for k, pose in enumerate(poses)
            ]
        return plain

    def _name_of(self, source: object, place: str) -> object:
        if isinstance(source, str | os.PathLike):
            return source
        self.meshes[place] = mesh_of(source, place)
        return place
