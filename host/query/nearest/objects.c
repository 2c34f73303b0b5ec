// The least distances between objects. Each object in turn is the target of all that are paired
// with it, so a pair is measured from both sides.
#include "nearest.h"

#include <float.h>

/// Every so many primitives ask first, so that the rest start with a tight bound.
enum { SAMPLE_STRIDE = 61 };

typedef struct {
    bk_nearest_hit find;
    uint32_t asker; ///< The vertex or edge from which the search began.
} closest_approach;

typedef struct {
    bk_nearest *nearest;
    bk_view positions;
    const bk_primitive *primitives;
    const uint32_t *pairs;
    size_t pair_count;
    double limit, *distances, *points;
    bool is_signed;
    // For each object, against the present target.
    uint32_t *bounds;
    closest_approach *best;
    // Where each object occurs in `pairs`, as linked lists of 1 + the place.
    size_t *first_mention, *next_mention;
} object_survey;

void bk_check_object_pairs(const bk_topology *topology, const uint32_t *pairs, size_t count) {
    bk_error *error = &topology->engine->error;
    const size_t objects = topology->object_count, all = objects * (objects - 1) / 2;
    bk_check_count(count, "pair", BK_LARGEST_BATCH, error);
    if (!pairs && count != all)
        bk_fail(error, BK_ERROR_INPUT, "the pair count is %zu, but %zu objects make %zu pairs",
                count, objects, all);
    for (size_t k = 0; pairs && k < count && error->status == BK_OK; k++) {
        const uint32_t *pair = pairs + 2 * k, higher = BK_MAX(pair[0], pair[1]);
        if (higher >= objects)
            bk_fail(error, BK_ERROR_INPUT, "pair %zu names object %u, but there are %zu objects", k,
                    higher, objects);
        if (pair[0] == pair[1])
            bk_fail(error, BK_ERROR_INPUT, "pair %zu names object %u twice", k, higher);
    }
}

static uint32_t *list_all_pairs(const bk_nearest *nearest, size_t count, bk_arena *memory) {
    uint32_t *pairs = bk_arena_take(memory, count, sizeof(uint32_t[2])), *next = pairs;
    for (uint32_t first = 0; pairs && first < nearest->topology->object_count; first++)
        for (uint32_t second = first + 1; second < nearest->topology->object_count; second++) {
            *next++ = first;
            *next++ = second;
        }
    return pairs;
}

/// Searches the target from every `stride`th vertex or edge. Only a full pass keeps what it finds.
static void ask(const object_survey *s, int kind, uint32_t stride) {
    bk_nearest *nearest = s->nearest;
    const uint32_t begin = nearest->topology->starts[kind],
                   count = (nearest->topology->starts[kind + 1] - begin + stride - 1) / stride;
    const uint32_t size = (uint32_t)bk_batch_size(nearest->engine, count, sizeof(bk_nearest_hit));
    bk_reserve(&nearest->workspace, &nearest->answers, size * sizeof(bk_nearest_hit));
    for (uint32_t done = 0; done < count && bk_is_ok(nearest->engine); done += size) {
        const uint32_t first = begin + done * stride, length = BK_MIN(size, count - done);
        bk_switch_stage(nearest->context, BK_STAGE_PAIRS);
        BK_WALK(nearest, approach_object, length, .primitives = &nearest->topology->primitives,
                .objects = &nearest->objects, .bounds = &nearest->bounds,
                .finds = &nearest->answers, .first = first, .stride = stride);
        if (stride > 1) continue;
        const bk_nearest_hit *finds =
            bk_download(nearest->engine, &nearest->answers, length * sizeof *finds);
        for (uint32_t k = 0; finds && k < length; k++) {
            if (finds[k].primitive == BK_NONE) continue;
            closest_approach *best =
                &s->best[nearest->topology->objects[s->primitives[first + k].corner[0]]];
            if (finds[k].distance < best->find.distance)
                *best = (closest_approach){finds[k], first + k};
        }
    }
}

/// Writes the asker's closest point, and then the target's.
static void find_ends(const object_survey *s, closest_approach found, bk_vec *ends) {
    const bk_pair pair = {found.asker, found.find.primitive};
    const bool edges = s->primitives[pair.second].face == BK_NONE;
    const bk_quad quad = bk_vertices_of(s->primitives, pair, edges);
    bk_vec x[4];
    for (int c = 0; c < 4; c++) x[c] = bk_point_of(s->positions, quad.index[c]);
    bk_closest_ends(x, edges, (bk_impact){.s = found.find.s, .r = found.find.r}, ends);
    const bool passes_through = !edges && pair.first >= s->nearest->topology->starts[BK_EDGES];
    if (passes_through) ends[0] = ends[1];
}

static void measure_target(const object_survey *s, uint32_t target) {
    bk_nearest *nearest = s->nearest;
    memset(s->bounds, 0, nearest->topology->object_count * sizeof *s->bounds);
    for (size_t link = s->first_mention[target]; link; link = s->next_mention[link - 1]) {
        const size_t place = link - 1, other = s->pairs[place ^ 1];
        const double bound = bk_min(bk_min(s->distances[place / 2], s->limit), DBL_MAX);
        s->bounds[other] = bk_word_of_bound(bound);
        s->best[other].find = bk_nothing_within(INFINITY);
    }
    bk_choose_object(nearest, target);
    bk_limit_visits(nearest, true);
    bk_write(&nearest->workspace, &nearest->bounds, s->bounds,
             nearest->topology->object_count * sizeof *s->bounds);
    ask(s, BK_VERTICES, SAMPLE_STRIDE);
    ask(s, BK_VERTICES, 1);
    ask(s, BK_EDGES, SAMPLE_STRIDE);
    ask(s, BK_EDGES, 1);
    for (size_t link = s->first_mention[target]; link; link = s->next_mention[link - 1]) {
        const size_t place = link - 1;
        const closest_approach found = s->best[s->pairs[place ^ 1]];
        if (found.find.distance > s->limit || found.find.distance >= s->distances[place / 2])
            continue;
        s->distances[place / 2] = found.find.distance;
        if (!s->points) continue;
        bk_vec ends[2];
        find_ends(s, found, ends);
        memcpy(s->points + 3 * (place ^ 1), &ends[0], sizeof(bk_vec));
        memcpy(s->points + 3 * place, &ends[1], sizeof(bk_vec));
    }
}

static void measure_all(object_survey *s) {
    bk_nearest *nearest = s->nearest;
    bk_engine *engine = nearest->engine;
    bk_arena memory = bk_arena_on(engine);
    if (!s->pairs) s->pairs = list_all_pairs(nearest, s->pair_count, &memory);
    s->primitives = bk_stored(&nearest->topology->primitives);
    BK_TAKE(&memory, s->bounds, nearest->topology->object_count);
    BK_TAKE(&memory, s->best, nearest->topology->object_count);
    BK_TAKE(&memory, s->first_mention, nearest->topology->object_count);
    BK_TAKE(&memory, s->next_mention, 2 * s->pair_count);
    if (s->pairs && bk_is_ok(engine)) {
        for (size_t place = 0; place < 2 * s->pair_count; place++) {
            s->next_mention[place] = s->first_mention[s->pairs[place]];
            s->first_mention[s->pairs[place]] = place + 1;
            s->distances[place / 2] = INFINITY;
        }
        if (s->points) memset(s->points, 0, s->pair_count * sizeof(bk_vec[2]));
        for (uint32_t target = 0; target < nearest->topology->object_count && bk_is_ok(engine);
             target++)
            if (nearest->topology->objects && s->first_mention[target]) measure_target(s, target);
        if (s->is_signed && nearest->topology->objects)
            bk_measure_depths(nearest, s->positions, s->pairs, s->pair_count, s->distances,
                              s->points);
    }
    bk_arena_free(&memory);
}

void bk_run_object_distances(bk_nearest *nearest, bk_step *step, bk_view positions,
                             const uint32_t *pairs, size_t pair_count,
                             const bk_object_distance_options *options, double *distances) {
    bk_error *failure = &nearest->engine->error;
    bk_object_distance_options own;
    bk_read_options(options, &own, sizeof own, failure);
    const double limit = bk_limit_of(own.max_distance, failure);
    bk_check_flags(own.flags, BK_QUERY_SIGNED, failure);
    if (!distances && pair_count) bk_fail(failure, BK_ERROR_INPUT, "distances is NULL");
    bk_check_object_pairs(nearest->topology, pairs, pair_count);
    bk_check_view(&positions, "positions", nearest->topology->vertex_count, failure);
    bk_place_mesh(nearest, step, (bk_motion_input){.start = positions}, true);
    if (!distances || !bk_is_ok(nearest->engine)) return;
    measure_all(&(object_survey){.nearest = nearest,
                                 .positions = positions,
                                 .pairs = pairs,
                                 .pair_count = pair_count,
                                 .limit = limit,
                                 .distances = distances,
                                 .points = own.points,
                                 .is_signed = own.flags & BK_QUERY_SIGNED});
}
