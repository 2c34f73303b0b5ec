/// The responses of Raghupathi's thesis (2006), and what the two implicit ones share.
#ifndef BK_SIM_METHODS_IMPLICIT_H
#define BK_SIM_METHODS_IMPLICIT_H

#include "host/sim/physics/contacts.h"
#include "method.h"

/// Turns a contact to its closest points at `end`. With the normal of the start, what slides round
/// a curve would feel a drag, as the other forces are those of the end.
void bk_renew_contact(bk_sim_contact *c, const bk_world *world);

/// Puts a contact into the linear system with the force `push` at `end`, and that stiffness. Its
/// friction sticks as stiffly, up to the force `most_drag`. Returns false if memory ran out.
bool bk_hold_contact(bk_sim_contact *c, bk_world *world, double push, double stiffness,
                     double most_drag);

/// After the solve: takes the forces that it found, of which the push may be negative.
void bk_load_contact(bk_sim_contact *c, const bk_world *world);

/// Solves the system and moves `end`. Returns whether the elements are settled.
bool bk_solve_and_move(bk_world *world);

#endif
