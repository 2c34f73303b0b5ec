/// The calls that cases are made of.
///
/// Queries compute in doubles, as the stages `ccd` and `response` do. So their answers are reported
/// under `ccd`, and the positions that they repair under `response`.
#ifndef BK_VERIFY_CALLS_H
#define BK_VERIFY_CALLS_H

#include "case.h"

// calls_steps.c, for buckram.h.
bk_call bk_call_detect, bk_call_detect_earliest, bk_call_resolve, bk_call_ccd;
/// Expects the refusal of a step that parts the first prescribed vertex from those welded to it.
bk_call bk_call_tear_weld;

// calls_repair.c, for repair.h and dent.h. They take the step's end.
bk_call bk_call_intersect, bk_call_untangle, bk_call_dent;

// calls_nearest.c, for query.h. They take the step's end, and draw points from the cube [-1, 1]^3.
bk_call bk_call_proximity, bk_call_proximity_off_surface, bk_call_object_distances;
bk_call bk_call_closest_points, bk_call_closest_on_object, bk_call_cast_rays, bk_call_field;

// calls_rigid.c, for rigid.h. They take the step's start, and place its objects by poses.
bk_call bk_call_detect_rigid, bk_call_convex_distances;

#endif
