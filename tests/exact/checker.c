#include "checker.h"

#include <string.h>

bool checker_open(checker *check, bk_backend backend, const char *kernel_flags) {
    bk_context_options options = BK_CONTEXT_OPTIONS_INIT;
    options.backend = backend;
    options.threads = 1; // The oracle takes the time; several seeds at once use more cores.
    options.kernel_flags = kernel_flags;
    if (kernel_flags) options.flags = BK_CONTEXT_SKIP_SELF_TEST; // Leave the verdict to the oracle.
    bk_context **context = check->context ? &check->twin : &check->context;
    return bk_context_create(&options, context, &check->error) == BK_OK;
}

void checker_close(checker *check) {
    bk_context_destroy(check->context);
    bk_context_destroy(check->twin);
    check->context = check->twin = NULL;
}

/// Queries of one kind, laid out for bk_ccd.
typedef struct query_batch {
    query_kind kind;
    size_t count;
    double points[2][CHECKER_BATCH][4][3];
    judged_query *entries[CHECKER_BATCH];
} query_batch;

static bool answer_batch(bk_context *context, const query_batch *pairs, double thickness,
                         ccd_answer *answers, bk_error *error) {
    const bk_pair_kind kind = pairs->kind == QUERY_VERTEX_FACE ? BK_VERTEX_FACE : BK_EDGE_EDGE;
    const bk_view ends[2] = {bk_doubles(pairs->points[0], 4 * pairs->count, 0),
                             bk_doubles(pairs->points[1], 4 * pairs->count, 0)};
    bk_ccd_options options = BK_CCD_OPTIONS_INIT;
    options.thickness = thickness;
    double held_times[2][CHECKER_BATCH];
    for (int end = 0; end < 2; end++)
        if (bk_ccd(context, kind, ends[end], ends[end], &options, held_times[end], error) != BK_OK)
            return false;

    double times[CHECKER_BATCH];
    double normals[3 * CHECKER_BATCH];
    double weights[4 * CHECKER_BATCH];
    uint8_t capped[CHECKER_BATCH];
    options.normals = normals;
    options.weights = weights;
    options.capped = capped;
    if (bk_ccd(context, kind, ends[0], ends[1], &options, times, error) != BK_OK) return false;

    for (size_t i = 0; i < pairs->count; i++) {
        answers[i] = (ccd_answer){.time = times[i],
                                  .held_times = {held_times[0][i], held_times[1][i]},
                                  .capped = capped[i]};
        memcpy(answers[i].normal, &normals[3 * i], sizeof answers[i].normal);
        memcpy(answers[i].weights, &weights[4 * i], sizeof answers[i].weights);
    }
    return true;
}

static bool judge_batch(checker *check, const query_batch *pairs, double thickness) {
    if (pairs->count == 0) return true;
    ccd_answer answers[CHECKER_BATCH];
    ccd_answer twins[CHECKER_BATCH];
    if (!answer_batch(check->context, pairs, thickness, answers, &check->error)) return false;
    if (check->twin && !answer_batch(check->twin, pairs, thickness, twins, &check->error))
        return false;

    exact_oracle *oracle = oracle_create();
    for (size_t i = 0; i < pairs->count; i++) {
        judged_query *entry = pairs->entries[i];
        const bool differs = check->twin && memcmp(&answers[i], &twins[i], sizeof answers[i]) != 0;
        entry->thickness = thickness;
        entry->answer = answers[i];
        entry->findings = judge_answer(oracle, &entry->query, thickness, &answers[i]) |
                          finding_if(differs, FAULT_BACKENDS_DIFFER);
    }
    oracle_destroy(oracle);
    return true;
}

bool checker_judge(checker *check, judged_query *entries, size_t count, double thickness) {
    for (query_kind kind = 0; kind < QUERY_KINDS; kind++) {
        for (size_t next = 0; next < count;) {
            query_batch pairs = {.kind = kind};
            for (; next < count && pairs.count < CHECKER_BATCH; next++) {
                const ccd_query *query = &entries[next].query;
                if (query->kind != kind) continue;
                for (int end = 0; end < 2; end++)
                    memcpy(pairs.points[end][pairs.count], query->points[end],
                           sizeof(double[4][3]));
                pairs.entries[pairs.count++] = &entries[next];
            }
            if (!judge_batch(check, &pairs, thickness)) return false;
        }
    }
    return true;
}

/// Queries are scaled to fit it, so this also sets their scale. A power of two allows exact ties.
static double draw_thickness(random_stream *random) {
    const int range = random_one_in(random, 4) ? 170 : 20;
    const double power = random_power(random, -range, range);
    return random_one_in(random, 2) ? power : power * (1 + random_fraction(random, 52));
}

bool checker_run_campaign(checker *check, uint64_t seed, uint64_t queries, campaign *results) {
    judged_query entries[CHECKER_BATCH];
    for (uint64_t number = 0; queries > 0; number++) {
        const query_kind kind = (query_kind)(number % QUERY_KINDS);
        const int family = (int)(number / QUERY_KINDS % FAMILY_COUNT);
        const bool thick = number / QUERY_KINDS / FAMILY_COUNT % 3 == 1;
        const size_t count = queries < CHECKER_BATCH ? (size_t)queries : CHECKER_BATCH;

        random_stream random = random_open(seed, number);
        const double thickness = thick ? draw_thickness(&random) : 0;
        for (size_t i = 0; i < count; i++)
            entries[i].query = generate_query(&random, family, kind, thickness);
        if (!checker_judge(check, entries, count, thickness)) return false;
        for (size_t i = 0; i < count; i++) {
            tally_add(&results->families[thick][family], &entries[i]);
            tally_add(&results->totals[thick], &entries[i]);
        }
        queries -= count;
    }
    return true;
}

void campaign_print(const campaign *results, FILE *stream) {
    for (int thick = 0; thick < 2; thick++) {
        tally_print_heading(thick ? "With a thickness" : "At thickness 0", stream);
        for (int family = 0; family < FAMILY_COUNT; family++)
            tally_print_row(&results->families[thick][family], family_name(family), stream);
        tally_print_row(&results->totals[thick], "all", stream);
        fputc('\n', stream);
    }
    for (int thick = 0; thick < 2; thick++)
        for (int family = 0; family < FAMILY_COUNT; family++)
            tally_print_faults(&results->families[thick][family], family_name(family), stream);
}
