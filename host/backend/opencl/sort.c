// Drives the device's sort and scan.
#include "opencl.h"

static void swap_with_spares(bk_sorter *sorter) {
    bk_swap_storage(&sorter->keys, &sorter->spare_keys);
    bk_swap_storage(&sorter->values, &sorter->spare_values);
}

/// How many passes merge `runs` into one.
static uint32_t passes_for(uint32_t runs, uint32_t ways) {
    uint32_t passes = 0;
    for (; runs > 1; passes++) runs = bk_tiles(runs, ways);
    return passes;
}

void bk_opencl_sort(bk_engine *engine, bk_sorter *sorter, uint32_t count, uint32_t bits) {
#define SORT_ARGUMENTS \
    .keys = &sorter->keys, .values = &sorter->values, .sorted_keys = &sorter->spare_keys, \
    .sorted_values = &sorter->spare_values, .mask = UINT64_MAX >> (64 - bits), .count = count
    const uint32_t runs = bk_tiles(count, BK_SORT_TILE);
    BK_LAUNCH(engine, sort_tiles, runs, SORT_ARGUMENTS);
    swap_with_spares(sorter);
    // The fewest passes, and then the fewest searches in each.
    uint32_t ways = 2;
    while (passes_for(runs, ways) > passes_for(runs, BK_MOST_MERGED_RUNS)) ways++;
    for (uint64_t run = BK_SORT_TILE; run < count; run *= ways) {
        BK_LAUNCH(engine, merge_runs, bk_tiles(count, BK_MERGE_TILE), SORT_ARGUMENTS,
                  .run = (uint32_t)run, .ways = ways);
        swap_with_spares(sorter);
    }
}

void bk_scan_by_spans(bk_engine *engine, const bk_buffer *totals, const bk_storage *words,
                      uint32_t count) {
    const uint32_t span = bk_tiles(bk_tiles(count, BK_SCAN_TILE), BK_MOST_SPANS) * BK_SCAN_TILE;
    const uint32_t spans = bk_tiles(count, span);
    const bk_buffer buffer = {.storage = *words};
#define SCAN_ARGUMENTS .words = &buffer, .totals = totals, .count = count, .span = span
    // Nothing comes after the last span, so its total is not needed.
    BK_LAUNCH(engine, total_spans, spans - 1, SCAN_ARGUMENTS);
    BK_LAUNCH(engine, scan_spans, spans, SCAN_ARGUMENTS);
}

void bk_opencl_scan(bk_engine *engine, const bk_storage *words, uint32_t count) {
    const bk_opencl *opencl = engine->device.backend;
    bk_scan_by_spans(engine, &opencl->totals, words, count);
}
