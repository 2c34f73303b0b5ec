"""Loads the C library, declares its calls, and turns their failures into exceptions."""

import os
from ctypes import CDLL, POINTER, byref, c_char_p, c_double, c_int, c_size_t, c_uint32, c_void_p
from pathlib import Path
from typing import Any

from . import _abi as abi
from ._abi import bk_output, bk_triangles, bk_view

_pointer = c_void_p

# The arguments of calls that return a bk_status, without the bk_error that ends them.
FALLIBLE: dict[str, tuple[Any, ...]] = {
    "bk_context_create": (_pointer, _pointer),
    "bk_device_list_create": (_pointer,),
    "bk_scene_create": (_pointer, bk_view, bk_triangles, _pointer, _pointer),
    "bk_scene_remesh": (_pointer, bk_view, bk_triangles, _pointer),
    "bk_detect": (_pointer, bk_view, bk_view, _pointer),
    "bk_resolve": (_pointer, bk_view, bk_view, _pointer, bk_output),
    "bk_truncate": (_pointer, bk_view, bk_view, _pointer, bk_output),
    "bk_result_safe_times": (_pointer, _pointer, c_size_t),
    "bk_ccd": (_pointer, c_int, bk_view, bk_view, _pointer, _pointer),
    "bk_python_mesh_read": (c_char_p, _pointer, _pointer),
    "bk_python_warm_start": (_pointer, _pointer, _pointer),
    "bk_python_set_warm_start": (_pointer, _pointer, c_uint32),
    "bk_python_round": (_pointer, bk_view, bk_triangles, _pointer, _pointer),
    "bk_closest_points": (_pointer, bk_view, bk_view, _pointer, _pointer),
    "bk_cast_rays": (_pointer, bk_view, bk_view, bk_view, _pointer, _pointer),
    "bk_proximity": (_pointer, bk_view, _pointer),
    "bk_object_distances": (_pointer, bk_view, _pointer, c_size_t, _pointer, _pointer),
    "bk_barrier": (_pointer, bk_view, c_double, _pointer, _pointer),
    "bk_friction": (_pointer, bk_view, bk_view, c_double, _pointer, _pointer),
    "bk_terms_gradient": (_pointer, bk_output),
    "bk_terms_hessian": (_pointer, c_int, _pointer),
    "bk_terms_hessian_times": (_pointer, c_int, bk_view, bk_output),
    "bk_terms_pair_hessians": (_pointer, c_int, _pointer),
    "bk_intersect": (_pointer, bk_view, _pointer, _pointer),
    "bk_untangle": (_pointer, bk_view, _pointer, bk_output, _pointer),
    "bk_repair_frame": (_pointer, bk_view, _pointer, bk_output, _pointer),
    "bk_field_create": (_pointer, bk_view, _pointer, _pointer),
    "bk_field_sample": (_pointer, bk_view, _pointer, _pointer),
    "bk_mesh_write": (c_char_p, bk_view, bk_triangles, _pointer, c_size_t),
    "bk_mesh_write_frame": (c_char_p, _pointer, bk_view),
    "bk_detect_rigid": (_pointer, _pointer, c_size_t, _pointer),
    "bk_rigid_collisions": (_pointer, *(_pointer, c_size_t) * 2, _pointer, _pointer),
    "bk_rigid_distances": (_pointer, *(_pointer, c_size_t) * 2, _pointer, _pointer),
    "bk_move_proxy": (_pointer, _pointer, c_size_t, c_uint32, _pointer, c_double, _pointer),
    "bk_poses_at": (_pointer, _pointer, c_size_t, c_double, _pointer),
    "bk_convex_distances": (_pointer, bk_view, *(_pointer, c_size_t) * 2, _pointer, _pointer),
    "bk_convex_set_create": (_pointer, bk_view, _pointer, c_size_t, _pointer),
    "bk_convex_set_pairs": (_pointer, _pointer, c_size_t, c_double, _pointer, _pointer),
    "bk_dent": (_pointer, bk_view, _pointer, bk_output),
    "bk_sim_create_from_file": (_pointer, c_char_p, _pointer, _pointer),
    "bk_sim_create_from_text": (_pointer, c_char_p, _pointer, _pointer),
    "bk_sim_advance": (_pointer,),
    "bk_sim_drag": (_pointer, c_uint32, _pointer),
    "bk_sim_save": (_pointer, _pointer, _pointer),
    "bk_sim_restore": (_pointer, _pointer, c_size_t),
}

# The result and then the arguments of every call.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    **{name: (c_int, *arguments, _pointer) for name, arguments in FALLIBLE.items()},
    "bk_version": (c_char_p,),
    "bk_context_destroy": (None, _pointer),
    "bk_context_device": (POINTER(abi.bk_device_info), _pointer),
    "bk_device_list_destroy": (None, _pointer),
    "bk_device_list_get": (POINTER(abi.bk_device_info), _pointer, c_size_t),
    "bk_convex_set_destroy": (None, _pointer),
    "bk_scene_destroy": (None, _pointer),
    "bk_scene_world": (_pointer, _pointer, c_size_t),
    "bk_terms_world": (_pointer, _pointer, c_size_t),
    "bk_scene_result": (_pointer, _pointer),
    "bk_result_count": (c_size_t, _pointer, c_int),
    "bk_result_seconds": (c_double, _pointer, c_int),
    "bk_result_quality": (c_double, _pointer, c_int),
    "bk_result_path": (_pointer, _pointer),
    "bk_result_earliest": (c_double, _pointer),
    "bk_result_vertices": (_pointer, _pointer),
    "bk_result_faces": (_pointer, _pointer),
    "bk_result_times": (_pointer, _pointer),
    "bk_result_normals": (_pointer, _pointer),
    "bk_result_weights": (_pointer, _pointer),
    "bk_result_points": (_pointer, _pointer),
    "bk_result_distances": (_pointer, _pointer),
    "bk_result_closest_points": (_pointer, _pointer),
    "bk_python_expand_blocks": (None, _pointer, c_size_t, _pointer, _pointer, _pointer),
    "bk_terms_describe": (POINTER(abi.bk_terms_info), _pointer),
    "bk_field_destroy": (None, _pointer),
    "bk_field_describe": (POINTER(abi.bk_field_info), _pointer),
    "bk_result_touching": (_pointer, _pointer),
    "bk_result_pinched": (_pointer, _pointer),
    "bk_result_tangled": (_pointer, _pointer),
    "bk_result_zones": (_pointer, _pointer),
    "bk_result_impulses": (_pointer, _pointer),
    "bk_result_forces": (_pointer, _pointer),
    "bk_result_torques": (_pointer, _pointer),
    "bk_result_ending": (c_int, _pointer),
    "bk_tangles_destroy": (None, _pointer),
    "bk_tangles_count": (c_size_t, _pointer, c_int),
    "bk_tangles_pairs": (_pointer, _pointer),
    "bk_tangles_touching": (_pointer, _pointer),
    "bk_tangles_kinds": (_pointer, _pointer),
    "bk_tangles_segments": (_pointer, _pointer),
    "bk_tangles_curves": (_pointer, _pointer),
    "bk_tangles_curve_starts": (_pointer, _pointer),
    "bk_tangles_curve_points": (_pointer, _pointer),
    "bk_mesh_destroy": (None, _pointer),
    "bk_mesh_positions": (bk_view, _pointer),
    "bk_mesh_triangles": (bk_triangles, _pointer),
    "bk_mesh_edges": (_pointer, _pointer, _pointer),
    "bk_python_sim_files": (_pointer, _pointer, _pointer),
    "bk_sim_destroy": (None, _pointer),
    "bk_sim_example_name": (c_char_p, c_size_t),
    "bk_sim_example_text": (c_char_p, c_char_p),
    "bk_sim_positions": (bk_view, _pointer),
    "bk_sim_velocities": (bk_view, _pointer),
    "bk_sim_forces": (_pointer, _pointer),
    "bk_sim_torques": (_pointer, _pointer),
    "bk_sim_pinched": (_pointer, _pointer),
    "bk_sim_tangled": (_pointer, _pointer),
    "bk_sim_triangles": (bk_triangles, _pointer),
    "bk_sim_edges": (_pointer, _pointer, _pointer),
    "bk_sim_prescribed": (_pointer, _pointer),
    "bk_sim_object_at": (POINTER(abi.bk_sim_object_info), _pointer, c_size_t),
    "bk_sim_count": (c_size_t, _pointer, c_int),
    "bk_sim_seconds": (c_double, _pointer, c_int),
}

_EXCEPTIONS = {
    abi.BK_ERROR_INPUT: ValueError,
    abi.BK_ERROR_MEMORY: MemoryError,
    abi.BK_ERROR_DISK: OSError,
}


def _load() -> CDLL:
    path = Path(__file__).with_name(f"libbuckram-python.{'dll' if os.name == 'nt' else 'so'}")
    if not path.exists():
        raise ImportError(f"{path} is missing; build the package with `pip install`")
    try:
        library = CDLL(str(path))  # Its calls release the GIL.
    except OSError as cause:
        raise ImportError(
            f"{cause}. Buckram needs hwloc, Jansson and xxHash; on Debian or Ubuntu: "
            "apt install libhwloc15 libjansson4 libxxhash0"
        ) from cause
    for name, (result, *arguments) in PROTOTYPES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


lib = _load()


def text(raw: bytes) -> str:
    """Messages hold file names, and may be cut within a character."""
    return raw.decode(errors="replace")


def call(function: Any, *arguments: object) -> None:
    """Runs one of FALLIBLE. BK_PINCHED is a result, and raises nothing."""
    error = abi.bk_error()
    status = function(*arguments, byref(error))
    if status not in (abi.BK_OK, abi.BK_PINCHED):
        raise _EXCEPTIONS.get(status, RuntimeError)(text(error.message))
