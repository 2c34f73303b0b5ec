/// The files of a dump, for its writer and its reader.
#ifndef BK_VERIFY_DUMP_FILES_H
#define BK_VERIFY_DUMP_FILES_H

#include "dump.h"
#include "host/base/heap.h"

/// A dump of a script has no input files, only its case's name. It has a format of its own, so that
/// a version without scripts refuses it and does not replay the files of an earlier dump.
enum { FORMAT_WITH_FILES = 2, FORMAT_WITH_NAME = 3 };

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

/// `memory` owns the paths.
bk_status bk_dump_join_paths(const char *directory, bk_arena *memory, char *paths[FILE_COUNT],
                             bk_error *error);

#endif
