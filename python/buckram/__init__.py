"""Continuous collision detection and response for deforming meshes, on NumPy arrays."""

from . import _pickles
from ._animation import RepairedFrame
from ._context import BuckramWarning, Device, devices
from ._field import DistanceField, FieldSamples
from ._files import read_mesh, write_mesh
from ._library import lib as _lib
from ._mesh import Mesh
from ._motion import Dent
from ._pairs import PairHits, ccd
from ._posed import ConvexDistances, ConvexSet, convex_distances, poses_at
from ._queries import ObjectDistances, Proximity, SurfacePoints
from ._repair import Intersections, Untangling
from ._results import Contacts, Hits, Resolution
from ._rigid_meshes import Proxy
from ._scene import Scene
from ._simulation import Frame, SimulatedObject, Simulation, example_scenes
from ._surfaces import height_field, implicit_surface, parametric_surface
from ._terms import Terms
from ._usd import UsdMesh, read_usd, write_usd

__version__: str = _lib.bk_version().decode()

__all__ = [
    "BuckramWarning",
    "Contacts",
    "ConvexDistances",
    "ConvexSet",
    "Dent",
    "Device",
    "DistanceField",
    "FieldSamples",
    "Frame",
    "Hits",
    "Intersections",
    "Mesh",
    "ObjectDistances",
    "PairHits",
    "Proximity",
    "Proxy",
    "RepairedFrame",
    "Resolution",
    "Scene",
    "SimulatedObject",
    "Simulation",
    "SurfacePoints",
    "Terms",
    "Untangling",
    "UsdMesh",
    "ccd",
    "convex_distances",
    "devices",
    "example_scenes",
    "height_field",
    "implicit_surface",
    "parametric_surface",
    "poses_at",
    "read_mesh",
    "read_usd",
    "write_mesh",
    "write_usd",
]

_pickles.register(map(globals().get, __all__))
