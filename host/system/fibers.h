// A fiber runs a function on a stack of its own, on the calling thread, and can pause within it.
#ifndef BK_SYSTEM_FIBERS_H
#define BK_SYSTEM_FIBERS_H

#include <stdbool.h>
#include <stddef.h>

/// Room for the CPU path's kernels, too. Only the pages that are used take memory.
enum { BK_FIBER_STACK_SIZE = 512 << 10 };

/// Its owner allocates bk_fiber_size bytes for it.
typedef struct bk_fiber bk_fiber;

extern const size_t bk_fiber_size;

/// False if memory ran out.
bool bk_fiber_open(bk_fiber *fiber);

/// Its function must have returned.
void bk_fiber_close(bk_fiber *fiber);

/// Runs `function` until it pauses or returns. Returns whether it has paused.
bool bk_fiber_start(bk_fiber *fiber, void (*function)(void *data), void *data);

/// The same for one that has paused, on the thread that started it.
bool bk_fiber_resume(bk_fiber *fiber);

/// For the function that the fiber runs.
void bk_fiber_pause(bk_fiber *fiber);

#endif
