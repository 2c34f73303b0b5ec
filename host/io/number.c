#include "number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_INTEGER_DIGITS = 18 };

locale_t bk_locale_enter(void) {
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

void bk_locale_leave(locale_t previous) {
    freelocale(uselocale(previous));
}

bool bk_parse_real(bk_span span, bk_scalar scalar, double *value) {
    char digits[BK_LONGEST_NUMBER];
    const size_t length = bk_span_length(span);
    if (length == 0 || length >= sizeof digits) return false;
    memcpy(digits, span.begin, length);
    digits[length] = '\0';

    const locale_t previous = bk_locale_enter();
    if (!previous) return false;
    char *end = NULL;
    *value = scalar == BK_FLOAT ? (double)strtof(digits, &end) : strtod(digits, &end);
    bk_locale_leave(previous);
    return end == digits + length;
}

bool bk_parse_integer(bk_span span, int64_t *value) {
    if (bk_span_is_empty(span)) return false;
    const bool negative = *span.begin == '-';
    if (negative || *span.begin == '+') span.begin++;
    if (bk_span_is_empty(span) || bk_span_length(span) > MOST_INTEGER_DIGITS) return false;
    int64_t magnitude = 0;
    for (const char *c = span.begin; c < span.end; c++) {
        if (*c < '0' || *c > '9') return false;
        magnitude = 10 * magnitude + (*c - '0');
    }
    *value = negative ? -magnitude : magnitude;
    return true;
}

const char *bk_number_advice(bk_span span) {
    if (bk_span_contains(span, '#')) return "; it stands for infinity or NaN";
    return bk_span_contains(span, ',') ? "; a mesh has decimal points and no commas" : "";
}

const char *bk_non_finite_name(double value) {
    if (isnan(value)) return "NaN";
    return isinf(value) ? "infinite" : NULL;
}
