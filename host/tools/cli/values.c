// The options' values. Each parser leaves its output alone if the option is absent.
#include "arguments.h"
#include "host/io/formats.h"
#include "host/io/number.h"
#include "host/tools/generators/scenes.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

enum { PLAYED_RATE = 24 }; ///< Blender's own.
enum { MOST_THREADS = 1024, MOST_REPEATS = 1000000, MOST_FRAMES = 1000000, MOST_GRID = 100000 };

bk_status arguments_bad_value(const arguments *args, option_id id, const char *wanted,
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
    return arguments_bad_value(args, id, wanted, error);
}

static bool read_amount(bk_span text, double *amount) {
    return !bk_span_is_empty(text) && bk_parse_real(text, BK_DOUBLE, amount) && isfinite(*amount) &&
           *amount >= 0;
}

static bk_status parse_amount(const arguments *args, option_id id, double *amount,
                              bk_error *error) {
    if (!args->given[id] || read_amount(bk_span_of(args->given[id]), amount)) return BK_OK;
    return arguments_bad_value(args, id, "a finite number that is not negative", error);
}

/// For a value of which the library reads 0 as its default.
static bk_status parse_positive(const arguments *args, option_id id, double *amount,
                                bk_error *error) {
    BK_TRY(parse_amount(args, id, amount, error));
    if (!args->given[id] || *amount > 0) return BK_OK;
    return arguments_bad_value(args, id, "a number above 0", error);
}

/// The choices are those of the option's help, as in "a|b|c", and `values` are theirs.
static bk_status parse_choice(const arguments *args, option_id id, const int *values, size_t count,
                              int *chosen, bk_error *error) {
    if (!args->given[id]) return BK_OK;
    const char *choice = option_table[id].value;
    for (size_t i = 0; i < count; i++) {
        const size_t length = strcspn(choice, "|");
        if (strlen(args->given[id]) == length && strncmp(choice, args->given[id], length) == 0) {
            *chosen = values[i];
            return BK_OK;
        }
        choice += length + 1;
    }
    return arguments_bad_value(args, id, option_table[id].value, error);
}

bk_status arguments_choice(const arguments *args, option_id id, const int *values, size_t count,
                           int *chosen, bk_error *error) {
    return parse_choice(args, id, values, count, chosen, error);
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
    return arguments_bad_value(args, id, "a size such as 256M or 2G", error);
}

static bk_status parse_context(arguments *args, bk_error *error) {
    static const int backends[] = {BK_BACKEND_AUTO, BK_BACKEND_OPENCL, BK_BACKEND_CPU};
    static const int instruction_sets[] = {BK_ISA_PORTABLE, BK_ISA_AVX2, BK_ISA_AVX512};
    int backend = BK_BACKEND_AUTO, instruction_set = BK_ISA_BEST;
    uint64_t device = 0, threads = 0, work_group = 0;
    bk_context_options *context = &args->context;
    BK_TRY(parse_choice(args, OPTION_BACKEND, backends, LENGTH(backends), &backend, error));
    BK_TRY(parse_choice(args, OPTION_ISA, instruction_sets, LENGTH(instruction_sets),
                        &instruction_set, error));
    BK_TRY(parse_count(args, OPTION_DEVICE, 0, INT32_MAX, &device, error));
    BK_TRY(parse_count(args, OPTION_THREADS, 0, MOST_THREADS, &threads, error));
    BK_TRY(parse_count(args, OPTION_WORK_GROUP, 1, INT32_MAX, &work_group, error));
    BK_TRY(parse_size(args, OPTION_MAX_MEMORY, &context->max_memory, error));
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
    if (args->given[OPTION_KERNEL_TIMES]) context->flags |= BK_CONTEXT_TIME_KERNELS;
    return BK_OK;
}

static bk_status parse_response(arguments *args, bk_error *error) {
    static const int solvers[] = {BK_SOLVER_JACOBI, BK_SOLVER_CONJUGATE_GRADIENTS};
    bk_resolve_options *response = &args->response;
    int solver = BK_SOLVER_JACOBI;
    BK_TRY(parse_choice(args, OPTION_SOLVER, solvers, LENGTH(solvers), &solver, error));
    response->solver = (bk_solver)solver;
    static const int sides[] = {BK_UNTANGLE_SIDE_AUTO, BK_UNTANGLE_SIDE_FRONT,
                                BK_UNTANGLE_SIDE_BACK};
    int side = BK_UNTANGLE_SIDE_AUTO;
    BK_TRY(parse_choice(args, OPTION_SIDE, sides, LENGTH(sides), &side, error));
    args->side = (bk_untangle_side)side;
    BK_TRY(parse_count(args, OPTION_ROUNDS, 1, INT32_MAX, &response->rounds, error));
    BK_TRY(parse_amount(args, OPTION_REACH, &args->reach, error));
    BK_TRY(parse_amount(args, OPTION_THICKNESS, &response->thickness, error));
    BK_TRY(parse_amount(args, OPTION_FRICTION, &response->friction, error));
    BK_TRY(parse_positive(args, OPTION_STRAIN_LIMIT, &response->strain_limit, error));
    BK_TRY(parse_positive(args, OPTION_DURATION, &response->duration, error));
    BK_TRY(parse_amount(args, OPTION_RESTITUTION, &response->restitution, error));
    if (response->restitution > 1)
        return arguments_bad_value(args, OPTION_RESTITUTION, "a number from 0 to 1", error);
    if (args->given[OPTION_RELEASE]) response->flags |= BK_RESOLVE_RELEASE;
    if (args->given[OPTION_STRAIGHT]) response->flags |= BK_RESOLVE_STRAIGHT;
    if (args->given[OPTION_PATH]) response->flags |= BK_RESOLVE_PATH;
    if (args->given[OPTION_WARM_START]) response->flags |= BK_RESOLVE_WARM_START;
    if (args->given[OPTION_CONTACTS]) response->flags |= BK_RESOLVE_CONTACTS;
    return BK_OK;
}

/// Entry `index` of a list of `count`, or a lone entry that stands for all. Else it is empty.
static bk_span list_entry(const char *list, size_t index, size_t count) {
    bk_span entry = bk_span_of("");
    size_t found = 0;
    for (const char *rest = list; rest; found++) {
        const char *comma = strchr(rest, ',');
        if (found == 0 || found == index) entry = bk_span_before(bk_span_of(rest), ',');
        rest = comma ? comma + 1 : NULL;
    }
    return found == 1 || found == count ? entry : bk_span_of("");
}

// With this option, --friction becomes the mesh's own coefficient. Left as the step's, it would be
// a lower bound on every obstacle's.
static bk_status parse_obstacle_friction(arguments *args, bk_error *error) {
    const char *list = args->given[OPTION_OBSTACLE_FRICTION];
    const size_t count = arguments_obstacle_count(args);
    if (!list) return BK_OK;
    if (count == 0) return BAD_USAGE(error, "--obstacle-friction needs an --obstacle");
    if (!args->given[OPTION_FRICTION])
        return BAD_USAGE(error, "--obstacle-friction needs --friction too, since a pair takes the "
                                "geometric mean of the two");
    if (!BK_TAKE(&args->memory, args->traits.friction, count + 1)) return BK_NO_MEMORY(error, NULL);
    args->traits.friction[0] = args->response.friction;
    args->response.friction = 0;
    for (size_t i = 0; i < count; i++)
        if (!read_amount(list_entry(list, i, count), &args->traits.friction[i + 1]))
            return arguments_bad_value(args, OPTION_OBSTACLE_FRICTION,
                                       "a number that is not negative, or one for each obstacle",
                                       error);
    return BK_OK;
}

static bk_status parse_bits(arguments *args, option_id id, uint32_t **bits, bk_error *error) {
    if (!args->given[id]) return BK_OK;
    const size_t count = arguments_obstacle_count(args) + 1;
    if (!BK_TAKE(&args->memory, *bits, count)) return BK_NO_MEMORY(error, NULL);
    for (size_t i = 0; i < count; i++) {
        int64_t value = 0;
        if (!bk_parse_integer(list_entry(args->given[id], i, count), &value) || value < 0 ||
            value > UINT32_MAX)
            return arguments_bad_value(
                args, id,
                "a whole number of 32 bits, or one for the mesh and one for each obstacle", error);
        (*bits)[i] = (uint32_t)value;
    }
    return BK_OK;
}

static bk_status parse_objects(arguments *args, bk_error *error) {
    // Obstacles are prescribed, so they never collide with themselves anyway.
    if (args->given[OPTION_NO_SELF_COLLISION] &&
        !BK_TAKE(&args->memory, args->traits.self_collision, arguments_obstacle_count(args) + 1))
        return BK_NO_MEMORY(error, NULL);
    BK_TRY(parse_bits(args, OPTION_GROUPS, &args->traits.groups, error));
    BK_TRY(parse_bits(args, OPTION_MASKS, &args->traits.masks, error));
    return parse_obstacle_friction(args, error);
}

static bk_status parse_sequence(arguments *args, bk_error *error) {
    static const char *const names[] = {NULL, "frames.pvd", "frames.pc2", NULL, NULL};
    static const char *const extensions[] = {NULL, NULL, ".pc2", ".obj", ".glb"};
    static const int choices[] = {1, 2, 3, 4};
    int chosen = 0;
    BK_TRY(parse_choice(args, OPTION_EXPORT, choices, LENGTH(choices), &chosen, error));
    args->export_name = names[chosen];
    args->object_extension = extensions[chosen];
    // A collection's times count frames, but a player takes them for seconds.
    const char *output = args->given[OPTION_OUTPUT];
    if (args->frame_rate == 0) // Unless a run's folder has given its own.
        args->frame_rate = output && bk_mesh_format_of(output) == BK_FORMAT_GLB ? PLAYED_RATE : 1;
    BK_TRY(parse_amount(args, OPTION_FRAME_RATE, &args->frame_rate, error));
    if (args->frame_rate > 0 && isfinite((double)args->operand_count / args->frame_rate))
        return BK_OK;
    return arguments_bad_value(args, OPTION_FRAME_RATE, "a number above 0", error);
}

static bk_status parse_query(arguments *args, bk_error *error) {
    uint64_t object = 0;
    BK_TRY(parse_count(args, OPTION_OBJECT, 0, (int64_t)args->obstacles.count, &object, error));
    args->object = args->given[OPTION_OBJECT] ? (uint32_t)object + 1 : 0;
    BK_TRY(parse_amount(args, OPTION_DISTANCE, &args->distance, error));
    BK_TRY(parse_amount(args, OPTION_MIN_DISTANCE, &args->min_distance, error));
    BK_TRY(parse_positive(args, OPTION_MAX_DISTANCE, &args->max_distance, error));
    BK_TRY(parse_positive(args, OPTION_TOLERANCE, &args->tolerance, error));
    return parse_amount(args, OPTION_BAND, &args->band, error);
}

bk_status arguments_parse_values(arguments *args, bk_error *error) {
    BK_TRY(parse_query(args, error));
    BK_TRY(parse_context(args, error));
    BK_TRY(parse_response(args, error));
    BK_TRY(parse_objects(args, error));
    BK_TRY(parse_sequence(args, error));
    BK_TRY(parse_count(args, OPTION_REPEAT, 1, MOST_REPEATS, &args->repeat, error));
    BK_TRY(parse_count(args, OPTION_FRAMES, 0, MOST_FRAMES, &args->frames, error));
    BK_TRY(parse_count(args, OPTION_RESOLUTION, 2, MOST_GRID, &args->resolution, error));
    return parse_count(args, OPTION_TRIANGLES, BK_STEP_MIN_TRIANGLES, BK_STEP_MAX_TRIANGLES,
                       &args->triangles, error);
}
