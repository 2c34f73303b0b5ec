// The caller's strided arrays: checking them, and turning them into the kernels' paths.
#ifndef BK_PIPELINE_POSITIONS_H
#define BK_PIPELINE_POSITIONS_H

#include "context.h"

/// Far enough below a double's range that squares of distances cannot overflow.
#define BK_LARGEST_COORDINATE 1e100
#define BK_LARGEST_FRICTION 1e6
/// Of a scene's vertices, triangles and all else: keeps every index and corner within 32 bits.
#define BK_LARGEST_COUNT ((size_t)1 << 27)
/// Of a batch's rows: beyond any memory, so it stops only a count that is garbage.
#define BK_LARGEST_BATCH ((size_t)BK_MIN(UINT64_C(1) << 40, SIZE_MAX / 64))

/// What a view's `data` points to in a step on the caller's OpenCL buffers.
typedef struct {
    bk_buffer buffer;
    bk_layout layout;
} bk_device_points;

size_t bk_point_size(bk_scalar scalar);

/// Checks a view's description and gives it an explicit stride.
bool bk_check_view(bk_view *view, const char *name, size_t count, bk_error *error);

/// The same for an output.
void bk_check_output(bk_output *output, const char *name, size_t count, bk_error *error);

/// The same for positions that may have to stay those of `input`, bit for bit.
void bk_check_positions_out(bk_output *output, const char *name, bk_view input,
                            const char *input_name, bk_error *error);

/// Checks `options.flags`.
void bk_check_flags(uint64_t flags, uint64_t known, bk_error *error);

/// Checks "the `name` count" before anything is read or allocated for it.
bool bk_check_count(size_t count, const char *name, size_t limit, bk_error *error);

/// Checks that a setting is from 0 to `largest`.
bool bk_check_range(double value, const char *name, double largest, bk_error *error);

/// Reports the first coordinate that is not finite or is too large.
bool bk_check_coordinates(bk_view view, const char *name, bk_error *error);

bk_vec bk_point_of(bk_view view, size_t index);

void bk_set_point(bk_output output, size_t index, bk_vec point);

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
