// The faces' tree against itself, with an exact test of each candidate.
#include "tangles.h"

BK_INTERSECTIONS_KERNELS(BK_DECLARE_KERNEL)

bk_face_pairs bk_no_face_pairs(bk_detector *d, bk_step *step) {
    const bk_buffer result = {.is_result = true};
    return (bk_face_pairs){.detector = d,
                           .step = step,
                           .workspace = {.engine = d->engine},
                           .sorter = {result, result, result, result},
                           .meeting_buffer = result,
                           .shift = bk_bit_width(d->topology->starts[BK_EDGES])};
}

static void test_candidates(const bk_search *search, uint32_t count) {
    bk_face_pairs *found = search->data;
    bk_detector *d = found->detector;
    bk_switch_stage(d->context, BK_STAGE_CCD);
    bk_grow(&found->workspace, &found->sorter.keys,
            ((size_t)found->count + count) * sizeof(uint64_t), found->count * sizeof(uint64_t));
    BK_LAUNCH(d->engine, intersect_faces, count, .pairs = &d->candidates.pairs,
              .primitives = &d->topology->primitives, .paths = &d->step->paths,
              .keys = &found->sorter.keys, .counters = &d->step->counters, .shift = found->shift);
    found->count = bk_read_counters(d->step)[BK_COUNTER_HITS];
    bk_check_crowd(d, BK_INTERSECTIONS, found->count);
}

void bk_find_face_pairs(bk_face_pairs *found) {
    bk_detector *d = found->detector;
    bk_update_face_tree(d, found->step, (bk_window){0, 0, 0}, true);
    bk_clear_counters(d->step, 0, BK_COUNTER_COUNT);
    found->count = 0;
    bk_run_search(&(bk_search){d, BK_FACES, BK_FACES, .keeps_adjacent = true,
                               .take = test_candidates, .data = found});
    bk_switch_stage(d->context, BK_STAGE_CCD);
    bk_sorter_grow(&found->workspace, &found->sorter, found->count);
    bk_clear(d->engine, &found->sorter.values, 0, found->count * sizeof(uint32_t));
    bk_sort(d->engine, &found->sorter, found->count, 2 * found->shift);
    found->keys = bk_download(d->engine, &found->sorter.keys, found->count * sizeof(uint64_t));
    if (!found->keys) found->count = 0;
}

void bk_describe_face_pairs(bk_face_pairs *found) {
    bk_detector *d = found->detector;
    const size_t size = found->count * sizeof(bk_meeting);
    bk_grow(&found->workspace, &found->meeting_buffer, size, 0);
    BK_LAUNCH(d->engine, describe_meetings, found->count, .keys = &found->sorter.keys,
              .primitives = &d->topology->primitives, .paths = &d->step->paths,
              .meetings = &found->meeting_buffer, .shift = found->shift);
    found->meetings = bk_download(d->engine, &found->meeting_buffer, size);
    if (!found->meetings) found->count = 0;
}

bk_pair bk_faces_of(const bk_face_pairs *found, uint32_t row) {
    const bk_pair pair = bk_pair_of_key(found->keys[row], found->shift);
    const uint32_t first = found->detector->topology->starts[BK_FACES];
    return (bk_pair){pair.first - first, pair.second - first};
}

bk_tangles *bk_list_tangles(bk_face_pairs *found, bk_view positions, uint64_t flags) {
    bk_load_step(found->step, &(bk_motion_input){.start = positions, .end = positions});
    bk_find_face_pairs(found);
    if (flags & BK_INTERSECT_CURVES) bk_describe_face_pairs(found);
    return bk_tangles_of(found, flags & BK_INTERSECT_CURVES);
}

bk_tangles *bk_run_intersection(bk_detector *d, bk_step *step, bk_view positions,
                                const bk_intersect_options *options) {
    bk_intersect_options own;
    bk_error *error = &d->engine->error;
    bk_read_options(options, &own, sizeof own, error);
    bk_check_flags(own.flags, BK_INTERSECT_CURVES, error);
    if (!bk_check_points(&positions, "positions", d->topology->vertex_count, error)) return NULL;
    bk_face_pairs found = bk_no_face_pairs(d, step);
    bk_tangles *made = bk_list_tangles(&found, positions, own.flags);
    bk_workspace_release(&found.workspace);
    return made;
}
