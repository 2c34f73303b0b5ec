#include "simulation.h"

#include "support.h"

enum { FRAMES_UNTIL_CONTACT = 4 };

static const char scene[] =
    "{\"objects\": [{\"kind\": \"cloth\", \"shape\": {\"type\": \"sheet\", \"size\": [1, 1]}, "
    "\"translate\": [0, 0.02, 0]}, {\"kind\": \"obstacle\", \"shape\": {\"type\": \"sheet\", "
    "\"size\": [2, 2]}}], \"resolution\": 3}";

/// A damaged state can crush the cloth, and then a whole frame takes minutes under the sanitizers.
static int cancel_long_steps(void *user, bk_stage stage, uint32_t round) {
    (void)user, (void)stage;
    return round > 3;
}

bk_sim *small_simulation(void) {
    static bk_context *context;
    static bk_sim *sim;
    if (sim) return sim;
    bk_context_options options = BK_CONTEXT_OPTIONS_INIT;
    options.backend = BK_BACKEND_CPU;
    options.threads = 1;
    options.progress = cancel_long_steps;
    bk_error error = {0};
    require(!bk_context_create(&options, &context, &error), error.message);
    require(!bk_sim_create_from_text(context, scene, NULL, &sim, &error), error.message);
    for (int frame = 0; frame < FRAMES_UNTIL_CONTACT; frame++)
        require(!bk_sim_advance(sim, &error), error.message);
    require(bk_sim_count(sim, BK_SIM_COUNT_CONTACTS) > 0, "contacts in the checkpoint");
    return sim;
}
