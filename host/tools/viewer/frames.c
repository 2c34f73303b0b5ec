#include "frames.h"

#include <stdlib.h>

static bk_status open_together(invocation *call, frames *all) {
    const arguments *args = &call->args;
    bool stored = true;
    for (size_t i = 1; stored && i < args->operand_count; i++)
        stored = bk_array_append(&all->others, &(bk_frame_files){&args->operands[i], 1, NULL}, 1,
                                 sizeof(bk_frame_files));
    if (!stored || !bk_array_append(&all->others, args->obstacles.data, args->obstacles.count,
                                    sizeof(bk_frame_files)))
        return BK_NO_MEMORY(&call->error, NULL);
    all->mesh_count = args->operand_count;
    all->files.mesh.count = 1;
    all->files.obstacles = all->others.data;
    all->files.obstacle_count = all->others.count;
    return bk_step_reader_open(&all->files, &all->first, &call->error);
}

static bool are_different_meshes(const char *const *paths) {
    bk_mesh *first = NULL, *frame = NULL, *second = NULL;
    const bool differ = bk_mesh_read(paths[0], &first, NULL) == BK_OK &&
                        bk_mesh_read_frame(paths[1], first, &frame, NULL) == BK_ERROR_INPUT &&
                        bk_mesh_read(paths[1], &second, NULL) == BK_OK;
    bk_mesh_destroy(first);
    bk_mesh_destroy(frame);
    bk_mesh_destroy(second);
    return differ;
}

bk_status frames_open(invocation *call, frames *all) {
    const arguments *args = &call->args;
    *all = (frames){.files = arguments_step_files(args), .mesh_count = 1};
    if (args->given[OPTION_TOGETHER]) return open_together(call, all);
    const bk_status status = bk_step_reader_open(&all->files, &all->first, &call->error);
    if (status != BK_ERROR_INPUT || args->operand_count < 2 ||
        !are_different_meshes(args->operands))
        return status;
    call->error.status = BK_OK;
    return open_together(call, all);
}

bk_status frames_seek(frames *all, size_t step, const bk_step_reader **reader, bk_error *error) {
    *reader = all->first;
    if (step == 0) return BK_OK;
    if (!all->later) BK_TRY(bk_step_reader_open(&all->files, &all->later, error));
    const bk_status status = bk_step_reader_seek(all->later, step, error);
    if (status != BK_OK) {
        bk_step_reader_close(all->later);
        all->later = NULL;
    }
    *reader = all->later;
    return status;
}

void frames_close(frames *all) {
    bk_step_reader_close(all->later);
    bk_step_reader_close(all->first);
    free(all->others.data);
}
