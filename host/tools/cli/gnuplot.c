#include "gnuplot.h"

#include "host/system/program.h"

#include <string.h>

void gnuplot_quote(FILE *commands, const char *text) {
    fputc('\'', commands);
    for (; *text; text++)
        fputc(*text == '\'' || (unsigned char)*text < ' ' ? ' ' : *text, commands);
    fputc('\'', commands);
}

/// gnuplot echoes the command that failed, and gives the cause last.
static bk_status report_failure(FILE *messages, const char *path, bk_error *error) {
    char line[200], cause[sizeof line] = "it gave no cause";
    rewind(messages);
    while (fgets(line, sizeof line, messages)) {
        const char *text = line + strspn(line, " \t\r\n");
        if (*text) snprintf(cause, sizeof cause, "%.*s", (int)strcspn(text, "\r\n"), text);
    }
    return BK_FAIL(error, BK_ERROR_DISK, path, "gnuplot failed: %s", cause);
}

static bk_status run(FILE *const streams[BK_STREAM_COUNT], const char *path, bk_error *error) {
    FILE *commands = streams[STDIN_FILENO];
    if (fflush(commands) != 0 || ferror(commands) || fseek(commands, 0, SEEK_SET) != 0)
        return BK_FAIL(error, BK_ERROR_DISK, path, "cannot write a temporary file for gnuplot");
    bool has_succeeded = false;
    // The user's own start-up file must not change the picture.
    const int failure = bk_run_program("gnuplot", "--default-settings", streams, &has_succeeded);
    if (failure == ENOENT)
        return BK_BAD_INPUT(error, path,
                            "a plot needs gnuplot, which is not on the PATH (Debian: gnuplot-nox)");
    if (failure) return BK_CANNOT(error, path, "run gnuplot", failure);
    if (has_succeeded) return BK_OK;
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
    FILE *streams[BK_STREAM_COUNT] = {0};
    bk_status status = BK_OK;
    for (int k = 0; status == BK_OK && k < BK_STREAM_COUNT; k++) {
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
    for (int k = 0; k < BK_STREAM_COUNT; k++)
        if (streams[k]) fclose(streams[k]);
    return status;
}
