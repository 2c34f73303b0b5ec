#include "scene.h"

/// The earliest collision is first bounded from every so many leaves, and then sought in full in
/// the part of the step before that bound. Where nothing collides this costs a few percent.
enum { SAMPLE_STRIDE = 32 };

/// Finding a hit among its near misses costs about as much as refitting this many primitives.
enum { REFITS_PER_HIT = 128 };

static void narrow_to_earliest(bk_scene *scene) {
    bk_find_hits(scene, (bk_hit_search){.stride = SAMPLE_STRIDE, .keeps_first = true});
    // A capped pair bounds nothing: the filter might prove it apart in the shorter step.
    const double horizon = bk_earliest_hit(scene, true).time;
    const uint64_t expected_hits =
        ((uint64_t)scene->hits.count + scene->hits.dropped) * SAMPLE_STRIDE;
    if (horizon < 1 && expected_hits * REFITS_PER_HIT > scene->starts[BK_KINDS])
        bk_refit_trees(scene, (bk_window){0, horizon, 1});
}

/// Makes the earliest hit the only row.
static void keep_earliest(bk_scene *scene) {
    bk_hits *hits = &scene->hits;
    const bk_first_hit first = bk_earliest_hit(scene, false);
    hits->count = first.record != BK_NONE;
    hits->vertex_face_count = hits->count && first.pair.second < scene->starts[BK_EDGES];
    hits->capped_count = first.is_capped;
    bk_sorter_grow(&scene->workspace, &hits->sorter, hits->count);
    BK_LAUNCH(scene->engine, fill_words, hits->count, .to = &hits->sorter.values,
              .word = first.record);
    scene->result.earliest = first.time;
}

static void detect_earliest(bk_scene *scene, const bk_detect_options *options) {
    narrow_to_earliest(scene);
    bk_find_hits(scene, (bk_hit_search){.keeps_first = true});
    keep_earliest(scene);
    bk_count_hits(scene);
    bk_describe_some(scene, BK_ALL_COLUMNS,
                     options->flags & BK_DETECT_ON_DEVICE ? 0 : BK_ALL_COLUMNS);
}

static void detect_all(bk_scene *scene, const bk_detect_options *options, bool has_host_input) {
    bk_result *result = &scene->result;
    bk_find_hits(scene, (bk_hit_search){0});
    bk_count_hits(scene);
    bk_sort_hits(scene);
    // A late column waits for the queue, and only the host's copy of the input makes up for a lost
    // device. So on a caller's own queue, columns are late only if it has said what it needs.
    // Without doubles they never are: an accessor may run within a task of the context's threads.
    const bool stays = options->flags & BK_DETECT_ON_DEVICE;
    const bool may_be_late = bk_is_on_device(scene->engine) && scene->engine->on.has_doubles &&
                             (!scene->context->has_callers_queue || options->columns || stays);
    const uint32_t described = may_be_late ? (uint32_t)options->columns : BK_ALL_COLUMNS;
    const uint32_t fetched = stays ? 0 : described;
    bk_describe_some(scene, described, fetched);
    if (has_host_input) bk_insure_columns(scene);
    result->has_all_pairs = true;
    if (!(fetched & BK_COLUMN_TIMES)) {
        result->earliest = bk_earliest_hit(scene, false).time;
        return;
    }
    bk_finish(scene->engine);
    const double *times = result->columns[BK_TIMES_COLUMN];
    double earliest = INFINITY;
    for (size_t row = 0; row < result->counts[BK_COUNT_PAIRS]; row++)
        earliest = bk_min(times[row], earliest);
    result->earliest = earliest;
}

static void check_options(const bk_detect_options *options, bool is_on_device, bk_error *error) {
    bk_check_flags(options->flags, BK_DETECT_EARLIEST | BK_DETECT_ON_DEVICE, error);
    if ((options->flags & BK_DETECT_ON_DEVICE) && !is_on_device)
        bk_fail(error, BK_ERROR_INPUT,
                "options.flags has BK_DETECT_ON_DEVICE, which is for bk_cl_detect");
    if (options->columns > BK_ALL_COLUMNS)
        bk_fail(error, BK_ERROR_INPUT, "options.columns has unknown bits: %#llx",
                (unsigned long long)options->columns);
    bk_check_range(options->thickness, "thickness", BK_LARGEST_COORDINATE, error);
}

void bk_run_detection(bk_scene *scene, bk_motion_input input, const bk_detect_options *options) {
    bk_error *failure = &scene->engine->error;
    bk_detect_options own;
    bk_read_options(options, &own, sizeof own, failure);
    check_options(&own, input.is_on_device, failure);
    input.thickness = own.thickness;
    input.vertex_thickness = scene->thickness;
    if (!bk_check_view(&input.start, "start", scene->vertex_count, failure) ||
        !bk_check_view(&input.end, "end", scene->vertex_count, failure))
        return;
    bk_load_step(scene, &input);
    bk_fit_trees(scene, (bk_window){0, 1, 1});
    if (own.flags & BK_DETECT_EARLIEST) detect_earliest(scene, &own);
    else detect_all(scene, &own, !input.is_on_device);
}

bk_status bk_detect(bk_scene *scene, bk_view start, bk_view end, const bk_detect_options *options,
                    bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_step(scene);
    do bk_run_detection(scene, (bk_motion_input){.start = start, .end = end}, options);
    while (bk_retry_step(scene));
    return bk_end_step(scene, error);
}
