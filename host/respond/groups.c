// Drives the kernels of kernels/respond/groups.h.
#include "response.h"

void bk_groups_grow(bk_responder *r, bk_groups *groups, size_t count) {
    bk_sorter_grow(&r->workspace, &groups->sorter, count);
    bk_grow(&r->workspace, &groups->group_of, (count + 1) * sizeof(uint32_t), 0);
    bk_grow(&r->workspace, &groups->starts,
            (BK_MIN(count, r->topology->vertex_count) + 1) * sizeof(uint32_t), 0);
}

const uint32_t *bk_find_groups(bk_responder *r, bk_groups *groups, uint32_t count, uint32_t shift) {
    bk_engine *engine = r->engine;
    const uint32_t limit = r->topology->vertex_count;
    bk_sort(engine, &groups->sorter, count, bk_bit_width(limit + 1) + shift);
    BK_LAUNCH(engine, mark_groups, count + 1, .keys = &groups->sorter.keys,
              .marks = &groups->group_of, .counters = &r->step->counters, .count = count,
              .limit = limit, .shift = shift);
    bk_scan(engine, &groups->group_of, count + 1);
    BK_LAUNCH(engine, place_groups, count, .keys = &groups->sorter.keys,
              .group_of = &groups->group_of, .starts = &groups->starts,
              .counters = &r->step->counters, .count = count, .limit = limit, .shift = shift);
    const uint32_t *counters = bk_read_counters(r->step);
    groups->count = counters[BK_COUNTER_GROUPS];
    groups->member_count = counters[BK_COUNTER_MEMBERS];
    return counters;
}

void bk_sum_groups(bk_responder *r, const bk_groups *groups, uint32_t width) {
    BK_LAUNCH(r->engine, sum_blocks, bk_tiles(groups->member_count, BK_SUM_BLOCK) * width,
              .group_of = &groups->group_of, .terms = &r->terms, .row_count = groups->member_count,
              .width = width);
}
