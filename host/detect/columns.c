// A result's columns. Most callers read only a few, so a device computes and delivers the others
// when they are first asked for. Accessors cannot fail, so all their memory is taken beforehand.
#include "detector.h"

static const size_t row_sizes[BK_COLUMN_COUNT] = {sizeof(bk_quad),    sizeof(uint32_t),
                                                  sizeof(double),     sizeof(bk_vec),
                                                  4 * sizeof(double), sizeof(bk_vec)};

/// Whoever asks for one of these tends to ask for the others next, and each fetch costs a wait.
enum { PAIRS_AND_TIMES = BK_COLUMN_VERTICES | BK_COLUMN_FACES | BK_COLUMN_TIMES };

_Static_assert(BK_COLUMN_TIMES == 1 << BK_TIMES_COLUMN && BK_COLUMN_POINTS == 1 << BK_POINTS_COLUMN,
               "the public columns are the kernels'");

static void describe(bk_engine *engine, const bk_result *result, uint32_t columns) {
    const bk_detector *d = result->detector;
    const bk_buffer *to = d->hits.columns;
    columns &= ~result->described;
    BK_LAUNCH(engine, describe_hits, columns ? result->counts[BK_COUNT_PAIRS] : 0,
              .hits = &d->hits.records, .order = &d->hits.sorter.values,
              .vertices = to + BK_VERTICES_COLUMN, .faces = to + BK_FACES_COLUMN,
              .times = to + BK_TIMES_COLUMN, .normals = to + BK_NORMALS_COLUMN,
              .weights = to + BK_WEIGHTS_COLUMN, .points = to + BK_POINTS_COLUMN,
              .columns = columns);
}

static void fetch(bk_engine *engine, const bk_result *result, uint32_t columns) {
    bk_detector *d = result->detector;
    for (int k = 0; k < BK_COLUMN_COUNT; k++)
        if (columns >> k & 1)
            bk_fetch(engine, d->hits.columns + k, result->counts[BK_COUNT_PAIRS] * row_sizes[k]);
}

void bk_describe_some(bk_detector *d, bk_result *result, uint32_t described, uint32_t fetched) {
    const size_t rows = result->counts[BK_COUNT_PAIRS] = d->hits.count;
    for (int k = 0; k < BK_COLUMN_COUNT && rows; k++) {
        bk_buffer *column = d->hits.columns + k;
        column->is_pinned = (fetched | PAIRS_AND_TIMES) >> k & 1;
        bk_grow(&d->workspace, column, rows * row_sizes[k], 0);
        result->columns[k] = bk_host_memory(d->engine, column);
    }
    result->detector = d;
    result->described = 0;
    describe(d->engine, result, described);
    fetch(d->engine, result, fetched);
    result->described = described;
    result->late = rows ? BK_ALL_COLUMNS & ~fetched : 0;
    if (!bk_is_ok(d->engine)) result->counts[BK_COUNT_PAIRS] = 0;
}

void bk_describe(bk_detector *d, bk_result *result) {
    bk_describe_some(d, result, BK_ALL_COLUMNS, BK_ALL_COLUMNS);
    bk_finish(d->engine);
}

void bk_insure_columns(bk_detector *d, bk_result *result) {
    if (!result->late) return;
    bk_host_memory(d->engine, &d->step->paths);
    result->keys = bk_fetch(d->engine, &d->hits.sorter.keys, d->hits.count * sizeof(uint64_t));
}

/// Solves each row's pair again, from the host's copy of the step. The solver gives the same bytes
/// everywhere.
static void compute_on_host(const bk_result *result, uint32_t columns) {
    bk_detector *d = result->detector;
    bk_restore_paths(d->step);
    const bk_narrow_phase phase = bk_narrow_phase_of(d);
    void *const *to = (void *const *)result->columns;
    const bk_describe_hits_args rows = {NULL,  NULL,  to[0], to[1],  to[2],
                                        to[3], to[4], to[5], columns};
    const uint32_t shift = bk_key_shift(d->topology);
    for (uint32_t row = 0; row < result->counts[BK_COUNT_PAIRS]; row++) {
        const bk_pair pair = {(uint32_t)(result->keys[row] >> shift),
                              (uint32_t)(result->keys[row] & ~(UINT64_MAX << shift))};
        bk_hit hit = {0};
        uint32_t counters[BK_COUNTER_COUNT] = {0};
        const bk_solve_pairs_args args = {
            .near_starts = phase.near_starts->storage.host,
            .near_edges = phase.near_edges->storage.host,
            .has_near = phase.has_near,
            .pairs = &pair,
            .primitives = d->topology->primitives.storage.host,
            .paths = d->step->paths.storage.host,
            .hits = &hit,
            .counters = counters,
            .horizon = phase.horizon,
            .reach = phase.reach,
            .is_edges = bk_joins_edges(d->topology->primitives.storage.host, pair)};
        bk_solve_pairs(&args, 0, 1);
        bk_describe_hit(&rows, &hit, row);
    }
}

/// Describes columns on the device, and fetches some of them. It works on a copy of the engine, as
/// it is no step: it leaves no failure or time behind.
static bk_status run_late(bk_result *result, uint32_t described, uint32_t fetched,
                          bk_error *error) {
    bk_engine engine = *result->topology->engine;
    bk_engine_begin(&engine);
    engine.on = engine.device;
    engine.times = NULL;
    if (engine.has_lost_device) bk_fail(&engine.error, BK_ERROR_DEVICE, "the device is lost");
    describe(&engine, result, described);
    fetch(&engine, result, fetched);
    const bk_status status = bk_engine_end(&engine, error);
    if (status == BK_OK) result->described |= described;
    return status;
}

/// Worlds share their owner's device.
static bk_mutex *mutex_of(const bk_result *result) {
    bk_context *context = result->topology->context;
    return &(context->owner ? context->owner : context)->late_columns;
}

/// Accessors take const results, so threads may call them at once. The scene's result is not const.
static bk_result *lock(const bk_result *result, bk_modes *callers_modes) {
    bk_mutex_lock(mutex_of(result));
    *callers_modes = bk_take_modes();
    return (bk_result *)result;
}

static void unlock(const bk_result *result, const bk_modes *callers_modes) {
    bk_restore_modes(callers_modes);
    bk_mutex_unlock(mutex_of(result));
}

/// Returns whether the host has the column now.
static bool get_late_column(const bk_result *shared, uint32_t bit) {
    bk_modes modes;
    bk_result *result = lock(shared, &modes);
    uint32_t wanted = result->late & (bit & PAIRS_AND_TIMES ? PAIRS_AND_TIMES : bit);
    if (wanted && run_late(result, wanted, wanted, NULL) != BK_OK) {
        wanted = result->keys ? result->late : 0;
        if (wanted) compute_on_host(result, wanted);
    }
    const uint32_t late = __atomic_and_fetch(&result->late, ~wanted, __ATOMIC_RELEASE);
    unlock(result, &modes);
    return !(late & bit);
}

const void *bk_result_column(const bk_result *result, int column) {
    if (!result) return NULL;
    const uint32_t bit = 1u << column;
    const bool is_late = __atomic_load_n(&result->late, __ATOMIC_ACQUIRE) & bit;
    return !is_late || get_late_column(result, bit) ? result->columns[column] : NULL;
}

void bk_describe_on_device(const bk_result *result, int column, bk_error *error) {
    bk_modes modes;
    run_late(lock(result, &modes), 1u << column, 0, error);
    unlock(result, &modes);
}
