/// The JSON file of `sweep`, `convex` and `dent`: a list of objects, each with a mesh or points.
/// Functions that return bool have reported an error when they return false, as in node.h.
#ifndef BUCKRAM_CLI_CAST_H
#define BUCKRAM_CLI_CAST_H

#include "job.h"
#include "sim/scene/node.h"

#include <buckram/rigid.h>

#define CAST_NUMBERS BK_RANGE(-1e100, 1e100)
#define CAST_AMOUNTS BK_RANGE(0, 1e100)

typedef struct cast_member {
    bk_mesh *mesh; ///< NULL unless it names one.
    uint32_t first, count;
} cast_member;

/// All objects as one soup. `work` has no reader.
typedef struct cast {
    job work;
    bk_node document, list;
    size_t count;
    cast_member *members;
    bk_io_array points; ///< Three doubles each.
    bk_io_array objects, triangles, edges, pins;
} cast;

/// Reads the first operand, whose top and objects may have these keys. Close it even if this fails.
bk_status cast_open(invocation *call, const char *const *top_keys, const char *const *object_keys,
                    cast *all);

/// Makes the context and, if asked, a scene of the points as they are.
bk_status cast_start(cast *all, bool needs_scene);

void cast_close(cast *all);

/// The node's text as a path from the file's folder, which the caller frees; NULL after an error.
char *cast_path(bk_node node);

bool cast_read_pose(bk_node node, bk_pose *pose);

#endif
