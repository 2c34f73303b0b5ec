// An exclusive prefix sum. The words are cut into spans, one for each team: one launch totals the
// spans, and in a second each team adds up the totals before its own and scans its span.
#ifndef BK_KERNELS_BASE_SCAN_H
#define BK_KERNELS_BASE_SCAN_H

#include "team.h"

enum { BK_SCAN_TILE = 2048, BK_MOST_SPANS = 1024 };

#define BK_SUM(a, b) ((a) + (b))

/// All members call this, and all get the sum.
BK_INLINE uint32_t bk_sum_words(BK_GLOBAL const uint32_t *words, uint32_t count,
                                BK_LOCAL uint32_t *sums) {
    uint32_t sum = 0;
    BK_FOR_TEAM (k, count) sum += words[k];
    sums[bk_member()] = sum;
    BK_TEAM_FOLD(sums, BK_SUM)
    return sums[0];
}

/// Item i is a span.
#define BK_ARGS_total_spans(ARRAY, VALUE) \
    ARRAY(uint32_t, words) \
    ARRAY(uint32_t, totals) \
    VALUE(uint32_t, count) \
    VALUE(uint32_t, span)
typedef struct {
    uint32_t sums[BK_MOST_MEMBERS];
} bk_total_spans_shared;
BK_DECLARE_ARGS(total_spans)
BK_TEAM_KERNEL(total_spans, 256) {
    const uint32_t first = i * a->span;
    const uint32_t total =
        bk_sum_words(a->words + first, BK_MIN(a->count - first, a->span), s->sums);
    if (bk_member() == 0) a->totals[i] = total;
}

/// A gap after every 32 words spreads the members' strips over the banks of local memory.
#define BK_SKEWED(k) ((k) + (k) / 32)

#define BK_ARGS_scan_spans BK_ARGS_total_spans
typedef struct {
    uint32_t words[BK_SKEWED(BK_SCAN_TILE)], sums[2][BK_MOST_MEMBERS];
} bk_scan_spans_shared;
BK_DECLARE_ARGS(scan_spans)
BK_TEAM_KERNEL(scan_spans, 256) {
    const uint32_t member = bk_member(), strip = (BK_SCAN_TILE - 1) / bk_members() + 1;
    const uint32_t length = BK_MIN(a->count - i * a->span, a->span);
    uint32_t carry = bk_sum_words(a->totals, i, s->sums[0]);
    for (uint32_t done = 0; done < length; done += BK_SCAN_TILE) {
        BK_GLOBAL uint32_t *tile = a->words + (i * a->span + done);
        const uint32_t count = BK_MIN(length - done, BK_SCAN_TILE);
        BK_FOR_TEAM (k, count) s->words[BK_SKEWED(k)] = tile[k];
        bk_team_barrier();

        // Each member sums a strip of the tile, and the team scans those sums by doubling.
        const uint32_t begin = member * strip, end = BK_MIN(begin + strip, count);
        uint32_t own = 0, side = 0;
        for (uint32_t k = begin; k < end; k++) own += s->words[BK_SKEWED(k)];
        uint32_t through = s->sums[0][member] = own;
        bk_team_barrier();
        for (uint32_t apart = 1; apart < bk_members(); apart *= 2) {
            if (member >= apart) through += s->sums[side][member - apart];
            side ^= 1;
            s->sums[side][member] = through;
            bk_team_barrier();
        }
        for (uint32_t k = begin, before = carry + through - own; k < end; k++) {
            const uint32_t word = s->words[BK_SKEWED(k)];
            s->words[BK_SKEWED(k)] = before;
            before += word;
        }
        bk_team_barrier();
        carry += s->sums[side][bk_members() - 1];
        BK_FOR_TEAM (k, count) tile[k] = s->words[BK_SKEWED(k)];
        bk_team_barrier();
    }
}

#endif
