// The caller's poses and moves: checking them, and finding the screws between them.
#ifndef BK_QUERY_RIGID_MOVES_H
#define BK_QUERY_RIGID_MOVES_H

#include "host/scene/positions.h"
#include "kernels/query/screw.h"

#include <buckram/rigid.h>

/// A failure speaks of "the `name` of `owner` `index`".
bk_placing bk_read_pose(const bk_pose *pose, const char *name, const char *owner, size_t index,
                        bk_error *error);

/// One screw for each move, which the caller frees; NULL after a failure.
bk_screw *bk_screws_of(bk_engine *engine, const bk_move *moves, size_t count);

#endif
