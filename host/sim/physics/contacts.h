/// Contacts that last from step to step, so that their forces warm-start the next solve.
#ifndef BK_SIM_PHYSICS_CONTACTS_H
#define BK_SIM_PHYSICS_CONTACTS_H

#include "world.h"

/// The share of its thickness that a squeezed contact keeps.
#define BK_SQUEEZED_GAP 0.25

typedef enum {
    BK_CONTACT_NEW,
    BK_CONTACT_KEPT,
    BK_CONTACT_SLID_OFF, ///< It bears its load until a search finds the pairs that took its place.
} bk_contact_age;

typedef struct {
    bk_closest_pair pair;
    bk_contact_age age;
    bool is_fresh;              ///< The last search found it.
    bool is_tangled;            ///< Both its sides are, so it may have to let them pass.
    bool is_squeezed;           ///< Between obstacles, so that it gives up most of its thickness.
    bool is_crushing;           ///< Moreover one side is an obstacle that then gives way.
    double strength;            ///< The normal force at which that obstacle does.
    double thickness, friction; ///< The gap to keep, and Coulomb's coefficient.
    double mass;         ///< The effective mass, 1 / sum (weight^2 / mass) over its vertices.
    bk_vec start;        ///< The vector between its two points at the start of the step.
    bk_vec offset;       ///< From a proxy's anchor to the point of touch, or zero; see probes.c.
    double normal_force; ///< Never negative between solves.
    bk_vec friction_force;
    bk_vec applied; ///< The force that the step has felt from it: in its last solve, and since.
    double friction_bound; ///< Coulomb's, in the present solve, if it slides; else negative.
    double along, across;  ///< Its stiffness in the present solve; see bk_coupling.
} bk_sim_contact;

/// In the order of bk_result_vertices.
typedef BK_LIST(bk_sim_contact) bk_sim_contact_list;

/// Fills in what follows from the pair. A mass of 0 marks a contact that is to be dropped.
void bk_contact_describe(bk_sim_contact *c, const bk_world *world);

/// The order of a bk_sim_contact_list, as for qsort.
int bk_compare_pairs(const bk_closest_pair *a, const bk_closest_pair *b);

/// The load on a vertex from contacts that slid off, which its new contacts take over.
typedef struct {
    bk_vec force;
    double shares; ///< The sum of the vertex's weights in those new contacts.
} bk_orphaned_load;

/// The direction in which obstacles press a vertex, and one that opposes it.
typedef struct {
    bk_vec pushes[2];
    const bk_sim_contact *sources[2]; ///< The contacts on the obstacles that each comes from.
    uint32_t count;
} bk_sim_pressure;

/// Where a vertex would lie on what bears it, if no layer had sunk into its thickness.
typedef struct {
    bk_vec normal, point; ///< The normal is zero if nothing flat bears it.
} bk_rest_plane;

typedef struct {
    bk_sim_contact_list kept;   ///< As the last accepted step left them.
    bk_sim_contact_list now;    ///< Of the step that is being tried.
    bk_sim_contact_list found;  ///< By the last search.
    bk_sim_contact_list slid;   ///< Taken out of `now` since their last solve.
    bk_orphaned_load *orphaned; ///< For each vertex,
    bk_sim_pressure *pressures; ///< as are these
    bk_rest_plane *planes;      ///< and these.
} bk_contact_cache;

/// Starts from a zeroed cache.
bk_status bk_contacts_create(bk_contact_cache *contacts, bk_world *world, bk_error *error);
void bk_contacts_destroy(bk_contact_cache *contacts);

/// Begins a step: `now` becomes the kept contacts, measured again at `start`.
bk_status bk_contacts_carry(bk_contact_cache *contacts, const bk_world *world, bk_error *error);

/// Adds to `now` the pairs that come within reach between `start` and `end`. `deep` receives how
/// many of them end deep.
bk_status bk_contacts_search(bk_contact_cache *contacts, const bk_world *world, size_t *deep,
                             bk_error *error);

/// Gives slippery layers in `now` the normal of the obstacle that they lie flat on.
void bk_level_layers(bk_contact_cache *contacts, const bk_world *world);

/// Sets `is_squeezed` and `is_crushing` in `now`.
void bk_find_crushing(bk_contact_cache *contacts, const bk_world *world);

/// Keeps the dents that grip cloth from healing in this step, which would shake it loose.
void bk_hold_dents(bk_contact_cache *contacts, bk_world *world);

/// After a solve: those in `slid` had no part in it, unless it left their island alone.
void bk_contacts_forget_slid(bk_contact_cache *contacts, const bk_world *world);

/// Adds what the step's contacts applied to the world's `wrenches`, and counts them in its report.
void bk_contacts_report(const bk_contact_cache *contacts, bk_world *world);

/// Ends a step: `now` is kept.
void bk_contacts_accept(bk_contact_cache *contacts);

size_t bk_contacts_state_size(const bk_contact_cache *contacts);
void bk_contacts_save(const bk_contact_cache *contacts, unsigned char *bytes);
bk_status bk_contacts_restore(bk_contact_cache *contacts, const bk_world *world,
                              const unsigned char *bytes, size_t size, bk_error *error);

/// Whether its friction is below the slopes that the give of contacts leaves between layers.
static inline bool bk_is_slippery(const bk_sim_contact *c) {
    return c->friction < 0.04;
}

/// The thickness, or the gap at the start if that is less: a step only keeps a pair from closing.
static inline double bk_target_gap(const bk_sim_contact *c) {
    return bk_min(c->thickness, bk_vec_dot(c->pair.normal, c->start));
}

/// The vector between its two points, if `x` is the end of the step.
static inline bk_vec bk_contact_vector(const bk_sim_contact *c, const bk_vec *x) {
    return bk_vec_add(bk_weighted_sum(&c->pair, x), c->offset);
}

static inline double bk_contact_gap(const bk_sim_contact *c, const bk_vec *x) {
    return bk_vec_dot(c->pair.normal, bk_contact_vector(c, x));
}

/// Whether it is new, and ends closer than half of what it should keep.
static inline bool bk_is_deep(const bk_sim_contact *c, const bk_vec *x) {
    return c->is_fresh && bk_contact_gap(c, x) < bk_target_gap(c) - c->thickness / 2;
}

static inline bk_island *bk_island_of_contact(const bk_sim_contact *c, const bk_world *world) {
    return bk_island_of(&world->system, bk_first_free(&world->body, c->pair.v, 4));
}

/// Puts the contact's force and stiffness into the linear system. False if memory ran out.
static inline bool bk_couple_contact(const bk_sim_contact *c, bk_world *world) {
    bk_coupling coupling = {.normal = c->pair.normal, .along = c->along, .across = c->across};
    for (int a = 0; a < 4; a++) {
        coupling.v[a] = c->pair.v[a];
        coupling.weights[a] = c->pair.weights[a];
    }
    return bk_system_couple(&world->system, &coupling,
                            bk_vec_step(c->friction_force, c->pair.normal, c->normal_force));
}

/// Gives it no force and no stiffness.
static inline void bk_deactivate_contact(bk_sim_contact *c) {
    c->normal_force = c->along = c->across = 0;
    c->friction_force = c->applied = (bk_vec){0, 0, 0};
}

/// Pushes `end` until no pair has closed most of its gap, and sets `end_velocity`.
void bk_correct_speeds(const bk_sim_contact_list *list, bk_world *world);

/// Moves `end`, but not its velocity, so that pairs within their thickness regain a share of it.
void bk_correct_positions(const bk_sim_contact_list *list, bk_world *world);

// probes.c: contacts with the obstacles that have a proxy. Each is a point of the cloth against the
// tangent plane of the field. The obstacle's side of the pair is one anchor, and the contact's
// `offset` leads from there to the point of touch.

static inline bool bk_is_probed(const bk_world *world, const bk_closest_pair *pair) {
    return bk_has_proxy(world, pair->v[0]) || bk_has_proxy(world, pair->v[3]);
}

/// Measures those of the contacts again at `start`, and gives a mass of 0 to those that have ended.
bk_status bk_probes_carry(bk_sim_contact_list *list, const bk_world *world, bk_error *error);

/// Adds those that come within reach between `start` and `end`, and keeps the list in order.
bk_status bk_probes_search(bk_sim_contact_list *list, const bk_world *world, bk_error *error);

#endif
