/// The stepper's fields, for the files that advance it and save it.
#ifndef BK_SIM_PHYSICS_STEPPER_STATE_H
#define BK_SIM_PHYSICS_STEPPER_STATE_H

#include "method.h"

enum { BK_MOST_HALVINGS = 3 };

struct bk_stepper {
    bk_world world;
    const bk_method *method;
    void *own;

    uint64_t layout;          ///< Of the solver's memory, as it is saved.
    bk_spring_state *springs; ///< At the world's `start`.
    uint32_t halvings;        ///< Of the longest step, that the next one is tried with.
    uint32_t calm_steps;      ///< Since a step was last hard.

    // In the model's numbering.
    double (*positions)[3], (*velocities)[3], (*placed)[3];
    bk_vertex_list pinched, tangled;

    /// The state at the start of the frame, for when a step fails.
    struct {
        unsigned char *items;
        size_t capacity;
    } backup;
};

uint64_t bk_stepper_layout(const bk_world *world);

/// Gives the solver's memory, but for the method's, the values that it has at frame 0.
void bk_stepper_forget(bk_stepper *stepper);

/// Brings the arrays in the model's numbering up to date.
void bk_stepper_publish(bk_stepper *stepper);

#endif
