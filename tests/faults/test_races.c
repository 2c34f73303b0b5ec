// For ThreadSanitizer. The pool gives a small launch to one thread, but here no two neighbouring
// items of any kernel share one, as on a GPU.
#include "rig.h"
#include "tests/support/samples.h"
#include "tests/support/steps.h"

LIBRARY_SUITE(races);

Test(races, the_items_of_each_call_may_run_side_by_side) {
    mock_gpu.uses_threads = true;
    for (const library_call *call = library_calls; call->name; call++) {
        uint64_t wanted[2];
        rig_reference(call, wanted);
        rig r;
        rig_open(&r, BK_BACKEND_OPENCL, call);
        cr_assert_eq(session_run(&r.session, call), BK_OK, "%s", r.session.error.message);
        cr_expect_eq(r.session.digest, wanted[0], "%s differs", call->name);
        rig_close(&r);
    }
}

Test(races, so_may_the_blocks_of_a_large_zone) {
    mock_gpu.uses_threads = true;
    bk_context *device = open_context(
        (bk_context_options){.backend = BK_BACKEND_OPENCL, .flags = BK_CONTEXT_NO_CACHE});
    for (bk_solver solver = BK_SOLVER_JACOBI; solver <= BK_SOLVER_CONJUGATE_GRADIENTS; solver++) {
        const test_mesh *mesh = sample_with_every_feature(8, solver);
        const outcome got = resolve(device, mesh, 2),
                      wanted = resolve(open_backend(BK_BACKEND_CPU), mesh, 2);
        expect_same_bytes(&got, &wanted, "with the items on two threads");
    }
}
