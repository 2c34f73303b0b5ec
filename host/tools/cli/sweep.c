#include "object_file.h"

#include <inttypes.h>

typedef struct sweep_job {
    object_file all;
    bk_move *moves;
} sweep_job;

static bool read_move(bk_json_node node, size_t index, bk_move *move) {
    const bk_json_node end = bk_node_at(node, "end"), parent = bk_node_at(node, "parent");
    uint32_t elder = 0;
    if (!read_pose(bk_node_at(node, "start"), &move->start)) return false;
    move->end = move->start;
    if (!read_pose(end, &move->end) || !bk_node_whole(parent, 0, UINT32_MAX - 1, &elder))
        return false;
    if (parent.value && elder >= index) return bk_node_refuse(parent, "an earlier object");
    move->parent = parent.value ? elder + 1 : 0;
    return bk_node_numbers(bk_node_at(node, "turn"), 3, ANY_NUMBER, move->turn);
}

static bk_status sweep_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    const sweep_job *state = subject;
    const job *work = &state->all.work;
    const arguments *args = &work->call->args;
    bk_rigid_options options = BK_RIGID_OPTIONS_INIT;
    options.thickness = args->response.thickness;
    if (args->given[OPTION_EARLIEST]) options.flags |= BK_RIGID_EARLIEST;
    if (args->given[OPTION_SKIP_JOINTS]) options.flags |= BK_RIGID_SKIP_JOINTS;
    BK_TRY(
        bk_detect_rigid(work->scene, state->moves, state->all.count, &options, &work->call->error));
    job_step_seconds(work, seconds);
    return BK_OK;
}

static bk_status report_sweep(const job *work) {
    bk_outcome outcome;
    bk_outcome_of_detect(bk_scene_result(work->scene), &outcome);
    if (work->call->args.given[OPTION_JSON])
        return report_json(work->call, &work->ran, job_result_json(work, &outcome));
    report_backend(work->call, &work->ran);
    report_mesh(work->call, &work->ran);
    job_report_collisions(work);
    report_line(work->call, "digest", "%016" PRIx64 "\n", bk_outcome_digest(&outcome, 0));
    report_seconds(work->call, "time", work->ran.seconds);
    return BK_OK;
}

static bk_status sweep_and_write(invocation *call, sweep_job *state) {
    object_file *all = &state->all;
    BK_TRY(object_file_open(call, BK_WORDS("version", "objects"),
                            BK_WORDS("mesh", "start", "end", "turn", "parent"), all));
    if (!BK_TAKE(&call->memory, state->moves, all->count)) return BK_NO_MEMORY(&call->error, NULL);
    for (size_t k = 0; k < all->count; k++)
        if (!read_move(bk_node_item(all->list, k), k, state->moves + k)) return call->error.status;
    BK_TRY(object_file_start(all, true));
    BK_TRY(run_repeatedly(call, sweep_once, state, all->work.ran.seconds));
    if (call->args.given[OPTION_PAIRS]) {
        bk_output_file *file = NULL;
        BK_TRY(bk_output_file_open(call->args.given[OPTION_PAIRS], &file, &call->error));
        const bk_pair_rows rows = bk_result_pair_rows(bk_scene_result(all->work.scene));
        bk_pairs_write(file, 0, &rows, all->objects.data);
        BK_TRY(bk_output_file_close(file, BK_OK, &call->error));
    }
    return report_sweep(&all->work);
}

bk_status run_sweep(invocation *call) {
    BK_TRY(check_table_output(call, OPTION_PAIRS));
    sweep_job state = {0};
    const bk_status status = sweep_and_write(call, &state);
    object_file_close(&state.all);
    return status;
}
