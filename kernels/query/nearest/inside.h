// Inside or outside, by the generalized winding number w: the solid angle of the faces over 4 pi.
// Sweeping the boundary to infinity against a ray closes the surface and adds no crossing, so
//
//     w = signed crossings of the ray - sum over boundary edges of theta / (2 pi),
//
// where theta is half the solid angle of an edge's strip. Only |w| > 1/2 is asked, so the angles
// are summed by multiplying complex numbers, and no arctangent is needed.
#ifndef BK_KERNELS_QUERY_NEAREST_INSIDE_H
#define BK_KERNELS_QUERY_NEAREST_INSIDE_H

#include "ray.h"

/// A node of a binary tree over boundary edges, in preorder. From afar, its chord stands in for its
/// edges. The two differ by a closed curve, which some surface of at most `area` spans.
typedef struct {
    bk_vec low, high;
    double area;       ///< In filter units.
    uint32_t from, to; ///< The chord's vertices, which are equal for whole loops.
    uint32_t edges;    ///< The subtree has 2 edges - 1 nodes.
    uint32_t first;    ///< Its first edge, in the order of the loops.
} bk_boundary_node;

typedef struct {
    uint32_t first_face, has_senses;
    uint32_t begin, end; ///< The boundary nodes of the objects that are active.
} bk_solid_ranges;

typedef struct {
    bk_still_mesh mesh;
    BK_GLOBAL const int32_t *senses; ///< A factor for each face's winding: 1, -1 or 0.
    BK_GLOBAL const bk_boundary_node *boundary;
    bk_solid_ranges ranges;
} bk_solid;

#define BK_SOLID_ARGS(ARRAY, VALUE) \
    BK_STILL_MESH_ARGS(ARRAY, VALUE) ARRAY(const int32_t, senses) \
    ARRAY(const bk_boundary_node, boundary) \
    VALUE(bk_solid_ranges, ranges)
#define BK_SOLID_OF(a) \
    { BK_STILL_MESH_OF(a), (a)->senses, (a)->boundary, (a)->ranges }

/// The sense in which a segment passes the z axis, given their area. The axis is taken to lie at
/// (e, e^2) for a vanishing e, so that it meets no edge and each crossing counts once.
BK_INLINE int bk_sense_of_side(bk_vec a, bk_vec b, double area) {
    const double side = area != 0 ? area : a.y != b.y ? a.y - b.y : b.x - a.x;
    return side > 0 ? 1 : side < 0 ? -1 : 0;
}

/// The sense in which a face turns around the ray's line, or 0 if it misses.
BK_INLINE int bk_winding_of(const bk_sheared_face *face) {
    int sum = 0;
    for (int c = 0; c < 3; c++)
        sum += bk_sense_of_side(face->corners[(c + 1) % 3], face->corners[(c + 2) % 3],
                                face->areas[c]);
    return sum / 3;
}

BK_FUNCTION int bk_signed_crossings(const bk_solid *solid, const bk_ray *ray) {
    const bk_still_mesh *mesh = &solid->mesh;
    const float first = bk_parameter_at(mesh, ray, 0);
    int sum = 0;
    bk_walk walk;
    bk_walk_from(&walk, mesh->forest.face_root);
    for (uint32_t place; (place = bk_next_place(&walk, mesh, INFINITY)) != BK_NONE;) {
        if (!(place & BK_IN_LEAF)) {
            bk_descend_along(&walk, mesh, place, ray, first, 0x1p60f);
            continue;
        }
        const bk_sheared_face face = bk_shear_face(mesh, ray, place);
        int winding = bk_winding_of(&face);
        if (solid->ranges.has_senses)
            winding *= solid->senses[bk_primitive_at(mesh, place) - solid->ranges.first_face];
        double weights[3], depth;
        if (winding != 0 && bk_pierce(&face, weights, &depth) && depth > 0) sum += winding;
    }
    return sum;
}

/// An angle of any size: right angles, plus the argument of x + i y, which is within 45 degrees.
typedef struct {
    double x, y;
    int quarters;
} bk_angle_sum;

/// Adds the argument of x + i y, where y >= 0, in the given sense.
BK_INLINE void bk_add_angle(bk_angle_sum *sum, double x, double y, int sense) {
    const bool is_obtuse = x < 0;
    const double re = is_obtuse ? y : x, im = sense * (is_obtuse ? -x : y);
    const double u = sum->x * re - sum->y * im, v = sum->x * im + sum->y * re;
    const int carry = fabs(v) <= u ? 0 : v > 0 ? 1 : -1;
    const double along = carry ? fabs(v) : u, scale = bk_unit_scale(along);
    if (sense == 0 || !(along > 0)) return;
    sum->x = along * scale;
    sum->y = (carry ? -carry * u : v) * scale;
    sum->quarters += carry + (is_obtuse ? sense : 0);
}

/// Replaces z by |v| - z, so that (x, y) / z is the stereographic projection from the ray's end.
/// A point on the ray takes its limit from the side that bk_sense_of_side assumes.
BK_INLINE bk_vec bk_stereographic(bk_vec v) {
    const double across = v.x * v.x + v.y * v.y, length = sqrt(across + v.z * v.z);
    if (v.z <= 0) return bk_vec_of(v.x, v.y, length - v.z);
    return v.x == 0 && v.y == 0 ? bk_vec_of(-1, 0, 0)
                                : bk_vec_of(v.x, v.y, across / (length + v.z));
}

/// Sums theta over the boundary for a ray along x. A chord stands in for edges that the ray passes
/// by, if that errs by a solid angle below `tolerance`. `error` receives a bound on the sum's.
BK_FUNCTION bk_angle_sum bk_boundary_angle(const bk_solid *solid, const bk_ray *ray,
                                           double tolerance, double *error) {
    const bk_still_mesh *mesh = &solid->mesh;
    const bk_vec p = ray->origin;
    bk_angle_sum sum = {1, 0, 0};
    *error = 0;
    for (uint32_t k = solid->ranges.begin, steps = 1; k < solid->ranges.end; steps++) {
        if (steps % BK_LAP == 0 &&
            bk_atomic_add(mesh->counters + BK_COUNTER_LISTED, 1u) >= mesh->forest.most_laps)
            break;
        BK_GLOBAL const bk_boundary_node *node = solid->boundary + k;
        if (node->edges > 1) {
            const bk_vec below = bk_vec_sub(node->low, p), above = bk_vec_sub(p, node->high);
            const bk_vec gap = bk_vec_scale(bk_vec_of(bk_max(bk_max(below.x, above.x), 0),
                                                      bk_max(bk_max(below.y, above.y), 0),
                                                      bk_max(bk_max(below.z, above.z), 0)),
                                            mesh->forest.units.scale);
            const double square = bk_vec_dot(gap, gap);
            if (!((above.x > 0 || gap.y > 0 || gap.z > 0) && node->area < tolerance * square)) {
                k++;
                continue;
            }
            *error += 0.5 * node->area / square;
        }
        k += 2 * node->edges - 1;
        if (node->from == node->to) continue;
        const bk_vec a = bk_roll(
                         bk_vec_scale(bk_vec_sub(mesh->paths[node->from].start, p), ray->scale), 0),
                     b = bk_roll(
                         bk_vec_scale(bk_vec_sub(mesh->paths[node->to].start, p), ray->scale), 0);
        const bk_vec from = bk_stereographic(a), to = bk_stereographic(b);
        bk_add_angle(&sum, bk_vec_dot(from, to), fabs(from.x * to.y - from.y * to.x),
                     bk_sense_of_side(a, b, bk_area_between(a, b)));
    }
    return sum;
}

/// An angle within which a winding number counts as exactly a half, as in the plane of an opening.
#define BK_WINDING_TIE 0x1p-32

BK_FUNCTION bool bk_is_inside(const bk_solid *solid, bk_vec point) {
    const bool is_closed = solid->ranges.begin == solid->ranges.end;
    const double reach = bk_vec_largest(bk_in_filter_units(&solid->mesh, point));
    if (reach > (is_closed ? BK_MESH_RANGE : 0x1p40)) return false;
    const bk_ray ray = bk_ray_of(&solid->mesh, point, bk_vec_of(1, 0, 0));
    const int crossings = bk_signed_crossings(solid, &ray);
    if (is_closed) return crossings != 0;
    for (int pass = 0;; pass++) {
        double error;
        const bk_angle_sum sum = bk_boundary_angle(solid, &ray,
                                                   pass == 0   ? 0x1p-4
                                                   : pass == 1 ? 0x1p-10
                                                               : 0,
                                                   &error);
        // The angle by which |w| exceeds a half. That of x + i y is at least 3/4 of its slope.
        const int quarters = 4 * crossings - sum.quarters, beyond = BK_MAX(quarters, -quarters) - 2;
        const double excess = 0.75 * (beyond ? beyond : (quarters > 0 ? -sum.y : sum.y) / sum.x);
        if (pass == 2 || fabs(excess) > error + 2 * BK_WINDING_TIE) return excess > BK_WINDING_TIE;
    }
}

#endif
