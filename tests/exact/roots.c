#include "roots.h"

#include <stddef.h>

/// Expects the first two terms in place.
static void complete_sequence(remainder_sequence *sequence, polynomial_scratch *scratch) {
    polynomial *last = &sequence->terms[1];
    while (last->degree > 0) {
        polynomial_copy(last + 1, last - 1);
        polynomial_divide(last + 1, last, NULL, scratch);
        polynomial_negate(++last);
    }
    sequence->length = (int)(last - sequence->terms) + (last->degree == 0);
}

static int sign_changes(const remainder_sequence *sequence, const mpq_t t,
                        polynomial_scratch *scratch) {
    int changes = 0;
    int previous = 0;
    for (int i = 0; i < sequence->length; i++) {
        const int sign = polynomial_sign_at(&sequence->terms[i], t, scratch);
        changes += sign * previous < 0;
        if (sign != 0) previous = sign;
    }
    return changes;
}

void algebraic_init(algebraic *number) {
    number->is_rational = true;
    mpq_inits(number->low, number->high, NULL);
    polynomial_init(&number->defining);
}

void algebraic_clear(algebraic *number) {
    mpq_clears(number->low, number->high, NULL);
    polynomial_clear(&number->defining);
}

void algebraic_set_integer(algebraic *number, long value) {
    number->is_rational = true;
    mpq_set_si(number->low, value, 1);
}

int algebraic_compare(const algebraic *number, const mpq_t other, root_finder *finder) {
    const int order = mpq_cmp(number->low, other);
    if (number->is_rational) return (order > 0) - (order < 0);
    if (order >= 0) return 1;
    if (mpq_cmp(number->high, other) <= 0) return -1;
    return polynomial_sign_at(&number->defining, other, &finder->scratch) *
           polynomial_sign_at(&number->defining, number->low, &finder->scratch);
}

int algebraic_sign_of(const polynomial *p, const algebraic *number, root_finder *finder) {
    polynomial_scratch *scratch = &finder->scratch;
    if (number->is_rational || p->degree <= 0) return polynomial_sign_at(p, number->low, scratch);

    // The sign changes lost across the interval are the Cauchy index of p / defining. With one
    // simple root there, that is the sign of p at the root times the sign of the slope.
    remainder_sequence *cauchy = &finder->cauchy;
    polynomial_copy(&cauchy->terms[0], &number->defining);
    polynomial_copy(&cauchy->terms[1], p);
    complete_sequence(cauchy, scratch);
    const int index =
        sign_changes(cauchy, number->low, scratch) - sign_changes(cauchy, number->high, scratch);
    return index * polynomial_sign_at(&number->defining, number->high, scratch);
}

static void visit_polynomials(root_finder *finder, void (*visit)(polynomial *)) {
    for (size_t i = 0; i < sizeof finder->sturm.terms / sizeof(polynomial); i++) {
        visit(&finder->sturm.terms[i]);
        visit(&finder->cauchy.terms[i]);
    }
    visit(&finder->simple);
    visit(&finder->factor);
    visit(&finder->quotient);
}

void root_finder_init(root_finder *finder) {
    visit_polynomials(finder, polynomial_init);
    mpz_inits(finder->scratch.value, finder->scratch.factor, NULL);
    mpq_inits(finder->cursor, finder->middle, NULL);
}

void root_finder_clear(root_finder *finder) {
    visit_polynomials(finder, polynomial_clear);
    mpz_clears(finder->scratch.value, finder->scratch.factor, NULL);
    mpq_clears(finder->cursor, finder->middle, NULL);
}

static void divide_out(root_finder *finder, const polynomial *factor) {
    polynomial_divide(&finder->simple, factor, &finder->quotient, &finder->scratch);
    polynomial_copy(&finder->simple, &finder->quotient);
}

static void remove_root(root_finder *finder, long root) {
    mpq_set_si(finder->middle, root, 1);
    while (polynomial_sign_at(&finder->simple, finder->middle, &finder->scratch) == 0) {
        mpz_set_si(finder->factor.coefficients[0], -root);
        mpz_set_si(finder->factor.coefficients[1], 1);
        polynomial_update_degree(&finder->factor);
        divide_out(finder, &finder->factor);
    }
}

/// Returns the last term: the greatest common divisor of the polynomial and its derivative.
static const polynomial *build_sturm_sequence(root_finder *finder) {
    polynomial_copy(&finder->sturm.terms[0], &finder->simple);
    polynomial_differentiate(&finder->sturm.terms[1], &finder->simple);
    complete_sequence(&finder->sturm, &finder->scratch);
    return &finder->sturm.terms[finder->sturm.length - 1];
}

void root_finder_start(root_finder *finder, const polynomial *p) {
    polynomial_copy(&finder->simple, p);
    remove_root(finder, 0);
    remove_root(finder, 1);
    const polynomial *repeated = build_sturm_sequence(finder);
    if (repeated->degree > 0) {
        divide_out(finder, repeated);
        build_sturm_sequence(finder);
    }
    mpq_set_ui(finder->cursor, 1, 1);
    finder->changes_at_one = sign_changes(&finder->sturm, finder->cursor, &finder->scratch);
    mpq_set_ui(finder->cursor, 0, 1);
    finder->changes_at_cursor = sign_changes(&finder->sturm, finder->cursor, &finder->scratch);
}

/// Picks a point inside the interval that is not a root, as the ends of an interval may not be.
static void choose_middle(root_finder *finder, const algebraic *interval) {
    mpq_set(finder->middle, interval->high);
    do {
        mpq_add(finder->middle, finder->middle, interval->low);
        mpq_div_2exp(finder->middle, finder->middle, 1);
    } while (polynomial_sign_at(&finder->simple, finder->middle, &finder->scratch) == 0);
}

bool root_finder_next(root_finder *finder, algebraic *root) {
    if (finder->changes_at_cursor == finder->changes_at_one) return false;

    root->is_rational = false;
    polynomial_copy(&root->defining, &finder->simple);
    mpq_set(root->low, finder->cursor);
    mpq_set_ui(root->high, 1, 1);
    int changes_at_high = finder->changes_at_one;
    while (finder->changes_at_cursor - changes_at_high > 1) {
        choose_middle(finder, root);
        const int changes = sign_changes(&finder->sturm, finder->middle, &finder->scratch);
        if (changes == finder->changes_at_cursor) {
            mpq_swap(root->low, finder->middle);
        } else {
            mpq_swap(root->high, finder->middle);
            changes_at_high = changes;
        }
    }
    mpq_set(finder->cursor, root->high);
    finder->changes_at_cursor = changes_at_high;
    return true;
}
