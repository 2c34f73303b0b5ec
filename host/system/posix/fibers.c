#include "../fibers.h"

#include <stdint.h>
#include <ucontext.h>

// macOS deprecates these calls, and has no others.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

typedef struct {
    char stack[BK_FIBER_STACK_SIZE];
    ucontext_t own, caller;
    void (*function)(void *data); ///< NULL once it has returned.
    void *data;
} posix_fiber;

const size_t bk_fiber_size = sizeof(posix_fiber);

/// makecontext passes only ints, so the fiber's address comes in two halves.
static void serve(unsigned high, unsigned low) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    posix_fiber *f = (posix_fiber *)(uintptr_t)((uint64_t)high << 32 | low);
    f->function(f->data);
    f->function = NULL;
}

bool bk_fiber_open(bk_fiber *fiber) {
    (void)fiber;
    return true;
}

void bk_fiber_close(bk_fiber *fiber) {
    (void)fiber;
}

bool bk_fiber_start(bk_fiber *fiber, void (*function)(void *data), void *data) {
    posix_fiber *f = (posix_fiber *)fiber;
    f->function = function;
    f->data = data;
    // A context holds its thread's signal mask and floating-point modes, so none is kept.
    getcontext(&f->own);
    f->own.uc_stack = (stack_t){.ss_sp = f->stack, .ss_size = sizeof f->stack};
    f->own.uc_link = &f->caller;
    const uint64_t address = (uintptr_t)f;
    makecontext(&f->own, (void (*)(void))serve, 2, (unsigned)(address >> 32), (unsigned)address);
    return bk_fiber_resume(fiber);
}

bool bk_fiber_resume(bk_fiber *fiber) {
    posix_fiber *f = (posix_fiber *)fiber;
    // AddressSanitizer reads the stack's extent from the context that it switches to.
    f->caller.uc_stack = (stack_t){0};
    swapcontext(&f->caller, &f->own);
    return f->function != NULL;
}

void bk_fiber_pause(bk_fiber *fiber) {
    posix_fiber *f = (posix_fiber *)fiber;
    swapcontext(&f->own, &f->caller);
}
