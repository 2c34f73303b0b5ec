// Lists whose lengths stay on the device. A launch has a fixed number of teams, which take the
// tiles of their input in turn, so the host need not know how long it is.
#ifndef BK_KERNELS_DETECT_DEVICE_LISTS_H
#define BK_KERNELS_DETECT_DEVICE_LISTS_H

#include "../../base/team.h"
#include "../../scene/types.h"

/// The input's length is counters[input], or `count` if `input` is BK_NONE. The output's is added
/// to counters[output]. Both lists have room for `capacity` pairs.
#define BK_STREAM_ARGS(ARRAY, VALUE) \
    ARRAY(const bk_pair, pairs) \
    ARRAY(bk_pair, list) \
    ARRAY(uint32_t, counters) \
    VALUE(bk_stream, stream)

typedef struct {
    uint32_t input, count, output, capacity, teams;
} bk_stream;

/// A list that has overflowed counts as empty, so that the launches after it end at once. Its
/// length tells the host how much room it needs.
BK_INLINE uint32_t bk_input_length(bk_stream stream, BK_GLOBAL const uint32_t *counters) {
    if (stream.input == BK_NONE) return stream.count;
    return counters[stream.input] > stream.capacity ? 0 : counters[stream.input];
}

/// All members call this. Returns how many of the claimed entries to write, from `claim->first` on.
BK_INLINE uint32_t bk_claim_output(BK_LOCAL bk_claim *claim, bk_stream stream,
                                   BK_GLOBAL uint32_t *counters) {
    const uint32_t count = bk_settle_claim(claim, counters + stream.output);
    return claim->first + count > stream.capacity ? 0 : count;
}

#endif
