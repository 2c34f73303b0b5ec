// Closest points and rays: the caller's rows go through the kernels a batch at a time.
#include "nearest.h"

enum { LEAST_SORTED = 2048, SORTER_BYTES = 24 };

/// A batch of so many rays for each thread leaves room for the tree in a CPU's cache.
enum { RAYS_EACH_THREAD = 4096 };

typedef struct {
    bk_nearest *nearest;
    bool is_rays, was_placed;
    bk_view positions, points, directions;
    bk_closest_options options; ///< Rays have the same, and `least`.
    double least, limit;
    double *distances;
} point_batch;

static void check_directions(bk_view directions, bk_error *error) {
    for (size_t k = 0; k < directions.count && error->status == BK_OK; k++)
        if (bk_vec_largest(bk_point_of(directions, k)) == 0)
            bk_fail(error, BK_ERROR_INPUT, "the direction of ray %zu is zero", k);
}

static bool check_job(point_batch *j, bk_error *error) {
    const bk_closest_options *options = &j->options;
    bk_check_flags(options->flags, BK_QUERY_SAME_POSITIONS | (j->is_rays ? 0 : BK_QUERY_SIGNED),
                   error);
    if (options->flags & BK_QUERY_SAME_POSITIONS && !j->was_placed)
        bk_fail(error, BK_ERROR_INPUT,
                "there are no positions to keep: the last step was no batch of points or rays");
    if (!j->distances && j->points.count) bk_fail(error, BK_ERROR_INPUT, "distances is NULL");
    j->limit = bk_limit_of(options->max_distance, error);
    bk_check_range(j->least, "least distance", j->limit, error);
    if (bk_check_points(&j->points, j->is_rays ? "origins" : "points", j->points.count, error) &&
        j->is_rays && bk_check_points(&j->directions, "directions", j->points.count, error))
        check_directions(j->directions, error);
    return error->status == BK_OK;
}

static void write_answers(const point_batch *j, size_t first, size_t count) {
    const bk_closest_options *out = &j->options;
    const bk_answer *answer =
        bk_download(j->nearest->engine, &j->nearest->answers, count * sizeof *answer);
    for (size_t row = first; answer && row < first + count; row++, answer++) {
        j->distances[row] = answer->distance;
        if (out->faces) out->faces[row] = answer->primitive.face;
        if (out->vertices)
            memcpy(out->vertices + 3 * row, answer->primitive.corner, sizeof(uint32_t[3]));
        if (out->weights) memcpy(out->weights + 3 * row, answer->weights, sizeof(double[3]));
        if (out->points) memcpy(out->points + 3 * row, &answer->point, sizeof(double[3]));
    }
}

/// See kernels/query/nearest/ray_stream.h.
static bool is_ray_stream(const point_batch *j) {
    return j->is_rays && !bk_is_on_device(j->nearest->engine);
}

static void order_points(bk_nearest *nearest, size_t count, bool sorts) {
    bk_sorter *sorter = &nearest->sorter;
    const double size =
        bk_vec_largest(bk_vec_sub(nearest->step->bounds.high, nearest->step->bounds.low));
    bk_sorter_grow(&nearest->workspace, sorter, count);
    BK_LAUNCH(nearest->engine, order_points, count, .points = &nearest->points,
              .keys = &sorter->keys, .order = &sorter->values, .low = nearest->step->bounds.low,
              .cells_per_unit = size > 0 ? (1 << BK_ORDER_BITS) / size : 0);
    if (sorts) bk_sort(nearest->engine, sorter, (uint32_t)count, 3 * BK_ORDER_BITS);
}

static void answer_batch(const point_batch *j, size_t first, size_t count) {
    bk_nearest *nearest = j->nearest;
    bk_switch_stage(nearest->context, BK_STAGE_PAIRS);
    bk_upload_points(&nearest->workspace, &nearest->points, j->points, first, count);
    bk_reserve(&nearest->workspace, &nearest->answers, count * sizeof(bk_answer));
    // A stream hides its waits for memory, and so gains nothing by the order of its rays.
    order_points(nearest, count, count >= LEAST_SORTED && !is_ray_stream(j));
#define POINT_ARGUMENTS \
    .points = &nearest->points, .order = &nearest->sorter.values, .answers = &nearest->answers
    if (j->is_rays) {
        bk_upload_points(&nearest->workspace, &nearest->directions, j->directions, first, count);
        BK_WALK(nearest, trace_rays, count, POINT_ARGUMENTS,
                .primitives = &nearest->topology->primitives, .limit = j->limit,
                .directions = &nearest->directions, .least = j->least);
    } else {
        BK_WALK(nearest, find_closest, count, POINT_ARGUMENTS,
                .primitives = &nearest->topology->primitives, .limit = j->limit,
                .is_loose = &nearest->is_loose, .has_loose = nearest->has_loose);
    }
    if (j->options.flags & BK_QUERY_SIGNED)
        BK_WALK(nearest, mark_inside, count, POINT_ARGUMENTS, BK_SOLID_ARGUMENTS(nearest));
    write_answers(j, first, count);
}

static void answer_all(const point_batch *j) {
    const bk_engine *engine = j->nearest->engine;
    if (!j->is_rays) bk_prepare_loose_edges(j->nearest);
    if (j->options.flags & BK_QUERY_SIGNED) bk_prepare_solid(j->nearest);
    const size_t count = j->points.count, threads = j->nearest->context->cpu.info.threads;
    const size_t most = is_ray_stream(j) ? BK_MIN(count, RAYS_EACH_THREAD * threads) : count;
    const size_t size =
        bk_batch_size(engine, most, sizeof(bk_answer) + 2 * sizeof(bk_vec) + SORTER_BYTES);
    for (size_t first = 0; first < count && bk_is_ok(engine); first += size)
        answer_batch(j, first, BK_MIN(size, count - first));
}

void bk_find_distances(bk_nearest *nearest, const bk_vec *points, size_t count, bool is_signed,
                       double *distances) {
    answer_all(&(point_batch){.nearest = nearest,
                              .points = bk_doubles(points, count, sizeof *points),
                              .options.flags = is_signed ? BK_QUERY_SIGNED : 0,
                              .limit = INFINITY,
                              .distances = distances});
}

static void run_job(point_batch *j, bk_step *step) {
    bk_nearest *nearest = j->nearest;
    const uint32_t object = bk_object_of(nearest->topology, j->options.object);
    if (!check_job(j, &nearest->engine->error)) return;
    if (j->options.flags & BK_QUERY_SAME_POSITIONS) bk_keep_mesh(nearest);
    else bk_place_mesh(nearest, step, (bk_motion_input){.start = j->positions}, false);
    bk_choose_object(nearest, object);
    answer_all(j);
}

void bk_run_closest_points(bk_nearest *nearest, bk_step *step, bool is_placed, bk_view positions,
                           bk_view points, const bk_closest_options *options, double *distances) {
    point_batch j = {nearest, false, is_placed, positions, points, .distances = distances};
    bk_read_options(options, &j.options, sizeof j.options, &nearest->engine->error);
    run_job(&j, step);
}

void bk_run_rays(bk_nearest *nearest, bk_step *step, bool is_placed, bk_view positions,
                 bk_view origins, bk_view directions, const bk_ray_options *options,
                 double *distances) {
    point_batch j = {
        nearest, true, is_placed, positions, origins, directions, .distances = distances};
    bk_ray_options own;
    bk_read_options(options, &own, sizeof own, &nearest->engine->error);
    j.least = own.min_distance;
    j.options = (bk_closest_options){.max_distance = own.max_distance,
                                     .object = own.object,
                                     .flags = own.flags,
                                     .faces = own.faces,
                                     .vertices = own.vertices,
                                     .weights = own.weights,
                                     .points = own.points};
    run_job(&j, step);
}
