#include "memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct block {
    struct block *next;
    max_align_t bytes[];
} block;

// Each test runs in a process of its own.
static block *blocks;

void *test_allocate(size_t count, size_t size) {
    block *made = calloc(1, sizeof *made + count * size);
    if (!made) abort();
    made->next = blocks;
    blocks = made;
    return made->bytes;
}

void *test_copy(const void *data, size_t count, size_t size) {
    void *copy = test_allocate(count, size);
    if (count) memcpy(copy, data, count * size);
    return copy;
}

void test_free_all(void) {
    while (blocks) {
        block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}
