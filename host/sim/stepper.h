/// Advances a model's state in time, a frame at a call. The caller sets the default floating-point
/// modes.
#ifndef BK_SIM_STEPPER_H
#define BK_SIM_STEPPER_H

#include "model.h"
#include <buckram/buckram.h>

typedef struct bk_stepper bk_stepper;

/// Of one frame, summed over its steps.
typedef struct bk_frame_report {
    uint32_t steps, retries, rounds, iterations, contacts;
    uint32_t rigid_vertices; ///< Moved by the fail-safe.
    double seconds_dynamics, seconds_collision;
    double seconds[BK_STAGE_RESPONSE + 1]; ///< Of the collision library, by bk_stage.
} bk_frame_report;

/// Ascending.
typedef struct bk_vertex_list {
    uint32_t *items, count;
} bk_vertex_list;

/// The context and the model outlive the stepper, which starts at frame 0.
bk_status bk_stepper_create(bk_context *context, const bk_sim_model *model, bk_stepper **stepper,
                            bk_error *error);

/// Accepts NULL.
void bk_stepper_destroy(bk_stepper *stepper);

/// Goes from `frame` to the next. On an error the state is still that of `frame`.
bk_status bk_stepper_advance(bk_stepper *stepper, uint32_t frame, bk_frame_report *report,
                             bk_error *error);

/// Three for each vertex of the model.
const double *bk_stepper_positions(const bk_stepper *stepper);
const double *bk_stepper_velocities(const bk_stepper *stepper);

bk_vertex_list bk_stepper_pinched(const bk_stepper *stepper);
bk_vertex_list bk_stepper_tangled(const bk_stepper *stepper);

/// Pulls a free vertex towards `target` until it is called with NULL. One vertex is held at a time.
void bk_stepper_drag(bk_stepper *stepper, uint32_t vertex, const double *target);

/// The size of all that a later frame depends on, and those bytes: little-endian, without padding.
size_t bk_stepper_state_size(const bk_stepper *stepper);
void bk_stepper_save(const bk_stepper *stepper, unsigned char *bytes);

/// Checks the bytes against the model, and changes nothing if they do not fit.
bk_status bk_stepper_restore(bk_stepper *stepper, const unsigned char *bytes, size_t size,
                             bk_error *error);

#endif
