#include "leg_files.h"

#include "host/io/formats.h"

#include <errno.h>
#include <stdlib.h>

#define LEG_PREFIX "leg_"

/// The invocation owns the path; NULL if memory runs out.
static const char *path_of_leg(invocation *call, size_t leg) {
    char name[40];
    snprintf(name, sizeof name, LEG_PREFIX "%04zu.ply", leg);
    return bk_arena_adopt(&call->memory, bk_path_join(call->args.given[OPTION_PATH], name));
}

/// Acts on each leg that is in the folder, from number `first` on.
static bk_status each_stored_leg(invocation *call, size_t first,
                                 bk_status (*act)(const char *path, bk_error *error)) {
    const char *folder = call->args.given[OPTION_PATH];
    bk_listing *listing = bk_listing_open(folder);
    if (!listing) return errno == ENOENT ? BK_OK : BK_CANNOT(&call->error, folder, "list", errno);
    bk_status status = BK_OK;
    for (const char *name; status == BK_OK && (name = bk_listing_next(listing));) {
        const long leg = number_in_name(name, LEG_PREFIX, ".ply");
        if (leg < 0 || (size_t)leg < first) continue;
        const char *path = path_of_leg(call, (size_t)leg);
        status = path ? act(path, &call->error) : BK_NO_MEMORY(&call->error, folder);
    }
    bk_listing_close(listing);
    return status;
}

bk_status leg_files_check(invocation *call) {
    if (!call->args.given[OPTION_PATH]) return BK_OK;
    BK_TRY(bk_output_directory_check(call->args.given[OPTION_PATH], &call->error));
    BK_TRY(claim_meshes_in(call, OPTION_PATH, LEG_PREFIX, 0, SIZE_MAX));
    BK_TRY(check_claims(call));
    return each_stored_leg(call, 0, bk_output_file_check);
}

bk_status leg_files_stage(const job *work, leg_files *legs) {
    invocation *call = work->call;
    if (!call->args.given[OPTION_PATH]) return BK_OK;
    const bk_result *result = bk_scene_result(work->scene);
    const bk_step_input *step = &work->step;
    const size_t poses = bk_result_count(result, BK_COUNT_LEGS) + 1, vertices = step->end.count;
    // The legs of a step in floats end at floats, so this rounds nothing.
    float *floats = NULL;
    if (step->end.scalar == BK_FLOAT) BK_TAKE(&call->memory, floats, 3 * vertices);
    legs->staged = bk_arena_take(&call->memory, poses, sizeof(bk_output_file *));
    if (call->memory.has_failed) return BK_NO_MEMORY(&call->error, NULL);
    legs->count = poses;
    BK_TRY(bk_output_directory_create(call->args.given[OPTION_PATH], &call->error));
    for (size_t leg = 0; leg < poses; leg++) {
        const double *pose = bk_result_path(result) + 3 * vertices * leg;
        for (size_t k = 0; floats && k < 3 * vertices; k++) floats[k] = (float)pose[k];
        const bk_mesh_parts parts = {.positions = floats ? bk_floats(floats, vertices, 0)
                                                         : bk_doubles(pose, vertices, 0),
                                     .triangles = step->triangles,
                                     .edges = step->options.edges,
                                     .edge_count = step->options.edge_count};
        const char *path = path_of_leg(call, leg);
        if (!path) return BK_NO_MEMORY(&call->error, NULL);
        BK_TRY(bk_mesh_stage(path, &parts, &legs->staged[leg], &call->error));
    }
    return BK_OK;
}

static bk_status remove_leg(const char *path, bk_error *error) {
    if (bk_remove(path) || errno == ENOENT) return BK_OK;
    return BK_FAIL(error, BK_ERROR_DISK, path, "cannot remove: %s", bk_errno_text_of(errno).text);
}

bk_status leg_files_close(invocation *call, const leg_files *legs, bk_status status) {
    if (status == BK_OK && legs->count) status = each_stored_leg(call, legs->count, remove_leg);
    return close_files(legs->staged, legs->count, status, &call->error);
}
