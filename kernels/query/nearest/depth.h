// How a face of one object, once shifted, can get clear of the active object.
#ifndef BK_KERNELS_QUERY_NEAREST_DEPTH_H
#define BK_KERNELS_QUERY_NEAREST_DEPTH_H

#include "../../scene/points.h"
#include "inside.h"
#include "nearest_primitive.h"

/// Faces that lie flush neither cross nor show which solid is where. So each face has a sample, so
/// many margins within its own object.
#define BK_SAMPLE_INSET 4

typedef struct {
    bk_vec point;
    bk_primitive face;
} bk_face_sample;

BK_INLINE bk_vec bk_unit_normal(const bk_vec *x) {
    return bk_unit_or_zero(bk_vec_cross(bk_unit_or_zero(bk_vec_sub(x[1], x[0])),
                                        bk_unit_or_zero(bk_vec_sub(x[2], x[0]))));
}

/// Item i is a face of the active object. One with no inside behind it samples itself.
#define BK_ARGS_sample_interior(ARRAY, VALUE) \
    BK_SOLID_ARGS(ARRAY, VALUE) ARRAY(bk_face_sample, samples) \
    VALUE(uint32_t, first) \
    VALUE(double, margin)
BK_KERNEL(sample_interior) {
    const bk_solid solid = BK_SOLID_OF(a);
    BK_GLOBAL bk_face_sample *sample = a->samples + a->first + i;
    bk_vec x[3];
    for (int c = 0; c < 3; c++) x[c] = a->paths[sample->face.corner[c]].start;
    const bk_vec centre = bk_point_between(x[0], x[1], x[2], 1.0 / 3, 1.0 / 3),
                 inset = bk_vec_scale(bk_unit_normal(x), BK_SAMPLE_INSET * a->margin);
    sample->point = centre;
    for (int side = -1; side <= 1; side += 2)
        if (bk_is_inside(&solid, bk_vec_step(centre, inset, side))) {
            sample->point = bk_vec_step(centre, inset, side);
            break;
        }
}

/// A move that ends one overlap. Its length is negative where there is none.
typedef struct {
    double length;
    bk_vec normal;      ///< Of the plane in which the two then touch, towards the mover.
    uint32_t primitive; ///< The face that it leaves, or BK_NONE through an opening.
    uint32_t unused;
} bk_escape;

/// The move along the unit vector `way`, or the shortest if that is zero, after which triangle `p`
/// no longer crosses `q` by over `margin`. The axes are the facets' of their Minkowski difference.
BK_FUNCTION bk_escape bk_part_triangles(const bk_vec *p, const bk_vec *q, bk_vec way,
                                        double margin) {
    const bk_escape none = {-1, {0, 0, 0}, BK_NONE, 0};
    const bool is_free = bk_vec_largest(way) == 0;
    bk_escape least = {INFINITY, {0, 0, 0}, BK_NONE, 0};
    bk_vec sides[6];
    for (int c = 0; c < 3; c++) {
        sides[c] = bk_vec_sub(p[(c + 1) % 3], p[c]);
        sides[3 + c] = bk_vec_sub(q[(c + 1) % 3], q[c]);
    }
    for (int c = 0; c < 6; c++)
        sides[c] = bk_vec_scale(sides[c], bk_unit_scale(bk_vec_largest(sides[c])));
    for (int k = 0; k < 11; k++) {
        // The two normals, and then each side of one with each of the other.
        const int i = k < 2 ? 3 * k : k % 3, j = k < 2 ? i + 1 : 3 + (k - 2) / 3;
        const bk_vec axis = bk_unit_or_zero(bk_vec_cross(sides[i], sides[j]));
        if (bk_vec_largest(axis) == 0) continue;
        double own[3], other[3];
        for (int c = 0; c < 3; c++) {
            own[c] = bk_vec_dot(bk_vec_sub(p[c], p[0]), axis);
            other[c] = bk_vec_dot(bk_vec_sub(q[c], p[0]), axis);
        }
        const double forth = bk_max(bk_max(other[0], other[1]), other[2]) -
                             bk_min(bk_min(own[0], own[1]), own[2]),
                     back = bk_max(bk_max(own[0], own[1]), own[2]) -
                            bk_min(bk_min(other[0], other[1]), other[2]);
        if (bk_min(forth, back) <= margin) return none;
        const double rate = is_free ? (forth <= back ? 1 : -1) : bk_vec_dot(axis, way);
        const double length = rate == 0 ? INFINITY : (rate > 0 ? forth : -back) / rate;
        if (!(length < least.length)) continue;
        least.length = length;
        least.normal = bk_vec_scale(axis, rate > 0 ? 1 : -1);
    }
    return least.length < INFINITY ? least : none;
}

/// Improves `longest` with the faces that the triangle `x` crosses.
BK_FUNCTION void bk_escape_crossings(const bk_still_mesh *mesh, const bk_vec *x, bk_vec way,
                                     double margin, bk_escape *longest) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (int c = 0; c < 3; c++) {
        const bk_vec p = bk_in_filter_units(mesh, x[c]);
        const float at[3] = {bk_clamped_float(p.x), bk_clamped_float(p.y), bk_clamped_float(p.z)};
        for (int k = 0; k < 3; k++) {
            low[k] = BK_MIN(low[k], at[k]);
            high[k] = BK_MAX(high[k], at[k]);
        }
    }
    const float limit = bk_gap_limit(mesh, 0);
    bk_walk walk;
    bk_walk_from(&walk, mesh->forest.face_root);
    for (uint32_t place; (place = bk_next_place(&walk, mesh, limit)) != BK_NONE;) {
        if (!(place & BK_IN_LEAF)) {
            float gaps[8];
            const uint32_t slots = bk_slots_near(mesh->nodes + place, low, high, limit, gaps);
            bk_descend(&walk, mesh, place, slots, gaps);
            continue;
        }
        const bk_vec face[3] = {bk_corner_at(mesh, place, 0), bk_corner_at(mesh, place, 1),
                                bk_corner_at(mesh, place, 2)};
        bk_escape found = bk_part_triangles(x, face, way, margin);
        found.primitive = bk_primitive_at(mesh, place);
        if (found.length > longest->length ||
            (found.length > 0 && found.length == longest->length &&
             found.primitive < longest->primitive))
            *longest = found;
    }
}

/// The move that takes a point from inside to the surface. A ray that finds none leaves through an
/// opening, and goes on by `stride`.
BK_FUNCTION bk_escape bk_escape_solid(const bk_still_mesh *mesh,
                                      BK_GLOBAL const bk_primitive *primitives, bk_vec point,
                                      bk_vec way, double stride) {
    const bool is_free = bk_vec_largest(way) == 0;
    bk_nearest_hit hit = bk_nothing_within(INFINITY);
    if (is_free) bk_find_nearest(mesh, point, point, false, 0, &hit);
    else bk_find_first_hit(mesh, point, way, 0, &hit);
    bk_escape escape = {stride, way, hit.primitive, 0};
    if (hit.primitive == BK_NONE) return escape;
    bk_vec x[3];
    for (int c = 0; c < 3; c++) x[c] = mesh->paths[primitives[hit.primitive].corner[c]].start;
    const bk_vec normal =
        is_free
            ? bk_unit_or_zero(bk_vec_sub(bk_point_between(x[0], x[1], x[2], hit.s, hit.r), point))
            : bk_unit_normal(x);
    escape.length = hit.distance;
    escape.normal = bk_vec_scale(normal, bk_vec_dot(normal, way) < 0 ? -1 : 1);
    return escape;
}

/// Item i is the sample first + i * stride. With its face it is shifted, and gets the longest of
/// the moves that their overlaps need. `target` is the active one of the two bodies that have
/// `bounds`. Faces cross alike from both sides, so only body 0 is searched for those.
#define BK_ARGS_find_escapes(ARRAY, VALUE) \
    BK_SOLID_ARGS(ARRAY, VALUE) ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_face_sample, samples) \
    ARRAY(const bk_bounds, bounds) \
    ARRAY(bk_escape, escapes) \
    VALUE(bk_vec, shift) \
    VALUE(bk_vec, way) \
    VALUE(double, margin) \
    VALUE(uint32_t, first) \
    VALUE(uint32_t, stride) \
    VALUE(uint32_t, target)
BK_KERNEL(find_escapes) {
    const bk_solid solid = BK_SOLID_OF(a);
    const bk_face_sample sample = a->samples[a->first + i * a->stride];
    const bk_vec point = bk_vec_add(sample.point, a->shift);
    const bk_vec above = bk_vec_sub(point, a->bounds[a->target].low),
                 below = bk_vec_sub(a->bounds[a->target].high, point);
    bk_escape longest = {-1, {0, 0, 0}, BK_NONE, 0};
    if (bk_min(bk_min(above.x, above.y), above.z) > 0 &&
        bk_min(bk_min(below.x, below.y), below.z) > 0 && bk_is_inside(&solid, point)) {
        longest = bk_escape_solid(&solid.mesh, a->primitives, point, a->way,
                                  bk_vec_largest(bk_vec_add(above, below)) / 64);
        // The face follows its sample out.
        longest.length += BK_SAMPLE_INSET * a->margin;
    }
    bk_vec x[3];
    for (int c = 0; c < 3; c++) x[c] = bk_vec_add(a->paths[sample.face.corner[c]].start, a->shift);
    if (a->target == 0) bk_escape_crossings(&solid.mesh, x, a->way, a->margin, &longest);
    a->escapes[i] = longest;
}

#endif
