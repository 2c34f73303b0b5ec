#include "commands.h"
#include "io/number.h"
#include "scenes/scenes.h"

#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_OPTION_CODE = 256, // Above every short option.
    OPERAND_CODE = 1,
    DEFAULT_TRIANGLES = 100000,
    MOST_THREADS = 4096,
    MOST_REPEATS = 1000000,
};

// ---- Values ------------------------------------------------------------------------------------
// Each parser leaves its output alone if the option is absent.

static bk_status bad_value(const arguments *args, option_id id, const char *wanted,
                           bk_error *error) {
    return BAD_USAGE(error, "--%s takes %s, not '%.100s'", option_table[id].name, wanted,
                     args->given[id]);
}

static bk_status parse_count(const arguments *args, option_id id, int64_t least, int64_t most,
                             uint64_t *count, bk_error *error) {
    if (!args->given[id]) return BK_OK;
    int64_t value = 0;
    if (bk_parse_integer(bk_span_of(args->given[id]), &value) && value >= least && value <= most) {
        *count = (uint64_t)value;
        return BK_OK;
    }
    char wanted[80];
    snprintf(wanted, sizeof wanted, "a whole number from %" PRId64 " to %" PRId64, least, most);
    return bad_value(args, id, wanted, error);
}

static bk_status parse_amount(const arguments *args, option_id id, double *amount,
                              bk_error *error) {
    if (!args->given[id]) return BK_OK;
    if (bk_parse_real(bk_span_of(args->given[id]), BK_DOUBLE, amount) && isfinite(*amount) &&
        *amount >= 0)
        return BK_OK;
    return bad_value(args, id, "a finite number that is not negative", error);
}

/// The three choices are those of the option's help, as in "a|b|c", and `values` are theirs.
static bk_status parse_choice(const arguments *args, option_id id, const int values[3], int *chosen,
                              bk_error *error) {
    if (!args->given[id]) return BK_OK;
    const char *choice = option_table[id].value;
    for (int i = 0; i < 3; i++) {
        const size_t length = strcspn(choice, "|");
        if (strlen(args->given[id]) == length && strncmp(choice, args->given[id], length) == 0) {
            *chosen = values[i];
            return BK_OK;
        }
        choice += length + 1;
    }
    return bad_value(args, id, option_table[id].value, error);
}

static bk_status parse_size(const arguments *args, option_id id, size_t *size, bk_error *error) {
    static const char *const units[][3] = {{"", "b", "b"},
                                           {"k", "kb", "kib"},
                                           {"m", "mb", "mib"},
                                           {"g", "gb", "gib"},
                                           {"t", "tb", "tib"}};
    const char *text = args->given[id];
    if (!text) return BK_OK;
    const bk_span number = {text, text + strspn(text, "0123456789.")};
    double amount = 0;
    if (bk_parse_real(number, BK_DOUBLE, &amount))
        for (int i = 0; i < (int)(sizeof units / sizeof **units); i++) {
            const double bytes = ldexp(amount, 10 * (i / 3));
            if (bk_span_is(bk_span_of(number.end), units[i / 3][i % 3]) && bytes >= 1 &&
                bytes < (double)(SIZE_MAX / 2)) {
                *size = (size_t)bytes;
                return BK_OK;
            }
        }
    return bad_value(args, id, "a size such as 256M or 2G", error);
}

static bk_status parse_context(arguments *args, bk_error *error) {
    static const int backends[] = {BK_BACKEND_AUTO, BK_BACKEND_OPENCL, BK_BACKEND_CPU};
    static const int instruction_sets[] = {BK_ISA_PORTABLE, BK_ISA_AVX2, BK_ISA_AVX512};
    int backend = BK_BACKEND_AUTO, instruction_set = BK_ISA_BEST;
    uint64_t device = 0, threads = 0, work_group = 0;
    bk_context_options *context = &args->context;
    BK_IO_TRY(parse_choice(args, OPTION_BACKEND, backends, &backend, error));
    BK_IO_TRY(parse_choice(args, OPTION_ISA, instruction_sets, &instruction_set, error));
    BK_IO_TRY(parse_count(args, OPTION_DEVICE, 0, INT32_MAX, &device, error));
    BK_IO_TRY(parse_count(args, OPTION_THREADS, 0, MOST_THREADS, &threads, error));
    BK_IO_TRY(parse_count(args, OPTION_WORK_GROUP, 1, INT32_MAX, &work_group, error));
    BK_IO_TRY(parse_size(args, OPTION_MAX_MEMORY, &context->max_memory, error));
    if (args->given[OPTION_DEVICE]) {
        if (backend == BK_BACKEND_CPU)
            return BAD_USAGE(error, "--device names an OpenCL device, but --backend is cpu");
        backend = BK_BACKEND_OPENCL;
        context->device = (uint32_t)device + 1;
    }
    context->backend = (bk_backend)backend;
    context->instruction_set = (bk_instruction_set)instruction_set;
    context->threads = (uint32_t)threads;
    context->work_group_size = (uint32_t)work_group;
    context->kernel_flags = args->given[OPTION_KERNEL_FLAGS];
    if (args->given[OPTION_NO_FP64]) context->flags |= BK_CONTEXT_NO_FP64;
    return BK_OK;
}

// Zero asks for nothing, so scripts may pass it to a command that lacks the feature.
static bk_status refuse_unsupported(const command *chosen, const arguments *args, bk_error *error) {
    for (int id = 0; id < OPTION_COUNT; id++) {
        if (!args->given[id] || !(option_table[id].unsupported & chosen->bit)) continue;
        double amount = 1;
        if (id == OPTION_THICKNESS || id == OPTION_FRICTION)
            BK_IO_TRY(parse_amount(args, (option_id)id, &amount, error));
        if (amount != 0)
            return BAD_USAGE(error, "%s does not support --%s yet", chosen->name,
                             option_table[id].name);
    }
    return BK_OK;
}

static bk_status parse_values(const command *chosen, arguments *args, bk_error *error) {
    BK_IO_TRY(refuse_unsupported(chosen, args, error));
    BK_IO_TRY(parse_context(args, error));
    BK_IO_TRY(parse_amount(args, OPTION_THICKNESS, &args->thickness, error));
    BK_IO_TRY(parse_count(args, OPTION_ROUNDS, 1, INT32_MAX, &args->rounds, error));
    BK_IO_TRY(parse_count(args, OPTION_REPEAT, 1, MOST_REPEATS, &args->repeat, error));
    return parse_count(args, OPTION_TRIANGLES, BK_STEP_MIN_TRIANGLES, BK_STEP_MAX_TRIANGLES,
                       &args->triangles, error);
}

// ---- The line ----------------------------------------------------------------------------------

static bk_status add_obstacle(arguments *args, char *list, bk_error *error) {
    // A file may have a comma in its own name.
    const char *separator = access(list, F_OK) == 0 ? "" : ",";
    if (*separator && (*list == ',' || list[strlen(list) - 1] == ',' || strstr(list, ",,")))
        return BAD_USAGE(error, "--obstacle '%.100s' has an empty file name", list);
    bk_io_array paths = {0};
    bool stored = true;
    for (char *path = strtok(list, separator); path; path = strtok(NULL, separator))
        stored = stored && bk_io_array_append(&paths, &path, 1, sizeof path);
    const bk_frame_files files = {paths.data, paths.count};
    if (stored && bk_io_array_append(&args->obstacles, &files, 1, sizeof files)) return BK_OK;
    free(paths.data);
    return BK_IO_NO_MEMORY(error, NULL);
}

static bk_status take_option(const command *chosen, option_id id, char *value, arguments *args,
                             bk_error *error) {
    const option_entry *option = &option_table[id];
    if (!(option->commands & chosen->bit))
        return BAD_USAGE(error, "%s does not take --%s; see 'buckram %s --help'", chosen->name,
                         option->name, chosen->name);
    if (value && !*value && id != OPTION_KERNEL_FLAGS)
        return BAD_USAGE(error, "--%s needs a value", option->name);
    // To drop the first of two pin lists in silence would give a wrong result.
    if (args->given[id] && id == OPTION_PIN)
        return BAD_USAGE(error, "--pin is given twice; put the indices in one file");
    args->given[id] = value ? value : "";
    return id == OPTION_OBSTACLE && value ? add_obstacle(args, value, error) : BK_OK;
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
         at = optind) {
        if (code == 'o') code = FIRST_OPTION_CODE + OPTION_OUTPUT;
        if (code == 'h') code = FIRST_OPTION_CODE + OPTION_HELP;
        if (code == ':') return BAD_USAGE(error, "%.100s needs a value", argv[at]);
        if (code == '?' && optopt >= FIRST_OPTION_CODE)
            return BAD_USAGE(error, "--%s takes no value",
                             option_table[optopt - FIRST_OPTION_CODE].name);
        if (code == '?')
            return BAD_USAGE(error, "unknown option '%.100s'; see 'buckram %s --help'", argv[at],
                             chosen->name);
        if (code == OPERAND_CODE) args->operands[args->operand_count++] = optarg;
        else
            BK_IO_TRY(
                take_option(chosen, (option_id)(code - FIRST_OPTION_CODE), optarg, args, error));
    }
    while (optind < argc) args->operands[args->operand_count++] = argv[optind++];
    return BK_OK;
}

bk_status arguments_parse(const command *chosen, int argc, char **argv, arguments *args,
                          bk_error *error) {
    *args = (arguments){.operands = calloc((size_t)argc, sizeof *args->operands),
                        .context = BK_CONTEXT_OPTIONS_INIT,
                        .repeat = 1,
                        .triangles = DEFAULT_TRIANGLES};
    if (!args->operands) return BK_IO_NO_MEMORY(error, NULL);
    BK_IO_TRY(scan(chosen, argc, argv, args, error));
    if (args->given[OPTION_HELP]) return BK_OK;
    if (args->operand_count > chosen->most_operands)
        return BAD_USAGE(error, "unexpected argument '%.200s'; usage: buckram %s %s",
                         args->operands[chosen->most_operands], chosen->name, chosen->operands);
    if (args->operand_count < chosen->least_operands)
        return BAD_USAGE(error, "too few arguments; usage: buckram %s %s", chosen->name,
                         chosen->operands);
    if ((option_table[OPTION_OUTPUT].commands & chosen->bit) && !args->given[OPTION_OUTPUT])
        return BAD_USAGE(error, "-o is missing; usage: buckram %s %s", chosen->name,
                         chosen->operands);
    return parse_values(chosen, args, error);
}

void arguments_free(arguments *args) {
    const bk_frame_files *obstacles = args->obstacles.data;
    for (size_t i = 0; i < args->obstacles.count; i++) free((void *)obstacles[i].paths);
    free(args->obstacles.data);
    free(args->operands);
}

bk_step_files arguments_step_files(const arguments *args) {
    return (bk_step_files){.mesh = {args->operands, args->operand_count},
                           .obstacles = args->obstacles.data,
                           .obstacle_count = args->obstacles.count,
                           .pins = args->given[OPTION_PIN],
                           .masses = args->given[OPTION_MASS],
                           .thickness = args->given[OPTION_VERTEX_THICKNESS]};
}
