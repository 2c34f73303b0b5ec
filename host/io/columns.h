/// Tables of numbers whose columns have names. A header may give them in any order, among others;
/// without one they come in the order of their names.
#ifndef BK_IO_COLUMNS_H
#define BK_IO_COLUMNS_H

#include <buckram/buckram.h>
#include <stdbool.h>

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
