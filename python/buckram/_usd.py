"""Animated meshes in USD, through the optional package usd-core."""

import importlib
import math
import os
import tempfile
import warnings
from collections.abc import Iterable
from ctypes import byref, c_size_t
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import Indices, Points, address, triangles, view
from ._context import BuckramWarning
from ._files import read_mesh, readable_path
from ._library import lib
from ._mesh import Mesh, PointsLike, mesh_from, positions_of
from ._scene import Scene
from ._tensors import unwrapped
from ._values import FilePath


@dataclass(frozen=True, eq=False)
class UsdMesh:
    """A mesh of a stage, in the stage's world coordinates and units."""

    frames: NDArray[np.float64]
    """(frames, n, 3)."""
    faces: Indices
    uv: NDArray[np.float32] | None
    """(m, 3, 2): the texture coordinates of each triangle's corners."""
    frame_rate: float
    up_axis: Literal["Y", "Z"] = "Y"
    meters_per_unit: float = 1


def _pxr(module: str) -> Any:
    try:
        return importlib.import_module(f"pxr.{module}")
    except ImportError as error:
        raise ImportError("USD files need the package usd-core: pip install usd-core") from error


def _open(path: FilePath) -> Any:
    readable_path(path)
    try:
        return _pxr("Usd").Stage.Open(os.fsdecode(path))
    except _pxr("Tf").ErrorException as error:
        raise ValueError(f"{os.fsdecode(path)}: USD cannot read this file") from error


def _find_mesh(stage: Any, prim: str | None) -> Any:
    usd, geom = _pxr("Usd"), _pxr("UsdGeom")
    meshes = [each for each in stage.Traverse(usd.TraverseInstanceProxies()) if each.IsA(geom.Mesh)]
    chosen = [each for each in meshes if prim in (None, each.GetName(), str(each.GetPath()))]
    if len(chosen) != 1:
        paths = ", ".join(str(each.GetPath()) for each in meshes) or "none"
        raise ValueError(f"prim must name one of the stage's meshes, which are: {paths}")
    if chosen[0].HasAttribute("primvars:skel:jointIndices"):
        raise ValueError(f"{chosen[0].GetPath()} is skinned; bake it with UsdSkel.BakeSkinning")
    return geom.Mesh(chosen[0])


def _times(stage: Any, mesh: Any) -> list[float]:
    if stage.HasAuthoredTimeCodeRange():
        first, last = stage.GetStartTimeCode(), stage.GetEndTimeCode()
    else:
        samples = mesh.GetPointsAttr().GetTimeSamples()
        prim = mesh.GetPrim()
        while prim:
            samples += _pxr("UsdGeom").Xformable(prim).GetTimeSamples()
            prim = prim.GetParent()
        first, last = min(samples, default=0), max(samples, default=0)
    step = stage.GetTimeCodesPerSecond() / stage.GetFramesPerSecond()
    return [first + k * step for k in range(int(max(last - first, 0) / step + 1e-9) + 1)]


def _split(points: NDArray[Any], counts: NDArray[Any], indices: NDArray[Any]) -> NDArray[Any]:
    """Each triangle's corners among `indices`, with polygons split as in any other format."""
    corners = np.arange(len(indices))
    if (counts == 3).all():
        return corners.reshape(-1, 3)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corners.obj")
        with path.open("w") as file:
            np.savetxt(file, points[indices], fmt="v %.17g %.17g %.17g")
            for face in np.split(corners + 1, np.cumsum(counts)[:-1]):
                if len(face) > 2:
                    print("f", *face, file=file)
        return read_mesh(path).faces


def _read_uv(mesh: Any, time: float, indices: NDArray[Any], corners: NDArray[Any]) -> Any:
    for primvar in _pxr("UsdGeom").PrimvarsAPI(mesh).GetPrimvarsWithValues():
        if primvar.GetPrimvarName() == "st" or primvar.GetTypeName() == "texCoord2f[]":
            values = np.asarray(primvar.ComputeFlattened(time), np.float32)
            if primvar.GetInterpolation() == "faceVarying":
                return values[corners]
            if primvar.GetInterpolation() in ("vertex", "varying"):
                return values[indices[corners]]
    return None


def read_usd(path: FilePath, prim: str | None = None) -> UsdMesh:
    """Reads a mesh at each frame of a USD stage. It needs usd-core.

    Args:
        prim: The mesh's path or name, if the stage has several.
    """
    stage = _open(path)
    mesh = _find_mesh(stage, prim)
    times = _times(stage, mesh)
    topology = mesh.GetFaceVertexCountsAttr(), mesh.GetFaceVertexIndicesAttr()
    counts, indices = (np.asarray(each.Get(times[0]) or [], np.int32) for each in topology)
    frames: list[NDArray[np.float64]] = []
    for time in times:
        points = np.asarray(mesh.GetPointsAttr().Get(time) or [], np.float64).reshape(-1, 3)
        if frames and not (
            len(points) == len(frames[0])
            and np.array_equal(topology[0].Get(time) or [], counts)
            and np.array_equal(topology[1].Get(time) or [], indices)
        ):
            raise ValueError(f"{mesh.GetPath()} has other vertices or faces at time {time:g}")
        matrix = np.array(mesh.ComputeLocalToWorldTransform(time))
        frames.append(sum((points[:, [k]] * matrix[k, :3] for k in range(3)), matrix[3, :3]))
    if counts.sum() != len(indices) or not ((indices >= 0) & (indices < len(frames[0]))).all():
        raise ValueError(f"the faces of {mesh.GetPath()} do not fit its indices and points")
    corners = _split(frames[0], counts, indices)
    is_mirrored = np.linalg.det(np.array(mesh.ComputeLocalToWorldTransform(times[0]))) < 0
    if (mesh.GetOrientationAttr().Get() == "leftHanded") != is_mirrored:
        corners = corners[:, ::-1]
    uv = _read_uv(mesh, times[0], indices, corners)
    geom = _pxr("UsdGeom")
    about = (
        stage.GetFramesPerSecond(),
        geom.GetStageUpAxis(stage),
        geom.GetStageMetersPerUnit(stage),
    )
    return UsdMesh(np.stack(frames), indices[corners], uv, *about)


def _write_topology(target: Any, mesh: Mesh, uv: ArrayLike | None) -> None:
    target.CreateFaceVertexCountsAttr(np.full(len(mesh.faces), 3, np.int32))
    target.CreateFaceVertexIndicesAttr(np.ascontiguousarray(mesh.faces).ravel())
    target.CreateSubdivisionSchemeAttr("none")  # USD would otherwise show another surface.
    target.CreateDoubleSidedAttr(True)
    if uv is None:
        return
    values = np.asarray(unwrapped(uv, "uv"), np.float32)
    if values.shape not in ((len(mesh.positions), 2), (len(mesh.faces), 3, 2)):
        raise ValueError("uv must be (n, 2) for the vertices, or (m, 3, 2) for the faces' corners")
    primvar = (
        _pxr("UsdGeom")
        .PrimvarsAPI(target)
        .CreatePrimvar(
            "st",
            _pxr("Sdf").ValueTypeNames.TexCoord2fArray,
            "vertex" if values.ndim == 2 else "faceVarying",
        )
    )
    primvar.Set(np.ascontiguousarray(values).reshape(-1, 2))


class _Rounder(Scene):
    """A scene that rounds its frames to floats, and parts what that would make intersect."""

    def round(self, exact: Points, faces: Indices) -> tuple[NDArray[np.float32], bool]:
        """Returns the floats, and whether they have new intersections all the same."""
        given = np.ascontiguousarray(exact, np.float64)
        rounded, spoilt = np.empty(given.shape, np.float32), c_size_t()
        arguments = view(given), triangles(faces), address(rounded), byref(spoilt)
        with self._context.held():
            self._context.call(lib.bk_python_round, self._handle, *arguments)
        return rounded, bool(spoilt)


def _write_frames(
    target: Any, frames: Iterable[PointsLike], faces: ArrayLike, uv: ArrayLike | None
) -> tuple[int, list[int]]:
    """Returns the number of frames, and those in which rounding adds an intersection."""
    mesh, scene, spoilt, count = None, None, [], 0
    for frame in unwrapped(frames, "frames"):
        points = positions_of(frame, f"frame {count}")
        if mesh is None:
            mesh = mesh_from(points, faces, None, "frame 0")
            _write_topology(target, mesh, uv)
        if points.shape != mesh.positions.shape:
            raise ValueError(f"frame {count} has {len(points)} points, not {len(mesh.positions)}")
        if not (np.abs(points) <= np.finfo(np.float32).max).all():
            raise ValueError(f"frame {count} has a coordinate that is not finite as a float")
        rounded = np.ascontiguousarray(points, np.float32)
        if not np.array_equal(rounded, points):
            scene = _Rounder(mesh, backend="cpu") if scene is None else scene
            rounded, is_spoilt = scene.round(points, mesh.faces)
            if is_spoilt:
                spoilt.append(count)
        target.GetPointsAttr().Set(rounded, count)
        target.GetExtentAttr().Set(np.stack([rounded.min(axis=0), rounded.max(axis=0)]), count)
        count += 1
    return count, spoilt


def write_usd(
    path: FilePath,
    frames: Iterable[PointsLike],
    faces: ArrayLike,
    *,
    uv: ArrayLike | None = None,
    frame_rate: float = 24,
    up_axis: Literal["Y", "Z"] = "Y",
    meters_per_unit: float = 1,
) -> None:
    """Writes the frames of a mesh as .usd, .usda or .usdc. It needs usd-core.

    USD holds floats, so triangles that rounding would make intersect are parted by a hair. It warns
    where there is no room for that. A failure spares an earlier file.

    Args:
        uv: Texture coordinates: (n, 2) for the vertices, or (m, 3, 2) for the faces' corners.
        up_axis: That of the frames. They are labelled with it, and not turned.
        meters_per_unit: Likewise their unit, such as 0.01 for centimetres.
    """
    name = Path(os.fsdecode(path))
    if name.suffix not in (".usd", ".usda", ".usdc"):
        raise ValueError(f"{name}: the name must end in .usd, .usda or .usdc")
    for key, value in {"frame_rate": frame_rate, "meters_per_unit": meters_per_unit}.items():
        if not (math.isfinite(value) and value > 0):
            raise ValueError(f"{key} must be a finite number above 0")
    if up_axis not in ("Y", "Z"):
        raise ValueError('up_axis must be "Y" or "Z"')
    geom, stage = _pxr("UsdGeom"), _pxr("Usd").Stage.CreateInMemory()
    target = geom.Mesh.Define(stage, "/" + _pxr("Tf").MakeValidIdentifier(name.stem))
    count, spoilt = _write_frames(target, frames, faces, uv)
    if not count:
        raise ValueError("frames is empty")
    stage.SetDefaultPrim(target.GetPrim())
    stage.SetStartTimeCode(0)
    stage.SetEndTimeCode(count - 1)
    stage.SetFramesPerSecond(frame_rate)
    stage.SetTimeCodesPerSecond(frame_rate)
    geom.SetStageMetersPerUnit(stage, meters_per_unit)
    geom.SetStageUpAxis(stage, up_axis)
    try:
        stage.GetRootLayer().Export(str(name))
    except _pxr("Tf").ErrorException as error:
        raise OSError(f"{name}: USD cannot write this file") from error
    if spoilt:
        warnings.warn(
            f"{name}: floats leave no room to keep triangles apart in {len(spoilt)} of the frames, "
            f"first in frame {spoilt[0]}",
            BuckramWarning,
            stacklevel=2,
        )
