/// What `buckram verify` runs on each side: an input, and the library's calls on it.
#ifndef BK_VERIFY_CASE_H
#define BK_VERIFY_CASE_H

#include "outcome.h"

#include <buckram/repair.h>

enum { BK_STAGE_COUNT = BK_STAGE_RESPONSE + 1 };

typedef struct bk_case bk_case;

/// One side's way through a case. It owns the memory behind its outcome, which lasts until its next
/// call.
typedef struct bk_run {
    bk_context *context;
    bk_scene *scene; ///< Of the case's step; NULL for single pairs.
    bk_outcome outcome;
    size_t hits; ///< What the case found, to show that it compares something.
    double seconds[BK_STAGE_COUNT];
    bk_resolved resolved;
    bk_answers answers;
    bk_tangles *tangles;
    void *outputs;
} bk_run;

/// Calls the library, and describes all that it returned in `run->outcome`, which starts empty.
typedef bk_status bk_call(const bk_case *input, bk_run *run, bk_error *error);

/// A step, which is detected and then resolved; or single pairs; or a step's mesh with a script.
/// It owns nothing.
struct bk_case {
    const char *name;
    bk_step_input step;      ///< Single pairs take only its thickness.
    const bk_query *queries; ///< The single pairs, or NULL.
    size_t query_count;
    /// If not NULL, the calls to make, ended by NULL. Only built-in cases have one.
    bk_call *const *script;
    bool has_recorded_digest;
    uint64_t recorded_digest;
};

/// Close the run even if this fails.
bk_status bk_run_open(const bk_case *input, bk_context *context, bk_run *run, bk_error *error);

/// Empties the outcome, and makes one call.
bk_status bk_run_call(const bk_case *input, bk_call *call, bk_run *run, bk_error *error);

/// Accepts a zeroed run.
void bk_run_close(bk_run *run);

/// Zeroed memory for the outputs of one call, which may ask once. NULL if memory runs out.
void *bk_run_outputs(bk_run *run, size_t size);

/// Adds the clocks of the scene's last step to the run's.
void bk_run_clock_step(bk_run *run);

/// For a call without clocks of its own: adds the time since `began`, from bk_now.
void bk_run_clock_since(bk_run *run, bk_stage stage, double began);

/// The rows that have an answer: a finite time or distance.
size_t bk_count_finite(const double *values, size_t count);

// The calls that cases are made of. Queries compute in doubles, as the stages `ccd` and `response`
// do. So their answers are reported under `ccd`, and the positions that they repair under
// `response`.

// calls_steps.c, for buckram.h and bk_truncate.
bk_call bk_call_detect, bk_call_detect_earliest, bk_call_resolve, bk_call_truncate, bk_call_ccd;
/// Expects the refusal of a step that parts the first prescribed vertex from those welded to it.
bk_call bk_call_tear_weld;

// calls_repair.c, for repair.h and dent.h. They take the step's end.
bk_call bk_call_intersect, bk_call_untangle, bk_call_repair_frame, bk_call_dent;

// calls_nearest.c, for query.h. They take the step's end, and draw points from the cube [-1, 1]^3.
bk_call bk_call_proximity, bk_call_proximity_off_surface, bk_call_object_distances;
bk_call bk_call_object_depths;
bk_call bk_call_closest_points, bk_call_closest_on_object, bk_call_cast_rays, bk_call_field;

// calls_terms.c, for the terms of contact.h. They take their contacts at the step's start.
bk_call bk_call_barrier, bk_call_pair_hessians, bk_call_friction;

// calls_rigid.c, for rigid.h. They take the step's start, and place its objects by poses.
bk_call bk_call_rigid_meshes, bk_call_move_proxy;
bk_call bk_call_detect_rigid, bk_call_convex_distances, bk_call_convex_pairs;

#endif
