#include "detector.h"

/// The earliest collision is first bounded from every so many leaves, and then sought in full in
/// the part of the step before that bound. Where nothing collides this costs a few percent.
enum { SAMPLE_STRIDE = 32 };

/// Finding a hit among its near misses costs about as much as refitting this many primitives.
enum { REFITS_PER_HIT = 128 };

void bk_open_detector(bk_detector *d, bk_step *step, bk_detector *old) {
    const bk_topology *topology = step->topology;
    *d = (bk_detector){.topology = topology,
                       .step = step,
                       .context = topology->context,
                       .engine = topology->engine,
                       .workspace.engine = topology->engine,
                       .surface = d->surfaces};
    bk_hits_init(&d->hits);
    bk_store_hubs(d);
    if (old && old->workspace.is_on_device == bk_is_on_device(d->engine)) bk_inherit_trees(d, old);
    if (d->trees.is_built) bk_log(d->context, BK_LOG_INFO, "keeping the trees");
    else bk_reserve_trees(d, NULL);
    bk_reserve_lists(d);
}

void bk_reset_detector(bk_detector *d) {
    d->trees.is_built = d->trees.is_fresh = false;
    // The lists may have grown beyond the device's memory.
    if (!d->engine->budget) bk_reserve_lists(d);
}

static void narrow_to_earliest(bk_detector *d) {
    bk_find_hits(d, (bk_hit_search){.stride = SAMPLE_STRIDE, .keeps_first = true});
    // A capped pair bounds nothing: the filter might prove it apart in the shorter step.
    const double horizon = bk_earliest_hit(d, true).time;
    const uint64_t expected_hits = ((uint64_t)d->hits.count + d->hits.dropped) * SAMPLE_STRIDE;
    if (horizon < 1 && expected_hits * REFITS_PER_HIT > d->topology->starts[BK_KINDS])
        bk_refit_trees(d, (bk_window){0, horizon, 1});
}

/// Makes the earliest hit the only row.
static void keep_earliest(bk_detector *d, bk_result *result) {
    bk_hits *hits = &d->hits;
    const bk_first_hit first = bk_earliest_hit(d, false);
    hits->count = first.record != BK_NONE;
    hits->vertex_face_count = hits->count && first.pair.second < d->topology->starts[BK_EDGES];
    hits->capped_count = first.is_capped;
    bk_sorter_grow(&d->workspace, &hits->sorter, hits->count);
    BK_LAUNCH(d->engine, fill_words, hits->count, .to = &hits->sorter.values, .word = first.record);
    result->earliest = first.time;
}

static void detect_earliest(bk_detector *d, const bk_detect_options *options, bk_result *result) {
    narrow_to_earliest(d);
    bk_find_hits(d, (bk_hit_search){.keeps_first = true});
    keep_earliest(d, result);
    bk_count_hits(d, result);
    bk_describe_some(d, result, BK_ALL_COLUMNS,
                     options->flags & BK_DETECT_ON_DEVICE ? 0 : BK_ALL_COLUMNS);
}

static void detect_all(bk_detector *d, const bk_detect_options *options, bool has_host_input,
                       bk_result *result) {
    bk_find_hits(d, (bk_hit_search){0});
    bk_count_hits(d, result);
    bk_sort_hits(d);
    // A late column waits for the queue, and only the host's copy of the input makes up for a lost
    // device. So on a caller's own queue, columns are late only if it has said what it needs.
    // Without doubles they never are: an accessor may run within a task of the context's threads.
    const bool stays = options->flags & BK_DETECT_ON_DEVICE;
    const bool may_be_late = bk_is_on_device(d->engine) && d->engine->on.has_doubles &&
                             (!d->context->has_callers_queue || options->columns || stays);
    const uint32_t described = may_be_late ? (uint32_t)options->columns : BK_ALL_COLUMNS;
    const uint32_t fetched = stays ? 0 : described;
    bk_describe_some(d, result, described, fetched);
    if (has_host_input) bk_insure_columns(d, result);
    result->has_all_pairs = true;
    if (!(fetched & BK_COLUMN_TIMES)) {
        result->earliest = bk_earliest_hit(d, false).time;
        return;
    }
    bk_finish(d->engine);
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

void bk_run_detection(bk_detector *d, bk_step *step, bk_motion_input input,
                      const bk_detect_options *options, bk_result *result) {
    bk_error *failure = &d->engine->error;
    bk_detect_options own;
    bk_read_options(options, &own, sizeof own, failure);
    check_options(&own, input.is_on_device, failure);
    input.thickness = own.thickness;
    input.vertex_thickness = d->topology->thickness;
    if (!bk_check_view(&input.start, "start", d->topology->vertex_count, failure) ||
        !bk_check_view(&input.end, "end", d->topology->vertex_count, failure))
        return;
    bk_load_step(step, &input);
    bk_fit_trees(d, step, (bk_window){0, 1, 1});
    if (own.flags & BK_DETECT_EARLIEST) detect_earliest(d, &own, result);
    else detect_all(d, &own, !input.is_on_device, result);
}
