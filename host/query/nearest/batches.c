// Closest points and rays: the caller's rows go through the kernels a batch at a time.
#include "nearest.h"

enum { LEAST_SORTED = 2048, SORTER_BYTES = 24 };

typedef struct {
    bk_scene *scene;
    bool is_rays, was_placed;
    bk_view positions, points, directions;
    bk_closest_options options; ///< Rays have the same, and `least`.
    double least, limit;
    double *distances;
} job;

static void check_directions(bk_view directions, bk_error *error) {
    for (size_t k = 0; k < directions.count && error->status == BK_OK; k++)
        if (bk_vec_largest(bk_point_of(directions, k)) == 0)
            bk_fail(error, BK_ERROR_INPUT, "the direction of ray %zu is zero", k);
}

static bool check_job(job *j, bk_error *error) {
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

static void write_answers(const job *j, size_t first, size_t count) {
    const bk_closest_options *out = &j->options;
    const bk_answer *answer =
        bk_download(j->scene->engine, &j->scene->nearest.answers, count * sizeof *answer);
    for (size_t row = first; answer && row < first + count; row++, answer++) {
        j->distances[row] = answer->distance;
        if (out->faces) out->faces[row] = answer->primitive.face;
        if (out->vertices)
            memcpy(out->vertices + 3 * row, answer->primitive.corner, sizeof(uint32_t[3]));
        if (out->weights) memcpy(out->weights + 3 * row, answer->weights, sizeof(double[3]));
        if (out->points) memcpy(out->points + 3 * row, &answer->point, sizeof(double[3]));
    }
}

static void order_points(bk_scene *scene, size_t count) {
    bk_sorter *sorter = &scene->nearest.sorter;
    const double size = bk_vec_largest(bk_vec_sub(scene->bounds.high, scene->bounds.low));
    bk_sorter_grow(&scene->workspace, sorter, count);
    BK_RUN(scene->engine, order_points, count, .points = &scene->nearest.points,
           .keys = &sorter->keys, .order = &sorter->values, .low = scene->bounds.low,
           .cells_per_unit = size > 0 ? (1 << BK_ORDER_BITS) / size : 0);
    if (count >= LEAST_SORTED) bk_sort(scene->engine, sorter, (uint32_t)count, 3 * BK_ORDER_BITS);
}

static void answer_batch(const job *j, size_t first, size_t count) {
    bk_scene *scene = j->scene;
    bk_nearest *nearest = &scene->nearest;
    bk_switch_stage(scene, BK_STAGE_PAIRS);
    bk_upload_points(&scene->workspace, &nearest->points, j->points, first, count);
    bk_reserve(&scene->workspace, &nearest->answers, count * sizeof(bk_answer));
    order_points(scene, count);
#define POINT_ARGUMENTS \
    .points = &nearest->points, .order = &nearest->sorter.values, .answers = &nearest->answers
    if (j->is_rays) {
        bk_upload_points(&scene->workspace, &nearest->directions, j->directions, first, count);
        BK_WALK(scene, trace_rays, count, POINT_ARGUMENTS, .primitives = &scene->primitives,
                .limit = j->limit, .directions = &nearest->directions, .least = j->least);
    } else {
        BK_WALK(scene, find_closest, count, POINT_ARGUMENTS, .primitives = &scene->primitives,
                .limit = j->limit, .is_loose = &nearest->is_loose, .has_loose = nearest->has_loose);
    }
    if (j->options.flags & BK_QUERY_SIGNED)
        BK_WALK(scene, mark_inside, count, POINT_ARGUMENTS, .senses = &nearest->senses,
                .first_face = scene->starts[BK_FACES], .has_repeats = scene->originals != NULL);
    write_answers(j, first, count);
}

static void answer_all(const job *j) {
    const bk_engine *engine = j->scene->engine;
    if (!j->is_rays) bk_prepare_loose_edges(j->scene);
    if (j->options.flags & BK_QUERY_SIGNED) bk_prepare_senses(j->scene);
    const size_t count = j->points.count,
                 size = bk_batch_size(engine, count,
                                      sizeof(bk_answer) + 2 * sizeof(bk_vec) + SORTER_BYTES);
    for (size_t first = 0; first < count && bk_is_ok(engine); first += size)
        answer_batch(j, first, BK_MIN(size, count - first));
}

void bk_find_distances(bk_scene *scene, const bk_vec *points, size_t count, bool is_signed,
                       double *distances) {
    answer_all(&(job){.scene = scene,
                      .points = bk_doubles(points, count, sizeof *points),
                      .options.flags = is_signed ? BK_QUERY_SIGNED : 0,
                      .limit = INFINITY,
                      .distances = distances});
}

static bk_status run_job(job *j, bk_error *error) {
    bk_scene *scene = j->scene;
    const uint32_t object = bk_object_of(scene, j->options.object);
    if (!check_job(j, &scene->engine->error)) return bk_end_step(scene, error);
    do {
        if (j->options.flags & BK_QUERY_SAME_POSITIONS) bk_keep_mesh(scene);
        else bk_place_mesh(scene, (bk_motion_input){.start = j->positions}, false);
        bk_choose_object(scene, object);
        answer_all(j);
    } while (bk_retry_step(scene));
    scene->result.is_placed = true;
    return bk_end_step(scene, error);
}

static job begin_job(bk_scene *scene, bk_view positions, bk_view points, double *distances) {
    const job j = {.scene = scene,
                   .was_placed = scene->result.is_placed,
                   .positions = positions,
                   .points = points,
                   .distances = distances};
    bk_begin_step(scene);
    return j;
}

bk_status bk_closest_points(bk_scene *scene, bk_view positions, bk_view points,
                            const bk_closest_options *options, double *distances, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    job j = begin_job(scene, positions, points, distances);
    bk_read_options(options, &j.options, sizeof j.options, &scene->engine->error);
    return run_job(&j, error);
}

bk_status bk_cast_rays(bk_scene *scene, bk_view positions, bk_view origins, bk_view directions,
                       const bk_ray_options *options, double *distances, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    job j = begin_job(scene, positions, origins, distances);
    bk_ray_options own;
    bk_read_options(options, &own, sizeof own, &scene->engine->error);
    j.is_rays = true;
    j.directions = directions;
    j.least = own.min_distance;
    j.options = (bk_closest_options){.max_distance = own.max_distance,
                                     .object = own.object,
                                     .flags = own.flags,
                                     .faces = own.faces,
                                     .vertices = own.vertices,
                                     .weights = own.weights,
                                     .points = own.points};
    return run_job(&j, error);
}
