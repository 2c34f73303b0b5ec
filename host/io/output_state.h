/// The inside of a bk_output_file, for the files that implement it.
#ifndef BK_IO_OUTPUT_STATE_H
#define BK_IO_OUTPUT_STATE_H

#include "output_file.h"

enum { BK_OUTPUT_BUFFER_SIZE = 1 << 16 };

struct bk_output_file {
    const char *path;
    int descriptor;           ///< -1 once it is finished.
    char *target, *temporary; ///< NULL for what is written directly.
    bool has_name;            ///< The file exists as `temporary`.
    bool replaces;            ///< The target exists.
    int failure;              ///< The first errno.
    char *buffer;
    size_t buffered; ///< The bytes in `buffer`.
};

/// Empties the buffer. After a failure its bytes are dropped.
void bk_output_flush(bk_output_file *file);

/// Reports an errno value with `status`, or as a lack of memory.
bk_status bk_cannot_write(bk_status status, const char *path, int number, bk_error *error);

#endif
