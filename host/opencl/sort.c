// Drives the kernels of sort.cl and scan.cl.
#include "opencl.h"

enum { TILE = 2048 };

#define ARGUMENT(value) \
    { sizeof(value), &(value) }
#define ENQUEUE(engine, entry, work_items, ...) \
    bk_opencl_enqueue(engine, entry, work_items, (const bk_argument[]){__VA_ARGS__}, \
                      sizeof((const bk_argument[]){__VA_ARGS__}) / sizeof(bk_argument))

typedef struct {
    size_t group_size;
    uint32_t grain, count;
} tiling;

static tiling cut_into_tiles(const bk_opencl *opencl, uint32_t items) {
    const size_t group_size = opencl->group_sizes[BK_SCAN_TILES];
    const size_t grain = (TILE + group_size - 1) / group_size, tile = grain * group_size;
    return (tiling){group_size, (uint32_t)grain, (uint32_t)((items + tile - 1) / tile)};
}

/// A few bytes for each thousand keys, which the budget ignores.
static const bk_storage *scratch(bk_engine *engine, int level, size_t words) {
    bk_opencl *opencl = engine->backend;
    bk_storage *storage = &opencl->scratch[level];
    if (bk_is_ok(engine) && (!storage->device || storage->size < words * sizeof(uint32_t))) {
        if (storage->device) engine->methods->release(engine, storage);
        *storage = (bk_storage){.size = 2 * words * sizeof(uint32_t)};
        engine->methods->allocate(engine, storage);
    }
    return storage;
}

// NOLINTNEXTLINE(misc-no-recursion): each level is 2048 times shorter than the last.
static void scan_level(bk_engine *engine, const bk_storage *words, uint32_t count, int level) {
    const tiling tiles = cut_into_tiles(engine->backend, count);
    const bk_storage *totals = scratch(engine, level, tiles.count);
    const size_t work_items = tiles.count * tiles.group_size;
    ENQUEUE(engine, BK_SCAN_TILES, work_items, ARGUMENT(words->device), ARGUMENT(totals->device),
            {tiles.group_size * sizeof(uint32_t), NULL}, ARGUMENT(count), ARGUMENT(tiles.grain));
    if (tiles.count == 1) return;
    scan_level(engine, totals, tiles.count, level + 1);
    ENQUEUE(engine, BK_OFFSET_TILES, work_items, ARGUMENT(words->device), ARGUMENT(totals->device),
            ARGUMENT(count), ARGUMENT(tiles.grain));
}

void bk_opencl_scan(bk_engine *engine, const bk_storage *words, uint32_t count) {
    scan_level(engine, words, count, 1);
}

void bk_opencl_sort(bk_engine *engine, bk_sorter *sorter, uint32_t count, uint32_t bits) {
    const tiling tiles = cut_into_tiles(engine->backend, count);
    const bk_storage *counts = scratch(engine, 0, (size_t)tiles.count * BK_DIGIT_VALUES);
    const size_t work_items = tiles.count * tiles.group_size;
    const bk_argument table = {tiles.group_size * BK_LOCAL_BYTES, NULL};
    for (uint32_t shift = 0; shift < bits; shift += BK_DIGIT_WIDTH) {
        ENQUEUE(engine, BK_COUNT_DIGITS, work_items, ARGUMENT(sorter->keys.storage.device),
                ARGUMENT(counts->device), table, ARGUMENT(count), ARGUMENT(tiles.grain),
                ARGUMENT(shift));
        bk_opencl_scan(engine, counts, tiles.count * BK_DIGIT_VALUES);
        ENQUEUE(engine, BK_SCATTER_DIGITS, work_items, ARGUMENT(sorter->keys.storage.device),
                ARGUMENT(sorter->values.storage.device),
                ARGUMENT(sorter->spare_keys.storage.device),
                ARGUMENT(sorter->spare_values.storage.device), ARGUMENT(counts->device), table,
                ARGUMENT(count), ARGUMENT(tiles.grain), ARGUMENT(shift));
        bk_swap_storage(&sorter->keys, &sorter->spare_keys);
        bk_swap_storage(&sorter->values, &sorter->spare_values);
    }
}
