// Calls on one scene share its trees, buffers and lists, and none may spoil them for the next.
#include "rig.h"
#include "tests/support/contexts.h"

LIBRARY_SUITE(interleaving);

/// The calls whose results must not depend on what the scene did before.
static const char *const names[] = {"bk_detect",         "bk_detect of the earliest",
                                    "bk_resolve",        "bk_resolve by the fail-safe",
                                    "bk_closest_points", "bk_cast_rays",
                                    "bk_proximity",      "bk_object_distances",
                                    "bk_field_create",   "bk_intersect",
                                    "bk_untangle",       "bk_dent",
                                    "bk_dent in vain",   "bk_detect_rigid",
                                    "bk_barrier",        "bk_repair_frame"};

static void expect_digest(rig *r, const char *name, uint64_t wanted) {
    REQUIRE(session_run(&r->session, library_call_named(name)) == BK_OK, "%s, %s: %s", r->label,
            name, r->session.error.message);
    cr_expect_eq(r->session.digest, wanted, "%s: %s differs", r->label, name);
}

static void run_each_call_around_each_other(bk_backend backend) {
    uint64_t wanted[LENGTH(names)][2];
    for (size_t k = 0; k < LENGTH(names); k++)
        rig_reference(library_call_named(names[k]), wanted[k]);
    for (size_t outer = 0; outer < LENGTH(names); outer++)
        for (size_t inner = 0; inner < LENGTH(names); inner++) {
            if (inner == outer) continue;
            rig r;
            rig_open(&r, backend, library_calls);
            r.session.starts_cold = true;
            (void)snprintf(r.label, sizeof r.label, "%s around %s", names[outer], names[inner]);
            expect_digest(&r, names[outer], wanted[outer][0]);
            expect_digest(&r, names[inner], wanted[inner][0]);
            expect_digest(&r, names[outer], wanted[outer][0]);
            rig_close(&r);
        }
}

Test(interleaving, calls_give_what_they_give_on_a_fresh_scene_on_the_cpu_path) {
    run_each_call_around_each_other(BK_BACKEND_CPU);
}

Test(interleaving, calls_give_what_they_give_on_a_fresh_scene_on_a_device) {
    run_each_call_around_each_other(BK_BACKEND_OPENCL);
}
