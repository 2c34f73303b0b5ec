/// The tables of guides and of attachments. `#` begins a comment line. A header is optional; it may
/// follow titles, and give the columns in any order, among others.
#ifndef BK_IO_CONSTRAINTS_H
#define BK_IO_CONSTRAINTS_H

#include "host/base/array.h"

#include <buckram/buckram.h>

/// Appends rows of `vertex,kind,x,y,z` as bk_guide. The kind is `line` or `plane`.
bk_status bk_guides_read(const char *path, size_t vertex_count, bk_array *guides, bk_error *error);

/// Appends rows of `vertex,a0,a1,a2,w0,w1,w2,length` or `vertex,anchor,length` as bk_attachment.
bk_status bk_attachments_read(const char *path, size_t vertex_count, bk_array *attachments,
                              bk_error *error);

bk_status bk_guides_write(const char *path, const bk_guide *guides, size_t count, bk_error *error);

bk_status bk_attachments_write(const char *path, const bk_attachment *attachments, size_t count,
                               bk_error *error);

#endif
