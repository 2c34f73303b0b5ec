#include "recorded.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

static double next_number(char **cursor) {
    cr_assert_eq(**cursor, ',');
    const char *field = *cursor + 1;
    const double number = strtod(field, cursor);
    cr_assert_neq(*cursor, field);
    return number;
}

static recorded_query parse_row(char *row) {
    recorded_query parsed = {0};
    parsed.query.kind = strncmp(row, "vf", 2) == 0 ? QUERY_VERTEX_FACE : QUERY_EDGE_EDGE;
    char *cursor = row + 2;
    for (int end = 0; end < 2; end++)
        for (int point = 0; point < 4; point++)
            for (int axis = 0; axis < 3; axis++)
                parsed.query.points[end][point][axis] = next_number(&cursor);
    parsed.collides = next_number(&cursor) != 0;
    return parsed;
}

const recorded_query *recorded_queries(void) {
    static const char path[] = BK_SHARED_DIR "/queries/degenerate.csv";
    static recorded_query queries[RECORDED_COUNT];
    FILE *file = fopen(path, "r");
    if (!file) cr_skip_test("%s is absent", path);

    char row[1024];
    cr_assert_not_null(fgets(row, sizeof row, file), "%s has no header", path);
    for (int i = 0; i < RECORDED_COUNT; i++) {
        cr_assert_not_null(fgets(row, sizeof row, file), "%s ends after %d queries", path, i);
        queries[i] = parse_row(row);
    }
    cr_assert_null(fgets(row, sizeof row, file), "%s has more queries than expected", path);
    fclose(file);
    return queries;
}
