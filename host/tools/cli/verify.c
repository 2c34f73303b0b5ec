#include "claims.h"
#include "host/io/formats.h"
#include "host/tools/verify/dump.h"
#include "host/tools/verify/suite.h"
#include "report.h"

#include <inttypes.h>

typedef struct verify_job {
    invocation *call;
    bk_context *contexts[BK_SIDE_COUNT];
    summary ran; ///< On the device, over all cases.
    double cpu_seconds[BK_STAGE_COUNT];
    json_t *cases;
    bk_verdict sample; ///< Of the case that is dumped if none fails.
} verify_job;

static bool is_readable(const verify_job *work) {
    return !work->call->args.given[OPTION_JSON];
}

static const bk_device_info *device_of(const verify_job *work) {
    return bk_context_device(work->contexts[BK_SIDE_DEVICE]);
}

static void report_sides(const verify_job *work) {
    const invocation *call = work->call;
    const bk_device_info *device = device_of(work);
    report_device(call, "cpu", bk_context_device(work->contexts[BK_SIDE_CPU]));
    report_device(call, "opencl", device);
    report_line(call, "driver", "%s\n", device->driver);
    const char *flags = call->args.context.kernel_flags;
    if (flags && *flags) report_line(call, "flags", "%s\n", flags);
    if (*device->defect) report_line(call, "defect", "%s\n", device->defect);
    report_line(call, "stages", "%s", "");
    for (int stage = BK_STAGE_REFIT; stage < BK_STAGE_COUNT; stage++)
        fprintf(call->report, "%s on %s%s", bk_stage_label((bk_stage)stage),
                bk_stage_placement(device, (bk_stage)stage),
                stage + 1 < BK_STAGE_COUNT ? ", " : "\n");
    if (!device->has_doubles)
        report_line(call, "",
                    "without doubles, ccd, response and the queries compare the CPU with itself\n");
}

static void report_difference(const invocation *call, const bk_difference *difference) {
    report_line(call, "", "first in stage %s, in %s", bk_stage_label(difference->stage),
                difference->array);
    if (difference->rows[BK_SIDE_CPU] != difference->rows[BK_SIDE_DEVICE])
        fprintf(call->report, ": %zu rows on cpu, %zu on opencl", difference->rows[BK_SIDE_CPU],
                difference->rows[BK_SIDE_DEVICE]);
    fprintf(call->report, "\n");
    if (difference->count == 0) return;
    const int digits = 2 * (int)difference->value_size;
    report_line(call, "",
                "row %zu, column %zu: cpu 0x%0*" PRIx64 ", opencl 0x%0*" PRIx64 " (%zu in all)\n",
                difference->values[0].row, difference->values[0].column, digits,
                difference->values[0].bits[BK_SIDE_CPU], digits,
                difference->values[0].bits[BK_SIDE_DEVICE], difference->count);
}

static void report_case(const invocation *call, const bk_case *input, const bk_verdict *verdict) {
    report_line(call, bk_verdict_passes(verdict) ? "same" : "DIFFERENT",
                "%-18s %016" PRIx64 "  %zu hits\n", input->name, verdict->digests[BK_SIDE_CPU],
                verdict->hits);
    if (verdict->difference.array) report_difference(call, &verdict->difference);
    if (input->has_recorded_digest && verdict->digests[BK_SIDE_CPU] != input->recorded_digest)
        report_line(call, "", "the CPU path differs from the recorded digest, %016" PRIx64 "\n",
                    input->recorded_digest);
    fflush(call->report);
}

static bk_status open_sides(verify_job *work) {
    invocation *call = work->call;
    work->cases = json_array();
    if (!work->cases) return BK_NO_MEMORY(&call->error, NULL);
    BK_TRY(bk_sides_open(&call->args.context, work->contexts, &call->error));
    work->ran.context = work->contexts[BK_SIDE_DEVICE];
    work->ran.seconds[BK_STAGE_SETUP] = bk_now() - call->began;
    if (is_readable(work)) report_sides(work);
    return BK_OK;
}

/// Once a case has failed, the dump keeps that one.
static bk_status write_dump(verify_job *work, const bk_case *input, const bk_verdict *verdict,
                            const char *failure) {
    invocation *call = work->call;
    if (!call->args.given[OPTION_DUMP] || call->check_failed) return BK_OK;
    return bk_dump_write(call->args.given[OPTION_DUMP], input, &call->args.context, device_of(work),
                         verdict, failure, &call->error);
}

static bk_status verify_case(verify_job *work, const bk_case *input, bool is_sample) {
    invocation *call = work->call;
    bk_verdict verdict;
    bk_error cause = {0};
    const bk_status status = bk_case_compare(input, work->contexts, &verdict, &cause);
    if (status != BK_OK && status != BK_ERROR_DEVICE)
        return bk_report_status(status, &cause, &call->error);
    const bool passes = status == BK_OK && bk_verdict_passes(&verdict);
    if (!passes) BK_TRY(write_dump(work, input, &verdict, status == BK_OK ? NULL : cause.message));
    BK_TRY(bk_report_status(status, &cause, &call->error));

    if (!passes) call->check_failed = true;
    if (is_sample) work->sample = verdict;
    work->ran.vertices += input->step.start.count;
    work->ran.triangles += input->step.triangles.count;
    for (int stage = 0; stage < BK_STAGE_COUNT; stage++) {
        work->ran.seconds[stage] += verdict.seconds[BK_SIDE_DEVICE][stage];
        work->cpu_seconds[stage] += verdict.seconds[BK_SIDE_CPU][stage];
    }
    if (is_readable(work)) report_case(call, input, &verdict);
    if (json_array_append_new(work->cases, bk_json_verdict(input, &verdict)) == 0) return BK_OK;
    return BK_NO_MEMORY(&call->error, NULL);
}

static json_t *first_difference(const json_t *cases) {
    for (size_t i = 0; i < json_array_size(cases); i++) {
        json_t *difference = json_object_get(json_array_get(cases, i), "difference");
        if (!json_is_null(difference)) return difference;
    }
    return json_null();
}

static bk_status report_conclusion(verify_job *work) {
    invocation *call = work->call;
    if (!is_readable(work))
        return report_json(call, &work->ran,
                           json_pack("{sb so so sO sO so}", "identical", !call->check_failed,
                                     "stages", bk_json_stages(device_of(work)), "defect",
                                     bk_json_text(device_of(work)->defect), "difference",
                                     first_difference(work->cases), "cases", work->cases,
                                     "cpu_seconds", seconds_json(work->cpu_seconds)));
    report_seconds(call, "cpu time", work->cpu_seconds);
    report_seconds(call, "opencl time", work->ran.seconds);
    const char *dump = call->args.given[OPTION_DUMP];
    if (dump) report_line(call, "wrote", "%s\n", dump);
    if (!call->check_failed) report_line(call, "result", "identical\n");
    else
        report_line(call, "result", "DIFFERENT%s\n",
                    dump ? "" : "; --dump DIR writes a bug report");
    return BK_OK;
}

static bk_status verify_one(verify_job *work, const bk_case *input) {
    BK_TRY(open_sides(work));
    BK_TRY(verify_case(work, input, true));
    BK_TRY(write_dump(work, input, &work->sample, NULL));
    return report_conclusion(work);
}

static bk_status verify_files(verify_job *work) {
    const arguments *args = &work->call->args;
    const bk_step_files files = arguments_step_files(args);
    bk_step_reader *reader = NULL;
    BK_TRY(bk_step_reader_open(&files, &reader, &work->call->error));
    bk_case input = {.name = args->operands[0], .step = arguments_step(args, reader)};
    input.step.wants_velocities = true;
    const bk_status status = verify_one(work, &input);
    bk_step_reader_close(reader);
    return status;
}

static bk_status verify_dump(verify_job *work) {
    invocation *call = work->call;
    const char *directory = call->args.operands[0];
    if (bk_format_is_known(bk_mesh_format_of(directory)))
        return BK_BAD_INPUT(&call->error, directory, "verify needs two frames, T0 and T1");
    bk_dump *dump = NULL;
    BK_TRY(bk_dump_read(directory, &dump, &call->error));
    bk_status status = bk_dump_restore_options(dump, &call->args.context, &call->error);
    if (status == BK_OK) status = verify_one(work, bk_dump_case(dump));
    bk_dump_close(dump);
    return status;
}

static bk_status print_digest(verify_job *work, const bk_case *input, bool is_sample) {
    (void)is_sample;
    uint64_t digest = 0;
    BK_TRY(bk_case_digest(input, work->contexts[BK_SIDE_CPU], &digest, &work->call->error));
    printf("{\"%s\", 0x%016" PRIx64 "},\n", input->name, digest);
    return BK_OK;
}

static bk_status each_suite_case(verify_job *work,
                                 bk_status (*visit)(verify_job *, const bk_case *, bool)) {
    bk_status status = BK_OK;
    for (size_t i = 0; status == BK_OK && i < bk_suite_size(); i++) {
        bk_suite_case made;
        status = bk_suite_case_make(i, &made, &work->call->error);
        if (status == BK_OK) status = visit(work, &made.input, i == bk_suite_sample());
        bk_suite_case_free(&made);
    }
    return status;
}

static bk_status dump_sample(verify_job *work) {
    bk_suite_case made;
    bk_status status = bk_suite_case_make(bk_suite_sample(), &made, &work->call->error);
    if (status == BK_OK) status = write_dump(work, &made.input, &work->sample, NULL);
    bk_suite_case_free(&made);
    return status;
}

static bk_status verify_suite(verify_job *work) {
    BK_TRY(open_sides(work));
    BK_TRY(each_suite_case(work, verify_case));
    if (work->call->args.given[OPTION_DUMP]) BK_TRY(dump_sample(work));
    return report_conclusion(work);
}

static bk_status print_digests(verify_job *work) {
    bk_context_options cpu = work->call->args.context;
    cpu.backend = BK_BACKEND_CPU;
    cpu.device = 0;
    BK_TRY(bk_context_create(&cpu, &work->contexts[BK_SIDE_CPU], &work->call->error));
    printf("// Made by: buckram verify --print-digests > host/tools/verify/digests.inc\n");
    return each_suite_case(work, print_digest);
}

static bk_status check_usage(const arguments *args, bk_error *error) {
    for (int id = FIRST_STEP_OPTION; id <= LAST_STEP_OPTION; id++)
        if (args->given[id] && args->operand_count != 2)
            return BAD_USAGE(error, "--%s needs the frames T0 and T1", option_table[id].name);
    if (args->given[OPTION_PRINT_DIGESTS]) {
        if (!args->operand_count && !args->given[OPTION_DUMP] && !args->given[OPTION_JSON])
            return BK_OK;
        return BAD_USAGE(error, "--print-digests takes no files, --dump or --json");
    }
    if (args->context.backend == BK_BACKEND_CPU)
        return BAD_USAGE(error, "verify compares OpenCL with the CPU, so --backend cannot be cpu");
    return args->given[OPTION_DUMP] ? bk_output_directory_check(args->given[OPTION_DUMP], error)
                                    : BK_OK;
}

/// Claims the files of the dump that is written or, as inputs, of the one that is replayed.
static bk_status claim_dump(invocation *call, const char *directory, bool is_written) {
    char *paths[FILE_COUNT];
    BK_TRY(bk_dump_join_paths(directory, &call->memory, paths, &call->error));
    for (int i = 0; i < FILE_COUNT; i++)
        BK_TRY(is_written ? claim_output(call, paths[i], OPTION_DUMP)
                          : claim_input(call, paths[i]));
    return BK_OK;
}

bk_status run_verify(invocation *call) {
    const arguments *args = &call->args;
    BK_TRY(check_usage(args, &call->error));
    if (args->operand_count == 1) BK_TRY(claim_dump(call, args->operands[0], false));
    if (args->given[OPTION_DUMP]) BK_TRY(claim_dump(call, args->given[OPTION_DUMP], true));
    BK_TRY(check_claims(call));
    verify_job work = {.call = call};
    bk_status status = BK_OK;
    if (call->args.given[OPTION_PRINT_DIGESTS]) status = print_digests(&work);
    else if (call->args.operand_count == 0) status = verify_suite(&work);
    else if (call->args.operand_count == 1) status = verify_dump(&work);
    else status = verify_files(&work);
    json_decref(work.cases);
    for (int side = 0; side < BK_SIDE_COUNT; side++) bk_context_destroy(work.contexts[side]);
    return status;
}
