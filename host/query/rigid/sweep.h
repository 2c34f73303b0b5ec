// A rigid step: the screws of its moves, and its pieces of time, each loaded into a step as thick
// straight paths.
#ifndef BK_QUERY_RIGID_SWEEP_H
#define BK_QUERY_RIGID_SWEEP_H

#include "host/detect/detector.h"
#include "kernels/programs/rigid.h"

#include <buckram/rigid.h>

BK_RIGID_KERNELS(BK_DECLARE_KERNEL)

/// The work of bk_detect_rigid.
void bk_run_sweep(bk_detector *d, const bk_move *moves, size_t move_count,
                  const bk_rigid_options *options, bk_result *result);

typedef struct {
    const bk_topology *topology;
    bk_step step;               ///< The present piece. Its workspace holds the other buffers too.
    bk_buffer rest, riders;     ///< For each vertex: a bk_path at rest, and its bk_box_point.
    bk_buffer screws, carriers; ///< For each object: its bk_screw, and its bk_moving_box.
    const bk_screw *host_screws;
    bk_bounds *boxes; ///< Of each object's rest shape; low exceeds high without vertices.
    double largest_thickness;
    uint32_t count; ///< Of pieces: a power of two.
} bk_pieces;

/// Stores what all pieces share, and counts them. Close them even after a failure.
void bk_open_pieces(bk_pieces *pieces, const bk_topology *topology, const bk_screw *screws,
                    double thickness);

/// When a piece begins. It is exact, and 1 after the last.
static inline double bk_piece_time(const bk_pieces *pieces, uint32_t piece) {
    return (double)piece / pieces->count;
}

/// As bk_load_step.
void bk_load_piece(bk_pieces *pieces, uint32_t piece);

void bk_close_pieces(bk_pieces *pieces);

// moves.c: checking the caller's poses and moves, and finding the screws between them.

bool bk_is_valid_pose(const bk_pose *pose);

/// A failure speaks of "the `name` of `owner` `index`".
bk_placing bk_read_pose(const bk_pose *pose, const char *name, const char *owner, size_t index,
                        bk_error *error);

/// One screw for each move, which the caller frees; NULL after a failure.
bk_screw *bk_screws_of(bk_engine *engine, const bk_move *moves, size_t count);

#endif
