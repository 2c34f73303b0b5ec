#include "output_file.h"

#include "error.h"
#include "number.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TEMPORARY_NAMES = 1000 };

struct bk_output_file {
    const char *path;
    FILE *stream;
    char *target, *temporary; ///< NULL for what is written directly.
    int failure;              ///< The first errno.
};

int bk_path_descriptor(const char *path) {
    if (strcmp(path, "/dev/stdout") == 0) return STDOUT_FILENO;
    if (strcmp(path, "/dev/stderr") == 0) return STDERR_FILENO;
    const bk_span name = bk_span_of(path);
    int64_t number = 0;
    if ((bk_span_starts_with(name, "/dev/fd/") || bk_span_starts_with(name, "/proc/self/fd/")) &&
        bk_parse_integer(bk_span_of(strrchr(path, '/') + 1), &number) && number >= 0 &&
        number <= INT_MAX)
        return (int)number;
    return -1;
}

bool bk_path_is_stream(const char *path) {
    struct stat about;
    return bk_path_descriptor(path) >= 0 ||
           (stat(path, &about) == 0 && !S_ISREG(about.st_mode) && !S_ISDIR(about.st_mode));
}

char *bk_path_join(const char *directory, const char *name) {
    const size_t size = strlen(directory) + strlen(name) + 2;
    char *path = malloc(size);
    if (path) snprintf(path, size, "%s/%s", directory, name);
    return path;
}

// A symbolic link stays, and the file that it names is replaced.
static char *follow_links(const char *path) {
    char *target = realpath(path, NULL);
    return target ? target : strdup(path);
}

static bk_status cannot_write(bk_status status, const char *path, int number, bk_error *error) {
    if (number == ENOMEM) return BK_IO_NO_MEMORY(error, path);
    return BK_IO_FAIL(error, status, path, "cannot write: %s", bk_io_errno_text(number).text);
}

// The helpers below return 0 or an errno value.

static int directory_obstacle(const char *path) {
    struct stat about;
    if (stat(path, &about) != 0) return errno;
    if (!S_ISDIR(about.st_mode)) return ENOTDIR;
    return access(path, W_OK | X_OK) == 0 ? 0 : errno;
}

static int file_obstacle(const char *path) {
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
    char *target = follow_links(path);
    const int obstacle = target ? directory_obstacle(dirname(target)) : ENOMEM;
    free(target);
    return obstacle;
}

bk_status bk_output_file_check(const char *path, bk_error *error) {
    const int obstacle = file_obstacle(path);
    return obstacle ? cannot_write(BK_ERROR_INPUT, path, obstacle, error) : BK_OK;
}

bk_status bk_output_directory_check(const char *path, bk_error *error) {
    char *copy = strdup(path), *ancestor = copy;
    int obstacle = copy ? directory_obstacle(copy) : ENOMEM;
    while (obstacle == ENOENT && *path && strcmp(ancestor, ".") != 0) {
        ancestor = dirname(ancestor);
        obstacle = directory_obstacle(ancestor);
    }
    free(copy);
    return obstacle ? cannot_write(BK_ERROR_INPUT, path, obstacle, error) : BK_OK;
}

bk_status bk_output_directory_create(const char *path, bk_error *error) {
    char *prefix = bk_path_join(path, "");
    if (!prefix) return BK_IO_NO_MEMORY(error, path);
    int failure = 0;
    for (char *slash = strchr(prefix + 1, '/'); slash && !failure; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, 0777) != 0 && errno != EEXIST) failure = errno;
        *slash = '/';
    }
    free(prefix);
    return failure ? cannot_write(BK_ERROR_DISK, path, failure, error) : BK_OK;
}

// Not mkstemp, whose files only their owner can read. Returns a descriptor, or -1 and errno.
static int create_temporary(bk_output_file *file) {
    file->target = follow_links(file->path);
    if (!file->target) return -1;
    const char *slash = strrchr(file->target, '/');
    const int directory_length = slash ? (int)(slash + 1 - file->target) : 0;
    const size_t size = (size_t)directory_length + 64;
    file->temporary = malloc(size);
    if (!file->temporary) return -1;

    int descriptor = -1;
    for (int attempt = 0; descriptor < 0 && attempt < MOST_TEMPORARY_NAMES; attempt++) {
        // The address sets apart the files that wait in one folder, however many they are.
        snprintf(file->temporary, size, "%.*s.buckram-%ld-%ju.tmp", directory_length, file->target,
                 (long)getpid(), (uintmax_t)(uintptr_t)file % UINT32_MAX + (uintmax_t)attempt);
        descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (descriptor < 0 && errno != EEXIST) break;
    }
    struct stat earlier;
    if (descriptor < 0) file->temporary[0] = '\0'; // The name is not ours to remove.
    else if (stat(file->target, &earlier) == 0) fchmod(descriptor, earlier.st_mode & 0777);
    return descriptor;
}

static int open_descriptor(bk_output_file *file) {
    // Reopening /dev/stdout would truncate a file that the shell is appending to.
    const int inherited = bk_path_descriptor(file->path);
    if (inherited >= 0) return fcntl(inherited, F_DUPFD_CLOEXEC, 0);
    if (bk_path_is_stream(file->path)) return open(file->path, O_WRONLY | O_CLOEXEC);
    return create_temporary(file);
}

static void remember_failure(bk_output_file *file) {
    if (!file->failure) file->failure = errno ? errno : EIO;
}

bk_status bk_output_file_open(const char *path, bk_output_file **file, bk_error *error) {
    *file = NULL;
    bk_output_file *opened = calloc(1, sizeof *opened);
    if (!opened) return BK_IO_NO_MEMORY(error, path);
    opened->path = path;
    const int descriptor = open_descriptor(opened);
    if (descriptor >= 0) opened->stream = fdopen(descriptor, "wb");
    if (opened->stream) {
        *file = opened;
        return BK_OK;
    }
    const bk_status status = cannot_write(BK_ERROR_DISK, path, errno, error);
    if (descriptor >= 0) close(descriptor);
    return bk_output_file_close(opened, status, error);
}

void bk_output_file_write(bk_output_file *file, const void *bytes, size_t size) {
    if (size && !file->failure && fwrite(bytes, size, 1, file->stream) != 1) remember_failure(file);
}

void bk_output_file_print(bk_output_file *file, const char *format, ...) {
    if (file->failure) return;
    const locale_t previous = bk_locale_enter();
    if (!previous) {
        remember_failure(file);
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    if (vfprintf(file->stream, format, arguments) < 0) remember_failure(file);
    va_end(arguments);
    bk_locale_leave(previous);
}

static void close_stream(bk_output_file *file) {
    if (file->stream && fclose(file->stream) != 0) remember_failure(file);
    file->stream = NULL;
}

bk_status bk_output_file_finish(bk_output_file *file, bk_error *error) {
    close_stream(file);
    return file->failure ? cannot_write(BK_ERROR_DISK, file->path, file->failure, error) : BK_OK;
}

bk_status bk_output_file_close(bk_output_file *file, bk_status status, bk_error *error) {
    if (!file) return status;
    close_stream(file);
    if (status == BK_OK && !file->failure && file->temporary &&
        rename(file->temporary, file->target) != 0)
        remember_failure(file);
    if (status == BK_OK && file->failure)
        status = cannot_write(BK_ERROR_DISK, file->path, file->failure, error);
    if (status != BK_OK && file->temporary && file->temporary[0]) unlink(file->temporary);
    free(file->target);
    free(file->temporary);
    free(file);
    return status;
}

void bk_output_file_cells(bk_output_file *file, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) bk_output_file_print(file, "," BK_EXACT, values[i]);
}
