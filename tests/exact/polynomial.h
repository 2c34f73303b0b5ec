/// Polynomials in t with integer coefficients, up to cubics. No output may alias an input.
#ifndef BUCKRAM_TESTS_EXACT_POLYNOMIAL_H
#define BUCKRAM_TESTS_EXACT_POLYNOMIAL_H

#include <gmp.h>

enum { POLYNOMIAL_TERMS = 4 };

typedef struct polynomial {
    int degree;                           ///< -1 for zero.
    mpz_t coefficients[POLYNOMIAL_TERMS]; ///< Lowest power first; zero above `degree`.
} polynomial;

/// Temporaries that the caller keeps, because allocating them would cost more than the arithmetic.
typedef struct polynomial_scratch {
    mpz_t value, factor;
} polynomial_scratch;

void polynomial_init(polynomial *p);
void polynomial_clear(polynomial *p);
void polynomial_set_zero(polynomial *p);
void polynomial_copy(polynomial *copy, const polynomial *p);
void polynomial_negate(polynomial *p);
void polynomial_differentiate(polynomial *derivative, const polynomial *p);

/// Call after writing coefficients directly.
void polynomial_update_degree(polynomial *p);

/// Adds a b to `sum` if `sign` is positive, else subtracts it.
void polynomial_add_product(polynomial *sum, int sign, const polynomial *a, const polynomial *b);

/// Replaces `p` by its remainder and, unless it is NULL, writes the quotient. Both come out
/// multiplied by a positive integer, which changes neither roots nor signs.
void polynomial_divide(polynomial *p, const polynomial *divisor, polynomial *quotient,
                       polynomial_scratch *scratch);

/// -1, 0 or 1.
int polynomial_sign_at(const polynomial *p, const mpq_t t, polynomial_scratch *scratch);

#endif
