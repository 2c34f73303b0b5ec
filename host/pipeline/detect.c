#include "scene.h"

/// The earliest collision is first bounded from every so many leaves, and then sought in full in
/// the part of the step before that bound. Where nothing collides this costs a few percent.
enum { SAMPLE_STRIDE = 32 };

/// Finding a hit among its near misses costs about as much as refitting this many primitives.
enum { REFITS_PER_HIT = 128 };

static void narrow_to_earliest(bk_scene *scene) {
    bk_find_hits(scene, (bk_hit_search){.stride = SAMPLE_STRIDE, .keeps_first = true});
    // A capped pair bounds nothing: the filter might prove it apart in the shorter step.
    const double horizon = bk_least_time(&scene->workspace, &scene->hits, true);
    const uint64_t expected_hits =
        ((uint64_t)scene->hits.count + scene->hits.dropped) * SAMPLE_STRIDE;
    if (horizon < 1 && expected_hits * REFITS_PER_HIT > scene->starts[BK_KINDS])
        bk_refit_trees(scene, (bk_window){0, horizon, 1});
}

/// Narrows the result to the first of its rows that has the earliest time.
static void keep_earliest(bk_scene *scene) {
    bk_result *result = &scene->result;
    bk_hits *hits = &scene->hits;
    const uint32_t *order =
        bk_download(scene->engine, &hits->sorter.values, hits->count * sizeof *order);
    const bk_hit *records =
        bk_download(scene->engine, &hits->records, hits->count * sizeof *records);
    if (!order || !records) return;
    size_t row = 0;
    while (row + 1 < hits->count && result->times[row] != result->earliest) row++;
    result->vertices += 4 * row;
    result->faces += row;
    result->times += row;
    result->normals += 3 * row;
    result->weights += 4 * row;
    result->points += 3 * row;
    result->counts[BK_COUNT_PAIRS] = 1;
    result->counts[BK_COUNT_EDGE_EDGE] = result->faces[0] == BK_NONE;
    result->counts[BK_COUNT_VERTEX_FACE] = result->faces[0] != BK_NONE;
    result->counts[BK_COUNT_CAPPED] = records[order[row]].is_capped;
}

static void detect(bk_scene *scene, const bk_motion_input *input, bool is_earliest) {
    bk_load_step(scene, input);
    bk_update_trees(scene, (bk_window){0, 1, 1});
    if (is_earliest) narrow_to_earliest(scene);
    bk_find_hits(scene, (bk_hit_search){.keeps_first = is_earliest});
    bk_count_hits(scene);
    bk_sort_hits(&scene->workspace, &scene->hits, scene->starts[BK_KINDS]);
    bk_describe(&scene->workspace, &scene->hits, &scene->result);
    for (size_t row = 0; row < scene->result.counts[BK_COUNT_PAIRS]; row++)
        scene->result.earliest = bk_min(scene->result.times[row], scene->result.earliest);
    if (is_earliest) keep_earliest(scene);
    scene->result.has_all_pairs = !is_earliest;
}

void bk_run_detection(bk_scene *scene, bk_motion_input input, const bk_detect_options *options) {
    bk_error *failure = &scene->engine->error;
    bk_detect_options own;
    bk_read_options(options, &own, sizeof own, failure);
    bk_check_flags(own.flags, BK_DETECT_EARLIEST, failure);
    input.thickness = own.thickness;
    input.vertex_thickness = scene->thickness;
    if (bk_check_range(own.thickness, "thickness", BK_LARGEST_COORDINATE, failure) &&
        bk_check_view(&input.start, "start", scene->vertex_count, failure) &&
        bk_check_view(&input.end, "end", scene->vertex_count, failure))
        detect(scene, &input, own.flags & BK_DETECT_EARLIEST);
}

bk_status bk_detect(bk_scene *scene, bk_view start, bk_view end, const bk_detect_options *options,
                    bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_step(scene);
    do bk_run_detection(scene, (bk_motion_input){.start = start, .end = end}, options);
    while (bk_retry_step(scene));
    return bk_end_step(scene, error);
}
