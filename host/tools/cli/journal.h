/// The frames that a repair has finished, kept on disk until all are, so that a run that is killed
/// can go on. Each entry names the inputs that led to it, so one of another run is never taken.
#ifndef BK_CLI_JOURNAL_H
#define BK_CLI_JOURNAL_H

#include "commands.h"

typedef struct journal {
    const char *path;
    int descriptor;        ///< Holds the lock; -1 if there is none.
    size_t position_bytes; ///< Of each entry.
    bk_error *error;
} journal;

typedef struct journal_entry {
    uint64_t inputs; ///< A hash of the settings, and of all frames up to this one.
    uint64_t intersections;
    double largest_correction;
} journal_entry;

/// Opens or makes the file, and locks it. Close the journal even if this fails.
bk_status journal_open(const char *path, size_t position_bytes, journal *log, bk_error *error);

/// Whether the frame is there, whole, and from `entry->inputs`. If not, `positions` holds garbage.
bool journal_read(const journal *log, size_t frame, journal_entry *entry, void *positions);

/// Drops this frame and all after it, and then writes it.
bk_status journal_write(const journal *log, size_t frame, const journal_entry *entry,
                        const void *positions);

/// Deletes the file if the run `is_complete`, or if no frame is in it.
void journal_close(journal *log, bool is_complete);

#endif
