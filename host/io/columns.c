
#include "host/base/array.h"
#include "table.h"

#include <stdlib.h>

enum { NO_FIELD = -1 };

typedef struct column_map {
    const bk_columns *wanted;
    bk_array fields; ///< For each column of the file, an int: its place among the names.
} column_map;

static int field_named(const bk_columns *wanted, bk_span cell) {
    for (int field = 0; field < wanted->count; field++)
        if (bk_span_is(cell, wanted->names[field])) return field;
    return NO_FIELD;
}

static bool is_kind(bk_span cell) {
    return bk_span_is(cell, "vf") || bk_span_is(cell, "ee");
}

static bool is_header(const bk_columns *wanted, bk_table table) {
    int named = 0;
    for (bk_span cell; bk_table_next_cell(&table, &cell);)
        named += field_named(wanted, cell) != NO_FIELD;
    return named >= 2;
}

static bool is_data(const bk_columns *wanted, bk_table table, int least_numbers) {
    bk_span cell;
    if (wanted->starts_with_kind)
        return bk_table_next_cell(&table, &cell) && is_kind(cell) && !table.row_ended;
    int numbers = 0;
    while (bk_table_next_cell(&table, &cell)) numbers += bk_table_is_number(cell);
    return numbers >= least_numbers;
}

// Skips titles. The separator is the one under which a row reads as the header or as data. A row
// with too few numbers is taken for data too, so that it fails rather than goes missing.
static bool find_first_row(const bk_columns *wanted, bk_table *table) {
    static const char *const separators[] = {",", ";", "\t", "|", " "};
    enum { COUNT = sizeof separators / sizeof *separators };
    while (bk_table_next_row(table))
        for (size_t i = 0; i < 2 * (size_t)COUNT; i++) {
            table->separators = separators[i % COUNT];
            if (is_header(wanted, *table) || is_data(wanted, *table, i < COUNT ? wanted->count : 2))
                return true;
        }
    return false;
}

static bk_status read_layout(bk_table table, column_map *columns, bk_error *error) {
    const bk_columns *wanted = columns->wanted;
    const bool has_header = is_header(wanted, table);
    bool seen[BK_MOST_COLUMNS] = {false};
    for (bk_span cell; bk_table_next_cell(&table, &cell);) {
        const size_t column = columns->fields.count;
        int field = NO_FIELD;
        if (has_header) field = field_named(wanted, cell);
        else if (column < (size_t)wanted->count) field = (int)column;
        else if (!wanted->starts_with_kind && !bk_span_is_empty(cell))
            return BK_TABLE_BAD_ROW(&table, error, "without a header the only columns are %s",
                                    wanted->summary);
        if (field != NO_FIELD) {
            if (seen[field])
                return BK_TABLE_BAD_ROW(&table, error, "a second column %s", wanted->names[field]);
            seen[field] = true;
        }
        if (!bk_array_append(&columns->fields, &field, 1, sizeof field))
            return BK_NO_MEMORY(error, table.text.path);
    }
    for (int field = 0; field < wanted->count; field++)
        if (!seen[field])
            return BK_TABLE_BAD_ROW(&table, error, "there is no column %s", wanted->names[field]);
    return BK_OK;
}

static bk_status read_row(bk_table *table, const column_map *columns, double *row,
                          bk_error *error) {
    const int *fields = columns->fields.data;
    int taken = 0;
    for (size_t column = 0; column < columns->fields.count; column++) {
        bk_span cell = bk_span_of("");
        if (!bk_table_next_cell(table, &cell) && taken == columns->wanted->count) break;
        const int field = fields[column];
        taken += field != NO_FIELD;
        if (field == 0 && columns->wanted->starts_with_kind) {
            if (!is_kind(cell))
                return BK_TABLE_BAD_ROW(table, error, "type '%.*s' is neither vf nor ee",
                                        BK_SPAN_QUOTE(cell));
            row[0] = bk_span_is(cell, "vf") ? BK_VERTEX_FACE : BK_EDGE_EDGE;
        } else if (field != NO_FIELD) {
            BK_TRY(bk_table_number(table, cell, columns->wanted->names[field], row + field, error));
        }
    }
    // A stray separator, such as a decimal comma without quotes, shifts every later value.
    for (bk_span cell; bk_table_next_cell(table, &cell);)
        if (!bk_span_is_empty(cell))
            return BK_TABLE_BAD_ROW(table, error,
                                    "the row has more than the %zu cells of the first",
                                    columns->fields.count);
    return BK_OK;
}

static bk_status read_rows(bk_table *table, column_map *columns, bk_array *rows, bk_error *error) {
    const bk_columns *wanted = columns->wanted;
    if (!find_first_row(wanted, table))
        return BK_BAD_INPUT(error, table->text.path, "no header with the columns %s",
                            wanted->summary);
    BK_TRY(read_layout(*table, columns, error));
    // A first column that is not read may hold names, such as #1.
    const int *fields = columns->fields.data;
    table->keeps_comments = fields && fields[0] == NO_FIELD;
    for (bool more = true; more; more = bk_table_next_row(table)) {
        const bk_span text = bk_span_trim(table->row);
        if (bk_span_starts_with(text, "#") && !bk_table_is_missing_value(text)) {
            if (!is_data(wanted, *table, wanted->count)) continue;
            return BK_TABLE_BAD_ROW(table, error,
                                    "a row that begins with # may be a comment or have such a "
                                    "name; remove it or quote the name");
        }
        // Skips the header, which comes again where files were concatenated.
        if (!is_data(wanted, *table, wanted->count) && is_header(wanted, *table)) {
            for (bk_span cell; bk_table_next_cell(table, &cell);) continue; // It may span lines.
            continue;
        }
        double row[BK_MOST_COLUMNS] = {0};
        BK_TRY(read_row(table, columns, row, error));
        if (!bk_array_append(rows, row, 1, (size_t)wanted->count * sizeof *row))
            return BK_NO_MEMORY(error, table->text.path);
    }
    return bk_table_check_decimal_marks(table, error);
}

bk_status bk_columns_read(const char *path, const bk_columns *columns, double **values,
                          size_t *rows, bk_error *error) {
    *values = NULL;
    *rows = 0;
    bk_table table = {0};
    BK_TRY(bk_table_load(path, &table, error));
    column_map found = {.wanted = columns};
    bk_array read = {0};
    const bk_status status = read_rows(&table, &found, &read, error);
    bk_text_free(&table.text);
    free(found.fields.data);
    if (status != BK_OK) {
        free(read.data);
        return status;
    }
    *values = read.data;
    *rows = read.count;
    return BK_OK;
}
