#include "rounding.h"

// A device would take longer to build its kernels than the CPU takes for the answer.
static bk_status create_scene(frame_rounder *rounder, const bk_mesh_parts *frame) {
    bk_error *error = &rounder->call->error;
    bk_rounding *how = &rounder->how;
    bk_context_options on_cpu = BK_CONTEXT_OPTIONS_INIT;
    on_cpu.backend = BK_BACKEND_CPU;
    on_cpu.threads = rounder->call->args.context.threads;
    BK_TRY(bk_context_create(&on_cpu, &rounder->context, error));
    const bk_scene_options options = {.size = sizeof options,
                                      .prescribed = how->prescribed,
                                      .prescribed_count = how->prescribed_count};
    how->count = frame->positions.count;
    return bk_scene_create(rounder->context, frame->positions, frame->triangles, &options,
                           &how->scene, error);
}

bk_status round_frame(void *user, bk_mesh_parts *frame) {
    frame_rounder *rounder = user;
    invocation *call = rounder->call;
    bk_rounding *how = &rounder->how;
    const bool is_exact = frame->positions.scalar == BK_FLOAT && !rounder->is_gltf;
    if (!how->scene && (is_exact || frame->triangles.count < 2)) {
        rounder->frames++;
        return BK_OK;
    }
    if (!how->scene) BK_TRY(create_scene(rounder, frame));
    how->triangles = frame->triangles;
    // glTF stores each later frame as its difference from the first, which so keeps its floats.
    if (rounder->is_gltf && rounder->frames == 1) how->base = rounder->stored;
    if (rounder->stored == how->base && !BK_TAKE(&call->memory, rounder->stored, 3 * how->count))
        return BK_NO_MEMORY(&call->error, NULL);
    bk_tangles_destroy(rounder->left);
    size_t spoilt = 0;
    bk_error cause = {0};
    const bk_status status =
        bk_round_apart(how, frame->positions, rounder->stored, &rounder->left, &spoilt, &cause);
    if (status != BK_OK)
        return BK_FAIL(&call->error, status, NULL, "frame %zu: %s", rounder->frames, cause.message);
    if (spoilt && rounder->spoilt_frames++ == 0) rounder->first_spoilt = rounder->frames;
    rounder->pairs += spoilt;
    rounder->frames++;
    frame->positions = bk_floats(rounder->stored, how->count, sizeof(float[3]));
    return BK_OK;
}

bk_status rounder_close(frame_rounder *rounder, const char *path, bk_status status) {
    bk_tangles_destroy(rounder->left);
    if (rounder->context) bk_scene_destroy(rounder->how.scene);
    bk_context_destroy(rounder->context);
    if (status != BK_OK || rounder->pairs == 0) return status;
    bk_error warning = {0};
    bk_fail_at(&warning, BK_PINCHED, path, 0,
               "floats leave no room to keep %zu pairs of triangles apart, in %zu of the frames, "
               "first in frame %zu; PLY and OBJ can hold doubles",
               rounder->pairs, rounder->spoilt_frames, rounder->first_spoilt);
    warnings_keep(&rounder->call->warned, BK_LOG_WARNING, warning.message);
    return BK_OK;
}
