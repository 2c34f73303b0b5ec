// Chains of screw motions: where they take a point, and how far its path can bend.
// docs/internals/detection.md derives the bounds.
#ifndef BK_KERNELS_QUERY_SCREW_H
#define BK_KERNELS_QUERY_SCREW_H

#include "../math/rotation.h"
#include "../math/turn.h"

/// Rounding in a place, as a share of its trace's size.
#define BK_SCREW_ROUNDING 0x1p-46

/// An object's motion in its parent's frame. The axis and the velocity of the origin are in the
/// object's own frame, where they are constant.
typedef struct {
    bk_placing start;
    bk_vec axis, velocity; ///< The axis has length 1, or 0 where `degrees` is 0.
    double degrees;        ///< Not negative.
    uint32_t parent;       ///< Lower than the object's own index, or BK_NONE.
    uint32_t depth;        ///< The count of its ancestors.
} bk_screw;

/// The exponential map of the screw's twist times `time`, applied to its start.
BK_FUNCTION bk_placing bk_screw_at(BK_GLOBAL const bk_screw *screw, double time) {
    const double degrees = screw->degrees * time, angle = degrees * BK_RADIANS_PER_DEGREE;
    bk_placing placing = screw->start;
    bk_vec velocity = screw->velocity;
    if (angle > 0) {
        const bk_turn halved = bk_turn_of(degrees / 2);
        const bk_rotation turned = {bk_vec_scale(screw->axis, halved.sine), halved.cosine};
        const bk_vec across = bk_vec_cross(screw->axis, velocity);
        const double ratio = 2 * halved.sine / angle;
        velocity = bk_vec_step(bk_vec_step(velocity, across, ratio * halved.sine),
                               bk_vec_cross(screw->axis, across), 1 - ratio * halved.cosine);
        placing.rotation = bk_composed(screw->start.rotation, turned);
    }
    placing.position = bk_placed(screw->start, bk_vec_scale(velocity, time));
    return placing;
}

/// A point's path over a span of time.
typedef struct {
    bk_vec from, to;
    double bulge;    ///< It is never farther than this from the straight path between them.
    double rounding; ///< Bounds the error of `from` and `to`.
    bk_vec axis;     ///< Of the innermost screw that turns, at the span's start; else zero.
    double spread;   ///< The largest sine between that axis and another of the chain.
    double growth;   ///< By this factor a sine to a fixed direction may grow within the span.
} bk_trace;

/// Follows a point of `object` into the frame of `ancestor`, which may be itself or BK_NONE.
BK_FUNCTION bk_trace bk_trace_of(BK_GLOBAL const bk_screw *screws, uint32_t object,
                                 uint32_t ancestor, bk_vec point, double begin, double end) {
    const double span = end - begin;
    bk_trace trace = {point, point, 0, 0, {0, 0, 0}, 0, 1};
    double speed = 0, acceleration = 0, size = 0;
    for (; object != ancestor; object = screws[object].parent) {
        BK_GLOBAL const bk_screw *screw = screws + object;
        const double rate = screw->degrees * BK_RADIANS_PER_DEGREE;
        const bk_vec carried =
            bk_vec_step(screw->velocity, bk_vec_cross(screw->axis, trace.from), rate);
        const double own_speed = bk_vec_length(carried) + rate * span * speed;
        acceleration += rate * (own_speed + 2 * speed);
        size += (bk_vec_length(trace.from) + span * speed) * (1 + rate) +
                bk_vec_length(screw->velocity) + bk_vec_length(screw->start.position);
        speed += own_speed;

        if (bk_vec_largest(trace.axis) == 0) trace.axis = screw->axis;
        trace.spread = bk_max(trace.spread, bk_vec_length(bk_vec_cross(trace.axis, screw->axis)));
        trace.growth = bk_min(trace.growth * (1 + rate * span), 1 / BK_SCREW_ROUNDING);

        const bk_placing first = bk_screw_at(screw, begin);
        trace.axis = bk_rotate(first.rotation, trace.axis);
        trace.from = bk_placed(first, trace.from);
        trace.to = bk_placed(bk_screw_at(screw, end), trace.to);
    }
    trace.bulge = acceleration * span * span * (0.125 + 0x1p-20);
    trace.rounding = size * BK_SCREW_ROUNDING;
    return trace;
}

/// The innermost frame that holds both objects: one of them, an ancestor, or BK_NONE.
BK_INLINE uint32_t bk_common_frame(BK_GLOBAL const bk_screw *screws, uint32_t a, uint32_t b) {
    while (a != b && a != BK_NONE && b != BK_NONE) {
        if (a > b) a = screws[a].parent;
        else b = screws[b].parent;
    }
    return a == b ? a : BK_NONE;
}

/// An object's placing in the world; for BK_NONE, none.
BK_FUNCTION bk_placing bk_world_placing(BK_GLOBAL const bk_screw *screws, uint32_t object,
                                        double time) {
    bk_placing placing = {{0, 0, 0}, {{0, 0, 0}, 1}};
    for (; object != BK_NONE; object = screws[object].parent) {
        const bk_placing outer = bk_screw_at(screws + object, time);
        placing.position = bk_placed(outer, placing.position);
        placing.rotation = bk_composed(outer.rotation, placing.rotation);
    }
    return placing;
}

#endif
