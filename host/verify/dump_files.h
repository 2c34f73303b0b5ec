/// The files of a dump, for its writer and its reader.
#ifndef BUCKRAM_VERIFY_DUMP_FILES_H
#define BUCKRAM_VERIFY_DUMP_FILES_H

#include "dump.h"

enum { FORMAT_VERSION = 2 };

enum {
    REPORT,
    BUILD_LOG,
    QUERIES,
    START,
    END,
    PRESCRIBED,
    OBJECTS,
    MASSES,
    THICKNESS,
    GUIDES,
    ATTACHMENTS,
    FRICTION,
    GROUPS,
    MASKS,
    FILE_COUNT
};

/// Free the paths even if this fails.
bk_status bk_dump_join_paths(const char *directory, char *paths[FILE_COUNT], bk_error *error);

void bk_dump_free_paths(char *paths[FILE_COUNT]);

#endif
