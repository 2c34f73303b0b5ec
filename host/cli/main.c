#include "commands.h"
#include "verify/compare.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const command commands[] = {
    {"devices", FOR_DEVICES, 0, 0, "", "List the devices, and say which one auto picks",
     run_devices},
    {"detect", FOR_DETECT, 2, SIZE_MAX, "T0 T1 [T2 ...]", "Find the collisions of each step",
     run_detect},
    {"resolve", FOR_RESOLVE, 2, 2, "T0 T1 -o OUT", "Find end positions that are free of collisions",
     run_resolve},
    {"verify", FOR_VERIFY, 0, 2, "[T0 T1 | DIR]", "Compare every byte from OpenCL and from the CPU",
     run_verify},
    {"generate", FOR_GENERATE, 1, 1, "NAME -o DIR", "Write a benchmark step, as t0.ply and t1.ply",
     run_generate},
    {"bench", FOR_BENCH, 1, SIZE_MAX, "FRAMES...", "Time the steps between recorded frames",
     run_bench},
    {"ccd", FOR_CCD, 1, 1, "QUERIES -o OUT", "Solve a CSV table of single queries", run_ccd},
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static int exit_code(bk_status status) {
    switch (status) {
    case BK_OK: return EXIT_DONE;
    case BK_PINCHED: return EXIT_PARTLY_DONE;
    case BK_ERROR_INPUT: return EXIT_BAD_INPUT;
    default: return EXIT_RESOURCE_FAILED;
    }
}

// Warnings wait until the end, since bad input must leave exactly one line on stderr.
static void keep_warning(void *user, bk_log_level level, const char *message) {
    bk_io_array *kept = user;
    if (level != BK_LOG_WARNING) return;
    for (size_t at = 0; at < kept->count; at += strlen((char *)kept->data + at) + 1)
        if (strcmp((char *)kept->data + at, message) == 0) return;
    if (!bk_io_array_append(kept, message, strlen(message) + 1, 1))
        fprintf(stderr, "buckram: warning: %s\n", message);
}

static void print_warnings(const bk_io_array *kept) {
    for (size_t at = 0; at < kept->count; at += strlen((char *)kept->data + at) + 1)
        fprintf(stderr, "buckram: warning: %s\n", (char *)kept->data + at);
}

static bool is_standard_output(const char *path) {
    return path && bk_path_descriptor(path) == STDOUT_FILENO;
}

static FILE *report_stream(const arguments *args) {
    for (int id = FIRST_TABLE_OPTION; id <= LAST_TABLE_OPTION; id++)
        if (is_standard_output(args->given[id])) return stderr;
    return is_standard_output(args->given[OPTION_OUTPUT]) ? stderr : stdout;
}

static bk_status run_command(const command *chosen, int argc, char **argv, invocation *call,
                             bk_io_array *warnings) {
    BK_IO_TRY(arguments_parse(chosen, argc, argv, &call->args, &call->error));
    if (call->args.given[OPTION_HELP]) {
        print_command_help(chosen);
        return BK_OK;
    }
    call->args.context.log = keep_warning;
    call->args.context.user = warnings;
    call->report = report_stream(&call->args);
    return chosen->run(call);
}

static bk_status dispatch(int argc, char **argv, invocation *call, bk_io_array *warnings) {
    if (argc < 2) return BAD_USAGE(&call->error, "no command given; see 'buckram --help'");
    const char *name = argv[1];
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(name, commands[i].name) == 0)
            return run_command(&commands[i], argc - 1, argv + 1, call, warnings);
    if (strcmp(name, "--version") == 0) printf("buckram %s\n", bk_version());
    else if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        print_overview(commands, COMMAND_COUNT);
    else return BAD_USAGE(&call->error, "unknown command '%.100s'; see 'buckram --help'", name);
    return BK_OK;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // A file size limit then fails a write, as a full disk does.
    invocation call = {.began = bk_wall_seconds()};
    bk_io_array warnings = {0};
    bk_status status = dispatch(argc, argv, &call, &warnings);
    if ((fflush(stdout) != 0 || ferror(stdout)) && (status == BK_OK || status == BK_PINCHED))
        status = BK_IO_FAIL(&call.error, BK_ERROR_DISK, NULL, "cannot write to standard output");

    if (status != BK_ERROR_INPUT) print_warnings(&warnings);
    if (status != BK_OK) fprintf(stderr, "buckram: %s\n", call.error.message);
    free(warnings.data);
    arguments_free(&call.args);
    return status == BK_OK && call.check_failed ? EXIT_DIFFERENT : exit_code(status);
}
