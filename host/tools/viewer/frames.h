/// The steps between mesh files, in any order. Only the first and the latest are kept in memory.
#ifndef BK_VIEWER_FRAMES_H
#define BK_VIEWER_FRAMES_H

#include "host/tools/cli/commands.h"

typedef struct frames {
    bk_step_files files;
    bk_array others;       ///< bk_frame_files: the meshes beside the first, and then the obstacles.
    size_t mesh_count;     ///< The objects that are no obstacles.
    bk_step_reader *first; ///< Stays at step 0.
    bk_step_reader *later; ///< Serves the other steps; NULL until one is asked for.
} frames;

/// The operands are frames if the first two are of one mesh; else they are meshes that stand side
/// by side. `all` may not move afterwards. Close it even if this fails.
bk_status frames_open(invocation *call, frames *all);

/// `*reader` stands at the step until the next call.
bk_status frames_seek(frames *all, size_t step, const bk_step_reader **reader, bk_error *error);

void frames_close(frames *all);

#endif
