// The caller's rays. One walk mostly waits for memory and for mispredicted branches, so a CPU
// thread keeps a stream of rays in flight, as a GPU does by itself. In each round every ray takes
// one step, and steps of one kind run together.
#ifndef BK_KERNELS_QUERY_NEAREST_RAY_STREAM_H
#define BK_KERNELS_QUERY_NEAREST_RAY_STREAM_H

#include "batches.h"

#define BK_ARGS_trace_rays(ARRAY, VALUE) \
    BK_ANSWER_ARGS(ARRAY, VALUE) ARRAY(const bk_vec, directions) \
    VALUE(double, least)

#if BK_LANES == 1

BK_RANGE_KERNEL(trace_rays) {
    const bk_still_mesh mesh = BK_STILL_MESH_OF(a);
    for (uint32_t i = begin; i < end; i++) {
        const uint32_t row = a->order[i];
        bk_nearest_hit best = bk_nothing_within(a->limit);
        bk_find_first_hit(&mesh, a->points[row], a->directions[row], a->least, &best);
        a->answers[row] = bk_answer_of(a->primitives, a->paths, best);
    }
}

#else

enum { BK_RAYS_IN_FLIGHT = 48 };

/// Lists have room for one more, so that they can be appended to without a branch.
typedef bk_tracer *bk_tracer_list[BK_RAYS_IN_FLIGHT + 1];

/// Whether the three areas have both signs. Rounding keeps the order of two products, so an area
/// that is not zero has its exact sign.
BK_INLINE bool bk_surely_misses(const bk_still_mesh *mesh, const bk_tracer *t) {
    const bk_vec a = bk_shear_corner(mesh, &t->ray, t->place, 0),
                 b = bk_shear_corner(mesh, &t->ray, t->place, 1),
                 c = bk_shear_corner(mesh, &t->ray, t->place, 2);
    const double p = a.x * b.y - a.y * b.x, q = b.x * c.y - b.y * c.x, r = c.x * a.y - c.y * a.x;
    return bk_min(-bk_min(bk_min(p, q), r), bk_max(bk_max(p, q), r)) > 0;
}

/// Only the boxes at the start of the step are read.
BK_INLINE void bk_prefetch_node(const bk_node *node) {
    for (int k = 0; k < 3; k += 2) {
        bk_prefetch(node->low[k]);
        bk_prefetch(node->high[k]);
    }
    bk_prefetch(&node->active_slots);
}

/// Removes the nearest slot of the top node, and returns its place. Unlike bk_next_place it
/// takes no branch, but takes long: that pays only among other rays.
BK_INLINE uint32_t bk_pop_place(bk_walk *walk) {
    const uint32_t top = walk->depth - 1, slots = walk->slots[top];
    const float *bounds = walk->bounds[top];
    const bk_row zero = {0};
    bk_row least = bk_row_select(slots, bk_load_row(bounds), INFINITY - zero);
    for (int slot = BK_ROW_LANES; slot < 8; slot += BK_ROW_LANES)
        least = bk_row_min(bk_row_select(slots >> slot, bk_load_row(bounds + slot), least), least);
    least = bk_row_least(least);
    uint32_t nearest = 0;
    for (int slot = 0; slot < 8; slot += BK_ROW_LANES)
        nearest |= bk_row_bits(bk_not(bk_load_row(bounds + slot) > least)) << slot;
    const uint32_t slot = bk_lowest_bit(nearest & slots);
    walk->slots[top] = slots ^ 1u << slot;
    walk->depth = top + ((slots & (slots - 1)) != 0);
    return walk->first_places[top] + slot;
}

BK_INLINE uint32_t bk_slots_within(const float *bounds, float limit) {
    uint32_t slots = 0;
    for (int slot = 0; slot < 8; slot += BK_ROW_LANES)
        slots |= bk_row_bits(bk_load_row(bounds + slot) <= limit) << slot;
    return slots;
}

/// Drops all slots beyond `limit`, so that no later step needs to look at it.
BK_INLINE void bk_prune_walk(bk_walk *walk, float limit) {
    uint32_t kept = 1;
    for (uint32_t k = 1; k < walk->depth; k++) {
        walk->slots[kept] = walk->slots[k] & bk_slots_within(walk->bounds[k], limit);
        walk->first_places[kept] = walk->first_places[k];
        for (int slot = 0; slot < 8; slot += BK_ROW_LANES)
            bk_store_row(walk->bounds[kept] + slot, bk_load_row(walk->bounds[k] + slot));
        kept += walk->slots[kept] != 0;
    }
    walk->depth = kept;
}

/// Most faces are missed, so those that may be hit are listed first.
BK_INLINE void bk_try_faces(const bk_still_mesh *mesh, const bk_primitive *primitives,
                            bk_tracer *const *tracers, size_t count) {
    bk_tracer_list doubtful;
    size_t doubts = 0;
    for (size_t k = 0; k < count; k++) {
        doubtful[doubts] = tracers[k];
        doubts += !bk_surely_misses(mesh, tracers[k]);
    }
    for (size_t k = 0; k < doubts; k++) {
        // For the answer.
        bk_prefetch(primitives + bk_primitive_at(mesh, doubtful[k]->place));
        bk_try_face(doubtful[k], mesh);
    }
    for (size_t k = 0; k < doubts; k++) bk_prune_walk(&doubtful[k]->walk, doubtful[k]->last);
}

BK_RANGE_KERNEL(trace_rays) {
    const bk_still_mesh mesh = BK_STILL_MESH_OF(a);
    bk_tracer tracers[BK_RAYS_IN_FLIGHT];
    bk_tracer_list flying, at_node, at_face, idle;
    size_t flying_count = 0, idle_count = BK_RAYS_IN_FLIGHT;
    for (size_t k = 0; k < idle_count; k++) idle[k] = tracers + k;
    while (begin < end || flying_count > 0) {
        for (size_t k = 0; k < idle_count && begin < end; k++, begin++) {
            const uint32_t row = a->order[begin];
            bk_start_tracer(idle[k], &mesh, a->points[row], a->directions[row], a->least,
                            bk_nothing_within(a->limit));
            idle[k]->row = row;
            flying[flying_count++] = idle[k];
        }

        size_t node_count = 0, face_count = 0;
        idle_count = 0;
        for (size_t k = 0; k < flying_count; k++) {
            bk_tracer *t = flying[k];
            t->place = bk_may_step(&t->walk, &mesh) ? bk_pop_place(&t->walk) : BK_NONE;
            at_node[node_count] = at_face[face_count] = idle[idle_count] = t;
            node_count += t->place < BK_IN_LEAF;
            face_count += t->place - BK_IN_LEAF < BK_NONE - BK_IN_LEAF;
            idle_count += t->place == BK_NONE;
        }

        // Each fetch is some loops ahead of its use.
        flying_count = 0;
        for (size_t k = 0; k < node_count; k++) bk_prefetch_node(mesh.nodes + at_node[k]->place);
        for (size_t k = 0; k < face_count; k++) {
            flying[flying_count++] = at_face[k];
            for (int c = 0; c < 3; c++) bk_prefetch(bk_path_at(&mesh, at_face[k]->place, c));
        }
        for (size_t k = 0; k < idle_count; k++)
            a->answers[idle[k]->row] = bk_answer_of(a->primitives, a->paths, idle[k]->best);
        for (size_t k = 0; k < node_count; k++) {
            bk_tracer *t = flying[flying_count++] = at_node[k];
            float entries[8];
            const uint32_t slots =
                bk_slots_along(&mesh, t->place, &t->ray, t->first, t->last, entries);
            bk_push_slots(&t->walk, mesh.nodes + t->place, slots, entries);
        }
        bk_try_faces(&mesh, a->primitives, at_face, face_count);
    }
}

#endif

#endif
