#include "allocations.h"

#include "require.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>

enum { MOST_BLOCKS = 1 << 16, DESCRIPTORS_WATCHED = 64 };

// Each test runs in a process of its own.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *blocks[MOST_BLOCKS];
static size_t block_count, countdown, largest;
static bool is_watching, has_failed;

static bool fails_now(size_t size) {
    pthread_mutex_lock(&lock);
    if (size > largest) largest = size;
    const bool fails = countdown && --countdown == 0;
    has_failed |= fails;
    pthread_mutex_unlock(&lock);
    if (fails) errno = ENOMEM;
    return fails;
}

static void *remember(void *block) {
    pthread_mutex_lock(&lock);
    if (block_count == MOST_BLOCKS) abort();
    if (block && is_watching) blocks[block_count++] = block;
    pthread_mutex_unlock(&lock);
    return block;
}

/// Returns whether the block was known.
static bool forget(const void *block) {
    pthread_mutex_lock(&lock);
    size_t after = block ? block_count : 0;
    while (after && blocks[after - 1] != block) after--;
    if (after) blocks[after - 1] = blocks[--block_count];
    pthread_mutex_unlock(&lock);
    return after;
}

// The linker's --wrap fixes these names.
#define WRAP(type, name, parameters) \
    type __real_##name parameters; \
    type __wrap_##name parameters

WRAP(void *, malloc, (size_t size)) {
    return fails_now(size) ? NULL : remember(__real_malloc(size));
}

WRAP(void *, calloc, (size_t count, size_t size)) {
    return fails_now(count * size) ? NULL : remember(__real_calloc(count, size));
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size)) {
    return fails_now(size) ? NULL : remember(__real_aligned_alloc(alignment, size));
}

WRAP(void *, realloc, (void *block, size_t size)) {
    if (fails_now(size)) return NULL;
    const bool counts = forget(block) || !block;
    void *moved = __real_realloc(block, size);
    return counts ? remember(moved) : moved;
}

WRAP(void, free, (void *block)) {
    forget(block);
    __real_free(block);
}

WRAP(char *, strdup, (const char *text)) {
    return fails_now(0) ? NULL : remember(__real_strdup(text));
}

WRAP(char *, strndup, (const char *text, size_t most)) {
    return fails_now(0) ? NULL : remember(__real_strndup(text, most));
}

WRAP(char *, realpath, (const char *path, char *room)) {
    if (room) return __real_realpath(path, room);
    return fails_now(0) ? NULL : remember(__real_realpath(path, NULL));
}

WRAP(DIR *, opendir, (const char *path)) {
    return fails_now(0) ? NULL : __real_opendir(path);
}

void fail_allocation_after(size_t spared) {
    pthread_mutex_lock(&lock);
    is_watching = true;
    has_failed = false;
    countdown = spared + 1;
    pthread_mutex_unlock(&lock);
}

bool stop_failing(void) {
    pthread_mutex_lock(&lock);
    countdown = 0;
    const bool happened = has_failed;
    pthread_mutex_unlock(&lock);
    return happened;
}

size_t live_allocations(void) {
    pthread_mutex_lock(&lock);
    const size_t count = block_count;
    pthread_mutex_unlock(&lock);
    return count;
}

size_t largest_allocation(void) {
    pthread_mutex_lock(&lock);
    const size_t size = largest;
    pthread_mutex_unlock(&lock);
    return size;
}

size_t live_bytes(void) {
    pthread_mutex_lock(&lock);
    size_t bytes = 0;
    for (size_t i = 0; i < block_count; i++) bytes += malloc_usable_size(blocks[i]);
    pthread_mutex_unlock(&lock);
    return bytes;
}

static int open_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS_WATCHED; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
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
