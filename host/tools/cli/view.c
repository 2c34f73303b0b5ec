// Hands `buckram view` over to buckram-view, so that this program links nothing of a window's.
#include "commands.h"

#include "host/system/program.h"

#define VIEWER "buckram-view"

bk_status become_viewer(char **argv, bk_error *error) {
    // Only the one beside this program is sure to be of the same version.
    char path[BK_PATH_SIZE];
    const int failure = bk_become_program(VIEWER, argv, path);
    if (failure == ENOENT) return BK_OK;
    return BK_FAIL(error, BK_ERROR_DEVICE, path, "cannot run: %s", bk_errno_text_of(failure).text);
}

bk_status refuse_view(invocation *call) {
    return BAD_USAGE(&call->error, "the viewer was not built: there is no " VIEWER " beside this "
                                   "program; it needs GLFW, libepoxy, cglm, libpng and Dear ImGui");
}
