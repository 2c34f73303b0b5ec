#include "report.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

json_t *seconds_json(const double seconds[BK_STAGE_COUNT]) {
    json_t *object = json_object();
    for (int stage = 0; stage < BK_STAGE_COUNT; stage++)
        object = bk_json_join(object,
                              json_pack("{sf}", bk_stage_label((bk_stage)stage), seconds[stage]));
    return object;
}

json_t *indices_json(const uint32_t *indices, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; list && i < count; i++)
        list = bk_json_append(list, json_integer(indices[i]));
    return list;
}

json_t *finite_json(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *kernels_json(const bk_context *context) {
    json_t *list = json_array();
    const bk_kernel_time *kernel;
    for (size_t k = 0; (kernel = bk_context_kernel_time(context, k)); k++)
        list = bk_json_append(list,
                              json_pack("{ss sI sf}", "name", kernel->name, "launches",
                                        (json_int_t)kernel->launches, "seconds", kernel->seconds));
    return list;
}

bk_status report_json(invocation *call, const summary *ran, json_t *details) {
    static const bk_device_info host = {
        .backend = BK_BACKEND_CPU, .name = "", .driver = "", .reason = "", .threads = 1};
    const bk_device_info *device = ran->context ? bk_context_device(ran->context) : &host;
    json_t *object =
        json_pack("{ss ss so so so sI sI sI}", "version", bk_version(), "backend",
                  device->backend == BK_BACKEND_OPENCL ? "opencl" : "cpu", "device",
                  bk_json_text(device->name), "driver", bk_json_text(device->driver), "reason",
                  bk_json_text(device->reason), "threads", (json_int_t)device->threads, "vertices",
                  (json_int_t)ran->vertices, "triangles", (json_int_t)ran->triangles);
    object = bk_json_join(object, json_pack("{so}", "seconds", seconds_json(ran->seconds)));
    object = bk_json_join(object, details);
    if (call->args.given[OPTION_KERNEL_TIMES])
        object = bk_json_join(object, json_pack("{so}", "kernels", kernels_json(ran->context)));
    char *line = bk_json_print(object, JSON_ENSURE_ASCII);
    if (!line) return BK_NO_MEMORY(&call->error, NULL);
    fprintf(call->report, "%s\n", line);
    free(line);
    return invocation_flush(call);
}

void report_line(const invocation *call, const char *label, const char *format, ...) {
    fprintf(call->report, "%-11s ", label);
    va_list values;
    va_start(values, format);
    vfprintf(call->report, format, values);
    va_end(values);
}

void report_device(const invocation *call, const char *label, const bk_device_info *device) {
    const bool is_opencl = device->backend == BK_BACKEND_OPENCL;
    report_line(call, label, "%s (%s, %u %s%s)\n", device->name, device->platform, device->threads,
                is_opencl ? "compute unit" : "thread", device->threads == 1 ? "" : "s");
}

void report_backend(invocation *call, const summary *ran) {
    const bk_device_info *device = bk_context_device(ran->context);
    if (device->backend == call->named) return;
    call->named = device->backend;
    const bool is_opencl = device->backend == BK_BACKEND_OPENCL;
    report_device(call, is_opencl ? "opencl" : "cpu", device);
    if (is_opencl && !device->has_doubles)
        report_line(call, "", "without doubles, ccd and response run on the CPU\n");
    if (!is_opencl && call->args.context.backend == BK_BACKEND_AUTO)
        report_line(call, "", "%s\n", device->reason);
}

void report_mesh(const invocation *call, const summary *ran) {
    report_line(call, "mesh", "%zu vertices, %zu triangles\n", ran->vertices, ran->triangles);
}

// Runs of consecutive vertices are printed as ranges, which keeps a whole patch short.
void report_vertices(const invocation *call, const char *label, const uint32_t *vertices,
                     size_t count) {
    if (count == 0) return;
    report_line(call, label, "%zu %s:", count, count == 1 ? "vertex" : "vertices");
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && vertices[last + 1] == vertices[last] + 1) last++;
        fprintf(call->report, " %u", vertices[first]);
        if (last > first) fprintf(call->report, "-%u", vertices[last]);
    }
    fprintf(call->report, "\n");
}

void report_stages(const invocation *call, const char *label, const double seconds[BK_STAGE_COUNT],
                   const char *ending) {
    report_line(call, label, "%.2f ms", 1e3 * seconds[BK_STAGE_TOTAL]);
    const char *separator = ": ";
    for (int stage = BK_STAGE_REFIT; stage < BK_STAGE_COUNT; stage++) {
        if (seconds[stage] == 0) continue;
        fprintf(call->report, "%s%s %.2f", separator, bk_stage_label((bk_stage)stage),
                1e3 * seconds[stage]);
        separator = ", ";
    }
    fputs(ending, call->report);
}

void report_kernels(const invocation *call, const summary *ran) {
    const bk_kernel_time *kernel;
    for (size_t k = 0; (kernel = bk_context_kernel_time(ran->context, k)); k++)
        report_line(call, k ? "" : "kernels", "%-20s %9.3f ms in %llu\n", kernel->name,
                    1e3 * kernel->seconds, (unsigned long long)kernel->launches);
}

void report_seconds(const invocation *call, const char *label,
                    const double seconds[BK_STAGE_COUNT]) {
    report_stages(call, label, seconds, "");
    if (call->args.repeat > 1)
        fprintf(call->report, " (medians of %llu)", (unsigned long long)call->args.repeat);
    fprintf(call->report, "; setup %.0f ms\n", 1e3 * seconds[BK_STAGE_SETUP]);
}
