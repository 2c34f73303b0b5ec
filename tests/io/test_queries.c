#include "scratch.h"

#include "host/io/results.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

SCRATCH_SUITE(queries);

typedef struct dialect {
    const char *before, *separator, *quote, *half, *after;
    bool has_header, is_reversed;
} dialect;

// One edge-edge query whose coordinates are 0.5, 1.5, ... 23.5.
static void write_table(const dialect *style) {
    FILE *file = fopen("queries.csv", "w");
    cr_assert(file);
    fputs(style->before, file);
    for (int row = style->has_header ? 0 : 1; row < 2; row++) {
        fputs(row ? "EE" : "Type", file);
        for (int column = 0; column < 24; column++) {
            const int i = style->is_reversed ? 23 - column : column;
            fprintf(file, "%s%s", style->separator, style->quote);
            if (row) fprintf(file, "%d%s", i, style->half);
            else fprintf(file, "%c%d_t%d", "xyz"[i % 3], i / 3 % 4, i / 12);
            fputs(style->quote, file);
        }
        fputs(style->after, file);
    }
    fclose(file);
}

Test(queries, every_dialect_gives_the_same_query) {
    static const dialect dialects[] = {
        {"", ",", "", ".5", "\n", true, false},
        {"", ",", "", ".5", "\n", false, false},
        {"", ", ", "", ".5", ",note\n", true, true},
        {"\xef\xbb\xbfsep=;\r\n", ";", "", ",5", ";;\r\n;;;\r\n", true, false},
        {"Exported today, by hand\n\n", ",", "\"", ",5", ",\"a, \"\"b\"\"\nc\"\n", true, false},
        {"# comment\n", "\t", "", ".50E+00", "\r", true, false},
    };
    for (size_t i = 0; i < LENGTH(dialects); i++) {
        write_table(&dialects[i]);
        bk_query *queries = NULL;
        size_t count = 0;
        bk_error error = {0};
        cr_assert_eq(bk_queries_read("queries.csv", &queries, &count, &error), BK_OK, "%zu: %s", i,
                     error.message);
        cr_assert_eq(count, 1);
        cr_expect_eq(queries[0].kind, BK_EDGE_EDGE);
        for (int k = 0; k < 24; k++)
            cr_expect_eq(queries[0].points[k / 12][k / 3 % 4][k % 3], k + 0.5);
        free(queries);
    }
}

static void expect_bad_table(const char *part) {
    bk_query *queries = NULL;
    size_t count = 0;
    bk_error error = {0};
    expect_refusal(bk_queries_read("queries.csv", &queries, &count, &error), &error, part);
    cr_expect_null(queries);
}

Test(queries, errors_name_the_line_and_the_column) {
    write_table(&(dialect){"", ",", "", ",5", "\n", true, false});
    expect_bad_table("queries.csv:2: the row has more than the 25 cells");
    write_table(&(dialect){"", ",", "", "e999", "\n", true, false});
    expect_bad_table("queries.csv:2: y0_t0 is infinite");
    write_table(&(dialect){"", ",", "", "", "\nvf,1,2\n", true, false});
    expect_bad_table("queries.csv:2: z0_t0 is missing");
    write_table(&(dialect){"", ",", "", "", "\nfv,1,2\n", true, false});
    expect_bad_table("queries.csv:2: type 'fv' is neither vf nor ee");
    write_text("queries.csv", "type,x0_t0\n");
    expect_bad_table("queries.csv:1: there is no column y0_t0");
    write_text("queries.csv", "a,b\n1,2\n");
    expect_bad_table("no header");
}

Test(queries, a_written_table_reads_back_exactly) {
    bk_query query = {.kind = BK_VERTEX_FACE};
    for (int k = 0; k < 24; k++) query.points[k / 12][k / 3 % 4][k % 3] = ldexp(-1.0 / 3, -40 * k);
    cr_assert_eq(bk_queries_write("queries.csv", &query, 1, NULL), BK_OK);
    bk_query *read = NULL;
    size_t count = 0;
    cr_assert_eq(bk_queries_read("queries.csv", &read, &count, NULL), BK_OK);
    cr_assert_eq(count, 1);
    cr_expect_eq(read->kind, BK_VERTEX_FACE);
    cr_expect_arr_eq(read->points, query.points, sizeof query.points);
    free(read);
}

Test(queries, points_read_in_every_dialect) {
    static const char *const spellings[] = {
        "  0.5   -2  1e-5 \n", "sep=;\r\nScan 3\r\nZ;note;Y;X;;\r\n1E-05;;-2;0,5\r\n;;;\r\n",
        ",x,y,z\n0,\"0.5\",\"-2.0\",0.00001"};
    for (size_t i = 0; i < LENGTH(spellings); i++) {
        write_utf16("points.csv", spellings[i], false);
        double *point = NULL;
        size_t rows = 0;
        cr_assert_eq(bk_batch_read("points.csv", false, &point, &rows, NULL), BK_OK, "%zu", i);
        cr_expect(rows == 1 && point[0] == 0.5 && point[1] == -2 && point[2] == 1e-5, "%zu", i);
        free(point);
    }
}
