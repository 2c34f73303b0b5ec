/// Contacts with the obstacles that have a proxy. Each is a point of the cloth against the tangent
/// plane of the field. The obstacle's side of the pair is one anchor, and the contact's `offset`
/// leads from there to the point of touch.
#ifndef BK_SIM_PHYSICS_PROBES_H
#define BK_SIM_PHYSICS_PROBES_H

#include "contacts.h"

static inline bool bk_is_probed(const bk_world *world, const bk_closest_pair *pair) {
    return bk_has_proxy(world, pair->v[0]) || bk_has_proxy(world, pair->v[3]);
}

/// Measures those of the contacts again at `start`, and gives a mass of 0 to those that have ended.
bk_status bk_probes_carry(bk_sim_contact_list *list, const bk_world *world, bk_error *error);

/// Adds those that come within reach between `start` and `end`, and keeps the list in order.
bk_status bk_probes_search(bk_sim_contact_list *list, const bk_world *world, bk_error *error);

#endif
