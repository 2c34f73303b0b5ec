/// Contacts that last from step to step, and carry their forces with them.
#ifndef BK_SIM_PHYSICS_CONTACTS_H
#define BK_SIM_PHYSICS_CONTACTS_H

#include "facing.h"
#include "world.h"

/// Of its thickness, that a squeezed contact keeps.
#define BK_SQUEEZED_GAP 0.25

typedef enum {
    BK_CONTACT_NEW,
    BK_CONTACT_KEPT,
    BK_CONTACT_SLID_OFF, ///< It bears its load until a search finds the pairs that took its place.
} bk_contact_age;

typedef struct {
    bk_approach pair;
    bk_contact_age age;
    bool is_tangled;  ///< Both its sides are, so it may have to let them pass.
    bool is_squeezed; ///< Between obstacles, so that it gives up most of its thickness.
    bool is_crushing; ///< Moreover one side is an obstacle that then gives way.
    double strength;  ///< The force at which these begin.
    double thickness, friction;
    double mass;   ///< Reduced: what a force along the normal has to move, if nothing else resists.
    bk_vec start;  ///< The pair's weighted sum at the start of the step.
    bk_vec offset; ///< Added to that sum at the end of the step; see probes.h.
    double push;   ///< The force along the normal, never negative.
    bk_vec drag;   ///< The force of friction.
    double most_drag;     ///< That the present linear solve allows it, if it slides; else negative.
    double along, across; ///< Its stiffness in the present linear solve; see bk_coupling.
} bk_sim_contact;

/// In the order of bk_result_vertices.
typedef BK_LIST(bk_sim_contact) bk_sim_contact_list;

/// Fills in what follows from the pair. A mass of 0 marks a contact that is to be dropped.
void bk_contact_describe(bk_sim_contact *c, const bk_world *world);

/// That order, as for qsort.
int bk_compare_pairs(const bk_approach *a, const bk_approach *b);

/// What a vertex's contacts that slid off leave to its new ones.
typedef struct {
    bk_vec force;
    double shares;
} bk_bequest;

/// The direction in which obstacles press a vertex, and one that opposes it.
typedef struct {
    bk_vec pushes[2];
    const bk_sim_contact *sources[2]; ///< On the obstacles.
    uint32_t count;
} bk_pressure;

typedef struct {
    bk_sim_contact_list kept; ///< As the last accepted step left them.
    bk_sim_contact_list now, found;
    bk_bequest *bequests;
    bk_pressure *pressures;
} bk_contact_cache;

bk_status bk_contacts_create(bk_contact_cache *contacts, bk_world *world, bk_error *error);
void bk_contacts_destroy(bk_contact_cache *contacts);

/// Begins a step: `now` becomes the kept contacts, measured again at `start`.
bk_status bk_contacts_carry(bk_contact_cache *contacts, const bk_world *world, bk_error *error);

/// Adds to `now` the pairs that come within reach between `start` and `end`. `deep` receives how
/// many of them end closer than half of what they should keep.
bk_status bk_contacts_search(bk_contact_cache *contacts, const bk_world *world, size_t *deep,
                             bk_error *error);

/// Sets `is_squeezed` and `is_crushing` in `now`.
void bk_find_crushing(bk_contact_cache *contacts, const bk_world *world);

/// Ends a step: `now` is kept.
void bk_contacts_accept(bk_contact_cache *contacts);

size_t bk_contacts_state_size(const bk_contact_cache *contacts);
void bk_contacts_save(const bk_contact_cache *contacts, unsigned char *bytes);
bk_status bk_contacts_restore(bk_contact_cache *contacts, const bk_world *world,
                              const unsigned char *bytes, size_t size, bk_error *error);

/// The thickness, or the gap at the start if that is less: a step only keeps a pair from closing.
static inline double bk_contact_aim(const bk_sim_contact *c) {
    return bk_min(c->thickness, bk_vec_dot(c->pair.normal, c->start));
}

/// The vector between its two points, if `x` is the end of the step.
static inline bk_vec bk_contact_span(const bk_sim_contact *c, const bk_vec *x) {
    return bk_vec_add(bk_weighted_sum(&c->pair, x), c->offset);
}

static inline double bk_contact_gap(const bk_sim_contact *c, const bk_vec *x) {
    return bk_vec_dot(c->pair.normal, bk_contact_span(c, x));
}

/// Puts the contact's force and stiffness into the linear system. False if memory ran out.
static inline bool bk_couple_contact(const bk_sim_contact *c, bk_world *world) {
    bk_coupling coupling = {.normal = c->pair.normal, .along = c->along, .across = c->across};
    for (int a = 0; a < 4; a++) {
        coupling.v[a] = c->pair.v[a];
        coupling.weights[a] = c->pair.weights[a];
    }
    return bk_system_couple(&world->system, &coupling,
                            bk_vec_step(c->drag, c->pair.normal, c->push));
}

/// Leaves it out of that system.
static inline void bk_loosen_contact(bk_sim_contact *c) {
    c->push = c->along = c->across = 0;
    c->drag = (bk_vec){0, 0, 0};
}

/// Pushes `end` until no pair has closed most of its gap, and sets `end_velocity`.
void bk_correct_speeds(const bk_sim_contact_list *list, bk_world *world);

/// Moves `end`, but not its velocity, so that pairs within their thickness regain a share of it.
void bk_correct_positions(const bk_sim_contact_list *list, bk_world *world);

#endif
