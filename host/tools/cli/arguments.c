#include "host/io/formats.h"
#include "run_folder.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_OPTION_CODE = 256, // Above every short option.
    OPERAND_CODE = 1,
    DEFAULT_TRIANGLES = 100000,
};

static bk_status list_frames(arguments *args, const char *folder, bk_frame_files *frames,
                             bk_error *error) {
    BK_TRY(bk_folder_frames(folder, &args->memory, frames, error));
    if (bk_array_append(&args->folders, &folder, 1, sizeof folder)) return BK_OK;
    return BK_NO_MEMORY(error, folder);
}

static bk_status split_frames(arguments *args, char *list, bk_frame_files *frames,
                              bk_error *error) {
    // A file may have a comma in its own name.
    const char *separator = bk_exists(list) ? "" : ",";
    if (*separator && (*list == ',' || list[strlen(list) - 1] == ',' || strstr(list, ",,")))
        return BAD_USAGE(error, "--obstacle '%.100s' has an empty file name", list);
    const char **paths = bk_arena_take(&args->memory, strlen(list) / 2 + 1, sizeof *paths);
    if (!paths) return BK_NO_MEMORY(error, NULL);
    *frames = (bk_frame_files){paths, 0, NULL};
    for (char *path = strtok(list, separator); path; path = strtok(NULL, separator))
        paths[frames->count++] = path;
    args->is_reordered |= bk_fix_frame_order(paths, frames->count);
    return BK_OK;
}

static bk_status add_obstacle(arguments *args, char *list, bk_error *error) {
    bk_frame_files frames;
    BK_TRY(bk_path_is_folder(list) ? list_frames(args, list, &frames, error)
                                   : split_frames(args, list, &frames, error));
    if (bk_array_append(&args->obstacles, &frames, 1, sizeof frames)) return BK_OK;
    return BK_NO_MEMORY(error, NULL);
}

/// Makes an object of each operand after the first.
static bk_status take_as_obstacles(arguments *args, bk_error *error) {
    for (size_t i = 1; i < args->operand_count; i++) {
        const bk_frame_files file = {&args->operands[i], 1, NULL};
        if (!bk_array_append(&args->obstacles, &file, 1, sizeof file))
            return BK_NO_MEMORY(error, NULL);
    }
    args->operand_count = 1;
    return BK_OK;
}

/// The operands are frames, or a folder of them.
static bk_status take_frames(const command *chosen, arguments *args, bk_error *error) {
    if (args->operand_count > 1 && bk_path_is_folder(*args->operands))
        return BK_BAD_INPUT(error, *args->operands,
                            "a folder holds all frames of one mesh; give it alone, and put several "
                            "garments into one mesh");
    if (args->operand_count != 1 || !bk_path_is_folder(*args->operands)) {
        if (!args->given[OPTION_REMESH] && !args->given[OPTION_TOGETHER])
            args->is_reordered |= bk_fix_frame_order(args->operands, args->operand_count);
        return BK_OK;
    }
    bk_frame_files frames;
    BK_TRY(list_frames(args, args->operands[0], &frames, error));
    if ((chosen->bit & (FOR_BENCH | FOR_VIEW)) && !args->given[OPTION_TOGETHER])
        BK_TRY(run_record_read_roles(args->operands[0], &args->memory, &args->roles, error));
    const char *output = args->given[OPTION_OUTPUT];
    if (output && bk_mesh_format_of(output) == BK_FORMAT_GLB)
        BK_TRY(run_record_read_rate(args->operands[0], &args->memory, &args->frame_rate, error));
    args->operands = (const char **)frames.paths;
    args->operand_count = frames.count;
    return BK_OK;
}

/// A point cache as the only operand becomes an operand for each of its frames.
static bk_status take_cache(arguments *args, bk_error *error) {
    args->mesh = args->given[OPTION_MESH];
    if (args->mesh && (args->given[OPTION_REMESH] || args->given[OPTION_TOGETHER]))
        return BAD_USAGE(error, "--mesh is for the frames of one mesh");
    for (size_t i = 0; i < args->operand_count; i++)
        if (bk_is_point_cache(args->operands[i]) &&
            (args->operand_count > 1 || args->given[OPTION_REMESH] || args->given[OPTION_TOGETHER]))
            return BK_BAD_INPUT(error, args->operands[i],
                                "a point cache holds all frames of one mesh; give it alone");
    if (args->operand_count != 1 || !bk_is_point_cache(*args->operands)) return BK_OK;
    bk_frame_files frames;
    BK_TRY(bk_cache_frames(*args->operands, args->mesh, &args->memory, &frames, error));
    args->operands = (const char **)frames.paths;
    args->operand_count = frames.count;
    args->mesh = frames.mesh;
    return BK_OK;
}

static bool is_cache(bk_frame_files files) {
    return files.count == 1 && bk_is_point_cache(*files.paths);
}

/// The obstacles that are point caches take the meshes in turn, or all the same one.
static bk_status take_obstacle_caches(arguments *args, bk_error *error) {
    bk_frame_files *obstacles = args->obstacles.data;
    const char *const *meshes = args->obstacle_meshes.data;
    const size_t given = args->obstacle_meshes.count;
    size_t caches = 0;
    for (size_t i = 0; i < args->obstacles.count; i++) caches += is_cache(obstacles[i]);
    if (given > caches || (given > 1 && given < caches))
        return BAD_USAGE(error,
                         "give one --obstacle-mesh for each --obstacle that is a .pc2, not %zu "
                         "for %zu",
                         given, caches);
    for (size_t i = 0; i < args->obstacles.count; i++) {
        if (!is_cache(obstacles[i])) continue;
        const char *mesh = given > 1 ? *meshes++ : given ? *meshes : NULL;
        BK_TRY(bk_cache_frames(*obstacles[i].paths, mesh, &args->memory, obstacles + i, error));
    }
    return BK_OK;
}

static bk_status take_option(const command *chosen, option_id id, char *value, arguments *args,
                             bk_error *error) {
    const option_entry *option = &option_table[id];
    if (!(option->commands & chosen->bit))
        return BAD_USAGE(error, "%s does not take --%s; see 'buckram %s --help'", chosen->name,
                         option->name, chosen->name);
    if (value && !*value && id != OPTION_KERNEL_FLAGS)
        return BAD_USAGE(error, "--%s needs a value", option->name);
    // To drop the first of two lists in silence would give a wrong result.
    if (args->given[id] && (id == OPTION_PIN || id == OPTION_GUIDES || id == OPTION_ATTACHMENTS))
        return BAD_USAGE(error, "--%s is given twice; join the two files", option->name);
    if (args->given[id] && id == OPTION_OBSTACLE_FRICTION)
        return BAD_USAGE(error, "--%s is given twice; join the values with commas", option->name);
    args->given[id] = value ? value : "";
    if (id == OPTION_OBSTACLE_MESH &&
        !bk_array_append(&args->obstacle_meshes, &value, 1, sizeof value))
        return BK_NO_MEMORY(error, NULL);
    return id == OPTION_OBSTACLE && value ? add_obstacle(args, value, error) : BK_OK;
}

/// Whether `word`, without its dashes and any "=value", is the option's name or only its beginning.
static bool spells(const char *word, int id, bool is_whole) {
    const char *name = option_table[id].name, *typed = word + strspn(word, "-");
    const size_t length = strcspn(typed, "=");
    return length > 0 && strncmp(name, typed, length) == 0 && (!is_whole || !name[length]);
}

static bk_status refuse_unknown(const command *chosen, const char *word, bk_error *error) {
    char names[200] = "";
    size_t used = 0;
    for (int id = 0; id < OPTION_COUNT && used < sizeof names; id++)
        if ((option_table[id].commands & chosen->bit) && spells(word, id, false))
            used += (size_t)snprintf(names + used, sizeof names - used, "%s--%s",
                                     used ? " or " : "", option_table[id].name);
    if (used) return BAD_USAGE(error, "unknown option '%.100s'; write it in full: %s", word, names);
    return BAD_USAGE(error, "unknown option '%.100s'; see 'buckram %s --help'", word, chosen->name);
}

/// getopt_long also takes the beginning of a name, which any new option could make ambiguous, and
/// reads "-obstacle" as "-o bstacle".
static bool is_misspelt(const char *word) {
    bool is_name = false;
    for (int id = 0; id < OPTION_COUNT; id++) is_name |= spells(word, id, true);
    return is_name != (word[1] == '-');
}

/// Takes what getopt_long made of `word`.
static bk_status take_word(const command *chosen, int code, const char *word, arguments *args,
                           bk_error *error) {
    if (code == OPERAND_CODE) {
        args->operands[args->operand_count++] = optarg;
        return BK_OK;
    }
    if (is_misspelt(word) || (code == '?' && optopt < FIRST_OPTION_CODE))
        return refuse_unknown(chosen, word, error);
    // For a value too many, glibc's getopt_long gives '?', and those of other systems ':'.
    if (code == '?' || (code == ':' && strchr(word, '=')))
        return BAD_USAGE(error, "%.*s takes no value", (int)strcspn(word, "="), word);
    if (code == ':') return BAD_USAGE(error, "%.100s needs a value", word);
    const int id = code == 'o'   ? OPTION_OUTPUT
                   : code == 'h' ? OPTION_HELP
                                 : code - FIRST_OPTION_CODE;
    char *value = option_table[id].value ? optarg : NULL;
    if (value && strncmp(value, "--", 2) == 0 && !strchr(word, '='))
        return BAD_USAGE(error, "%.100s needs a value, but %.100s follows it", word, value);
    return take_option(chosen, (option_id)id, value, args, error);
}

static bk_status scan(const command *chosen, int argc, char **argv, arguments *args,
                      bk_error *error) {
    struct option known[OPTION_COUNT + 1] = {{0}};
    for (int id = 0; id < OPTION_COUNT; id++)
        known[id] = (struct option){option_table[id].name,
                                    option_table[id].value ? required_argument : no_argument, NULL,
                                    FIRST_OPTION_CODE + id};
    // "-" keeps operands among the options under POSIXLY_CORRECT; ":" leaves the messages to us.
    for (int code, at = 1; (code = getopt_long(argc, argv, "-:ho:", known, NULL)) != -1;
         at = optind)
        BK_TRY(take_word(chosen, code, argv[at], args, error));
    while (optind < argc) args->operands[args->operand_count++] = argv[optind++];
    return BK_OK;
}

bk_status arguments_parse(const command *chosen, int argc, char **argv, arguments *args,
                          bk_error *error) {
    *args = (arguments){.context = BK_CONTEXT_OPTIONS_INIT,
                        .response = BK_RESOLVE_OPTIONS_INIT,
                        .repeat = 1,
                        .triangles = DEFAULT_TRIANGLES};
    if (!BK_TAKE(&args->memory, args->operands, (size_t)argc)) return BK_NO_MEMORY(error, NULL);
    BK_TRY(scan(chosen, argc, argv, args, error));
    if (args->given[OPTION_HELP]) return BK_OK;
    const char *first = args->operands[0];
    if (chosen->bit & FOR_FRAMES) BK_TRY(take_frames(chosen, args, error));
    if (chosen->bit & option_table[OPTION_MESH].commands) BK_TRY(take_cache(args, error));
    BK_TRY(take_obstacle_caches(args, error));
    // A folder has been replaced by its frames.
    args->is_animation =
        chosen->bit == FOR_RESOLVE && (args->operand_count > 2 || args->operands[0] != first ||
                                       (first && bk_is_point_cache(first)));
    if (args->operand_count > chosen->most_operands)
        return BAD_USAGE(error, "unexpected argument '%.200s'; usage: buckram %s %s",
                         args->operands[chosen->most_operands], chosen->name, chosen->operands);
    if (args->operand_count < (args->is_animation ? 1 : chosen->least_operands))
        return BAD_USAGE(error, "too few arguments; usage: buckram %s %s", chosen->name,
                         chosen->operands);
    if ((option_table[OPTION_OUTPUT].commands & chosen->bit & ~FOR_DETECT) &&
        !args->given[OPTION_OUTPUT])
        return BAD_USAGE(error, "-o is missing; usage: buckram %s %s", chosen->name,
                         chosen->operands);
    if (chosen->bit & FOR_BATCHES) args->table = args->operands[--args->operand_count];
    if (chosen->bit == FOR_DISTANCE) BK_TRY(take_as_obstacles(args, error));
    return arguments_parse_values(args, error);
}

size_t arguments_obstacle_count(const arguments *args) {
    return args->obstacles.count + args->roles.obstacle_count;
}

void arguments_free(arguments *args) {
    free(args->obstacles.data);
    free(args->obstacle_meshes.data);
    free(args->folders.data);
    bk_arena_free(&args->memory);
}

bk_file_log arguments_log(const arguments *args) {
    return (bk_file_log){args->context.log, args->context.user};
}

bk_step_files arguments_step_files(const arguments *args) {
    return (bk_step_files){.mesh = {args->operands, args->operand_count, args->mesh},
                           .obstacles = args->obstacles.data,
                           .obstacle_count = args->obstacles.count,
                           .pins = args->given[OPTION_PIN],
                           .masses = args->given[OPTION_MASS],
                           .thickness = args->given[OPTION_VERTEX_THICKNESS],
                           .guides = args->given[OPTION_GUIDES],
                           .attachments = args->given[OPTION_ATTACHMENTS],
                           .rigid = args->given[OPTION_RIGID],
                           .traits = args->traits,
                           .roles = args->roles,
                           .log = arguments_log(args)};
}

bk_step_input arguments_step(const arguments *args, const bk_step_reader *reader) {
    bk_step_input step = bk_step_reader_input(reader);
    if (args->given[OPTION_WELD]) step.options.flags |= BK_SCENE_WELD;
    bk_resolve_options response = args->response;
    response.attachments = step.response.attachments;
    response.attachment_count = step.response.attachment_count;
    step.response = response;
    step.wants_velocities = args->given[OPTION_VELOCITIES];
    return step;
}
