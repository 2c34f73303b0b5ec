#include "object_file.h"

#include <math.h>
#include <stdlib.h>

typedef struct convex_job {
    object_file all;
    bk_convex *shapes;
    bk_convex_set *set; ///< With --distance, it finds the pairs.
    bk_array pairs;     ///< Two uint32_t each.
    double *distances;
    bk_convex_options options; ///< Its arrays follow the distances.
} convex_job;

static bool read_shape(bk_json_node node, file_object member, bk_convex *shape) {
    *shape = (bk_convex){.first = member.first, .count = member.count};
    if (member.count == 0) return BK_NODE_FAIL(node, "needs a mesh or points");
    return bk_node_number(bk_node_at(node, "radius"), ANY_AMOUNT, &shape->radius) &&
           read_pose(bk_node_at(node, "pose"), &shape->pose);
}

static bool add_pair(convex_job *state, const uint32_t pair[2]) {
    return bk_array_append(&state->pairs, pair, 1, sizeof(uint32_t[2])) ||
           BK_NODE_NO_MEMORY(state->all.document);
}

static bool read_pairs(convex_job *state) {
    const bk_json_node list = bk_node_at(state->all.document, "pairs");
    const uint32_t count = (uint32_t)state->all.count;
    if (state->all.work.call->args.given[OPTION_DISTANCE])
        return !list.value || BK_NODE_FAIL(list, "must be left out with --distance");
    if (!bk_node_list(list, 0)) return false;
    for (size_t k = 0; k < json_array_size(list.value); k++) {
        const bk_json_node item = bk_node_item(list, k);
        uint32_t pair[2] = {0, 0};
        if (json_array_size(item.value) != 2) return bk_node_refuse(item, "a list of two objects");
        if (!bk_node_whole(bk_node_item(item, 0), 0, count - 1, pair) ||
            !bk_node_whole(bk_node_item(item, 1), 0, count - 1, pair + 1) || !add_pair(state, pair))
            return false;
    }
    for (uint32_t a = 0; !list.value && a < count; a++)
        for (uint32_t b = a + 1; b < count; b++)
            if (!add_pair(state, (uint32_t[]){a, b})) return false;
    return true;
}

static bk_status find_pairs(convex_job *state) {
    invocation *call = state->all.work.call;
    const uint32_t *pairs = NULL;
    size_t count = 0;
    BK_TRY(bk_convex_set_pairs(state->set, NULL, 0, call->args.distance, &pairs, &count,
                               &call->error));
    state->pairs.count = 0;
    return !count || bk_array_append(&state->pairs, pairs, count, sizeof(uint32_t[2]))
               ? BK_OK
               : BK_NO_MEMORY(&call->error, NULL);
}

static bk_status measure_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    convex_job *state = subject;
    const job *work = &state->all.work;
    const double began = bk_now();
    if (state->set) BK_TRY(find_pairs(state));
    BK_TRY(bk_convex_distances(work->context, work->step.start, state->shapes, state->all.count,
                               state->pairs.data, state->pairs.count, &state->options,
                               state->distances, &work->call->error));
    seconds[BK_STAGE_TOTAL] = seconds[BK_STAGE_CCD] = bk_now() - began;
    return BK_OK;
}

static bk_status write_rows(const convex_job *state, const char *path, bk_error *error) {
    const uint32_t *pairs = state->pairs.data;
    bk_output_file *file = NULL;
    BK_TRY(bk_output_file_open(path, &file, error));
    bk_output_file_print(file, "object0,object1,distance,error,nx,ny,nz,ax,ay,az,bx,by,bz\n");
    for (size_t k = 0; k < state->pairs.count; k++) {
        bk_output_file_print(file, "%u,%u", pairs[2 * k], pairs[2 * k + 1]);
        bk_output_file_cells(file, state->distances + k, 1);
        bk_output_file_cells(file, state->options.errors + k, 1);
        bk_output_file_cells(file, state->options.normals + 3 * k, 3);
        bk_output_file_cells(file, state->options.points + 6 * k, 6);
        bk_output_file_print(file, "\n");
    }
    return bk_output_file_close(file, BK_OK, error);
}

static bk_status report_distances(const convex_job *state) {
    const job *work = &state->all.work;
    invocation *call = work->call;
    const size_t count = state->pairs.count;
    size_t overlaps = 0;
    double least = INFINITY;
    for (size_t k = 0; k < count; k++) {
        overlaps += state->distances[k] < 0;
        least = fmin(least, state->distances[k]);
    }
    if (call->args.given[OPTION_JSON])
        return report_json(call, &work->ran,
                           json_pack("{sI sI so}", "queries", (json_int_t)count, "hits",
                                     (json_int_t)overlaps, "least_distance", finite_json(least)));
    report_backend(call, &work->ran);
    report_line(call, "pairs", "%zu, of which %zu overlap\n", count, overlaps);
    if (count) report_line(call, "least", "%.17g\n", least);
    report_seconds(call, "time", work->ran.seconds);
    report_line(call, "wrote", "%s\n", call->args.given[OPTION_OUTPUT]);
    return BK_OK;
}

static bk_status measure_and_write(invocation *call, convex_job *state) {
    object_file *all = &state->all;
    BK_TRY(object_file_open(call, BK_WORDS("version", "objects", "pairs"),
                            BK_WORDS("mesh", "points", "radius", "pose"), all));
    if (!read_pairs(state)) return call->error.status;
    if (!BK_TAKE(&call->memory, state->shapes, all->count)) return BK_NO_MEMORY(&call->error, NULL);
    for (size_t k = 0; k < all->count; k++)
        if (!read_shape(bk_node_item(all->list, k), all->members[k], state->shapes + k))
            return call->error.status;
    BK_TRY(object_file_start(all, false));
    if (call->args.given[OPTION_DISTANCE]) {
        BK_TRY(bk_convex_set_create(all->work.context, all->work.step.start, state->shapes,
                                    all->count, &state->set, &call->error));
        BK_TRY(find_pairs(state));
    }
    const size_t count = state->pairs.count;
    double *rows = BK_TAKE(&call->memory, state->distances, count * (1 + 3 + 6 + 1));
    if (!rows) return BK_NO_MEMORY(&call->error, NULL);
    state->options = (bk_convex_options){sizeof state->options, rows + count, rows + 4 * count,
                                         rows + 10 * count};
    BK_TRY(run_repeatedly(call, measure_once, state, all->work.ran.seconds));
    BK_TRY(write_rows(state, call->args.given[OPTION_OUTPUT], &call->error));
    return report_distances(state);
}

bk_status run_convex(invocation *call) {
    BK_TRY(check_table_output(call, OPTION_OUTPUT));
    convex_job state = {0};
    const bk_status status = measure_and_write(call, &state);
    bk_convex_set_destroy(state.set);
    object_file_close(&state.all);
    free(state.pairs.data);
    return status;
}
