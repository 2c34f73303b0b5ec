// All that bk_truncate adds to a detection.
#ifndef BK_KERNELS_PROGRAMS_TRUNCATION_H
#define BK_KERNELS_PROGRAMS_TRUNCATION_H

#include "../truncate/cuts.h"

#define BK_TRUNCATION_KERNELS(KERNEL) \
    KERNEL(open_moves, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(rank_contacts, EACH, DOUBLE, BOTH, 512) \
    KERNEL(take_planes, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(cut_moves, EACH, DOUBLE, BOTH, 256) \
    KERNEL(follow_cuts, EACH, DOUBLE, BOTH, 4096) \
    KERNEL(shorten_moves, EACH, DOUBLE, BOTH, 4096)

#endif
