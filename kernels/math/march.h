// The general solver: advances time only as far as some direction provably keeps the polygon beyond
// the thickness. Any direction is sound, so degenerate pairs can cost advances but never a
// collision.
#ifndef BK_KERNELS_MATH_MARCH_H
#define BK_KERNELS_MATH_MARCH_H

#include "impact.h"

enum { BK_MISS, BK_HIT, BK_CAPPED };

/// How far from 0, up to `limit`, c0 + c1 s + c2 s^2 stays positive; c0 is positive.
BK_INLINE double bk_first_root(double c0, double c1, double c2, double limit) {
    if (c0 + limit * (c1 + limit * bk_min(c2, 0)) > 0) return limit;
    const double discriminant = c1 * c1 - 4 * c0 * c2;
    if (discriminant < 0) return limit;
    const double root = sqrt(discriminant);
    const double above = c1 < 0 ? 2 * c0 : c1 + root, below = c1 < 0 ? root - c1 : -2 * c2;
    return above < below * limit ? above / below : limit;
}

BK_INLINE double bk_sum_of_sizes(bk_vec a) {
    return fabs(a.x) + fabs(a.y) + fabs(a.z);
}

/// A time up to `limit` for which n(s) . corner(s) stays above thickness |n(s)| at every corner.
/// Terms beyond the square are bounded over `limit`, so a shorter limit is a tighter one.
BK_FUNCTION double bk_safe_time_within(const bk_sweep *sweep, const bk_polygon *p,
                                       const bk_direction *n, double extent, double limit) {
    // Rounding, as the cubic BK_ROUNDING (extent + s sweep->extent) (1 + s |turn| + s^2 |bend|).
    const double turn = bk_sum_of_sizes(n->turn), bend = bk_sum_of_sizes(n->bend);
    const double error = BK_ROUNDING * extent, growth = BK_ROUNDING * sweep->extent;
    double keep[4] = {error, error * turn + growth, error * bend + growth * turn, growth * bend};

    const double h = sweep->thickness;
    if (h > 0) {
        // With n(s) split along and across `unit`, |n| <= along + across^2 / (2 along).
        const double along1 = bk_vec_dot(n->turn, n->unit), along2 = bk_vec_dot(n->bend, n->unit);
        const double shrink1 = bk_min(along1, 0), shrink2 = bk_min(along2, 0);
        limit = bk_first_root(0.5, shrink1, shrink2, limit);
        const double least_along = 1 + limit * (shrink1 + limit * shrink2);
        const double across = bk_vec_length(bk_vec_step(n->turn, n->unit, -along1)) +
                              limit * bk_vec_length(bk_vec_step(n->bend, n->unit, -along2));
        keep[0] += h;
        keep[1] += h * along1;
        keep[2] += h * (along2 + across * across / (2 * least_along));
    }

    for (int c = 0; c < p->corners; c++) {
        const bk_vec q = p->at[c], d = p->velocity[c];
        const double c0 = bk_vec_dot(n->unit, q) - keep[0];
        const double c1 = bk_vec_dot(n->unit, d) + bk_vec_dot(n->turn, q) - keep[1];
        const double c2 = bk_vec_dot(n->turn, d) + bk_vec_dot(n->bend, q) - keep[2];
        const double c3 = bk_vec_dot(n->bend, d) - keep[3];
        if (!(c0 > 0)) return 0;
        limit = bk_first_root(c0, c1, c2 + bk_min(c3, 0) * limit, limit);
    }
    return limit;
}

/// The longest advance, up to `rest`, that one of the surveyed directions allows.
BK_FUNCTION double bk_advance(const bk_sweep *sweep, const bk_polygon *p, const bk_survey *survey,
                              const bk_direction *best, double extent, double rest) {
    double advance = bk_safe_time_within(sweep, p, best, extent, rest);
    if (advance < rest && survey->side.clearance > sweep->thickness)
        advance = bk_max(advance, bk_safe_time_within(sweep, p, &survey->side, extent, rest));
    if (advance < rest && survey->face.clearance > sweep->thickness) {
        const double first = bk_safe_time_within(sweep, p, &survey->face, extent, rest);
        advance = bk_max(advance, first);
        // Only the face has high terms, and a limit far beyond its advance overstates them.
        if (advance * 4 < rest)
            advance = bk_max(advance, bk_safe_time_within(sweep, p, &survey->face, extent,
                                                          sqrt(advance * rest)));
    }
    return advance;
}

/// How long, up to `rest`, all corners stay strictly on the positive side of `axis`, a signed unit
/// axis. A coordinate's rounding is relative to that coordinate alone, so this parts pairs that are
/// far within the tolerance, as those of axis-aligned models often are.
BK_INLINE double bk_advance_along(const bk_sweep *sweep, const bk_polygon *p, bk_vec axis,
                                  double rest) {
    for (int c = 0; c < p->corners; c++) {
        const double size =
            fabs(bk_vec_dot(axis, sweep->start[c])) + fabs(bk_vec_dot(axis, sweep->end[c]));
        const double error = size * BK_ROUNDING + BK_LEAST_SQUARE,
                     room = bk_vec_dot(axis, p->at[c]) - error;
        if (!(room > error)) return 0;
        const double fall = -bk_vec_dot(axis, p->velocity[c]);
        if (room < fall * rest) rest = room / fall;
    }
    return rest;
}

BK_FUNCTION double bk_advance_by_axes(const bk_sweep *sweep, const bk_polygon *p, double rest) {
    const bk_vec q = p->at[0];
    const double along_x = bk_advance_along(sweep, p, bk_vec_of(q.x < 0 ? -1 : 1, 0, 0), rest);
    const double along_y = bk_advance_along(sweep, p, bk_vec_of(0, q.y < 0 ? -1 : 1, 0), rest);
    const double along_z = bk_advance_along(sweep, p, bk_vec_of(0, 0, q.z < 0 ? -1 : 1), rest);
    return bk_max(bk_max(along_x, along_y), along_z);
}

BK_INLINE bool bk_is_contact(double clearance, double thickness, double extent) {
    return !(clearance >
             thickness + bk_max(BK_TOLERANCE * extent, BK_THICKNESS_TOLERANCE * thickness));
}

/// Pairs that rest on each other start within their thickness, which one point shows more cheaply
/// than the survey. The survey would agree, as its tolerance covers this point's rounding.
BK_INLINE bool bk_is_well_within(bk_vec gap, double thickness) {
    return bk_vec_dot(gap, gap) < thickness * thickness * (1 + BK_THICKNESS_TOLERANCE);
}

/// Most of their neighbours stay clear along the direction in which they start. The margin exceeds
/// both tolerances and the rounding, so the march would agree here too.
BK_INLINE bool bk_stays_well_clear(const bk_sweep *sweep, bk_vec gap) {
    double least = BK_FAR * BK_FAR;
    for (int c = 0; c < 4; c++)
        least =
            bk_min(least, bk_min(bk_vec_dot(gap, sweep->start[c]), bk_vec_dot(gap, sweep->end[c])));
    const double reach =
        sweep->thickness * (1 + 2 * BK_THICKNESS_TOLERANCE) + 4 * BK_PROMISED_TOLERANCE;
    return least > 0 && least * least > reach * reach * bk_vec_dot(gap, gap) + BK_LEAST_SQUARE;
}

/// Whether the pair is a hit when held still at `x`.
BK_FUNCTION bool bk_touches(const bk_vec *x, double thickness, bool edges) {
    bk_sweep sweep;
    if (!bk_sweep_of(x, x, thickness, edges, &sweep)) return false;
    bk_polygon polygon;
    bk_survey survey;
    bk_polygon_at(&sweep, 0, &polygon);
    return bk_is_contact(bk_survey_polygon(&polygon, &survey).clearance, sweep.thickness,
                         sweep.extent);
}

/// Finds the first time of contact, never late. A pair with none up to `horizon` is a miss.
BK_FUNCTION int bk_march(const bk_vec *start, const bk_vec *end, double thickness, bool edges,
                         double horizon, double *time, bk_impact *impact) {
    bk_sweep sweep;
    if (!bk_sweep_of(start, end, thickness, edges, &sweep)) return BK_MISS;
    double t = 0;
    int outcome = BK_CAPPED;
    bk_polygon polygon;
    bk_foot foot;
    if (thickness > 0) {
        bk_polygon_at(&sweep, 0, &polygon);
        bk_find_foot(&polygon, &foot);
        if (bk_is_well_within(foot.gap, sweep.thickness)) outcome = BK_HIT;
        else if (bk_stays_well_clear(&sweep, foot.gap)) return BK_MISS;
    }
    for (int advances = 0; advances < BK_WORK_CAP && outcome == BK_CAPPED; advances++) {
        bk_survey survey;
        bk_polygon_at(&sweep, t, &polygon);
        const bk_direction best = bk_survey_polygon(&polygon, &survey);
        const double extent = bk_extent_at(&sweep, t);
        const bool is_close = bk_is_contact(best.clearance, sweep.thickness, extent);
        const double advance = !is_close
                                   ? bk_advance(&sweep, &polygon, &survey, &best, extent, 1 - t)
                               : thickness == 0 ? bk_advance_by_axes(&sweep, &polygon, 1 - t)
                                                : 0;
        if (is_close && advance == 0) {
            outcome = BK_HIT;
            break;
        }
        t = advance < 1 - t ? bk_min(t + advance, 1) : 1;
        // The next step starts at the end, so one that it would call touching is a hit now.
        if (t > horizon || (t == 1 && !bk_touches(end, thickness, edges))) return BK_MISS;
        if (t == 1) outcome = BK_HIT;
    }
    if (t > 0 || thickness == 0) {
        bk_polygon_at(&sweep, t, &polygon);
        bk_find_foot(&polygon, &foot);
    }
    *time = t;
    *impact = bk_impact_at(&sweep, t, &polygon, &foot);
    return outcome;
}

#endif
