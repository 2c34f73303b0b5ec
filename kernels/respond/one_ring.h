// What the mesh around a pair says about it. Each vertex has a wedge for each of its faces, holding
// the next and the last corner, and one for each loose edge, holding the other end twice.
#ifndef BK_KERNELS_RESPOND_ONE_RING_H
#define BK_KERNELS_RESPOND_ONE_RING_H

#include "../scene/types.h"

#define BK_WEDGE_ARGS(ARRAY, VALUE) \
    ARRAY(const uint32_t, wedge_starts) \
    ARRAY(const bk_pair, wedges)

/// The mesh at one time.
typedef struct {
    BK_GLOBAL const uint32_t *starts;
    BK_GLOBAL const bk_pair *wedges;
    BK_GLOBAL const bk_path *paths;
    double time;
} bk_one_rings;

/// A slope up to this counts as level.
#define BK_LEVEL 0x1p-10
/// A normal is square to a surface up to this slope. Any more would be felt: between rims that line
/// up it tilts the normal, and the push sideways then grows from step to step.
#define BK_SQUARE 0x1p-18
/// Edges that cross at a smaller sine have a common normal that tells little about their surfaces.
#define BK_CLEAR_CROSSING 0.1

BK_INLINE bk_vec bk_place(const bk_one_rings *rings, uint32_t vertex) {
    return bk_place_at(rings->paths + vertex, rings->time);
}

/// Of a vertex with more wedges, only an even sample is looked at: each pair on a fan would walk
/// all of it. The samples choose contacts and sides, and no guarantee rests on them.
#define BK_MOST_WEDGES 64u

BK_INLINE uint32_t bk_wedge_count(const bk_one_rings *rings, uint32_t vertex) {
    return rings->starts[vertex + 1] - rings->starts[vertex];
}

#define BK_FOR_WEDGES(k, rings, vertex) \
    for (uint32_t k = (rings)->starts[vertex], \
                  k##_step = (bk_wedge_count(rings, vertex) - 1) / BK_MOST_WEDGES + 1; \
         k < (rings)->starts[(vertex) + 1]; k += k##_step)

BK_INLINE bool bk_rises(bk_vec step, bk_vec up, double slope) {
    const double height = bk_vec_dot(step, up);
    return height > 0 && height * height > slope * slope * bk_vec_dot(step, step);
}

/// Whether the mesh rises by more than `slope` from a vertex, or, given another, from the edge
/// between the two.
BK_FUNCTION bool bk_has_higher_neighbour(const bk_one_rings *rings, uint32_t vertex, uint32_t other,
                                         bk_vec up, double slope) {
    const bk_vec base = bk_place(rings, vertex);
    // Both ends of an edge list its faces, and the one that is no hub lists them all.
    const bool is_turned = other != BK_NONE && bk_wedge_count(rings, vertex) > BK_MOST_WEDGES;
    const uint32_t owner = is_turned ? other : vertex, far = is_turned ? vertex : other;
    if (is_turned && bk_rises(bk_vec_sub(bk_place(rings, other), base), up, slope)) return true;
    BK_FOR_WEDGES(k, rings, owner) {
        const bk_pair wedge = rings->wedges[k];
        if (far != BK_NONE && wedge.first != far && wedge.second != far) continue;
        if (bk_rises(bk_vec_sub(bk_place(rings, wedge.first), base), up, slope) ||
            bk_rises(bk_vec_sub(bk_place(rings, wedge.second), base), up, slope))
            return true;
    }
    return false;
}

/// Whether a side's closest point, on the corners that have weight, is a summit of its mesh.
BK_INLINE bool bk_is_extreme_point(const bk_one_rings *rings, bk_quad four, const double *weights,
                                   int first, int end, bk_vec up, double slope) {
    uint32_t support[3] = {BK_NONE, BK_NONE, BK_NONE}, count = 0;
    for (int c = first; c < end; c++)
        if (fabs(weights[c]) > BK_GRAZING) support[count++] = four.index[c];
    return count == 3 || !bk_has_higher_neighbour(rings, support[0], support[1], up, slope);
}

/// Whether `normal` is that of the face, or of two edges that clearly cross.
BK_INLINE bool bk_is_squarely_facing(const bk_vec *x, bool edges, bk_vec normal) {
    const bk_vec u = edges ? bk_vec_sub(x[1], x[0]) : bk_vec_sub(x[2], x[1]),
                 v = bk_vec_sub(x[3], edges ? x[2] : x[1]);
    const double along_u = bk_vec_dot(normal, u), along_v = bk_vec_dot(normal, v);
    const double uu = bk_vec_dot(u, u), vv = bk_vec_dot(v, v), uv = bk_vec_dot(u, v);
    const double least_sine = edges ? BK_CLEAR_CROSSING : BK_LEVEL;
    return along_u * along_u < BK_SQUARE * BK_SQUARE * uu &&
           along_v * along_v < BK_SQUARE * BK_SQUARE * vv &&
           (uv / uu) * (uv / vv) < 1 - least_sine * least_sine;
}

enum { BK_FIRST_SIDE = 1, BK_SECOND_SIDE = 2, BK_BOTH_SIDES = 3 };

/// The sides of a pair that have a vertex with a state bit.
BK_INLINE uint32_t bk_sides_with(BK_GLOBAL uint32_t *states, bk_quad four, bool edges,
                                 uint32_t bit) {
    uint32_t sides = 0;
    for (int c = 0; c < 4; c++)
        if (bk_atomic_load(states + four.index[c]) & bit)
            sides |= c < (edges ? 2 : 1) ? BK_FIRST_SIDE : BK_SECOND_SIDE;
    return sides;
}

/// A side gives way in a contact unless the other is this many times lighter.
#define BK_FIRM_RATIO 8

/// The sides that give way. The other, if there is one, acts as an obstacle.
BK_INLINE uint32_t bk_yielding_sides(BK_GLOBAL const double *inverse_masses, bk_quad four,
                                     bool edges) {
    double most[2] = {0, 0};
    for (int c = 0; c < 4; c++) {
        const int side = c >= (edges ? 2 : 1);
        most[side] = bk_max(most[side], inverse_masses[four.index[c]]);
    }
    return (most[0] * BK_FIRM_RATIO >= most[1] ? BK_FIRST_SIDE : 0) |
           (most[1] * BK_FIRM_RATIO >= most[0] ? BK_SECOND_SIDE : 0);
}

/// The unit normal of a wedge of the vertex at `base`, or zero.
BK_INLINE bk_vec bk_wedge_normal(const bk_one_rings *rings, bk_vec base, bk_pair wedge) {
    return bk_unit_or_zero(
        bk_vec_cross(bk_unit_or_zero(bk_vec_sub(bk_place(rings, wedge.first), base)),
                     bk_unit_or_zero(bk_vec_sub(bk_place(rings, wedge.second), base))));
}

/// The normal of the face at `vertex` that is most nearly `normal` and has all the mesh there
/// behind it, or `normal` itself if none is near.
BK_FUNCTION bk_vec bk_face_normal_along(const bk_one_rings *rings, uint32_t vertex, bk_vec normal) {
    const bk_vec base = bk_place(rings, vertex);
    bk_vec best = normal;
    double most = 0.2;
    BK_FOR_WEDGES(k, rings, vertex) {
        const bk_vec own = bk_wedge_normal(rings, base, rings->wedges[k]);
        const double cosine = bk_vec_dot(own, normal);
        const bk_vec outward = bk_vec_scale(own, cosine < 0 ? -1 : 1);
        if (fabs(cosine) <= most ||
            bk_has_higher_neighbour(rings, vertex, BK_NONE, outward, BK_SQUARE))
            continue;
        most = fabs(cosine);
        best = outward;
    }
    return best;
}

/// Whether the pair is where its two meshes are closest, rather than beside such a place. An inner
/// edge of a flat floor is near what slides past, and its slanted normal would be a bump. Of cloth
/// and an obstacle only the obstacle is asked: a plane that touches it holds for any point of the
/// cloth.
BK_FUNCTION bool bk_is_local_minimum(const bk_one_rings *rings, bk_quad four, bk_impact impact,
                                     bool edges, uint32_t yielding) {
    double weights[4];
    bk_weights_of(impact, edges, weights);
    const int split = edges ? 2 : 1;
    return (yielding == BK_SECOND_SIDE ||
            bk_is_extreme_point(rings, four, weights, split, 4, impact.normal, BK_SQUARE)) &&
           (yielding == BK_FIRST_SIDE ||
            bk_is_extreme_point(rings, four, weights, 0, split, bk_vec_scale(impact.normal, -1),
                                BK_SQUARE));
}

/// The mesh around one side of a pair: its slopes along `up`, and the sum of its unit normals.
typedef struct {
    double rise;
    bk_vec front;
} bk_surroundings;

/// Whether a wedge at `vertex` holds a side's closest point: it has every corner that has weight.
BK_INLINE bool bk_holds_point(uint32_t vertex, bk_pair wedge, bk_quad four, const double *weights,
                              int first, int end) {
    for (int c = first; c < end; c++) {
        const uint32_t v = four.index[c];
        if (fabs(weights[c]) > BK_GRAZING && v != vertex && v != wedge.first && v != wedge.second)
            return false;
    }
    return true;
}

/// Only faces that hold the point count. Others may bend away, as cloth does beyond a table's rim.
BK_FUNCTION bk_surroundings bk_surroundings_of(const bk_one_rings *rings, bk_quad four,
                                               const double *weights, int first, int end,
                                               bk_vec up) {
    bk_surroundings around = {0, {0, 0, 0}};
    for (int c = first; c < end; c++) {
        const uint32_t vertex = four.index[c];
        const bk_vec base = bk_place(rings, vertex);
        BK_FOR_WEDGES(k, rings, vertex) {
            if (!bk_holds_point(vertex, rings->wedges[k], four, weights, first, end)) continue;
            const bk_vec next =
                bk_unit_or_zero(bk_vec_sub(bk_place(rings, rings->wedges[k].first), base));
            const bk_vec last =
                bk_unit_or_zero(bk_vec_sub(bk_place(rings, rings->wedges[k].second), base));
            around.rise += fabs(weights[c]) * bk_vec_dot(bk_vec_add(next, last), up);
            around.front = bk_vec_step(around.front, bk_vec_cross(next, last), fabs(weights[c]));
        }
    }
    return around;
}

#endif
