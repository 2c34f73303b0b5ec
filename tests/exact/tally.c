#include "tally.h"

#include <inttypes.h>
#include <math.h>

static int significant_bits(const ccd_query *query) {
    int bits = 0;
    for (int i = 0; i < 24; i++) {
        int exponent = 0;
        double rest = frexp(query->points[i / 12][i / 3 % 4][i % 3], &exponent);
        for (; rest != 0; bits++) rest = 2 * rest - trunc(2 * rest);
    }
    return bits;
}

void tally_add(tally *sum, const judged_query *judged) {
    sum->queries++;
    sum->faulty += has_fault(judged->findings);
    for (finding what = 0; what < FINDING_COUNT; what++) {
        if (!finding_in(judged->findings, what)) continue;
        sum->counts[what]++;
        if (what < FIRST_FAULT) continue;
        if (sum->counts[what] == 1 ||
            significant_bits(&judged->query) < significant_bits(&sum->examples[what].query))
            sum->examples[what] = *judged;
    }
}

void tally_print_heading(const char *title, FILE *stream) {
    fprintf(stream, "%-18s %9s", title, "queries");
    for (finding what = 0; what < FIRST_FAULT; what++) fprintf(stream, " %9s", finding_name(what));
    fprintf(stream, " %9s\n", "faulty");
}

void tally_print_row(const tally *sum, const char *name, FILE *stream) {
    fprintf(stream, "%-18s %9" PRIu64, name, sum->queries);
    for (finding what = 0; what < FIRST_FAULT; what++)
        fprintf(stream, " %9" PRIu64, sum->counts[what]);
    fprintf(stream, " %9" PRIu64 "\n", sum->faulty);
}

static void print_values(const char *label, const double *values, int count, FILE *stream) {
    fprintf(stream, "  %s", label);
    for (int i = 0; i < count; i++) fprintf(stream, " %a", values[i]);
}

static void print_example(const judged_query *example, FILE *stream) {
    exact_oracle *oracle = oracle_create();
    oracle_load(oracle, &example->query);
    const double first_contact = oracle_first_contact(oracle);
    oracle_destroy(oracle);

    fputs("  ", stream);
    query_print(&example->query, stream);
    print_values("thickness", &example->thickness, 1, stream);
    print_values("first contact", &first_contact, 1, stream);
    print_values("time", &example->answer.time, 1, stream);
    print_values("held still", example->answer.held_times, 2, stream);
    fputs(example->answer.capped ? "  capped\n" : "\n", stream);
    print_values("normal", example->answer.normal, 3, stream);
    print_values("weights", example->answer.weights, 4, stream);
    fputc('\n', stream);
}

void tally_print_faults(const tally *sum, const char *name, FILE *stream) {
    for (finding what = FIRST_FAULT; what < FINDING_COUNT; what++) {
        if (sum->counts[what] == 0) continue;
        fprintf(stream, "%s: %s: %" PRIu64 ", such as\n", name, finding_name(what),
                sum->counts[what]);
        print_example(&sum->examples[what], stream);
    }
}
