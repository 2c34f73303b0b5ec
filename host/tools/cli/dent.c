#include "host/io/number.h"
#include "object_file.h"

#include <buckram/dent.h>
#include <math.h>
#include <string.h>

typedef struct dent_job {
    object_file all;
    bk_dent_object *settings;
    bk_dent_options options;
    bk_frame_files *files; ///< Each object's frames; none if it stands still.
    size_t frame_count;
    double *dented;
} dent_job;

static bool read_weights(bk_json_node node, double *weights) {
    const size_t count = json_array_size(node.value);
    if (count > BK_DENT_LEVELS) return BK_NODE_FAIL(node, "has over %d levels", BK_DENT_LEVELS);
    return bk_node_list(node, 1) && bk_node_numbers(node, count, ANY_AMOUNT, weights);
}

static bool read_settings(bk_json_node node, bk_dent_object *settings) {
    const bk_json_node rigidity = bk_node_at(node, "rigidity");
    const char *word = json_string_value(rigidity.value);
    int side = BK_DENT_SIDE_AUTO;
    if (word && strcmp(word, "rigid") == 0) settings->rigidity = INFINITY;
    else if (word) return bk_node_refuse(rigidity, "a positive number or \"rigid\"");
    else if (!bk_node_number(rigidity, (bk_range){0, 1e100, true}, &settings->rigidity))
        return false;
    if (!bk_node_choice(bk_node_at(node, "side"), BK_WORDS("auto", "front", "back"), &side))
        return false;
    settings->side = (bk_dent_side)side;
    return read_weights(bk_node_at(node, "deform"), settings->deform) &&
           read_weights(bk_node_at(node, "translate"), settings->translate) &&
           read_weights(bk_node_at(node, "rotate"), settings->rotate);
}

static bool read_files(const object_file *all, bk_json_node object, bk_frame_files *files) {
    const bk_json_node node = bk_node_at(object, "frames");
    invocation *call = all->work.call;
    if (json_is_string(node.value)) {
        const char *folder = object_file_path(all, node);
        if (folder && bk_is_point_cache(folder)) {
            const char *mesh = object_file_path(all, bk_node_at(object, "mesh"));
            return mesh && bk_cache_frames(folder, mesh, &call->memory, files, node.error) == BK_OK;
        }
        bool is_listed =
            folder && bk_folder_frames(folder, &call->memory, files, node.error) == BK_OK;
        for (size_t k = 0; is_listed && k < files->count; k++)
            is_listed = claim_input(call, files->paths[k]) == BK_OK;
        return is_listed;
    }
    if (!bk_node_list(node, 1)) return false;
    const char **paths = bk_arena_take(&call->memory, json_array_size(node.value), sizeof *paths);
    if (!paths) return BK_NODE_NO_MEMORY(node);
    *files = (bk_frame_files){paths, json_array_size(node.value), NULL};
    for (size_t k = 0; k < files->count; k++)
        if (!(paths[k] = object_file_path(all, bk_node_item(node, k)))) return false;
    return true;
}

static bool read_objects(dent_job *state) {
    for (size_t k = 0; k < state->all.count; k++) {
        const bk_json_node node = bk_node_item(state->all.list, k),
                           frames = bk_node_at(node, "frames");
        if (!bk_node_require(bk_node_at(node, "mesh")) ||
            !read_settings(node, state->settings + k) ||
            !read_files(&state->all, node, state->files + k))
            return false;
        const size_t count = state->files[k].count;
        if (count && state->frame_count && count != state->frame_count)
            return BK_NODE_FAIL(frames, "has %zu frames, but an earlier object has %zu", count,
                                state->frame_count);
        if (count) state->frame_count = count;
    }
    if (state->frame_count == 0) state->frame_count = 1;
    return bk_node_number(bk_node_at(state->all.document, "gap"), ANY_AMOUNT, &state->options.gap);
}

/// Overwrites the points of the objects that move.
static bk_status load_frame(dent_job *state, size_t frame) {
    invocation *call = state->all.work.call;
    for (size_t k = 0; k < state->all.count; k++) {
        if (state->files[k].count == 0) continue;
        const file_object member = state->all.members[k];
        double(*points)[3] = state->all.points.data;
        bk_mesh *mesh = NULL;
        BK_TRY(bk_frames_load(state->files[k], frame, member.mesh, arguments_log(&call->args),
                              &mesh, &call->error));
        for (uint32_t v = 0; v < member.count; v++)
            bk_view_point(bk_mesh_positions(mesh), v, points[member.first + v]);
        bk_mesh_destroy(mesh);
    }
    return BK_OK;
}

static bk_status dent_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    const dent_job *state = subject;
    const job *work = &state->all.work;
    const bk_status status =
        bk_dent(work->scene, work->step.start, &state->options,
                bk_doubles_out(state->dented, work->ran.vertices, 0), &work->call->error);
    job_step_seconds(work, seconds);
    return status;
}

static bk_status write_frame(const dent_job *state, size_t frame) {
    const job *work = &state->all.work;
    const char *folder = work->call->args.given[OPTION_OUTPUT];
    BK_TRY(bk_output_directory_create(folder, &work->call->error));
    return write_into_folder(work->call, name_of_frame(frame).text,
                             bk_doubles(state->dented, work->ran.vertices, 0), work->step.triangles,
                             work->step.options.edges, work->step.options.edge_count);
}

static bk_status report_frame(const dent_job *state, size_t frame) {
    const job *work = &state->all.work;
    const bk_result *result = bk_scene_result(work->scene);
    const size_t patches = bk_result_count(result, BK_COUNT_ZONES),
                 rounds = bk_result_count(result, BK_COUNT_ROUNDS),
                 moved = bk_result_count(result, BK_COUNT_MOVED),
                 pinched = bk_result_count(result, BK_COUNT_PINCHED);
    const bk_outcome outcome = {.arrays = {{BK_STAGE_RESPONSE, "positions", state->dented,
                                            work->ran.vertices, 3, sizeof(double), false}},
                                .array_count = 1};
    if (work->call->args.given[OPTION_JSON])
        return report_json(work->call, &work->ran,
                           json_pack("{sI sI sI sI so so}", "frame", (json_int_t)frame, "patches",
                                     (json_int_t)patches, "rounds", (json_int_t)rounds,
                                     "moved_vertices", (json_int_t)moved, "pinched",
                                     indices_json(bk_result_pinched(result), pinched), "digest",
                                     bk_json_digest(bk_outcome_digest(&outcome, 0))));
    report_backend(work->call, &work->ran);
    report_line(work->call, "frame", "%zu: patches %zu, rounds %zu, moved %zu, pinched %zu\n",
                frame, patches, rounds, moved, pinched);
    return invocation_flush(work->call);
}

static bk_status dent_frames(dent_job *state, size_t first, size_t end) {
    invocation *call = state->all.work.call;
    // A bad later frame must leave no file behind.
    for (size_t frame = first + 1; frame < end; frame++) BK_TRY(load_frame(state, frame));
    size_t pinched = 0;
    for (size_t frame = first; frame < end; frame++) {
        BK_TRY(load_frame(state, frame));
        const bk_status status =
            run_repeatedly(call, dent_once, state, state->all.work.ran.seconds);
        if (!bk_is_resolved(status)) return status;
        pinched += status == BK_PINCHED;
        BK_TRY(write_frame(state, frame));
        BK_TRY(report_frame(state, frame));
        call->began = bk_now();
    }
    if (pinched == 0) return BK_OK;
    return BK_FAIL(&call->error, BK_PINCHED, NULL, "objects still intersect in %zu of %zu frames",
                   pinched, end - first);
}

static bk_status dent_and_write(invocation *call, dent_job *state) {
    object_file *all = &state->all;
    BK_TRY(object_file_open(
        call, BK_WORDS("version", "objects", "gap"),
        BK_WORDS("mesh", "frames", "pin", "rigidity", "deform", "translate", "rotate", "side"),
        all));
    BK_TAKE(&call->memory, state->settings, all->count);
    BK_TAKE(&call->memory, state->files, all->count);
    BK_TAKE(&call->memory, state->dented, 3 * all->points.count);
    if (call->memory.has_failed) return BK_NO_MEMORY(&call->error, NULL);
    state->options = (bk_dent_options){sizeof state->options, state->settings, all->count, 0};
    if (!read_objects(state)) return call->error.status;
    const char *only = call->args.given[OPTION_FRAME];
    int64_t frame = 0;
    if (only &&
        !(bk_parse_integer(bk_span_of(only), &frame) && (uint64_t)frame < state->frame_count))
        return arguments_bad_value(&call->args, OPTION_FRAME, "one of the frames, from 0",
                                   &call->error);
    const size_t first = (size_t)frame, end = only ? first + 1 : state->frame_count;
    BK_TRY(claim_meshes_in(call, OPTION_OUTPUT, FRAME_PREFIX, first, end));
    BK_TRY(object_file_start(all, true));
    if (!call->args.given[OPTION_JSON]) {
        report_backend(call, &all->work.ran);
        report_mesh(call, &all->work.ran);
    }
    return dent_frames(state, first, end);
}

bk_status run_dent(invocation *call) {
    BK_TRY(bk_output_directory_check(call->args.given[OPTION_OUTPUT], &call->error));
    dent_job state = {0};
    const bk_status status = dent_and_write(call, &state);
    object_file_close(&state.all);
    return status;
}
