"""What steps return. Every array is a copy, so it outlives the next step and the scene."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from . import _abi as abi
from ._arrays import Doubles, Indices, Points, copy, copy_columns
from ._library import lib

Ending: TypeAlias = Literal["unchanged", "solver", "fail-safe"]

_ENDINGS: dict[int, Ending] = {
    abi.BK_ENDED_UNCHANGED: "unchanged",
    abi.BK_ENDED_BY_SOLVER: "solver",
    abi.BK_ENDED_BY_FAIL_SAFE: "fail-safe",
}
_STAGES = {
    "total": abi.BK_STAGE_TOTAL,
    "refit": abi.BK_STAGE_REFIT,
    "pairs": abi.BK_STAGE_PAIRS,
    "ccd": abi.BK_STAGE_CCD,
    "response": abi.BK_STAGE_RESPONSE,
}


@dataclass(frozen=True, eq=False)
class Contacts:
    """One row a contact. The weighted sum of its vertices joins the closest points."""

    vertices: Indices
    """(n, 4): a vertex and a face's corners, or the ends of two edges."""
    faces: Indices
    """(n,): the triangle, or -1 for two edges."""
    points: Doubles
    normals: Doubles
    """(n, 3): the unit direction in which the first side lay before the impact."""
    weights: Doubles
    impulses: Doubles | None
    """(n, 3), from `resolve`: each vertex receives its weight times this."""


@dataclass(frozen=True, eq=False)
class Hits:
    """The collisions of a step."""

    vertex_face: Indices
    """(n, 4): the vertex, and the face's corners."""
    edge_edge: Indices
    """(m, 4): the ends of both edges."""
    vertex_face_toi: Doubles
    edge_edge_toi: Doubles
    earliest_toi: float | None
    """None where nothing collides."""
    capped: int
    """Pairs that were called hits at the solver's work cap."""
    contacts: Contacts | None
    """If asked for: the vertex-face pairs, and then the edge-edge pairs."""
    safe_times: Doubles | None
    """If asked for: each vertex's first time of impact, or 1. Moving each vertex to its own time is
    not safe; only moving all to the least time is."""
    seconds: dict[str, float]
    worlds: tuple["Hits", ...] = ()
    """In a scene of many worlds, each one's own."""

    def __len__(self) -> int:
        return len(self.vertex_face) + len(self.edge_edge)


@dataclass(frozen=True, eq=False)
class Resolution:
    """A step's end, reached without collision but at touching, pinched and released vertices."""

    positions: Points
    velocities: Points | None
    """If asked for: the step's velocities, corrected so that no contact goes on closing."""
    contacts: Contacts | None
    """If asked for: the contacts that pushed."""
    forces: Doubles | None
    """If asked for: the contact force on each object, and then on each obstacle."""
    torques: Doubles | None
    """With the forces: about each centre of mass, or the mean of an obstacle's vertices."""
    zones: Indices
    """Each vertex's impact zone, or -1."""
    touching: Indices
    """Vertices of pairs that touch at the start."""
    pinched: Indices
    """Free vertices that still collide, having no way out of prescribed motion."""
    tangled: Indices
    """Vertices of primitives that intersect at the start, and those that `release` let pass."""
    legs: int
    """How many straight moves lead from the start to `positions`."""
    path: Points | None
    """If asked for, (legs + 1, n, 3): the start, and the end of each leg. Obstacles are left out;
    like pins, they make their whole move in the first leg."""
    largest_correction: float
    """The farthest that a vertex lies from where it was wanted."""
    largest_stretch: float
    """The largest ratio of an edge's length to the longer of its lengths in `x0` and `x1`."""
    least_gap: float | None
    """The least share that a pair keeps of its due gap: the thickness, or its gap in `x0` if that
    is less. None without a thickness."""
    ending: Ending
    collisions: int
    """Pairs that collide in the input."""
    capped: int
    earliest_toi: float | None
    rounds: int
    sweeps: int
    moved_vertices: int
    rigid_vertices: int
    stayed_vertices: int
    seconds: dict[str, float]
    worlds: tuple["Resolution", ...] = ()
    """In a scene of many worlds, each one's own."""


def _count(result: int, what: int) -> int:
    return int(lib.bk_result_count(result, what))


def _earliest(result: int) -> float | None:
    time = float(lib.bk_result_earliest(result))
    return time if math.isfinite(time) else None


def copy_seconds(result: int) -> dict[str, float]:
    return {name: lib.bk_result_seconds(result, stage) for name, stage in _STAGES.items()}


def _contacts(result: int, has_impulses: bool) -> Contacts:
    rows = _count(result, abi.BK_COUNT_PAIRS)
    vertices, faces, points, normals, weights = copy_columns(
        rows,
        (lib.bk_result_vertices(result), np.int32, (4,)),
        (lib.bk_result_faces(result), np.int32, ()),
        (lib.bk_result_points(result), np.float64, (3,)),
        (lib.bk_result_normals(result), np.float64, (3,)),
        (lib.bk_result_weights(result), np.float64, (4,)),
    )
    impulses = copy(lib.bk_result_impulses(result), np.float64, rows, 3) if has_impulses else None
    return Contacts(vertices, faces, points, normals, weights, impulses)


def hit_columns(with_contacts: bool) -> int:
    """What `copy_hits` will read, for a device to deliver with the step."""
    contacts = (
        abi.BK_COLUMN_FACES | abi.BK_COLUMN_NORMALS | abi.BK_COLUMN_WEIGHTS | abi.BK_COLUMN_POINTS
    )
    return abi.BK_COLUMN_VERTICES | abi.BK_COLUMN_TIMES | (contacts if with_contacts else 0)


def copy_hits(result: int, with_contacts: bool, safe_times: Doubles | None) -> Hits:
    rows = _count(result, abi.BK_COUNT_PAIRS)
    split = _count(result, abi.BK_COUNT_VERTEX_FACE)
    contacts = _contacts(result, has_impulses=False) if with_contacts else None
    if contacts is None:
        vertices = copy(lib.bk_result_vertices(result), np.int32, rows, 4)
    else:
        vertices = contacts.vertices
    times = copy(lib.bk_result_times(result), np.float64, rows)
    return Hits(
        vertex_face=vertices[:split],
        edge_edge=vertices[split:],
        vertex_face_toi=times[:split],
        edge_edge_toi=times[split:],
        earliest_toi=_earliest(result),
        capped=_count(result, abi.BK_COUNT_CAPPED),
        contacts=contacts,
        safe_times=safe_times,
        seconds=copy_seconds(result),
    )


def copy_pinched(result: int) -> Indices:
    return copy(lib.bk_result_pinched(result), np.int32, _count(result, abi.BK_COUNT_PINCHED))


def copy_resolution(
    result: int,
    positions: Points,
    velocities: Points | None,
    with_contacts: bool,
    vertex_count: int,
    object_count: int,
) -> Resolution:
    def by_object(source: int | None) -> Doubles | None:
        return copy(source, np.float64, object_count, 3) if source else None

    def vertices(source: int | None, counter: int) -> Indices:
        return copy(source, np.int32, _count(result, counter))

    legs = _count(result, abi.BK_COUNT_LEGS)
    path = None
    if poses := lib.bk_result_path(result):
        with_obstacles = copy(poses, np.float64, legs + 1, vertex_count, 3)
        path = with_obstacles[:, : len(positions)].astype(positions.dtype)
    least_gap = lib.bk_result_quality(result, abi.BK_QUALITY_LEAST_GAP)
    return Resolution(
        positions=positions,
        velocities=velocities,
        contacts=_contacts(result, has_impulses=True) if with_contacts else None,
        forces=by_object(lib.bk_result_forces(result)),
        torques=by_object(lib.bk_result_torques(result)),
        zones=copy(lib.bk_result_zones(result), np.int32, len(positions)),
        touching=vertices(lib.bk_result_touching(result), abi.BK_COUNT_TOUCHING),
        pinched=copy_pinched(result),
        tangled=vertices(lib.bk_result_tangled(result), abi.BK_COUNT_TANGLED),
        legs=legs,
        path=path,
        largest_correction=lib.bk_result_quality(result, abi.BK_QUALITY_LARGEST_CORRECTION),
        largest_stretch=lib.bk_result_quality(result, abi.BK_QUALITY_LARGEST_STRETCH),
        least_gap=None if math.isnan(least_gap) else least_gap,
        ending=_ENDINGS[lib.bk_result_ending(result)],
        collisions=_count(result, abi.BK_COUNT_VERTEX_FACE)
        + _count(result, abi.BK_COUNT_EDGE_EDGE),
        capped=_count(result, abi.BK_COUNT_CAPPED),
        earliest_toi=_earliest(result),
        rounds=_count(result, abi.BK_COUNT_ROUNDS),
        sweeps=_count(result, abi.BK_COUNT_SWEEPS),
        moved_vertices=_count(result, abi.BK_COUNT_MOVED),
        rigid_vertices=_count(result, abi.BK_COUNT_RIGID_VERTICES),
        stayed_vertices=_count(result, abi.BK_COUNT_STAYED),
        seconds=copy_seconds(result),
    )
