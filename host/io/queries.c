#include "results.h"

#include "table.h"

#include <math.h>
#include <stdlib.h>

enum { COORDINATES = 24, FIELDS };

#define POINT(index, time) "x" #index "_t" #time, "y" #index "_t" #time, "z" #index "_t" #time
#define POINTS(time) POINT(0, time), POINT(1, time), POINT(2, time), POINT(3, time)

static const char *const names[FIELDS] = {"type", POINTS(0), POINTS(1)};

bk_status bk_queries_read(const char *path, bk_query **queries, size_t *count, bk_error *error) {
    static const bk_columns columns = {names, FIELDS, "type, x0_t0, y0_t0, ... z3_t1", true};
    double *values = NULL;
    *queries = NULL;
    BK_TRY(bk_columns_read(path, &columns, &values, count, error));
    if (*count) *queries = calloc(*count, sizeof **queries);
    for (size_t i = 0; *queries && i < *count; i++) {
        const double *row = values + FIELDS * i;
        (*queries)[i].kind = row[0] == BK_VERTEX_FACE ? BK_VERTEX_FACE : BK_EDGE_EDGE;
        for (int field = 0; field < COORDINATES; field++)
            (*queries)[i].points[field / 12][field / 3 % 4][field % 3] = row[1 + field];
    }
    free(values);
    if (*queries || *count == 0) return BK_OK;
    *count = 0;
    return BK_NO_MEMORY(error, path);
}

bk_status bk_queries_write(const char *path, const bk_query *queries, size_t count,
                           bk_error *error) {
    bk_output_file *file = NULL;
    BK_TRY(bk_output_file_open(path, &file, error));
    bk_output_file_print(file, "%s", names[0]);
    for (int field = 0; field < COORDINATES; field++)
        bk_output_file_print(file, ",%s", names[1 + field]);
    for (size_t i = 0; i < count; i++) {
        bk_output_file_print(file, "\n%s", queries[i].kind == BK_VERTEX_FACE ? "vf" : "ee");
        for (int field = 0; field < COORDINATES; field++)
            bk_output_file_real(file, ",", queries[i].points[field / 12][field / 3 % 4][field % 3]);
    }
    bk_output_file_text(file, "\n");
    return bk_output_file_close(file, BK_OK, error);
}

bk_status bk_query_answers_write(const char *path, const double *times, size_t count,
                                 bk_error *error) {
    bk_output_file *file = NULL;
    BK_TRY(bk_output_file_open(path, &file, error));
    bk_output_file_text(file, "hit,toi\n");
    for (size_t i = 0; i < count; i++) {
        bk_output_file_real(file, isinf(times[i]) ? "0," : "1,", times[i]);
        bk_output_file_text(file, "\n");
    }
    return bk_output_file_close(file, BK_OK, error);
}
