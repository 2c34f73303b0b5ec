// Hits, from the order in which they were found to the canonical one.
#include "detector.h"

/// A team looks through at least a span of hits, and the host through at most so many spans'
/// firsts.
enum { LEAST_SPAN = 1024, MOST_FIRSTS = 512 };

void bk_hits_init(bk_hits *hits) {
    bk_sorter *sorter = &hits->sorter;
    bk_buffer *results[] = {&hits->records,  &hits->firsts,       &sorter->keys,
                            &sorter->values, &sorter->spare_keys, &sorter->spare_values};
    for (size_t k = 0; k < sizeof results / sizeof(bk_buffer *); k++) results[k]->is_result = true;
    for (int k = 0; k < BK_COLUMN_COUNT; k++) hits->columns[k].is_result = true;
    hits->firsts.is_pinned = sorter->keys.is_pinned = sorter->spare_keys.is_pinned = true;
}

void bk_hits_grow(bk_workspace *workspace, bk_hits *hits, uint32_t more) {
    bk_grow(workspace, &hits->records, ((size_t)hits->count + more) * sizeof(bk_hit),
            hits->count * sizeof(bk_hit));
}

void bk_sort_hits(bk_detector *d) {
    bk_hits *hits = &d->hits;
    bk_sorter_grow(&d->workspace, &hits->sorter, hits->count);
    BK_LAUNCH(d->engine, hit_keys, hits->count, .hits = &hits->records, .keys = &hits->sorter.keys,
              .order = &hits->sorter.values, .shift = bk_key_shift(d->topology));
    bk_sort(d->engine, &hits->sorter, hits->count, 2 * bk_key_shift(d->topology));
}

bk_first_hit bk_earliest_hit(bk_detector *d, bool skips_capped) {
    bk_hits *hits = &d->hits;
    const uint32_t span = BK_MAX(hits->count / MOST_FIRSTS + 1, LEAST_SPAN);
    const uint32_t spans = (hits->count + span - 1) / span;
    if (spans) bk_reserve(&d->workspace, &hits->firsts, MOST_FIRSTS * sizeof(bk_first_hit));
    BK_LAUNCH(d->engine, find_first_hits, spans, .hits = &hits->records, .firsts = &hits->firsts,
              .hit_count = hits->count, .span = span, .skips_capped = skips_capped);
    const bk_first_hit *firsts = bk_download(d->engine, &hits->firsts, spans * sizeof *firsts);
    bk_first_hit first = bk_no_hit();
    for (uint32_t k = 0; firsts && k < spans; k++) first = bk_earlier_hit(first, firsts[k]);
    return first;
}

void bk_count_hits(bk_detector *d, bk_result *result) {
    result->counts[BK_COUNT_VERTEX_FACE] = d->hits.vertex_face_count;
    result->counts[BK_COUNT_EDGE_EDGE] = d->hits.count - d->hits.vertex_face_count;
    result->counts[BK_COUNT_CAPPED] = d->hits.capped_count;
}
