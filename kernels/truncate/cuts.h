// Shortening the moves of a pair that collides at the time t. Let each vertex's move, times its
// weight in the impact, be taken along the normal: A sums those that close the gap, and B those
// that open it. Only the closing moves are cut, by the factor
//
//     f = k t + (1 - k t) (B / A)^p.
//
// To first order, any f below t + (1 - t) B / A clears the pair. Other pairs may cut the opening
// moves too, so p = 4 trusts them little, and spares rounds. With a thickness p = 1, since a stack
// then lands layer on layer, and cuts that are too deep would add up. Nothing rests on this
// estimate: the next search judges the shorter moves.
#ifndef BK_KERNELS_TRUNCATE_CUTS_H
#define BK_KERNELS_TRUNCATE_CUTS_H

#include "../scene/points.h"
#include "moves.h"
#include "slides.h"

/// The share k above.
#define BK_SHARE_OF_TIME 0.9
/// A pair with less room before its impact than this share of its size gets none. Otherwise one
/// that is pushed in call after call would creep up to the solver's tolerance, where it could no
/// longer slide.
#define BK_NO_ROOM 0x1p-24
/// Where the normal does not say who is to blame.
#define BK_BLIND_FACTOR 0.5

/// A pair's moves, and an impact of them. The sets have a bit for each of the four vertices.
typedef struct {
    bk_vec start[4], end[4];
    bool edges;
    uint32_t free, moving;
    double time, thickness;
    bk_impact impact;
    uint32_t closing;
    double free_closing, prescribed_closing, opening; ///< A in two parts, and B.
} bk_clash;

BK_FUNCTION void bk_split_moves(bk_clash *p) {
    double weights[4];
    bk_weights_of(p->impact, p->edges, weights);
    p->closing = 0;
    p->free_closing = p->prescribed_closing = p->opening = 0;
    for (int c = 0; c < 4; c++) {
        const double rise =
            weights[c] * bk_vec_dot(bk_vec_sub(p->end[c], p->start[c]), p->impact.normal);
        if (rise >= 0) p->opening += rise;
        else if (p->free >> c & 1) p->free_closing -= rise;
        else p->prescribed_closing -= rise;
        p->closing |= (rise < 0 ? 1u : 0u) << c;
    }
}

/// The factor for the closing moves that add up to `part` of A, while the `rest` of A goes on.
BK_INLINE double bk_cut_factor(const bk_clash *p, double part, double rest) {
    if (!(part + rest > p->opening)) return BK_BLIND_FACTOR;
    bk_vec corners[4];
    bk_corners_of(p->start, p->edges, corners);
    const double size = bk_max(bk_vec_largest_of_two(corners), bk_vec_largest_of_two(corners + 2));
    const double closing = part + rest, approach = closing - p->opening;
    // The march calls a pair a hit a little before its thickness.
    const double room = p->time * approach - 2 * BK_THICKNESS_TOLERANCE * p->thickness;
    const double early = room > BK_NO_ROOM * size ? BK_SHARE_OF_TIME * room / approach : 0;
    const double ratio = p->opening / closing, square = ratio * ratio;
    const double factor = early + (1 - early) * (p->thickness > 0 ? ratio : square * square);
    return bk_min(bk_max(factor * closing - rest, 0) / part, 1);
}

/// Whether the pair collides without a thickness. If so, it gets that impact.
BK_FUNCTION bool bk_collides_bare(bk_clash *p) {
    if (bk_march(p->start, p->end, 0, p->edges, 1, &p->time, &p->impact) == BK_MISS) return false;
    p->thickness = 0;
    bk_split_moves(p);
    return true;
}

BK_INLINE bool bk_is_clear_if_free_stay(const bk_clash *p) {
    bk_clash held = *p;
    for (int c = 0; c < 4; c++)
        if (p->free >> c & 1) held.end[c] = p->start[c];
    return !bk_collides_bare(&held);
}

/// A pair that touches has no sides, but a prescribed face has a front, on which cloth belongs.
BK_INLINE bool bk_sinks_into_obstacle(const bk_clash *p, bool is_float) {
    if (p->edges || p->free != 1 || !(p->moving & 1)) return false;
    const bk_vec *x = p->end;
    const bk_vec front = bk_unit_or_zero(bk_vec_cross(bk_unit_or_zero(bk_vec_sub(x[2], x[1])),
                                                      bk_unit_or_zero(bk_vec_sub(x[3], x[1]))));
    const double rounding = bk_rounding_of(p->start, p->end, is_float);
    return bk_vec_dot(bk_vec_sub(x[0], x[1]), front) < -rounding &&
           bk_vec_dot(bk_vec_sub(x[0], p->start[0]), front) < 0;
}

/// Item i is a hit, which asks for cuts unless it is allowed.
#define BK_ARGS_cut_moves(ARRAY, VALUE) \
    BK_SURFACE_ARGS(ARRAY, VALUE) ARRAY(const bk_hit, hits) \
    ARRAY(const bk_path, paths) \
    ARRAY(const bk_contact_plane, planes) \
    ARRAY(uint32_t, states) \
    ARRAY(bk_shortened_move, moves) \
    VALUE(uint32_t, is_thick) \
    VALUE(uint32_t, is_float)
BK_DECLARE_ARGS(cut_moves)

/// Whether a pair that comes within its thickness need only not touch.
BK_INLINE bool bk_waives_thickness(const bk_cut_moves_args *a, const bk_clash *p, bk_quad four) {
    // It is never kept at the cost of a prescribed move.
    if (p->free_closing == 0 && (p->moving & ~p->free)) return true;
    const double rounding = bk_rounding_of(p->start, p->end, a->is_float != 0);
    for (int c = 0; c < 4; c++)
        if (bk_slides_along(a->planes[four.index[c]], p->start, p->end, p->edges, p->thickness,
                            rounding))
            return true;
    if (p->time > 0) return false;
    bk_impact unused;
    const double due = bk_min(bk_closest_approach(p->start, p->edges, &unused), p->thickness);
    return bk_keeps_gap(bk_closest_approach(p->end, p->edges, &unused), due, rounding);
}

/// Returns the set of vertices to cut, which move. Free ones give way first.
BK_INLINE uint32_t bk_choose_cut(const bk_clash *p, double *factor) {
    *factor = BK_BLIND_FACTOR;
    if (p->free_closing > 0) {
        *factor = bk_cut_factor(p, p->free_closing, p->prescribed_closing);
        return p->closing & p->free;
    }
    if (!(p->moving & ~p->free) || ((p->moving & p->free) && bk_is_clear_if_free_stay(p)))
        return p->moving & p->free;
    if (!p->closing) return p->moving;
    *factor = bk_cut_factor(p, p->prescribed_closing, 0);
    return p->closing;
}

BK_INLINE void bk_cut_moves(const bk_cut_moves_args *a, uint32_t i) {
    BK_GLOBAL const bk_hit *hit = a->hits + i;
    const bk_quad four = hit->vertices;
    bk_clash p;
    bk_load_paths(a->paths, four, p.start, p.end);
    p.edges = bk_is_between_edges(hit);
    p.time = hit->time;
    p.impact = hit->impact;
    p.free = p.moving = 0;
    for (int c = 0; c < 4; c++) {
        p.free |= (bk_atomic_load(a->states + four.index[c]) & BK_IS_FREE ? 1u : 0u) << c;
        p.moving |= (bk_differ(p.start[c], p.end[c]) ? 1u : 0u) << c;
    }
    if (p.time == 0 && bk_touches(p.start, 0, p.edges)) {
        for (int c = 0; c < 4; c++) bk_mark(a->states + four.index[c], BK_IS_TOUCHING);
        if (bk_sinks_into_obstacle(&p, a->is_float != 0))
            bk_ask_for_cut(a->moves + four.index[0], 0);
        return;
    }
    if (!p.moving) return;
    bk_split_moves(&p);
    p.thickness = a->is_thick ? BK_THICKNESS_OF(a, four, p.edges) : 0;
    if (p.thickness > 0 && bk_waives_thickness(a, &p, four) && !bk_collides_bare(&p)) return;
    double factor;
    const uint32_t chosen = bk_choose_cut(&p, &factor);
    for (int c = 0; c < 4; c++)
        if (chosen >> c & 1) bk_ask_for_cut(a->moves + four.index[c], factor);
}

#endif
