"""The C headers' enums and structs, under their C names. test_abi.py holds the two together."""

from ctypes import (
    Structure,
    c_char,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_uint32,
    c_uint64,
    c_void_p,
    sizeof,
)

BK_OK, BK_PINCHED, BK_ERROR_INPUT, BK_ERROR_MEMORY, BK_ERROR_DEVICE, BK_ERROR_DISK = range(6)
BK_FLOAT, BK_DOUBLE = 1, 2
BK_BACKEND_AUTO, BK_BACKEND_CPU, BK_BACKEND_OPENCL = range(3)
BK_STAGE_TOTAL, BK_STAGE_REFIT, BK_STAGE_PAIRS, BK_STAGE_CCD, BK_STAGE_RESPONSE = range(1, 6)
BK_SCENE_WELD, BK_SCENE_OWN_RESTS = 1, 2
BK_GUIDE_LINE, BK_GUIDE_PLANE = 1, 2
BK_DETECT_EARLIEST = 1
BK_COLUMN_VERTICES, BK_COLUMN_FACES, BK_COLUMN_TIMES = 1, 2, 4
BK_COLUMN_NORMALS, BK_COLUMN_WEIGHTS, BK_COLUMN_POINTS = 8, 16, 32
BK_SOLVER_JACOBI, BK_SOLVER_CONJUGATE_GRADIENTS = range(2)
BK_RESOLVE_RELEASE, BK_RESOLVE_WARM_START, BK_RESOLVE_CONTACTS = 1, 2, 4
BK_RESOLVE_STRAIGHT, BK_RESOLVE_PATH, BK_RESOLVE_FORCES = 8, 16, 32
BK_COUNT_PAIRS, BK_COUNT_VERTEX_FACE, BK_COUNT_EDGE_EDGE, BK_COUNT_CAPPED = range(4)
BK_COUNT_ROUNDS, BK_COUNT_ZONES, BK_COUNT_SWEEPS, BK_COUNT_MOVED = range(4, 8)
BK_COUNT_RIGID_VERTICES, BK_COUNT_TOUCHING, BK_COUNT_PINCHED, BK_COUNT_MEMORY = range(8, 12)
BK_COUNT_TANGLED, BK_COUNT_STAYED, BK_COUNT_LEGS = range(12, 15)
BK_QUALITY_LARGEST_CORRECTION, BK_QUALITY_LARGEST_STRETCH, BK_QUALITY_LEAST_GAP = range(3)
BK_ENDED_UNCHANGED, BK_ENDED_BY_SOLVER, BK_ENDED_BY_FAIL_SAFE = range(3)
BK_VERTEX_FACE, BK_EDGE_EDGE = range(2)
BK_QUERY_SAME_POSITIONS, BK_QUERY_SIGNED = 1, 2
BK_PROXIMITY_SKIP_SURFACE = 1
BK_FIELD_UNSIGNED = 1
BK_HESSIAN_PROJECTED, BK_HESSIAN_EXACT = range(2)
BK_INTERSECT_CURVES = 1
BK_TANGLE_PAIRS, BK_TANGLE_CURVES, BK_TANGLE_POINTS, BK_TANGLE_FOUND = range(4)
BK_TANGLE_ROUNDS, BK_TANGLE_MOVED, BK_TANGLE_TOUCHING = range(4, 7)

BK_RIGID_EARLIEST, BK_RIGID_SKIP_JOINTS = 1, 2
BK_DENT_LEVELS = 8
BK_UNTANGLE_SIDE_AUTO, BK_UNTANGLE_SIDE_FRONT, BK_UNTANGLE_SIDE_BACK = range(3)
BK_DENT_SIDE_AUTO, BK_DENT_SIDE_FRONT, BK_DENT_SIDE_BACK = range(3)

BK_SIM_COUNT_FRAME, BK_SIM_COUNT_FRAMES, BK_SIM_COUNT_OBJECTS, BK_SIM_COUNT_STEPS = range(4)
BK_SIM_COUNT_RETRIES, BK_SIM_COUNT_ROUNDS, BK_SIM_COUNT_ITERATIONS = range(4, 7)
BK_SIM_COUNT_CONTACTS, BK_SIM_COUNT_RIGID_VERTICES = range(7, 9)
BK_SIM_COUNT_PINCHED, BK_SIM_COUNT_TANGLED = range(9, 11)
BK_SIM_SECONDS_TIME = 0
BK_SIM_SECONDS_TOTAL, BK_SIM_SECONDS_DYNAMICS, BK_SIM_SECONDS_COLLISION = range(2, 5)
BK_SIM_SECONDS_REFIT, BK_SIM_SECONDS_PAIRS, BK_SIM_SECONDS_CCD = range(5, 8)
BK_SIM_SECONDS_RESPONSE = 8


class Options(Structure):
    """A struct that begins with its size, so the library's may have more fields than ours."""

    def __init__(self, **fields: object) -> None:
        super().__init__(size=sizeof(self), **fields)


class bk_error(Structure):
    _fields_ = (("status", c_int), ("message", c_char * 508))


class bk_view(Structure):
    _fields_ = (("data", c_void_p), ("count", c_size_t), ("stride", c_size_t), ("scalar", c_int))


class bk_output(Structure):
    _fields_ = bk_view._fields_


class bk_triangles(Structure):
    _fields_ = (("indices", c_void_p), ("count", c_size_t))


class bk_context_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("backend", c_int),
        ("device", c_uint32),
        ("threads", c_uint32),
        ("instruction_set", c_int),
        ("max_memory", c_size_t),
        ("log", c_void_p),
        ("progress", c_void_p),
        ("user", c_void_p),
    )


class bk_device_info(Structure):
    _fields_ = (
        ("backend", c_int),
        ("index", c_uint32),
        ("name", c_char_p),
        ("platform", c_char_p),
        ("driver", c_char_p),
        ("locality", c_char_p),
        ("reason", c_char_p),
        ("build_log", c_char_p),
        ("defect", c_char_p),
        ("memory", c_uint64),
        ("cache", c_uint64),
        ("threads", c_uint32),
        ("is_gpu", c_uint32),
        ("has_doubles", c_uint32),
    )


class bk_guide(Structure):
    _fields_ = (("vertex", c_uint32), ("kind", c_int), ("direction", c_double * 3))


class bk_scene_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("edges", c_void_p),
        ("edge_count", c_size_t),
        ("prescribed", c_void_p),
        ("prescribed_count", c_size_t),
        ("masses", c_void_p),
        ("thickness", c_void_p),
        ("objects", c_void_p),
        ("object_count", c_size_t),
        ("groups", c_void_p),
        ("masks", c_void_p),
        ("self_collision", c_void_p),
        ("flags", c_uint64),
        ("friction", c_void_p),
        ("guides", c_void_p),
        ("guide_count", c_size_t),
        ("vertex_groups", c_void_p),
        ("excluded", c_void_p),
        ("excluded_count", c_size_t),
        ("worlds", c_size_t),
        ("rigid", c_void_p),
        ("rigid_count", c_size_t),
    )


class bk_truncate_options(Options):
    _fields_ = (("size", c_size_t), ("thickness", c_double))


class bk_detect_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("thickness", c_double),
        ("flags", c_uint64),
        ("columns", c_uint64),
    )


class bk_attachment(Structure):
    _fields_ = (
        ("vertex", c_uint32),
        ("anchors", c_uint32 * 3),
        ("weights", c_double * 3),
        ("length", c_double),
    )


class bk_resolve_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("rounds", c_uint64),
        ("thickness", c_double),
        ("friction", c_double),
        ("duration", c_double),
        ("velocities", c_void_p),
        ("restitution", c_double),
        ("strain_limit", c_double),
        ("attachments", c_void_p),
        ("attachment_count", c_size_t),
        ("solver", c_int),
        ("flags", c_uint32),
    )


class bk_closest_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("max_distance", c_double),
        ("object", c_uint32),
        ("flags", c_uint32),
        ("faces", c_void_p),
        ("vertices", c_void_p),
        ("weights", c_void_p),
        ("points", c_void_p),
    )


class bk_ray_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("min_distance", c_double),
        ("max_distance", c_double),
        ("object", c_uint32),
        ("flags", c_uint32),
        ("faces", c_void_p),
        ("vertices", c_void_p),
        ("weights", c_void_p),
        ("points", c_void_p),
    )


class bk_proximity_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("distance", c_double),
        ("flags", c_uint64),
    )


class bk_object_distance_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("max_distance", c_double),
        ("points", c_void_p),
        ("flags", c_uint64),
    )


class bk_intersect_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("flags", c_uint64),
    )


class bk_repair_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("previous", bk_view),
        ("previous_frame", bk_view),
        ("thickness", c_double),
        ("reach", c_double),
        ("flags", c_uint64),
        ("side", c_uint64),
    )


class bk_untangle_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("thickness", c_double),
        ("rounds", c_uint64),
        ("flags", c_uint64),
        ("side", c_uint64),
    )


class bk_field_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("tolerance", c_double),
        ("band", c_double),
        ("object", c_uint32),
        ("flags", c_uint32),
    )


class bk_barrier_options(Options):
    _fields_ = (("size", c_size_t), ("thickness", c_double), ("start", bk_view))


class bk_friction_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("thickness", c_double),
        ("friction", c_double),
        ("slip", c_double),
        ("lagged", bk_view),
    )


class bk_terms_info(Structure):
    _fields_ = (
        ("energy", c_double),
        ("least_gap", c_double),
        ("pair_count", c_size_t),
        ("has_reused_pairs", c_uint64),
    )


class bk_block_matrix(Structure):
    _fields_ = (
        ("row_count", c_size_t),
        ("block_count", c_size_t),
        ("starts", c_void_p),
        ("columns", c_void_p),
        ("blocks", c_void_p),
    )


class bk_pair_blocks(Structure):
    _fields_ = (("count", c_size_t), ("vertices", c_void_p), ("blocks", c_void_p))


class bk_field_info(Structure):
    _fields_ = (
        ("low", c_double * 3),
        ("side", c_double),
        ("tolerance", c_double),
        ("cells", c_uint64),
        ("bytes", c_uint64),
        ("depth", c_uint32),
        ("is_signed", c_uint32),
    )


class bk_ccd_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("thickness", c_double),
        ("normals", c_void_p),
        ("weights", c_void_p),
        ("capped", c_void_p),
    )


class bk_sim_mesh(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("positions", bk_view),
        ("triangles", bk_triangles),
        ("edges", c_void_p),
        ("edge_count", c_size_t),
    )


class bk_sim_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("resolution", c_uint64),
        ("response", c_char_p),
        ("directory", c_char_p),
        ("meshes", c_void_p),
        ("mesh_count", c_size_t),
        ("log", c_void_p),
        ("user", c_void_p),
    )


class bk_pose(Structure):
    _fields_ = (("position", c_double * 3), ("rotation", c_double * 4))


class bk_move(Structure):
    _fields_ = (("start", bk_pose), ("end", bk_pose), ("turn", c_double * 3), ("parent", c_size_t))


class bk_rigid_options(Options):
    _fields_ = (("size", c_size_t), ("thickness", c_double), ("flags", c_uint64))


class bk_proxy_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("lever", c_double),
        ("force", c_void_p),
        ("torque", c_void_p),
    )


class bk_convex(Structure):
    _fields_ = (("first", c_uint32), ("count", c_uint32), ("radius", c_double), ("pose", bk_pose))


class bk_convex_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("normals", c_void_p),
        ("points", c_void_p),
        ("errors", c_void_p),
    )


class bk_dent_object(Structure):
    _fields_ = (
        ("rigidity", c_double),
        ("deform", c_double * BK_DENT_LEVELS),
        ("translate", c_double * BK_DENT_LEVELS),
        ("rotate", c_double * BK_DENT_LEVELS),
        ("side", c_int),
    )


class bk_dent_options(Options):
    _fields_ = (
        ("size", c_size_t),
        ("objects", c_void_p),
        ("object_count", c_size_t),
        ("gap", c_double),
    )


class bk_sim_object_info(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("kind", c_char_p),
        ("thickness", c_double),
        ("first_vertex", c_uint32),
        ("vertex_count", c_uint32),
        ("first_triangle", c_uint32),
        ("triangle_count", c_uint32),
        ("first_edge", c_uint32),
        ("edge_count", c_uint32),
    )


class bk_python_hooks(Structure):
    _fields_ = (("poll", c_void_p), ("next_poll", c_double), ("warnings", c_char * 8192))
