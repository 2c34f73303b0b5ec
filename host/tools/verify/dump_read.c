#include "dump.h"

#include "host/io/lists.h"
#include "json.h"
#include "suite.h"

#include <stdlib.h>
#include <string.h>

struct bk_dump {
    bk_arena memory;
    char *paths[FILE_COUNT];
    json_t *report; ///< Owns the strings of `input`, `options` and `device_name`.
    bk_case input;
    bk_context_options options;
    const char *device_name;
    bk_query *queries;
    bk_step_files files;
    bk_step_reader *reader;
    bk_array objects, groups, masks;
    bool has_only_name;
    bk_suite_case built_in;
};

static bk_status malformed(const bk_dump *dump, const char *cause, bk_error *error) {
    return BK_BAD_INPUT(error, dump->paths[REPORT], "not a report of buckram verify: %s", cause);
}

static bk_status load_report(bk_dump *dump, bk_error *error) {
    bk_text text;
    BK_TRY(bk_text_load(dump->paths[REPORT], SIZE_MAX, &text, error));
    json_error_t problem;
    dump->report = json_loadb(text.rest.begin, bk_span_length(text.rest), 0, &problem);
    bk_text_free(&text);
    if (!dump->report)
        return BK_BAD_LINE(error, dump->paths[REPORT], problem.line > 0 ? (size_t)problem.line : 0,
                           "%s", problem.text);
    const json_int_t format = json_integer_value(json_object_get(dump->report, "format"));
    if (format > FORMAT_WITH_NAME)
        return BK_BAD_INPUT(error, dump->paths[REPORT],
                            "the dump is of format %lld, and this Buckram reads up to format %d",
                            (long long)format, FORMAT_WITH_NAME);
    dump->has_only_name = format == FORMAT_WITH_NAME;
    return format >= FORMAT_WITH_FILES ? BK_OK : malformed(dump, "\"format\" is not 2 or 3", error);
}

static bool in_range(json_int_t value, json_int_t most) {
    return value >= 0 && value <= most;
}

static bk_status read_options(bk_dump *dump, bk_error *error) {
    bk_context_options *options = &dump->options;
    json_int_t work_group = 0, threads = 0, instruction_set = 0, max_memory = 0;
    int no_fp64 = 0;
    json_error_t problem;
    if (json_unpack_ex(dump->report, &problem, 0, "{s{ss} s{ss sI sI sI sI sb}}", "device", "name",
                       &dump->device_name, "options", "kernel_flags", &options->kernel_flags,
                       "work_group", &work_group, "threads", &threads, "instruction_set",
                       &instruction_set, "max_memory", &max_memory, "no_fp64", &no_fp64) != 0)
        return malformed(dump, problem.text, error);
    if (!in_range(work_group, UINT32_MAX) || !in_range(threads, UINT32_MAX) ||
        !in_range(instruction_set, BK_ISA_AVX512) || max_memory < 0)
        return malformed(dump, "a number in \"options\" is out of range", error);
    options->work_group_size = (uint32_t)work_group;
    options->threads = (uint32_t)threads;
    options->instruction_set = (bk_instruction_set)instruction_set;
    options->max_memory = (size_t)max_memory;
    options->flags = no_fp64 ? BK_CONTEXT_NO_FP64 : 0;
    return BK_OK;
}

// A reused folder may hold the files of an earlier case, so the report says which belong to this.
static const char *path_if(const bk_dump *dump, const char *key, int file) {
    const json_t *input = json_object_get(dump->report, "input");
    return json_is_true(json_object_get(input, key)) ? dump->paths[file] : NULL;
}

static bk_status read_list(const char *path, size_t limit, size_t count, bk_array *list,
                           bk_error *error) {
    if (!path) return BK_OK;
    BK_TRY(bk_indices_read(path, limit, list, error));
    if (list->count == count) return BK_OK;
    return BK_BAD_INPUT(error, path, "expected %zu numbers, but found %zu", count, list->count);
}

static bk_status read_objects(bk_dump *dump, size_t count, bk_error *error) {
    bk_step_input *step = &dump->input.step;
    if (count > step->start.count)
        return malformed(dump, "there are more objects than vertices", error);
    const size_t past_all_bits = (size_t)UINT32_MAX + 1;
    BK_TRY(read_list(dump->paths[OBJECTS], count, step->start.count, &dump->objects, error));
    BK_TRY(read_list(path_if(dump, "groups", GROUPS), past_all_bits, count, &dump->groups, error));
    BK_TRY(read_list(path_if(dump, "masks", MASKS), past_all_bits, count, &dump->masks, error));
    const char *path = path_if(dump, "object_friction", FRICTION);
    if (path && count) {
        double *friction = bk_arena_take(&dump->memory, count, sizeof *friction);
        if (!friction) return BK_NO_MEMORY(error, path);
        BK_TRY(bk_values_read(path, "friction", count, friction, error));
        step->options.friction = friction;
    }
    step->options.objects = dump->objects.data;
    step->options.object_count = count;
    step->options.groups = dump->groups.data;
    step->options.masks = dump->masks.data;
    return BK_OK;
}

static bk_status read_step(bk_dump *dump, size_t object_count, bk_error *error) {
    dump->files = (bk_step_files){.mesh = {(const char *const *)&dump->paths[START], 2, NULL},
                                  .pins = dump->paths[PRESCRIBED],
                                  .masses = path_if(dump, "masses", MASSES),
                                  .thickness = path_if(dump, "vertex_thickness", THICKNESS),
                                  .guides = dump->paths[GUIDES],
                                  .attachments = dump->paths[ATTACHMENTS]};
    BK_TRY(bk_step_reader_open(&dump->files, &dump->reader, error));
    dump->input.step = bk_step_reader_input(dump->reader);
    return read_objects(dump, object_count, error);
}

static bk_status read_response(bk_dump *dump, bk_error *error) {
    bk_resolve_options *response = &dump->input.step.response;
    json_int_t rounds = 0;
    int conjugate = 0, release = 0, velocities = 0;
    json_error_t problem;
    if (json_unpack_ex(dump->report, &problem, 0, "{s{sF sF sF sF sF sI sb sb sb}}", "response",
                       "thickness", &response->thickness, "friction", &response->friction,
                       "duration", &response->duration, "restitution", &response->restitution,
                       "strain_limit", &response->strain_limit, "rounds", &rounds,
                       "conjugate_gradients", &conjugate, "release", &release, "velocities",
                       &velocities) != 0)
        return malformed(dump, problem.text, error);
    if (rounds < 0) return malformed(dump, "\"rounds\" is negative", error);
    response->rounds = (uint64_t)rounds;
    response->solver = conjugate ? BK_SOLVER_CONJUGATE_GRADIENTS : BK_SOLVER_JACOBI;
    response->flags = release ? BK_RESOLVE_RELEASE : 0;
    dump->input.step.wants_velocities = velocities;
    // A dump without this key is from when every step had one leg. Another version's response may
    // find another result, so its digest proves nothing here.
    const json_t *straight = json_object_get(json_object_get(dump->report, "response"), "straight");
    const char *version = json_string_value(json_object_get(dump->report, "version"));
    if (!json_is_false(straight)) response->flags |= BK_RESOLVE_STRAIGHT;
    if (!dump->queries && (!straight || !version || strcmp(version, bk_version()) != 0))
        dump->input.has_recorded_digest = false;
    return BK_OK;
}

static bk_status read_inputs(bk_dump *dump, bk_error *error) {
    bk_case *input = &dump->input;
    int has_queries = 0, weld = 0;
    json_int_t object_count = 0;
    json_t *recorded = NULL;
    json_error_t problem;
    if (json_unpack_ex(dump->report, &problem, 0, "{s{sb sI sb} s{ss so}}", "input", "queries",
                       &has_queries, "objects", &object_count, "weld", &weld, "case", "name",
                       &input->name, "recorded_digest", &recorded) != 0)
        return malformed(dump, problem.text, error);
    if (!in_range(object_count, UINT32_MAX))
        return malformed(dump, "\"objects\" is out of range", error);
    input->has_recorded_digest = json_is_string(recorded);
    if (input->has_recorded_digest)
        input->recorded_digest = strtoull(json_string_value(recorded), NULL, 16);

    if (!has_queries) {
        BK_TRY(read_step(dump, (size_t)object_count, error));
        input->step.options.flags = weld ? BK_SCENE_WELD : 0;
        return BK_OK;
    }
    BK_TRY(bk_queries_read(dump->paths[QUERIES], &dump->queries, &input->query_count, error));
    input->queries = dump->queries;
    return input->queries ? BK_OK : BK_BAD_INPUT(error, dump->paths[QUERIES], "no queries");
}

// The input is this version's, and so the recorded digest must be this version's too.
static bk_status make_built_in(bk_dump *dump, bk_error *error) {
    const char *name = NULL;
    json_error_t problem;
    if (json_unpack_ex(dump->report, &problem, 0, "{s{ss}}", "case", "name", &name) != 0)
        return malformed(dump, problem.text, error);
    const size_t index = bk_suite_find(name);
    if (index == bk_suite_size())
        return BK_BAD_INPUT(error, dump->paths[REPORT],
                            "this Buckram has no built-in case named \"%.40s\"", name);
    BK_TRY(bk_suite_case_make(index, &dump->built_in, error));
    dump->input = dump->built_in.input;
    return BK_OK;
}

static bk_status read_case(bk_dump *dump, bk_error *error) {
    if (dump->has_only_name) return make_built_in(dump, error);
    BK_TRY(read_inputs(dump, error));
    return read_response(dump, error);
}

bk_status bk_dump_read(const char *directory, bk_dump **dump, bk_error *error) {
    *dump = calloc(1, sizeof **dump);
    if (!*dump) return BK_NO_MEMORY(error, directory);
    bk_status status = bk_dump_join_paths(directory, &(*dump)->memory, (*dump)->paths, error);
    if (status == BK_OK) status = load_report(*dump, error);
    if (status == BK_OK) status = read_options(*dump, error);
    if (status == BK_OK) status = read_case(*dump, error);
    if (status != BK_OK) {
        bk_dump_close(*dump);
        *dump = NULL;
    }
    return status;
}

const bk_case *bk_dump_case(const bk_dump *dump) {
    return &dump->input;
}

bk_status bk_dump_restore_options(const bk_dump *dump, bk_context_options *options,
                                  bk_error *error) {
    const bk_context_options *saved = &dump->options;
    if (!options->kernel_flags) options->kernel_flags = saved->kernel_flags;
    if (!options->work_group_size) options->work_group_size = saved->work_group_size;
    if (!options->threads) options->threads = saved->threads;
    if (!options->instruction_set) options->instruction_set = saved->instruction_set;
    if (!options->max_memory) options->max_memory = saved->max_memory;
    options->flags |= saved->flags;

    bk_device_list *list = NULL;
    BK_TRY(bk_device_list_create(&list, error));
    for (uint32_t i = 0; !options->device && bk_device_list_get(list, i); i++)
        if (strcmp(bk_device_list_get(list, i)->name, dump->device_name) == 0)
            options->device = i + 1;
    bk_device_list_destroy(list);
    return BK_OK;
}

void bk_dump_close(bk_dump *dump) {
    if (!dump) return;
    bk_suite_case_free(&dump->built_in);
    bk_step_reader_close(dump->reader);
    free(dump->objects.data);
    free(dump->groups.data);
    free(dump->masks.data);
    free(dump->queries);
    json_decref(dump->report);
    bk_arena_free(&dump->memory);
    free(dump);
}
