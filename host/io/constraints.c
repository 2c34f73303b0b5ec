#include "constraints.h"

#include "error.h"
#include "number.h"
#include "output_file.h"
#include "table.h"

#include <math.h>
#include <stdio.h>

#define GUIDE_COLUMNS "vertex,kind,x,y,z"
#define ATTACHMENT_COLUMNS "vertex,a0,a1,a2,w0,w1,w2,length"
#define SEAM_COLUMNS "vertex,anchor,length"

/// As loose as the library's, which could not name the line.
#define WEIGHT_SUM_TOLERANCE 1e-5

#define BAD_ROW(row, ...) \
    BK_IO_BAD_LINE(error, (row)->table.text.path, (row)->table.text.line, __VA_ARGS__)

enum { GUIDE_CELLS = 5, SEAM_CELLS = 3, ATTACHMENT_CELLS = 8 };

typedef struct cursor {
    bk_table table;
    size_t vertex_count;
    bk_span cells[ATTACHMENT_CELLS];
    size_t cell_count; ///< May exceed the cells that are kept.
} cursor;

typedef bk_status row_reader(cursor *row, bk_io_array *items, bk_error *error);

// A comma parts cells only where nothing else does, since it may be a decimal mark.
static void split_row(cursor *row) {
    static const char *const separators[] = {";", "\t", ",", " "};
    bk_table *table = &row->table;
    for (size_t i = 0; i < sizeof separators / sizeof *separators; i++) {
        table->separators = separators[i];
        if (bk_span_before(table->row, *separators[i]).end != table->row.end) break;
    }
    row->cell_count = 0;
    for (bk_span cell; bk_table_next_cell(table, &cell);) {
        if (bk_span_is_empty(cell)) continue;
        if (row->cell_count < ATTACHMENT_CELLS) row->cells[row->cell_count] = cell;
        row->cell_count++;
    }
}

// Only the very header is skipped: one in another order must fail, as a row that is no data.
static bool is_header(const cursor *row, const char *columns) {
    bk_table names = {.separators = ",", .row = bk_span_of(columns)};
    size_t count = 0;
    for (bk_span name; bk_table_next_cell(&names, &name); count++) {
        char word[sizeof ATTACHMENT_COLUMNS];
        snprintf(word, sizeof word, "%.*s", BK_SPAN_QUOTE(name));
        if (count >= row->cell_count || !bk_span_is(row->cells[count], word)) return false;
    }
    return count == row->cell_count;
}

static bk_status read_vertex(cursor *row, size_t cell, uint32_t *vertex, bk_error *error) {
    int64_t value = 0;
    if (!bk_parse_integer(row->cells[cell], &value))
        return BAD_ROW(row, "'%.*s' is not a vertex index", BK_SPAN_QUOTE(row->cells[cell]));
    if (value < 0 || (uint64_t)value >= row->vertex_count)
        return BAD_ROW(row, "vertex index %.*s is out of range; there are %zu vertices",
                       BK_SPAN_QUOTE(row->cells[cell]), row->vertex_count);
    *vertex = (uint32_t)value;
    return BK_OK;
}

static bk_status read_amount(cursor *row, size_t cell, const char *what, double *value,
                             bk_error *error) {
    BK_IO_TRY(bk_table_number(&row->table, row->cells[cell], what, value, error));
    if (*value >= 0) return BK_OK;
    return BAD_ROW(row, "%s %.*s is negative", what, BK_SPAN_QUOTE(row->cells[cell]));
}

static bk_status read_guide(cursor *row, bk_io_array *guides, bk_error *error) {
    if (is_header(row, GUIDE_COLUMNS)) return BK_OK;
    if (row->cell_count != GUIDE_CELLS || bk_span_is(row->cells[0], "vertex"))
        return BAD_ROW(row, "expected the columns " GUIDE_COLUMNS);
    bk_guide guide = {.kind = bk_span_is(row->cells[1], "line") ? BK_GUIDE_LINE : BK_GUIDE_PLANE};
    BK_IO_TRY(read_vertex(row, 0, &guide.vertex, error));
    if (guide.kind == BK_GUIDE_PLANE && !bk_span_is(row->cells[1], "plane"))
        return BAD_ROW(row, "kind '%.*s' is neither line nor plane", BK_SPAN_QUOTE(row->cells[1]));
    double *direction = guide.direction;
    for (int axis = 0; axis < 3; axis++)
        BK_IO_TRY(bk_table_number(&row->table, row->cells[2 + axis], "direction", &direction[axis],
                                  error));
    if (direction[0] == 0 && direction[1] == 0 && direction[2] == 0)
        return BAD_ROW(row, "the direction is zero");
    if (bk_io_array_append(guides, &guide, 1, sizeof guide)) return BK_OK;
    return BK_IO_NO_MEMORY(error, row->table.text.path);
}

static bk_status read_attachment(cursor *row, bk_io_array *attachments, bk_error *error) {
    if (is_header(row, ATTACHMENT_COLUMNS) || is_header(row, SEAM_COLUMNS)) return BK_OK;
    const bool is_seam = row->cell_count == SEAM_CELLS;
    if ((!is_seam && row->cell_count != ATTACHMENT_CELLS) || bk_span_is(row->cells[0], "vertex"))
        return BAD_ROW(row, "expected the columns " ATTACHMENT_COLUMNS " or " SEAM_COLUMNS);
    bk_attachment attachment = {.weights = {1, 0, 0}};
    double *weights = attachment.weights;
    BK_IO_TRY(read_vertex(row, 0, &attachment.vertex, error));
    for (size_t k = 0; k < 3; k++) {
        BK_IO_TRY(read_vertex(row, is_seam ? 1 : 1 + k, &attachment.anchors[k], error));
        if (!is_seam) BK_IO_TRY(read_amount(row, 4 + k, "weight", &weights[k], error));
    }
    const double sum = weights[0] + weights[1] + weights[2];
    if (fabs(sum - 1) > WEIGHT_SUM_TOLERANCE)
        return BAD_ROW(row, "the weights sum to %g, not to 1", sum);
    BK_IO_TRY(read_amount(row, row->cell_count - 1, "length", &attachment.length, error));
    if (bk_io_array_append(attachments, &attachment, 1, sizeof attachment)) return BK_OK;
    return BK_IO_NO_MEMORY(error, row->table.text.path);
}

static bk_status read_table(const char *path, size_t vertex_count, row_reader *read_row,
                            bk_io_array *items, bk_error *error) {
    cursor row = {.vertex_count = vertex_count};
    BK_IO_TRY(bk_text_load(path, &row.table.text, error));
    bk_status status = BK_OK;
    while (status == BK_OK && bk_table_next_row(&row.table)) {
        split_row(&row);
        status = read_row(&row, items, error);
    }
    if (status == BK_OK) status = bk_table_check_decimal_marks(&row.table, error);
    bk_text_free(&row.table.text);
    return status;
}

bk_status bk_guides_read(const char *path, size_t vertex_count, bk_io_array *guides,
                         bk_error *error) {
    return read_table(path, vertex_count, read_guide, guides, error);
}

bk_status bk_attachments_read(const char *path, size_t vertex_count, bk_io_array *attachments,
                              bk_error *error) {
    return read_table(path, vertex_count, read_attachment, attachments, error);
}

bk_status bk_guides_write(const char *path, const bk_guide *guides, size_t count, bk_error *error) {
    bk_output_file *file = NULL;
    BK_IO_TRY(bk_output_file_open(path, &file, error));
    bk_output_file_print(file, GUIDE_COLUMNS "\n");
    for (size_t i = 0; i < count; i++) {
        bk_output_file_print(file, "%u,%s", guides[i].vertex,
                             guides[i].kind == BK_GUIDE_LINE ? "line" : "plane");
        bk_output_file_cells(file, guides[i].direction, 3);
        bk_output_file_print(file, "\n");
    }
    return bk_output_file_close(file, BK_OK, error);
}

bk_status bk_attachments_write(const char *path, const bk_attachment *attachments, size_t count,
                               bk_error *error) {
    bk_output_file *file = NULL;
    BK_IO_TRY(bk_output_file_open(path, &file, error));
    bk_output_file_print(file, ATTACHMENT_COLUMNS "\n");
    for (size_t i = 0; i < count; i++) {
        const bk_attachment *row = &attachments[i];
        bk_output_file_print(file, "%u,%u,%u,%u", row->vertex, row->anchors[0], row->anchors[1],
                             row->anchors[2]);
        bk_output_file_cells(file, row->weights, 3);
        bk_output_file_print(file, "," BK_EXACT "\n", row->length);
    }
    return bk_output_file_close(file, BK_OK, error);
}
