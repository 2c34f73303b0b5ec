/// Contacts as terms of the implicit step, for the responses of Raghupathi's thesis (2006).
#ifndef BK_SIM_METHODS_IMPLICIT_H
#define BK_SIM_METHODS_IMPLICIT_H

#include "host/sim/physics/contacts.h"
#include "method.h"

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
