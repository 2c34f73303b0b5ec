#include "allocations.h"

#include "host/system/files.h"
#include "require.h"

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 1 << 16, DESCRIPTORS_WATCHED = 64 };

// Each test runs in a process of its own.
static atomic_flag is_locked = ATOMIC_FLAG_INIT;
static struct {
    void *start;
    size_t size;
} blocks[MOST_BLOCKS];
static size_t block_count, countdown, largest;
static bool is_watching, has_failed;

// Not a mutex, which may itself allocate.
static void lock(void) {
    while (atomic_flag_test_and_set(&is_locked)) sched_yield();
}

static void unlock(void) {
    atomic_flag_clear(&is_locked);
}

static bool fails_now(size_t size) {
    lock();
    if (size > largest) largest = size;
    const bool fails = countdown && --countdown == 0;
    has_failed |= fails;
    unlock();
    if (fails) errno = ENOMEM;
    return fails;
}

static void *remember(void *block, size_t size) {
    lock();
    if (block_count == MOST_BLOCKS) abort();
    if (block && is_watching) {
        blocks[block_count].start = block;
        blocks[block_count++].size = size;
    }
    unlock();
    return block;
}

/// Returns whether the block was known.
static bool forget(const void *block) {
    lock();
    size_t after = block ? block_count : 0;
    while (after && blocks[after - 1].start != block) after--;
    if (after) blocks[after - 1] = blocks[--block_count];
    unlock();
    return after;
}

// The linker's --wrap fixes these names.
#define WRAP(type, name, parameters) \
    type __real_##name parameters; \
    type __wrap_##name parameters

WRAP(void *, malloc, (size_t size)) {
    return fails_now(size) ? NULL : remember(__real_malloc(size), size);
}

WRAP(void *, calloc, (size_t count, size_t size)) {
    return fails_now(count * size) ? NULL : remember(__real_calloc(count, size), count * size);
}

WRAP(void *, bk_native_allocate, (size_t alignment, size_t size, size_t used)) {
    return fails_now(size) ? NULL
                           : remember(__real_bk_native_allocate(alignment, size, used), size);
}

WRAP(void, bk_native_free, (void *block)) {
    forget(block);
    __real_bk_native_free(block);
}

WRAP(void *, realloc, (void *block, size_t size)) {
    if (fails_now(size)) return NULL;
    const bool counts = forget(block) || !block;
    void *moved = __real_realloc(block, size);
    return counts ? remember(moved, size) : moved;
}

WRAP(void, free, (void *block)) {
    forget(block);
    __real_free(block);
}

WRAP(char *, strdup, (const char *text)) {
    return fails_now(0) ? NULL : remember(__real_strdup(text), strlen(text) + 1);
}

WRAP(bk_listing *, bk_listing_open, (const char *path)) {
    return fails_now(0) ? NULL : __real_bk_listing_open(path);
}

void fail_allocation_after(size_t spared) {
    lock();
    is_watching = true;
    has_failed = false;
    countdown = spared + 1;
    unlock();
}

bool stop_failing(void) {
    lock();
    countdown = 0;
    const bool happened = has_failed;
    unlock();
    return happened;
}

size_t live_allocations(void) {
    lock();
    const size_t count = block_count;
    unlock();
    return count;
}

size_t largest_allocation(void) {
    lock();
    const size_t size = largest;
    unlock();
    return size;
}

size_t live_bytes(void) {
    lock();
    size_t bytes = 0;
    for (size_t i = 0; i < block_count; i++) bytes += blocks[i].size;
    unlock();
    return bytes;
}

static int open_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS_WATCHED; descriptor++)
        count += bk_examine_open(descriptor, &(bk_file_status){0});
    return count;
}

size_t fail_each_allocation(allocating_job *job, void *subject) {
    const int descriptors = open_descriptors();
    for (size_t spared = 0;; spared++) {
        const size_t before = live_allocations();
        bk_error error = {0};
        fail_allocation_after(spared);
        const bk_status status = job(subject, &error);
        const bool failed = stop_failing();
        REQUIRE(live_allocations() == before, "a leak after allocation %zu", spared);
        REQUIRE(open_descriptors() == descriptors, "an open file after allocation %zu", spared);
        REQUIRE(status == (failed ? BK_ERROR_MEMORY : BK_OK), "allocation %zu: status %d, \"%s\"",
                spared, status, error.message);
        if (!failed) return spared;
        REQUIRE(error.status == status && *error.message, "allocation %zu has no message", spared);
    }
}
