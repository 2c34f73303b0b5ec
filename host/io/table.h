/// Rows, cells and numbers of tables, as people type them and spreadsheets save them.
#ifndef BK_IO_TABLE_H
#define BK_IO_TABLE_H

#include "host/base/error.h"
#include "text.h"

/// A number that was read, kept to quote if the rest of the file shows it to be ambiguous.
typedef struct bk_table_example {
    bk_span cell;
    size_t line; ///< 0: there was none.
} bk_table_example;

/// To look ahead, read from a copy of this struct: the original stays where it was.
typedef struct bk_table {
    bk_text text;
    const char *separators; ///< Any of these characters ends a cell.
    bk_span row;            ///< What is left of the row.
    bool row_ended;
    bool keeps_comments;           ///< A row that begins with # is not skipped.
    bk_table_example point, comma; ///< The first number with each decimal mark.
    bool comma_is_decimal;         ///< Some comma, as in 0,5, cannot be a thousands separator.
} bk_table;

#define BK_TABLE_BAD_ROW(table, error, ...) \
    BK_BAD_LINE(error, (table)->text.path, (table)->text.line, __VA_ARGS__)

/// Fills the table's text, which the caller frees unless this fails. It skips a line "sep=;".
bk_status bk_table_load(const char *path, bk_table *table, bk_error *error);

/// Moves to the next row that is neither blank nor a `#` comment. False at the end.
bool bk_table_next_row(bk_table *table);

/// Takes the row's next cell, without its quotes and padding. False at the end of the row.
bool bk_table_next_cell(bk_table *table, bk_span *cell);

/// Whether the text begins with a mark for a missing value, such as n/a or a spreadsheet's #REF!,
/// which must not pass for a title or a comment.
bool bk_table_is_missing_value(bk_span text);

/// Whether the cell reads as a number, finite or not.
bool bk_table_is_number(bk_span cell);

/// Whether `mark` might separate thousands in the cell, as the comma in 12,345 might.
bool bk_table_may_be_grouped(bk_span cell, char mark);

/// Reads a finite number with a decimal point or comma. `what` names the cell in a message.
bk_status bk_table_number(bk_table *table, bk_span cell, const char *what, double *value,
                          bk_error *error);

/// Reads an index below `limit`, which is at most 2^32. A spreadsheet may have made it 3.0 or
/// 3E+00.
bk_status bk_table_index(const bk_table *table, bk_span cell, size_t limit, uint32_t *index,
                         bk_error *error);

bk_status bk_table_ambiguous_index(const bk_table *table, bk_span cell, bk_error *error);

/// After the last number: fails unless the file shows that its commas are decimal marks.
bk_status bk_table_check_decimal_marks(const bk_table *table, bk_error *error);

// columns.c: tables of numbers whose columns have names. A header may give them in any order, among
// others; without one they come in the order of their names.

enum { BK_MOST_COLUMNS = 25 };

typedef struct bk_columns {
    const char *const *names; ///< In lower case.
    int count;
    const char *summary;   ///< The names, for a message.
    bool starts_with_kind; ///< The first holds vf or ee, which is read as a bk_pair_kind.
} bk_columns;

/// `*values` receives `columns->count` finite numbers a row, and the caller frees it. On failure it
/// is NULL.
bk_status bk_columns_read(const char *path, const bk_columns *columns, double **values,
                          size_t *rows, bk_error *error);

#endif
