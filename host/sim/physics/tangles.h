/// What intersects. The tangles of the start are kept as they are, like any other contact, since
/// letting them pass mostly spreads them. Those that prescribed motion forces are released.
#ifndef BK_SIM_PHYSICS_TANGLES_H
#define BK_SIM_PHYSICS_TANGLES_H

#include "world.h"

/// Before the first step. What touches exactly has no side yet, so this lifts the free objects a
/// little if fewer vertices then touch. It sets `kept_tangles`.
bk_status bk_world_settle_start(bk_world *world, bk_error *error);

/// Sets `is_releasing` for the step from `start`.
bk_status bk_world_decide_release(bk_world *world, bk_error *error);

/// Marks the vertices that the accepted step pinched or released.
void bk_world_mark_tangled(bk_world *world);

/// Sets `tangled_count` from the marks.
void bk_world_count_tangled(bk_world *world);

#endif
