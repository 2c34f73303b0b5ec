/// Pairs built around one chosen moment, in a frame where the degenerate cases are easy to state.
#ifndef BUCKRAM_TESTS_EXACT_ENCOUNTER_H
#define BUCKRAM_TESTS_EXACT_ENCOUNTER_H

#include "query.h"
#include "random.h"

typedef struct moving_vector {
    vector value, rate; ///< At the chosen moment, and per tick.
} moving_vector;

/// Every number has few enough bits, unless `bits` is large, for the query to come out exact.
typedef struct encounter {
    query_kind kind;
    int bits;            ///< Random coordinates are multiples of 2^-bits.
    int before, after;   ///< Ticks from the start to the moment, and from there to the end.
    moving_vector u, v;  ///< Two sides of the face, or the two edges.
    double s, r;         ///< The aimed points, as fractions of u and v.
    moving_vector place; ///< The second primitive's aimed point.
    moving_vector gap;   ///< From there to the first primitive's.
} encounter;

/// Interior points meet inside the step, with u and v in the plane z = 0 at that moment.
encounter encounter_draw(random_stream *random, query_kind kind);

ccd_query encounter_query(const encounter *pair);

// Each of these turns a drawn encounter into a special case.
void aim_at_start(encounter *pair, random_stream *random);
void aim_at_end(encounter *pair, random_stream *random);
void aim_at_corner(encounter *pair, random_stream *random);
void aim_at_side(encounter *pair, random_stream *random);
void aim_coplanar(encounter *pair, random_stream *random);
void aim_parallel(encounter *pair, random_stream *random); ///< A face gets zero area.
void aim_sliver(encounter *pair, random_stream *random);   ///< Edges get nearly parallel.
void aim_collinear(encounter *pair, random_stream *random);
void aim_zero_length(encounter *pair, random_stream *random);
void aim_double_root(encounter *pair, random_stream *random);
void aim_triple_root(encounter *pair, random_stream *random);
void aim_slide(encounter *pair, random_stream *random);
void aim_spin(encounter *pair, random_stream *random);
void aim_huge_motion(encounter *pair, random_stream *random);
void aim_anywhere(encounter *pair, random_stream *random); ///< One of the cases above.

#endif
