/// Obstacles that close on cloth give way, as flesh does. The step is resolved against the dented
/// surface, so nothing tangles, and the cloth is lifted out again as the dent heals. Frames show
/// the obstacles where they were told to be, and the vertices within a dent count as pinched.
#ifndef BK_SIM_PHYSICS_DENTS_H
#define BK_SIM_PHYSICS_DENTS_H

#include "world.h"

/// With `scripted_end` known: sets the prescribed vertices' `end`.
void bk_dents_heal(bk_world *world);

/// After `start` has moved on: so does `scripted_start`. A dent that is too deep ends `may_dent`
/// for a while.
void bk_dents_accept(bk_world *world);

/// Whether `x` has any prescribed vertex off its `scripted_start` place.
bool bk_is_dented(const bk_world *world, const bk_vec *x, const bk_vec *scripted_start);

/// Marks the free vertices that lie within a dent at `start` in `is_in_dent`.
bk_status bk_dents_mark(bk_world *world, bk_error *error);

#endif
