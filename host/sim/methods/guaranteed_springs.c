// Guaranteed springs: each contact is a spring that only pushes, and is at rest at the gap that the
// pair had when it was found, so that it adds no energy. The implicit step is solved again, with
// stiffer springs where pairs still come too close, until continuous detection finds nothing.
#include "host/sim/physics/bytes.h"
#include "method.h"

#include <stdlib.h>

#define CORE 0.5       ///< Of the thickness: a pair that gets this close counts as colliding.
#define MOST_LOSS 0.2  ///< Of its gap, that a pair already within the core may lose in a step.
#define EASY_DEPTH 0.1 ///< Of the thickness: a spring that is pressed less grows softer again.
#define REGAINED 0.05  ///< Of what a spring's rest lacks of the thickness, in one step.
#define MOST_STIFFENING 1e6

enum { MOST_SOLVES = 40 };

typedef struct {
    bk_closest_pair pair; ///< Of its contact.
    double rest;          ///< The gap at which it has no force.
    double stiffening;    ///< Its stiffness over that of the material around it; at least 1.
} spring;

typedef BK_LIST(spring) spring_list;

typedef struct {
    bk_contact_cache contacts;
    spring_list kept, now, spare; ///< The first two have a spring for each contact.
    bool *is_crossing;            ///< For each vertex.
} springs;

static bk_status create(bk_world *world, void *state, bk_error *error) {
    springs *self = state;
    if (!BK_TAKE(&world->arena, self->is_crossing, world->body.count))
        return BK_NO_MEMORY(error, NULL);
    return bk_contacts_create(&self->contacts, world, error);
}

static void destroy(void *state) {
    springs *self = state;
    bk_contacts_destroy(&self->contacts);
    free(self->kept.items);
    free(self->now.items);
    free(self->spare.items);
}

static void swap(spring_list *a, spring_list *b) {
    const spring_list first = *a;
    *a = *b;
    *b = first;
}

/// Of the pair's vertices against being moved along its normal, inertia included, in the present
/// system.
static double material_stiffness(const bk_sim_contact *c, const bk_world *world) {
    double compliance = 0;
    for (int a = 0; a < 4; a++) {
        if (c->pair.v[a] >= world->body.free_count) continue;
        const bk_mat *block = bk_system_diagonal(&world->system, c->pair.v[a]);
        compliance += c->pair.weights[a] * c->pair.weights[a] /
                      bk_vec_dot(c->pair.normal, bk_mat_apply(block, c->pair.normal));
    }
    return compliance > 0 ? 1 / compliance : c->mass / (world->duration * world->duration);
}

/// A contact that takes over the load of those that slid off begins pressed, to bear it.
static spring insert_spring(const bk_sim_contact *c, const bk_world *world) {
    const double material = material_stiffness(c, world);
    const double stiffening =
        bk_clamp(c->normal_force / (material * 2 * EASY_DEPTH * c->thickness), 1, MOST_STIFFENING);
    const double rest = bk_target_gap(c) + c->normal_force / (material * stiffening);
    return (spring){c->pair, bk_min(rest, c->thickness), stiffening};
}

/// Fills `now` with a spring for each present contact: its own from `old`, or a new one.
static bool follow_contacts(springs *self, const spring_list *old, const bk_world *world) {
    const bk_sim_contact_list *list = &self->contacts.now;
    if (!BK_MAKE_ROOM(&self->spare, list->count)) return false;
    for (size_t k = 0, i = 0; k < list->count; k++) {
        const bk_sim_contact *c = &list->items[k];
        while (i < old->count && bk_compare_pairs(&old->items[i].pair, &c->pair) < 0) i++;
        const bool is_known =
            i < old->count && bk_compare_pairs(&old->items[i].pair, &c->pair) == 0;
        self->spare.items[k] = is_known ? old->items[i] : insert_spring(c, world);
    }
    self->spare.count = list->count;
    swap(&self->now, &self->spare);
    return true;
}

static bool couple_springs(springs *self, bk_world *world) {
    for (size_t k = 0; k < self->now.count; k++) {
        bk_sim_contact *c = &self->contacts.now.items[k];
        const spring *s = &self->now.items[k];
        bk_renew_contact(c, world);
        const double depth = s->rest - bk_contact_gap(c, world->end);
        const double stiffness = s->stiffening * material_stiffness(c, world);
        if (depth <= 0) bk_deactivate_contact(c);
        else if (!bk_apply_contact(c, world, stiffness * depth, stiffness,
                                   c->friction * bk_min(c->normal_force, stiffness * depth)))
            return false;
    }
    return true;
}

/// Returns whether the solve had the right springs: none pulled, and none that it lacked is
/// pressed.
static bool load_springs(springs *self, const bk_world *world) {
    bool is_consistent = true;
    for (size_t k = 0; k < self->now.count; k++) {
        bk_sim_contact *c = &self->contacts.now.items[k];
        const double depth = self->now.items[k].rest - bk_contact_gap(c, world->end);
        const double inertia = c->mass / (world->duration * world->duration);
        bk_update_contact_force(c, world);
        is_consistent &= (c->along + c->across > 0 ? -c->normal_force / inertia : depth) <=
                         EASY_DEPTH * c->thickness;
        c->normal_force = bk_max(c->normal_force, 0);
    }
    return is_consistent;
}

/// Doubles each spring that collides although it acted. Returns whether any pair collides.
static bool stiffen(springs *self, const bk_world *world) {
    bool collides = false;
    for (size_t k = 0; k < self->now.count; k++) {
        const bk_sim_contact *c = &self->contacts.now.items[k];
        spring *s = &self->now.items[k];
        const double gap = bk_contact_gap(c, world->end), first = bk_target_gap(c);
        bool is_hit = gap < bk_min(CORE * c->thickness, first - MOST_LOSS * fabs(first));
        for (int a = 0; a < 4; a++) is_hit |= gap < s->rest && self->is_crossing[c->pair.v[a]];
        if (!is_hit || s->stiffening == MOST_STIFFENING) continue;
        if (c->along + c->across > 0) s->stiffening = bk_min(2 * s->stiffening, MOST_STIFFENING);
        collides = true;
    }
    memset(self->is_crossing, 0, world->body.count * sizeof *self->is_crossing);
    return collides;
}

/// A spring sees its pair along a fixed normal. This finds what turns and crosses in spite of that.
static bk_status mark_crossings(springs *self, const bk_world *world, bk_error *error) {
    BK_TRY(bk_detect(world->ccd_scene, bk_world_view(world, world->start),
                     bk_world_view(world, world->end), NULL, error));
    const bk_result *hits = bk_scene_result(world->ccd_scene);
    bk_world_count_time(world, hits);
    for (size_t k = 0; k < 4 * bk_result_count(hits, BK_COUNT_PAIRS); k++) {
        const uint32_t v = bk_result_vertices(hits)[k];
        self->is_crossing[v] = v < world->body.free_count && !world->is_tangled[v];
    }
    return BK_OK;
}

/// A spring lengthens with a gap that opens, and softens where it is hardly pressed.
static void relax_springs(springs *self, const bk_world *world) {
    for (size_t k = 0; k < self->now.count; k++) {
        const bk_sim_contact *c = &self->contacts.now.items[k];
        spring *s = &self->now.items[k];
        const double gap = bk_contact_gap(c, world->end);
        if (s->rest - gap < EASY_DEPTH * c->thickness)
            s->stiffening = bk_max(0.9 * s->stiffening, 1);
        s->rest = bk_min(bk_max(s->rest, gap), c->thickness);
        s->rest += REGAINED * (c->thickness - s->rest);
    }
}

static bk_status step(bk_world *world, void *state, bk_error *error) {
    springs *self = state;
    BK_TRY(bk_contacts_carry(&self->contacts, world, error));
    if (!follow_contacts(self, &self->kept, world)) return BK_NO_MEMORY(error, NULL);
    bool is_clear = false;
    for (int solves = 0; !is_clear && solves < MOST_SOLVES; solves++) {
        bk_world_linearise(world);
        if (!couple_springs(self, world)) return BK_NO_MEMORY(error, NULL);
        const bool is_converged = bk_solve_and_move(world);
        bk_contacts_forget_slid(&self->contacts, world);
        if (!bk_world_is_finite(world)) return BK_OK;
        // Springs that go on taking turns are each near their rest, where they hardly matter.
        const bool is_consistent = load_springs(self, world) || solves >= MOST_SOLVES / 4;
        const bool is_solved = !stiffen(self, world) && is_converged && is_consistent;
        if (solves > 0 && !is_solved) continue;
        size_t deep;
        BK_TRY(bk_contacts_search(&self->contacts, world, &deep, error));
        if (!follow_contacts(self, &self->now, world)) return BK_NO_MEMORY(error, NULL);
        if (!is_solved) continue;
        BK_TRY(mark_crossings(self, world, error));
        is_clear = !stiffen(self, world);
    }
    world->is_unconverged = !is_clear && world->tangled_count == 0;
    relax_springs(self, world);
    bk_world_derive_velocity(world);
    bk_contacts_report(&self->contacts, world);
    return BK_OK;
}

static void accept(void *state) {
    springs *self = state;
    bk_contacts_accept(&self->contacts);
    swap(&self->kept, &self->now);
}

enum { SPRING_BYTES = 2 * sizeof(double) };

static size_t state_size(const void *state) {
    const springs *self = state;
    return sizeof(uint32_t) + self->kept.count * SPRING_BYTES +
           bk_contacts_state_size(&self->contacts);
}

static void save(const void *state, unsigned char *bytes) {
    const springs *self = state;
    bk_put_u32(&bytes, (uint32_t)self->kept.count);
    for (size_t k = 0; k < self->kept.count; k++) {
        bk_put_double(&bytes, self->kept.items[k].rest);
        bk_put_double(&bytes, self->kept.items[k].stiffening);
    }
    bk_contacts_save(&self->contacts, bytes);
}

static bk_status restore(const bk_world *world, void *state, const unsigned char *bytes,
                         size_t size, bk_error *error) {
    springs *self = state;
    const unsigned char *end = bytes + size;
    const size_t count = size >= sizeof(uint32_t) ? bk_get_u32(&bytes) : size > 0 ? SIZE_MAX : 0;
    const unsigned char *rest = bytes;
    if (count > (size_t)(end - bytes) / SPRING_BYTES || !bk_skip_finite(&rest, 2 * count))
        return BK_BAD_INPUT(error, NULL, "the saved springs are cut short or not finite");
    // The lists change places, so one of the three has held any earlier state.
    if (self->spare.capacity < count) swap(&self->spare, &self->now);
    spring_list *room = self->kept.capacity >= count ? &self->kept : &self->spare;
    if (!BK_MAKE_ROOM(room, count)) return BK_NO_MEMORY(error, NULL);
    BK_TRY(bk_contacts_restore(&self->contacts, world, rest, (size_t)(end - rest), error));
    swap(&self->kept, room);
    const bk_sim_contact_list *kept = &self->contacts.kept;
    self->kept.count = count < kept->count ? count : kept->count;
    for (size_t k = 0; k < self->kept.count; k++) {
        const double length = bk_get_double(&bytes);
        self->kept.items[k] = (spring){kept->items[k].pair, length,
                                       bk_clamp(bk_get_double(&bytes), 1, MOST_STIFFENING)};
    }
    return BK_OK;
}

const bk_method bk_guaranteed_springs_method = {sizeof(springs), create,     destroy, step,
                                                accept,          state_size, save,    restore};
