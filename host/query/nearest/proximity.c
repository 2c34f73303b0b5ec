// All pairs within a distance: a step's search and filter, for a mesh that stands still.
#include "nearest.h"

static void keep_close(void *distance, bk_scene *scene, uint32_t count, bool is_edges) {
    BK_RUN(scene->engine, keep_close_pairs, count, BK_SURFACE_ARGUMENTS(scene),
           .pairs = &scene->survivors.pairs, .primitives = &scene->primitives,
           .paths = &scene->paths, .hits = &scene->hits.records, .counters = &scene->counters,
           .distance = *(const double *)distance, .is_edges = is_edges);
}

static void describe(bk_scene *scene, double distance) {
    bk_hits *hits = &scene->hits;
    const size_t size = hits->count * sizeof(double);
    bk_count_hits(scene);
    bk_sort_hits(scene);
    bk_describe(scene);
    bk_grow(&scene->workspace, &hits->distances, size, 0);
    bk_grow(&scene->workspace, &hits->ends, 6 * size, 0);
    BK_RUN(scene->engine, measure_hits, hits->count, .hits = &hits->records,
           .order = &hits->sorter.values, .paths = &scene->paths, .distances = &hits->distances,
           .ends = &hits->ends, .distance = distance);
    scene->result.distances = bk_download(scene->engine, &hits->distances, size);
    scene->result.ends = bk_download(scene->engine, &hits->ends, 6 * size);
}

bk_status bk_proximity(bk_scene *scene, bk_view positions, const bk_proximity_options *options,
                       bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_step(scene);
    bk_error *failure = &scene->engine->error;
    bk_proximity_options own;
    bk_read_options(options, &own, sizeof own, failure);
    bk_check_flags(own.flags, BK_PROXIMITY_SKIP_SURFACE, failure);
    bk_check_range(own.distance, "distance", BK_LARGEST_COORDINATE, failure);
    const bk_motion_input input = {.start = positions,
                                   .thickness = own.distance,
                                   .ignores_surface = !(own.flags & BK_PROXIMITY_SKIP_SURFACE)};
    do {
        bk_place_mesh(scene, input, true);
        if (!bk_is_ok(scene->engine)) continue;
        bk_find_hits(scene, (bk_hit_search){.solve = keep_close, .data = &own.distance});
        describe(scene, own.distance);
    } while (bk_retry_step(scene));
    return bk_end_step(scene, error);
}

const double *bk_result_distances(const bk_result *result) {
    return result ? result->distances : NULL;
}

const double *bk_result_closest_points(const bk_result *result) {
    return result ? result->ends : NULL;
}
