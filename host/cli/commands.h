/// The program's commands and exit codes.
#ifndef BUCKRAM_CLI_COMMANDS_H
#define BUCKRAM_CLI_COMMANDS_H

#include "arguments.h"
#include "warnings.h"

#include <stdio.h>

enum {
    EXIT_DONE = 0,
    EXIT_DIFFERENT = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_PARTLY_DONE = 3,
    EXIT_RESOURCE_FAILED = 4,
};

typedef struct invocation {
    arguments args;
    FILE *report;      ///< Standard output, unless a result file goes there.
    double began;      ///< When the current step's setup began.
    bool check_failed; ///< Set by `verify`.
    warnings warned;
    bk_error error;
} invocation;

struct command {
    const char *name;
    unsigned bit; ///< Its FOR_ bit in the table of options.
    size_t least_operands, most_operands;
    const char *operands, *summary;
    bk_status (*run)(invocation *call);
};

bk_status run_devices(invocation *call);
bk_status run_detect(invocation *call);
bk_status run_resolve(invocation *call);
bk_status run_verify(invocation *call);
bk_status run_generate(invocation *call);
bk_status run_bench(invocation *call);
bk_status run_ccd(invocation *call);
bk_status run_simulate(invocation *call);

void print_overview(const command *commands, size_t count);
void print_command_help(const command *chosen);

#endif
