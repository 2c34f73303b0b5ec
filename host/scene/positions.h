// Turning the caller's strided arrays into the kernels' paths.
#ifndef BK_SCENE_POSITIONS_H
#define BK_SCENE_POSITIONS_H

#include "topology.h"

/// What a view's `data` points to in a step on the caller's OpenCL buffers.
typedef struct {
    bk_buffer buffer;
    bk_layout layout;
} bk_device_points;

static inline bk_bounds bk_no_bounds(void) {
    return (bk_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline void bk_include_point(bk_bounds *box, bk_vec x) {
    *box =
        (bk_bounds){{bk_min(box->low.x, x.x), bk_min(box->low.y, x.y), bk_min(box->low.z, x.z)},
                    {bk_max(box->high.x, x.x), bk_max(box->high.y, x.y), bk_max(box->high.z, x.z)}};
}

/// Fills a buffer with `count` points from `first` on, as doubles.
void bk_upload_points(bk_workspace *workspace, bk_buffer *buffer, bk_view view, size_t first,
                      size_t count);

/// What bk_upload_paths reads: checked views, and the least thickness and friction beside each
/// vertex's own.
typedef struct {
    bk_view start, end;
    double thickness, friction;
    const double *vertex_thickness, *vertex_friction;
    bool is_on_device;
    bool ignores_surface; ///< Pairs that are close along the surface keep their thickness too.
} bk_motion_input;

/// Joins summaries. Returns false, leaving `bounds` alone, if a coordinate is not finite or too
/// large.
bool bk_find_bounds(const bk_summary *summaries, size_t count, bk_bounds *bounds);

/// A vertex's step.
bk_path bk_path_of(const bk_motion_input *input, size_t vertex);

/// Copies the views' points, packed, to `start` and, unless it is NULL, to `end`. Checks their
/// coordinates, and returns their bounds.
bk_bounds bk_copy_points(bk_context *context, const bk_motion_input *input, void *start, void *end);

/// Uploads `count` vertices from `first` on, checking their coordinates, and returns their bounds.
bk_bounds bk_upload_paths(bk_context *context, bk_buffer *paths, const bk_motion_input *input,
                          size_t first, uint32_t count);

/// Filter units in which the bounds and the largest thickness lie within a sixteenth of
/// BK_FILTER_RANGE, which leaves the response room to move vertices out of them.
bk_units bk_units_of(bk_bounds bounds, double thickness);

#endif
