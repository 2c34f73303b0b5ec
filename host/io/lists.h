/// Text files about vertices: their indices, one value for each, and their constraints.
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

// constraints.c: the tables of guides and of attachments. `#` begins a comment line. A header is
// optional; it may follow titles, and give the columns in any order, among others.

/// Appends rows of `vertex,kind,x,y,z` as bk_guide. The kind is `line` or `plane`.
bk_status bk_guides_read(const char *path, size_t vertex_count, bk_array *guides, bk_error *error);

/// Appends rows of `vertex,a0,a1,a2,w0,w1,w2,length` or `vertex,anchor,length` as bk_attachment.
bk_status bk_attachments_read(const char *path, size_t vertex_count, bk_array *attachments,
                              bk_error *error);

bk_status bk_guides_write(const char *path, const bk_guide *guides, size_t count, bk_error *error);

bk_status bk_attachments_write(const char *path, const bk_attachment *attachments, size_t count,
                               bk_error *error);

#endif
