#include "frame_order.h"

#include "host/io/folder.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

/// Locales differ on whether 1 comes before 10 or after it, so a number's beginning may do either.
static bool follows_by_digits(const char *before, const char *after) {
    size_t at = 0;
    while (before[at] && before[at] == after[at]) at++;
    if (before[at] == after[at]) return false;
    while (at > 0 && isdigit((unsigned char)before[at - 1])) at--;
    const size_t first = strspn(before + at, DIGITS), second = strspn(after + at, DIGITS);
    return first > 0 && second > 0 && strcmp(before + at + first, after + at + second) == 0 &&
           strncmp(before + at, after + at, first < second ? first : second) <= 0;
}

static int by_number(const void *a, const void *b) {
    return bk_compare_frame_names(*(const char *const *)a, *(const char *const *)b);
}

bool fix_frame_order(const char **paths, size_t count) {
    if (count < 3) return false;
    bool is_ascending = true;
    for (size_t i = 1; i < count; i++) {
        if (!follows_by_digits(paths[i - 1], paths[i]) ||
            (i > 1 && strcmp(paths[i - 2], paths[i]) == 0))
            return false;
        is_ascending &= by_number(&paths[i - 1], &paths[i]) < 0;
    }
    if (!is_ascending) qsort((void *)paths, count, sizeof *paths, by_number);
    return !is_ascending;
}
