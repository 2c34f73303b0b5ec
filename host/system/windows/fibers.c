#include "../fibers.h"

#include "win32.h"

typedef struct {
    void *own, *caller;
    void (*function)(void *data); ///< NULL once it has returned.
    void *data;
} windows_fiber;

const size_t bk_fiber_size = sizeof(windows_fiber);

static void WINAPI serve(void *fiber) {
    for (windows_fiber *f = fiber;; bk_fiber_pause(fiber)) {
        f->function(f->data);
        f->function = NULL;
    }
}

bool bk_fiber_open(bk_fiber *fiber) {
    windows_fiber *f = (windows_fiber *)fiber;
    f->own = CreateFiberEx(0, BK_FIBER_STACK_SIZE, FIBER_FLAG_FLOAT_SWITCH, serve, f);
    return f->own != NULL;
}

void bk_fiber_close(bk_fiber *fiber) {
    DeleteFiber(((windows_fiber *)fiber)->own);
}

bool bk_fiber_start(bk_fiber *fiber, void (*function)(void *data), void *data) {
    windows_fiber *f = (windows_fiber *)fiber;
    f->function = function;
    f->data = data;
    return bk_fiber_resume(fiber);
}

// GCC 12 takes GetCurrentFiber's read from a segment for one out of bounds.
#pragma GCC diagnostic ignored "-Warray-bounds"

bool bk_fiber_resume(bk_fiber *fiber) {
    windows_fiber *f = (windows_fiber *)fiber;
    const bool was_fiber = IsThreadAFiber();
    f->caller =
        was_fiber ? GetCurrentFiber() : ConvertThreadToFiberEx(NULL, FIBER_FLAG_FLOAT_SWITCH);
    SwitchToFiber(f->own);
    if (!was_fiber) ConvertFiberToThread();
    return f->function != NULL;
}

void bk_fiber_pause(bk_fiber *fiber) {
    SwitchToFiber(((windows_fiber *)fiber)->caller);
}
