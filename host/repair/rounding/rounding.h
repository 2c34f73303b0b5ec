// Rounding a mesh to floats without making it intersect, for the formats that hold only floats.
#ifndef BK_REPAIR_ROUNDING_ROUNDING_H
#define BK_REPAIR_ROUNDING_ROUNDING_H

#include <buckram/repair.h>

typedef struct {
    bk_scene *scene;
    bk_triangles triangles;     ///< The scene's,
    const uint32_t *prescribed; ///< as are these. They are rounded, but never moved.
    size_t prescribed_count;
    size_t count; ///< The first so many vertices are stored.
    /// If some are not: all vertices, of which the others are as the reader has them.
    bk_view others;
    /// NULL, or three floats a vertex. A reader then gets base + (stored - base) in floats, as from
    /// a morph target.
    const float *base;
} bk_rounding;

/// Writes three floats for each stored vertex: the nearest, unless triangles would then intersect
/// that do not in `exact`. In that case all pairs that are about to touch are first parted, by a
/// few units in the last place. Coincident vertices stay so.
///
/// `*left` lists all that intersects for a reader, and the caller destroys it even after a failure.
/// `*spoilt` counts those of its pairs that are new, for want of room.
bk_status bk_round_apart(const bk_rounding *how, bk_view exact, float *stored, bk_tangles **left,
                         size_t *spoilt, bk_error *error);

#endif
