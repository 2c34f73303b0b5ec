// Segments with a radius: after the implicit step, each tracked pair's positions and velocities are
// corrected apart from each other, so that nothing bounces. A fixed number of sweeps does that, and
// what they or the tracking miss is left to bk_resolve.
//
// A correction strains the edges beside it. So what a pair needed in the last step acts as a force
// in this one's solve, and a steady load leaves nothing to correct.
#include "host/sim/physics/bytes.h"
#include "method.h"
#include "tracker.h"

#include <stdlib.h>

#define CARRIED 0.95 ///< Of a force, so that those of a jam cannot grow without end.
#define MOST_STRAIN 0.1
#define LIMIT_SLACK 0.003
#define REGAINED 0.25 ///< Of what a gap lacks of the thickness, in one step.

enum { MOST_SOLVES = 24, SWEEPS = 8, TRACKED_BYTES = 3 * sizeof(uint32_t) + 3 * sizeof(double) };

/// Of one contact. `push` and `drag` add up its corrections along the normal and across it.
typedef struct {
    double mass, friction;
    double least;  ///< That the weighted sum may have along the normal.
    bk_vec anchor; ///< The weighted sum that friction holds on to.
    double push;
    bk_vec drag;
} correction;

typedef struct {
    bk_tracker tracker; ///< First, for those who measure it.
    BK_LIST(correction) corrections;
} segments;

static bk_status create(bk_world *world, void *state, bk_error *error) {
    return bk_tracker_create(&((segments *)state)->tracker, world, error);
}

static void destroy(void *state) {
    segments *self = state;
    bk_tracker_destroy(&self->tracker);
    free(self->corrections.items);
}

static correction displacement_of(const bk_tracked_contact *met, bk_vec force,
                                  const bk_world *world) {
    const bk_body *body = &world->body;
    const uint32_t *v = met->pair.v;
    double inverse_mass = 0;
    for (int a = 0; a < 4; a++)
        inverse_mass += met->pair.weights[a] * met->pair.weights[a] * body->inverse_masses[v[a]];

    const double first = bk_min(met->distance, met->thickness);
    // Beside a pin a correction would swing a long lever, and a tangle has no right side.
    const bool acts = bk_free_weight(body, &met->pair) > BK_LEAST_FREE_WEIGHT &&
                      !(world->is_tangled[v[0]] && world->is_tangled[v[3]]);
    if (!acts) return (correction){.mass = 0};
    const bk_vec moved = bk_vec_scale(force, inverse_mass * world->duration * world->duration);
    return (correction){.mass = 1 / inverse_mass,
                        .push = bk_max(bk_vec_dot(moved, met->pair.normal), 0),
                        .drag = bk_vec_across(moved, met->pair.normal),
                        .friction = bk_pair_friction(body, &met->pair),
                        .least = first + REGAINED * (met->thickness - first),
                        .anchor = bk_weighted_sum(&met->pair, world->start)};
}

/// Corrects `x`, which holds positions or velocities, sharing each change by weight and mass.
static void sweep(segments *self, const bk_body *body, bk_vec *x) {
    for (int round = 0; round < SWEEPS; round++)
        for (size_t k = 0; k < self->tracker.contacts.count; k++) {
            const bk_closest_pair *pair = &self->tracker.contacts.items[k].pair;
            correction *c = &self->corrections.items[k];
            if (c->mass == 0) continue;
            const bk_vec sum = bk_weighted_sum(pair, x);
            const double push = bk_max(c->push + c->least - bk_vec_dot(pair->normal, sum), 0);
            if (push == 0 && c->push == 0) continue;
            const bk_vec slip = bk_vec_across(bk_vec_sub(sum, c->anchor), pair->normal);
            const bk_vec drag = bk_vec_capped(bk_vec_sub(c->drag, slip), c->friction * push);
            const bk_vec change =
                bk_vec_step(bk_vec_sub(drag, c->drag), pair->normal, push - c->push);
            c->push = push;
            c->drag = drag;
            for (int a = 0; a < 4; a++)
                if (pair->v[a] < body->free_count)
                    x[pair->v[a]] =
                        bk_vec_step(x[pair->v[a]], change,
                                    c->mass * pair->weights[a] * body->inverse_masses[pair->v[a]]);
        }
}

static bk_vec force_of(const correction *c, const bk_closest_pair *pair, const bk_world *world) {
    return bk_vec_scale(bk_vec_step(c->drag, pair->normal, c->push),
                        c->mass / (world->duration * world->duration));
}

/// Adds the present corrections, as forces times `scale`, to the objects' wrenches.
static void report_forces(const segments *self, bk_world *world, double scale) {
    for (size_t k = 0; k < self->tracker.contacts.count; k++) {
        const bk_closest_pair *pair = &self->tracker.contacts.items[k].pair;
        bk_add_contact_force(
            world, pair->v, pair->weights, (bk_vec){0, 0, 0},
            bk_vec_scale(force_of(&self->corrections.items[k], pair, world), scale));
    }
}

static void solve(const segments *self, bk_world *world) {
    bk_world_linearise(world);
    for (size_t k = 0; k < self->tracker.contacts.count; k++) {
        const bk_closest_pair *pair = &self->tracker.contacts.items[k].pair;
        const bk_vec force = force_of(&self->corrections.items[k], pair, world);
        bk_vec *rhs = world->system.rhs;
        for (int a = 0; a < 4; a++)
            if (pair->v[a] < world->body.free_count)
                rhs[pair->v[a]] = bk_vec_step(rhs[pair->v[a]], force, pair->weights[a]);
    }
    world->is_unconverged = !bk_solve_and_move(world);
}

/// Whether the corrections stretched a rod by much, or beyond its limit. A shorter step needs less.
static bool is_strained(const bk_world *world) {
    for (uint32_t k = 0; k < world->elements.spring_count; k++) {
        const bk_spring *s = &world->elements.springs[k];
        if (s->kind != BK_SPRING_ROD) continue;
        const bk_vec first = bk_vec_sub(world->start[s->v[1]], world->start[s->v[0]]);
        const bk_vec speed = bk_vec_sub(world->end_velocity[s->v[1]], world->end_velocity[s->v[0]]);
        const double solved = bk_vec_length(bk_vec_step(first, speed, world->duration));
        const double most = bk_min(solved + MOST_STRAIN * s->length,
                                   bk_max(solved, s->limit) + LIMIT_SLACK * s->length);
        if (bk_vec_distance(world->end[s->v[0]], world->end[s->v[1]]) > most) return true;
    }
    return false;
}

static bk_status step(bk_world *world, void *state, bk_error *error) {
    segments *self = state;
    BK_TRY(bk_tracker_update(&self->tracker, world, error));
    const size_t count = self->tracker.contacts.count;
    if (!BK_MAKE_ROOM(&self->corrections, count)) return BK_NO_MEMORY(error, NULL);
    const bk_tracked_contact *contacts = self->tracker.contacts.items;
    bk_tracked_pair *tracked = self->tracker.now.items;
    correction *corrections = self->corrections.items;
    for (size_t k = 0; k < count; k++)
        corrections[k] = displacement_of(&contacts[k], tracked[contacts[k].tracked].force, world);
    world->is_unconverged = true;
    for (int solves = 0; world->is_unconverged && solves < MOST_SOLVES; solves++) {
        solve(self, world);
        if (!bk_world_is_finite(world)) return BK_OK;
    }
    report_forces(self, world, 1);
    bk_world_derive_velocity(world);
    sweep(self, &world->body, world->end);
    world->is_unconverged |= is_strained(world);
    // A pair that had to be held apart now touches, and stops closing.
    for (size_t k = 0; k < count; k++) {
        correction *c = &corrections[k];
        tracked[contacts[k].tracked].force =
            bk_vec_scale(force_of(c, &contacts[k].pair, world), CARRIED);
        *c = (correction){.mass = c->push > 0 ? c->mass : 0, .friction = c->friction};
    }
    sweep(self, &world->body, world->end_velocity);
    // These corrections are speeds. Those of the positions changed no momentum.
    report_forces(self, world, world->duration);
    world->report->contacts += (uint32_t)count;
    return BK_OK;
}

static void accept(void *state) {
    bk_tracker_accept(&((segments *)state)->tracker);
}

static size_t state_size(const void *state) {
    return sizeof(uint64_t) + ((const segments *)state)->tracker.kept.count * TRACKED_BYTES;
}

static void save(const void *state, unsigned char *bytes) {
    const bk_tracker *tracker = &((const segments *)state)->tracker;
    bk_put_u64(&bytes, tracker->kept_random);
    for (size_t k = 0; k < tracker->kept.count; k++) {
        bk_put_u32(&bytes, tracker->kept.items[k].at.is_segments);
        bk_put_u32(&bytes, tracker->kept.items[k].at.sides[0]);
        bk_put_u32(&bytes, tracker->kept.items[k].at.sides[1]);
        bk_put_vec(&bytes, tracker->kept.items[k].force);
    }
}

static bk_pair_id get_tracked(const unsigned char **bytes) {
    const uint32_t is_segments = bk_get_u32(bytes), first = bk_get_u32(bytes);
    return (bk_pair_id){is_segments, {first, bk_get_u32(bytes)}};
}

static bk_status restore(const bk_world *world, void *state, const unsigned char *bytes,
                         size_t size, bk_error *error) {
    bk_tracker *tracker = &((segments *)state)->tracker;
    if (size > 0 && size % TRACKED_BYTES != sizeof(uint64_t))
        return BK_BAD_INPUT(error, NULL, "the saved state ends within a tracked pair");
    const size_t count = size / TRACKED_BYTES;
    const uint64_t random = size > 0 ? bk_get_u64(&bytes) : world->model->seed;
    const unsigned char *ahead = bytes;
    for (size_t k = 0; k < count; k++) {
        const bk_pair_id at = get_tracked(&ahead);
        if (!bk_skip_finite(&ahead, 3) || at.is_segments > 1 ||
            at.sides[0] >= tracker->sets[at.is_segments ? BK_SEGMENTS : BK_POINTS].count ||
            at.sides[1] >= tracker->sets[at.is_segments ? BK_SEGMENTS : BK_FACES].count)
            return BK_BAD_INPUT(error, NULL, "saved pair %zu does not fit the scene", k);
    }
    // The two lists change places at every step, and one of them has held any earlier state.
    if (tracker->kept.capacity < count && tracker->now.capacity >= count)
        bk_tracker_accept(tracker);
    if (!BK_MAKE_ROOM(&tracker->kept, count)) return BK_NO_MEMORY(error, NULL);
    tracker->kept_random = random;
    tracker->kept.count = count;
    for (size_t k = 0; k < count; k++) {
        tracker->kept.items[k].at = get_tracked(&bytes);
        tracker->kept.items[k].force = bk_get_vec(&bytes);
    }
    return BK_OK;
}

const bk_method bk_segments_method = {sizeof(segments), create,     destroy, step,
                                      accept,           state_size, save,    restore};
