/// Real algebraic numbers, by Sturm sequences: isolating them, and exact signs at them.
#ifndef BUCKRAM_TESTS_EXACT_ROOTS_H
#define BUCKRAM_TESTS_EXACT_ROOTS_H

#include "polynomial.h"

#include <stdbool.h>

/// `low` if it is rational. Otherwise the only root of `defining` in [low, high]: a simple one,
/// at neither end.
typedef struct algebraic {
    bool is_rational;
    mpq_t low, high;
    polynomial defining;
} algebraic;

/// Two polynomials, then each negated remainder of the two before it, up to the last non-zero one.
typedef struct remainder_sequence {
    int length;
    polynomial terms[POLYNOMIAL_TERMS + 2];
} remainder_sequence;

/// Walks over one polynomial's roots, and holds the temporaries of every function here.
typedef struct root_finder {
    remainder_sequence sturm; ///< Of the polynomial without repeated roots and those at 0 and 1.
    remainder_sequence cauchy;
    polynomial simple, factor, quotient;
    polynomial_scratch scratch;
    mpq_t cursor, middle; ///< The roots below `cursor` have been handed out.
    int changes_at_cursor, changes_at_one;
} root_finder;

void algebraic_init(algebraic *number);
void algebraic_clear(algebraic *number);
void algebraic_set_integer(algebraic *number, long value);

/// The sign of `number` - `other`.
int algebraic_compare(const algebraic *number, const mpq_t other, root_finder *finder);

/// The sign of `p` at `number`. It does not disturb a walk.
int algebraic_sign_of(const polynomial *p, const algebraic *number, root_finder *finder);

void root_finder_init(root_finder *finder);
void root_finder_clear(root_finder *finder);

/// Begins a walk over the distinct roots of a non-zero `p` strictly between 0 and 1.
void root_finder_start(root_finder *finder, const polynomial *p);

/// Writes the next larger root, or returns false.
bool root_finder_next(root_finder *finder, algebraic *root);

#endif
