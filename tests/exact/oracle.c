// The primitives touch when their difference polygon, with corners q[i](t), holds the origin.
// Times of contact form a closed set, so there is a first one. Unless it is 0, something that was
// not so just before has just become so: the origin has reached the polygon's plane; or, if it
// never leaves the plane, a side's line; or, if it never leaves that line, a corner. Each event is
// a root of a non-zero polynomial, and `touches_at` decides each root by exact signs.
#include "oracle.h"

#include "distance.h"
#include "roots.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_CONTACTS = 4 }; // One for each side.

typedef struct polynomial_vector {
    polynomial axes[3];
} polynomial_vector;

struct exact_oracle {
    int count;                    ///< Of corners.
    int unit;                     ///< Lengths are integers times 2^unit.
    polynomial_vector corners[4]; ///< q[i].
    polynomial_vector crosses[4]; ///< q[i] x q[i + 1]: zero when the origin is on that side's line.
    polynomial volume;            ///< Zero when the origin and the polygon share a plane.
    int contact_count;
    algebraic contacts[MAX_CONTACTS]; ///< Times of contact, the first among them, in no order.
    root_finder finder;
    integer_polygon frozen;
    mpz_t coordinates[4];
    mpq_t time, bound;
};

static void visit_polynomials(exact_oracle *oracle, void (*visit)(polynomial *)) {
    for (int i = 0; i < 4; i++) {
        for (int axis = 0; axis < 3; axis++) {
            visit(&oracle->corners[i].axes[axis]);
            visit(&oracle->crosses[i].axes[axis]);
        }
    }
    visit(&oracle->volume);
}

exact_oracle *oracle_create(void) {
    exact_oracle *oracle = calloc(1, sizeof *oracle);
    if (!oracle) abort();
    visit_polynomials(oracle, polynomial_init);
    for (int i = 0; i < MAX_CONTACTS; i++) algebraic_init(&oracle->contacts[i]);
    for (int i = 0; i < 4; i++) mpz_init(oracle->coordinates[i]);
    root_finder_init(&oracle->finder);
    integer_polygon_init(&oracle->frozen);
    mpq_inits(oracle->time, oracle->bound, NULL);
    return oracle;
}

void oracle_destroy(exact_oracle *oracle) {
    visit_polynomials(oracle, polynomial_clear);
    for (int i = 0; i < MAX_CONTACTS; i++) algebraic_clear(&oracle->contacts[i]);
    for (int i = 0; i < 4; i++) mpz_clear(oracle->coordinates[i]);
    root_finder_clear(&oracle->finder);
    integer_polygon_clear(&oracle->frozen);
    mpq_clears(oracle->time, oracle->bound, NULL);
    free(oracle);
}

// ---- From doubles to polynomials ---------------------------------------------------------------

/// Splits `value` into the integer returned, times 2^exponent.
static double split(double value, int *exponent) {
    const double fraction = frexp(value, exponent);
    *exponent -= DBL_MANT_DIG;
    return ldexp(fraction, DBL_MANT_DIG);
}

static int common_unit(const ccd_query *query) {
    int unit = DBL_MAX_EXP;
    for (int end = 0; end < 2; end++) {
        for (int point = 0; point < 4; point++) {
            for (int axis = 0; axis < 3; axis++) {
                int exponent = 0;
                const double integer = split(query->points[end][point][axis], &exponent);
                if (integer != 0 && exponent < unit) unit = exponent;
            }
        }
    }
    return unit;
}

static void set_in_units(mpz_t integer, double value, int unit) {
    int exponent = 0;
    mpz_set_d(integer, split(value, &exponent));
    if (value != 0) mpz_mul_2exp(integer, integer, (mp_bitcnt_t)(exponent - unit));
}

static void load_corners(exact_oracle *oracle, const ccd_query *query, int axis) {
    const difference_polygon *polygon = query_polygon(query->kind);
    mpz_t *coordinates = oracle->coordinates;
    for (int end = 0; end < 2; end++) {
        for (int point = 0; point < 4; point++)
            set_in_units(coordinates[point], query->points[end][point][axis], oracle->unit);
        for (int i = 0; i < oracle->count; i++)
            mpz_sub(oracle->corners[i].axes[axis].coefficients[end], coordinates[polygon->first[i]],
                    coordinates[polygon->second[i]]);
    }
    for (int i = 0; i < oracle->count; i++) {
        polynomial *corner = &oracle->corners[i].axes[axis];
        mpz_sub(corner->coefficients[1], corner->coefficients[1], corner->coefficients[0]);
        polynomial_update_degree(corner);
    }
}

static void cross(polynomial_vector *product, const polynomial_vector *a,
                  const polynomial_vector *b) {
    for (int axis = 0; axis < 3; axis++) {
        const int next = (axis + 1) % 3;
        const int last = (axis + 2) % 3;
        polynomial_set_zero(&product->axes[axis]);
        polynomial_add_product(&product->axes[axis], 1, &a->axes[next], &b->axes[last]);
        polynomial_add_product(&product->axes[axis], -1, &a->axes[last], &b->axes[next]);
    }
}

static void load_polynomials(exact_oracle *oracle, const ccd_query *query) {
    oracle->count = query_polygon(query->kind)->corners;
    oracle->unit = common_unit(query);
    for (int axis = 0; axis < 3; axis++) load_corners(oracle, query, axis);
    for (int i = 0; i < oracle->count; i++)
        cross(&oracle->crosses[i], &oracle->corners[i], &oracle->corners[(i + 1) % oracle->count]);
    polynomial_set_zero(&oracle->volume);
    for (int axis = 0; axis < 3; axis++)
        polynomial_add_product(&oracle->volume, 1, &oracle->crosses[0].axes[axis],
                               &oracle->corners[2].axes[axis]);
}

// ---- Contact -----------------------------------------------------------------------------------

enum { SEEN_NEGATIVE = 1, SEEN_ZERO = 2, SEEN_POSITIVE = 4 };

/// The SEEN_ bits of one axis of a vector for each corner.
static unsigned signs_at(exact_oracle *oracle, const polynomial_vector *vectors, int axis,
                         const algebraic *time) {
    unsigned seen = 0;
    for (int i = 0; i < oracle->count; i++)
        seen |= 1U << (1 + algebraic_sign_of(&vectors[i].axes[axis], time, &oracle->finder));
    return seen;
}

/// Expects the volume to be zero at `time`.
static bool touches_at(exact_oracle *oracle, const algebraic *time) {
    // Seen along an axis, sides that pass the origin both ways leave it outside. If they pass it
    // one way only, the view has an area and holds the origin, and so the polygon does.
    for (int axis = 0; axis < 3; axis++) {
        const unsigned turns = signs_at(oracle, oracle->crosses, axis, time);
        if (turns != SEEN_ZERO) return !((turns & SEEN_NEGATIVE) && (turns & SEEN_POSITIVE));
    }
    // Now a corner is the origin, or all lie on one line through it: their box decides.
    for (int axis = 0; axis < 3; axis++) {
        const unsigned sides = signs_at(oracle, oracle->corners, axis, time);
        if (sides == SEEN_NEGATIVE || sides == SEEN_POSITIVE) return false;
    }
    return true;
}

static void try_end_of_step(exact_oracle *oracle, long end) {
    algebraic *time = &oracle->contacts[oracle->contact_count];
    algebraic_set_integer(time, end);
    if (algebraic_sign_of(&oracle->volume, time, &oracle->finder) == 0 && touches_at(oracle, time))
        oracle->contact_count++;
}

/// Keeps the first root of `event` inside the step at which the primitives touch.
static void try_roots(exact_oracle *oracle, const polynomial *event) {
    algebraic *time = &oracle->contacts[oracle->contact_count];
    root_finder_start(&oracle->finder, event);
    while (root_finder_next(&oracle->finder, time)) {
        if (touches_at(oracle, time)) {
            oracle->contact_count++;
            return;
        }
    }
}

/// A vector is zero only at the roots of any non-zero axis. NULL if it has none.
static const polynomial *nonzero_axis(const polynomial_vector *vector) {
    for (int axis = 0; axis < 3; axis++)
        if (vector->axes[axis].degree >= 0) return &vector->axes[axis];
    return NULL;
}

static void try_sides(exact_oracle *oracle) {
    // Each corner begins one side and lies on that side's line, so one event a side covers all.
    for (int i = 0; i < oracle->count; i++) {
        const polynomial *event = nonzero_axis(&oracle->crosses[i]);
        if (!event) event = nonzero_axis(&oracle->corners[i]);
        if (event) try_roots(oracle, event);
    }
}

void oracle_load(exact_oracle *oracle, const ccd_query *query) {
    load_polynomials(oracle, query);
    oracle->contact_count = 0;
    try_end_of_step(oracle, 0);
    if (oracle->contact_count > 0) return;
    if (oracle->volume.degree >= 0) try_roots(oracle, &oracle->volume);
    else try_sides(oracle);
    if (oracle->contact_count == 0) try_end_of_step(oracle, 1);
}

/// The sign of the first time of contact minus `time`; 1 if there is none.
static int compare_first_contact(exact_oracle *oracle, double time) {
    mpq_set_d(oracle->time, fmax(-1, fmin(time, 2))); // GMP has no infinity.
    int least = 1;
    for (int i = 0; i < oracle->contact_count; i++) {
        const int order = algebraic_compare(&oracle->contacts[i], oracle->time, &oracle->finder);
        if (order < least) least = order;
    }
    return least;
}

bool oracle_touches_by(exact_oracle *oracle, double time) {
    return compare_first_contact(oracle, time) <= 0;
}

bool oracle_touches_before(exact_oracle *oracle, double time) {
    return compare_first_contact(oracle, time) < 0;
}

double oracle_first_contact(exact_oracle *oracle) {
    if (oracle->contact_count == 0) return INFINITY;
    // Doubles below 2 use 62 bits and are ordered as those are, so settle them from the top.
    uint64_t bits = 0;
    double time = 0;
    for (uint64_t bit = UINT64_C(1) << 61; bit != 0; bit >>= 1) {
        const uint64_t trial_bits = bits | bit;
        double trial = 0;
        memcpy(&trial, &trial_bits, sizeof trial);
        if (oracle_touches_before(oracle, trial)) continue;
        bits = trial_bits;
        time = trial;
    }
    return time;
}

// ---- Distance ----------------------------------------------------------------------------------

int oracle_compare_distance(exact_oracle *oracle, double time, double bound) {
    // Multiplying all lengths by the time's denominator keeps the corners integers.
    mpq_set_d(oracle->time, time);
    oracle->frozen.count = oracle->count;
    for (int i = 0; i < oracle->count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            const polynomial *moving = &oracle->corners[i].axes[axis];
            mpz_ptr frozen = oracle->frozen.corners[i].axes[axis];
            mpz_mul(frozen, moving->coefficients[0], mpq_denref(oracle->time));
            mpz_addmul(frozen, moving->coefficients[1], mpq_numref(oracle->time));
        }
    }
    const long shift = (long)mpz_scan1(mpq_denref(oracle->time), 0) - oracle->unit;
    mpq_set_d(oracle->bound, bound);
    if (shift >= 0) mpq_mul_2exp(oracle->bound, oracle->bound, (mp_bitcnt_t)shift);
    else mpq_div_2exp(oracle->bound, oracle->bound, (mp_bitcnt_t)-shift);
    mpq_mul(oracle->bound, oracle->bound, oracle->bound);
    return integer_polygon_compare_distance(&oracle->frozen, oracle->bound);
}
