/// Arrays that are freed together, and arrays that grow.
#ifndef BK_SIM_PHYSICS_MEMORY_H
#define BK_SIM_PHYSICS_MEMORY_H

#include "host/base/adjacency.h"
#include "host/base/array.h"

typedef struct {
    bk_array blocks; ///< Pointers.
    bool has_failed; ///< Sticky, so that one check serves a run of allocations.
} bk_arena;

/// Zeroed memory, or NULL.
void *bk_arena_take(bk_arena *arena, size_t count, size_t size);
void bk_arena_free(bk_arena *arena);

#define BK_TAKE(arena, pointer, count) ((pointer) = bk_arena_take(arena, count, sizeof *(pointer)))

/// bk_adjacency_of, owned by the arena. The limits on a scene keep its links below 2^32.
bk_adjacency bk_arena_adjacency(bk_arena *arena, const void *source, size_t nodes,
                                void (*add_links)(const void *source, bk_adjacency *graph));

/// A bk_array whose items have a type. It starts zeroed, and its owner frees `items`.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define BK_LIST(type) \
    union { \
        struct { \
            type *items; \
            size_t count, capacity; \
        }; \
        bk_array array; \
    }
// NOLINTEND(bugprone-macro-parentheses)

/// Room for `total` items, and some to spare so that a steady simulation stops allocating. Both
/// give false if memory ran out, which leaves the list as it was.
#define BK_MAKE_ROOM(list, total) \
    ((total) <= (list)->capacity || \
     bk_array_reserve(&(list)->array, (total) + (total) / 2 + 64 - (list)->count, \
                      sizeof *(list)->items))
#define BK_PUSH(list, item) \
    (BK_MAKE_ROOM(list, (list)->count + 1) && ((list)->items[(list)->count++] = (item), true))

#endif
