#include "dump.h"

#include "host/io/lists.h"
#include "json.h"

static const char *const file_names[FILE_COUNT] = {
    "report.json",     "build.log",    "queries.csv", "t0.ply",        "t1.ply",
    "prescribed.txt",  "objects.txt",  "masses.txt",  "thickness.txt", "guides.csv",
    "attachments.csv", "friction.txt", "groups.txt",  "masks.txt"};

bk_status bk_dump_join_paths(const char *directory, bk_arena *memory, char *paths[FILE_COUNT],
                             bk_error *error) {
    for (int i = 0; i < FILE_COUNT; i++)
        paths[i] = bk_arena_adopt(memory, bk_path_join(directory, file_names[i]));
    return memory->has_failed ? BK_NO_MEMORY(error, directory) : BK_OK;
}

static bk_status write_text(const char *path, const char *text, bk_error *error) {
    bk_output_file *file = NULL;
    BK_TRY(bk_output_file_open(path, &file, error));
    bk_output_file_print(file, "%s\n", text);
    return bk_output_file_close(file, BK_OK, error);
}

static bk_status write_lists(char *const paths[FILE_COUNT], const bk_step_input *step,
                             bk_error *error) {
    const bk_scene_options *scene = &step->options;
    const size_t vertices = step->start.count, objects = scene->object_count;
    BK_TRY(bk_indices_write(paths[PRESCRIBED], scene->prescribed, scene->prescribed_count, error));
    BK_TRY(bk_indices_write(paths[OBJECTS], scene->objects, vertices, error));
    if (scene->masses) BK_TRY(bk_values_write(paths[MASSES], scene->masses, vertices, error));
    if (scene->thickness)
        BK_TRY(bk_values_write(paths[THICKNESS], scene->thickness, vertices, error));
    if (scene->friction) BK_TRY(bk_values_write(paths[FRICTION], scene->friction, objects, error));
    if (scene->groups) BK_TRY(bk_indices_write(paths[GROUPS], scene->groups, objects, error));
    if (scene->masks) BK_TRY(bk_indices_write(paths[MASKS], scene->masks, objects, error));
    BK_TRY(bk_guides_write(paths[GUIDES], scene->guides, scene->guide_count, error));
    return bk_attachments_write(paths[ATTACHMENTS], step->response.attachments,
                                step->response.attachment_count, error);
}

static bk_status write_inputs(char *const paths[FILE_COUNT], const bk_case *input,
                              bk_error *error) {
    if (input->script) return BK_OK;
    if (input->queries)
        return bk_queries_write(paths[QUERIES], input->queries, input->query_count, error);
    const bk_step_input *step = &input->step;
    const bk_scene_options *scene = &step->options;
    BK_TRY(bk_mesh_write(paths[START], step->start, step->triangles, scene->edges,
                         scene->edge_count, error));
    BK_TRY(bk_mesh_write(paths[END], step->end, step->triangles, scene->edges, scene->edge_count,
                         error));
    return write_lists(paths, step, error);
}

static json_t *input_json(const bk_case *input) {
    const bk_scene_options *scene = &input->step.options;
    return json_pack("{sb sb sb sb sb sb sI sb}", "queries", input->queries != NULL, "masses",
                     scene->masses != NULL, "vertex_thickness", scene->thickness != NULL,
                     "object_friction", scene->friction != NULL, "groups", scene->groups != NULL,
                     "masks", scene->masks != NULL, "objects", (json_int_t)scene->object_count,
                     "weld", (scene->flags & BK_SCENE_WELD) != 0);
}

static json_t *response_json(const bk_step_input *step) {
    const bk_resolve_options *response = &step->response;
    return json_pack(
        "{sf sf sf sf sf sI sb sb sb sb}", "thickness", response->thickness, "friction",
        response->friction, "duration", response->duration, "restitution", response->restitution,
        "strain_limit", response->strain_limit, "rounds", (json_int_t)response->rounds,
        "conjugate_gradients", response->solver == BK_SOLVER_CONJUGATE_GRADIENTS, "release",
        (response->flags & BK_RESOLVE_RELEASE) != 0, "straight",
        (response->flags & BK_RESOLVE_STRAIGHT) != 0, "velocities", step->wants_velocities);
}

static json_t *options_json(const bk_context_options *options) {
    return json_pack("{so sI sI sI sI sb}", "kernel_flags",
                     bk_json_text(options->kernel_flags ? options->kernel_flags : ""), "work_group",
                     (json_int_t)options->work_group_size, "threads", (json_int_t)options->threads,
                     "instruction_set", (json_int_t)options->instruction_set, "max_memory",
                     (json_int_t)options->max_memory, "no_fp64",
                     (options->flags & BK_CONTEXT_NO_FP64) != 0);
}

bk_status bk_dump_write(const char *directory, const bk_case *input,
                        const bk_context_options *options, const bk_device_info *device,
                        const bk_verdict *verdict, const char *failure, bk_error *error) {
    json_t *report = json_pack(
        "{si ss so so so so so so so}", "format",
        input->script ? FORMAT_WITH_NAME : FORMAT_WITH_FILES, "version", bk_version(), "device",
        bk_json_device(device), "stages", bk_json_stages(device), "options", options_json(options),
        "input", input_json(input), "response", response_json(&input->step), "failure",
        failure ? bk_json_text(failure) : json_null(), "case", bk_json_verdict(input, verdict));
    bk_arena memory = {0};
    const char *text = bk_arena_adopt(&memory, bk_json_print(report, JSON_INDENT(2)));
    char *paths[FILE_COUNT];
    bk_status status = bk_dump_join_paths(directory, &memory, paths, error);
    if (status == BK_OK) status = bk_output_directory_create(directory, error);
    if (status == BK_OK) status = write_inputs(paths, input, error);
    if (status == BK_OK) status = write_text(paths[BUILD_LOG], device->build_log, error);
    if (status == BK_OK) status = write_text(paths[REPORT], text, error);
    bk_arena_free(&memory);
    return status;
}
