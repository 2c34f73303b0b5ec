/// Draws with gnuplot. It runs as a process, so the program links no graphics library.
#ifndef BK_CLI_GNUPLOT_H
#define BK_CLI_GNUPLOT_H

#include "host/io/output_file.h"

#include <stdio.h>

/// Prints the commands of one drawing, which goes to gnuplot's standard output.
typedef void gnuplot_script(const void *subject, FILE *commands);

/// Appends the drawing to `file`, or with NULL only tries it. `path` is for messages.
bk_status gnuplot_draw(gnuplot_script *script, const void *subject, const char *path,
                       bk_output_file *file, bk_error *error);

/// Prints a string in which gnuplot expands nothing.
void gnuplot_quote(FILE *commands, const char *text);

#endif
