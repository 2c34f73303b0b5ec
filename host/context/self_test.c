#include "context.h"

enum { PROBES = 256, PROBE_VALUES = PROBES * BK_PROBE_WIDTH, KEYS = 5000, KEY_BITS = 8 };

/// Buffers on one backend, and where the host finds their results.
typedef struct {
    bk_workspace workspace;
    bk_buffer floats, doubles, words;
    bk_sorter sorter;
    const void *results[4];
} self_test_run;

static const size_t result_sizes[4] = {PROBE_VALUES * sizeof(float), PROBE_VALUES * sizeof(double),
                                       KEYS * sizeof(uint32_t), KEYS * sizeof(uint32_t)};

static uint64_t next_random(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return *state >> 11;
}

static void run_trial(self_test_run *t) {
    bk_engine *engine = t->workspace.engine;
    bk_buffer *outputs[4] = {&t->floats, &t->doubles, &t->words, &t->sorter.values};
    for (int k = 0; k < 3; k++) bk_reserve(&t->workspace, outputs[k], result_sizes[k]);
    bk_sorter_grow(&t->workspace, &t->sorter, KEYS);
    float *floats = bk_host_memory(engine, &t->floats);
    double *doubles = bk_host_memory(engine, &t->doubles);
    uint32_t *words = bk_host_memory(engine, &t->words),
             *values = bk_host_memory(engine, &t->sorter.values);
    uint64_t *keys = bk_host_memory(engine, &t->sorter.keys), state = 1;
    if (!floats || !doubles || !words || !values || !keys) return;
    for (int i = 0; i < PROBE_VALUES; i++) {
        doubles[i] = (double)next_random(&state) * 0x1p-52 - 1;
        floats[i] = (float)doubles[i];
    }
    for (uint32_t i = 0; i < KEYS; i++) {
        keys[i] = words[i] = (uint32_t)(next_random(&state) >> (53 - KEY_BITS));
        values[i] = i;
    }
    for (int k = 0; k < 4; k++) bk_upload(engine, outputs[k], result_sizes[k]);
    bk_upload(engine, &t->sorter.keys, KEYS * sizeof *keys);

    BK_LAUNCH(engine, probe_floats, PROBES, .rows = &t->floats);
    BK_LAUNCH(engine, probe_doubles, PROBES, .rows = &t->doubles);
    bk_scan(engine, &t->words, KEYS);
    bk_sort(engine, &t->sorter, KEYS, KEY_BITS);
    for (int k = 0; k < 4; k++) t->results[k] = bk_download(engine, outputs[k], result_sizes[k]);
}

static void compare(const self_test_run *device, const self_test_run *cpu, bk_error *defect) {
    static const char *const names[4] = {"floats", "doubles", "scan", "sort"};
    for (int k = 0; k < 4; k++) {
        const unsigned char *got = device->results[k], *wanted = cpu->results[k];
        size_t at = 0;
        while (at < result_sizes[k] && got[at] == wanted[at]) at++;
        if (at == result_sizes[k]) continue;
        if (k >= 2) {
            bk_fail(defect, BK_ERROR_DEVICE, "its %s gives a wrong result", names[k]);
            continue;
        }
        const bool is_fused =
            at / (result_sizes[k] / PROBE_VALUES) % BK_PROBE_WIDTH == BK_PROBE_FUSED;
        bk_fail(defect, BK_ERROR_DEVICE,
                is_fused ? "it fuses products and sums of %s"
                         : "it does not round %s as IEEE 754 says",
                names[k]);
    }
}

void bk_self_test(bk_engine *device, bk_cpu *cpu, bk_error *defect) {
    bk_engine reference = bk_cpu_engine(cpu);
    self_test_run on_device = {.workspace.engine = device},
                  on_cpu = {.workspace.engine = &reference};
    run_trial(&on_device);
    run_trial(&on_cpu);
    if (bk_report(&reference.error, &device->error) == BK_OK && bk_is_ok(device))
        compare(&on_device, &on_cpu, defect);
    bk_workspace_release(&on_device.workspace);
    bk_workspace_release(&on_cpu.workspace);
}
