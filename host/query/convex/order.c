// The order of a tree's leaves, by median splits. Unlike a Morton grid, these stay as good where a
// few shapes have flown far away. The order changes only speed, never a result.
#include "set.h"

enum { POINTS_A_TASK = 2048 };

typedef struct {
    bk_indexed_point *centres;
    uint32_t count, width;
} split_level;

static void split_runs(const void *data, uint32_t begin, uint32_t end) {
    const split_level *level = data;
    for (size_t k = begin; k < end; k++) {
        bk_indexed_point *run = level->centres + k * level->width;
        const size_t count = BK_MIN(level->width, level->count - k * level->width);
        bk_split_points(run, count, level->width / 2);
    }
}

void bk_order_centres(bk_context *context, bk_indexed_point *centres, uint32_t count) {
    for (uint32_t width = 1u << bk_bit_width(count - 1); width > 8; width /= 2)
        bk_parallel_for(context->cpu.pool, 0, bk_tiles(count, width),
                        bk_tiles(POINTS_A_TASK, width), split_runs,
                        &(split_level){centres, count, width});
}
