/// Arrays that are freed together, and arrays that grow.
#ifndef BK_SIM_PHYSICS_MEMORY_H
#define BK_SIM_PHYSICS_MEMORY_H

#include "host/base/error.h"

#include <stdbool.h>

typedef struct {
    union bk_arena_block *last;
    bool has_failed; ///< Sticky, so that one check serves a run of allocations.
} bk_arena;

/// Zeroed memory, or NULL.
void *bk_arena_take(bk_arena *arena, size_t count, size_t size);
void bk_arena_free(bk_arena *arena);

#define BK_TAKE(arena, pointer, count) ((pointer) = bk_arena_take(arena, count, sizeof *(pointer)))

/// Returns `items`, or a copy with room for `count`. On failure `*capacity` stays too small.
void *bk_with_room(void *items, size_t *capacity, size_t count, size_t size);

/// For a struct with `items` and `capacity`. False if memory ran out, which leaves it as it was.
#define BK_MAKE_ROOM(list, wanted) \
    ((list)->items = \
         bk_with_room((list)->items, &(list)->capacity, wanted, sizeof *(list)->items), \
     (list)->capacity >= (wanted))

#endif
