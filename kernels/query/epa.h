// The penetration depth of two convex hulls, by the expanding polytope algorithm.
// Its vertices are rounded to a grid, on which the side of a face is decided exactly. So it stays
// a convex polytope however flat or symmetric the shapes are.
#ifndef BK_KERNELS_QUERY_EPA_H
#define BK_KERNELS_QUERY_EPA_H

#include "gjk.h"

/// Grid steps in a pair's unit. Differences are then whole numbers up to 2^36, and a volume in
/// doubles is off by less than 2^60. One that looks small is found exactly, modulo 2^64.
#define BK_GRID 0x1p35
#define BK_SMALL_VOLUME 0x1p61
/// In grid steps: a support must be this far beyond a face to become a vertex.
#define BK_EPA_TOLERANCE 2.0
/// A polytope of n vertices has under 2 n faces, and gains under n before it drops any.
#define BK_FACETS_PER_VERTEX 3

typedef struct {
    bk_vec normal; ///< Inward.
    double height; ///< Of the face along its normal, in grid steps.
    uint32_t corner[3], unused;
} bk_facet;

typedef struct {
    BK_GLOBAL bk_support *vertices; ///< In grid steps.
    BK_GLOBAL bk_facet *facets;
    uint32_t vertex_count, facet_count;
} bk_polytope;

BK_INLINE bk_support bk_snapped(bk_support support) {
    const double shift = 0x1.8p52;
    const bk_vec x = bk_vec_scale(support.at, BK_GRID);
    support.at = bk_vec_of(x.x + shift - shift, x.y + shift - shift, x.z + shift - shift);
    return support;
}

BK_INLINE uint64_t bk_wrapped(double whole) {
    return (uint64_t)(whole + 4 * BK_GRID) - (uint64_t)(4 * BK_GRID);
}

/// The value of which `estimate` is the rounded and `wrapped` the exact form.
BK_INLINE double bk_unwrapped(double estimate, uint64_t wrapped) {
    if (fabs(estimate) > BK_SMALL_VOLUME) return estimate;
    return wrapped >> 63 ? -(double)(0 - wrapped) : (double)wrapped;
}

/// u x v within 2^-40 of its length, and modulo 2^64.
BK_FUNCTION bk_vec bk_grid_cross(bk_vec u, bk_vec v, uint64_t *wrapped) {
    const bk_vec estimate = bk_vec_cross(u, v);
    wrapped[0] = bk_wrapped(u.y) * bk_wrapped(v.z) - bk_wrapped(u.z) * bk_wrapped(v.y);
    wrapped[1] = bk_wrapped(u.z) * bk_wrapped(v.x) - bk_wrapped(u.x) * bk_wrapped(v.z);
    wrapped[2] = bk_wrapped(u.x) * bk_wrapped(v.y) - bk_wrapped(u.y) * bk_wrapped(v.x);
    return bk_vec_of(bk_unwrapped(estimate.x, wrapped[0]), bk_unwrapped(estimate.y, wrapped[1]),
                     bk_unwrapped(estimate.z, wrapped[2]));
}

BK_FUNCTION bk_vec bk_grid_normal(bk_vec a, bk_vec b, bk_vec c) {
    uint64_t wrapped[3];
    const bk_vec area = bk_grid_cross(bk_vec_sub(b, a), bk_vec_sub(c, a), wrapped);
    return bk_vec_scale(area, bk_inverse_length(area));
}

BK_FUNCTION bool bk_is_beyond(const bk_polytope *p, BK_GLOBAL const bk_facet *facet, bk_vec x) {
    const double rise = bk_vec_dot(facet->normal, x) - facet->height;
    if (fabs(rise) > 1) return rise < 0;
    const bk_vec a = p->vertices[facet->corner[0]].at, w = bk_vec_sub(x, a);
    uint64_t wrapped[3];
    const bk_vec area = bk_grid_cross(bk_vec_sub(p->vertices[facet->corner[1]].at, a),
                                      bk_vec_sub(p->vertices[facet->corner[2]].at, a), wrapped);
    return bk_unwrapped(bk_vec_dot(area, w), wrapped[0] * bk_wrapped(w.x) +
                                                 wrapped[1] * bk_wrapped(w.y) +
                                                 wrapped[2] * bk_wrapped(w.z)) < 0;
}

BK_FUNCTION void bk_add_facet(bk_polytope *p, uint32_t a, uint32_t b, uint32_t c) {
    const bk_vec normal = bk_grid_normal(p->vertices[a].at, p->vertices[b].at, p->vertices[c].at);
    const bk_facet facet = {normal, bk_vec_dot(normal, p->vertices[a].at), {a, b, c}, 0};
    p->facets[p->facet_count++] = facet;
}

BK_INLINE bool bk_has_side(const bk_polytope *p, uint32_t first, uint32_t end, uint32_t from,
                           uint32_t to) {
    for (uint32_t f = first; f < end; f++)
        for (int c = 0; c < 3; c++)
            if (p->facets[f].corner[c] == from && p->facets[f].corner[(c + 1) % 3] == to)
                return true;
    return false;
}

/// Replaces the faces that the vertex lies beyond by a fan from it to their rim.
BK_FUNCTION void bk_expand(bk_polytope *p, bk_support vertex) {
    const uint32_t apex = p->vertex_count++, end = p->facet_count;
    p->vertices[apex] = vertex;
    uint32_t kept = end;
    for (uint32_t f = end; f-- > 0;) {
        if (!bk_is_beyond(p, p->facets + f, vertex.at)) continue;
        const bk_facet passed = p->facets[f];
        p->facets[f] = p->facets[--kept];
        p->facets[kept] = passed;
    }
    for (uint32_t f = kept; f < end; f++)
        for (int c = 0; c < 3; c++) {
            const uint32_t from = p->facets[f].corner[c], to = p->facets[f].corner[(c + 1) % 3];
            if (!bk_has_side(p, kept, end, to, from)) bk_add_facet(p, from, to, apex);
        }
    for (uint32_t f = end; f < p->facet_count; f++) p->facets[kept++] = p->facets[f];
    p->facet_count = kept;
}

/// Returns the lowest support along a direction, which is kept if it parts the hulls best so far.
BK_FUNCTION bk_support bk_try_direction(const bk_hull_pair *d, bk_vec unit,
                                        bk_distance_bounds *found) {
    const bk_support support = bk_lowest_support(d, unit);
    const double height = bk_vec_dot(unit, support.at);
    if (height > found->lower) {
        found->lower = height;
        found->normal = unit;
    }
    return support;
}

/// At right angles to the polytope's one, two or three vertices.
BK_INLINE bk_vec bk_direction_across(const bk_polytope *p) {
    if (p->vertex_count == 1) return bk_vec_of(0, 0, 1);
    const bk_vec a = p->vertices[0].at, b = p->vertices[1].at;
    // The first two differ in z.
    return bk_grid_normal(
        a, b, p->vertex_count == 2 ? bk_vec_add(a, bk_vec_of(1, 0, 0)) : p->vertices[2].at);
}

/// Makes a tetrahedron. Returns false if the difference is flat, and so has no depth.
BK_FUNCTION bool bk_begin_polytope(const bk_hull_pair *d, bk_polytope *p,
                                   bk_distance_bounds *found) {
    p->vertices[0] = bk_snapped(found->triangle[0]);
    p->facet_count = 0;
    for (p->vertex_count = 1;; p->vertex_count++) {
        const bk_vec across = bk_direction_across(p);
        const bk_support low = bk_snapped(bk_try_direction(d, across, found));
        const bk_support high = bk_snapped(bk_try_direction(d, bk_vec_scale(across, -1), found));
        const double below = bk_vec_dot(across, bk_vec_sub(p->vertices[0].at, low.at));
        const double above = bk_vec_dot(across, bk_vec_sub(high.at, p->vertices[0].at));
        if (!(bk_max(below, above) > BK_EPA_TOLERANCE)) return false;
        if (p->vertex_count == 3) {
            bk_add_facet(p, 0, 1, 2);
            bk_add_facet(p, 0, 2, 1);
            bk_expand(p, below > above ? low : high);
            return true;
        }
        p->vertices[p->vertex_count] = below > above ? low : high;
    }
}

BK_INLINE void bk_unsnap_facet(const bk_hull_pair *d, const bk_polytope *p, uint32_t facet,
                               bk_support *triangle) {
    for (int c = 0; c < 3; c++)
        triangle[c] = bk_support_of(d, p->vertices[p->facets[facet].corner[c]].source);
}

/// Tries the normal of the face's true corners, which mostly removes the grid's error, and finds
/// the face that holds the nearest point: several may share a plane.
BK_FUNCTION void bk_finish_depth(const bk_hull_pair *d, const bk_polytope *p, uint32_t nearest,
                                 bk_distance_bounds *found) {
    bk_support triangle[3];
    bk_unsnap_facet(d, p, nearest, triangle);
    const bk_vec area = bk_vec_cross(bk_vec_sub(triangle[1].at, triangle[0].at),
                                     bk_vec_sub(triangle[2].at, triangle[0].at));
    const double inverse_area = bk_inverse_length(area);
    if (inverse_area > 0) bk_try_direction(d, bk_vec_scale(area, inverse_area), found);

    const bk_vec target = bk_vec_scale(found->normal, found->lower);
    double shares[4], least = bk_closest_shares(found->triangle, target, shares);
    for (uint32_t f = 0; f < p->facet_count; f++) {
        // NVIDIA's compiler would turn a quotient by the grid into a fused product.
        const double rise =
            bk_vec_dot(p->facets[f].normal, target) - p->facets[f].height * (1 / BK_GRID);
        if (fabs(rise) > least + BK_EPA_TOLERANCE / BK_GRID) continue;
        bk_unsnap_facet(d, p, f, triangle);
        bk_keep_nearer(triangle, target, &least, found);
    }
}

/// Goes on from bk_find_distance. Returns false if `most_vertices`, at least 4, were too few.
BK_FUNCTION bool bk_find_depth(const bk_hull_pair *d, bk_polytope *p, uint32_t most_vertices,
                               bk_distance_bounds *found) {
    found->upper = BK_GJK_TOLERANCE;
    if (!bk_begin_polytope(d, p, found)) return true;
    for (;;) {
        uint32_t nearest = 0;
        for (uint32_t f = 1; f < p->facet_count; f++)
            if (p->facets[f].height > p->facets[nearest].height) nearest = f;
        const bk_facet facet = p->facets[nearest];
        const bk_support fresh = bk_snapped(bk_try_direction(d, facet.normal, found));
        const bool is_done =
            !(facet.height - bk_vec_dot(facet.normal, fresh.at) > BK_EPA_TOLERANCE);
        if (is_done || p->vertex_count == most_vertices) {
            found->upper = bk_min(found->upper, (facet.height + 1) * (1 / BK_GRID));
            bk_finish_depth(d, p, nearest, found);
            return is_done;
        }
        bk_expand(p, fresh);
    }
}

#endif
