// All pairs within a distance: a step's search and filter, for a mesh that stands still.
#include "nearest.h"

static void keep_close(void *distance, bk_detector *d, uint32_t count, bool is_edges) {
    BK_LAUNCH(d->engine, keep_close_pairs, count, BK_SURFACE_ARGUMENTS(d),
              .pairs = &d->survivors.pairs, .primitives = &d->topology->primitives,
              .paths = &d->step->paths, .hits = &d->hits.records, .counters = &d->step->counters,
              .distance = *(const double *)distance, .is_edges = is_edges);
}

static void describe(bk_nearest *nearest, double distance, bk_result *result) {
    bk_hits *hits = &nearest->detector->hits;
    const size_t size = hits->count * sizeof(double);
    bk_count_hits(nearest->detector, result);
    bk_sort_hits(nearest->detector);
    bk_describe(nearest->detector, result);
    bk_grow(&nearest->workspace, &nearest->distances, size, 0);
    bk_grow(&nearest->workspace, &nearest->ends, 6 * size, 0);
    BK_LAUNCH(nearest->engine, measure_hits, hits->count, .hits = &hits->records,
              .order = &hits->sorter.values, .paths = &nearest->step->paths,
              .distances = &nearest->distances, .ends = &nearest->ends, .distance = distance);
    result->distances = bk_download(nearest->engine, &nearest->distances, size);
    result->ends = bk_download(nearest->engine, &nearest->ends, 6 * size);
}

void bk_run_proximity(bk_nearest *nearest, bk_step *step, bk_view positions,
                      const bk_proximity_options *options, bk_result *result) {
    bk_error *failure = &nearest->engine->error;
    bk_proximity_options own;
    bk_read_options(options, &own, sizeof own, failure);
    bk_check_flags(own.flags, BK_PROXIMITY_SKIP_SURFACE, failure);
    bk_check_range(own.distance, "distance", BK_LARGEST_COORDINATE, failure);
    const bk_motion_input input = {.start = positions,
                                   .thickness = own.distance,
                                   .ignores_surface = !(own.flags & BK_PROXIMITY_SKIP_SURFACE)};
    bk_place_mesh(nearest, step, input, true);
    if (!bk_is_ok(nearest->engine)) return;
    bk_find_hits(nearest->detector, (bk_hit_search){.solve = keep_close, .data = &own.distance});
    describe(nearest, own.distance, result);
}
