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

/// A bk_array whose items have a type. It starts zeroed, and its owner frees `items`.
#define BK_LIST(type) \
    union { \
        struct { \
            type *items; \
            size_t count, capacity; \
        }; \
        bk_array array; \
    }

/// Room for `total` items, and some to spare so that a steady simulation stops allocating. Both
/// give false if memory ran out, which leaves the list as it was.
#define BK_MAKE_ROOM(list, total) \
    ((total) <= (list)->capacity || \
     bk_array_reserve(&(list)->array, (total) + (total) / 2 + 64 - (list)->count, \
                      sizeof *(list)->items))
#define BK_PUSH(list, item) \
    (BK_MAKE_ROOM(list, (list)->count + 1) && ((list)->items[(list)->count++] = (item), true))

#endif
