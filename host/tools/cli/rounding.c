#include "rounding.h"

#include <buckram/repair.h>

static bool is_unchanged(bk_view exact, bk_view rounded) {
    for (size_t v = 0; v < exact.count; v++) {
        const bk_vec a = bk_view_vec(exact, v), b = bk_view_vec(rounded, v);
        if (a.x != b.x || a.y != b.y || a.z != b.z) return false;
    }
    return true;
}

static uint64_t pair_at(const bk_tangles *tangles, size_t index) {
    const uint32_t *pair = bk_tangles_pairs(tangles) + 2 * index;
    return (uint64_t)pair[0] << 32 | pair[1];
}

static size_t count_new_pairs(const bk_tangles *before, const bk_tangles *after) {
    const size_t known = bk_tangles_count(before, BK_TANGLE_PAIRS);
    size_t count = 0;
    for (size_t i = 0, k = 0; i < bk_tangles_count(after, BK_TANGLE_PAIRS); i++) {
        while (k < known && pair_at(before, k) < pair_at(after, i)) k++;
        count += k == known || pair_at(before, k) != pair_at(after, i);
    }
    return count;
}

// A device would take longer to build its kernels than the CPU takes for the answer.
static bk_status create_scene(rounding_check *check, const bk_mesh_parts *frame) {
    bk_error *error = &check->call->error;
    bk_context_options on_cpu = BK_CONTEXT_OPTIONS_INIT;
    on_cpu.backend = BK_BACKEND_CPU;
    on_cpu.threads = check->call->args.context.threads;
    BK_TRY(bk_context_create(&on_cpu, &check->context, error));
    check->options.size = sizeof check->options;
    return bk_scene_create(check->context, frame->positions, frame->triangles, &check->options,
                           &check->scene, error);
}

bk_status rounding_check_frame(void *user, const bk_mesh_parts *frame, bk_view rounded) {
    rounding_check *check = user;
    bk_error *error = &check->call->error;
    const size_t index = check->frames++;
    if (frame->triangles.count < 2 || is_unchanged(frame->positions, rounded)) return BK_OK;
    if (!check->scene) BK_TRY(create_scene(check, frame));
    bk_tangles *before = NULL, *after = NULL;
    bk_status status = bk_intersect(check->scene, rounded, NULL, &after, error);
    if (status == BK_OK && bk_tangles_count(after, BK_TANGLE_PAIRS))
        status = bk_intersect(check->scene, frame->positions, NULL, &before, error);
    const size_t pairs = count_new_pairs(before, after);
    if (pairs && check->spoilt_frames++ == 0) check->first_spoilt = index;
    check->pairs += pairs;
    bk_tangles_destroy(before);
    bk_tangles_destroy(after);
    return status;
}

bk_status rounding_check_end(rounding_check *check, const char *path, bk_status status) {
    bk_scene_destroy(check->scene);
    bk_context_destroy(check->context);
    if (status != BK_OK || check->pairs == 0) return status;
    bk_error warning = {0};
    bk_fail_at(&warning, BK_PINCHED, path, 0,
               "rounding to floats makes %zu pairs of triangles intersect, in %zu of the frames, "
               "first in frame %zu; PLY and OBJ keep the exact numbers",
               check->pairs, check->spoilt_frames, check->first_spoilt);
    warnings_keep(&check->call->warned, BK_LOG_WARNING, warning.message);
    return BK_OK;
}
