#include "lists.h"

#include "output_file.h"
#include "table.h"

#include <math.h>
#include <string.h>

#define GUIDE_COLUMNS "vertex,kind,x,y,z"
#define ATTACHMENT_COLUMNS "vertex,a0,a1,a2,w0,w1,w2,length"
#define SEAM_COLUMNS "vertex,anchor,length"

/// As loose as the library's, which could not name the line.
#define WEIGHT_SUM_TOLERANCE 1e-5

#define BAD_ROW(row, ...) BK_TABLE_BAD_ROW(&(row)->table, error, __VA_ARGS__)

enum { GUIDE_CELLS = 5, SEAM_CELLS = 3, ATTACHMENT_CELLS = 8 };

typedef struct constraint_row {
    bk_table table;
    size_t vertex_count;
    /// The columns of the last header, unless it has the usual ones in the usual order.
    size_t places[ATTACHMENT_CELLS], place_count;
    bk_span cells[ATTACHMENT_CELLS];
    size_t cell_count; ///< May exceed the cells that are kept.
} constraint_row;

typedef struct table_kind {
    const char *headers[2]; ///< The second may be NULL.
    bk_status (*read_row)(constraint_row *row, bk_array *items, bk_error *error);
} table_kind;

// A comma separates cells only where nothing else does, since it may be a decimal mark.
static bool next_row(bk_table *table) {
    static const char *const separators[] = {";", "\t", "|", ",", " "};
    if (!bk_table_next_row(table)) return false;
    for (size_t i = 0; i < sizeof separators / sizeof *separators; i++) {
        table->separators = separators[i];
        if (bk_span_contains(bk_span_trim(table->row), *separators[i])) break;
    }
    return true;
}

static void split_row(constraint_row *row) {
    for (size_t k = 0; k < ATTACHMENT_CELLS; k++) row->cells[k] = bk_span_of("");
    row->cell_count = row->place_count;
    size_t column = 0;
    for (bk_span cell; bk_table_next_cell(&row->table, &cell); column++) {
        for (size_t k = 0; k < row->place_count; k++)
            if (row->places[k] == column) row->cells[k] = cell;
        if (row->place_count || bk_span_is_empty(cell)) continue;
        if (row->cell_count < ATTACHMENT_CELLS) row->cells[row->cell_count] = cell;
        row->cell_count++;
    }
}

/// The column of the one cell with this name, or SIZE_MAX. `*filled` counts the cells with text.
static size_t find_column(bk_table table, bk_span name, size_t *filled) {
    size_t column = 0, found = 0, matches = 0;
    *filled = 0;
    for (bk_span cell; bk_table_next_cell(&table, &cell); column++) {
        *filled += !bk_span_is_empty(cell);
        if (!bk_span_is_like(cell, name)) continue;
        found = column;
        matches++;
    }
    return matches == 1 ? found : SIZE_MAX;
}

/// If the row has all these columns, later rows are read by it.
static bool take_header(constraint_row *row, const char *header) {
    bk_table names = {.separators = ",", .row = bk_span_of(header)};
    size_t places[ATTACHMENT_CELLS], count = 0, filled = 0;
    bool is_in_order = true;
    for (bk_span name; bk_table_next_cell(&names, &name); count++) {
        places[count] = find_column(row->table, name, &filled);
        if (places[count] == SIZE_MAX) return false;
        is_in_order &= count == 0 || places[count] > places[count - 1];
    }
    row->place_count = is_in_order && filled == count ? 0 : count;
    memcpy(row->places, places, count * sizeof *places);
    return true;
}

static bool take_any_header(constraint_row *row, const table_kind *kind) {
    return take_header(row, kind->headers[0]) ||
           (kind->headers[1] && take_header(row, kind->headers[1]));
}

static bk_status read_vertex(constraint_row *row, size_t cell, uint32_t *vertex, bk_error *error) {
    return bk_table_index(&row->table, row->cells[cell], row->vertex_count, vertex, error);
}

static bk_status read_amount(constraint_row *row, size_t cell, const char *what, double *value,
                             bk_error *error) {
    BK_TRY(bk_table_number(&row->table, row->cells[cell], what, value, error));
    if (*value >= 0) return BK_OK;
    return BAD_ROW(row, "%s %.*s is negative", what, BK_SPAN_QUOTE(row->cells[cell]));
}

static bk_status read_guide(constraint_row *row, bk_array *guides, bk_error *error) {
    if (row->cell_count != GUIDE_CELLS || bk_span_is(row->cells[0], "vertex"))
        return BAD_ROW(row, "expected the columns " GUIDE_COLUMNS);
    bk_guide guide = {.kind = bk_span_is(row->cells[1], "line") ? BK_GUIDE_LINE : BK_GUIDE_PLANE};
    BK_TRY(read_vertex(row, 0, &guide.vertex, error));
    if (guide.kind == BK_GUIDE_PLANE && !bk_span_is(row->cells[1], "plane"))
        return BAD_ROW(row, "kind '%.*s' is neither line nor plane", BK_SPAN_QUOTE(row->cells[1]));
    double *direction = guide.direction;
    for (int axis = 0; axis < 3; axis++)
        BK_TRY(bk_table_number(&row->table, row->cells[2 + axis], "direction", &direction[axis],
                               error));
    if (direction[0] == 0 && direction[1] == 0 && direction[2] == 0)
        return BAD_ROW(row, "the direction is zero");
    if (bk_array_append(guides, &guide, 1, sizeof guide)) return BK_OK;
    return BK_NO_MEMORY(error, row->table.text.path);
}

static bk_status read_attachment(constraint_row *row, bk_array *attachments, bk_error *error) {
    const bool is_seam = row->cell_count == SEAM_CELLS;
    if ((!is_seam && row->cell_count != ATTACHMENT_CELLS) || bk_span_is(row->cells[0], "vertex"))
        return BAD_ROW(row, "expected the columns " ATTACHMENT_COLUMNS " or " SEAM_COLUMNS);
    bk_attachment attachment = {.weights = {1, 0, 0}};
    double *weights = attachment.weights;
    BK_TRY(read_vertex(row, 0, &attachment.vertex, error));
    for (size_t k = 0; k < 3; k++) {
        BK_TRY(read_vertex(row, is_seam ? 1 : 1 + k, &attachment.anchors[k], error));
        if (!is_seam) BK_TRY(read_amount(row, 4 + k, "weight", &weights[k], error));
    }
    const double sum = weights[0] + weights[1] + weights[2];
    if (fabs(sum - 1) > WEIGHT_SUM_TOLERANCE)
        return BAD_ROW(row, "the weights sum to %g, not to 1", sum);
    BK_TRY(read_amount(row, row->cell_count - 1, "length", &attachment.length, error));
    if (bk_array_append(attachments, &attachment, 1, sizeof attachment)) return BK_OK;
    return BK_NO_MEMORY(error, row->table.text.path);
}

// Only a header shows that what precedes it is a title, and not a damaged first row.
static void skip_titles(constraint_row *row, const table_kind *kind) {
    for (constraint_row ahead = *row; next_row(&ahead.table);) {
        const bool is_header = take_any_header(&ahead, kind);
        split_row(&ahead);
        if (is_header) *row = ahead;
        if (is_header || bk_table_is_number(ahead.cells[0])) return;
    }
}

static bk_status read_table(const char *path, size_t vertex_count, const table_kind *kind,
                            bk_array *items, bk_error *error) {
    constraint_row row = {.vertex_count = vertex_count};
    BK_TRY(bk_table_load(path, &row.table, error));
    skip_titles(&row, kind);
    bk_status status = BK_OK;
    while (status == BK_OK && next_row(&row.table)) {
        const bool is_header = take_any_header(&row, kind); // Concatenated files repeat it.
        split_row(&row);
        if (!is_header) status = kind->read_row(&row, items, error);
    }
    if (status == BK_OK) status = bk_table_check_decimal_marks(&row.table, error);
    bk_text_free(&row.table.text);
    return status;
}

bk_status bk_guides_read(const char *path, size_t vertex_count, bk_array *guides, bk_error *error) {
    static const table_kind kind = {{GUIDE_COLUMNS}, read_guide};
    return read_table(path, vertex_count, &kind, guides, error);
}

bk_status bk_attachments_read(const char *path, size_t vertex_count, bk_array *attachments,
                              bk_error *error) {
    static const table_kind kind = {{ATTACHMENT_COLUMNS, SEAM_COLUMNS}, read_attachment};
    return read_table(path, vertex_count, &kind, attachments, error);
}

bk_status bk_guides_write(const char *path, const bk_guide *guides, size_t count, bk_error *error) {
    bk_output_file *file = NULL;
    BK_TRY(bk_output_file_open(path, &file, error));
    bk_output_file_print(file, GUIDE_COLUMNS "\n");
    for (size_t i = 0; i < count; i++) {
        bk_output_file_print(file, "%u,%s", guides[i].vertex,
                             guides[i].kind == BK_GUIDE_LINE ? "line" : "plane");
        bk_output_file_cells(file, guides[i].direction, 3);
        bk_output_file_text(file, "\n");
    }
    return bk_output_file_close(file, BK_OK, error);
}

bk_status bk_attachments_write(const char *path, const bk_attachment *attachments, size_t count,
                               bk_error *error) {
    bk_output_file *file = NULL;
    BK_TRY(bk_output_file_open(path, &file, error));
    bk_output_file_print(file, ATTACHMENT_COLUMNS "\n");
    for (size_t i = 0; i < count; i++) {
        const bk_attachment *row = &attachments[i];
        bk_output_file_print(file, "%u,%u,%u,%u", row->vertex, row->anchors[0], row->anchors[1],
                             row->anchors[2]);
        bk_output_file_cells(file, row->weights, 3);
        bk_output_file_cells(file, &row->length, 1);
        bk_output_file_text(file, "\n");
    }
    return bk_output_file_close(file, BK_OK, error);
}
