/// Fills one shot at a time on a thread of its own, so that the window answers meanwhile.
#ifndef BK_VIEWER_WORKER_H
#define BK_VIEWER_WORKER_H

#include "source.h"

#include <pthread.h>
#include <stdatomic.h>

/// Starts zeroed. While it is busy, the source and all but `is_busy` belong to its thread.
typedef struct worker {
    bool is_busy;
    atomic_bool is_done;
    pthread_t thread;
    source *origin;
    request wanted;
    grip held;
    shot picture;
    bk_status status;
    bk_error error;
} worker;

/// It must not be busy. It wakes the window's event loop when it is done.
bk_status worker_start(worker *work, source *origin, request wanted, grip held, bk_error *error);

/// True once for each start, when the status and the picture are ready.
bool worker_collect(worker *work);

/// Cancels what it is doing, for good, and frees it.
void worker_close(worker *work);

/// The progress callback for the source's context.
int worker_is_cancelled(void *user, bk_stage stage, uint32_t round);

#endif
