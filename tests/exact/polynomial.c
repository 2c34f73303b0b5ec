#include "polynomial.h"

void polynomial_init(polynomial *p) {
    p->degree = -1;
    for (int i = 0; i < POLYNOMIAL_TERMS; i++) mpz_init(p->coefficients[i]);
}

void polynomial_clear(polynomial *p) {
    for (int i = 0; i < POLYNOMIAL_TERMS; i++) mpz_clear(p->coefficients[i]);
}

void polynomial_set_zero(polynomial *p) {
    for (int i = 0; i <= p->degree; i++) mpz_set_ui(p->coefficients[i], 0);
    p->degree = -1;
}

void polynomial_copy(polynomial *copy, const polynomial *p) {
    for (int i = 0; i < POLYNOMIAL_TERMS; i++) mpz_set(copy->coefficients[i], p->coefficients[i]);
    copy->degree = p->degree;
}

void polynomial_negate(polynomial *p) {
    for (int i = 0; i <= p->degree; i++) mpz_neg(p->coefficients[i], p->coefficients[i]);
}

void polynomial_differentiate(polynomial *derivative, const polynomial *p) {
    polynomial_set_zero(derivative);
    for (int i = 1; i <= p->degree; i++)
        mpz_mul_si(derivative->coefficients[i - 1], p->coefficients[i], i);
    polynomial_update_degree(derivative);
}

void polynomial_update_degree(polynomial *p) {
    p->degree = POLYNOMIAL_TERMS - 1;
    while (p->degree >= 0 && mpz_sgn(p->coefficients[p->degree]) == 0) p->degree--;
}

void polynomial_add_product(polynomial *sum, int sign, const polynomial *a, const polynomial *b) {
    for (int i = 0; i <= a->degree; i++) {
        for (int j = 0; j <= b->degree; j++) {
            mpz_ptr term = sum->coefficients[i + j];
            if (sign > 0) mpz_addmul(term, a->coefficients[i], b->coefficients[j]);
            else mpz_submul(term, a->coefficients[i], b->coefficients[j]);
        }
    }
    polynomial_update_degree(sum);
}

static void multiply(polynomial *p, const mpz_t factor) {
    for (int i = 0; i <= p->degree; i++) mpz_mul(p->coefficients[i], p->coefficients[i], factor);
}

void polynomial_divide(polynomial *p, const polynomial *divisor, polynomial *quotient,
                       polynomial_scratch *scratch) {
    mpz_srcptr leading = divisor->coefficients[divisor->degree];
    mpz_abs(scratch->factor, leading);
    if (quotient) polynomial_set_zero(quotient);

    while (p->degree >= divisor->degree) {
        const int shift = p->degree - divisor->degree;
        mpz_mul_si(scratch->value, p->coefficients[p->degree], mpz_sgn(leading));
        mpz_set_ui(p->coefficients[p->degree], 0); // The leading terms cancel by construction.
        multiply(p, scratch->factor);
        for (int i = 0; i < divisor->degree; i++)
            mpz_submul(p->coefficients[i + shift], scratch->value, divisor->coefficients[i]);
        polynomial_update_degree(p);
        if (quotient) {
            multiply(quotient, scratch->factor);
            mpz_set(quotient->coefficients[shift], scratch->value);
            polynomial_update_degree(quotient);
        }
    }
}

int polynomial_sign_at(const polynomial *p, const mpq_t t, polynomial_scratch *scratch) {
    if (p->degree <= 0 || mpq_sgn(t) == 0) return mpz_sgn(p->coefficients[0]);

    // Horner's rule on the value times the denominator to the degree, which is an integer.
    mpz_set(scratch->value, p->coefficients[p->degree]);
    mpz_set_ui(scratch->factor, 1);
    for (int i = p->degree - 1; i >= 0; i--) {
        mpz_mul(scratch->factor, scratch->factor, mpq_denref(t));
        mpz_mul(scratch->value, scratch->value, mpq_numref(t));
        mpz_addmul(scratch->value, p->coefficients[i], scratch->factor);
    }
    return mpz_sgn(scratch->value);
}
