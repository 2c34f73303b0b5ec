/// A folder that holds one case, the settings that it ran under and what came of it.
#ifndef BK_VERIFY_DUMP_H
#define BK_VERIFY_DUMP_H

#include "compare.h"

/// `failure` is the error that stopped the comparison, or NULL.
bk_status bk_dump_write(const char *directory, const bk_case *input,
                        const bk_context_options *options, const bk_device_info *device,
                        const bk_verdict *verdict, const char *failure, bk_error *error);

typedef struct bk_dump bk_dump;

/// On failure `*dump` is NULL.
bk_status bk_dump_read(const char *directory, bk_dump **dump, bk_error *error);

/// Valid while the dump lives.
const bk_case *bk_dump_case(const bk_dump *dump);

/// Gives each option that is still at its default the dump's value, valid while the dump lives.
/// The device is found by its name, since its index means nothing on another machine.
bk_status bk_dump_restore_options(const bk_dump *dump, bk_context_options *options,
                                  bk_error *error);

/// Accepts NULL.
void bk_dump_close(bk_dump *dump);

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
