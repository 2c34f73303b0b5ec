/// Which close pairs are the simulator's contacts, and their normals. The geometry is the
/// response's. The choice differs, since these contacts carry their forces from step to step.
#ifndef BK_SIM_PHYSICS_CLOSEST_H
#define BK_SIM_PHYSICS_CLOSEST_H

#include "body.h"
#include "kernels/respond/one_ring.h"

/// A vertex and a face's corners, or the ends of two edges, as in bk_result_vertices. The weighted
/// sum of the four is the vector between the closest points, and `normal` is its direction.
typedef struct {
    uint32_t v[4];
    uint32_t face; ///< BK_NONE for two edges.
    double weights[4];
    bk_vec normal;
} bk_closest_pair;

/// The first corner of its second side.
static inline int bk_split_of(const bk_closest_pair *pair) {
    return pair->face == BK_NONE ? 2 : 1;
}

static inline bk_vec bk_weighted_sum(const bk_closest_pair *pair, const bk_vec *x) {
    const bk_vec origin = x[pair->v[0]];
    bk_vec sum = bk_vec_scale(bk_vec_sub(x[pair->v[1]], origin), pair->weights[1]);
    sum = bk_vec_step(sum, bk_vec_sub(x[pair->v[2]], origin), pair->weights[2]);
    return bk_vec_step(sum, bk_vec_sub(x[pair->v[3]], origin), pair->weights[3]);
}

/// Beside a pin, a pair with less than this would need a long lever's swing to open.
#define BK_LEAST_FREE_WEIGHT 0.1

static inline double bk_free_weight(const bk_body *body, const bk_closest_pair *pair) {
    double sum = 0;
    for (int c = 0; c < 4; c++) sum += pair->v[c] < body->free_count ? fabs(pair->weights[c]) : 0;
    return sum;
}

/// Whether a corner of one side ignores the group of a corner of the other.
bool bk_is_ignored(const bk_body *body, const bk_closest_pair *pair);

/// The geometric mean of its sides' coefficients, each interpolated at its closest point.
double bk_pair_friction(const bk_body *body, const bk_closest_pair *pair);

/// Whether what lies `offset` from a plane with this normal is above it by most of its due gap.
bool bk_lies_above(bk_vec normal, bk_vec offset, double thickness);

/// Sets the weights and the normal, and returns the distance.
double bk_measure_pair(bk_closest_pair *pair, const bk_vec *x);

/// Whether the pair is near a local minimum of the distance between its meshes, and the one pair
/// that stands for it. The others would be bumps to what slides over a smooth surface.
bool bk_is_lasting_contact(const bk_body *body, const bk_closest_pair *pair,
                           const bk_one_rings *rings);

/// At a rim or a corner the normal slants, and would throw off what only lies on a face there or
/// slides along it. This gives such a pair that face's normal. `thickness` is the gap to keep,
/// and `before` and `after` lead between its points at the two ends of the step.
/// A pair that `is_slippery` feels the least slant, so it is levelled anywhere, in free cloth too.
void bk_level_pair(const bk_body *body, bk_closest_pair *pair, const bk_one_rings *rings,
                   double thickness, bk_vec before, bk_vec after, bool is_slippery);

#endif
