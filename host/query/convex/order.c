// The order of a tree's leaves, by median splits. Unlike a Morton grid, these stay as good where a
// few shapes have flown far away. The order changes only speed, never a result.
#include "set.h"

enum { POINTS_A_TASK = 2048 };

typedef struct {
    bk_hull_centre *centres;
    uint32_t count, width;
} split_level;

static int longest_axis(const bk_hull_centre *run, size_t count) {
    bk_vec low = bk_vec_at(run->at), high = low;
    for (size_t k = 1; k < count; k++) {
        const double *x = run[k].at;
        low = bk_vec_of(bk_min(low.x, x[0]), bk_min(low.y, x[1]), bk_min(low.z, x[2]));
        high = bk_vec_of(bk_max(high.x, x[0]), bk_max(high.y, x[1]), bk_max(high.z, x[2]));
    }
    const bk_vec size = bk_vec_sub(high, low);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

/// Moves those below `limit` to the front, without a branch, and returns their count.
static size_t partition(bk_hull_centre *run, size_t count, int axis, double limit) {
    size_t below = 0;
    for (size_t k = 0; k < count; k++) {
        const bool is_below = run[k].at[axis] < limit;
        const bk_hull_centre held = run[k];
        run[k] = run[below];
        run[below] = held;
        below += is_below;
    }
    return below;
}

/// Quickselect: brings the `rank` least to the front.
static void select_least(bk_hull_centre *run, size_t count, size_t rank, int axis) {
    for (uint32_t draw = 1; rank > 0 && rank < count;) {
        double x[3];
        for (int k = 0; k < 3; k++) {
            draw = draw * 1664525 + 1013904223;
            x[k] = run[(uint64_t)draw * count >> 32].at[axis];
        }
        const double pivot = bk_max(bk_min(x[0], x[1]), bk_min(bk_max(x[0], x[1]), x[2]));
        size_t below = partition(run, count, axis, pivot);
        if (below == 0) {
            below = partition(run, count, axis, nextafter(pivot, INFINITY));
            if (rank < below) return;
        }
        if (rank < below) {
            count = below;
            continue;
        }
        run += below;
        count -= below;
        rank -= below;
    }
}

static void split_runs(const void *data, uint32_t begin, uint32_t end) {
    const split_level *level = data;
    for (size_t k = begin; k < end; k++) {
        bk_hull_centre *run = level->centres + k * level->width;
        const size_t count = BK_MIN(level->width, level->count - k * level->width);
        select_least(run, count, level->width / 2, longest_axis(run, count));
    }
}

void bk_order_centres(bk_context *context, bk_hull_centre *centres, uint32_t count) {
    for (uint32_t width = 1u << bk_bit_width(count - 1); width > 8; width /= 2)
        bk_parallel_for(context->cpu.pool, 0, bk_tiles(count, width),
                        bk_tiles(POINTS_A_TASK, width), split_runs,
                        &(split_level){centres, count, width});
}
