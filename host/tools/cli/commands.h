/// The program's commands and exit codes.
#ifndef BK_CLI_COMMANDS_H
#define BK_CLI_COMMANDS_H

#include "arguments.h"
#include "host/system/system.h"

#include <buckram/sim.h>
#include <stdio.h>

enum {
    EXIT_DONE = 0,
    EXIT_DIFFERENT = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_PARTLY_DONE = 3,
    EXIT_RESOURCE_FAILED = 4,
};

/// Warnings are held back until the input is known to be good, since bad input must leave exactly
/// one line on stderr. Starts zeroed; the owner frees `texts.data`.
typedef struct warnings {
    bk_array texts; ///< Each ends in a NUL.
    size_t printed; ///< Bytes of them.
} warnings;

/// A log callback, whose `user` is the warnings. It drops repeats.
void warnings_keep(void *user, bk_log_level level, const char *message);

/// Prints those that are new.
void warnings_print(warnings *kept);

/// One run of one command.
typedef struct invocation {
    arguments args;
    FILE *report;      ///< Standard output, unless a result file goes there.
    double began;      ///< When the current step's setup began.
    bool check_failed; ///< Set by `verify`.
    bk_backend named;  ///< The one that the text report named last; at first BK_BACKEND_AUTO.
    warnings warned;
    bk_array claims; ///< The files that it reads and writes; see claims.h.
    bk_arena memory; ///< For what a command keeps until it ends.
    bk_error error;
} invocation;

struct command {
    const char *name;
    unsigned bit; ///< Its FOR_ bit in the table of options.
    size_t least_operands, most_operands;
    const char *operands, *summary;
    bk_status (*run)(invocation *call);
};

invocation invocation_begin(void);

/// Parses the arguments, of which the first is the command's name, and runs it or prints its help.
bk_status invocation_run(const command *chosen, int argc, char **argv, invocation *call);

/// Fails if any of standard output was lost.
bk_status invocation_flush(invocation *call);

/// Prints the warnings and the error, frees the invocation, and returns the exit code.
int invocation_end(invocation *call, bk_status status);

bk_status run_devices(invocation *call);
bk_status run_detect(invocation *call);
bk_status run_resolve(invocation *call);
bk_status run_animation_repair(invocation *call);
bk_status run_verify(invocation *call);
bk_status run_generate(invocation *call);
bk_status run_bench(invocation *call);
bk_status run_ccd(invocation *call);
bk_status run_sweep(invocation *call);
bk_status run_convex(invocation *call);
bk_status run_dent(invocation *call);
bk_status run_simulate(invocation *call);
bk_status run_convert(invocation *call);
bk_status run_proximity(invocation *call);
bk_status run_distance(invocation *call);
bk_status run_closest(invocation *call);
bk_status run_rays(invocation *call);
bk_status run_field(invocation *call);

/// `intersections`, or with an output `untangle`.
bk_status run_repair(invocation *call);

/// Opens the scene that the first operand names: a file, or a built-in one. It claims the files
/// that the scene reads. Destroy the simulation even if this fails.
bk_status create_sim(invocation *call, bk_context *context, bk_sim **sim);

/// The viewer is a second program, which parses the same command line.
#define VIEW_COMMAND(run) \
    { "view", FOR_VIEW, 1, SIZE_MAX, "PATH...", "Show meshes, frames or a live simulation", run }

/// Replaces this process by the viewer, with main's `argv`. BK_OK means that there is none.
bk_status become_viewer(char **argv, bk_error *error);

/// Says that the viewer was not built.
bk_status refuse_view(invocation *call);

void print_overview(const command *commands, size_t count);
void print_command_help(const command *chosen);

#endif
