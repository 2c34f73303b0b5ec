/// A response: how a step treats its contacts. The stepper passes its proposal through bk_resolve.
#ifndef BK_SIM_METHODS_METHOD_H
#define BK_SIM_METHODS_METHOD_H

#include "host/sim/physics/contacts.h"

typedef struct {
    /// `state` is the method's data, of this size and at first zeroed. `destroy` frees what that
    /// holds, even if `create` fails.
    size_t size;
    bk_status (*create)(bk_world *world, void *state, bk_error *error);
    void (*destroy)(void *state);

    /// On entry `end` has the prescribed vertices in place, and the free ones at x0 + h v0. This
    /// sets their `end`, and every `end_velocity`. The step may be thrown away and tried again
    /// shorter, so what `save` writes must not change before `accept`.
    bk_status (*step)(bk_world *world, void *state, bk_error *error);
    void (*accept)(void *state);

    /// All that later steps depend on, without pointers or padding, at any alignment. A change to
    /// these bytes or their meaning needs a new MEMORY_VERSION in stepper_state.c.
    size_t (*state_size)(const void *state);
    void (*save)(const void *state, unsigned char *bytes);
    /// Changes nothing if the bytes do not fit, and needs no memory for a state that it once held.
    /// No bytes at all stand for the state at creation.
    bk_status (*restore)(const bk_world *world, void *state, const unsigned char *bytes,
                         size_t size, bk_error *error);
} bk_method;

extern const bk_method bk_volino_method, bk_qp_collide_method, bk_guaranteed_springs_method,
    bk_segments_method;

// implicit.c: contacts as terms of the implicit step, for the responses of Raghupathi's thesis
// (2006).

/// Turns a contact to its closest points at `end`. With the normal of the start, what slides round
/// a curve would feel a drag, as the other forces are those of the end.
void bk_renew_contact(bk_sim_contact *c, const bk_world *world);

/// Puts a contact into the linear system with the normal force `push` at `end`, and that stiffness.
/// Its friction sticks as stiffly, up to `friction_bound`. Returns false if memory ran out.
bool bk_apply_contact(bk_sim_contact *c, bk_world *world, double push, double stiffness,
                      double friction_bound);

/// Updates its forces by the system's solution. The normal force may become negative.
void bk_update_contact_force(bk_sim_contact *c, const bk_world *world);

/// Solves the system and moves `end`. Returns whether Newton's method has converged.
bool bk_solve_and_move(bk_world *world);

#endif
