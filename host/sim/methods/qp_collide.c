// QP-Collide: the implicit step minimises a quadratic, under inequalities for contacts and
// strain limits. The active ones are solved as equalities, and after each solve those that pull
// leave the set and those that are violated join it.
//
// Dependent rows make the Karush-Kuhn-Tucker matrix singular, so the thesis adds a small diagonal L
// to the multipliers' block. Eliminating them then leaves K + J^T L^-1 J, which is positive
// definite. Here L acts on the change of the multipliers, so that it leaves no error once they have
// settled. Fixed constraints are eliminated exactly, as the system has no rows for prescribed
// vertices.
#include "host/sim/physics/bytes.h"
#include "method.h"

#include <stdlib.h>

#define REGULARISATION 1e-2 ///< L, as a share of the compliance that a row's masses give it.
#define LOADED_GIVE 1e-2    ///< Of the thickness: a row that bears more than its masses is stiffer.
#define MOST_STIFFENING 1e4
#define GAP_TOLERANCE 0.02    ///< Of the thickness.
#define LENGTH_TOLERANCE 1e-3 ///< Of an edge's length at rest.
#define REGAINED 0.2          ///< Of what a gap lacks of the thickness, in one step.

enum { MOST_TOGGLES = 3, MOST_SOLVES = 40, MOST_SEARCHES = 4 };

typedef struct {
    bool is_active;
    uint8_t toggles;
} membership;

typedef struct {
    double tension, stiffness; ///< The multiplier, and 1 / L.
    membership set;
} limit_row;

typedef struct {
    bk_contact_cache contacts; ///< Their normal forces are the multipliers.
    BK_LIST(membership) sets;  ///< For each of the present contacts.
    uint32_t limit_count;
    uint32_t *limited; ///< The springs that have a strain limit.
    limit_row *limits;
    double *kept_tensions;
} qp;

static bk_status create(bk_world *world, void *state, bk_error *error) {
    qp *self = state;
    const uint32_t springs = world->elements.spring_count;
    if (!BK_TAKE(&world->arena, self->limited, springs)) return BK_NO_MEMORY(error, NULL);
    for (uint32_t s = 0; s < springs; s++) {
        const bk_spring *spring = &world->elements.springs[s];
        if (spring->kind != BK_SPRING_SEAM && isfinite(spring->limit) &&
            (spring->v[0] < world->body.free_count || spring->v[1] < world->body.free_count))
            self->limited[self->limit_count++] = s;
    }
    if (!BK_TAKE(&world->arena, self->limits, self->limit_count) ||
        !BK_TAKE(&world->arena, self->kept_tensions, self->limit_count))
        return BK_NO_MEMORY(error, NULL);
    world->ignores_limits = true;
    return bk_contacts_create(&self->contacts, world, error);
}

static void destroy(void *state) {
    qp *self = state;
    bk_contacts_destroy(&self->contacts);
    free(self->sets.items);
}

/// 1 / L for a row with this reduced mass and multiplier, whose error should be below `give`.
static double stiffness_of(const bk_world *world, double mass, double multiplier, double give) {
    const double least = mass / (REGULARISATION * world->duration * world->duration);
    return bk_min(least + multiplier / give, MOST_STIFFENING * least);
}

/// Moves a row between the sets, and returns whether it is as it should be within the tolerance.
/// A row that keeps toggling stays active: the thesis drops it, which would let a limit be broken.
static bool exchange(membership *set, double multiplier, double stiffness, double violation,
                     double tolerance) {
    if (set->toggles >= MOST_TOGGLES && set->is_active) return true;
    const bool was_active = set->is_active;
    set->is_active = was_active ? multiplier > 0 : violation > 0;
    set->toggles += set->is_active != was_active;
    if (!was_active) return violation <= tolerance;
    return set->is_active ? fabs(violation) <= tolerance
                          : -multiplier <= REGULARISATION * stiffness * tolerance;
}

static double depth_of(const bk_sim_contact *c, const bk_world *world) {
    const double first = bk_target_gap(c), wanted = (1 - GAP_TOLERANCE) * c->thickness;
    return first + REGAINED * bk_max(wanted - first, 0) - bk_contact_gap(c, world->end);
}

/// After the contacts have changed: those that push or are violated begin active.
static bool sort_contacts(qp *self, const bk_world *world, bool *is_violated) {
    const bk_sim_contact_list *list = &self->contacts.now;
    if (!BK_MAKE_ROOM(&self->sets, list->count)) return false;
    *is_violated = false;
    for (size_t k = 0; k < list->count; k++) {
        const bk_sim_contact *c = &list->items[k];
        const double depth = depth_of(c, world);
        self->sets.items[k] = (membership){c->normal_force > 0 || depth > 0, 0};
        *is_violated |= depth > GAP_TOLERANCE * c->thickness;
    }
    return true;
}

static bool constrain_contacts(qp *self, bk_world *world) {
    for (size_t k = 0; k < self->contacts.now.count; k++) {
        bk_sim_contact *c = &self->contacts.now.items[k];
        if (!self->sets.items[k].is_active) {
            bk_deactivate_contact(c);
            continue;
        }
        bk_renew_contact(c, world);
        const double stiffness =
            stiffness_of(world, c->mass, c->normal_force, LOADED_GIVE * c->thickness);
        // Rows that contradict each other, as in a pinch, would push harder without end.
        const double push = bk_min(c->normal_force, stiffness * c->thickness);
        if (!bk_apply_contact(c, world, push + stiffness * depth_of(c, world), stiffness,
                              c->friction * push))
            return false;
    }
    return true;
}

static bool exchange_contacts(qp *self, const bk_world *world) {
    bool is_optimal = true;
    for (size_t k = 0; k < self->contacts.now.count; k++) {
        bk_sim_contact *c = &self->contacts.now.items[k];
        bk_update_contact_force(c, world);
        is_optimal &= exchange(&self->sets.items[k], c->normal_force, c->along + c->across,
                               depth_of(c, world), GAP_TOLERANCE * c->thickness);
        c->normal_force = bk_max(c->normal_force, 0);
    }
    return is_optimal;
}

static bk_vec edge_of(const bk_spring *spring, const bk_vec *x) {
    return bk_vec_sub(x[spring->v[1]], x[spring->v[0]]);
}

// An edge lies within the matrix's pattern, where the preconditioner sees all of it.
static void constrain_limit(limit_row *row, const bk_spring *spring, bk_world *world) {
    const double *inverse_masses = world->body.inverse_masses;
    const bk_vec edge = edge_of(spring, world->end), along = bk_vec_unit(edge);
    // A rod is solved exactly however stiff it is, and a weight would bob on a row that gave way.
    const double give = spring->kind == BK_SPRING_ROD ? LENGTH_TOLERANCE / 100 : LENGTH_TOLERANCE;
    row->stiffness =
        stiffness_of(world, 1 / (inverse_masses[spring->v[0]] + inverse_masses[spring->v[1]]),
                     row->tension, give * spring->length);
    row->tension = bk_min(row->tension, row->stiffness * spring->length) +
                   row->stiffness * (bk_vec_length(edge) - spring->limit);
    bk_system *system = &world->system;
    for (int a = 0; a < 2; a++) {
        const uint32_t v = spring->v[a], other = spring->v[1 - a];
        if (v >= world->body.free_count) continue;
        system->rhs[v] = bk_vec_step(system->rhs[v], along, a ? -row->tension : row->tension);
        bk_mat_add_outer(bk_system_diagonal(system, v), bk_vec_scale(along, row->stiffness), along);
        const uint32_t slot = bk_system_slot(system, v, other);
        if (slot != BK_NONE)
            bk_mat_add_outer(&system->blocks[slot], bk_vec_scale(along, -row->stiffness), along);
    }
}

static bool exchange_limit(limit_row *row, uint32_t index, bk_world *world) {
    const bk_spring *spring = &world->elements.springs[index];
    const bk_vec edge = edge_of(spring, world->end),
                 change = edge_of(spring, world->system.solution);
    if (row->set.is_active)
        row->tension += row->stiffness * bk_vec_dot(bk_vec_unit(bk_vec_sub(edge, change)), change);
    const double excess = bk_vec_length(edge) - spring->limit;
    const double tolerance = LENGTH_TOLERANCE * spring->length;
    const bool is_optimal = exchange(&row->set, row->tension, row->stiffness, excess, tolerance);
    row->tension = bk_max(row->tension, 0);
    world->springs[index].tension += row->tension; // A taut edge resists being turned.
    return is_optimal && excess <= tolerance;
}

static bk_status step(bk_world *world, void *state, bk_error *error) {
    qp *self = state;
    bool is_violated;
    BK_TRY(bk_contacts_carry(&self->contacts, world, error));
    if (!sort_contacts(self, world, &is_violated)) return BK_NO_MEMORY(error, NULL);
    for (uint32_t k = 0; k < self->limit_count; k++)
        self->limits[k] = (limit_row){self->kept_tensions[k], 0, {self->kept_tensions[k] > 0, 0}};

    for (int solves = 1, searches = 0; solves <= MOST_SOLVES; solves++) {
        bk_world_linearise(world);
        if (!constrain_contacts(self, world)) return BK_NO_MEMORY(error, NULL);
        for (uint32_t k = 0; k < self->limit_count; k++)
            if (self->limits[k].set.is_active)
                constrain_limit(&self->limits[k], &world->elements.springs[self->limited[k]],
                                world);
        bool is_converged = bk_solve_and_move(world);
        bk_contacts_forget_slid(&self->contacts, world);
        if (!bk_world_is_finite(world)) return BK_OK;
        for (uint32_t k = 0; k < self->limit_count; k++)
            is_converged &= exchange_limit(&self->limits[k], self->limited[k], world);
        world->is_unconverged = !is_converged;
        const bool is_optimal = exchange_contacts(self, world) && is_converged;
        if (searches > 0 && !is_optimal) continue;
        if (searches == MOST_SEARCHES || (searches > 0 && solves == 2 && !is_violated)) break;
        // The corrected motion may meet pairs that the one before did not.
        size_t deep;
        BK_TRY(bk_contacts_search(&self->contacts, world, &deep, error));
        searches++;
        if (!sort_contacts(self, world, &is_violated)) return BK_NO_MEMORY(error, NULL);
        if (is_optimal && !is_violated) break;
    }
    bk_world_derive_velocity(world);
    bk_contacts_report(&self->contacts, world);
    return BK_OK;
}

static void accept(void *state) {
    qp *self = state;
    bk_contacts_accept(&self->contacts);
    for (uint32_t k = 0; k < self->limit_count; k++)
        self->kept_tensions[k] = self->limits[k].tension;
}

static size_t state_size(const void *state) {
    const qp *self = state;
    return self->limit_count * sizeof(double) + bk_contacts_state_size(&self->contacts);
}

static void save(const void *state, unsigned char *bytes) {
    const qp *self = state;
    for (uint32_t k = 0; k < self->limit_count; k++) bk_put_double(&bytes, self->kept_tensions[k]);
    bk_contacts_save(&self->contacts, bytes);
}

static bk_status restore(const bk_world *world, void *state, const unsigned char *bytes,
                         size_t size, bk_error *error) {
    qp *self = state;
    const unsigned char *rest = bytes;
    const size_t count = size > 0 ? self->limit_count : 0;
    if (size < count * sizeof(double) || !bk_skip_finite(&rest, count))
        return BK_BAD_INPUT(error, NULL, "the saved strain limits do not fit the scene");
    BK_TRY(bk_contacts_restore(&self->contacts, world, rest, size - (size_t)(rest - bytes), error));
    for (uint32_t k = 0; k < self->limit_count; k++)
        self->kept_tensions[k] = k < count ? bk_get_double(&bytes) : 0;
    return BK_OK;
}

const bk_method bk_qp_collide_method = {sizeof(qp), create,     destroy, step,
                                        accept,     state_size, save,    restore};
