/// An array that grows with what a file really holds, never with what its header claims.
#ifndef BK_BASE_ARRAY_H
#define BK_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Starts zeroed. The owner frees `data`.
typedef struct bk_array {
    void *data;
    size_t count, capacity;
} bk_array;

/// Makes room for `extra` more items. False, with the array unchanged, if memory runs out.
bool bk_array_reserve(bk_array *array, size_t extra, size_t item_size);

/// Copies `count` items to the end. False, with the array unchanged, if memory runs out.
bool bk_array_append(bk_array *array, const void *items, size_t count, size_t item_size);

/// The same for an array of `width` uint32_t an item, each of which grows by `shift`.
bool bk_array_append_shifted(bk_array *to, const bk_array *from, size_t width, uint32_t shift);

#endif
