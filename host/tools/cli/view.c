// Hands `buckram view` over to buckram-view, so that this program links nothing of a window's.
#include "commands.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define VIEWER "buckram-view"

bk_status become_viewer(char **argv, bk_error *error) {
    // Only the one beside this program is sure to be of the same version.
    char path[PATH_MAX + sizeof VIEWER] = "";
    if (readlink("/proc/self/exe", path, PATH_MAX - 1) < 0) snprintf(path, PATH_MAX, "%s", *argv);
    char *slash = strrchr(path, '/');
    memcpy(slash ? slash + 1 : path, VIEWER, sizeof VIEWER);

    char *const name = argv[1];
    argv[1] = path;
    execvp(path, argv + 1);
    argv[1] = name;
    if (errno == ENOENT) return BK_OK;
    return BK_FAIL(error, BK_ERROR_DEVICE, path, "cannot run: %s", bk_errno_text_of(errno).text);
}

bk_status refuse_view(invocation *call) {
    return BAD_USAGE(&call->error, "the viewer was not built: there is no " VIEWER " beside this "
                                   "program; it needs GLFW, libepoxy, cglm, libpng and Dear ImGui");
}
