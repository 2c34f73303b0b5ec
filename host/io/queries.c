#include "queries.h"

#include "array.h"
#include "error.h"
#include "number.h"
#include "output_file.h"
#include "table.h"

#include <math.h>
#include <stdlib.h>

// A field is a coordinate, numbered as in bk_query.points, or the type.
enum { COORDINATES = 24, TYPE = COORDINATES, FIELDS, NO_FIELD = -1 };

#define BAD_LINE(table, ...) \
    BK_IO_BAD_LINE(error, (table)->text.path, (table)->text.line, __VA_ARGS__)

typedef struct field_name {
    char text[6];
} field_name;

typedef struct layout {
    bk_io_array fields; ///< An int for each column.
} layout;

static field_name name_of(int field) {
    if (field == TYPE) return (field_name){"type"};
    return (field_name){{(char)('x' + field % 3), (char)('0' + field / 3 % 4), '_', 't',
                         (char)('0' + field / 12), '\0'}};
}

static int field_named(bk_span cell) {
    for (int field = 0; field < FIELDS; field++)
        if (bk_span_is(cell, name_of(field).text)) return field;
    return NO_FIELD;
}

static bool read_kind(bk_span cell, bk_pair_kind *kind) {
    *kind = bk_span_is(cell, "vf") ? BK_VERTEX_FACE : BK_EDGE_EDGE;
    return *kind == BK_VERTEX_FACE || bk_span_is(cell, "ee");
}

static bool is_header(bk_table table) {
    int named = 0;
    for (bk_span cell; bk_table_next_cell(&table, &cell);) named += field_named(cell) != NO_FIELD;
    return named >= 2;
}

static bool is_data(bk_table table) {
    bk_span cell;
    bk_pair_kind kind;
    return bk_table_next_cell(&table, &cell) && read_kind(cell, &kind) && !table.row_ended;
}

// Skips titles. The separator is the one under which a row reads as the header or as data.
static bool find_first_row(bk_table *table) {
    static const char *const separators[] = {",", ";", "\t", "|", " "};
    while (bk_table_next_row(table))
        for (size_t i = 0; i < sizeof separators / sizeof *separators; i++) {
            table->separators = separators[i];
            if (is_header(*table) || is_data(*table)) return true;
        }
    return false;
}

static bk_status read_layout(bk_table table, layout *columns, bk_error *error) {
    const bool has_header = is_header(table);
    bool seen[FIELDS] = {false};
    for (bk_span cell; bk_table_next_cell(&table, &cell);) {
        const size_t column = columns->fields.count;
        int field = NO_FIELD;
        if (has_header) field = field_named(cell);
        else if (column < FIELDS) field = column == 0 ? TYPE : (int)column - 1;
        if (field != NO_FIELD) {
            if (seen[field]) return BAD_LINE(&table, "a second column %s", name_of(field).text);
            seen[field] = true;
        }
        if (!bk_io_array_append(&columns->fields, &field, 1, sizeof field))
            return BK_IO_NO_MEMORY(error, table.text.path);
    }
    for (int field = 0; field < FIELDS; field++)
        if (!seen[field]) return BAD_LINE(&table, "there is no column %s", name_of(field).text);
    return BK_OK;
}

static bk_status read_row(bk_table *table, const layout *columns, bk_query *query,
                          bk_error *error) {
    const int *fields = columns->fields.data;
    for (size_t column = 0; column < columns->fields.count; column++) {
        bk_span cell = bk_span_of("");
        bk_table_next_cell(table, &cell);
        const int field = fields[column];
        if (field == TYPE && !read_kind(cell, &query->kind))
            return BAD_LINE(table, "type '%.*s' is neither vf nor ee", BK_SPAN_QUOTE(cell));
        if (field != TYPE && field != NO_FIELD)
            BK_IO_TRY(bk_table_number(table, cell, name_of(field).text,
                                      &query->points[field / 12][field / 3 % 4][field % 3], error));
    }
    // A stray separator, such as a decimal comma without quotes, shifts every later value.
    for (bk_span cell; bk_table_next_cell(table, &cell);)
        if (!bk_span_is_empty(cell))
            return BAD_LINE(table, "the row has more than the %zu cells of the first",
                            columns->fields.count);
    return BK_OK;
}

static bk_status read_rows(bk_table *table, layout *columns, bk_io_array *queries,
                           bk_error *error) {
    if (!find_first_row(table))
        return BK_IO_BAD_INPUT(error, table->text.path,
                               "no header with the columns type, x0_t0, y0_t0, ... z3_t1");
    BK_IO_TRY(read_layout(*table, columns, error));
    for (bool more = true; more; more = bk_table_next_row(table)) {
        if (!is_data(*table) && is_header(*table)) { // Also where files were joined.
            for (bk_span cell; bk_table_next_cell(table, &cell);) continue; // It may span lines.
            continue;
        }
        bk_query query = {0};
        BK_IO_TRY(read_row(table, columns, &query, error));
        if (!bk_io_array_append(queries, &query, 1, sizeof query))
            return BK_IO_NO_MEMORY(error, table->text.path);
    }
    return bk_table_check_decimal_marks(table, error);
}

bk_status bk_queries_read(const char *path, bk_query **queries, size_t *count, bk_error *error) {
    *queries = NULL;
    *count = 0;
    bk_table table = {0};
    BK_IO_TRY(bk_text_load(path, &table.text, error));
    layout columns = {0};
    bk_io_array rows = {0};
    const bk_status status = read_rows(&table, &columns, &rows, error);
    bk_text_free(&table.text);
    free(columns.fields.data);
    if (status != BK_OK) {
        free(rows.data);
        return status;
    }
    *queries = rows.data;
    *count = rows.count;
    return BK_OK;
}

bk_status bk_queries_write(const char *path, const bk_query *queries, size_t count,
                           bk_error *error) {
    bk_output_file *file = NULL;
    BK_IO_TRY(bk_output_file_open(path, &file, error));
    bk_output_file_print(file, "%s", name_of(TYPE).text);
    for (int field = 0; field < COORDINATES; field++)
        bk_output_file_print(file, ",%s", name_of(field).text);
    for (size_t i = 0; i < count; i++) {
        bk_output_file_print(file, "\n%s", queries[i].kind == BK_VERTEX_FACE ? "vf" : "ee");
        for (int field = 0; field < COORDINATES; field++)
            bk_output_file_print(file, "," BK_EXACT,
                                 queries[i].points[field / 12][field / 3 % 4][field % 3]);
    }
    bk_output_file_print(file, "\n");
    return bk_output_file_close(file, BK_OK, error);
}

bk_status bk_query_answers_write(const char *path, const double *times, size_t count,
                                 bk_error *error) {
    bk_output_file *file = NULL;
    BK_IO_TRY(bk_output_file_open(path, &file, error));
    bk_output_file_print(file, "hit,toi\n");
    for (size_t i = 0; i < count; i++)
        bk_output_file_print(file, "%d," BK_EXACT "\n", !isinf(times[i]), times[i]);
    return bk_output_file_close(file, BK_OK, error);
}
