// The search for intersecting faces, and the result that callers get.
#ifndef BK_QUERY_INTERSECTIONS_TANGLES_H
#define BK_QUERY_INTERSECTIONS_TANGLES_H

#include "host/detect/detector.h"
#include "kernels/programs/intersections.h"

#include <buckram/repair.h>

/// Each array is what the accessor of the same name in buckram/repair.h returns.
struct bk_tangles {
    bk_heap heap;
    size_t counts[BK_TANGLE_TOUCHING + 1];
    uint32_t *pairs, *kinds, *curves, *curve_starts, *touching;
    bk_vec *segments, *curve_points;
};

/// The pairs of faces that a search found, in ascending order. It must not be moved.
typedef struct {
    bk_detector *detector;
    bk_step *step;
    bk_workspace workspace;
    bk_sorter sorter;         ///< Its keys are first << shift | second.
    bk_buffer meeting_buffer; ///< A bk_meeting for each pair.
    uint32_t count, shift;
    const uint64_t *keys;       ///< In host memory,
    const bk_meeting *meetings; ///< as are these once they are described.
} bk_face_pairs;

// intersect.c

/// The caller releases the workspace.
bk_face_pairs bk_no_face_pairs(bk_detector *d, bk_step *step);

/// Searches the start of the step that is loaded, among pairs with an active vertex.
void bk_find_face_pairs(bk_face_pairs *found);

/// Computes the segment in which each pair intersects, into `meetings`.
void bk_describe_face_pairs(bk_face_pairs *found);

/// Indices among the topology's faces.
bk_pair bk_faces_of(const bk_face_pairs *found, uint32_t row);

/// Loads the positions, and lists all their intersections. NULL after a failure.
bk_tangles *bk_list_tangles(bk_face_pairs *found, bk_view positions, uint64_t flags);

/// The work of bk_intersect. NULL after a failure.
bk_tangles *bk_run_intersection(bk_detector *d, bk_step *step, bk_view positions,
                                const bk_intersect_options *options);

// result.c

/// In the caller's indices, with the rows of repeated triangles. NULL after a failure.
bk_tangles *bk_tangles_of(bk_face_pairs *found, bool has_curves);

// curves.c

/// Chains the segments of `tangles` into its polylines.
void bk_chain_segments(bk_tangles *tangles, bk_engine *engine);

#endif
