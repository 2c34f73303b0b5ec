/// What every command reports, as JSON or for a reader: what ran, on what, and for how long.
#ifndef BK_CLI_REPORT_H
#define BK_CLI_REPORT_H

#include "commands.h"
#include "host/tools/verify/json.h"

#include <stdbool.h>
#include <stddef.h>

/// The facts that every report begins with.
typedef struct summary {
    /// NULL if nothing ran on a backend. Each report asks for its device, which may have been lost.
    const bk_context *context;
    size_t vertices, triangles;
    double seconds[BK_STAGE_COUNT];
} summary;

json_t *seconds_json(const double seconds[BK_STAGE_COUNT]);
json_t *indices_json(const uint32_t *indices, size_t count);

/// The number, or null for one that is not finite.
json_t *finite_json(double value);

/// Prints the common keys and those of `details` on one line, and frees `details`, whose
/// "seconds" join the stages'.
bk_status report_json(invocation *call, const summary *ran, json_t *details);

/// Starts a line of the readable report, with the label in its own column.
BK_PRINTF(3, 4)
void report_line(const invocation *call, const char *label, const char *format, ...);

void report_device(const invocation *call, const char *label, const bk_device_info *device);

/// The device, unless it has been named already, and the reason where `auto` took the CPU path.
void report_backend(invocation *call, const summary *ran);

void report_mesh(const invocation *call, const summary *ran);

/// A line of ascending indices, unless there are none.
void report_vertices(const invocation *call, const char *label, const uint32_t *vertices,
                     size_t count);

/// The total and its parts, followed by `ending`.
void report_stages(const invocation *call, const char *label, const double seconds[BK_STAGE_COUNT],
                   const char *ending);

/// Under --kernel-times, a line for each kernel of the last call.
void report_kernels(const invocation *call, const summary *ran);

/// The stages and the setup, as one line.
void report_seconds(const invocation *call, const char *label,
                    const double seconds[BK_STAGE_COUNT]);

// progress.c: a bar on stderr, if that is a terminal.

typedef struct progress {
    size_t first, last; ///< Frames.
    double began, drawn;
    bool is_wanted, is_visible;
} progress;

progress progress_begin(size_t first, size_t last);
void progress_draw(progress *bar, size_t frame);

/// Leaves the line empty, for other output.
void progress_clear(progress *bar);

#endif
