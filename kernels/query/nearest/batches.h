// Kernels whose items are the caller's points or rays.
#ifndef BK_KERNELS_QUERY_NEAREST_BATCHES_H
#define BK_KERNELS_QUERY_NEAREST_BATCHES_H

#include "../../detect/build.h"
#include "inside.h"
#include "nearest_primitive.h"

/// Leaves active just the vertices of one object, or all for BK_NONE.
#define BK_ARGS_select_object(ARRAY, VALUE) \
    ARRAY(const uint32_t, objects) \
    ARRAY(uint32_t, states) \
    VALUE(uint32_t, object)
BK_KERNEL(select_object) {
    const bool is_chosen = a->object == BK_NONE || a->objects[i] == a->object;
    a->states[i] = is_chosen ? a->states[i] | BK_IS_ACTIVE : a->states[i] & ~(uint32_t)BK_IS_ACTIVE;
}

#define BK_ORDER_BITS 7

/// Items that follow each other on the Morton curve visit much the same nodes.
#define BK_ARGS_order_points(ARRAY, VALUE) \
    ARRAY(const bk_vec, points) \
    ARRAY(uint64_t, keys) \
    ARRAY(uint32_t, order) \
    VALUE(bk_vec, low) \
    VALUE(double, cells_per_unit)
BK_KERNEL(order_points) {
    const bk_vec place = bk_vec_scale(bk_vec_sub(a->points[i], a->low), a->cells_per_unit);
    const double cells[3] = {place.x, place.y, place.z};
    uint64_t key = 0;
    for (int k = 0; k < 3; k++)
        key |= bk_spread_bits((uint32_t)bk_min(bk_max(cells[k], 0), (1 << BK_ORDER_BITS) - 1)) << k;
    a->keys[i] = key;
    a->order[i] = i;
}

typedef struct {
    double distance, weights[3];
    bk_vec point;
    bk_primitive primitive;
} bk_answer;

BK_INLINE bk_answer bk_answer_of(BK_GLOBAL const bk_primitive *primitives,
                                 BK_GLOBAL const bk_path *paths, bk_nearest_hit find) {
    bk_answer answer = {INFINITY, {0, 0, 0}, {0, 0, 0}, {{BK_NONE, BK_NONE, BK_NONE}, BK_NONE}};
    if (find.primitive == BK_NONE) return answer;
    answer.primitive = primitives[find.primitive];
    const uint32_t *v = answer.primitive.corner;
    answer.distance = find.distance;
    answer.weights[0] = bk_max(1 - find.s - find.r, 0);
    answer.weights[1] = find.s + 0;
    answer.weights[2] = find.r + 0;
    answer.point =
        bk_point_between(paths[v[0]].start, paths[v[1]].start, paths[v[2]].start, find.s, find.r);
    return answer;
}

#define BK_ANSWER_ARGS(ARRAY, VALUE) \
    BK_STILL_MESH_ARGS(ARRAY, VALUE) ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_vec, points) \
    ARRAY(const uint32_t, order) \
    ARRAY(bk_answer, answers) \
    VALUE(double, limit)

/// `is_loose` flags the edges that belong to no face.
#define BK_ARGS_find_closest(ARRAY, VALUE) \
    BK_ANSWER_ARGS(ARRAY, VALUE) ARRAY(const uint8_t, is_loose) \
    VALUE(uint32_t, has_loose)
BK_KERNEL(find_closest) {
    const bk_still_mesh mesh = BK_STILL_MESH_OF(a);
    const uint32_t row = a->order[i];
    const bk_vec point = a->points[row];
    bk_nearest_hit best = bk_nothing_within(a->limit);
    bk_find_nearest(&mesh, point, point, false, 0, &best);
    if (a->has_loose) bk_find_nearest(&mesh, point, point, true, a->is_loose, &best);
    if (best.primitive >= a->forest.first_edge) {
        best.s = best.r;
        best.r = 0;
    }
    a->answers[row] = bk_answer_of(a->primitives, a->paths, best);
}

#define BK_ARGS_mark_inside(ARRAY, VALUE) \
    BK_SOLID_ARGS(ARRAY, VALUE) ARRAY(const bk_vec, points) \
    ARRAY(const uint32_t, order) \
    ARRAY(bk_answer, answers)
BK_KERNEL(mark_inside) {
    const bk_solid solid = BK_SOLID_OF(a);
    const uint32_t row = a->order[i];
    // A launch that gave up may have left a sign.
    const double distance = fabs(a->answers[row].distance);
    const bool is_inside = distance > 0 && bk_is_inside(&solid, a->points[row]);
    a->answers[row].distance = is_inside ? -distance : distance;
}

#endif
