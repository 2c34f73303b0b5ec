/// Advances a model's state in time, a frame at a call. The caller sets the default floating-point
/// modes.
#ifndef BK_SIM_STEPPER_H
#define BK_SIM_STEPPER_H

#include "methods/method.h"

enum { BK_MOST_HALVINGS = 3 };

/// Ascending.
typedef struct {
    uint32_t *items, count;
} bk_vertex_list;

typedef struct bk_stepper {
    bk_world world;
    const bk_method *method;
    void *state;

    uint64_t layout;          ///< A hash of the solver's numbering, which a saved state must match.
    bk_spring_state *springs; ///< At the world's `start`.
    uint32_t halvings;        ///< The next step is this many times halved from the longest.
    uint32_t calm_steps;      ///< Easy steps in a row.
    BK_LIST(unsigned char) backup; ///< The state at the start of the frame, for when a step fails.

    bk_frame_report report; ///< Of the last frame.
    bk_wrench *wrenches;    ///< For each object, the mean over the frame that is being run.

    // In the model's numbering.
    bk_vec *positions, *velocities; ///< At the end of the last frame, as callers read them.
    bk_vec *forces, *torques;       ///< For each object, the means over the last frame.
    bk_vertex_list pinched, tangled;
    double (*placed)[3]; ///< Where the motions put the prescribed vertices at the end of the step.
} bk_stepper;

/// The context and the model outlive the stepper, which starts at frame 0.
bk_status bk_stepper_create(bk_context *context, const bk_sim_model *model, bk_stepper **stepper,
                            bk_error *error);

/// Accepts NULL.
void bk_stepper_destroy(bk_stepper *stepper);

/// Goes from `frame` to the next. On an error the state is still that of `frame`.
bk_status bk_stepper_advance(bk_stepper *stepper, uint32_t frame, bk_error *error);

/// Pulls a free vertex towards `target` until it is called with NULL. One vertex is held at a time.
void bk_stepper_drag(bk_stepper *stepper, uint32_t vertex, const double *target);

// stepper_state.c

/// Brings the arrays in the model's numbering up to date.
void bk_stepper_publish(bk_stepper *stepper);

uint64_t bk_stepper_layout(const bk_world *world);

/// Resets the step size, the springs' states and the world's flags to those of frame 0.
void bk_stepper_reset_solver(bk_stepper *stepper);

/// The size of all that a later frame depends on, and those bytes: little-endian, without padding.
size_t bk_stepper_state_size(const bk_stepper *stepper);
void bk_stepper_save(const bk_stepper *stepper, unsigned char *bytes);

/// Checks the bytes against the model, and changes nothing if they do not fit.
bk_status bk_stepper_restore(bk_stepper *stepper, const unsigned char *bytes, size_t size,
                             bk_error *error);

#endif
