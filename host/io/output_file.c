// How an output is created beside its target, and takes its place. The helpers that return an int
// return 0 or an errno value, unless they say otherwise.
#include "output_state.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_TEMPORARY_NAMES = 1000, TEMPORARY_NAME_SIZE = 64 };

/// Links the nameless file beside its target, or creates a file there if there is none.
/// Not mkstemp, whose files only their owner can read.
static int take_name(bk_output_file *file, bk_open_mode mode) {
    char *name = file->temporary + (bk_path_name(file->target) - file->target);
    for (int attempt = 0; attempt < MOST_TEMPORARY_NAMES; attempt++) {
        // The struct's address makes the name differ from those of this process's other outputs.
        snprintf(name, TEMPORARY_NAME_SIZE, ".buckram-%ld-%ju.tmp", (long)getpid(),
                 (uintmax_t)(uintptr_t)file % UINT32_MAX + (uintmax_t)attempt);
        if (file->descriptor >= 0) {
            file->has_name = bk_name_nameless(file->descriptor, file->temporary);
        } else {
            file->descriptor = bk_open(file->temporary, mode);
            file->has_name = file->descriptor >= 0;
        }
        if (file->has_name) return 0;
        if (errno != EEXIST) break;
    }
    return errno;
}

static int create_temporary(bk_output_file *file) {
    file->target = bk_path_follow_links(file->path);
    if (!file->target) return errno;
    const int folder = (int)(bk_path_name(file->target) - file->target);
    const size_t size = (size_t)folder + TEMPORARY_NAME_SIZE;
    file->temporary = malloc(size);
    if (!file->temporary) return ENOMEM;

    file->replaces = bk_exists(file->target);
    if (file->replaces && !bk_may_write(file->target)) return errno;
    const bk_open_mode mode = file->replaces ? BK_OPEN_PRIVATE : BK_OPEN_NEW;
    snprintf(file->temporary, size, "%.*s.", folder, file->target);
    file->descriptor = bk_open_nameless(file->temporary, mode);
    const int failure = file->descriptor < 0 ? take_name(file, mode) : 0;
    if (!failure && file->replaces) bk_inherit_rights(file->descriptor, file->target);
    return failure;
}

static int open_descriptor(bk_output_file *file) {
    if (!bk_path_is_stream(file->path)) return create_temporary(file);
    // Reopening /dev/stdout would truncate a file that the shell is appending to.
    const int inherited = bk_path_descriptor(file->path);
    file->descriptor =
        inherited >= 0 ? bk_duplicate(inherited) : bk_open(file->path, BK_OPEN_STREAM);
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
    if (!file->failure && file->replaces && !bk_sync(file->descriptor)) file->failure = errno;
    if (!file->failure && file->temporary && !file->has_name)
        file->failure = take_name(file, BK_OPEN_NEW);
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
    if (status == BK_OK && file->temporary && !bk_replace(file->temporary, file->target))
        status = bk_cannot_write(BK_ERROR_DISK, file->path, errno, error);
    if (status != BK_OK && file->has_name) bk_remove(file->temporary);
    free(file->target);
    free(file->temporary);
    free(file);
    return status;
}
