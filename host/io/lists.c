#include "lists.h"

#include "error.h"
#include "number.h"
#include "output_file.h"
#include "table.h"

#include <string.h>

// The first bytes of the digits that an East Asian keyboard types.
#define FULL_WIDTH_FORM "\xef\xbc"

// Brackets part numbers too, so that a list pasted from Python or JSON reads as it is.
#define SEPARATORS_BUT_COMMA "; \t[]"
#define SEPARATORS "," SEPARATORS_BUT_COMMA

#define BAD_LINE(table, ...) \
    BK_IO_BAD_LINE(error, (table)->text.path, (table)->text.line, __VA_ARGS__)

static bool next_in_row(bk_table *table, bk_span *cell) {
    while (bk_table_next_cell(table, cell)) {
        const bk_span data = bk_table_is_missing_value(*cell) ? *cell : bk_span_before(*cell, '#');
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
    const bool begins_like_value = strchr("0123456789-.", *first.begin) ||
                                   bk_span_starts_with(first, FULL_WIDTH_FORM) ||
                                   bk_table_is_number(first) || bk_table_is_missing_value(first);
    return !begins_like_value && !(bk_table_is_number(last) && (numbers >= 2 || follows_title));
}

// Leaves the table in its first row of data.
static bk_status skip_titles(bk_table *table, bk_error *error) {
    bk_table header = {0};
    for (; bk_table_next_row(table); header = *table) {
        if (is_title(*table, header.text.line && header.text.line + 1 == table->text.line))
            continue;
        if (!header.text.line) return BK_OK;
        // Columns such as "vertex,mass" would otherwise be read as one long list.
        header.separators = ",;\t";
        size_t columns = 0, last_named = 0;
        for (bk_span cell; bk_table_next_cell(&header, &cell);) {
            columns++;
            if (!bk_span_is_empty(cell)) last_named = columns;
        }
        if (last_named < 2 || count_cells(*table, next_in_row) != last_named) return BK_OK;
        return BAD_LINE(&header, "the table has %zu columns; keep only the one to be read",
                        last_named);
    }
    table->row_ended = true;
    return header.text.line ? BAD_LINE(&header, "there is text but no list of numbers") : BK_OK;
}

static bk_status ambiguous_index(const bk_table *table, bk_span cell, bk_error *error) {
    return BAD_LINE(table,
                    "'%.*s' is ambiguous; write indices as plain digits, without thousands "
                    "separators, and put a space after a comma between two",
                    BK_SPAN_QUOTE(cell));
}

// In a column of single indices, 1,234 is more likely one index than two.
static bk_status refuse_grouped_column(bk_table table, bk_error *error) {
    table.separators = SEPARATORS_BUT_COMMA;
    bk_table doubtful = {0};
    bk_span doubtful_cell = {0};
    size_t cells = 0;
    for (bk_span cell; next_in_file(&table, &cell); cells++) {
        if (bk_span_before(cell, ',').end == cell.end) continue;
        if (!bk_table_may_be_grouped(cell, ',')) return BK_OK;
        if (doubtful.text.line) continue;
        doubtful = table;
        doubtful_cell = cell;
    }
    return doubtful.text.line && cells > 1 ? ambiguous_index(&doubtful, doubtful_cell, error)
                                           : BK_OK;
}

static bk_status read_indices(bk_table *table, size_t limit, bk_io_array *indices,
                              bk_error *error) {
    BK_IO_TRY(skip_titles(table, error));
    BK_IO_TRY(refuse_grouped_column(*table, error));
    for (bk_span cell; next_in_file(table, &cell);) {
        if (bk_table_may_be_grouped(cell, '.') || bk_table_may_be_grouped(cell, ','))
            return ambiguous_index(table, cell, error);
        double value = 0;
        BK_IO_TRY(bk_table_number(table, cell, "vertex index", &value, error));
        if (value < 0 || value >= (double)limit)
            return BAD_LINE(table, "vertex index %.*s is out of range; there are %zu vertices",
                            BK_SPAN_QUOTE(cell), limit);
        const uint32_t index = (uint32_t)value;
        if (index != value)
            return BAD_LINE(table, "vertex index %.*s is not a whole number", BK_SPAN_QUOTE(cell));
        if (!bk_io_array_append(indices, &index, 1, sizeof index))
            return BK_IO_NO_MEMORY(error, table->text.path);
    }
    return BK_OK;
}

bk_status bk_indices_read(const char *path, size_t limit, bk_io_array *indices, bk_error *error) {
    bk_table table = {.separators = SEPARATORS};
    BK_IO_TRY(bk_text_load(path, &table.text, error));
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

static bk_status read_values(bk_table *table, const char *what, size_t count, double *values,
                             bk_error *error) {
    BK_IO_TRY(skip_titles(table, error));
    if (commas_are_decimal_marks(*table, count)) table->separators = SEPARATORS_BUT_COMMA;
    size_t found = 0;
    for (bk_span cell; next_in_file(table, &cell); found++) {
        double value = 0;
        BK_IO_TRY(bk_table_number(table, cell, what, &value, error));
        if (value < 0) return BAD_LINE(table, "%s %.*s is negative", what, BK_SPAN_QUOTE(cell));
        if (found < count) values[found] = value;
    }
    if (found != count)
        return BK_IO_BAD_INPUT(error, table->text.path,
                               "expected one %s for each of %zu vertices, but found %zu", what,
                               count, found);
    return bk_table_check_decimal_marks(table, error);
}

bk_status bk_values_read(const char *path, const char *what, size_t count, double *values,
                         bk_error *error) {
    bk_table table = {.separators = SEPARATORS};
    BK_IO_TRY(bk_text_load(path, &table.text, error));
    const bk_status status = read_values(&table, what, count, values, error);
    bk_text_free(&table.text);
    return status;
}

bk_status bk_indices_write(const char *path, const uint32_t *indices, size_t count,
                           bk_error *error) {
    bk_output_file *file = NULL;
    BK_IO_TRY(bk_output_file_open(path, &file, error));
    for (size_t i = 0; i < count; i++) bk_output_file_print(file, "%u\n", indices[i]);
    return bk_output_file_close(file, BK_OK, error);
}

bk_status bk_values_write(const char *path, const double *values, size_t count, bk_error *error) {
    bk_output_file *file = NULL;
    BK_IO_TRY(bk_output_file_open(path, &file, error));
    for (size_t i = 0; i < count; i++) bk_output_file_print(file, BK_EXACT "\n", values[i]);
    return bk_output_file_close(file, BK_OK, error);
}
