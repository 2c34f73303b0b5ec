/// Seeded queries that aim at the degenerate cases, and at a few ulps to either side of them.
#ifndef BUCKRAM_TESTS_EXACT_GENERATE_H
#define BUCKRAM_TESTS_EXACT_GENERATE_H

#include "query.h"
#include "random.h"

enum { FAMILY_COUNT = 20 };

/// The least thickness, as a part of a pair's size, for which the guarantees are tested.
#define LEAST_THICKNESS 1e-9

const char *family_name(int family);

/// With a positive `thickness`, the query is scaled so that the thickness is from LEAST_THICKNESS
/// of its size to several sizes, and is often very near the pair's least distance.
ccd_query generate_query(random_stream *random, int family, query_kind kind, double thickness);

/// Reorders axes, mirrors them and reorders vertices, none of which changes an exact answer.
void permute_query(ccd_query *query, random_stream *random);

#endif
