#include "encounter.h"

enum { FRACTION_STEPS = 16 }; // The grid of s and r.

static const vector still = {0, 0, 0};

static moving_vector draw_moving(random_stream *random, int bits) {
    moving_vector moving;
    moving.value = random_vector(random, bits);
    moving.rate = vector_scale(0.25, random_vector(random, bits));
    return moving;
}

static moving_vector moving_step(moving_vector a, double factor, moving_vector b) {
    return (moving_vector){vector_step(a.value, factor, b.value),
                           vector_step(a.rate, factor, b.rate)};
}

static moving_vector moving_scale(double factor, moving_vector moving) {
    return moving_step((moving_vector){still, still}, factor, moving);
}

/// A small multiple of a quarter, of either sign, which keeps products exact.
static double draw_ratio(random_stream *random) {
    return random_integer(random, -8, 8) / 4.0;
}

/// From a plain gap down to less than an ulp of the primitives.
static double draw_gap(random_stream *random) {
    const double sign = random_sign(random);
    return sign * random_power(random, -56, -8);
}

encounter encounter_draw(random_stream *random, query_kind kind) {
    static const int bit_choices[] = {1, 2, 4, 10, 20, 30, 40, 52};
    encounter pair = {.kind = kind, .bits = bit_choices[random_integer(random, 0, 7)]};
    pair.before = random_integer(random, 1, 5);
    pair.after = random_integer(random, 1, 5);
    pair.u = draw_moving(random, pair.bits);
    pair.v = draw_moving(random, pair.bits);
    pair.place = draw_moving(random, pair.bits);
    pair.gap = draw_moving(random, pair.bits);
    pair.u.value.z = pair.v.value.z = 0;
    pair.gap.value = still;
    if (random_one_in(random, 4)) pair.u.rate = pair.v.rate = still;
    if (random_one_in(random, 4)) pair.place.rate = still;

    const int s = random_integer(random, 1, FRACTION_STEPS - 2);
    const int r_limit = FRACTION_STEPS - 1 - (kind == QUERY_VERTEX_FACE ? s : 0);
    pair.s = (double)s / FRACTION_STEPS;
    pair.r = (double)random_integer(random, 1, r_limit) / FRACTION_STEPS;
    return pair;
}

ccd_query encounter_query(const encounter *pair) {
    const moving_vector first = moving_step(pair->place, 1, pair->gap);
    const moving_vector second = moving_step(pair->place, -pair->r, pair->v);
    moving_vector points[4];
    if (pair->kind == QUERY_VERTEX_FACE) {
        points[0] = first;
        points[2] = moving_step(second, -pair->s, pair->u);
        points[1] = moving_step(points[2], 1, pair->u);
    } else {
        points[0] = moving_step(first, -pair->s, pair->u);
        points[1] = moving_step(points[0], 1, pair->u);
        points[2] = second;
    }
    points[3] = moving_step(points[2], 1, pair->v);

    ccd_query query = {.kind = pair->kind};
    for (int i = 0; i < 4; i++) {
        const moving_vector point = points[i];
        vector_store(query.points[0][i], vector_step(point.value, -pair->before, point.rate));
        vector_store(query.points[1][i], vector_step(point.value, pair->after, point.rate));
    }
    return query;
}

// ---- Where and when ----------------------------------------------------------------------------

void aim_at_corner(encounter *pair, random_stream *random) {
    pair->s = random_integer(random, 0, 1);
    pair->r = pair->kind == QUERY_VERTEX_FACE && pair->s == 1 ? 0 : random_integer(random, 0, 1);
}

void aim_at_side(encounter *pair, random_stream *random) {
    switch (random_integer(random, 0, 2)) {
    case 0: pair->s = 0; break;
    case 1: pair->r = 0; break;
    default: pair->r = pair->kind == QUERY_VERTEX_FACE ? 1 - pair->s : 1;
    }
}

/// The interior, a side, a corner, or just off one of them along v.
static void vary_place(encounter *pair, random_stream *random) {
    if (random_one_in(random, 4)) aim_at_corner(pair, random);
    else if (random_one_in(random, 2)) aim_at_side(pair, random);
    if (random_one_in(random, 6)) pair->r += draw_gap(random);
}

static void vary_place_and_time(encounter *pair, random_stream *random) {
    vary_place(pair, random);
    if (random_one_in(random, 6)) pair->after = 0;
    else if (random_one_in(random, 8)) pair->before = 0;
}

void aim_at_start(encounter *pair, random_stream *random) {
    vary_place(pair, random);
    pair->before = 0;
}

void aim_at_end(encounter *pair, random_stream *random) {
    vary_place(pair, random);
    pair->after = 0;
}

// ---- Degenerate shapes -------------------------------------------------------------------------

static void keep_in_plane(encounter *pair) {
    pair->u.rate.z = pair->v.rate.z = pair->gap.rate.z = 0;
}

void aim_coplanar(encounter *pair, random_stream *random) {
    vary_place_and_time(pair, random);
    keep_in_plane(pair);
    if (random_one_in(random, 3)) { // The plane itself turns: it is z = ticks x / 2.
        moving_vector *parts[] = {&pair->u, &pair->v, &pair->gap};
        for (int i = 0; i < 3; i++)
            parts[i]->rate = (vector){0, parts[i]->rate.y, parts[i]->value.x / 2};
    }
}

void aim_parallel(encounter *pair, random_stream *random) {
    vary_place_and_time(pair, random);
    const moving_vector parallel = moving_scale(draw_ratio(random), pair->u);
    pair->v.value = parallel.value;
    if (!random_one_in(random, 3)) pair->v.rate = parallel.rate; // Else at that moment only.
    if (random_one_in(random, 4)) keep_in_plane(pair);
}

void aim_sliver(encounter *pair, random_stream *random) {
    const moving_vector tilt = pair->v;
    aim_parallel(pair, random);
    pair->v = moving_step(pair->v, draw_gap(random), tilt);
}

void aim_collinear(encounter *pair, random_stream *random) {
    vary_place_and_time(pair, random);
    const bool line_turns = random_one_in(random, 3);
    const vector line = pair->u.value;
    if (!line_turns) pair->u.rate = vector_scale(draw_ratio(random) / 8, line);
    pair->v = moving_scale(draw_ratio(random), pair->u);
    if (line_turns) {
        pair->gap = moving_scale(draw_ratio(random), pair->u);
    } else {
        pair->v.rate = vector_scale(draw_ratio(random) / 8, line);
        pair->gap.rate = vector_scale(draw_ratio(random) / 2, line);
    }
}

void aim_zero_length(encounter *pair, random_stream *random) {
    vary_place_and_time(pair, random);
    moving_vector *sides[] = {&pair->u, &pair->v};
    const int collapsed = random_integer(random, 1, 2);
    for (int i = 0; i < collapsed; i++) {
        sides[i]->value = still;
        if (!random_one_in(random, 3)) sides[i]->rate = still; // Else at that moment only.
    }
}

// The volume is ticks (u x v) . gap.rate, with u and v linear in the ticks from the moment.

void aim_double_root(encounter *pair, random_stream *random) {
    vary_place_and_time(pair, random);
    pair->gap.rate.z = 0;
}

void aim_triple_root(encounter *pair, random_stream *random) {
    vary_place_and_time(pair, random);
    pair->gap.rate = vector_scale(draw_ratio(random) / 4, pair->u.value);
    pair->u.rate.z = 0;
}

// ---- Hard motions ------------------------------------------------------------------------------

/// Holds the pair slightly apart: one over the other, or side by side and perhaps parallel.
static void separate_slightly(encounter *pair, random_stream *random) {
    vector direction = {0, 0, 1};
    if (random_one_in(random, 2)) {
        direction = vector_cross(direction, pair->u.value);
        pair->r = 0;
        pair->gap.rate = vector_scale(draw_ratio(random) / 16, pair->u.value);
        if (random_one_in(random, 2)) pair->v = moving_scale(draw_ratio(random), pair->u);
    }
    pair->gap.value = vector_scale(draw_gap(random), direction);
    if (random_one_in(random, 2)) // The gap may close, as slowly as it is small.
        pair->gap.rate = vector_step(pair->gap.rate, draw_ratio(random) / 4, pair->gap.value);
}

void aim_slide(encounter *pair, random_stream *random) {
    keep_in_plane(pair);
    separate_slightly(pair, random);
}

void aim_spin(encounter *pair, random_stream *random) {
    pair->gap.rate = still;
    separate_slightly(pair, random);
    if (random_one_in(random, 2)) pair->gap.rate = still;
    const vector spin = vector_scale(0.25, random_vector(random, pair->bits < 20 ? 3 : 52));
    pair->u.rate = vector_cross(spin, pair->u.value);
    pair->v.rate = vector_cross(spin, pair->v.value);
    pair->gap.rate = vector_add(pair->gap.rate, vector_cross(spin, pair->gap.value));
}

void aim_huge_motion(encounter *pair, random_stream *random) {
    vary_place_and_time(pair, random);
    if (random_one_in(random, 4)) keep_in_plane(pair);
    moving_vector *fast = random_one_in(random, 3) ? &pair->place : &pair->gap;
    fast->rate = vector_scale(random_power(random, 6, 44), fast->rate);
}

void aim_anywhere(encounter *pair, random_stream *random) {
    static void (*const aims[])(encounter *, random_stream *) = {
        aim_at_start,    aim_at_end, aim_at_corner, aim_at_side,     aim_coplanar,
        aim_parallel,    aim_sliver, aim_collinear, aim_zero_length, aim_double_root,
        aim_triple_root, aim_slide,  aim_spin,      aim_huge_motion};
    aims[random_bits(random) % (sizeof aims / sizeof aims[0])](pair, random);
}
