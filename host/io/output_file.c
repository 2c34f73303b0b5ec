// How an output is created beside its target, and takes its place. The helpers that return an int
// return 0 or an errno value, unless they say otherwise.
#define _GNU_SOURCE // For O_TMPFILE.
#include "output_state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_TEMPORARY_NAMES = 1000, TEMPORARY_NAME_SIZE = 64 };

typedef struct descriptor_path {
    char text[32];
} descriptor_path;

static descriptor_path path_of(int descriptor) {
    descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

// A file without a name leaves nothing behind when the process is killed. Returns a descriptor, or
// -1 where the system has no such files, or no way to name them later.
static int create_nameless(const char *folder, mode_t mode) {
#ifdef O_TMPFILE
    const int descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    if (descriptor < 0 || access(path_of(descriptor).text, F_OK) == 0) return descriptor;
    close(descriptor);
#endif
    (void)folder, (void)mode;
    return -1;
}

/// Links the nameless file beside its target, or creates a file there if there is none.
/// Not mkstemp, whose files only their owner can read.
static int take_name(bk_output_file *file, mode_t mode) {
    char *name = file->temporary + (bk_path_name(file->target) - file->target);
    for (int attempt = 0; attempt < MOST_TEMPORARY_NAMES; attempt++) {
        // The struct's address makes the name differ from those of this process's other outputs.
        snprintf(name, TEMPORARY_NAME_SIZE, ".buckram-%ld-%ju.tmp", (long)getpid(),
                 (uintmax_t)(uintptr_t)file % UINT32_MAX + (uintmax_t)attempt);
        if (file->descriptor >= 0) {
            file->has_name = linkat(AT_FDCWD, path_of(file->descriptor).text, AT_FDCWD,
                                    file->temporary, AT_SYMLINK_FOLLOW) == 0;
        } else {
            file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
            file->has_name = file->descriptor >= 0;
        }
        if (file->has_name) return 0;
        if (errno != EEXIST) break;
    }
    return errno;
}

// Copies the owner and mode of the file that is replaced, as far as this user may.
static void inherit(int descriptor, const struct stat *earlier) {
    const bool has_group = fchown(descriptor, earlier->st_uid, earlier->st_gid) == 0 ||
                           fchown(descriptor, (uid_t)-1, earlier->st_gid) == 0;
    // Another group gets no more than everybody had.
    const mode_t group = has_group ? S_IRWXG : (earlier->st_mode & S_IRWXO) << 3;
    fchmod(descriptor, earlier->st_mode & (S_IRWXU | group | S_IRWXO));
}

static int create_temporary(bk_output_file *file) {
    file->target = bk_path_follow_links(file->path);
    if (!file->target) return errno;
    const int folder = (int)(bk_path_name(file->target) - file->target);
    const size_t size = (size_t)folder + TEMPORARY_NAME_SIZE;
    file->temporary = malloc(size);
    if (!file->temporary) return ENOMEM;

    struct stat earlier;
    file->replaces = stat(file->target, &earlier) == 0;
    if (file->replaces && access(file->target, W_OK) != 0) return errno;
    const mode_t mode = file->replaces ? 0600 : 0666;
    snprintf(file->temporary, size, "%.*s.", folder, file->target);
    file->descriptor = create_nameless(file->temporary, mode);
    const int failure = file->descriptor < 0 ? take_name(file, mode) : 0;
    if (!failure && file->replaces) inherit(file->descriptor, &earlier);
    return failure;
}

static int open_descriptor(bk_output_file *file) {
    if (!bk_path_is_stream(file->path)) return create_temporary(file);
    // Reopening /dev/stdout would truncate a file that the shell is appending to.
    const int inherited = bk_path_descriptor(file->path);
    file->descriptor = inherited >= 0 ? fcntl(inherited, F_DUPFD_CLOEXEC, 0)
                                      : open(file->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return file->descriptor < 0 ? errno : 0;
}

bk_status bk_output_file_open(const char *path, bk_output_file **file, bk_error *error) {
    *file = NULL;
    bk_output_file *opened = malloc(sizeof *opened);
    if (!opened) return BK_NO_MEMORY(error, path);
    *opened =
        (bk_output_file){.path = path, .descriptor = -1, .buffer = malloc(BK_OUTPUT_BUFFER_SIZE)};
    const int failure = opened->buffer ? open_descriptor(opened) : ENOMEM;
    if (failure)
        return bk_output_file_close(opened, bk_cannot_write(BK_ERROR_DISK, path, failure, error),
                                    error);
    *file = opened;
    return BK_OK;
}

static void complete(bk_output_file *file) {
    bk_output_flush(file);
    // Without fsync a power cut could lose both the old content and the new. A new file has no old
    // content, so it does not wait for the disk.
    if (!file->failure && file->replaces && fsync(file->descriptor) != 0 && errno != EINVAL &&
        errno != ENOTSUP)
        file->failure = errno;
    if (!file->failure && file->temporary && !file->has_name) file->failure = take_name(file, 0);
}

static void release(bk_output_file *file) {
    if (file->descriptor >= 0 && close(file->descriptor) != 0 && !file->failure)
        file->failure = errno;
    file->descriptor = -1;
    free(file->buffer);
    file->buffer = NULL;
}

bk_status bk_output_file_finish(bk_output_file *file, bk_error *error) {
    if (!file) return BK_OK;
    if (file->descriptor >= 0) complete(file);
    release(file);
    return file->failure ? bk_cannot_write(BK_ERROR_DISK, file->path, file->failure, error) : BK_OK;
}

bk_status bk_output_file_close(bk_output_file *file, bk_status status, bk_error *error) {
    if (!file) return status;
    if (status == BK_OK) status = bk_output_file_finish(file, error);
    else if (!file->temporary) bk_output_flush(file); // A pipe gets whole rows, up to the failure.
    release(file);
    if (status == BK_OK && file->temporary && rename(file->temporary, file->target) != 0)
        status = bk_cannot_write(BK_ERROR_DISK, file->path, errno, error);
    if (status != BK_OK && file->has_name) unlink(file->temporary);
    free(file->target);
    free(file->temporary);
    free(file);
    return status;
}
