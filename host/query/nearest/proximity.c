// All pairs within a distance: a step's search and filter, for a mesh that stands still.
#include "nearest.h"

static void keep_close(const bk_search *search, uint32_t count) {
    bk_scene *scene = search->scene;
    const uint32_t survivors = bk_filter_candidates(search, count);
    if (survivors == 0) return;
    bk_switch_stage(scene, BK_STAGE_CCD);
    bk_hits_grow(&scene->workspace, &scene->hits, survivors);
    BK_RUN(scene->engine, keep_close_pairs, survivors, BK_SURFACE_ARGUMENTS(scene),
           .pairs = &scene->survivors.pairs, .primitives = &scene->primitives,
           .paths = &scene->paths, .hits = &scene->hits.records, .counters = &scene->counters,
           .distance = *(const double *)search->data, .is_edges = search->askers == BK_EDGES);
    scene->hits.count = bk_read_counters(scene)[BK_COUNTER_HITS];
}

static void describe(bk_scene *scene, double distance) {
    bk_hits *hits = &scene->hits;
    const size_t size = hits->count * sizeof(double);
    bk_count_hits(scene);
    bk_sort_hits(&scene->workspace, hits, scene->starts[BK_KINDS]);
    bk_describe(&scene->workspace, hits, &scene->result);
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
    if (own.flags & ~(uint64_t)BK_PROXIMITY_SKIP_SURFACE)
        bk_fail(failure, BK_ERROR_INPUT, "options.flags has unknown bits: %#llx",
                (unsigned long long)own.flags);
    bk_check_range(own.distance, "distance", BK_LARGEST_COORDINATE, failure);
    const bk_motion_input input = {.start = positions,
                                   .thickness = own.distance,
                                   .ignores_surface = !(own.flags & BK_PROXIMITY_SKIP_SURFACE)};
    do {
        bk_place_mesh(scene, input, true);
        if (!bk_is_ok(scene->engine)) continue;
        bk_collect_hits(scene, keep_close, &own.distance, 1);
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
