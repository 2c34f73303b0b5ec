// The median split of a tree that the host builds.
#ifndef BK_BASE_SPLIT_H
#define BK_BASE_SPLIT_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    double at[3];
    uint64_t index; ///< Wide, since copying around padding would stall the processor.
} bk_indexed_point;

/// Brings to the front the `rank` points that are least on the axis of the widest spread. There is
/// at least one point. Every system gives the same order.
void bk_split_points(bk_indexed_point *run, size_t count, size_t rank);

#endif
