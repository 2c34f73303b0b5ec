// Each backend's sort and scan, against the plain ones, at the sizes where tiles and passes change.
#include "host/context/context.h"
#include "tests/support/contexts.h"

#include <stdlib.h>
#include <string.h>

LIBRARY_SUITE(sort_and_scan);

typedef struct {
    uint64_t key;
    uint32_t value;
} entry;

static int compare_entries(const void *first, const void *second) {
    const entry *a = first, *b = second;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return a->value < b->value ? -1 : a->value > b->value;
}

/// Keys have noise above `bits`, which the sort must carry along and ignore.
static void expect_sorted(bk_workspace *workspace, uint32_t count, uint32_t bits) {
    random_stream random = random_open(count, bits);
    uint64_t *keys = test_allocate(count, sizeof *keys);
    uint32_t *values = test_allocate(count, sizeof *values);
    entry *wanted = test_allocate(count, sizeof *wanted);
    for (uint32_t k = 0; k < count; k++) {
        keys[k] = random_one_in(&random, 8) ? UINT64_MAX : random_bits(&random);
        values[k] = k;
        wanted[k] = (entry){keys[k] & UINT64_MAX >> (64 - bits), k};
    }
    qsort(wanted, count, sizeof *wanted, compare_entries);

    bk_sorter sorter = {0};
    bk_sorter_grow(workspace, &sorter, count);
    bk_write(workspace, &sorter.keys, keys, count * sizeof *keys);
    bk_write(workspace, &sorter.values, values, count * sizeof *values);
    bk_sort(workspace->engine, &sorter, count, bits);
    const uint64_t *got_keys = bk_download(workspace->engine, &sorter.keys, count * sizeof *keys);
    const uint32_t *got = bk_download(workspace->engine, &sorter.values, count * sizeof *got);
    cr_assert(got_keys && got, "%s", workspace->engine->error.message);
    uint32_t k = 0;
    while (k < count && got[k] == wanted[k].value && got_keys[k] == keys[got[k]]) k++;
    cr_expect_eq(k, count, "%u keys of %u bits go wrong at %u", count, bits, k);
    bk_workspace_release(workspace);
}

static void expect_scanned(bk_workspace *workspace, uint32_t count) {
    random_stream random = random_open(count, 0);
    uint32_t *words = test_allocate(count, sizeof *words);
    for (uint32_t k = 0; k < count; k++) words[k] = (uint32_t)random_integer(&random, 0, 999);
    bk_buffer buffer = {0};
    bk_write(workspace, &buffer, words, count * sizeof *words);
    bk_scan(workspace->engine, &buffer, count);
    const uint32_t *got = bk_download(workspace->engine, &buffer, count * sizeof *got);
    cr_assert(got, "%s", workspace->engine->error.message);
    uint32_t k = 0;
    for (uint32_t sum = 0; k < count && got[k] == sum; k++) sum += words[k];
    cr_expect_eq(k, count, "a scan of %u words goes wrong at %u", count, k);
    bk_workspace_release(workspace);
}

static void expect_sorts_and_scans(bk_context *context) {
    bk_workspace workspace = {.engine = bk_enter(context)};
    const uint32_t keys[] = {2, BK_SORT_TILE, 3 * BK_SORT_TILE, BK_MOST_MERGED_RUNS * BK_SORT_TILE};
    const uint32_t bits[] = {1, 9, 34, 64};
    for (size_t k = 0; k < LENGTH(keys); k++)
        for (uint32_t count = keys[k] - 1; count <= keys[k] + 1; count++)
            for (size_t b = 0; b < LENGTH(bits); b++) expect_sorted(&workspace, count, bits[b]);
    const uint32_t words[] = {2, BK_SCAN_TILE, 5 * BK_SCAN_TILE, BK_MOST_SPANS * BK_SCAN_TILE};
    for (size_t k = 0; k < LENGTH(words); k++)
        for (uint32_t count = words[k] - 1; count <= words[k] + 1; count++)
            expect_scanned(&workspace, count);
    cr_expect_eq(bk_leave(context, NULL), BK_OK);
}

BACKEND_TEST(sort_and_scan, are_right) {
    expect_sorts_and_scans(context);
}

Test(sort_and_scan, are_right_in_groups_of_64_on_opencl) {
    expect_sorts_and_scans(
        open_context((bk_context_options){.backend = BK_BACKEND_OPENCL, .work_group_size = 64}));
}

Test(sort_and_scan, are_right_in_groups_of_24_on_opencl) {
    expect_sorts_and_scans(
        open_context((bk_context_options){.backend = BK_BACKEND_OPENCL, .work_group_size = 24}));
}
