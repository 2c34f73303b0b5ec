/// Small meshes for the suite's scripts, with the same bytes on every platform.
#ifndef BK_VERIFY_MESHES_H
#define BK_VERIFY_MESHES_H

#include "host/tools/generators/scenes.h"

#include <stdbool.h>

/// Starts zeroed. Free it even if its maker fails.
typedef struct bk_suite_mesh {
    bk_generated_step step;
    uint32_t *objects; ///< One for each vertex.
    size_t object_count;
    uint32_t *prescribed;
    size_t prescribed_count;
    double *masses;     ///< NULL if all are equal.
    uint32_t rod[2];    ///< The ends of a loose edge, or equal if there is none.
    size_t rigid_count; ///< So many of the first objects are rigid.
    bool is_welded;
} bk_suite_mesh;

/// Each returns false if memory runs out.
typedef bool bk_mesh_maker(bk_suite_mesh *mesh);

/// Sheets that pass through each other during the step.
bk_mesh_maker bk_make_crossing_sheets;

/// Sheets on a prescribed floor, with the 8,192 close pairs from which the response looks for
/// supports (kernels/respond/supports.h).
bk_mesh_maker bk_make_resting_sheets;

/// Crossing sheets with so many prescribed vertices that the solver cannot part them.
bk_mesh_maker bk_make_pinched_sheets;

/// Crossing sheets in which each triangle has vertices of its own, to be welded. Those at one place
/// are prescribed.
bk_mesh_maker bk_make_welded_sheets;

/// Loose points that are thrown at a prescribed ball. Further legs take some round it, stop short
/// for some that are wanted inside it, and gain nothing for others.
bk_mesh_maker bk_make_thrown_points;

#define BK_PRESS_THICKNESS 0.1

/// Two sheets between a floor and a lid that comes down. A prescribed lid leaves them too little
/// room for BK_PRESS_THICKNESS, or none at all. A heavy one lands on a prescribed floor, or on a
/// floor that is as heavy and free.
bk_mesh_maker bk_make_jammed_sheets, bk_make_crushed_sheets;
bk_mesh_maker bk_make_anchored_load, bk_make_free_load;

/// A cone, whose tip has enough edges to be kept as a fan, and a sheet that it falls through.
bk_mesh_maker bk_make_fan;

/// A slanted tube of triangles so long that it needs oriented boxes, and a sheet that its tip
/// enters.
bk_mesh_maker bk_make_slanted_tube;

/// Four balls, and a rod with a loose point, as five objects within [-1, 1]^3. They start apart,
/// and the second and third ball end in the first.
bk_mesh_maker bk_make_solids;

/// The same, but the first two balls are rigid, and the second is wanted turned and out of shape.
bk_mesh_maker bk_make_bodies;

/// Clusters of coplanar, collinear and touching triangles, whose signs only exact integers decide.
bk_mesh_maker bk_make_degenerate_soup;

/// Borrows from the mesh.
bk_scene_options bk_suite_mesh_options(const bk_suite_mesh *mesh);

void bk_suite_mesh_free(bk_suite_mesh *mesh);

#endif
