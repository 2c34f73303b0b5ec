// Memory that runs out, and memory that must not grow.
#include "scenes.h"
#include "tests/support/allocations.h"
#include "tests/support/memory.h"
#include "tests/support/require.h"

#include <string.h>

SIM_SUITE(sim_faults);

/// Cloth under a press, and a rod on a field.
#define PRESS(depth) \
    "{'substeps':2,'objects':[" \
    "{" SMALL_SHEET ",'scale':0.2,'translate':[0.01,0.003,0.02],'strain_limit':0.1}," \
    "{'kind':'rod','shape':{'type':'polyline','points':[[2,0.01,0],[2.1,0.01,0.03]]}}," \
    "{'kind':'obstacle','shape':{'type':'box'},'translate':[2,-0.5,0]," \
    "'contacts':'hull','tolerance':0.5}," \
    "{'kind':'obstacle','shape':{'type':'plane'}}," \
    "{'kind':'obstacle','shape':{'type':'box','size':0.5},'translate':[0,0.26,0]," \
    "'motion':{'keys':[{'time':0.06,'translate':[0,-" depth ",0]}]}}]}"

enum { FRAMES = 3, RESPONSES = UNDER_SANITIZER ? 1 : LENGTH(all_responses) };

typedef struct checkpoint {
    const void *bytes;
    size_t size, pinched;
} checkpoint;

typedef struct trial {
    bk_context *context;
    const char *text, *response;
    checkpoint sound[FRAMES + 1]; ///< Of a run without faults.
} trial;

static void ignore(void *user, bk_log_level level, const char *message) {
    (void)user, (void)level, (void)message;
}

static bk_status create(const trial *t, bk_sim **sim, bk_error *error) {
    const bk_sim_options options = {.size = sizeof options, .response = t->response, .log = ignore};
    return bk_sim_create_from_text(t->context, t->text, &options, sim, error);
}

static checkpoint saved(bk_sim *sim) {
    checkpoint now = {.pinched = bk_sim_count(sim, BK_SIM_COUNT_PINCHED)};
    REQUIRE(bk_sim_save(sim, &now.bytes, &now.size, NULL) == BK_OK, "cannot save");
    return now;
}

static trial prepare(const char *response) {
    const bool dents = response == all_responses[0]; // The others take long over a pinch.
    trial t = {open_context((bk_context_options){.backend = BK_BACKEND_CPU, .threads = 1}),
               as_json(dents ? PRESS("0.011") : PRESS("0.005")),
               response,
               {{0}}};
    bk_sim *sim = NULL;
    cr_assert_eq(create(&t, &sim, NULL), BK_OK);
    for (size_t frame = 0; frame <= FRAMES; frame++) {
        if (frame) cr_assert_leq(bk_sim_advance(sim, NULL), BK_PINCHED);
        t.sound[frame] = saved(sim);
        t.sound[frame].bytes = test_copy(t.sound[frame].bytes, t.sound[frame].size, 1);
    }
    bk_sim_destroy(sim);
    return t;
}

static bk_status create_and_destroy(void *subject, bk_error *error) {
    bk_sim *sim = NULL;
    const bk_status status = create(subject, &sim, error);
    REQUIRE((status == BK_OK) == (sim != NULL), "status %d", status);
    bk_sim_destroy(sim);
    return status;
}

Test(sim_faults, each_allocation_of_a_creation_may_fail) {
    for (size_t r = 0; r < RESPONSES; r++) {
        trial t = prepare(all_responses[r]);
        cr_expect_gt(fail_each_allocation(create_and_destroy, &t), 100);
    }
}

static void require_frame(const trial *t, bk_sim *sim, size_t frame) {
    const checkpoint now = saved(sim), *sound = &t->sound[frame];
    REQUIRE(now.size == sound->size && now.pinched == sound->pinched &&
                memcmp(now.bytes, sound->bytes, now.size) == 0,
            "%s, frame %zu", t->response, frame);
}

/// Goes on to the last frame by way of a restore, unless `first` is 0, and saves each frame.
static bk_status run_on(const trial *t, bk_sim *sim, size_t first, size_t *frame, bk_error *error) {
    while (*frame < FRAMES) {
        const void *bytes = NULL;
        size_t size = 0;
        const bk_status status =
            *frame < first ? bk_sim_restore(sim, t->sound[first].bytes, t->sound[first].size, error)
                           : bk_sim_advance(sim, error);
        if (status > BK_PINCHED) return status;
        *frame = *frame < first ? first : *frame + 1;
        if (bk_sim_save(sim, &bytes, &size, error) != BK_OK) return error->status;
    }
    return BK_OK;
}

static bool survives(const trial *t, size_t first, size_t spared) {
    const size_t before = live_allocations();
    bk_sim *sim = NULL;
    bk_error error = {0};
    size_t frame = 0;
    REQUIRE(create(t, &sim, &error) == BK_OK, "%s", error.message);
    fail_allocation_after(spared);
    const bk_status status = run_on(t, sim, first, &frame, &error);
    const bool has_failed = stop_failing();
    REQUIRE(status == (has_failed ? BK_ERROR_MEMORY : BK_OK), "allocation %zu: %d", spared, status);
    require_frame(t, sim, frame);
    REQUIRE(run_on(t, sim, first, &frame, &error) == BK_OK, "%s", error.message);
    require_frame(t, sim, FRAMES);
    bk_sim_destroy(sim);
    REQUIRE(live_allocations() == before, "a leak after allocation %zu", spared);
    return has_failed;
}

Test(sim_faults, after_any_failed_allocation_it_is_where_it_was_and_goes_on_to_the_same_bytes) {
    for (size_t r = 0; r < RESPONSES; r++) {
        const trial t = prepare(all_responses[r]);
        if (r == 0) cr_assert_gt(t.sound[FRAMES - 1].pinched, 0);
        for (size_t first = 0; first < FRAMES; first += FRAMES - 1) {
            size_t spared = 0;
            while (survives(&t, first, spared)) spared++;
            cr_expect_gt(spared, 10);
        }
    }
}

Test(sim_faults, ten_thousand_steps_show_no_growth) {
    fail_allocation_after(0);
    stop_failing();
    for (size_t r = 0; r < RESPONSES; r++) {
        // A spinning pin drags the sheet over the floor for ever. A frame has four steps or more.
        bk_sim *sim =
            open_sim_with("{'objects':[{" SMALL_SHEET
                          ",'translate':[0,0.003,0],'pin':0,'motion':{'pivot':[0,0,0],'spin':120}},"
                          "{'kind':'obstacle','shape':{'type':'plane','size':9}}]}",
                          (bk_sim_options){.response = all_responses[r]});
        advance(sim, 200);
        const size_t settled = live_bytes();
        advance(sim, r == 0 && !UNDER_SANITIZER ? 2500 : 200);
        cr_expect_leq(live_bytes(), settled, "%s: from %zu to %zu", all_responses[r], settled,
                      live_bytes());
        cr_expect_gt(bk_sim_count(sim, BK_SIM_COUNT_CONTACTS), 0);
    }
}
