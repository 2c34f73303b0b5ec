// Whether an output can go where it is meant to, and the folders for it.
#include "output_state.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bk_status bk_cannot_write(bk_status status, const char *path, int number, bk_error *error) {
    if (number == ENOMEM) return BK_NO_MEMORY(error, path);
    return BK_FAIL(error, status, path, "cannot write: %s", bk_errno_text_of(number).text);
}

// The helpers below return 0 or an errno value.

static int directory_problem(const char *path) {
    bk_file_status about;
    if (!bk_examine(path, &about)) return errno;
    if (about.kind != BK_KIND_FOLDER) return ENOTDIR;
    return bk_may_add_to_folder(path) ? 0 : errno;
}

/// Shortens `path` to its folder's.
static int parent_problem(char *path) {
    bk_path_cut_name(path);
    return directory_problem(*path ? path : ".");
}

static int file_problem(const char *path) {
    bk_file_status about;
    if (bk_path_descriptor(path) >= 0)
        return bk_examine_open(bk_path_descriptor(path), &about) ? 0 : errno;
    if (bk_examine(path, &about)) {
        if (about.kind == BK_KIND_FOLDER) return EISDIR;
        if (!bk_may_write(path)) return errno;
        if (about.kind != BK_KIND_FILE) return 0;
    } else if (errno != ENOENT || !*bk_path_name(path)) {
        return errno;
    }
    char *target = bk_path_follow_links(path);
    const int problem = target ? parent_problem(target) : errno;
    free(target);
    return problem;
}

bk_status bk_output_file_check(const char *path, bk_error *error) {
    const int problem = file_problem(path);
    return problem ? bk_cannot_write(BK_ERROR_INPUT, path, problem, error) : BK_OK;
}

bk_status bk_output_directory_check(const char *path, bk_error *error) {
    char *copy = strdup(path);
    int problem = copy ? directory_problem(copy) : ENOMEM;
    while (problem == ENOENT && strlen(copy) > bk_root_length(copy)) problem = parent_problem(copy);
    free(copy);
    return problem ? bk_cannot_write(BK_ERROR_INPUT, path, problem, error) : BK_OK;
}

bk_status bk_output_directory_create(const char *path, bk_error *error) {
    char *prefix = bk_path_join(path, "");
    if (!prefix) return BK_NO_MEMORY(error, path);
    const int failure = bk_make_parents(prefix, false) ? 0 : errno;
    free(prefix);
    return failure ? bk_cannot_write(BK_ERROR_DISK, path, failure, error) : BK_OK;
}
