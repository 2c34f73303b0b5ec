/// Text files of numbers: vertex indices, or one value for each vertex.
///
/// Numbers are separated by line ends, blanks, commas or semicolons. Titles may come before the
/// first one, and `#` begins a comment.
#ifndef BK_IO_LISTS_H
#define BK_IO_LISTS_H

#include "host/base/array.h"

#include <buckram/buckram.h>

/// Appends the file's indices, all below `limit`, to an array of uint32_t.
bk_status bk_indices_read(const char *path, size_t limit, bk_array *indices, bk_error *error);

/// Reads exactly `count` numbers, none negative. `what`, such as "mass", names them in a message.
bk_status bk_values_read(const char *path, const char *what, size_t count, double *values,
                         bk_error *error);

bk_status bk_indices_write(const char *path, const uint32_t *indices, size_t count,
                           bk_error *error);

bk_status bk_values_write(const char *path, const double *values, size_t count, bk_error *error);

#endif
