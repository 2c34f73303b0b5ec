#include "tracker.h"

#include "host/base/hash.h"

#include <stdlib.h>
#include <string.h>

// Distances beyond the thickness, in sizes of the smaller primitive.
#define KEPT_WITHIN 0.5
#define FOLLOWED_WITHIN 2.0 ///< A random pair that is further apart is not worth a descent.

#define MARGIN 1.25 ///< Of the thickness: corrections move a pair's surroundings a little.

enum { MOST_MOVES = 16, LEAST_SAMPLES = 200, GRAIN = 64, FIRST_SLOTS = 1024 };

bk_status bk_tracker_create(bk_tracker *tracker, bk_world *world, bk_error *error) {
    tracker->kept_random = world->model->seed;
    if (!bk_primitive_sets_build(tracker->sets, world) ||
        !BK_TAKE(&world->arena, tracker->initial_positions, world->body.count))
        return BK_NO_MEMORY(error, NULL);
    memcpy(tracker->initial_positions, world->start, world->body.count * sizeof *world->start);
    return BK_OK;
}

void bk_tracker_destroy(bk_tracker *tracker) {
    free(tracker->kept.items);
    free(tracker->now.items);
    free(tracker->queue.items);
    free(tracker->walkers.items);
    free(tracker->seen.items);
    free(tracker->contacts.items);
}

void bk_tracker_accept(bk_tracker *tracker) {
    const bk_tracked_list spare = tracker->kept;
    tracker->kept = tracker->now;
    tracker->now = spare;
    tracker->kept_random = tracker->random;
}

static uint32_t random_below(bk_tracker *tracker, uint32_t bound) {
    const uint64_t bits = bk_mix(tracker->random);
    tracker->random += BK_MIX_STRIDE;
    return (uint32_t)((bits >> 32) * bound >> 32);
}

static uint64_t *slot_of(uint64_t *slots, size_t capacity, uint64_t key) {
    size_t at = bk_mix(key) & (capacity - 1);
    while (slots[at] != 0 && slots[at] != key) at = (at + 1) & (capacity - 1);
    return &slots[at];
}

static bool grow_seen(bk_tracker *tracker) {
    const size_t capacity = tracker->seen.capacity ? 2 * tracker->seen.capacity : FIRST_SLOTS;
    uint64_t *slots = calloc(capacity, sizeof *slots);
    if (!slots) return false;
    for (size_t k = 0; k < tracker->seen.capacity; k++)
        *slot_of(slots, capacity, tracker->seen.items[k]) = tracker->seen.items[k];
    free(tracker->seen.items);
    tracker->seen.items = slots;
    tracker->seen.capacity = capacity;
    return true;
}

/// Notes the pair, and returns whether this step had not seen it.
static bool is_new(bk_tracker *tracker, bk_pair_id *at) {
    if (at->is_segments && at->sides[0] > at->sides[1])
        *at = (bk_pair_id){true, {at->sides[1], at->sides[0]}};
    if (2 * tracker->seen.count >= tracker->seen.capacity && !grow_seen(tracker)) {
        tracker->lacks_memory = true;
        return false;
    }
    const uint64_t key =
        ((uint64_t)at->sides[0] << 33 | (uint64_t)at->sides[1] << 1 | at->is_segments) + 1;
    uint64_t *slot = slot_of(tracker->seen.items, tracker->seen.capacity, key);
    if (*slot == key) return false;
    *slot = key;
    tracker->seen.count++;
    return true;
}

static void append(bk_tracker *tracker, bk_tracked_list *list, bk_pair_id at) {
    tracker->lacks_memory |= !BK_PUSH(list, (bk_tracked_pair){.at = at});
}

static const bk_primitive_set *set_of(const bk_tracker *tracker, bk_pair_id at, int side) {
    return &tracker->sets[at.is_segments ? BK_SEGMENTS : side ? BK_FACES : BK_POINTS];
}

static bk_closest_pair pair_of(const bk_tracker *tracker, bk_pair_id at) {
    const uint32_t *a = set_of(tracker, at, 0)->corners[at.sides[0]];
    const uint32_t *b = set_of(tracker, at, 1)->corners[at.sides[1]];
    if (!at.is_segments)
        return (bk_closest_pair){.v = {a[0], b[0], b[1], b[2]}, .face = at.sides[1]};
    return (bk_closest_pair){.v = {a[0], a[1], b[0], b[1]}, .face = BK_NONE, .weights = {0.5, 0.5}};
}

static double gap_between(const bk_body *body, const bk_closest_pair *pair) {
    return (body->thickness[pair->v[0]] + body->thickness[pair->v[3]]) / 2;
}

double bk_tracker_thickness(const bk_tracker *tracker, const bk_world *world,
                            const bk_closest_pair *pair) {
    const bk_body *body = &world->body;
    const uint32_t *v = pair->v, object = body->objects[v[0]], held = body->free_count;
    if (v[0] >= held && v[1] >= held && v[2] >= held && v[3] >= held) return 0;
    if (bk_is_ignored(body, pair)) return 0;
    const double thickness = gap_between(body, pair);
    if (object != body->objects[v[3]]) return thickness;
    if (!world->model->objects[object].self_collision) return 0;
    bk_closest_pair at_first = *pair;
    return bk_measure_pair(&at_first, tracker->initial_positions) < 0.9 * thickness ? 0 : thickness;
}

static double distance_of(const bk_tracker *tracker, const bk_world *world, bk_pair_id at) {
    bk_closest_pair pair = pair_of(tracker, at);
    return bk_measure_pair(&pair, world->start);
}

/// How far the pair may be apart and still matter: its thickness, what it can close in this step,
/// and some sizes of its primitives.
static double reach_of(const bk_tracker *tracker, const bk_world *world, bk_pair_id at,
                       double sizes) {
    const bk_closest_pair pair = pair_of(tracker, at);
    const bk_vec first = bk_vec_sub(world->end[pair.v[0]], world->start[pair.v[0]]);
    const bk_vec second = bk_vec_sub(world->end[pair.v[3]], world->start[pair.v[3]]);
    return MARGIN * gap_between(&world->body, &pair) + bk_vec_distance(first, second) +
           sizes * bk_min(set_of(tracker, at, 0)->sizes[at.sides[0]],
                          set_of(tracker, at, 1)->sizes[at.sides[1]]);
}

/// Moves one side and then the other to its nearest neighbour, until neither gains. Two parts of
/// one surface may so walk into each other, which ends at distance 0.
static void descend(const bk_tracker *tracker, const bk_world *world, bk_pair_id *at,
                    double distance) {
    for (int move = 0, idle = 0; idle < 2 && move < MOST_MOVES && distance > 0; move++) {
        const int side = move % 2;
        const bk_adjacency *links = &set_of(tracker, *at, side)->neighbours;
        const uint32_t from = at->sides[side];
        bk_pair_id next = *at;
        for (uint32_t k = links->starts[from]; k < links->starts[from + 1]; k++) {
            next.sides[side] = links->items[k].first;
            const double nearer = distance_of(tracker, world, next);
            if (nearer >= distance) continue;
            distance = nearer;
            *at = next;
        }
        idle = at->sides[side] == from ? idle + 1 : 0;
    }
}

/// Minima and contacts are kept for the next step. A colliding area spreads from every close pair.
static void visit(bk_tracker *tracker, const bk_world *world, bk_pair_id at, bool is_minimum) {
    if (!is_new(tracker, &at)) return;
    bk_tracked_contact met = {pair_of(tracker, at), 0, 0, tracker->now.count};
    met.distance = bk_measure_pair(&met.pair, world->start);
    if (met.distance == 0 ||
        met.distance >= reach_of(tracker, world, at, is_minimum ? KEPT_WITHIN : 0))
        return;
    const bool is_close = !is_minimum || met.distance < reach_of(tracker, world, at, 0);
    const bk_one_rings rings = bk_world_rings(world, 0);
    const bool is_contact = is_close && bk_is_lasting_contact(&world->body, &met.pair, &rings);
    met.thickness = bk_tracker_thickness(tracker, world, &met.pair);
    if (met.thickness == 0) return;
    if (is_contact || is_minimum) append(tracker, &tracker->now, at);
    if (is_contact) tracker->lacks_memory |= !BK_PUSH(&tracker->contacts, met);
    if (is_close) append(tracker, &tracker->queue, at);
}

/// Each object is as likely as any other, so that a rod is not lost among a mesh's many edges.
static bk_pair_id random_pair(bk_tracker *tracker, bool is_segments) {
    bk_pair_id at = {is_segments, {0, 0}};
    for (int side = 0; side < 2; side++) {
        const bk_primitive_set *set = set_of(tracker, at, side);
        const uint32_t object = set->objects[random_below(tracker, set->object_count)];
        const uint32_t *bounds = &set->object_starts[object];
        at.sides[side] = bounds[0] + random_below(tracker, bounds[1] - bounds[0]);
    }
    return at;
}

typedef struct {
    const bk_tracker *tracker;
    const bk_world *world;
} walk_job;

static void walk(void *data, size_t begin, size_t end) {
    const bk_tracker *tracker = ((const walk_job *)data)->tracker;
    const bk_world *world = ((const walk_job *)data)->world;
    for (size_t k = begin; k < end; k++) {
        bk_walker *walker = &tracker->walkers.items[k];
        const double distance = distance_of(tracker, world, walker->at);
        const bk_closest_pair pair = pair_of(tracker, walker->at);
        // Within a colliding area the spreading visits the neighbours anyway.
        walker->has_descended =
            k < tracker->kept.count
                ? distance >= reach_of(tracker, world, walker->at, 0)
                : distance < reach_of(tracker, world, walker->at, FOLLOWED_WITHIN) &&
                      bk_tracker_thickness(tracker, world, &pair) > 0;
        if (walker->has_descended) descend(tracker, world, &walker->at, distance);
    }
}

/// Visits where the kept pairs, and then the random ones, have descended to.
static void visit_minima(bk_tracker *tracker, const bk_world *world) {
    const size_t kept = tracker->kept.count;
    const size_t count =
        kept + (tracker->sets[BK_SEGMENTS].count ? LEAST_SAMPLES + world->body.free_count : 0);
    tracker->lacks_memory = !BK_MAKE_ROOM(&tracker->walkers, count);
    if (tracker->lacks_memory) return;
    bk_walker *walkers = tracker->walkers.items;
    for (size_t k = 0; k < count; k++)
        walkers[k].at = k < kept ? tracker->kept.items[k].at
                                 : random_pair(tracker, k % 2 || !tracker->sets[BK_FACES].count);
    bk_context_parallel_for(world->context, count, GRAIN, walk, &(walk_job){tracker, world});
    for (size_t k = 0; k < kept; k++) {
        const size_t place = tracker->now.count;
        if (!walkers[k].has_descended) visit(tracker, world, walkers[k].at, false);
        if (place < tracker->now.count)
            tracker->now.items[place].force = tracker->kept.items[k].force;
    }
    for (size_t k = 0; k < count; k++)
        if (walkers[k].has_descended) visit(tracker, world, walkers[k].at, true);
}

bk_status bk_tracker_update(bk_tracker *tracker, const bk_world *world, bk_error *error) {
    tracker->now.count = tracker->queue.count = tracker->contacts.count = tracker->seen.count = 0;
    if (tracker->seen.items)
        memset(tracker->seen.items, 0, tracker->seen.capacity * sizeof *tracker->seen.items);
    tracker->random = tracker->kept_random;
    bk_world_trace(world);
    visit_minima(tracker, world);
    for (size_t next = 0; next < tracker->queue.count; next++)
        for (int side = 0; side < 2; side++) {
            bk_pair_id at = tracker->queue.items[next].at;
            const bk_adjacency *links = &set_of(tracker, at, side)->neighbours;
            const uint32_t from = at.sides[side];
            for (uint32_t k = links->starts[from]; k < links->starts[from + 1]; k++) {
                at.sides[side] = links->items[k].first;
                visit(tracker, world, at, false);
            }
        }
    return tracker->lacks_memory ? BK_NO_MEMORY(error, NULL) : BK_OK;
}
