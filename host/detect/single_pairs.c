// Independent pairs, through the same filter and solver as a scene's.
#include "detector.h"

enum { LARGEST_BATCH = 1 << 16, LEAST_BATCH = 256 };

/// Working memory for a pair.
#define PAIR_SIZE \
    (4 * (sizeof(bk_path) + sizeof(bk_split_vertex)) + 2 * (sizeof(bk_primitive) + sizeof(bk_pair)))

typedef struct {
    bk_context *context;
    bk_workspace workspace;
    bk_buffer paths, vertices, primitives, pairs, survivors, counters;
    bk_hits hits;
    bk_motion_input input;
    bk_ccd_options options;
    uint32_t is_edges;
    double *times;
} pair_batch;

static void find_hits(pair_batch *b, size_t first, uint32_t count) {
    bk_engine *engine = b->workspace.engine;
    const uint32_t is_padded = b->input.thickness > 0;
    bk_upload_paths(b->context, &b->paths, &b->input, 4 * first, 4 * count);
    bk_clear(engine, &b->counters, 0, BK_COUNTER_COUNT * sizeof(uint32_t));
    BK_LAUNCH(engine, split_pairs, count, .paths = &b->paths, .vertices = &b->vertices,
              .primitives = &b->primitives, .pairs = &b->pairs, .is_edges = b->is_edges,
              .is_padded = is_padded);
    const bk_narrow_phase phase = {.engine = engine,
                                   .primitives = &b->primitives,
                                   .vertices = &b->vertices,
                                   .paths = &b->paths,
                                   .candidates = &b->pairs,
                                   .survivors = &b->survivors,
                                   .records = &b->hits.records,
                                   .counters = &b->counters,
                                   .capacity = count,
                                   .is_padded = is_padded,
                                   .horizon = 1,
                                   .reach = 1};
    const uint32_t survivors = bk_filter_candidates(&phase, count, b->is_edges);
    b->hits.count = 0;
    bk_hits_grow(&b->workspace, &b->hits, survivors);
    bk_solve_survivors(&phase, survivors, b->is_edges);
    const uint32_t *counters =
        bk_download(engine, &b->counters, BK_COUNTER_COUNT * sizeof *counters);
    b->hits.count = counters ? counters[BK_COUNTER_HITS] : 0;
}

static void write_answers(pair_batch *b, size_t first, uint32_t count) {
    const bk_ccd_options *options = &b->options;
    const bk_hit *hits =
        bk_download(b->workspace.engine, &b->hits.records, b->hits.count * sizeof *hits);
    if (!bk_is_ok(b->workspace.engine)) return;

    for (size_t i = first; i < first + count; i++) b->times[i] = INFINITY;
    if (options->capped) memset(options->capped + first, 0, count);
    if (options->normals) memset(options->normals + 3 * first, 0, count * sizeof(double[3]));
    if (options->weights) memset(options->weights + 4 * first, 0, count * sizeof(double[4]));
    for (size_t h = 0; h < b->hits.count; h++) {
        const size_t i = first + hits[h].pair.first / 2;
        b->times[i] = hits[h].time;
        if (options->capped) options->capped[i] = (uint8_t)hits[h].is_capped;
        if (options->normals)
            memcpy(options->normals + 3 * i, &hits[h].impact.normal, sizeof(bk_vec));
        if (options->weights) bk_weights_of(hits[h].impact, b->is_edges, options->weights + 4 * i);
    }
}

static void solve_all(pair_batch *b, size_t count) {
    bk_engine *engine = b->workspace.engine;
    size_t size = LARGEST_BATCH;
    if (engine->budget)
        size = BK_MIN(size, BK_MAX((engine->budget - engine->used) / (PAIR_SIZE + 1), LEAST_BATCH));
    size = BK_MIN(size, count);
    // A batch checks its own coordinates, but by then earlier ones have written their answers.
    if (size < count && bk_check_coordinates(b->input.start, "start", &engine->error))
        bk_check_coordinates(b->input.end, "end", &engine->error);
    bk_hits_init(&b->hits);
    bk_reserve(&b->workspace, &b->paths, 4 * size * sizeof(bk_path));
    bk_reserve(&b->workspace, &b->vertices, 4 * size * sizeof(bk_split_vertex));
    bk_reserve(&b->workspace, &b->primitives, 2 * size * sizeof(bk_primitive));
    bk_reserve(&b->workspace, &b->pairs, size * sizeof(bk_pair));
    bk_reserve(&b->workspace, &b->survivors, size * sizeof(bk_pair));
    bk_reserve(&b->workspace, &b->counters, BK_COUNTER_COUNT * sizeof(uint32_t));
    for (size_t first = 0; first < count && bk_is_ok(engine); first += size) {
        find_hits(b, first, (uint32_t)BK_MIN(size, count - first));
        write_answers(b, first, (uint32_t)BK_MIN(size, count - first));
    }
}

bk_status bk_ccd(bk_context *context, bk_pair_kind kind, bk_view start, bk_view end,
                 const bk_ccd_options *options, double *times, bk_error *error) {
    if (!context) return bk_refuse_null("context", error);
    if (!times && start.count) return bk_refuse_null("times", error);
    pair_batch b = {.context = context,
                    .workspace.engine = bk_enter(context),
                    .is_edges = kind == BK_EDGE_EDGE,
                    .times = times};
    bk_error *failure = &context->engine.error;
    bk_place_job(context, start.count / 4);
    bk_read_options(options, &b.options, sizeof b.options, failure);
    if (kind != BK_VERTEX_FACE && kind != BK_EDGE_EDGE)
        bk_fail(failure, BK_ERROR_INPUT, "kind is %d, neither BK_VERTEX_FACE nor BK_EDGE_EDGE",
                (int)kind);
    if (start.count % 4 != 0)
        bk_fail(failure, BK_ERROR_INPUT, "start has %zu points, but each pair takes four",
                start.count);
    if (bk_check_range(b.options.thickness, "thickness", BK_LARGEST_COORDINATE, failure) &&
        bk_check_view(&start, "start", start.count, failure) &&
        bk_check_view(&end, "end", start.count, failure)) {
        b.input = (bk_motion_input){.start = start, .end = end, .thickness = b.options.thickness};
        do {
            solve_all(&b, start.count / 4);
            bk_workspace_release(&b.workspace);
        } while (bk_fall_back(context));
    }
    return bk_leave(context, error);
}
