#include "gnuplot.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; // NOLINT(readability-redundant-declaration): only some systems declare it.

enum { STREAM_COUNT = 3 };

void gnuplot_quote(FILE *commands, const char *text) {
    fputc('\'', commands);
    for (; *text; text++)
        fputc(*text == '\'' || (unsigned char)*text < ' ' ? ' ' : *text, commands);
    fputc('\'', commands);
}

/// Returns 0 or an errno value.
static int spawn(FILE *const streams[STREAM_COUNT], pid_t *child) {
    // The user's own start-up file must not change the picture.
    char *const words[] = {(char[]){"gnuplot"}, (char[]){"--default-settings"}, NULL};
    posix_spawn_file_actions_t actions;
    int failure = posix_spawn_file_actions_init(&actions);
    if (failure) return failure;
    for (int k = 0; !failure && k < STREAM_COUNT; k++)
        failure = posix_spawn_file_actions_adddup2(&actions, fileno(streams[k]), k);
    if (!failure) failure = posix_spawnp(child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

/// gnuplot echoes the command that failed, and gives the cause last.
static bk_status report_failure(FILE *messages, const char *path, bk_error *error) {
    char line[200], cause[sizeof line] = "it gave no cause";
    rewind(messages);
    while (fgets(line, sizeof line, messages)) {
        const char *text = line + strspn(line, " \t\n");
        if (*text) snprintf(cause, sizeof cause, "%.*s", (int)strcspn(text, "\n"), text);
    }
    return BK_FAIL(error, BK_ERROR_DISK, path, "gnuplot failed: %s", cause);
}

static bk_status run(FILE *const streams[STREAM_COUNT], const char *path, bk_error *error) {
    FILE *commands = streams[STDIN_FILENO];
    if (fflush(commands) != 0 || ferror(commands) || fseek(commands, 0, SEEK_SET) != 0)
        return BK_FAIL(error, BK_ERROR_DISK, path, "cannot write a temporary file for gnuplot");
    pid_t child = 0;
    const int failure = spawn(streams, &child);
    if (failure == ENOENT)
        return BK_BAD_INPUT(error, path,
                            "a plot needs gnuplot, which is not on the PATH (Debian: gnuplot-nox)");
    if (failure) return BK_CANNOT(error, path, "run gnuplot", failure);
    int ending = 0;
    while (waitpid(child, &ending, 0) < 0 && errno == EINTR) continue;
    if (WIFEXITED(ending) && WEXITSTATUS(ending) == 0) return BK_OK;
    return report_failure(streams[STDERR_FILENO], path, error);
}

static bk_status copy_drawing(FILE *drawing, const char *path, bk_output_file *file,
                              bk_error *error) {
    char block[4096];
    size_t total = 0;
    rewind(drawing);
    for (size_t size; (size = fread(block, 1, sizeof block, drawing)) > 0; total += size)
        bk_output_file_write(file, block, size);
    if (total > 0 && !ferror(drawing)) return BK_OK;
    return BK_FAIL(error, BK_ERROR_DISK, path, "gnuplot gave no picture");
}

// Files, unlike pipes, cannot fill up while the other side waits.
bk_status gnuplot_draw(gnuplot_script *script, const void *subject, const char *path,
                       bk_output_file *file, bk_error *error) {
    FILE *streams[STREAM_COUNT] = {0};
    bk_status status = BK_OK;
    for (int k = 0; status == BK_OK && k < STREAM_COUNT; k++) {
        streams[k] = tmpfile();
        if (!streams[k])
            status = BK_FAIL(error, BK_ERROR_DISK, path, "cannot make a temporary file: %s",
                             bk_errno_text_of(errno).text);
    }
    if (status == BK_OK) {
        script(subject, streams[STDIN_FILENO]);
        status = run(streams, path, error);
    }
    if (status == BK_OK && file) status = copy_drawing(streams[STDOUT_FILENO], path, file, error);
    for (int k = 0; k < STREAM_COUNT; k++)
        if (streams[k]) fclose(streams[k]);
    return status;
}
