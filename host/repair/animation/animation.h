// The parts of bk_repair_frame, which moves cloth only through bk_resolve and bk_untangle.
#ifndef BK_REPAIR_ANIMATION_ANIMATION_H
#define BK_REPAIR_ANIMATION_ANIMATION_H

#include "host/repair/untangle/untangle.h"

/// The work of bk_repair_frame. Returns what is left, or NULL after a failure.
bk_tangles *bk_run_frame_repair(bk_responder *responder, bk_step *step, bk_view frame,
                                const bk_repair_options *options, bk_output repaired);

/// A connected part of the cloth that lies far from the frame.
typedef struct {
    double distance, last_distance, fading; ///< The largest of each; the second a frame ago.
    double area;
    bool is_chosen;
} bk_stray;

/// A pose is a bk_vec for each vertex, which the output's type can hold.
typedef struct {
    const bk_topology *topology;
    bk_engine *engine;
    bk_responder *responder;
    bk_step *step;
    bk_repair_options options;
    bk_arena memory;
    bk_elements mesh;
    bk_scalar scalar;  ///< The output's.
    bk_vec *given;     ///< The frame, as a pose.
    bk_vec *aim;       ///< The frame, with what may not yet fade of the last corrections.
    double *fadings;   ///< By how much each of those may shrink in this frame.
    bool *is_obstacle; ///< For each vertex: no free one is connected to it.
    bk_vec parking;    ///< Takes the obstacles clear of all cloth.
    uint32_t *labels;  ///< Each vertex's stray, named by a vertex of it; or BK_NONE.
    bk_stray *strays;
    bool *marks;       ///< Room for a mark on each vertex or triangle,
    bk_output ends[2]; ///< and for two poses in the output's type.
    bool is_pinched;   ///< On the way from the frame before.
    uint64_t rounds;   ///< Of untangling, so far.
} bk_frame_repair;

static inline bool bk_is_cloth(const bk_frame_repair *r, uint32_t vertex) {
    return r->topology->states[vertex] & BK_IS_FREE;
}

/// Whether the last result and its frame are both known.
static inline bool bk_has_history(const bk_frame_repair *r) {
    return r->options.previous.data && r->options.previous_frame.data;
}

static inline bk_vec bk_storable(const bk_frame_repair *r, bk_vec x) {
    if (r->scalar == BK_DOUBLE) return x;
    return bk_vec_of(bk_round_to_float(x.x), bk_round_to_float(x.y), bk_round_to_float(x.z));
}

// poses.c: the other stages, on poses.

typedef enum { BK_WITH_OBSTACLES, BK_CLOTH_ALONE } bk_company;

/// Fills `is_obstacle` and `parking`.
void bk_find_obstacles(bk_frame_repair *r);

/// Moves `pose` towards `target` without a collision. False if it was pinched on the way.
bool bk_move_pose(bk_frame_repair *r, bk_vec *pose, const bk_vec *target, bk_company company);

/// Sets `marks` for the vertices that collide on the straight way.
void bk_mark_colliding(bk_frame_repair *r, const bk_vec *pose, const bk_vec *target);

/// Returns what is left, or NULL after a failure.
bk_tangles *bk_untangle_pose(bk_frame_repair *r, bk_vec *pose, bk_company company, uint64_t rounds);

/// NULL after a failure.
bk_tangles *bk_intersect_pose(bk_frame_repair *r, const bk_vec *pose, bk_company company,
                              uint64_t flags);

// calm.c

/// The last result's offset from its frame, or zero if either is unknown.
bk_vec bk_last_correction(const bk_frame_repair *r, uint32_t vertex);

/// Fills `aim` and `fadings`.
void bk_aim_frame(bk_frame_repair *r);

// strays.c

/// Aims at the frame itself wherever nothing stands in the way of a connected correction.
void bk_drop_needless_corrections(bk_frame_repair *r, const bk_vec *pose);

/// Chooses the strays that look as if they were caught on something, and returns their number.
uint32_t bk_choose_snags(bk_frame_repair *r, const bk_vec *pose);

/// Of those, keeps the ones that lay beyond `distance` and are much nearer in `freed`.
uint32_t bk_keep_needless_snags(bk_frame_repair *r, const bk_vec *freed, double distance);

/// Puts the chosen strays where the frame has them, and lets their last corrections fade at once.
void bk_recall_snags(const bk_frame_repair *r, bk_vec *pose);

/// Takes back the pushes from `pose` to `pushed` where those have left intersections, or have
/// dragged cloth out of reach to get round a pinch. Tells whether there were any.
bool bk_recall_pinched(bk_frame_repair *r, const bk_vec *pose, bk_vec *pushed,
                       const bk_tangles *left);

#endif
