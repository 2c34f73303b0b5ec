/// Warnings are held back until the input is known to be good, since bad input
/// must leave exactly one line on stderr.
#ifndef BK_CLI_WARNINGS_H
#define BK_CLI_WARNINGS_H

#include "host/base/array.h"

#include <buckram/buckram.h>

/// Starts zeroed. The owner frees `texts.data`.
typedef struct warnings {
    bk_array texts; ///< Each ends in a NUL.
    size_t printed; ///< Bytes of them.
} warnings;

/// A log callback, whose `user` is the warnings. It drops repeats.
void warnings_keep(void *user, bk_log_level level, const char *message);

/// Prints those that are new.
void warnings_print(warnings *kept);

#endif
