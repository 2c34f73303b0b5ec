#include "worker.h"

#include <GLFW/glfw3.h>

// The callback's `user` is taken by the warnings.
static atomic_bool is_cancelled;

int worker_is_cancelled(void *user, bk_stage stage, uint32_t round) {
    (void)user, (void)stage, (void)round;
    return is_cancelled;
}

static void *run(void *data) {
    worker *work = data;
    work->status =
        work->origin->fill(work->origin, work->wanted, work->held, &work->picture, &work->error);
    work->picture.shows = work->wanted;
    work->is_done = true;
    glfwPostEmptyEvent();
    return NULL;
}

bk_status worker_start(worker *work, source *origin, request wanted, grip held, bk_error *error) {
    work->origin = origin;
    work->wanted = wanted;
    work->held = held;
    work->is_done = false;
    work->error.status = BK_OK;
    if (pthread_create(&work->thread, NULL, run, work) != 0)
        return BK_FAIL(error, BK_ERROR_MEMORY, NULL, "cannot start a thread");
    work->is_busy = true;
    return BK_OK;
}

bool worker_collect(worker *work) {
    if (!work->is_busy || !work->is_done) return false;
    pthread_join(work->thread, NULL);
    work->is_busy = false;
    return true;
}

void worker_close(worker *work) {
    is_cancelled = true;
    if (work->is_busy) pthread_join(work->thread, NULL);
    shot_free(&work->picture);
}
