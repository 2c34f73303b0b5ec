#include "positions.h"

enum { MOST_BLOCKS = 64, LEAST_BLOCK = 2048 };

void bk_upload_points(bk_workspace *workspace, bk_buffer *buffer, bk_view view, size_t first,
                      size_t count) {
    bk_reserve(workspace, buffer, count * sizeof(bk_vec));
    bk_vec *points = bk_host_memory(workspace->engine, buffer);
    for (size_t k = 0; points && k < count; k++) points[k] = bk_point_of(view, first + k);
    bk_upload(workspace->engine, buffer, count * sizeof(bk_vec));
}

bool bk_find_bounds(const bk_summary *summaries, size_t count, bk_bounds *bounds) {
    bk_summary all = bk_empty_summary();
    for (size_t k = 0; k < count; k++) all = bk_join_summaries(all, summaries[k]);
    const double size = bk_max(bk_vec_largest(all.bounds.low), bk_vec_largest(all.bounds.high));
    if (isnan(all.sum) || size > BK_LARGEST_COORDINATE) return false;
    // Adding zero makes -0 and 0 alike, whichever came first.
    const bk_vec zero = {0, 0, 0};
    *bounds = (bk_bounds){bk_vec_add(all.bounds.low, zero), bk_vec_add(all.bounds.high, zero)};
    return true;
}

static inline bk_path path_of(const bk_motion_input *input, size_t vertex) {
    const double thickness = input->vertex_thickness ? input->vertex_thickness[vertex] : 0;
    const double friction = input->vertex_friction ? input->vertex_friction[vertex] : 0;
    return (bk_path){bk_point_of(input->start, vertex), bk_point_of(input->end, vertex),
                     bk_max(thickness, input->thickness), bk_max(friction, input->friction)};
}

bk_path bk_path_of(const bk_motion_input *input, size_t vertex) {
    return path_of(input, vertex);
}

/// Writes `paths`, or else the two arrays of points.
typedef struct {
    bk_motion_input input;
    bk_path *paths;
    char *start, *end;
    size_t first;
    uint32_t count, blocks;
    bk_summary *summaries;
} packing;

static void copy_points(bk_view view, size_t begin, size_t end, char *to) {
    const size_t size = bk_point_size(view.scalar);
    const char *from = view.data;
    if (view.stride == size) memcpy(to + begin * size, from + begin * size, (end - begin) * size);
    else
        for (size_t v = begin; v < end; v++) memcpy(to + v * size, from + v * view.stride, size);
}

static void pack_blocks(const void *data, uint32_t begin, uint32_t end) {
    const packing p = *(const packing *)data;
    for (uint64_t block = begin; block < end; block++) {
        bk_summary summary = bk_empty_summary();
        const size_t first = p.count * block / p.blocks, last = p.count * (block + 1) / p.blocks;
        for (size_t v = first; v < last; v++) {
            const bk_path path = path_of(&p.input, p.first + v);
            if (p.paths) p.paths[v] = path;
            summary = bk_join_summaries(summary, bk_summary_of(path));
        }
        if (p.start) copy_points(p.input.start, first, last, p.start);
        if (p.end) copy_points(p.input.end, first, last, p.end);
        p.summaries[block] = summary;
    }
}

static bk_bounds pack(bk_context *context, packing p) {
    bk_summary summaries[MOST_BLOCKS];
    p.summaries = summaries;
    p.blocks = BK_MIN(p.count / LEAST_BLOCK + 1, MOST_BLOCKS);
    bk_parallel_for(context->cpu.pool, 0, p.blocks, 1, pack_blocks, &p);
    bk_bounds bounds = {0};
    if (!bk_find_bounds(summaries, p.blocks, &bounds)) {
        bk_check_coordinates(p.input.start, "start", &context->engine.error);
        bk_check_coordinates(p.input.end, "end", &context->engine.error);
    }
    return bounds;
}

bk_bounds bk_copy_points(bk_context *context, const bk_motion_input *input, void *start,
                         void *end) {
    return pack(context, (packing){*input, .start = start, .end = end,
                                   .count = (uint32_t)input->start.count});
}

bk_bounds bk_upload_paths(bk_context *context, bk_buffer *paths, const bk_motion_input *input,
                          size_t first, uint32_t count) {
    bk_path *packed = count ? bk_host_memory(&context->engine, paths) : NULL;
    if (!packed) return (bk_bounds){0};
    const bk_bounds bounds =
        pack(context, (packing){*input, packed, .first = first, .count = count});
    bk_upload(&context->engine, paths, count * sizeof(bk_path));
    return bounds;
}

bk_units bk_units_of(bk_bounds bounds, double thickness) {
    // The point of the bounds nearest to zero never costs a coordinate any digits.
    const bk_vec origin = {bk_min(bk_max(bounds.low.x, 0), bounds.high.x),
                           bk_min(bk_max(bounds.low.y, 0), bounds.high.y),
                           bk_min(bk_max(bounds.low.z, 0), bounds.high.z)};
    const double size = bk_max(bk_vec_largest(bk_vec_sub(bounds.low, origin)),
                               bk_vec_largest(bk_vec_sub(bounds.high, origin)));
    return (bk_units){origin, bk_unit_scale(bk_max(size, thickness) * 16 / BK_FILTER_RANGE)};
}
