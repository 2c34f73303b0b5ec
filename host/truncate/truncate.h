// Safe moves: rounds of detection and local cuts, until a search finds nothing to cut.
#ifndef BK_TRUNCATE_TRUNCATE_H
#define BK_TRUNCATE_TRUNCATE_H

#include <buckram/contact.h>

#include "host/detect/detector.h"
#include "kernels/programs/truncation.h"

BK_TRUNCATION_KERNELS(BK_DECLARE_KERNEL)

/// Its buffers have an item for each vertex, and hold nothing between calls.
typedef struct {
    bk_detector *detector;
    bk_workspace workspace;
    bk_buffer moves;           ///< bk_shortened_move.
    bk_buffer planes, choices; ///< With a thickness: bk_contact_plane and bk_plane_choice.
    bool has_warned;           ///< Of a start that touches.
} bk_truncator;

void bk_open_truncator(bk_truncator *t, bk_detector *detector);

/// Checks the arguments of bk_truncate, loads them into `step`, and writes `truncated`.
void bk_run_truncation(bk_truncator *t, bk_step *step, bk_motion_input input,
                       const bk_truncate_options *options, bk_output truncated, bk_result *result);

#endif
