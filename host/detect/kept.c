// Searches from a list of kept candidates; kernels/detect/kept.h has the method. Only the pairs of
// vertices that stray are sought in the trees again.
#include "detector.h"

/// A list that would be longer than the first number and the second for each vertex or edge that
/// asks is given up. The step is then so violent that most of its vertices stray in every round.
enum { LEAST_KEPT = 1 << 12, KEPT_EACH = 4 };

/// The steps after that one are likely to be as violent, so this many go without.
enum { STEPS_WITHOUT = 7 };

enum { MOST_GENERATIONS = 1 << (32 - BK_GENERATION_SHIFT) };

void bk_forget_pairs(bk_kept_pairs *kept, double reach) {
    kept->reach = reach;
    kept->generation = kept->counts[0] = kept->counts[1] = 0;
    kept->follows_step = false;
    if (kept->steps_without) kept->steps_without--;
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
    if (old + more > LEAST_KEPT + (size_t)KEPT_EACH * bk_count_of(d->topology, s->askers))
        bk_fail(&d->engine->error, BK_ERROR_INPUT, "too many pairs to keep");
    bk_grow(&d->workspace, &kept->pairs[is_edges], (old + more) * sizeof(bk_kept_pair),
            old * sizeof(bk_kept_pair));
    BK_LAUNCH(d->engine, keep_pairs, more, .pairs = &d->survivors.pairs,
              .primitives = &d->topology->primitives, .kept = &kept->pairs[is_edges],
              .first = (uint32_t)old, .generation = kept->generation);
    kept->counts[is_edges] += (uint32_t)more;
}

/// Returns the BK_SOME_ bits.
static uint32_t renew(bk_detector *d, bk_kept_pairs *kept, bk_window window) {
    const size_t count = d->topology->vertex_count;
    bk_switch_stage(d->context, BK_STAGE_REFIT);
    bk_reserve(&d->workspace, &kept->references, count * sizeof(bk_path));
    bk_reserve(&d->workspace, &kept->vertices, count * sizeof(bk_split_vertex));
    bk_reserve(&d->workspace, &kept->marks, count * sizeof(uint32_t));
    bk_clear_counters(d->step, BK_COUNTER_LISTED, 1);
    BK_LAUNCH(d->engine, renew_references, count, .paths = &d->step->paths,
              .states = &d->step->states, .spacings = &d->topology->spacings,
              .references = &kept->references, .vertices = &kept->vertices, .marks = &kept->marks,
              .counters = &d->step->counters, .units = d->step->units, .window = window,
              .reach = kept->reach, .generation = kept->generation,
              .follows_step = kept->follows_step);
    if (kept->generation == 0) d->fitted_to = NULL;
    const uint32_t found = bk_read_counters(d->step)[BK_COUNTER_LISTED];
    if (found & BK_SOME_RENEWED) {
        bk_fit_boxes_to(d, &kept->vertices, &kept->marks);
        bk_search search = {
            d, BK_VERTICES, BK_FACES, .take = keep_candidates, .data = kept, .is_optional = true};
        bk_run_search(&search);
        search.askers = search.tree = BK_EDGES;
        bk_run_search(&search);
    }
    kept->generation++;
    return found;
}

bool bk_update_kept_pairs(bk_detector *d, bk_kept_pairs *kept, bk_window window) {
    // A device searches its trees in fewer launches, and a budget has better uses.
    if (bk_is_on_device(d->engine) || d->engine->budget || !bk_is_ok(d->engine)) return false;
    if (kept->steps_without || kept->generation == MOST_GENERATIONS ||
        (kept->follows_step && kept->generation == 0))
        return false;
    const uint32_t found = renew(d, kept, window);
    if (d->engine->error.status == BK_ERROR_INPUT) {
        bk_engine_begin(d->engine);
        kept->steps_without = 1 + STEPS_WITHOUT;
        return false;
    }
    if (found & BK_SOME_OVERRUN) return false;
    // Boxes that were fitted to the step itself fall behind it from here on.
    if (d->fitted_to != &kept->vertices) d->fitted_to = NULL;
    if (window.from < window.to) bk_split_window(d, window);
    d->window = window;
    return true;
}

static uint32_t select_pairs(bk_detector *d, const bk_kept_pairs *kept, bool is_edges,
                             uint32_t count) {
    bk_switch_stage(d->context, BK_STAGE_PAIRS);
    bk_clear_counters(d->step, BK_COUNTER_LISTED, 1);
    bk_launch(d->engine, &bk_select_pairs_kernel, kept->batch, kept->batch + count,
              &(const bk_select_pairs_call){.list = &d->candidates.pairs,
                                            .counters = &d->step->counters,
                                            .capacity = d->candidates.capacity,
                                            .kept = &kept->pairs[is_edges],
                                            .marks = &kept->marks});
    return bk_read_counters(d->step)[BK_COUNTER_LISTED];
}

void bk_search_kept_pairs(bk_kept_pairs *kept, const bk_search *s) {
    bk_detector *d = s->detector;
    const bool is_edges = s->askers == BK_EDGES;
    const uint32_t most = d->candidates.capacity;
    for (kept->batch = 0; kept->batch < kept->counts[is_edges] && bk_is_ok(d->engine);
         kept->batch += most) {
        uint32_t count = BK_MIN(kept->counts[is_edges] - kept->batch, most);
        if (d->window.from < d->window.to) count = select_pairs(d, kept, is_edges, count);
        if (count) s->take(s, count);
    }
}
