#include "scripts.h"

const bk_script bk_scripts[] = {
    {"fan", bk_make_fan, .calls = {bk_call_detect}},
    {"slanted", bk_make_slanted_tube, .calls = {bk_call_detect}},
    {"welded", bk_make_welded_sheets,
     .calls = {bk_call_detect, bk_call_tear_weld, bk_call_resolve}},
    // It has one row, which must show fused products; without a thickness it happens not to.
    {"earliest", bk_make_crossing_sheets, .calls = {bk_call_detect_earliest},
     .response = {.thickness = 0.001}},
    // The sheets start within this thickness, and are pushed apart. The second resolution recalls
    // the impulses of the first.
    {"warm-start", bk_make_crossing_sheets,
     .calls = {bk_call_detect, bk_call_resolve, bk_call_resolve},
     .response = {.thickness = 0.03, .flags = BK_RESOLVE_WARM_START}},
    {"resting", bk_make_resting_sheets, .calls = {bk_call_detect, bk_call_resolve},
     .response = {.thickness = 0.006}},
    {"pinched", bk_make_pinched_sheets, .calls = {bk_call_detect, bk_call_resolve},
     .response = {.rounds = 11, .friction = 0.3}},
    {"legs", bk_make_thrown_points, .calls = {bk_call_detect, bk_call_resolve}},
    {"jammed", bk_make_jammed_sheets, .calls = {bk_call_detect, bk_call_resolve},
     .response = {.thickness = BK_PRESS_THICKNESS}},
    {"crushed", bk_make_crushed_sheets, .calls = {bk_call_detect, bk_call_resolve},
     .response = {.thickness = BK_PRESS_THICKNESS}},
    {"load-anchored", bk_make_anchored_load, .calls = {bk_call_detect, bk_call_resolve},
     .response = {.thickness = BK_PRESS_THICKNESS}},
    {"load-free", bk_make_free_load, .calls = {bk_call_detect, bk_call_resolve},
     .response = {.thickness = BK_PRESS_THICKNESS}},
    {"intersect", bk_make_crossing_sheets, .calls = {bk_call_intersect}},
    {"intersect-exact", bk_make_degenerate_soup, .calls = {bk_call_intersect}},
    {"untangle", bk_make_crossing_sheets, .calls = {bk_call_untangle},
     .response = {.thickness = 0.001}},
    {"dent", bk_make_solids, .calls = {bk_call_dent}},
    {"proximity", bk_make_solids, .calls = {bk_call_proximity, bk_call_proximity_off_surface},
     .response = {.thickness = 0.15}},
    {"terms", bk_make_solids, .calls = {bk_call_barrier, bk_call_friction},
     .response = {.thickness = 0.001, .friction = 0.3}},
    {"object-distances", bk_make_solids, .calls = {bk_call_object_distances}},
    {"closest-points", bk_make_solids,
     .calls = {bk_call_closest_points, bk_call_closest_on_object}},
    {"rays", bk_make_solids, .calls = {bk_call_cast_rays}},
    {"fan-queries", bk_make_fan,
     .calls = {bk_call_closest_points, bk_call_cast_rays, bk_call_intersect}},
    {"field", bk_make_solids, .calls = {bk_call_field}},
    {"rigid", bk_make_solids, .calls = {bk_call_detect_rigid}, .response = {.thickness = 0.001}},
    {"convex", bk_make_solids, .calls = {bk_call_convex_distances}},
};

const size_t bk_script_count = sizeof bk_scripts / sizeof *bk_scripts;
