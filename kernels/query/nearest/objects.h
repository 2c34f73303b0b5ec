// The least distance from other objects to the active one. Two meshes are closest at a vertex and a
// face or at two edges, unless an edge passes through a face.
#ifndef BK_KERNELS_QUERY_NEAREST_OBJECTS_H
#define BK_KERNELS_QUERY_NEAREST_OBJECTS_H

#include "nearest_primitive.h"
#include "ray.h"

/// An upper bound on a distance, in a word that grows as the bound shrinks. No bound gives 0.
BK_INLINE uint32_t bk_word_of_bound(double distance) {
    return ~(uint32_t)(bk_double_bits(distance) >> 32);
}

BK_INLINE double bk_bound_of_word(uint32_t word) {
    return bk_bits_double((uint64_t)~word << 32 | 0xffffffffu);
}

/// Item i is the primitive first + i * stride, a vertex or an edge. It asks if its object's word in
/// `bounds` is not 0. Items share their bounds as they go, so some finds depend on timing, but
/// never those at an object's least distance.
#define BK_ARGS_approach_object(ARRAY, VALUE) \
    BK_STILL_MESH_ARGS(ARRAY, VALUE) ARRAY(const bk_primitive, primitives) \
    ARRAY(const uint32_t, objects) \
    ARRAY(uint32_t, bounds) \
    ARRAY(bk_nearest_hit, finds) \
    VALUE(uint32_t, first) \
    VALUE(uint32_t, stride)
BK_KERNEL(approach_object) {
    const bk_still_mesh mesh = BK_STILL_MESH_OF(a);
    const bool edges = a->first >= a->forest.first_edge;
    const bk_primitive asker = a->primitives[a->first + i * a->stride];
    BK_GLOBAL uint32_t *bound = a->bounds + a->objects[asker.corner[0]];
    const uint32_t word = bk_atomic_load(bound);
    bk_nearest_hit best = bk_nothing_within(0);
    if (word != 0) {
        const bk_vec from = a->paths[asker.corner[0]].start, to = a->paths[asker.corner[1]].start;
        const bk_vec along = bk_vec_sub(to, from);
        const double scale = bk_unit_scale(bk_vec_largest(along));
        best.distance = bk_vec_length(bk_vec_scale(along, scale)) / scale;
        if (best.distance > 0) bk_find_first_hit(&mesh, from, along, 0, &best);
        best.distance = best.primitive == BK_NONE ? bk_bound_of_word(word) : 0;
        if (best.primitive == BK_NONE) bk_find_nearest(&mesh, from, to, edges, 0, &best);
    }
    if (best.primitive != BK_NONE) bk_atomic_max(bound, bk_word_of_bound(best.distance));
    a->finds[i] = best;
}

#endif
