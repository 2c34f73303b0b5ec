// Runs `sweep`, `convex` and `dent` on one JSON file of objects.
#include "host/tools/cli/commands.h"
#include "support.h"

#include <unistd.h>

static void run(const command *chosen, char *output) {
    char *words[] = {"", "input.json", "--backend", "cpu", "--threads", "1", "-o", output, NULL};
    invocation call = invocation_begin();
    optind = 0; // Makes getopt start afresh.
    const bk_status status = invocation_run(chosen, output ? 8 : 6, words, &call);
    if (status != BK_PINCHED) accepted(status, &call.error);
    invocation_end(&call, status);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (may_leave_folder(data, size)) return 0;
    write_input("input.json", data, size);
    run(&(command){"sweep", FOR_SWEEP, 1, 1, "", "", run_sweep}, NULL);
    run(&(command){"convex", FOR_CONVEX, 1, 1, "", "", run_convex}, "/dev/null");
    run(&(command){"dent", FOR_DENT, 1, 1, "", "", run_dent}, "dented");
    return 0;
}
