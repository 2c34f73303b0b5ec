#include "job.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct ccd_job {
    invocation *call;
    bk_query *queries;
    size_t count;
    bk_context *context;
    bk_answers answers;
} ccd_job;

static bk_status solve_once(void *subject, double seconds[BK_STAGE_COUNT]) {
    ccd_job *work = subject;
    bk_answers_free(&work->answers);
    const double began = bk_now();
    const bk_status status =
        bk_answers_solve(work->context, work->queries, work->count,
                         work->call->args.response.thickness, &work->answers, &work->call->error);
    seconds[BK_STAGE_TOTAL] = seconds[BK_STAGE_CCD] = bk_now() - began;
    return status;
}

static bk_status report_answers(const ccd_job *work, const summary *ran) {
    invocation *call = work->call;
    size_t hits = 0, capped = 0;
    for (size_t i = 0; i < work->answers.count; i++) {
        hits += !isinf(work->answers.times[i]);
        capped += work->answers.capped[i];
    }
    bk_outcome outcome;
    bk_outcome_of_answers(&work->answers, &outcome);
    const uint64_t digest = bk_outcome_digest(&outcome, 0);
    if (call->args.given[OPTION_JSON])
        return report_json(call, ran,
                           json_pack("{sI sI sI so}", "queries", (json_int_t)work->count, "hits",
                                     (json_int_t)hits, "capped", (json_int_t)capped, "digest",
                                     bk_json_digest(digest)));
    report_backend(call, ran);
    report_line(call, "queries", "%zu, of which %zu hit (%zu at the solver's work cap)\n",
                work->count, hits, capped);
    report_line(call, "digest", "%016" PRIx64 "\n", digest);
    report_seconds(call, "time", ran->seconds);
    report_line(call, "wrote", "%s\n", call->args.given[OPTION_OUTPUT]);
    return BK_OK;
}

static bk_status solve_and_write(ccd_job *work) {
    invocation *call = work->call;
    BK_TRY(check_table_output(call, OPTION_OUTPUT));
    BK_TRY(bk_queries_read(call->args.operands[0], &work->queries, &work->count, &call->error));
    BK_TRY(bk_context_create(&call->args.context, &work->context, &call->error));
    summary ran = {.context = work->context};
    BK_TRY(run_repeatedly(call, solve_once, work, ran.seconds));
    BK_TRY(bk_query_answers_write(call->args.given[OPTION_OUTPUT], work->answers.times,
                                  work->answers.count, &call->error));
    return report_answers(work, &ran);
}

bk_status run_ccd(invocation *call) {
    ccd_job work = {.call = call};
    const bk_status status = solve_and_write(&work);
    bk_answers_free(&work.answers);
    bk_context_destroy(work.context);
    free(work.queries);
    return status;
}
