// The faces' tree against itself, with an exact test of each candidate.
#include "tangles.h"

#include "host/backend/module.h"

BK_DECLARE_MODULE(BK_TANGLES_KERNELS)

bk_face_pairs bk_no_face_pairs(bk_scene *scene) {
    const bk_buffer result = {.is_result = true};
    return (bk_face_pairs){.scene = scene,
                           .workspace = {.engine = scene->engine},
                           .sorter = {result, result, result, result},
                           .meeting_buffer = result,
                           .shift = bk_bit_width(scene->starts[BK_EDGES])};
}

bool bk_check_pose(const bk_scene *scene, bk_view *positions, uint64_t flags) {
    bk_error *error = &scene->engine->error;
    bk_check_flags(flags, BK_INTERSECT_CURVES, error);
    return bk_check_view(positions, "positions", scene->vertex_count, error) &&
           bk_check_coordinates(*positions, "positions", error);
}

static void test_candidates(const bk_search *search, uint32_t count) {
    bk_face_pairs *found = search->data;
    bk_scene *scene = found->scene;
    bk_switch_stage(scene, BK_STAGE_CCD);
    bk_grow(&found->workspace, &found->sorter.keys,
            ((size_t)found->count + count) * sizeof(uint64_t), found->count * sizeof(uint64_t));
    BK_RUN(scene->engine, intersect_faces, count, .pairs = &scene->candidates.pairs,
           .primitives = &scene->primitives, .paths = &scene->paths, .keys = &found->sorter.keys,
           .counters = &scene->counters, .shift = found->shift);
    found->count = bk_read_counters(scene)[BK_COUNTER_HITS];
    bk_check_crowd(scene, BK_INTERSECTIONS, found->count);
}

void bk_find_face_pairs(bk_face_pairs *found) {
    bk_scene *scene = found->scene;
    bk_update_face_tree(scene, (bk_window){0, 0, 0});
    bk_clear_counters(scene, 0, BK_COUNTER_COUNT);
    found->count = 0;
    bk_run_search(&(bk_search){scene, BK_FACES, BK_FACES, .keeps_adjacent = true,
                               .take = test_candidates, .data = found});
    bk_switch_stage(scene, BK_STAGE_CCD);
    bk_sorter_grow(&found->workspace, &found->sorter, found->count);
    bk_clear(scene->engine, &found->sorter.values, 0, found->count * sizeof(uint32_t));
    bk_sort(scene->engine, &found->sorter, found->count, 2 * found->shift);
    found->keys = bk_download(scene->engine, &found->sorter.keys, found->count * sizeof(uint64_t));
    if (!found->keys) found->count = 0;
}

void bk_describe_face_pairs(bk_face_pairs *found) {
    bk_scene *scene = found->scene;
    const size_t size = found->count * sizeof(bk_meeting);
    bk_grow(&found->workspace, &found->meeting_buffer, size, 0);
    BK_RUN(scene->engine, describe_meetings, found->count, .keys = &found->sorter.keys,
           .primitives = &scene->primitives, .paths = &scene->paths,
           .meetings = &found->meeting_buffer, .shift = found->shift);
    found->meetings = bk_download(scene->engine, &found->meeting_buffer, size);
    if (!found->meetings) found->count = 0;
}

bk_pair bk_faces_of(const bk_face_pairs *found, uint32_t row) {
    const bk_pair pair = bk_pair_of_key(found->keys[row], found->shift);
    const uint32_t first = found->scene->starts[BK_FACES];
    return (bk_pair){pair.first - first, pair.second - first};
}

bk_tangles *bk_list_tangles(bk_face_pairs *found, bk_view positions, uint64_t flags) {
    bk_load_step(found->scene, &(bk_motion_input){.start = positions, .end = positions});
    bk_find_face_pairs(found);
    if (flags & BK_INTERSECT_CURVES) bk_describe_face_pairs(found);
    return bk_tangles_of(found, flags & BK_INTERSECT_CURVES);
}

bk_status bk_intersect(bk_scene *scene, bk_view positions, const bk_intersect_options *options,
                       bk_tangles **tangles, bk_error *error) {
    if (!tangles) return bk_refuse_null("tangles", error);
    *tangles = NULL;
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_step(scene);
    bk_intersect_options own;
    bk_tangles *made = NULL;
    if (bk_read_options(options, &own, sizeof own, &scene->engine->error) &&
        bk_check_pose(scene, &positions, own.flags))
        do {
            bk_tangles_destroy(made);
            bk_face_pairs found = bk_no_face_pairs(scene);
            made = bk_list_tangles(&found, positions, own.flags);
            bk_workspace_release(&found.workspace);
        } while (bk_retry_step(scene));
    return bk_hand_over_tangles(scene, made, tangles, error);
}
