// Rays against faces and boxes. As in Woop, Benthin and Wald's watertight test, corners are sheared
// into the plane across the ray. That rounds each vertex alike for all its faces, and the signs
// within the plane are exact, so faces that share an edge leave no gap there.
#ifndef BK_KERNELS_QUERY_NEAREST_RAY_H
#define BK_KERNELS_QUERY_NEAREST_RAY_H

#include "walk.h"

/// A node's high sides lie so many floats after its low ones.
#define BK_HIGH_SIDES 48u

/// Its parameter counts lengths of `direction`, in filter units, from `skipped` on.
typedef struct {
    bk_vec origin, rolled_origin;
    bk_vec direction; ///< Rolled, and scaled so that z is from 1/2 to 1 in size.
    double scale;     ///< Brings the mesh, seen from the origin, within 2.
    double length;    ///< Of the direction.
    double skipped;   ///< Where the ray is level with the mesh: floats then serve from any range.
    float entry[3], exit[3]; ///< That point, pushed either way so that boxes seem larger.
    float inverse[3];
    uint32_t front[3], back[3]; ///< Where a node has the sides that face it or not, in floats.
    uint32_t axes[3];           ///< Rolled, so that the direction's longest is the last.
    bool is_too_far;            ///< From so far away that boxes tell nothing.
} bk_ray;

/// Brings an axis to the place of z, and keeps the handedness.
BK_INLINE bk_vec bk_roll(bk_vec v, int axis) {
    return axis == 2 ? v : axis == 0 ? bk_vec_of(v.y, v.z, v.x) : bk_vec_of(v.z, v.x, v.y);
}

/// The same for a ray's axis, without a branch.
BK_INLINE bk_vec bk_roll_like(const bk_ray *ray, bk_vec v) {
    const double x[3] = {v.x, v.y, v.z};
    return bk_vec_of(x[ray->axes[0]], x[ray->axes[1]], x[ray->axes[2]]);
}

BK_INLINE bk_ray bk_ray_of(const bk_still_mesh *mesh, bk_vec origin, bk_vec direction) {
    const bk_units units = mesh->forest.units;
    const double largest = bk_vec_largest(direction);
    const uint32_t axis = (uint32_t)(fabs(direction.x) != largest)
                          << (fabs(direction.y) != largest);
    bk_ray ray;
    for (uint32_t k = 0; k < 3; k++) ray.axes[k] = (axis + 1 + k) % 3;
    // Twice, since one power of two cannot lift a denormal.
    direction = bk_vec_scale(direction, bk_unit_scale(largest));
    direction = bk_vec_scale(direction, bk_unit_scale(bk_vec_largest(direction)));
    ray.origin = origin;
    ray.rolled_origin = bk_roll_like(&ray, origin);
    ray.direction = bk_roll_like(&ray, direction);
    ray.length = bk_vec_length(direction);
    ray.scale = bk_unit_scale(
        bk_max(bk_vec_largest(bk_vec_sub(origin, units.origin)), BK_MESH_RANGE / units.scale));

    // A ray that meets the mesh is now within 2^18 of zero, where six roundings add up to 2^-4.
    const bk_vec far = bk_in_filter_units(mesh, origin);
    const double pad = 0x1p-3 + bk_vec_largest(far) * 0x1p-46;
    ray.is_too_far = !(pad < BK_MESH_RANGE);
    ray.skipped = ray.is_too_far ? 0 : -bk_roll_like(&ray, far).z / ray.direction.z;
    const bk_vec level = bk_vec_step(far, direction, ray.skipped);
    const double at[3] = {level.x, level.y, level.z},
                 along[3] = {direction.x, direction.y, direction.z};
    for (uint32_t k = 0; k < 3; k++) {
        const uint32_t falls = (uint32_t)(bk_double_bits(along[k]) >> 63);
        ray.front[k] = 8 * k + BK_HIGH_SIDES * falls;
        ray.back[k] = 8 * k + BK_HIGH_SIDES * (1 - falls);
        const double sense = copysign(1.0, along[k]);
        const double centre = ray.is_too_far ? 0 : at[k], push = ray.is_too_far ? 0x1p20 : pad;
        ray.entry[k] = bk_clamped_float(centre + sense * push);
        ray.exit[k] = bk_clamped_float(centre - sense * push);
        ray.inverse[k] = (float)(sense / bk_max(fabs(along[k]), 0x1p-60));
    }
    return ray;
}

/// The parameter at a distance, which may be infinite. The boxes' padding covers its rounding.
BK_INLINE float bk_parameter_at(const bk_still_mesh *mesh, const bk_ray *ray, double distance) {
    if (ray->is_too_far) return 0;
    return bk_clamped_float(distance * mesh->forest.units.scale / ray->length - ray->skipped);
}

/// Writes where the ray enters each slot, and returns those that it meets from `first` to `last`.
BK_INLINE uint32_t bk_slots_on_ray(BK_GLOBAL const bk_node *node, const bk_ray *ray, float first,
                                   float last, float *entries) {
    BK_GLOBAL const float *sides = (BK_GLOBAL const float *)node;
    const bk_row zero = {0};
    uint32_t slots = 0;
    for (int slot = 0; slot < 8; slot += BK_ROW_LANES) {
        bk_row enters = first - zero, leaves = last - zero;
        for (int k = 0; k < 3; k++) {
            const bk_row front = bk_load_row(sides + ray->front[k] + slot),
                         back = bk_load_row(sides + ray->back[k] + slot);
            enters = bk_row_max((front - ray->entry[k]) * ray->inverse[k], enters);
            leaves = bk_row_min((back - ray->exit[k]) * ray->inverse[k], leaves);
        }
        bk_store_row(entries + slot, enters);
        slots |= bk_row_bits(enters <= leaves) << slot;
    }
    return slots;
}

/// Those of the `slots`, all fans, whose axes the ray's whole line passes by more than their width.
BK_FUNCTION uint32_t bk_fans_off_ray(const bk_still_mesh *mesh, uint32_t node, uint32_t slots,
                                     const bk_ray *ray) {
    const bk_vec origin = bk_in_filter_units(mesh, ray->origin);
    if (!(bk_vec_largest(origin) < 0x1p30)) return 0;
    for (uint32_t left = slots; left; left &= left - 1) {
        const uint32_t slot = bk_lowest_bit(left);
        BK_GLOBAL const bk_fan *fan = mesh->fans + mesh->nodes[node].first_child + slot;
        bk_vec across[2];
        double radius = 0;
        for (int end = 0; end < 2; end++) {
            BK_GLOBAL const bk_box *box = end ? &fan->rim : &fan->base;
            const bk_vec middle = bk_middle_of(box), low = {box->low[0], box->low[1], box->low[2]};
            radius = bk_max(radius, bk_vec_length(bk_vec_sub(middle, low)) + 0x1p-3);
            across[end] =
                bk_vec_cross(bk_roll_like(ray, bk_vec_sub(middle, origin)), ray->direction);
        }
        if (bk_distance_to_side(across[0], bk_vec_sub(across[1], across[0])) <=
            radius * ray->length)
            slots ^= 1u << slot;
    }
    return slots;
}

/// bk_slots_on_ray, without the fans that the ray passes by.
BK_INLINE uint32_t bk_slots_along(const bk_still_mesh *mesh, uint32_t node, const bk_ray *ray,
                                  float first, float last, float *entries) {
    const uint32_t slots = bk_slots_on_ray(mesh->nodes + node, ray, first, last, entries);
    const uint32_t fans = bk_fan_slots(mesh, node, slots);
    return fans ? slots ^ bk_fans_off_ray(mesh, node, fans, ray) : slots;
}

/// Adds the slots of a node that the ray may meet from `first` to `last`.
BK_INLINE void bk_descend_along(bk_walk *walk, const bk_still_mesh *mesh, uint32_t node,
                                const bk_ray *ray, float first, float last) {
    float entries[8];
    bk_descend(walk, mesh, node, bk_slots_along(mesh, node, ray, first, last, entries), entries);
}

/// What rounding took from `product`, by Dekker's splitting.
BK_INLINE double bk_product_error(double a, double b, double product) {
    const double big_a = a * 0x1.0000002p27, big_b = b * 0x1.0000002p27;
    const double high_a = big_a - (big_a - a), high_b = big_b - (big_b - b);
    const double low_a = a - high_a, low_b = b - high_b;
    return high_a * high_b - product + high_a * low_b + low_a * high_b + low_a * low_b;
}

/// The z of a x b, with the exact sign and nearly all digits: Kahan's method where they cancel.
BK_INLINE double bk_area_between(bk_vec a, bk_vec b) {
    const double p = a.x * b.y, q = a.y * b.x;
    if (fabs(p - q) > fabs(p) * 0x1p-6) return p - q;
    return p - q + bk_product_error(a.x, b.y, p) - bk_product_error(a.y, b.x, q);
}

/// A face as a ray sees it, which runs along z through zero.
typedef struct {
    bk_vec corners[3];
    double areas[3]; ///< Between the ray and the side opposite each corner.
} bk_sheared_face;

BK_INLINE bk_vec bk_shear_corner(const bk_still_mesh *mesh, const bk_ray *ray, uint32_t place,
                                 int corner) {
    BK_GLOBAL const double *x = (BK_GLOBAL const double *)bk_path_at(mesh, place, corner);
    const bk_vec rolled = {x[ray->axes[0]], x[ray->axes[1]], x[ray->axes[2]]}, d = ray->direction;
    const bk_vec v = bk_vec_scale(bk_vec_sub(rolled, ray->rolled_origin), ray->scale);
    return bk_vec_of(v.x * d.z - d.x * v.z, v.y * d.z - d.y * v.z, v.z);
}

BK_INLINE bk_sheared_face bk_shear_face(const bk_still_mesh *mesh, const bk_ray *ray,
                                        uint32_t place) {
    bk_sheared_face face;
    for (int c = 0; c < 3; c++) face.corners[c] = bk_shear_corner(mesh, ray, place, c);
    face.areas[0] = bk_area_between(face.corners[1], face.corners[2]);
    face.areas[1] = bk_area_between(face.corners[2], face.corners[0]);
    face.areas[2] = bk_area_between(face.corners[0], face.corners[1]);
    return face;
}

/// Returns false if the ray misses. On a side, the depth comes from its two ends alone, so that all
/// faces around it tie exactly.
BK_INLINE bool bk_pierce(const bk_sheared_face *face, double *weights, double *depth) {
    const double *areas = face->areas;
    const bool has_positive = (areas[0] > 0) | (areas[1] > 0) | (areas[2] > 0),
               has_negative = (areas[0] < 0) | (areas[1] < 0) | (areas[2] < 0);
    if (has_positive == has_negative) return false;
    for (int c = 0; c < 3; c++) weights[c] = fabs(areas[c]);
    for (int c = 0; c < 3; c++) {
        const int next = (c + 1) % 3, last = (c + 2) % 3;
        if (areas[c] != 0 || areas[next] == 0 || areas[last] == 0) continue;
        weights[next] = fabs(face->corners[last].x) + fabs(face->corners[last].y);
        weights[last] = fabs(face->corners[next].x) + fabs(face->corners[next].y);
    }
    const double sum = weights[0] + weights[1] + weights[2];
    *depth = 0;
    for (int c = 0; c < 3; c++) {
        weights[c] /= sum;
        *depth += weights[c] * face->corners[c].z;
    }
    return true;
}

/// A ray's search for its first hit that is no nearer than `least`.
typedef struct {
    bk_ray ray;
    bk_nearest_hit best;
    double least;
    float first, last; ///< The parameters at `least` and at the best distance.
    uint32_t place;
    uint32_t row; ///< Of the answer.
    bk_walk walk;
} bk_tracer;

BK_INLINE void bk_start_tracer(bk_tracer *t, const bk_still_mesh *mesh, bk_vec origin,
                               bk_vec direction, double least, bk_nearest_hit best) {
    t->ray = bk_ray_of(mesh, origin, direction);
    t->best = best;
    t->least = least;
    t->first = bk_parameter_at(mesh, &t->ray, least);
    t->last = bk_parameter_at(mesh, &t->ray, best.distance);
    bk_walk_from(&t->walk, mesh->forest.face_root);
}

BK_INLINE void bk_try_face(bk_tracer *t, const bk_still_mesh *mesh) {
    const bk_ray *ray = &t->ray;
    const bk_sheared_face face = bk_shear_face(mesh, ray, t->place);
    double weights[3], depth;
    if (!bk_pierce(&face, weights, &depth)) return;
    // Adding zero turns -0 into 0.
    const bk_nearest_hit found = {depth / ray->direction.z * ray->length / ray->scale + 0,
                                  weights[1], weights[2], bk_primitive_at(mesh, t->place)};
    if (found.distance < t->least || !bk_improves(&t->best, found.distance, found.primitive))
        return;
    t->best = found;
    t->last = bk_parameter_at(mesh, ray, found.distance);
}

/// Improves `best` with the hits that are no nearer than `least`.
BK_FUNCTION void bk_find_first_hit(const bk_still_mesh *mesh, bk_vec origin, bk_vec direction,
                                   double least, bk_nearest_hit *best) {
    bk_tracer t;
    bk_start_tracer(&t, mesh, origin, direction, least, *best);
    while ((t.place = bk_next_place(&t.walk, mesh, t.last)) != BK_NONE)
        if (t.place & BK_IN_LEAF) bk_try_face(&t, mesh);
        else bk_descend_along(&t.walk, mesh, t.place, &t.ray, t.first, t.last);
    *best = t.best;
}

#endif
