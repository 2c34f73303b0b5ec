/// The JSON file of `sweep`, `convex` and `dent`: a list of objects, each with a mesh or points.
/// Functions that return bool have reported an error when they return false, as in node.h.
#ifndef BK_CLI_OBJECT_FILE_H
#define BK_CLI_OBJECT_FILE_H

#include "host/sim/scene/node.h"
#include "job.h"

#include <buckram/rigid.h>

#define ANY_NUMBER BK_RANGE(-1e100, 1e100)
#define ANY_AMOUNT BK_RANGE(0, 1e100)

typedef struct file_object {
    bk_mesh *mesh;         ///< NULL unless it names one.
    uint32_t first, count; ///< Its vertices in the joined mesh.
} file_object;

/// All objects, joined into one mesh. `work.reader` stays NULL.
typedef struct object_file {
    job work;
    bk_json_node document, list;
    const char *folder; ///< Of the file; NULL for the working one.
    size_t count;
    file_object *members;
    bk_array points; ///< Three doubles each.
    bk_array objects, triangles, edges, pins;
} object_file;

/// Reads the first operand, whose top and objects may have these keys. Close it even if this fails.
bk_status object_file_open(invocation *call, const char *const *top_keys,
                           const char *const *object_keys, object_file *all);

/// Checks the claims, and makes the context and, if asked, a scene of the points as they are.
bk_status object_file_start(object_file *all, bool needs_scene);

void object_file_close(object_file *all);

/// The node's text as a path from the file's folder, claimed as an input. NULL after an error.
const char *object_file_path(const object_file *all, bk_json_node node);

bool read_pose(bk_json_node node, bk_pose *pose);

#endif
