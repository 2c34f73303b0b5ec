// Each allocation and each OpenCL call of each library call fails in turn. Of a launch's arguments
// only the first does, and sanitized builds take a sample, unless BUCKRAM_EVERY_FAULT is set.
#include "rig.h"
#include "tests/support/contexts.h"

#include <stdlib.h>

SCRATCH_LIBRARY_SUITE(each_fault);

typedef enum { ALLOCATION, OPENCL_CALL, LOST_DEVICE } fault;

typedef struct {
    bk_backend backend;
    fault kind;
    long stride;
    bool has_cache;
} plan;

static long *counter_of(rig *r, fault kind) {
    return kind == ALLOCATION    ? &r->allocations
           : kind == OPENCL_CALL ? &mock_gpu.calls
                                 : &mock_gpu.waits;
}

static long *trigger_of(rig *r, fault kind) {
    return kind == ALLOCATION    ? &r->failing
           : kind == OPENCL_CALL ? &mock_gpu.failing
                                 : &mock_gpu.losing;
}

static long stride_of(plan p) {
    mock_gpu.counts_every_argument = getenv("BUCKRAM_EVERY_FAULT");
    return mock_gpu.counts_every_argument ? 1 : UNDER_SANITIZER ? 6 * p.stride + 1 : p.stride;
}

static void expect_error(const rig *r, bk_status status, fault kind) {
    REQUIRE(status == BK_ERROR_MEMORY || (status == BK_ERROR_DEVICE && kind != ALLOCATION),
            "%s: the status is %d", r->label, status);
    REQUIRE(r->session.error.status == status && r->session.error.message[0], "%s: no message",
            r->label);
}

static void expect_run(rig *r, const library_call *call, uint64_t digest) {
    REQUIRE(session_run(&r->session, call) == BK_OK, "%s: then %s", r->label,
            r->session.error.message);
    REQUIRE(r->session.digest == digest, "%s: the next result differs", r->label);
}

/// Returns false if the call ended before fault number `k`.
static bool try_fault(plan p, const library_call *call, long k, const uint64_t wanted[2]) {
    rig r;
    rig_open(&r, p.backend, call);
    (void)snprintf(r.label, sizeof r.label, "fault %ld in %s", k, call->name);
    const long trigger = *trigger_of(&r, p.kind) = *counter_of(&r, p.kind) + k;
    const bk_status status = session_run(&r.session, call);
    const bool has_struck = *counter_of(&r, p.kind) >= trigger;
    if (p.kind != LOST_DEVICE || !has_struck) *trigger_of(&r, p.kind) = 0;

    const bool falls_back = p.backend == BK_BACKEND_AUTO && p.kind != ALLOCATION;
    if (status == BK_OK) {
        REQUIRE(r.session.digest == wanted[0], "%s: the result differs", r.label);
        const bool has_moved =
            backend_of(r.session.context) == BK_BACKEND_CPU && p.backend != BK_BACKEND_CPU;
        REQUIRE(has_moved == (has_struck && falls_back) && r.warnings == has_moved,
                "%s: %d warnings, and the context has %s", r.label, r.warnings,
                has_moved ? "moved" : "stayed");
        REQUIRE(!has_struck || falls_back, "%s goes unreported", r.label);
    } else {
        REQUIRE(has_struck && !falls_back, "%s: %s", r.label, r.session.error.message);
        expect_error(&r, status, p.kind);
    }
    if (status != BK_OK && p.kind == LOST_DEVICE) {
        if (!call->loses_state) expect_error(&r, session_run(&r.session, call), p.kind);
    } else {
        if (status != BK_OK && call->loses_state) call->prepare(&r.session);
        expect_run(&r, call, wanted[status == BK_OK]);
    }
    rig_close(&r);
    return has_struck;
}

static void try_faults(plan p) {
    const long stride = stride_of(p);
    long total = 0;
    for (const library_call *call = library_calls; call->name; call++) {
        uint64_t wanted[2];
        rig_reference(call, wanted);
        long k = 1;
        for (; try_fault(p, call, k, wanted); k += stride) total++;
        // A call that follows one like it may have nothing to allocate.
        cr_expect(k > 1 || (p.kind == ALLOCATION && call->prepare), "%s meets no fault",
                  call->name);
    }
    cr_log_info("%ld faults", total);
}

Test(each_fault, an_allocation_on_the_cpu_path) {
    try_faults((plan){.backend = BK_BACKEND_CPU, .kind = ALLOCATION, .stride = 1});
}

Test(each_fault, an_allocation_beside_a_device) {
    try_faults((plan){.backend = BK_BACKEND_AUTO, .kind = ALLOCATION, .stride = 1});
}

Test(each_fault, an_opencl_call_is_an_error_and_the_scene_goes_on) {
    try_faults((plan){.backend = BK_BACKEND_OPENCL, .kind = OPENCL_CALL, .stride = 1});
}

Test(each_fault, an_opencl_call_of_a_device_without_doubles) {
    mock_gpu.lacks_doubles = true;
    try_faults((plan){.backend = BK_BACKEND_OPENCL, .kind = OPENCL_CALL, .stride = 13});
}

Test(each_fault, a_lost_device_is_an_error_and_all_can_be_freed) {
    try_faults((plan){.backend = BK_BACKEND_OPENCL, .kind = LOST_DEVICE, .stride = 3});
}

Test(each_fault, under_auto_an_opencl_call_moves_the_work_to_the_cpu) {
    try_faults((plan){.backend = BK_BACKEND_AUTO, .kind = OPENCL_CALL, .stride = 7});
}

Test(each_fault, under_auto_a_lost_device_moves_the_work_to_the_cpu) {
    try_faults((plan){.backend = BK_BACKEND_AUTO, .kind = LOST_DEVICE, .stride = 1});
}

/// A device needs only some of its answers, and a cache is optional, so a context may succeed.
static void try_faults_in_opening(plan p) {
    uint64_t wanted[2];
    rig_reference(library_calls, wanted);
    const long stride = stride_of(p);
    long refusals = 0;
    for (long k = 1, trigger = 0, reached = 0; reached >= trigger; k += stride) {
        rig r = {.cache_directory = p.has_cache ? "cache" : NULL};
        (void)snprintf(r.label, sizeof r.label, "fault %ld in bk_context_create", k);
        trigger = *trigger_of(&r, p.kind) = *counter_of(&r, p.kind) + k;
        const bk_status status = rig_try_context(&r, p.backend);
        reached = *counter_of(&r, p.kind);
        *trigger_of(&r, p.kind) = 0;
        if (status == BK_OK) {
            refusals += backend_of(r.session.context) == BK_BACKEND_CPU;
            expect_run(&r, library_calls, wanted[0]);
        } else {
            refusals++;
            expect_error(&r, status, p.kind);
            REQUIRE(!r.session.context && (p.backend != BK_BACKEND_AUTO || p.kind == ALLOCATION),
                    "%s: %s", r.label, r.session.error.message);
        }
        rig_close(&r);
    }
    cr_expect_gt(refusals, 0);
}

Test(each_fault, in_opening_a_context) {
    for (fault kind = ALLOCATION; kind <= LOST_DEVICE; kind++) {
        try_faults_in_opening((plan){BK_BACKEND_OPENCL, kind, 1, false});
        try_faults_in_opening((plan){BK_BACKEND_AUTO, kind, 1, true});
    }
}
