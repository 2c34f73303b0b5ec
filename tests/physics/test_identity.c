// The same bytes, however a scene is run.
#include "measure.h"

#include <fenv.h>

SIM_SUITE(identity);

enum { FRAMES = 4 };

/// The sheet has several chunks, and meets a rod and a spinning ball within these frames.
static bk_sim *run_on(bk_backend backend, uint32_t threads, size_t frames) {
    use_context(open_context((bk_context_options){.backend = backend, .threads = threads}));
    bk_sim *sim = open_sim("{'substeps':2,'objects':[{'kind':'cloth','shape':{'type':'sheet','grid'"
                           ":[34,34]},'translate':[0,0.21,0],'strain_limit':0.05},"
                           "{'kind':'rod','shape':{'type':'helix','radius':0.1,'height':0.1,'turns'"
                           ":2,'grid':24},'translate':[0,0.27,0]},"
                           "{'kind':'obstacle','shape':{'type':'sphere','radius':0.2,'grid':[12,7]}"
                           ",'motion':{'spin':90}}]}");
    advance(sim, frames);
    return sim;
}

Test(identity, on_any_number_of_threads) {
    const bk_sim *alone = run_on(BK_BACKEND_CPU, 1, FRAMES);
    cr_assert_gt(bk_sim_count(alone, BK_SIM_COUNT_CONTACTS), 0);
    cr_expect(same_state(alone, run_on(BK_BACKEND_CPU, 3, FRAMES)));
}

Test(identity, on_both_backends) {
    const bk_sim *device = run_on(BK_BACKEND_OPENCL, 0, FRAMES);
    cr_expect(same_state(device, run_on(BK_BACKEND_CPU, 1, FRAMES)));
}

Test(identity, after_a_checkpoint_and_under_other_rounding) {
    bk_sim *sim = run_on(BK_BACKEND_CPU, 1, FRAMES - 1), *resumed = run_on(BK_BACKEND_CPU, 1, 0);
    const void *bytes;
    size_t size;
    cr_assert_eq(bk_sim_save(sim, &bytes, &size, NULL), BK_OK);
    cr_assert_eq(bk_sim_restore(resumed, bytes, size, NULL), BK_OK);
    advance(sim, 1);
    fesetround(FE_UPWARD);
    advance(resumed, 1);
    cr_expect_eq(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
    cr_expect(same_state(sim, resumed));
}
