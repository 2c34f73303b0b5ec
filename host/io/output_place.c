// Whether an output can go where it is meant to, and the folders for it.
#include "output_state.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bk_status bk_cannot_write(bk_status status, const char *path, int number, bk_error *error) {
    if (number == ENOMEM) return BK_NO_MEMORY(error, path);
    return BK_FAIL(error, status, path, "cannot write: %s", bk_errno_text_of(number).text);
}

// The helpers below return 0 or an errno value.

static int directory_problem(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0) return errno;
    if (!S_ISDIR(about.st_mode)) return ENOTDIR;
    return access(path, W_OK | X_OK) == 0 ? 0 : errno;
}

static int file_problem(const char *path) {
    if (bk_path_descriptor(path) >= 0)
        return fcntl(bk_path_descriptor(path), F_GETFD) < 0 ? errno : 0;
    struct stat about;
    if (stat(path, &about) == 0) {
        if (S_ISDIR(about.st_mode)) return EISDIR;
        if (access(path, W_OK) != 0) return errno;
        if (!S_ISREG(about.st_mode)) return 0;
    } else if (errno != ENOENT || !*path || path[strlen(path) - 1] == '/') {
        return errno;
    }
    char *target = bk_path_follow_links(path);
    const int problem = target ? directory_problem(dirname(target)) : errno;
    free(target);
    return problem;
}

bk_status bk_output_file_check(const char *path, bk_error *error) {
    const int problem = file_problem(path);
    return problem ? bk_cannot_write(BK_ERROR_INPUT, path, problem, error) : BK_OK;
}

bk_status bk_output_directory_check(const char *path, bk_error *error) {
    char *copy = strdup(path), *ancestor = copy;
    int problem = copy ? directory_problem(copy) : ENOMEM;
    while (problem == ENOENT && *path && strcmp(ancestor, ".") != 0) {
        ancestor = dirname(ancestor);
        problem = directory_problem(ancestor);
    }
    free(copy);
    return problem ? bk_cannot_write(BK_ERROR_INPUT, path, problem, error) : BK_OK;
}

bk_status bk_output_directory_create(const char *path, bk_error *error) {
    char *prefix = bk_path_join(path, "");
    if (!prefix) return BK_NO_MEMORY(error, path);
    int failure = 0;
    for (char *slash = strchr(prefix + 1, '/'); slash && !failure; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST) failure = errno;
        *slash = '/';
    }
    free(prefix);
    return failure ? bk_cannot_write(BK_ERROR_DISK, path, failure, error) : BK_OK;
}
