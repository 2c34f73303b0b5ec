/// A body's vertices, edges and faces, each with its neighbours of the same kind.
#ifndef BK_SIM_METHODS_PRIMITIVES_H
#define BK_SIM_METHODS_PRIMITIVES_H

#include "host/sim/physics/world.h"

typedef enum { BK_POINTS, BK_SEGMENTS, BK_FACES, BK_PRIMITIVE_SETS } bk_primitive_set_kind;

typedef struct {
    uint32_t count, width; ///< The second is the corners of each: 1, 2 or 3.
    uint32_t (*corners)[3];
    double *sizes;                   ///< The longest edge at or of each one, at frame 0.
    uint32_t *object_starts;         ///< They are in the order of their objects.
    uint32_t *objects, object_count; ///< Those that have any.
    bk_adjacency neighbours;
} bk_primitive_set;

/// The world's arena owns the arrays. Returns false if memory ran out.
bool bk_primitive_sets_build(bk_primitive_set sets[BK_PRIMITIVE_SETS], bk_world *world);

#endif
