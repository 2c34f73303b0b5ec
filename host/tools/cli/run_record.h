/// buckram-run.json: which scene made a folder's frames, and the vertices of each object.
#ifndef BK_CLI_RUN_RECORD_H
#define BK_CLI_RUN_RECORD_H

#include <buckram/sim.h>

typedef enum record_owner {
    RECORD_ABSENT, ///< Or unreadable.
    RECORD_OTHER_SCENE,
    RECORD_OTHER_VERSION,
    RECORD_SAME,
} record_owner;

/// Fails for a record of a later format.
bk_status run_record_compare(const char *path, const bk_sim *sim, record_owner *owner,
                             bk_error *error);

bk_status run_record_write(const char *path, const bk_sim *sim, bk_error *error);

#endif
