/// The exact distance from the origin to a flat convex polygon with integer corners.
#ifndef BUCKRAM_TESTS_EXACT_DISTANCE_H
#define BUCKRAM_TESTS_EXACT_DISTANCE_H

#include <gmp.h>

typedef struct integer_vector {
    mpz_t axes[3];
} integer_vector;

/// It may have collapsed to a segment or a point.
typedef struct integer_polygon {
    int count;
    integer_vector corners[4];
    // Temporaries, kept to spare their allocation.
    integer_vector crosses[4], normal, side;
    mpz_t numerator, denominator;
} integer_polygon;

void integer_polygon_init(integer_polygon *polygon);
void integer_polygon_clear(integer_polygon *polygon);

/// The sign of the squared distance minus `squared_bound`.
int integer_polygon_compare_distance(integer_polygon *polygon, const mpq_t squared_bound);

#endif
