// Detection along screw motions. The pipeline searches a piece of the step on straight paths that
// are thick enough to hold the true ones, and each of its hits is then followed on the true paths.
#ifndef BK_KERNELS_QUERY_RIGID_H
#define BK_KERNELS_QUERY_RIGID_H

#include "../detect/ccd.h"
#include "screw.h"

/// Chords after which a pair is called a hit, within one piece.
#define BK_MOST_CHORDS 2048
/// A chord is as good as its arc once it strays by no more than this share of the thickness.
#define BK_CHORD_TOLERANCE 0x1p-12

/// An object's box at both ends of a piece, as a corner and three sides. A box carries its points
/// along, which spares each of them the trigonometry.
typedef struct {
    bk_vec corner[2], sides[2][3];
    double margin; ///< No point is farther from its straight path.
} bk_moving_box;

/// A vertex in its object's box, as shares of the three sides.
typedef struct {
    bk_vec shares;
    uint32_t object, unused;
} bk_box_point;

BK_INLINE bk_vec bk_place_in_box(BK_GLOBAL const bk_moving_box *carrier, int end, bk_vec shares) {
    BK_GLOBAL const bk_vec *sides = carrier->sides[end];
    const bk_vec flat = bk_vec_step(bk_vec_scale(sides[0], shares.x), sides[1], shares.y);
    return bk_vec_add(carrier->corner[end], bk_vec_step(flat, sides[2], shares.z));
}

/// `rest` holds each vertex's place in its object, as its start, and its true thickness.
#define BK_ARGS_lay_chords(ARRAY, VALUE) \
    ARRAY(const bk_path, rest) \
    ARRAY(const bk_box_point, riders) \
    ARRAY(const bk_moving_box, carriers) \
    ARRAY(bk_path, paths)
BK_KERNEL(lay_chords) {
    const bk_box_point rider = a->riders[i];
    BK_GLOBAL const bk_moving_box *carrier = a->carriers + rider.object;
    // A pair takes the mean of its two thicknesses, so each side adds its margin twice.
    const bk_path path = {bk_place_in_box(carrier, 0, rider.shares),
                          bk_place_in_box(carrier, 1, rider.shares),
                          a->rest[i].thickness + 2 * carrier->margin, 0};
    a->paths[i] = path;
}

/// A pair in the innermost frame that holds both its objects, so that shared motion costs nothing.
typedef struct {
    bk_vec points[4];
    uint32_t objects[4], frame;
    double thickness;
    bool edges;
} bk_rigid_pair;

/// A pair's straight paths over a span. The last three bound errors in its distance.
typedef struct {
    bk_vec from[4], to[4];
    bk_vec axis; ///< Of a screw that turns, or zero.
    double bulge, bulge_along_axis, rounding;
} bk_chords;

BK_FUNCTION void bk_chords_of(BK_GLOBAL const bk_screw *screws, const bk_rigid_pair *pair,
                              double begin, double end, bk_chords *chords) {
    double bulges[2] = {0, 0}, roundings[2] = {0, 0}, tilt = 0;
    chords->axis = bk_vec_of(0, 0, 0);
    for (int c = 0; c < 4; c++) {
        const bk_trace trace =
            bk_trace_of(screws, pair->objects[c], pair->frame, pair->points[c], begin, end);
        const int side = c >= (pair->edges ? 2 : 1);
        chords->from[c] = trace.from;
        chords->to[c] = trace.to;
        bulges[side] = bk_max(bulges[side], trace.bulge);
        roundings[side] = bk_max(roundings[side], trace.rounding);
        if (bk_vec_largest(chords->axis) == 0) chords->axis = trace.axis;
        const double sine = bk_vec_length(bk_vec_cross(chords->axis, trace.axis)) + trace.spread;
        tilt = bk_max(tilt, (sine + 64 * BK_SCREW_ROUNDING) * trace.growth);
    }
    chords->bulge = bulges[0] + bulges[1];
    chords->bulge_along_axis = chords->bulge * bk_min(tilt, 1);
    chords->rounding = roundings[0] + roundings[1];
}

/// Paths do not bend along an axis that all screws share. So the layers of a flat mechanism are
/// told apart at once, however close they are.
BK_INLINE bool bk_is_apart_along_axis(const bk_chords *chords, const bk_rigid_pair *pair) {
    bk_vec corners[8];
    bk_corners_of(chords->from, pair->edges, corners);
    bk_corners_of(chords->to, pair->edges, corners + 4);
    const double gap = pair->thickness + chords->bulge_along_axis + chords->rounding;
    bool is_above = true, is_below = true;
    for (int c = 0; c < 8; c++) {
        const double height = bk_vec_dot(chords->axis, corners[c]);
        const double least = gap + 64 * BK_SCREW_ROUNDING * bk_vec_largest(corners[c]);
        is_above &= height > least;
        is_below &= height < -least;
    }
    return is_above || is_below;
}

/// Advances `*time` towards `end` on chords that are thickened by their bulge, and shortens them
/// where they hit until the bulge no longer matters.
BK_FUNCTION int bk_march_on_screws(BK_GLOBAL const bk_screw *screws, const bk_rigid_pair *pair,
                                   double end, double *time, bk_impact *impact) {
    double span = end - *time;
    for (int round = 0; round < BK_MOST_CHORDS; round++) {
        const double begin = *time, next = bk_min(begin + span, end);
        bk_chords chords;
        bk_chords_of(screws, pair, begin, next, &chords);
        double share = 0;
        const int outcome =
            bk_is_apart_along_axis(&chords, pair)
                ? BK_MISS
                : bk_march(chords.from, chords.to, pair->thickness + chords.bulge + chords.rounding,
                           pair->edges, 1, &share, impact);
        if (outcome == BK_MISS && next == end) return BK_MISS;
        *time = outcome == BK_MISS ? next : bk_min(begin + share * (next - begin), next);
        if (outcome != BK_MISS &&
            chords.bulge <= bk_max(chords.rounding, BK_CHORD_TOLERANCE * pair->thickness))
            return outcome;
        span = outcome == BK_MISS ? span * 1.5 : (next - begin) / 4;
    }
    return BK_CAPPED;
}

/// Item i is a hit of the piece from `from_time` to `to_time`. A miss gets an infinite time.
#define BK_ARGS_follow_screws(ARRAY, VALUE) \
    ARRAY(const bk_path, rest) \
    ARRAY(const bk_box_point, riders) \
    ARRAY(const bk_screw, screws) \
    ARRAY(bk_hit, hits) \
    VALUE(double, from_time) \
    VALUE(double, to_time) \
    VALUE(uint32_t, skips_joints)
BK_KERNEL(follow_screws) {
    BK_GLOBAL bk_hit *hit = a->hits + i;
    bk_rigid_pair pair;
    pair.edges = bk_is_between_edges(hit);
    pair.thickness = bk_pair_thickness(a->rest, hit->vertices, pair.edges);
    for (int c = 0; c < 4; c++) {
        pair.points[c] = a->rest[hit->vertices.index[c]].start;
        pair.objects[c] = a->riders[hit->vertices.index[c]].object;
    }
    const uint32_t elder = BK_MIN(pair.objects[0], pair.objects[3]),
                   younger = BK_MAX(pair.objects[0], pair.objects[3]);
    pair.frame = bk_common_frame(a->screws, elder, younger);
    hit->time = INFINITY;
    if (a->skips_joints && a->screws[younger].parent == elder) return;

    // The normal is that of the last chord that hit, which only a capped pair may lack.
    bk_impact impact = {{0, 0, 1}, 0, 0};
    double time = a->from_time, weights[4];
    const int outcome = bk_march_on_screws(a->screws, &pair, a->to_time, &time, &impact);
    if (outcome == BK_MISS) return;
    bk_weights_of(impact, pair.edges, weights);
    bk_vec point = bk_vec_of(0, 0, 0);
    for (int c = 0; c < 4; c++) {
        const bk_placing placing = bk_world_placing(a->screws, pair.objects[c], time);
        point = bk_vec_step(point, bk_placed(placing, pair.points[c]), fabs(weights[c]) * 0.5);
    }
    impact.normal =
        bk_rotate(bk_world_placing(a->screws, pair.frame, time).rotation, impact.normal);
    hit->time = time;
    hit->impact = impact;
    hit->point = point;
    hit->is_capped = outcome == BK_CAPPED;
}

#endif
