// A distance field. Its kernel is in the program of the distances that it is baked from.
#ifndef BK_QUERY_FIELDS_FIELD_H
#define BK_QUERY_FIELDS_FIELD_H

#include "host/query/nearest/nearest.h"

struct bk_field {
    bk_context *context;
    bk_workspace workspace;
    bk_buffer nodes, bricks;  ///< The octree, and the distances in its leaves.
    bk_buffer points, values; ///< Of one batch of samples.
    bk_field_info info;
    bk_vec margins; ///< Between the mesh's bounds and the cube.
};

/// The work of bk_field_create, on a zeroed field.
void bk_fill_field(bk_field *field, bk_nearest *nearest, bk_step *step, bk_view positions,
                   const bk_field_options *given);

/// Fills the octree of a field whose cube and tolerance are set, from a placed mesh. Returns false,
/// without a failure, if it is signed and the signs contradict each other.
bool bk_bake_field(bk_field *field, bk_nearest *nearest, double band);

#endif
