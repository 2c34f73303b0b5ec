// Against flicker. Solved afresh, a frame that hardly differs from the last would still get other
// corrections. So a correction may fade only a few times as fast as things move against each other
// around it. At usual speeds that is no limit, and the cloth heads straight for the frame.
#include "animation.h"

/// A correction's fading, over the relative motion nearby.
#define FADING 4.0

/// Along the cloth's longest axis. What shares a cell with a primitive is near it.
enum { MOST_CELLS = 32 };

typedef struct {
    bk_vec low;
    double cells_per_unit, margin;
    uint32_t counts[3];
    bk_bounds *moves; ///< For each cell: the box around the moves of what lay in it.
} motion_grid;

typedef struct {
    uint32_t first[3], end[3];
} cell_range;

static cell_range cells_around(const motion_grid *grid, bk_view pose, const bk_primitive *part) {
    bk_bounds box = bk_no_bounds();
    for (int c = 0; c < 3; c++) bk_include_point(&box, bk_point_of(pose, part->corner[c]));
    const bk_vec low = bk_vec_sub(box.low, grid->low), high = bk_vec_sub(box.high, grid->low);
    const double lows[3] = {low.x, low.y, low.z}, highs[3] = {high.x, high.y, high.z};
    cell_range range;
    for (int axis = 0; axis < 3; axis++) {
        const double count = grid->counts[axis];
        range.first[axis] =
            (uint32_t)bk_clamp((lows[axis] - grid->margin) * grid->cells_per_unit, 0, count);
        range.end[axis] =
            (uint32_t)bk_clamp((highs[axis] + grid->margin) * grid->cells_per_unit + 1, 0, count);
    }
    return range;
}

static void join_boxes(bk_bounds *box, bk_bounds other) {
    bk_include_point(box, other.low);
    bk_include_point(box, other.high);
}

/// Adds `moves` to each of the cells, or with `is_read` those of the cells to `moves`.
static void exchange_moves(const motion_grid *grid, cell_range range, bk_bounds *moves,
                           bool is_read) {
    for (size_t z = range.first[2]; z < range.end[2]; z++)
        for (size_t y = range.first[1]; y < range.end[1]; y++)
            for (size_t x = range.first[0]; x < range.end[0]; x++) {
                bk_bounds *cell = grid->moves + (z * grid->counts[1] + y) * grid->counts[0] + x;
                if (is_read) join_boxes(moves, *cell);
                else join_boxes(cell, *moves);
            }
}

/// Covers the cloth of the last result. `moves` is NULL if that has no size, or memory runs out.
static motion_grid open_grid(bk_frame_repair *r) {
    bk_bounds box = bk_no_bounds();
    for (uint32_t v = 0; v < r->topology->vertex_count; v++)
        if (!r->is_obstacle[v]) bk_include_point(&box, bk_point_of(r->options.previous, v));
    if (box.low.x > box.high.x) return (motion_grid){0};
    const bk_vec size = bk_vec_sub(box.high, box.low);
    const double gap = bk_max(r->options.thickness, r->topology->largest_thickness),
                 cell = bk_max(bk_vec_largest(size) / MOST_CELLS, gap);
    if (!isnormal(cell)) return (motion_grid){0};
    motion_grid grid = {box.low,
                        1 / cell,
                        cell / 8 + gap,
                        {(uint32_t)(size.x / cell) + 1, (uint32_t)(size.y / cell) + 1,
                         (uint32_t)(size.z / cell) + 1},
                        NULL};
    const size_t count = (size_t)grid.counts[0] * grid.counts[1] * grid.counts[2];
    BK_TAKE(&r->memory, grid.moves, count);
    for (size_t k = 0; grid.moves && k < count; k++) grid.moves[k] = bk_no_bounds();
    return grid;
}

bk_vec bk_last_correction(const bk_frame_repair *r, uint32_t v) {
    if (!bk_has_history(r) || !bk_is_cloth(r, v)) return bk_vec_of(0, 0, 0);
    return bk_vec_sub(bk_point_of(r->options.previous, v),
                      bk_point_of(r->options.previous_frame, v));
}

/// Raises each vertex's fading to what the moves around its primitives allow.
static void measure_fadings(bk_frame_repair *r, const motion_grid *grid) {
    const bk_primitive *parts = bk_stored(&r->topology->primitives);
    const uint32_t count = r->topology->starts[BK_KINDS];
    for (const bk_primitive *part = parts; part < parts + count; part++) {
        bk_bounds moves = bk_no_bounds();
        for (int c = 0; c < 3; c++)
            bk_include_point(&moves,
                             bk_vec_sub(r->given[part->corner[c]],
                                        bk_point_of(r->options.previous_frame, part->corner[c])));
        exchange_moves(grid, cells_around(grid, r->options.previous, part), &moves, false);
    }
    for (const bk_primitive *part = parts; part < parts + count; part++) {
        const uint32_t *corners = part->corner;
        if (r->is_obstacle[corners[0]]) continue;
        bk_bounds moves = bk_no_bounds();
        exchange_moves(grid, cells_around(grid, r->options.previous, part), &moves, true);
        const double fading = FADING * bk_safe_length(bk_vec_sub(moves.high, moves.low));
        for (int c = 0; c < 3; c++) r->fadings[corners[c]] = bk_max(r->fadings[corners[c]], fading);
    }
}

void bk_aim_frame(bk_frame_repair *r) {
    const uint32_t count = r->topology->vertex_count;
    const motion_grid grid = bk_has_history(r) ? open_grid(r) : (motion_grid){0};
    for (uint32_t v = 0; v < count; v++) r->fadings[v] = grid.moves ? 0 : INFINITY;
    if (grid.moves) measure_fadings(r, &grid);
    for (uint32_t v = 0; v < count; v++) {
        const bk_vec last = bk_last_correction(r, v);
        const double length = bk_safe_length(last);
        r->aim[v] = r->given[v];
        if (length > r->fadings[v])
            r->aim[v] = bk_storable(r, bk_vec_step(r->given[v], last, 1 - r->fadings[v] / length));
    }
}
