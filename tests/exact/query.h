/// One pair of primitives over one step.
#ifndef BUCKRAM_TESTS_EXACT_QUERY_H
#define BUCKRAM_TESTS_EXACT_QUERY_H

#include <stdio.h>

typedef enum query_kind { QUERY_VERTEX_FACE, QUERY_EDGE_EDGE, QUERY_KINDS } query_kind;

typedef struct ccd_query {
    query_kind kind;
    /// At t = 0 and at t = 1: a vertex and a face's corners, or the ends of two edges. All finite.
    double points[2][4][3];
} ccd_query;

/// The differences between a point of the first primitive and one of the second fill a triangle
/// or a parallelogram, whose distance from the origin is that of the primitives.
typedef struct difference_polygon {
    int corners;
    int first[4], second[4]; ///< Going round it, corner i is point first[i] minus point second[i].
} difference_polygon;

const difference_polygon *query_polygon(query_kind kind);

/// How many of the four points belong to the first primitive.
static inline int query_first_points(query_kind kind) {
    return kind == QUERY_VERTEX_FACE ? 1 : 2;
}

/// "vf" or "ee".
const char *query_kind_name(query_kind kind);

/// The L of the guarantees: the largest coordinate difference between the primitives, at either
/// end of the step.
double query_size(const ccd_query *query);

/// Exact if `factor` is a power of two and nothing underflows.
void query_scale(ccd_query *query, double factor);

/// Prints a row for `buckram ccd`, in hex so that it reads back exactly.
void query_print(const ccd_query *query, FILE *stream);

#endif
