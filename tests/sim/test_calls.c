// The public calls, and checkpoints.
#include "host/sim/simulation.h"
#include "scenes.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

#define PINNED "{'objects':[{" SMALL_SHEET ",'pin':0}]}"

SIM_SUITE(sim_calls);

Test(sim_calls, null_and_unset_arguments_are_errors) {
    bk_sim *sim = NULL;
    bk_error error;
    bk_context *context = open_backend(BK_BACKEND_CPU);
    expect_refusal(bk_sim_create_from_text(NULL, "{}", NULL, &sim, &error), &error,
                   "context is NULL");
    expect_refusal(bk_sim_create_from_file(context, NULL, NULL, &sim, &error), &error, "is NULL");
    expect_refusal(bk_sim_create_from_text(context, "{}", &(bk_sim_options){0}, &sim, &error),
                   &error, "options.size is 0; start from the _INIT macro");
    cr_expect_eq(bk_sim_create_from_text(context, "{}", NULL, &sim, NULL), BK_ERROR_INPUT);
    expect_refusal(bk_sim_create_from_text(context, NULL, NULL, &sim, &error), &error, "is NULL");
    expect_refusal(bk_sim_create_from_text(context, "{}", NULL, NULL, &error), &error,
                   "sim is NULL");
    expect_refusal(bk_sim_create_from_file(context, "a", NULL, NULL, &error), &error,
                   "sim is NULL");
    expect_refusal(try_sim(PINNED, (bk_sim_options){.mesh_count = 1}, &sim, &error), &error,
                   "meshes[0]");
    const bk_sim_mesh hollow[] = {
        {.name = "a", .positions = bk_doubles(NULL, 3, 0)},
        {.name = "a",
         .positions = bk_doubles((double[9]){0}, 3, 0),
         .triangles = bk_indices(NULL, 1)},
        {.name = "a", .positions = bk_doubles((double[9]){0}, 3, 0), .edge_count = 1}};
    for (size_t i = 0; i < LENGTH(hollow); i++)
        cr_expect_eq(try_sim("{'objects':[{'kind':'obstacle','mesh':'a'}]}",
                             (bk_sim_options){.meshes = hollow + i, .mesh_count = 1}, &sim, NULL),
                     BK_ERROR_INPUT);

    const void *bytes = NULL;
    size_t size = 0;
    sim = open_sim(PINNED);
    expect_refusal(bk_sim_advance(NULL, &error), &error, "sim is NULL");
    expect_refusal(bk_sim_drag(NULL, 0, NULL, &error), &error, "sim is NULL");
    expect_refusal(bk_sim_save(NULL, &bytes, &size, &error), &error, "sim is NULL");
    expect_refusal(bk_sim_save(sim, NULL, &size, &error), &error, "bytes is NULL");
    expect_refusal(bk_sim_save(sim, &bytes, NULL, &error), &error, "size is NULL");
    expect_refusal(bk_sim_restore(NULL, "", 0, &error), &error, "sim is NULL");
    expect_refusal(bk_sim_restore(sim, NULL, 8, &error), &error, "bytes is NULL");
    cr_expect(bk_sim_edges(sim, NULL) == bk_sim_edges(sim, &size));
}

Test(sim_calls, null_is_an_empty_simulation) {
    size_t edges = 1;
    cr_expect(!bk_sim_edges(NULL, &edges) && !bk_sim_edges(NULL, NULL) && edges == 0);
    cr_expect_eq(bk_sim_positions(NULL).count + bk_sim_velocities(NULL).count +
                     bk_sim_triangles(NULL).count + bk_sim_count(NULL, BK_SIM_COUNT_PINCHED),
                 0);
    cr_expect(!bk_sim_forces(NULL) && !bk_sim_torques(NULL) && !bk_sim_pinched(NULL) &&
              !bk_sim_tangled(NULL) && !bk_sim_prescribed(NULL) && !bk_sim_object_at(NULL, 0));
    cr_expect(bk_sim_seconds(NULL, BK_SIM_SECONDS_FRAME) == 0);
    cr_expect(!bk_sim_example_text(NULL) && !bk_sim_example_name(SIZE_MAX));
    bk_sim_destroy(NULL);
}

Test(sim_calls, the_callers_rounding_changes_nothing) {
    static const char scene[] =
        "{'objects':[{'kind':'cloth','shape':{'type':'sphere','grid':[5,4]},'scale':0.3}]}";
    bk_sim *usual = open_sim(scene);
    advance(usual, 1);
    fesetround(FE_UPWARD);
    bk_sim *sim = open_sim(scene);
    advance(sim, 1);
    cr_expect_eq(fegetround(), FE_UPWARD);
    cr_expect_eq(sim->fingerprint, usual->fingerprint);
    cr_expect(same_state(sim, usual));
}

Test(sim_calls, frames_and_time_are_counted) {
    bk_sim *sim =
        open_sim("{'frames':1,'frame_rate':50,'substeps':3,'objects':[{" SMALL_SHEET "}]}");
    advance(sim, 2);
    cr_expect_eq(bk_sim_count(sim, BK_SIM_COUNT_FRAME), 2);
    cr_expect_eq(bk_sim_count(sim, BK_SIM_COUNT_FRAMES), 1);
    cr_expect_eq(bk_sim_count(sim, BK_SIM_COUNT_STEPS), 3);
    cr_expect_eq(bk_sim_seconds(sim, BK_SIM_SECONDS_TIME), 0.04);
}

Test(sim_calls, a_dragged_vertex_follows_until_it_is_let_go) {
    bk_sim *sim = open_sim(PINNED);
    const double target[3] = {0, 0.8, 0};
    bk_error error;
    expect_refusal(bk_sim_drag(sim, 0, target, &error), &error, "is prescribed");
    expect_refusal(bk_sim_drag(sim, 9, target, &error), &error, "out of range");
    expect_refusal(bk_sim_drag(sim, 8, (double[]){0, NAN, 0}, &error), &error, "y is");
    cr_assert_eq(bk_sim_drag(sim, 8, target, &error), BK_OK);
    advance(sim, 20);
    cr_expect_float_eq(place(sim, 8)[1], 0.8, 0.05);
    cr_assert_eq(bk_sim_drag(sim, 8, NULL, &error), BK_OK);
    advance(sim, 15);
    cr_expect_lt(place(sim, 8)[1], 0.2);
}

Test(sim_calls, the_fingerprint_ignores_only_spelling_and_the_number_of_frames) {
    const uint64_t plain = open_sim(PINNED)->fingerprint;
    cr_expect_eq(
        plain,
        open_sim("{'frames':5,'gravity':[-0.0,-9.81,0],'objects':[{'pin':['first']," SMALL_SHEET
                 "}]}")
            ->fingerprint);
    cr_expect_neq(plain, open_object(SMALL_SHEET ",'pin':1")->fingerprint);
    cr_expect_neq(plain, open_object(SMALL_SHEET ",'pin':0,'friction':0")->fingerprint);
    cr_expect_neq(plain, open_object(SMALL_SHEET ",'pin':0,'motion':{'spin':1}")->fingerprint);
}

Test(sim_calls, a_damaged_checkpoint_changes_nothing) {
    bk_sim *saved = open_sim(PINNED), *sim = open_sim(PINNED);
    advance(saved, 2);
    const void *bytes = NULL;
    size_t size = 0;
    bk_error error;
    cr_assert_eq(bk_sim_save(saved, &bytes, &size, &error), BK_OK);
    unsigned char copy[4096];
    cr_assert_leq(size, sizeof copy);
    for (size_t at = 0; at < size; at++) {
        memcpy(copy, bytes, size);
        copy[at] ^= 0x10;
        cr_assert_eq(bk_sim_restore(sim, copy, size, &error), BK_ERROR_INPUT);
        cr_assert_eq(bk_sim_restore(sim, bytes, at, NULL), BK_ERROR_INPUT);
    }
    expect_contains(error.message, "damaged");
    expect_refusal(bk_sim_restore(sim, bytes, size - 1, &error), &error, "cut short");
    copy[8] = 2;
    expect_refusal(bk_sim_restore(sim, copy, size, &error), &error, "of format 2");
    expect_refusal(bk_sim_restore(open_object(SMALL_SHEET), bytes, size, &error), &error,
                   "another scene");
    cr_expect(same_state(sim, open_sim(PINNED)));
}
