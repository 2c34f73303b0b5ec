/// The terms of the elastic energy, as the rest shape and the materials define them.
#ifndef BK_SIM_PHYSICS_ELEMENTS_H
#define BK_SIM_PHYSICS_ELEMENTS_H

#include "body.h"

// Each element begins with its vertices. Stiffnesses include its size, and `damping` is in seconds.

/// A triangle of woven cloth. The columns of its deformation gradient are sum warp[i] x[v[i]] and
/// sum weft[i] x[v[i]], which are orthonormal at rest.
typedef struct {
    uint32_t v[3];
    double warp[3], weft[3];
    double stretch, shear, damping;
    double area;
} bk_membrane;

/// A bending element: an edge, and the far corners of two faces at it. Its energy is
/// stiffness (bend - rest_bend)^2 / 2, with stiffness = bending |edge|^2 / the area of both faces.
typedef struct {
    uint32_t v[4];
    double stiffness, damping, rest_bend;
    double least_squares[2]; ///< Floors for |normal|^2 of the faces, which may be crushed.
    /// The hinges at each face's other two sides, and the torque here for each unit of their bends.
    /// Without these a grid would twist as it bends, and be a fifth too soft.
    uint32_t partners[4];
    double couplings[4];
} bk_hinge;

typedef enum { BK_SPRING_ROD, BK_SPRING_CLOTH, BK_SPRING_SEAM } bk_spring_kind;

/// An edge that resists stretching, and beyond `limit` resists it far more.
typedef struct {
    uint32_t v[3];
    bk_spring_kind kind;
    bool is_tight; ///< A seam that closes to the thickness.
    double share;  ///< Its second end lies this far from v[1] to v[2]; 0 except for a stitch.
    double length, stiffness, damping;
    double limit;           ///< Infinite for none. A seam shortens from `length` to this.
    double limit_stiffness; ///< Before bk_spring_state's `penalty_scale`.
} bk_spring;

/// From its first end to its second, where the vertices are at `x`.
static inline bk_vec bk_spring_vector(const bk_spring *s, const bk_vec *x) {
    const bk_vec edge = bk_vec_sub(x[s->v[1]], x[s->v[0]]);
    return s->share > 0 ? bk_vec_step(edge, bk_vec_sub(x[s->v[2]], x[s->v[1]]), s->share) : edge;
}

/// Two edges of a rod that meet at v[1]. The weighted sum of the three is the turn of the tangent.
typedef struct {
    uint32_t v[3];
    double weights[3];
    double stiffness, damping, rest_turn;
} bk_joint;

typedef struct {
    bk_membrane *membranes;
    bk_hinge *hinges;
    bk_spring *springs;
    bk_joint *joints;
    uint32_t membrane_count, hinge_count, spring_count, joint_count;
    uint32_t first_edge_stitch; ///< The springs from here on have a share, and so three vertices.
} bk_sim_elements;

/// The arena owns the arrays. Returns false if memory ran out.
bool bk_elements_build(bk_sim_elements *elements, bk_arena *arena, const bk_sim_model *model,
                       const bk_body *body);

/// 4 tan(angle / 4) between two faces, from their normals and their unit edge. It is within 2% of
/// the angle up to 55 degrees, rises all the way to a full fold, and needs no trigonometry.
static inline double bk_bend_of(bk_vec first, bk_vec second, bk_vec edge) {
    const double size = sqrt(bk_vec_square(first) * bk_vec_square(second));
    const double sine = bk_vec_dot(bk_vec_cross(first, second), edge);
    const double near = bk_max(size + bk_vec_dot(first, second), 0);
    const double below = near + sqrt(2 * size * near);
    return below > 1e-7 * size ? 4 * sine / below : size > 0 ? (sine < 0 ? -4 : 4) : 0;
}

#endif
