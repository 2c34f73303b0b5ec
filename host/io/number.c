#include "number.h"

#include "host/system/system.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/// The C library wants a NUL after a number.
static bool copy_word(bk_span span, char word[BK_LONGEST_NUMBER]) {
    const size_t length = bk_span_length(span);
    if (length == 0 || length >= BK_LONGEST_NUMBER) return false;
    memcpy(word, span.begin, length);
    word[length] = '\0';
    return true;
}

bool bk_parse_real(bk_span span, bk_scalar scalar, double *value) {
    char word[BK_LONGEST_NUMBER], *end = NULL;
    void *previous = copy_word(span, word) ? bk_locale_enter() : NULL;
    if (!previous) return false;
    *value = scalar == BK_FLOAT ? (double)strtof(word, &end) : strtod(word, &end);
    bk_locale_leave(previous);
    return end == word + bk_span_length(span);
}

bool bk_parse_integer(bk_span span, int64_t *value) {
    char word[BK_LONGEST_NUMBER], *end = NULL;
    if (!copy_word(span, word) || !strchr("+-0123456789", *word)) return false;
    errno = 0;
    *value = strtoll(word, &end, 10);
    return end == word + bk_span_length(span) && errno == 0;
}

const char *bk_number_advice(bk_span span) {
    if (bk_span_contains(span, '#')) return "; it stands for infinity or NaN";
    return bk_span_contains(span, ',') ? "; a mesh has decimal points and no commas" : "";
}

const char *bk_non_finite_name(double value) {
    if (isnan(value)) return "NaN";
    return isinf(value) ? "infinite" : NULL;
}
