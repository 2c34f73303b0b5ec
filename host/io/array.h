/// An array that grows with what a file really holds, never with what its header claims.
#ifndef BUCKRAM_IO_ARRAY_H
#define BUCKRAM_IO_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Starts zeroed. The owner frees `data`.
typedef struct bk_io_array {
    void *data;
    size_t count, capacity;
} bk_io_array;

/// Makes room for `extra` more items. False, with the array unchanged, if memory runs out.
bool bk_io_array_reserve(bk_io_array *array, size_t extra, size_t item_size);

/// Copies `count` items to the end. False, with the array unchanged, if memory runs out.
bool bk_io_array_append(bk_io_array *array, const void *items, size_t count, size_t item_size);

/// The same for an array of `width` uint32_t an item, each of which grows by `shift`.
bool bk_io_array_append_shifted(bk_io_array *to, const bk_io_array *from, size_t width,
                                uint32_t shift);

#endif
