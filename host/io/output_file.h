/// A file that appears whole or not at all: it is written beside its target and then renamed.
/// Pipes, devices and names of open descriptors, such as /dev/stdout, are written directly.
#ifndef BK_IO_OUTPUT_FILE_H
#define BK_IO_OUTPUT_FILE_H

#include "path.h"

typedef struct bk_output_file bk_output_file;

/// Touches nothing, and fails with BK_ERROR_INPUT where `path` could not be written.
bk_status bk_output_file_check(const char *path, bk_error *error);

/// The same for a directory that bk_output_directory_create is to make or reuse.
bk_status bk_output_directory_check(const char *path, bk_error *error);

/// Makes the directory and its parents, where they are missing.
bk_status bk_output_directory_create(const char *path, bk_error *error);

/// `path` must outlive the file. On failure `*file` is NULL.
bk_status bk_output_file_open(const char *path, bk_output_file **file, bk_error *error);

// A write that fails is remembered, and reported when the file is closed.

void bk_output_file_write(bk_output_file *file, const void *bytes, size_t size);

void bk_output_file_text(bk_output_file *file, const char *text);

/// Prints in the C locale.
BK_PRINTF(2, 3) void bk_output_file_print(bk_output_file *file, const char *format, ...);

/// Prints `before`, and the value so that it reads back the same.
void bk_output_file_real(bk_output_file *file, const char *before, double value);

/// Prints `before` and the index, or -1 for UINT32_MAX.
void bk_output_file_index(bk_output_file *file, const char *before, uint32_t index);

/// Prints a comma and the exact value, for each value.
void bk_output_file_cells(bk_output_file *file, const double *values, size_t count);

/// The same for indices.
void bk_output_file_index_cells(bk_output_file *file, const uint32_t *indices, size_t count);

// These two are for a file whose beginning depends on its end. They fail for a pipe.

/// How many bytes lie before the next one to be written.
uint64_t bk_output_file_offset(bk_output_file *file);

/// Goes back to the beginning, to write over it.
void bk_output_file_rewind(bk_output_file *file);

/// Ends the writing, and closes the descriptor. The file, which may be NULL, still has to be
/// closed. Finishing several files before any is closed lets them appear together or not at all.
bk_status bk_output_file_finish(bk_output_file *file, bk_error *error);

/// Frees the file, which may be NULL. If `status` is BK_OK the file replaces its target; otherwise
/// it is discarded and `status` comes back, with `error` left as it is.
bk_status bk_output_file_close(bk_output_file *file, bk_status status, bk_error *error);

#endif
