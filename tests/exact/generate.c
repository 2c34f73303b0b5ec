#include "generate.h"

#include "encounter.h"
#include "estimate.h"

#include <float.h>
#include <string.h>

enum { POINTS = 8 }; // Four at each end of the step.

static double *point_of(ccd_query *query, int index) {
    return query->points[index / 4][index % 4];
}

static double largest_coordinate(ccd_query *query) {
    double largest = 0;
    for (int i = 0; i < POINTS; i++)
        for (int axis = 0; axis < 3; axis++)
            largest = fmax(largest, fabs(point_of(query, i)[axis]));
    return largest;
}

/// Moves the first `count` points, at both ends of the step.
static void translate(ccd_query *query, int count, vector offset) {
    for (int i = 0; i < POINTS; i++) {
        double *point = point_of(query, i);
        if (i % 4 < count) vector_store(point, vector_add(vector_load(point), offset));
    }
}

// ---- Disguises ---------------------------------------------------------------------------------

/// Takes planes and lines off the axes. Small integer factors keep a short number's case exact.
static void shear(ccd_query *query, random_stream *random) {
    for (int pass = 0; pass < 4; pass++) {
        const int to = (pass + 2) % 3;
        const int from = (to + random_integer(random, 1, 2)) % 3;
        const int factor = random_integer(random, -2, 2);
        for (int i = 0; i < POINTS; i++)
            point_of(query, i)[to] += factor * point_of(query, i)[from];
    }
}

/// Rounds every coordinate, which leaves a degenerate case an ulp or so to one side.
static void rotate(ccd_query *query, random_stream *random) {
    const vector axis = vector_scale(2, random_vector(random, 52));
    const double factor = 2 / (1 + vector_dot(axis, axis)); // Cayley's form needs no sine.
    for (int i = 0; i < POINTS; i++) {
        const vector point = vector_load(point_of(query, i));
        const vector turn = vector_cross(axis, vector_add(point, vector_cross(axis, point)));
        vector_store(point_of(query, i), vector_step(point, factor, turn));
    }
}

/// Moves a few coordinates by a few ulps: of their own, of the query, or of a shorter format.
static void nudge(ccd_query *query, random_stream *random) {
    const double query_ulp = DBL_EPSILON * largest_coordinate(query);
    for (int left = random_integer(random, 1, 3); left > 0; left--) {
        double *point = point_of(query, random_integer(random, 0, POINTS - 1));
        double *coordinate = &point[random_integer(random, 0, 2)];
        double ulp = nextafter(fabs(*coordinate), INFINITY) - fabs(*coordinate);
        // An ulp of zero makes integers of a thousand bits, so those are kept rare.
        if (*coordinate == 0 && !random_one_in(random, 32)) ulp = query_ulp;
        if (random_one_in(random, 3)) ulp = query_ulp * random_power(random, -8, 30);
        ulp *= random_sign(random);
        *coordinate += random_integer(random, 1, 4) * ulp;
    }
}

static void swap_points(ccd_query *query, int a, int b) {
    for (int end = 0; end < 2; end++) {
        const vector kept = vector_load(query->points[end][a]);
        vector_store(query->points[end][a], vector_load(query->points[end][b]));
        vector_store(query->points[end][b], kept);
    }
}

void permute_query(ccd_query *query, random_stream *random) {
    if (random_one_in(random, 2)) swap_points(query, 2, 3);
    if (query->kind == QUERY_VERTEX_FACE) {
        swap_points(query, 1, random_integer(random, 1, 3));
    } else {
        swap_points(query, 0, random_integer(random, 0, 1));
        if (random_one_in(random, 2)) {
            swap_points(query, 0, 2);
            swap_points(query, 1, 3);
        }
    }

    ccd_query original = *query;
    const int first_axis = random_integer(random, 0, 2);
    const int stride = random_integer(random, 1, 2);
    for (int axis = 0; axis < 3; axis++) {
        const double sign = random_sign(random);
        const int source = (first_axis + stride * axis) % 3;
        for (int i = 0; i < POINTS; i++)
            point_of(query, i)[axis] = sign * point_of(&original, i)[source];
    }
}

// ---- Families ----------------------------------------------------------------------------------

static void fill_randomly(ccd_query *query, random_stream *random, int bits) {
    for (int i = 0; i < POINTS; i++) vector_store(point_of(query, i), random_vector(random, bits));
}

static void make_generic(ccd_query *query, random_stream *random) {
    fill_randomly(query, random, 52);
}

static void make_lattice(ccd_query *query, random_stream *random) {
    const int bits = random_integer(random, 0, 2);
    fill_randomly(query, random, bits);
    query_scale(query, 1 << bits);
    for (int point = 0; point < 4; point++)
        if (random_one_in(random, 3))
            memcpy(query->points[1][point], query->points[0][point], sizeof(double[3]));
}

static void move_far_away(ccd_query *query, random_stream *random) {
    const vector direction = random_vector(random, random_one_in(random, 2) ? 4 : 52);
    const double distance = random_power(random, 8, 48);
    translate(query, 4, vector_scale(distance, direction));
    query_scale(query, 1 / distance);
}

static void round_to_floats(ccd_query *query, random_stream *random) {
    if (random_one_in(random, 4)) translate(query, 4, vector_scale(64, random_vector(random, 8)));
    for (int i = 0; i < POINTS; i++)
        for (int axis = 0; axis < 3; axis++)
            point_of(query, i)[axis] = (float)point_of(query, i)[axis];
}

static void scale_widely(ccd_query *query, random_stream *random) {
    query_scale(query, random_power(random, -200, 200));
}

static const struct {
    const char *name;
    void (*aim)(encounter *, random_stream *);
    void (*finish)(ccd_query *, random_stream *);
    bool keeps_its_grid; ///< Is not nudged off the numbers that `finish` chose.
} families[] = {
    {.name = "generic", .finish = make_generic},
    {.name = "lattice", .finish = make_lattice, .keeps_its_grid = true},
    {.name = "crossing"},
    {.name = "contact-at-start", .aim = aim_at_start},
    {.name = "contact-at-end", .aim = aim_at_end},
    {.name = "graze-corner", .aim = aim_at_corner},
    {.name = "graze-side", .aim = aim_at_side},
    {.name = "coplanar", .aim = aim_coplanar},
    {.name = "parallel-or-flat", .aim = aim_parallel},
    {.name = "sliver", .aim = aim_sliver},
    {.name = "collinear", .aim = aim_collinear},
    {.name = "zero-length", .aim = aim_zero_length},
    {.name = "double-root", .aim = aim_double_root},
    {.name = "triple-root", .aim = aim_triple_root},
    {.name = "slide", .aim = aim_slide},
    {.name = "spin", .aim = aim_spin},
    {.name = "huge-motion", .aim = aim_huge_motion},
    {.name = "far-from-origin", .aim = aim_anywhere, .finish = move_far_away},
    {.name = "wide-scale", .aim = aim_anywhere, .finish = scale_widely},
    {.name = "float-rounded",
     .aim = aim_anywhere,
     .finish = round_to_floats,
     .keeps_its_grid = true},
};
_Static_assert(sizeof families / sizeof families[0] == FAMILY_COUNT, "FAMILY_COUNT is stale");

const char *family_name(int family) {
    return families[family].name;
}

// ---- Thickness ---------------------------------------------------------------------------------

/// Parts the primitives by about the thickness, so that what touched now skims it.
static void part_primitives(ccd_query *query, random_stream *random, double thickness) {
    const vector direction = random_vector(random, random_one_in(random, 2) ? 0 : 52);
    translate(query, query_first_points(query->kind), vector_scale(thickness, direction));
}

/// Scales the query until its least distance is the thickness, or nearly, to either side.
static void graze_thickness(ccd_query *query, random_stream *random, double thickness) {
    const double least = estimate_closest_approach(query, 1).distance;
    if (least <= LEAST_THICKNESS * query_size(query)) return;
    const double sign = random_sign(random);
    const double excess = sign * random_power(random, random_one_in(random, 2) ? -54 : -12, -4);
    query_scale(query, thickness / least * (1 + excess));
}

static void fit_to_thickness(ccd_query *query, random_stream *random, double thickness) {
    if (query_size(query) == 0) return;
    const int sizes_exponent = random_integer(random, -2, -ilogb(LEAST_THICKNESS));
    const int exponent = sizes_exponent + ilogb(thickness) - ilogb(query_size(query));
    // A pair that is one point but for a denormal cannot be scaled up to a size.
    if (exponent >= DBL_MAX_EXP / 2) return;
    query_scale(query, ldexp(1, exponent));
    if (!random_one_in(random, 3)) part_primitives(query, random, thickness);
    if (random_one_in(random, 2)) graze_thickness(query, random, thickness);
    while (thickness < LEAST_THICKNESS * query_size(query)) query_scale(query, 0.5);
}

ccd_query generate_query(random_stream *random, int family, query_kind kind, double thickness) {
    encounter pair = encounter_draw(random, kind);
    if (families[family].aim) families[family].aim(&pair, random);
    ccd_query query = encounter_query(&pair);
    if (random_one_in(random, 4)) rotate(&query, random);
    else if (random_one_in(random, 2)) shear(&query, random);
    if (families[family].finish) families[family].finish(&query, random);
    if (!families[family].keeps_its_grid && random_one_in(random, 2)) nudge(&query, random);
    permute_query(&query, random);
    if (thickness > 0) fit_to_thickness(&query, random, thickness);
    return query;
}
