#include "report.h"

typedef struct device_survey {
    bk_device_list *list;
    bk_context *cpu, *chosen;
} device_survey;

static bk_status take_survey(invocation *call, device_survey *found) {
    BK_TRY(bk_device_list_create(&found->list, &call->error));
    bk_context_options cpu = call->args.context;
    cpu.backend = BK_BACKEND_CPU;
    cpu.device = 0;
    BK_TRY(bk_context_create(&cpu, &found->cpu, &call->error));
    return bk_context_create(&call->args.context, &found->chosen, &call->error);
}

static bk_status report_as_json(invocation *call, const device_survey *found) {
    json_t *devices = json_array();
    for (size_t i = 0; bk_device_list_get(found->list, i); i++)
        devices = bk_json_append(devices, bk_json_device(bk_device_list_get(found->list, i)));
    summary ran = {.context = found->chosen};
    ran.seconds[BK_STAGE_SETUP] = bk_now() - call->began;
    return report_json(call, &ran,
                       json_pack("{so so}", "cpu", bk_json_device(bk_context_device(found->cpu)),
                                 "devices", devices));
}

static void report_abilities(const invocation *call, const bk_device_info *device) {
    report_line(call, "", "%s, %s, %.1f GiB of memory, %.0f KiB of cache\n",
                device->is_gpu ? "GPU" : "not a GPU",
                device->has_doubles ? "doubles" : "no doubles (ccd and response run on the CPU)",
                (double)device->memory / (1 << 30), (double)device->cache / (1 << 10));
    if (*device->driver) report_line(call, "", "driver %s\n", device->driver);
    if (*device->locality) report_line(call, "", "nearest cores %s\n", device->locality);
    if (*device->defect) report_line(call, "", "unusable: %s\n", device->defect);
}

static void report_as_text(const invocation *call, const device_survey *found) {
    report_device(call, "cpu", bk_context_device(found->cpu));
    if (!bk_device_list_get(found->list, 0)) report_line(call, "opencl", "no devices\n");
    for (size_t i = 0; bk_device_list_get(found->list, i); i++) {
        char label[32];
        snprintf(label, sizeof label, "device %zu", i);
        report_device(call, label, bk_device_list_get(found->list, i));
        report_abilities(call, bk_device_list_get(found->list, i));
    }
    const bk_device_info *chosen = bk_context_device(found->chosen);
    const char *label = call->args.context.backend == BK_BACKEND_AUTO ? "auto picks" : "chosen";
    if (chosen->backend == BK_BACKEND_CPU) report_line(call, label, "cpu: %s\n", chosen->reason);
    else report_line(call, label, "device %u: %s\n", chosen->index, chosen->reason);
}

bk_status run_devices(invocation *call) {
    device_survey found = {NULL, NULL, NULL};
    bk_status status = take_survey(call, &found);
    if (status == BK_OK && call->args.given[OPTION_JSON]) status = report_as_json(call, &found);
    else if (status == BK_OK) report_as_text(call, &found);
    bk_context_destroy(found.chosen);
    bk_context_destroy(found.cpu);
    bk_device_list_destroy(found.list);
    return status;
}
