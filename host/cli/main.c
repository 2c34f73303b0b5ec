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
    {"simulate", FOR_SIMULATE, 1, 1, "SCENE.json -o DIR", "Simulate cloth and rods, a file a frame",
     run_simulate},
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

static bool is_standard_output(const char *path) {
    return path && bk_path_descriptor(path) == STDOUT_FILENO;
}

static FILE *report_stream(const arguments *args) {
    for (int id = FIRST_TABLE_OPTION; id <= LAST_TABLE_OPTION; id++)
        if (is_standard_output(args->given[id])) return stderr;
    return is_standard_output(args->given[OPTION_OUTPUT]) ? stderr : stdout;
}

static bk_status run_command(const command *chosen, int argc, char **argv, invocation *call) {
    BK_IO_TRY(arguments_parse(chosen, argc, argv, &call->args, &call->error));
    if (call->args.given[OPTION_HELP]) {
        print_command_help(chosen);
        return BK_OK;
    }
    call->args.context.log = warnings_keep;
    call->args.context.user = &call->warned;
    call->report = report_stream(&call->args);
    return chosen->run(call);
}

static bk_status dispatch(int argc, char **argv, invocation *call) {
    if (argc < 2) return BAD_USAGE(&call->error, "no command given; see 'buckram --help'");
    const char *name = argv[1];
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(name, commands[i].name) == 0)
            return run_command(&commands[i], argc - 1, argv + 1, call);
    if (strcmp(name, "--version") == 0) printf("buckram %s\n", bk_version());
    else if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        print_overview(commands, COMMAND_COUNT);
    else return BAD_USAGE(&call->error, "unknown command '%.100s'; see 'buckram --help'", name);
    return BK_OK;
}

int main(int argc, char **argv) {
    signal(SIGXFSZ, SIG_IGN); // A file size limit then fails a write, as a full disk does.
    invocation call = {.began = bk_wall_seconds()};
    bk_status status = dispatch(argc, argv, &call);
    if ((fflush(stdout) != 0 || ferror(stdout)) && (status == BK_OK || status == BK_PINCHED))
        status = BK_IO_FAIL(&call.error, BK_ERROR_DISK, NULL, "cannot write to standard output");

    if (status != BK_ERROR_INPUT) warnings_print(&call.warned);
    if (status != BK_OK) fprintf(stderr, "buckram: %s\n", call.error.message);
    free(call.warned.texts.data);
    arguments_free(&call.args);
    return status == BK_OK && call.check_failed ? EXIT_DIFFERENT : exit_code(status);
}
