// The long run of the checks that test-exact runs briefly.
#include "checker.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_FAULTS = 1, EXIT_USAGE = 2, EXIT_DEVICE = 4 };

static const char usage[] =
    "usage: fuzz-ccd [--queries N] [--seed S] [--backend cpu|opencl|both] [--kernel-flags FLAGS]\n"
    "Checks bk_ccd against exact arithmetic on N generated queries (default 1000000), and with\n"
    "'both' compares the backends' bytes. Exits 1 if any answer is faulty.\n";

typedef struct fuzz_settings {
    uint64_t queries, seed;
    bool cpu, opencl, help;
    const char *kernel_flags;
} fuzz_settings;

static bool parse_count(const char *text, uint64_t *count) {
    char *end = NULL;
    errno = 0;
    *count = strtoull(text, &end, 10);
    return isdigit((unsigned char)text[0]) && *end == '\0' && errno == 0;
}

static bool parse_backend(const char *text, fuzz_settings *chosen) {
    const bool both = strcmp(text, "both") == 0;
    chosen->cpu = both || strcmp(text, "cpu") == 0;
    chosen->opencl = both || strcmp(text, "opencl") == 0;
    return chosen->cpu || chosen->opencl;
}

static bool parse_arguments(int argc, char **argv, fuzz_settings *chosen) {
    static const struct option options[] = {
        {"queries", required_argument, NULL, 'q'}, {"seed", required_argument, NULL, 's'},
        {"backend", required_argument, NULL, 'b'}, {"kernel-flags", required_argument, NULL, 'k'},
        {"help", no_argument, NULL, 'h'},          {NULL, 0, NULL, 0}};
    bool valid = true;
    for (int option = 0; valid && (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        switch (option) {
        case 'q': valid = parse_count(optarg, &chosen->queries) && chosen->queries > 0; break;
        case 's': valid = parse_count(optarg, &chosen->seed); break;
        case 'b': valid = parse_backend(optarg, chosen); break;
        case 'k': chosen->kernel_flags = optarg; break;
        case 'h': chosen->help = true; break;
        default: valid = false;
        }
    }
    // Flags that no compiler reads would pass for a test of them.
    return valid && optind == argc && (chosen->opencl || !chosen->kernel_flags);
}

int main(int argc, char **argv) {
    fuzz_settings chosen = {.queries = 1000000, .seed = 1, .cpu = true};
    const bool valid = parse_arguments(argc, argv, &chosen);
    if (!valid || chosen.help) {
        fputs(usage, valid ? stdout : stderr);
        return valid ? EXIT_SUCCESS : EXIT_USAGE;
    }

    static campaign results;
    checker check = {0};
    const bool ran =
        (!chosen.opencl || checker_open(&check, BK_BACKEND_OPENCL, chosen.kernel_flags)) &&
        (!chosen.cpu || checker_open(&check, BK_BACKEND_CPU, NULL)) &&
        checker_run_campaign(&check, chosen.seed, chosen.queries, &results);
    checker_close(&check);
    if (!ran) {
        fprintf(stderr, "fuzz-ccd: %s\n", check.error.message);
        return EXIT_DEVICE;
    }

    campaign_print(&results, stdout);
    const uint64_t faulty = results.totals[0].faulty + results.totals[1].faulty;
    printf("%" PRIu64 " faulty in %" PRIu64 " queries of seed %" PRIu64 "\n", faulty,
           chosen.queries, chosen.seed);
    return faulty > 0 ? EXIT_FAULTS : EXIT_SUCCESS;
}
