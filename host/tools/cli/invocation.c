// A command's life, from its arguments to its exit code, in both programs.
#include "claims.h"
#include "host/system/program.h"
#include "host/tools/verify/compare.h"

#include <jansson.h>
#include <stdlib.h>

static int exit_code(bk_status status) {
    switch (status) {
    case BK_OK: return EXIT_DONE;
    case BK_PINCHED: return EXIT_PARTLY_DONE;
    case BK_ERROR_INPUT: return EXIT_BAD_INPUT;
    default: return EXIT_RESOURCE_FAILED;
    }
}

static FILE *report_stream(const arguments *args) {
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (option_writes_file(id) && args->given[id] &&
            bk_path_descriptor(args->given[id]) == STDOUT_FILENO)
            return stderr;
    return stdout;
}

bk_status invocation_run(const command *chosen, int argc, char **argv, invocation *call) {
    BK_TRY(arguments_parse(chosen, argc, argv, &call->args, &call->error));
    if (call->args.given[OPTION_HELP]) {
        print_command_help(chosen);
        return BK_OK;
    }
    if (call->args.is_reordered)
        warnings_keep(&call->warned, BK_LOG_WARNING,
                      "the frames were given in the order of their names, and are taken in that of "
                      "their numbers: 2 before 10");
    call->args.context.log = warnings_keep;
    call->args.context.user = &call->warned;
    call->report = report_stream(&call->args);
    BK_TRY(claim_arguments(call, chosen));
    return chosen->run(call);
}

// Where its token buffer cannot grow, jansson 2.14 drops a character, and misreads or crashes.
static void *allocate_for_json(size_t size) {
    void *memory = malloc(size);
    if (memory) return memory;
    fputs("buckram: out of memory\n", stderr);
    _Exit(EXIT_RESOURCE_FAILED);
}

invocation invocation_begin(void) {
    json_set_alloc_funcs(allocate_for_json, free);
    bk_prepare_streams();
    return (invocation){.began = bk_now()};
}

bk_status invocation_flush(invocation *call) {
    if (fflush(stdout) == 0 && !ferror(stdout)) return BK_OK;
    return BK_FAIL(&call->error, BK_ERROR_DISK, NULL, "cannot write to standard output");
}

int invocation_end(invocation *call, bk_status status) {
    if (!bk_is_resolved(status)) fflush(stdout);
    else if (invocation_flush(call) != BK_OK) status = BK_ERROR_DISK;

    if (status != BK_ERROR_INPUT) warnings_print(&call->warned);
    if (status != BK_OK) fprintf(stderr, "buckram: %s\n", call->error.message);
    free(call->warned.texts.data);
    claims_free(&call->claims);
    bk_arena_free(&call->memory);
    arguments_free(&call->args);
    return status == BK_OK && call->check_failed ? EXIT_DIFFERENT : exit_code(status);
}
