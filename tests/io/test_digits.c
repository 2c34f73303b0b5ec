#include "host/io/number.h"
#include "host/io/output_file.h"
#include "scratch.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SCRATCH_SUITE(digits);

static void expect_as_printf(double value) {
    char own[BK_MOST_DIGITS + 1] = "", theirs[BK_MOST_DIGITS] = "";
    own[bk_format_real(value, own)] = '\0';
    if (fabs(value) < 1e17) snprintf(theirs, sizeof theirs, "%.17g", value);
    if (strcmp(own, theirs) != 0) cr_assert_fail("%a is %s, not %s", value, theirs, own);
}

static void expect_neighbourhood(double value) {
    expect_as_printf(nextafter(value, 0));
    expect_as_printf(-value);
    expect_as_printf(nextafter(value, INFINITY));
}

Test(digits, reals_have_the_bytes_of_printf) {
    expect_neighbourhood(0);
    for (int exponent = -1074; exponent < 70; exponent++) expect_neighbourhood(ldexp(1, exponent));
    for (int exponent = -323; exponent < 20; exponent++) expect_neighbourhood(pow(10, exponent));
    uint64_t bits = 1;
    for (int i = 0; i < 20000; i++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        double any;
        memcpy(&any, &bits, sizeof any);
        expect_as_printf(any);
        // With few bits after the point, the eighteenth digit is often a tie.
        expect_as_printf(ldexp((double)(bits >> 11), -(i % 80)));
        expect_as_printf(ldexp((double)(bits >> 50), -(i % 40)));
    }
}

Test(digits, a_table_longer_than_the_buffer_loses_nothing) {
    enum { ROWS = 4000, ROW_SIZE = 100 };
    char *expected = calloc(ROWS, ROW_SIZE), *end = expected;
    bk_output_file *file = NULL;
    cr_assert(expected && bk_output_file_open("table", &file, NULL) == BK_OK);
    for (uint32_t row = 0; row < ROWS; row++) {
        const double values[] = {row / 7.0, -DBL_MAX, INFINITY};
        bk_output_file_print(file, "row %u", row);
        bk_output_file_index_cells(file, (const uint32_t[]){UINT32_MAX - 1 - row, UINT32_MAX}, 2);
        bk_output_file_cells(file, values, 3);
        end += snprintf(end, ROW_SIZE, "row %u,%u,-1,%.17g,%.17g,inf", row, UINT32_MAX - 1 - row,
                        values[0], values[1]);
    }
    bk_output_file_print(file, "%s", expected);
    cr_assert_eq(bk_output_file_close(file, BK_OK, NULL), BK_OK);
    const char *text = read_text("table");
    const size_t length = strlen(expected);
    cr_expect(strncmp(text, expected, length) == 0 && strcmp(text + length, expected) == 0);
    free(expected);
}
