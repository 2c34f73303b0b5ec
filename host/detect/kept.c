// Searches from a list of kept candidates; kernels/detect/kept.h has the method. Only the pairs of
// vertices that stray are sought in the trees again.
#include "detector.h"

/// A list that would be longer than the first number and the second for each primitive is given up.
enum { LEAST_KEPT = 1 << 12, KEPT_EACH = 2 };

void bk_forget_pairs(bk_kept_pairs *kept, double reach) {
    kept->reach = reach;
    kept->is_filled = kept->is_too_long = false;
}

static bk_pair *pairs_of(const bk_buffer *buffer) {
    return buffer->storage.host;
}

/// Leaves a batch of the list, from `first` on, in the detector's candidates, and returns how many.
static uint32_t select_batch(bk_detector *d, const bk_kept_pairs *kept, bool is_edges,
                             uint32_t first, const bk_buffer *states, uint32_t wanted) {
    bk_clear_counters(d->step, BK_COUNTER_LISTED, 1);
    bk_launch(d->engine, &bk_select_pairs_kernel, first,
              BK_MIN(first + d->candidates.capacity, kept->counts[is_edges]),
              &(const bk_select_pairs_call){.list = &d->candidates.pairs,
                                            .counters = &d->step->counters,
                                            .capacity = d->candidates.capacity,
                                            .pairs = &kept->pairs[is_edges],
                                            .primitives = &d->topology->primitives,
                                            .states = states,
                                            .wanted = wanted,
                                            .is_edges = is_edges});
    return bk_read_counters(d->step)[BK_COUNTER_LISTED];
}

static void drop_renewed_pairs(bk_detector *d, bk_kept_pairs *kept, bool is_edges) {
    uint32_t left = 0;
    for (uint32_t first = 0; first < kept->counts[is_edges]; first += d->candidates.capacity) {
        const uint32_t count = select_batch(d, kept, is_edges, first, &kept->marks, 0);
        memcpy(pairs_of(&kept->pairs[is_edges]) + left, pairs_of(&d->candidates.pairs),
               count * sizeof(bk_pair));
        left += count;
    }
    kept->counts[is_edges] = left;
}

static void keep_candidates(const bk_search *s, uint32_t count) {
    bk_detector *d = s->detector;
    bk_kept_pairs *kept = s->data;
    const bool is_edges = s->askers == BK_EDGES;
    bk_narrow_phase phase = bk_narrow_phase_of(d);
    phase.vertices = &kept->vertices;
    phase.is_padded = phase.is_loose = true;
    phase.has_near = false;
    const size_t old = kept->counts[is_edges], more = bk_filter_candidates(&phase, count, is_edges);
    if (kept->counts[!is_edges] + old + more >
        LEAST_KEPT + (size_t)KEPT_EACH * d->topology->starts[BK_KINDS])
        bk_fail(&d->engine->error, BK_ERROR_MEMORY, "too many pairs to keep");
    bk_grow(&d->workspace, &kept->pairs[is_edges], (old + more) * sizeof(bk_pair),
            old * sizeof(bk_pair));
    if (!more || !bk_is_ok(d->engine)) return;
    memcpy(pairs_of(&kept->pairs[is_edges]) + old, pairs_of(&d->survivors.pairs),
           more * sizeof(bk_pair));
    kept->counts[is_edges] += (uint32_t)more;
}

static void renew(bk_detector *d, bk_kept_pairs *kept, bk_window window) {
    const size_t count = d->topology->vertex_count;
    const bool is_new = !kept->is_filled;
    bk_switch_stage(d->context, BK_STAGE_REFIT);
    bk_reserve(&d->workspace, &kept->references, count * sizeof(bk_path));
    bk_reserve(&d->workspace, &kept->vertices, count * sizeof(bk_split_vertex));
    bk_reserve(&d->workspace, &kept->marks, count * sizeof(uint32_t));
    bk_clear_counters(d->step, BK_COUNTER_LISTED, 1);
    BK_LAUNCH(d->engine, renew_references, count, .paths = &d->step->paths,
              .states = &d->step->states, .spacings = &d->topology->spacings,
              .references = &kept->references, .vertices = &kept->vertices, .marks = &kept->marks,
              .counters = &d->step->counters, .units = d->step->units, .window = window,
              .reach = kept->reach, .is_new = is_new);
    kept->is_filled = true;
    if (is_new) {
        kept->counts[0] = kept->counts[1] = 0;
        d->fitted_to = NULL;
    }
    if (!bk_read_counters(d->step)[BK_COUNTER_LISTED]) return;
    bk_fit_boxes_to(d, &kept->vertices, &kept->marks);
    bk_switch_stage(d->context, BK_STAGE_PAIRS);
    for (int is_edges = 0; is_edges < 2; is_edges++) {
        drop_renewed_pairs(d, kept, is_edges);
        bk_run_search(&(bk_search){d, is_edges ? BK_EDGES : BK_VERTICES,
                                   is_edges ? BK_EDGES : BK_FACES, .take = keep_candidates,
                                   .data = kept, .is_optional = true});
    }
}

bool bk_update_kept_pairs(bk_detector *d, bk_kept_pairs *kept, bk_window window) {
    // A device searches its trees in fewer launches, and a budget has better uses.
    if (bk_is_on_device(d->engine) || d->engine->budget || kept->is_too_long ||
        !bk_is_ok(d->engine))
        return false;
    renew(d, kept, window);
    if (d->engine->error.status == BK_ERROR_MEMORY) {
        bk_engine_begin(d->engine);
        kept->is_too_long = true;
        return false;
    }
    bk_split_window(d, window);
    return true;
}

void bk_search_kept_pairs(const bk_kept_pairs *kept, const bk_search *s) {
    bk_detector *d = s->detector;
    const bool is_edges = s->askers == BK_EDGES;
    for (uint32_t first = 0; first < kept->counts[is_edges] && bk_is_ok(d->engine);
         first += d->candidates.capacity) {
        bk_switch_stage(d->context, BK_STAGE_PAIRS);
        const uint32_t count =
            select_batch(d, kept, is_edges, first, &d->step->states, BK_IS_ACTIVE);
        if (count) s->take(s, count);
    }
}
