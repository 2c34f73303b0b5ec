// The clocks of a call's stages.
#ifndef BK_CONTEXT_CLOCKS_H
#define BK_CONTEXT_CLOCKS_H

#include <buckram/buckram.h>
#include <stdbool.h>

enum { BK_STAGE_COUNT = BK_STAGE_RESPONSE + 1, BK_MOST_MARKS = 32 };

/// A change of stage that a device had not reached when the host did.
typedef struct {
    void *event;
    bk_stage before, after;
} bk_stage_mark;

typedef struct {
    double seconds[BK_STAGE_COUNT];
    bk_stage stage;     ///< The one whose clock is running,
    double since;       ///< and since when.
    bool is_setting_up; ///< Charges every stage to the set-up.
    uint32_t round;     ///< What the progress callback is told.
    uint32_t mark_count;
    bk_stage_mark marks[BK_MOST_MARKS];
} bk_clocks;

/// Begins an attempt at a call. Only the set-up keeps its seconds.
void bk_start_clocks(bk_clocks *clocks);

/// Charges the time so far to the running stage, starts another, and reports progress.
void bk_switch_stage(bk_context *context, bk_stage stage);

/// Waits for the backend, and brings the seconds up to date.
void bk_settle_clocks(bk_context *context);

#endif
