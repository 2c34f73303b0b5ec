// The default response. Volino's correction of acceleration is a force with a stiffness inside the
// implicit solve. Here each contact also remembers that force, as the multiplier of an augmented
// Lagrangian, so a pile at rest starts every step in balance. With a penalty k, each pass takes
//
//     normal_force   = max(normal_force + k (target gap - gap), 0)
//     friction_force = friction_force - k slip, capped at friction * normal_force,
//
// solves one iteration of Newton's method, and updates both forces by the solution.
#include "method.h"

#include <string.h>

/// The least penalty, in units of a contact's mass / h^2. This is Volino's.
#define LEAST_STIFFNESS 2.5
/// The share of its thickness by which a contact gives when its load doubles.
#define GIVE 0.05
/// The most that a deep impact adds to the penalty, in the same units.
#define MOST_IMPACT 30
/// Of the thickness: a contact that misses its target gap by more calls for another pass.
#define MISS 0.25
/// So does this relative error in sliding friction, which a solve takes from the forces before it.
#define FRICTION_MISS 0.03

#define RECOVERED_GAP 0.78  ///< Of the thickness, that a pressed contact returns to,
#define RECOVERY 0.1        ///< by this share of the lack in a step,
#define RECOVERY_SPEED 0.01 ///< and at most at this share of a step's gain by gravity.

/// The largest penalty: this many times mass / h^2, or the material's stiffness if that is more.
#define MOST_LOAD 1000
#define MOST_GRIP 10
/// In a tangle a contact may be on the wrong side. It bears a few layers, and yields to a pull.
#define TANGLED_LOAD 50

// A linear solve may leave the largest of these errors.
#define SOLVE_SHARE 0.02 ///< Of its own first error.
#define STEP_SHARE 0.005 ///< Of the first error of an earlier pass.
#define STILL_SPEED 1e-4 ///< m/s, in the velocities.

/// The paths are searched again if more than this share of the contacts are new and deep.
#define DEEP_SHARE 0.002

enum {
    MOST_ITERATIONS = 100,
    MOST_SEARCHES = 3,
    FRESH_PASSES = 2,
    CONTACT_PASSES = 4,    ///< What is unsettled after these is left to the corrections,
    CHEAP_ITERATIONS = 12, ///< unless the passes have cost fewer iterations than this, as rods do,
                           ///< or layers are slippery, and would slide off what those leave.
    CLOTH_PASSES = 8,      ///< After these the step is tried again, shorter.
    SPRING_PASSES = 24,    ///< The same with strain limits, which catch one edge after another.
};

static bk_status create(bk_world *world, void *state, bk_error *error) {
    return bk_contacts_create(state, world, error);
}

static void destroy(void *state) {
    bk_contacts_destroy(state);
}

/// Far stiffer than this, a contact would only spoil the matrix's condition. Pinches get there.
static double most_stiffness(const bk_sim_contact *c, const bk_world *world, double inertia) {
    if (c->is_tangled) return TANGLED_LOAD * inertia;
    double compliance = 0;
    for (int a = 0; a < 4; a++) {
        if (c->pair.v[a] >= world->body.free_count || world->body.is_rigid[c->pair.v[a]]) continue;
        const bk_mat *block = bk_system_diagonal(&world->system, c->pair.v[a]);
        compliance +=
            c->pair.weights[a] * c->pair.weights[a] / (block->x.x + block->y.y + block->z.z);
    }
    return bk_max(MOST_LOAD * inertia, compliance > 0 ? MOST_GRIP / compliance : INFINITY);
}

/// How far its obstacle has given way along the normal.
static double dent_of(const bk_sim_contact *c, const bk_world *world) {
    double depth = 0;
    for (int a = 0; a < 4; a++) {
        const uint32_t v = c->pair.v[a];
        if (v >= world->body.free_count)
            depth += c->pair.weights[a] *
                     bk_vec_dot(c->pair.normal, bk_vec_sub(world->end[v], world->scripted_end[v]));
    }
    return depth;
}

typedef struct {
    double force, stiffness;
} normal_load;

/// A squeezed contact's force levels off. It rises again once the layers are pressed thin, unless
/// an obstacle gives way.
static normal_load cap_squeezed_load(const bk_sim_contact *c, const bk_world *world,
                                     normal_load firm, double gap) {
    const double sunk = bk_max(c->thickness - gap + dent_of(c, world), 0);
    const double most =
        c->strength * (c->is_crushing ? 1 : 0.25) * (1 + 2 * sunk / (sunk + c->thickness));
    if (firm.force <= most) return firm;
    if (!c->is_crushing)
        firm.force -= firm.stiffness * bk_max(bk_target_gap(c) - BK_SQUEEZED_GAP * c->thickness, 0);
    return c->is_crushing || firm.force <= most ? (normal_load){most, most / c->thickness} : firm;
}

/// How far a loaded contact opens in this step. The correction of position cannot lift a pile.
static double recovery_of(const bk_sim_contact *c, const bk_world *world) {
    if (c->normal_force == 0 || c->is_squeezed || c->is_tangled) return 0;
    const double fall =
        bk_vec_length(bk_vec_at(world->model->gravity)) * world->duration * world->duration;
    return bk_clamp(RECOVERY * (RECOVERED_GAP * c->thickness - bk_target_gap(c)), 0,
                    RECOVERY_SPEED * fall);
}

/// Replaces the contact's force by its value at `end`, and gives it the stiffness of that force.
static void linearise_contact(bk_sim_contact *c, const bk_world *world) {
    const bk_vec normal = c->pair.normal, sum = bk_contact_vector(c, world->end);
    const double depth = bk_target_gap(c) + recovery_of(c, world) - bk_vec_dot(normal, sum);
    const double inertia = c->mass / (world->duration * world->duration),
                 give = GIVE * c->thickness;
    double stiffness = inertia * (LEAST_STIFFNESS + bk_clamp(depth / give, 0, MOST_IMPACT)) +
                       c->normal_force / give;
    if (stiffness > MOST_LOAD * inertia || c->is_tangled) {
        stiffness = bk_min(stiffness, most_stiffness(c, world, inertia));
        c->normal_force = bk_min(c->normal_force, stiffness * c->thickness);
    }
    normal_load p = {c->normal_force + stiffness * depth, stiffness};
    if (c->is_squeezed) p = cap_squeezed_load(c, world, p, bk_vec_dot(normal, sum));
    const double push = p.force;
    stiffness = p.stiffness;
    if (push <= 0) {
        bk_deactivate_contact(c);
        return;
    }
    // Most of a deep contact's push is gone after the solve, and must not count for friction.
    const double bound = c->friction * bk_min(push, c->normal_force + inertia * bk_max(depth, 0));
    const bk_vec drag = bk_vec_step(c->friction_force,
                                    bk_vec_across(bk_vec_sub(sum, c->start), normal), -stiffness);
    const double size = bk_vec_length(drag), share = size > bound ? bound / size : bound > 0;
    c->normal_force = push;
    c->friction_force = bk_vec_scale(drag, share);
    c->friction_bound = share < 1 ? bound : -1;
    c->across = stiffness * share;
    c->along = stiffness - c->across;
}

typedef struct {
    bk_sim_contact *contacts;
    const bk_world *world;
} linearising_job;

static void linearise_contacts(void *data, size_t begin, size_t end) {
    const linearising_job *job = data;
    for (size_t k = begin; k < end; k++)
        if (!bk_island_of_contact(&job->contacts[k], job->world)->is_settled)
            linearise_contact(&job->contacts[k], job->world);
}

static bool couple_contacts(bk_sim_contact_list *list, bk_world *world) {
    bk_context_parallel_for(world->context, list->count, 512, linearise_contacts,
                            &(linearising_job){list->items, world});
    for (size_t k = 0; k < list->count; k++) {
        const bk_sim_contact *c = &list->items[k];
        if (c->normal_force != 0 && !bk_island_of_contact(c, world)->is_settled &&
            !bk_couple_contact(c, world))
            return false;
    }
    return true;
}

static void join_islands(const bk_sim_contact_list *list, bk_world *world) {
    for (size_t k = 0; k < list->count; k++)
        bk_islands_join(&world->system, list->items[k].pair.v, 4);
    bk_islands_flatten(&world->system);
}

/// Takes the forces that the solve found, and counts the contacts that pulled or were left too
/// deep.
static void update_forces(bk_sim_contact_list *list, const bk_world *world) {
    for (uint32_t p = 0; p < world->body.component_count; p++)
        memset(&world->system.islands[p].pass, 0, sizeof world->system.islands[p].pass);
    for (size_t k = 0; k < list->count; k++) {
        bk_sim_contact *c = &list->items[k];
        bk_island *island = bk_island_of_contact(c, world);
        if (island->is_settled) continue;
        double miss = bk_target_gap(c) - bk_contact_gap(c, world->end);
        if (c->normal_force > 0) {
            const bk_vec change = bk_weighted_sum(&c->pair, world->system.solution);
            const double push =
                c->normal_force - (c->along + c->across) * bk_vec_dot(c->pair.normal, change);
            const bk_vec drag =
                bk_vec_step(c->friction_force, bk_vec_across(change, c->pair.normal), -c->across);
            c->applied = bk_vec_step(drag, c->pair.normal, push);
            c->normal_force = bk_max(push, 0);
            c->friction_force = bk_vec_capped(drag, c->friction * c->normal_force);
            island->pass.friction += c->friction * c->normal_force;
            if (c->friction_bound >= 0)
                island->pass.friction_error += c->friction * c->normal_force - c->friction_bound;
            miss = bk_max(miss, -push * world->duration * world->duration / c->mass * 0.1);
        }
        island->pass.unsettled += !c->is_tangled && !c->is_squeezed && miss > MISS * c->thickness;
        island->pass.is_squeezed |= c->is_squeezed && world->model->motion_count > 0;
    }
}

/// Deep contacts bend the paths, which may then meet others. A few are left to bk_resolve.
static bk_status search(bk_contact_cache *contacts, bk_world *world, bool *needs_another,
                        bk_error *error) {
    size_t deep;
    BK_TRY(bk_contacts_search(contacts, world, &deep, error));
    const bk_sim_contact_list *list = &contacts->now;
    join_islands(list, world);
    for (size_t k = 0; k < list->count; k++) {
        bk_island *island = bk_island_of_contact(&list->items[k], world);
        island->pass.contacts++;
        island->pass.deep += deep && bk_is_deep(&list->items[k], world->end);
    }
    *needs_another = false;
    for (uint32_t p = 0; p < world->body.component_count; p++) {
        const bk_island *island = &world->system.islands[p];
        *needs_another |= (double)island->pass.deep > DEEP_SHARE * (double)island->pass.contacts;
    }
    return BK_OK;
}

/// Decides what the island needs after a pass.
static void judge(bk_island *island, int pass) {
    if (island->is_settled) return;
    const bool has_misses =
        island->pass.unsettled + island->pass.deep > 0 ||
        fabs(island->pass.friction_error) > FRICTION_MISS * island->pass.friction;
    const bool is_costly =
        pass >= CONTACT_PASSES && island->iterations >= CHEAP_ITERATIONS && !island->is_slippery;
    island->is_settled =
        (island->is_converged && (!has_misses || is_costly)) ||
        pass >= (island->has_springs || island->has_seams ? SPRING_PASSES : CLOTH_PASSES);
    // Later passes only mend contacts, and mostly move the cloth too little to change its
    // stiffness.
    island->keeps_matrix = pass >= FRESH_PASSES && island->is_converged && !island->has_springs &&
                           !island->pass.is_squeezed;
}

/// Newton's method, with a search for contacts after the first passes. Gauss-Seidel corrections
/// then take out the penetration that the penalties leave.
static bk_status step(bk_world *world, void *state, bk_error *error) {
    bk_contact_cache *contacts = state;
    BK_TRY(bk_contacts_carry(contacts, world, error));
    bk_hold_dents(contacts, world);
    join_islands(&contacts->now, world);
    const bk_tolerance tolerance = {SOLVE_SHARE, STEP_SHARE, STILL_SPEED, MOST_ITERATIONS};
    bool needs_search = true, is_settled = false;
    for (int pass = 1; !is_settled; pass++) {
        bk_world_linearise(world);
        bk_find_crushing(contacts, world);
        if (!couple_contacts(&contacts->now, world)) return BK_NO_MEMORY(error, NULL);
        bk_system_factor(&world->system);
        world->report->iterations += bk_system_solve(&world->system, tolerance);
        world->is_unconverged = !bk_world_apply_solution(world);
        update_forces(&contacts->now, world);
        bk_contacts_forget_slid(contacts, world);
        if (!bk_world_is_finite(world)) return BK_OK;
        if (needs_search && pass <= MOST_SEARCHES)
            BK_TRY(search(contacts, world, &needs_search, error));
        is_settled = true;
        for (uint32_t p = 0; p < world->body.component_count; p++) {
            bk_island *island = &world->system.islands[p];
            if (island->root != p) continue;
            judge(island, pass);
            is_settled &= island->is_settled;
        }
    }
    bk_find_crushing(contacts, world);
    bk_correct_speeds(&contacts->now, world);
    bk_correct_positions(&contacts->now, world);
    bk_contacts_report(contacts, world);
    return BK_OK;
}

static void accept(void *state) {
    bk_contacts_accept(state);
}

static size_t state_size(const void *state) {
    return bk_contacts_state_size(state);
}

static void save(const void *state, unsigned char *bytes) {
    bk_contacts_save(state, bytes);
}

static bk_status restore(const bk_world *world, void *state, const unsigned char *bytes,
                         size_t size, bk_error *error) {
    return bk_contacts_restore(state, world, bytes, size, error);
}

const bk_method bk_volino_method = {
    sizeof(bk_contact_cache), create, destroy, step, accept, state_size, save, restore};
