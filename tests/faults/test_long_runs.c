// A scene's memory stops growing, however many steps it takes.
#include "rig.h"
#include "tests/support/samples.h"
#include "tests/support/steps.h"

LIBRARY_SUITE(long_runs);

enum { STEPS = UNDER_SANITIZER ? 2000 : 10000, PERIOD = 200 };

typedef struct {
    size_t bytes;
    long blocks, handles;
} holdings;

static holdings holdings_of(const rig *r) {
    return (holdings){r->bytes, r->blocks, mock_gpu.handles};
}

static void expect_no_growth(const rig *r, holdings before, const char *what) {
    const holdings now = holdings_of(r);
    cr_expect(now.bytes <= before.bytes && now.blocks <= before.blocks &&
                  now.handles <= before.handles,
              "%s: from %zu to %zu bytes, and from %ld to %ld handles", what, before.bytes,
              now.bytes, before.handles, now.handles);
}

/// The sheets are shaken otherwise in each step of a period, with a warm start throughout.
static void resolve_for_long(bk_backend backend) {
    rig r = {0};
    cr_assert_eq(rig_try_context(&r, backend), BK_OK);
    const test_mesh *calm = sample_with_every_feature(1, BK_SOLVER_JACOBI), *steps[PERIOD];
    random_stream random = random_open(5, 0);
    for (int k = 0; k < PERIOD; k++) {
        test_mesh *shaken = mesh_copy(calm);
        mesh_shake(shaken, &random, 0.1);
        steps[k] = shaken;
    }
    bk_scene *scene = open_scene(r.session.context, calm);
    holdings settled = {0};
    size_t moved = 0;
    for (int step = 0; step < STEPS; step++) {
        if (step == 3 * PERIOD) settled = holdings_of(&r);
        const outcome resolved = try_resolve(scene, steps[step % PERIOD], 0, &r.session.error);
        REQUIRE(resolved.status <= BK_PINCHED, "%s", r.session.error.message);
        moved += resolved.counts[BK_COUNT_MOVED] > 0;
    }
    cr_expect_eq(moved, STEPS);
    expect_no_growth(&r, settled, "bk_resolve");
    close_scene(scene);
    rig_close(&r);
}

Test(long_runs, ten_thousand_steps_on_the_cpu_path) {
    resolve_for_long(BK_BACKEND_CPU);
}

Test(long_runs, ten_thousand_steps_on_a_device) {
    resolve_for_long(BK_BACKEND_AUTO);
}

Test(long_runs, no_call_grows_with_its_repeats) {
    for (const library_call *call = library_calls; call->name; call++) {
        rig r;
        rig_open(&r, BK_BACKEND_AUTO, call);
        holdings settled = {0};
        for (int repeat = 0; repeat < 40; repeat++) {
            if (repeat == 10) settled = holdings_of(&r);
            REQUIRE(session_run(&r.session, call) == BK_OK, "%s", r.session.error.message);
        }
        expect_no_growth(&r, settled, call->name);
        rig_close(&r);
    }
}
