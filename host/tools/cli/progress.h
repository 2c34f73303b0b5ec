/// A bar on stderr, if that is a terminal.
#ifndef BK_CLI_PROGRESS_H
#define BK_CLI_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct progress {
    size_t first, last; ///< Frames.
    double began, drawn;
    bool is_wanted, is_visible;
} progress;

progress progress_begin(size_t first, size_t last);
void progress_draw(progress *bar, size_t frame);

/// Leaves the line empty, for other output.
void progress_clear(progress *bar);

#endif
