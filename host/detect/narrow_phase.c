// From candidates to hits: the float filter, then the double solver.
#include "detector.h"

/// A march can take thousands of steps, and watchdogs end long launches. So a launch has at most
/// this many pairs, which is more on a larger device.
static uint32_t most_marched(const bk_narrow_phase *p) {
    return BK_MAX(1 << 18, 512 * p->engine->on.teams);
}

bk_narrow_phase bk_narrow_phase_of(bk_detector *d) {
    return (bk_narrow_phase){.engine = d->engine,
                             .primitives = &d->topology->primitives,
                             .vertices = &d->trees.vertices,
                             .paths = &d->step->paths,
                             .candidates = &d->candidates.pairs,
                             .survivors = &d->survivors.pairs,
                             .records = &d->hits.records,
                             .counters = &d->step->counters,
                             .capacity = d->candidates.capacity,
                             BK_SURFACE_ARGUMENTS(d),
                             .is_padded = d->is_padded,
                             .horizon = d->window.to,
                             .reach = d->step->is_thick ? d->window.reach : 0};
}

#define COMMON_ARGUMENTS \
    .counters = p->counters, .primitives = p->primitives, .near_starts = p->near_starts, \
    .near_edges = p->near_edges, .has_near = p->has_near
#define FILTER_ARGUMENTS \
    COMMON_ARGUMENTS, .list = p->survivors, .vertices = p->vertices, .is_padded = p->is_padded
#define SOLVER_ARGUMENTS \
    COMMON_ARGUMENTS, .paths = p->paths, .hits = p->records, .horizon = p->horizon, \
                      .reach = p->reach

/// For a list whose length is in the counter `input`, and counts only up to `count`; or, if `input`
/// is BK_NONE, for one of just `count` pairs. A team takes `tile` pairs at a time.
static bk_stream stream_of(const bk_narrow_phase *p, uint32_t input, uint32_t count,
                           uint32_t output, uint32_t tile) {
    return (bk_stream){input, count, output, count,
                       BK_MIN(bk_tiles(count, tile), p->engine->on.teams)};
}

static void launch_filter(const bk_narrow_phase *p, uint32_t input, uint32_t count,
                          uint32_t output) {
    const bk_stream stream = stream_of(p, input, count, output, BK_FILTER_TILE);
    BK_LAUNCH(p->engine, filter_tiles, stream.teams, FILTER_ARGUMENTS, .pairs = p->candidates,
              .stream = stream);
}

/// The pairs that this leaves to the march take the candidates' place.
static void solve_simply(const bk_narrow_phase *p, uint32_t input, uint32_t count) {
    const bk_stream stream = stream_of(p, input, count, BK_COUNTER_UNSETTLED, BK_SOLVER_TILE);
    BK_LAUNCH(p->engine, solve_simple_pairs, stream.teams, SOLVER_ARGUMENTS, .pairs = p->survivors,
              .list = p->candidates, .stream = stream);
}

static void march(const bk_narrow_phase *p, uint32_t input, uint32_t first, uint32_t count) {
    const bk_stream stream = stream_of(p, input, count, BK_NONE, BK_SOLVER_TILE / BK_WIDEST_SPREAD);
    BK_LAUNCH(p->engine, march_pairs, stream.teams, SOLVER_ARGUMENTS, .pairs = p->candidates,
              .stream = stream, .first_pair = first);
}

static void march_in_slices(const bk_narrow_phase *p, uint32_t count) {
    for (uint32_t first = 0; first < count; first += most_marched(p)) {
        // A driver may hand launches that wait together to the GPU as one.
        if (first) bk_finish(p->engine);
        march(p, BK_NONE, first, BK_MIN(count - first, most_marched(p)));
    }
}

static void clear_counter(const bk_narrow_phase *p, uint32_t counter) {
    bk_clear(p->engine, p->counters, counter * sizeof(uint32_t), sizeof(uint32_t));
}

static uint32_t read_counter(const bk_narrow_phase *p, uint32_t counter) {
    const uint32_t *counters =
        bk_download(p->engine, p->counters, BK_COUNTER_COUNT * sizeof *counters);
    return counters ? counters[counter] : 0;
}

uint32_t bk_filter_candidates(const bk_narrow_phase *p, uint32_t count, bool is_edges) {
    clear_counter(p, BK_COUNTER_LISTED);
    if (bk_is_on_device(p->engine)) launch_filter(p, BK_NONE, count, BK_COUNTER_LISTED);
    else
        BK_LAUNCH(p->engine, filter_pairs, count, FILTER_ARGUMENTS, .candidates = p->candidates,
                  .capacity = p->capacity, .is_edges = is_edges, .is_loose = p->is_loose);
    return read_counter(p, BK_COUNTER_LISTED);
}

void bk_solve_survivors(const bk_narrow_phase *p, uint32_t count, bool is_edges) {
    if (!bk_is_on_device(p->engine) || !p->engine->on.has_doubles) {
        BK_LAUNCH(p->engine, solve_pairs, count, SOLVER_ARGUMENTS, .pairs = p->survivors,
                  .is_edges = is_edges);
        return;
    }
    clear_counter(p, BK_COUNTER_UNSETTLED);
    solve_simply(p, BK_NONE, count);
    if (count <= most_marched(p)) march(p, BK_COUNTER_UNSETTLED, 0, count);
    else march_in_slices(p, read_counter(p, BK_COUNTER_UNSETTLED));
}

void bk_queue_solver(const bk_narrow_phase *p, uint32_t room) {
    solve_simply(p, BK_COUNTER_SURVIVORS, room);
    march(p, BK_COUNTER_UNSETTLED, 0, BK_MIN(room, most_marched(p)));
}

void bk_queue_filter(const bk_narrow_phase *p) {
    launch_filter(p, BK_COUNTER_CANDIDATES, p->capacity, BK_COUNTER_SURVIVORS);
}

bool bk_finish_solver(const bk_narrow_phase *p, uint32_t room, const uint32_t *counters) {
    const uint32_t survivors = counters[BK_COUNTER_SURVIVORS];
    const uint32_t unsettled = counters[BK_COUNTER_UNSETTLED];
    if (survivors > room) bk_solve_survivors(p, survivors, false);
    else if (unsettled > most_marched(p)) march_in_slices(p, unsettled);
    else return false;
    return true;
}
