// A result's columns. Most callers read only a few, so a device computes and delivers the others
// when they are first asked for. Accessors cannot fail, so all their memory is taken beforehand.
#include "scene.h"

static const size_t row_sizes[BK_COLUMN_COUNT] = {sizeof(bk_quad),    sizeof(uint32_t),
                                                  sizeof(double),     sizeof(bk_vec),
                                                  4 * sizeof(double), sizeof(bk_vec)};

/// Whoever asks for one of these tends to ask for the others next, and each fetch costs a wait.
enum { PAIRS_AND_TIMES = BK_COLUMN_VERTICES | BK_COLUMN_FACES | BK_COLUMN_TIMES };

_Static_assert(BK_COLUMN_TIMES == 1 << BK_TIMES_COLUMN && BK_COLUMN_POINTS == 1 << BK_POINTS_COLUMN,
               "the public columns are the kernels'");

static void describe(bk_engine *engine, bk_scene *scene, uint32_t columns) {
    bk_result *result = &scene->result;
    const bk_buffer *to = scene->hits.columns;
    columns &= ~result->described;
    BK_LAUNCH(engine, describe_hits, columns ? result->counts[BK_COUNT_PAIRS] : 0,
              .hits = &scene->hits.records, .order = &scene->hits.sorter.values,
              .vertices = to + BK_VERTICES_COLUMN, .faces = to + BK_FACES_COLUMN,
              .times = to + BK_TIMES_COLUMN, .normals = to + BK_NORMALS_COLUMN,
              .weights = to + BK_WEIGHTS_COLUMN, .points = to + BK_POINTS_COLUMN,
              .columns = columns);
}

static void fetch(bk_engine *engine, bk_scene *scene, uint32_t columns) {
    for (int k = 0; k < BK_COLUMN_COUNT; k++)
        if (columns >> k & 1)
            bk_fetch(engine, scene->hits.columns + k,
                     scene->result.counts[BK_COUNT_PAIRS] * row_sizes[k]);
}

void bk_describe_some(bk_scene *scene, uint32_t described, uint32_t fetched) {
    bk_result *result = &scene->result;
    const size_t rows = result->counts[BK_COUNT_PAIRS] = scene->hits.count;
    for (int k = 0; k < BK_COLUMN_COUNT && rows; k++) {
        bk_buffer *column = scene->hits.columns + k;
        column->is_pinned = (fetched | PAIRS_AND_TIMES) >> k & 1;
        bk_grow(&scene->workspace, column, rows * row_sizes[k], 0);
        result->columns[k] = bk_host_memory(scene->engine, column);
    }
    result->described = 0;
    describe(scene->engine, scene, described);
    fetch(scene->engine, scene, fetched);
    result->described = described;
    result->late = rows ? BK_ALL_COLUMNS & ~fetched : 0;
    if (!bk_is_ok(scene->engine)) result->counts[BK_COUNT_PAIRS] = 0;
}

void bk_describe(bk_scene *scene) {
    bk_describe_some(scene, BK_ALL_COLUMNS, BK_ALL_COLUMNS);
    bk_finish(scene->engine);
}

void bk_insure_columns(bk_scene *scene) {
    if (!scene->result.late) return;
    bk_host_memory(scene->engine, &scene->paths);
    scene->result.keys =
        bk_fetch(scene->engine, &scene->hits.sorter.keys, scene->hits.count * sizeof(uint64_t));
}

/// Solves each row's pair again, from the host's copy of the step. The solver gives the same bytes
/// everywhere.
static void compute_on_host(bk_scene *scene, uint32_t columns) {
    const bk_result *result = &scene->result;
    bk_restore_paths(scene);
    const bk_narrow_phase phase = bk_narrow_phase_of(scene);
    void *const *to = (void *const *)result->columns;
    const bk_describe_hits_args rows = {NULL,  NULL,  to[0], to[1],  to[2],
                                        to[3], to[4], to[5], columns};
    const uint32_t shift = bk_key_shift(scene);
    for (uint32_t row = 0; row < result->counts[BK_COUNT_PAIRS]; row++) {
        const bk_pair pair = {(uint32_t)(result->keys[row] >> shift),
                              (uint32_t)(result->keys[row] & ~(UINT64_MAX << shift))};
        bk_hit hit = {0};
        uint32_t counters[BK_COUNTER_COUNT] = {0};
        const bk_solve_pairs_args args = {.near_starts = phase.near_starts->storage.host,
                                          .near_edges = phase.near_edges->storage.host,
                                          .has_near = phase.has_near,
                                          .pairs = &pair,
                                          .primitives = scene->primitives.storage.host,
                                          .paths = scene->paths.storage.host,
                                          .hits = &hit,
                                          .counters = counters,
                                          .horizon = phase.horizon,
                                          .reach = phase.reach,
                                          .is_edges =
                                              bk_joins_edges(scene->primitives.storage.host, pair)};
        bk_solve_pairs(&args, 0, 1);
        bk_describe_hit(&rows, &hit, row);
    }
}

/// Describes columns on the device, and fetches some of them. It works on a copy of the engine, as
/// it is no step: it leaves no failure or time behind.
static bk_status run_late(bk_scene *scene, uint32_t described, uint32_t fetched, bk_error *error) {
    bk_engine engine = *scene->engine;
    bk_engine_begin(&engine);
    engine.on = engine.device;
    engine.times = NULL;
    if (engine.has_lost_device) bk_fail(&engine.error, BK_ERROR_DEVICE, "the device is lost");
    describe(&engine, scene, described);
    fetch(&engine, scene, fetched);
    const bk_status status = bk_engine_end(&engine, error);
    if (status == BK_OK) scene->result.described |= described;
    return status;
}

/// The result is const only to its reader: the scene that owns it is not.
static bk_scene *lock_scene(const bk_result *result, fenv_t *callers_modes) {
    pthread_mutex_lock(&result->scene->context->late_columns);
    fegetenv(callers_modes);
    fesetenv(FE_DFL_ENV);
    return (bk_scene *)result->scene;
}

static void unlock_scene(bk_scene *scene, const fenv_t *callers_modes) {
    fesetenv(callers_modes);
    pthread_mutex_unlock(&scene->context->late_columns);
}

/// Returns whether the host has the column now.
static bool get_late_column(const bk_result *result, uint32_t bit) {
    fenv_t modes;
    bk_scene *scene = lock_scene(result, &modes);
    uint32_t wanted = result->late & (bit & PAIRS_AND_TIMES ? PAIRS_AND_TIMES : bit);
    if (wanted && run_late(scene, wanted, wanted, NULL) != BK_OK) {
        wanted = result->keys ? result->late : 0;
        if (wanted) compute_on_host(scene, wanted);
    }
    const uint32_t late = __atomic_and_fetch(&scene->result.late, ~wanted, __ATOMIC_RELEASE);
    unlock_scene(scene, &modes);
    return !(late & bit);
}

const void *bk_result_column(const bk_result *result, int column) {
    if (!result) return NULL;
    const uint32_t bit = 1u << column;
    const bool is_late = __atomic_load_n(&result->late, __ATOMIC_ACQUIRE) & bit;
    return !is_late || get_late_column(result, bit) ? result->columns[column] : NULL;
}

void bk_describe_on_device(const bk_result *result, int column, bk_error *error) {
    fenv_t modes;
    bk_scene *scene = lock_scene(result, &modes);
    run_late(scene, 1u << column, 0, error);
    unlock_scene(scene, &modes);
}
