#include "rig.h"

#include "fallback_cpu/machine.h"
#include "host/context/context.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

void real_probe(bk_machine *machine) __asm__("__real_bk_machine_probe");
void probe_once(bk_machine *machine) __asm__("__wrap_bk_machine_probe");

/// hwloc would take most of the time of thousands of contexts.
void probe_once(bk_machine *machine) {
    static bk_machine found;
    if (!found.threads) real_probe(&found);
    *machine = found;
}

static bool is_device_trusted;

void real_self_test(bk_engine *, bk_cpu *, bk_error *) __asm__("__real_bk_self_test");
void test_unless_trusted(bk_engine *, bk_cpu *, bk_error *) __asm__("__wrap_bk_self_test");

/// So would the self-test's sort on the mock GPU. A trusted one gets the same calls, which leave
/// the context in the same state, but runs no kernel.
void test_unless_trusted(bk_engine *device, bk_cpu *cpu, bk_error *defect) {
    mock_gpu.skips_kernels = is_device_trusted;
    real_self_test(device, cpu, is_device_trusted ? &(bk_error){0} : defect);
    mock_gpu.skips_kernels = false;
}

typedef struct {
    void *start;
    size_t size;
} block_head;

static void *allocate(void *user, size_t size, size_t alignment) {
    rig *r = user;
    if (++r->allocations == r->failing) return NULL;
    r->blocks++;
    r->bytes += size;
    // Nothing follows the block, so that ASan sees even a short overflow.
    const size_t offset = BK_MAX(alignment, sizeof(block_head));
    void *start = NULL;
    if (posix_memalign(&start, offset, offset + size) != 0) abort();
    char *memory = (char *)start + offset;
    ((block_head *)memory)[-1] = (block_head){start, size};
    return memset(memory, 0x5a, size);
}

static void release(void *user, void *memory) {
    rig *r = user;
    const block_head head = ((block_head *)memory)[-1];
    r->blocks--;
    r->bytes -= head.size;
    free(head.start);
}

static void note(void *user, bk_log_level level, const char *message) {
    ((rig *)user)->warnings +=
        level == BK_LOG_WARNING && (strstr(message, "CPU path") || strstr(message, "self-test"));
}

bk_status rig_try_context(rig *r, bk_backend backend) {
    // With groups of 64, PoCL runs the kernels that it has built for the other tests.
    const bk_context_options options = {.size = sizeof options,
                                        .backend = backend,
                                        .threads = 1,
                                        .log = note,
                                        .user = r,
                                        .cache_directory = r->cache_directory,
                                        .work_group_size = mock_gpu.open ? 64 : 0,
                                        .flags = r->cache_directory ? 0 : BK_CONTEXT_NO_CACHE,
                                        .allocate = allocate,
                                        .release = release};
    const bk_status status = bk_context_create(&options, &r->session.context, &r->session.error);
    if (status == BK_OK) with_small_jobs(r->session.context);
    return status;
}

bk_context *with_small_jobs(bk_context *context) {
    context->least_job = 0;
    return context;
}

void rig_open(rig *r, bk_backend backend, const library_call *call) {
    *r = (rig){0};
    is_device_trusted = !mock_gpu.open;
    REQUIRE(rig_try_context(r, backend) == BK_OK && session_prepare(&r->session, call) == BK_OK,
            "before %s: %s", call->name, r->session.error.message);
    is_device_trusted = false;
    const bk_device_info *device = bk_context_device(r->session.context);
    REQUIRE(device->is_gpu == (backend != BK_BACKEND_CPU), "%s", device->reason);
}

void rig_close(rig *r) {
    session_clear(&r->session);
    bk_context_destroy(r->session.context);
    REQUIRE(r->blocks == 0 && mock_gpu.handles == 0, "%s: %ld blocks and %ld handles leak",
            r->label, r->blocks, mock_gpu.handles);
    mock_gpu.losing = 0;
}

void rig_reference(const library_call *call, uint64_t digests[2]) {
    rig r;
    rig_open(&r, BK_BACKEND_CPU, call);
    for (int k = 0; k < 2; k++) {
        REQUIRE(session_run(&r.session, call) == BK_OK, "%s: %s", call->name,
                r.session.error.message);
        digests[k] = r.session.digest;
    }
    rig_close(&r);
}
