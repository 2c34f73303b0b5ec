/// Cloth that is modelled exactly on a table, or on other cloth, is on neither side of it.
#ifndef BUCKRAM_SIM_PHYSICS_LIFT_H
#define BUCKRAM_SIM_PHYSICS_LIFT_H

#include "world.h"

/// Before the first step: raises the free vertices of `start` against gravity by a small share of
/// the thickness, later objects further, if fewer vertices then touch or intersect.
bk_status bk_lift_start(bk_world *world, bk_error *error);

#endif
