// Each vertex's share of its move, which only ever falls. One launch asks for cuts, in any order,
// and the next makes the deepest of each vertex.
#ifndef BK_KERNELS_TRUNCATE_MOVES_H
#define BK_KERNELS_TRUNCATE_MOVES_H

#include "../scene/types.h"

/// The n-th cut that hits ask of a vertex leaves at most 1 - n / BK_MOST_CUTS of its move. So the
/// rounds must end.
#define BK_MOST_CUTS 16

/// A factor f is kept as BK_WHOLE_CUT - f BK_CUT_UNIT, so that an atomic maximum finds the least.
#define BK_CUT_UNIT (1u << 30)
#define BK_WHOLE_CUT (BK_CUT_UNIT + 1)

typedef struct {
    bk_vec wanted; ///< The caller's end.
    double share;  ///< Of the way there.
    uint32_t cut;  ///< The deepest that has been asked for, or 0.
    uint32_t cut_count;
} bk_shortened_move;

/// `factor` is from 0 to 1.
BK_INLINE void bk_ask_for_cut(BK_GLOBAL bk_shortened_move *move, double factor) {
    bk_atomic_max(&move->cut, BK_WHOLE_CUT - (uint32_t)(factor * BK_CUT_UNIT));
}

#define BK_ARGS_open_moves(ARRAY, VALUE) \
    ARRAY(const bk_path, paths) \
    ARRAY(bk_shortened_move, moves)
BK_KERNEL(open_moves) {
    const bk_shortened_move whole = {a->paths[i].end, 1, 0, 0};
    a->moves[i] = whole;
}

/// Item i is a vertex. If it was cut, it gets a new end, rounded to the output's type, becomes
/// active, and sets BK_COUNTER_LISTED. If the cuts `are_from_hits`, no other vertex stays active.
#define BK_ARGS_shorten_moves(ARRAY, VALUE) \
    ARRAY(bk_shortened_move, moves) \
    ARRAY(bk_path, paths) \
    ARRAY(uint32_t, states) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, are_from_hits) \
    VALUE(uint32_t, is_float)
BK_KERNEL(shorten_moves) {
    BK_GLOBAL bk_shortened_move *move = a->moves + i;
    if (!move->cut) {
        if (a->are_from_hits) a->states[i] &= ~(uint32_t)BK_IS_ACTIVE;
        return;
    }
    uint32_t factor = BK_WHOLE_CUT - move->cut;
    if (a->are_from_hits) {
        const uint32_t most = (BK_MOST_CUTS - ++move->cut_count) * (BK_CUT_UNIT / BK_MOST_CUTS);
        factor = BK_MIN(factor, most);
    }
    move->share *= factor * (1.0 / BK_CUT_UNIT);
    move->cut = 0;
    const bk_vec start = a->paths[i].start;
    bk_vec end = bk_vec_step(start, bk_vec_sub(move->wanted, start), move->share);
    if (a->is_float)
        end =
            bk_vec_of(bk_round_to_float(end.x), bk_round_to_float(end.y), bk_round_to_float(end.z));
    a->paths[i].end = move->share > 0 ? end : start;
    a->states[i] |= BK_IS_ACTIVE;
    bk_mark(a->counters + BK_COUNTER_LISTED, 1u);
}

/// A vertex stops so far behind a neighbour that was cut, as a share of their edge at the start,
/// unless the caller's own move brings them closer.
#define BK_FOLLOWING_DISTANCE 0.25
/// A smaller cut than this is only rounding.
#define BK_LEAST_FOLLOWING_CUT 0x1p-10

/// Item i is an edge. Where one end has just been cut, the other may overtake it and crumple the
/// cloth. Most such moves would collide, and cutting them here spares the searches that find that.
#define BK_ARGS_follow_cuts(ARRAY, VALUE) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_path, paths) \
    ARRAY(const uint32_t, states) \
    ARRAY(bk_shortened_move, moves) \
    VALUE(uint32_t, first_edge)
BK_KERNEL(follow_cuts) {
    BK_GLOBAL const uint32_t *ends = a->primitives[a->first_edge + i].corner;
    if (!((a->states[ends[0]] | a->states[ends[1]]) & BK_IS_ACTIVE)) return;
    for (int c = 0; c < 2; c++) {
        const uint32_t behind = ends[c], ahead = ends[1 - c];
        if (!(a->states[ahead] & BK_IS_ACTIVE) || !(a->states[behind] & BK_IS_FREE)) continue;
        // All of these are lengths along the edge, times its length.
        const bk_vec from = a->paths[behind].start, edge = bk_vec_sub(a->paths[ahead].start, from);
        const double advance = bk_vec_dot(bk_vec_sub(a->paths[behind].end, from), edge);
        if (!(advance > 0)) continue;
        const double wanted =
            bk_vec_dot(bk_vec_sub(a->moves[ahead].wanted, a->moves[behind].wanted), edge);
        const double room = bk_vec_dot(bk_vec_sub(a->paths[ahead].end, from), edge) -
                            bk_min(BK_FOLLOWING_DISTANCE * bk_vec_dot(edge, edge), wanted);
        if (room < advance * (1 - BK_LEAST_FOLLOWING_CUT))
            bk_ask_for_cut(a->moves + behind, bk_max(room, 0) / advance);
    }
}

#endif
