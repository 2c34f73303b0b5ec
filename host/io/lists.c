#include "lists.h"

#include "number.h"
#include "output_file.h"
#include "table.h"

#include <string.h>

// The first bytes of the digits that an East Asian keyboard types.
#define FULL_WIDTH_FORM "\xef\xbc"

// Brackets separate numbers too, so that a list pasted from Python or JSON reads as it is.
#define SEPARATORS_BUT_COMMA "; \t[]"
#define SEPARATORS "," SEPARATORS_BUT_COMMA

static bool next_in_row(bk_table *table, bk_span *cell) {
    while (bk_table_next_cell(table, cell)) {
        const bk_span data =
            bk_table_is_missing_value(*cell) ? *cell : bk_span_before_comment(*cell);
        if (data.end != cell->end) table->row_ended = true;
        for (*cell = data; cell->begin < cell->end && cell->end[-1] == ',';) cell->end--;
        if (!bk_span_is_empty(*cell)) return true;
    }
    return false;
}

static bool next_in_file(bk_table *table, bk_span *cell) {
    while (!next_in_row(table, cell))
        if (!bk_table_next_row(table)) return false;
    return true;
}

static size_t count_cells(bk_table table, bool (*next)(bk_table *, bk_span *)) {
    size_t count = 0;
    for (bk_span cell; next(&table, &cell);) count++;
    return count;
}

// A damaged first value must be an error, and not a title that is skipped. So a title does not
// begin like a number, nor end in data, as "pins: 1 2" does, or "about 5" right under a header.
static bool is_title(bk_table table, bool follows_title) {
    bk_span first, last;
    if (!next_in_row(&table, &first)) return true;
    last = first;
    size_t numbers = 0;
    for (bk_span cell; next_in_row(&table, &cell); last = cell) numbers += bk_table_is_number(cell);
    if (strchr("({", *first.begin) && bk_span_length(first) > 1) first.begin++;
    const bool begins_like_value = strchr("0123456789-.", *first.begin) ||
                                   bk_span_starts_with(first, FULL_WIDTH_FORM) ||
                                   bk_table_is_number(first) || bk_table_is_missing_value(first);
    return !begins_like_value && !(bk_table_is_number(last) && (numbers >= 2 || follows_title));
}

/// The columns up to the last that is not empty.
static size_t count_columns(bk_table table, const char *separator) {
    table.separators = separator;
    size_t column = 0, last = 0;
    for (bk_span cell; bk_table_next_cell(&table, &cell);) {
        column++;
        if (!bk_span_is_empty(cell)) last = column;
    }
    return last;
}

// Columns such as "vertex,mass" would otherwise be read as one long list.
static bk_status refuse_columns(const bk_table *header, const bk_table *row, bk_error *error) {
    static const char *const separators[] = {";", "\t", ","};
    for (size_t i = 0; i < sizeof separators / sizeof *separators; i++) {
        const size_t columns = count_columns(*header, separators[i]);
        if (columns >= 2 && (count_columns(*row, separators[i]) == columns ||
                             count_cells(*row, next_in_row) == columns))
            return BK_TABLE_BAD_ROW(
                header, error, "the table has %zu columns; keep only the one to be read", columns);
    }
    return BK_OK;
}

// Leaves the table in its first row of data.
static bk_status skip_titles(bk_table *table, bk_error *error) {
    bk_table header = {0};
    for (; bk_table_next_row(table); header = *table)
        if (!is_title(*table, header.text.line && header.text.line + 1 == table->text.line))
            return header.text.line ? refuse_columns(&header, table, error) : BK_OK;
    table->row_ended = true;
    return header.text.line
               ? BK_TABLE_BAD_ROW(&header, error, "there is text but no list of numbers")
               : BK_OK;
}

/// Whether a comma is followed by zeros alone, as in 3,0.
static bool may_be_whole_decimal(bk_span cell) {
    const char *c = bk_span_before(cell, ',').end + 1;
    while (c < cell.end && *c == '0') c++;
    return c == cell.end;
}

// In a column of single indices, 1,234 and 3,0 are more likely one index than two.
static bk_status refuse_commas_within_indices(bk_table table, bk_error *error) {
    table.separators = SEPARATORS_BUT_COMMA;
    bk_table doubtful = {0};
    bk_span doubtful_cell = {0};
    size_t cells = 0;
    bool is_column = true, has_groups = false;
    for (bk_span cell; next_in_file(&table, &cell); cells++) {
        const bool has_comma = bk_span_contains(cell, ',');
        is_column &= has_comma;
        if (!has_comma) continue;
        has_groups |= bk_table_may_be_grouped(cell, ',');
        if (!bk_table_may_be_grouped(cell, ',') && !may_be_whole_decimal(cell)) return BK_OK;
        if (doubtful.text.line) continue;
        doubtful = table;
        doubtful_cell = cell;
    }
    return doubtful.text.line && cells > 1 && (has_groups || is_column)
               ? bk_table_ambiguous_index(&doubtful, doubtful_cell, error)
               : BK_OK;
}

static bk_status read_indices(bk_table *table, size_t limit, bk_array *indices, bk_error *error) {
    BK_TRY(skip_titles(table, error));
    BK_TRY(refuse_commas_within_indices(*table, error));
    for (bk_span cell; next_in_file(table, &cell);) {
        uint32_t index = 0;
        BK_TRY(bk_table_index(table, cell, limit, &index, error));
        if (!bk_array_append(indices, &index, 1, sizeof index))
            return BK_NO_MEMORY(error, table->text.path);
    }
    return BK_OK;
}

bk_status bk_indices_read(const char *path, size_t limit, bk_array *indices, bk_error *error) {
    bk_table table = {.separators = SEPARATORS};
    BK_TRY(bk_table_load(path, &table, error));
    const bk_status status = read_indices(&table, limit, indices, error);
    bk_text_free(&table.text);
    return status;
}

// Whether 1,5 is one value or two. It is one if every word of the file then reads as a number.
// Only where that is all the file holds does the count decide.
static bool commas_are_decimal_marks(bk_table table, size_t count) {
    const bool halves_fit = count_cells(table, next_in_file) == count;
    table.separators = SEPARATORS_BUT_COMMA;
    size_t cells = 0;
    for (bk_span cell; next_in_file(&table, &cell); cells++)
        if (!bk_table_is_number(cell)) return false;
    return cells > 1 || !halves_fit;
}

// Rows such as 0,1 and 1,1 that count up from 0 or 1 are more likely a vertex and its value.
static bool counts_up_before_commas(bk_table table) {
    int64_t first = 0, rows = 0;
    for (bk_span cell; next_in_file(&table, &cell); rows++) {
        int64_t head = 0;
        if (!bk_span_contains(cell, ',') || !bk_parse_integer(bk_span_before(cell, ','), &head))
            return false;
        if (rows == 0 && head == 1) first = 1;
        if (head != first + rows) return false;
    }
    return rows >= 3;
}

static bk_status read_values(bk_table *table, const char *what, size_t count, double *values,
                             bk_error *error) {
    BK_TRY(skip_titles(table, error));
    if (commas_are_decimal_marks(*table, count)) {
        table->separators = SEPARATORS_BUT_COMMA;
        if (counts_up_before_commas(*table))
            return BK_TABLE_BAD_ROW(table, error,
                                    "the commas are ambiguous; leave out a column of vertex "
                                    "numbers, or use decimal points");
    }
    size_t found = 0;
    for (bk_span cell; next_in_file(table, &cell); found++) {
        double value = 0;
        BK_TRY(bk_table_number(table, cell, what, &value, error));
        if (value < 0)
            return BK_TABLE_BAD_ROW(table, error, "%s %.*s is negative", what, BK_SPAN_QUOTE(cell));
        if (found < count) values[found] = value;
    }
    if (found != count)
        return BK_BAD_INPUT(error, table->text.path,
                            "expected one %s for each of %zu vertices, but found %zu", what, count,
                            found);
    return bk_table_check_decimal_marks(table, error);
}

bk_status bk_values_read(const char *path, const char *what, size_t count, double *values,
                         bk_error *error) {
    bk_table table = {.separators = SEPARATORS};
    BK_TRY(bk_table_load(path, &table, error));
    const bk_status status = read_values(&table, what, count, values, error);
    bk_text_free(&table.text);
    return status;
}

bk_status bk_indices_write(const char *path, const uint32_t *indices, size_t count,
                           bk_error *error) {
    bk_output_file *file = NULL;
    BK_TRY(bk_output_file_open(path, &file, error));
    for (size_t i = 0; i < count; i++) bk_output_file_print(file, "%u\n", indices[i]);
    return bk_output_file_close(file, BK_OK, error);
}

bk_status bk_values_write(const char *path, const double *values, size_t count, bk_error *error) {
    bk_output_file *file = NULL;
    BK_TRY(bk_output_file_open(path, &file, error));
    for (size_t i = 0; i < count; i++) {
        bk_output_file_real(file, "", values[i]);
        bk_output_file_text(file, "\n");
    }
    return bk_output_file_close(file, BK_OK, error);
}
