// Appending to a shared list with one atomic for a batch. The order that results is arbitrary, so
// whatever is kept gets sorted.
#ifndef BK_KERNELS_DETECT_APPEND_H
#define BK_KERNELS_DETECT_APPEND_H

#include "../scene/types.h"

#if BK_LANES == 1
#define BK_BATCH 64
#else
#define BK_BATCH 512
#endif

#define BK_LIST_ARGS(ARRAY, VALUE) \
    ARRAY(bk_pair, list) \
    ARRAY(uint32_t, counters) \
    VALUE(uint32_t, capacity)

typedef struct {
    BK_GLOBAL bk_pair *list;
    BK_GLOBAL uint32_t *length;
    uint32_t capacity;
    size_t waiting; ///< Of another type than a pair's, so that it can stay in a register.
    bk_pair batch[BK_BATCH];
} bk_appender;

BK_INLINE void bk_appender_open(bk_appender *out, BK_GLOBAL bk_pair *list, uint32_t capacity,
                                BK_GLOBAL uint32_t *counters) {
    out->list = list;
    out->length = counters + BK_COUNTER_LISTED;
    out->capacity = capacity;
    out->waiting = 0;
}

/// Returns false once the list is full. Its length then exceeds its capacity, which tells the host
/// to run the same items again in smaller ranges.
BK_INLINE bool bk_appender_flush(bk_appender *out) {
    const uint32_t count = (uint32_t)out->waiting;
    if (count == 0) return true;
    out->waiting = 0;
    const uint32_t first = bk_atomic_add(out->length, count);
    if (first + count > out->capacity) return false;
    for (uint32_t k = 0; k < count; k++) out->list[first + k] = out->batch[k];
    return true;
}

/// Makes room for `count` calls of bk_append; false once the list is full.
BK_INLINE bool bk_appender_reserve(bk_appender *out, uint32_t count) {
    return out->waiting + count <= BK_BATCH || bk_appender_flush(out);
}

BK_INLINE void bk_append(bk_appender *out, uint32_t first, uint32_t second) {
    const bk_pair pair = {first, second};
    out->batch[out->waiting++] = pair;
}

#endif
