// The responses of the thesis, and the scenes of cables and tissue.
#include "host/sim/model/turn.h"
#include "host/sim/scene/geometry.h"
#include "scenes.h"
#include "tracking.h"

#include <math.h>
#include <stdio.h>

static const char *const *const responses = all_responses + 1;
enum { IMPLICIT_METHODS = 2, THESIS_METHODS = 3 };

// A sheet lands on a floor, and a rod with a strain limit on the sheet.
static const char layers[] =
    "{'objects':[{" SOFT_CLOTH ",'shape':{'type':'sheet','size':0.4,'grid':[4,4]},'thickness':0.01,"
    "'translate':[0,0.03,0]},"
    "{'kind':'rod','shape':{'type':'polyline','points':[[-0.15,0.07,0.02],[0.15,0.09,0.05]],'grid':"
    "6},"
    "'radius':0.01,'strain_limit':0.05},"
    "{'kind':'obstacle','shape':{'type':'plane','size':3},'thickness':0.01}]}";

SIM_SUITE(methods);

static bk_sim *open_under(const char *scene, const char *response) {
    return open_sim_with(scene, (bk_sim_options){.response = response});
}

Test(methods, layers_come_to_rest_a_thickness_apart) {
    for (int i = 0; i < THESIS_METHODS; i++) {
        bk_sim *sim = open_under(layers, responses[i]);
        advance(sim, 25);
        const double *velocities = bk_sim_velocities(sim).data;
        for (size_t v = 0; v < 22; v++) {
            const double height = v < 16 ? 0.01 : 0.025, y = place(sim, v)[1];
            cr_expect(y > 0.75 * height && y < 1.1 * height, "%s: vertex %zu at %g", responses[i],
                      v, y);
            cr_expect_lt(fabs(velocities[3 * v + 1]), 0.01, "%s: vertex %zu", responses[i], v);
        }
    }
}

Test(methods, a_bullet_does_not_pass) {
    for (int i = 0; i < THESIS_METHODS; i++) {
        bk_sim *sim =
            open_under("{'objects':[{" SMALL_SHEET ",'translate':[0,1,0],'velocity':[0,-300,0]},"
                       "{'kind':'obstacle','shape':{'type':'plane','size':40}}]}",
                       responses[i]);
        advance(sim, 2);
        for (size_t v = 0; v < 9; v++) cr_expect_gt(place(sim, v)[1], 0, "%s", responses[i]);
    }
}

Test(methods, friction_holds_below_its_angle_and_slides_above_it) {
    for (int i = 0; i < THESIS_METHODS; i++)
        for (int tenths = 2; tenths <= 5; tenths += 3) {
            char scene[400];
            snprintf(
                scene, sizeof scene,
                "{'gravity':[%d,-10,0],'objects':[{" SMALL_SHEET ",'translate':[0,0.01,0],"
                "'thickness':0.01,'friction':0.3,'drag':0},{'kind':'obstacle','thickness':0.01,"
                "'friction':0.3,'shape':{'type':'plane','size':40}}]}",
                tenths);
            bk_sim *sim = open_under(scene, responses[i]);
            advance(sim, 15);
            const double speed = ((const double *)bk_sim_velocities(sim).data)[12];
            cr_expect_float_eq(speed, tenths > 3 ? 1 : 0, tenths > 3 ? 0.1 : 0.005, "%s: %g",
                               responses[i], speed);
        }
}

Test(methods, a_restored_run_goes_on_to_the_same_bytes) {
    for (size_t i = 0; i < LENGTH(all_responses); i++) {
        bk_sim *whole = open_under(layers, all_responses[i]),
               *resumed = open_under(layers, all_responses[i]);
        advance(whole, 4);
        const void *bytes = NULL;
        size_t size = 0;
        cr_assert_eq(bk_sim_save(whole, &bytes, &size, NULL), BK_OK);
        advance(whole, 3);
        // First in a new simulation, and then back in time.
        for (int pass = 0; pass < 2; pass++) {
            cr_assert_eq(bk_sim_restore(resumed, bytes, size, NULL), BK_OK);
            advance(resumed, 3);
            cr_expect(same_state(whole, resumed), "%s", all_responses[i]);
        }
    }
}

Test(methods, opencl_gives_the_same_bytes) {
    bk_sim *on_cpu[THESIS_METHODS];
    for (int i = 0; i < THESIS_METHODS; i++)
        advance(on_cpu[i] = open_under(layers, responses[i]), 4);
    use_context(open_backend(BK_BACKEND_OPENCL));
    for (int i = 0; i < THESIS_METHODS; i++) {
        bk_sim *sim = open_under(layers, responses[i]);
        advance(sim, 4);
        cr_expect(same_state(sim, on_cpu[i]), "%s", responses[i]);
    }
}

Test(methods, a_limit_of_ten_percent_holds_the_cable) {
    enum { EDGES = 79 };
    for (int i = 0; i < THESIS_METHODS; i++) {
        bk_sim *sim = open_under(bk_sim_example_text("cable-cylinders"), responses[i]);
        double lengths[EDGES], most = 0;
        for (int frame = 0; frame < 30; frame++, advance(sim, 1))
            for (int e = 0; e < EDGES; e++) {
                const double length = bk_geometry_distance(place(sim, e), place(sim, e + 1));
                if (frame == 0) lengths[e] = length;
                most = fmax(most, length / lengths[e] - 1);
            }
        cr_expect(most > 0.095 && most <= 0.105, "%s: %g", responses[i], most);
    }
}

/// How fast the pulley's heavy end sinks after a second, at this multiple of the capstan's ratio.
static double sinking_speed(const char *response, double multiple) {
    json_t *scene = json_loads(bk_sim_example_text("pulley"), 0, NULL);
    const json_t *masses =
        json_object_get(json_array_get(json_object_get(scene, "objects"), 0), "masses");
    // The ends hang 1.3 and 0.3 m of a cable of 0.1 kg/m, and the lighter one carries 1 kg.
    const double mass = multiple * exp(0.3 * BK_SIM_PI) * 1.13 - 0.03;
    json_object_set_new(json_array_get(masses, 1), "mass", json_real(mass));
    json_object_del(scene, "comment");
    char text[4096] = "";
    json_dumpb(scene, text, sizeof text - 1, 0);
    json_decref(scene);
    bk_sim *sim = open_under(text, response);
    advance(sim, 20);
    const double before = place(sim, 99)[1];
    advance(sim, 10);
    return 3 * (before - place(sim, 99)[1]);
}

Test(methods, the_capstan_equation_holds_within_ten_percent) {
    if (UNDER_SANITIZER) cr_skip_test("it is slow there, and other tests run the same code");
    for (int i = 0; i < IMPLICIT_METHODS; i++) {
        cr_expect_lt(fabs(sinking_speed(responses[i], 0.9)), 0.005, "%s", responses[i]);
        cr_expect_gt(sinking_speed(responses[i], 1.1), 0.05, "%s", responses[i]);
    }
}

Test(methods, tracking_finds_nearly_all_contacts_of_the_intestine) {
    bk_sim *sim = open_sim(bk_sim_example_text("intestine"));
    cr_expect_str_empty(sim_warnings());
    tracking_tally tally = {0};
    advance(sim, 7);
    cr_assert_eq(tally_tracking(sim, &tally, NULL), BK_OK);
    cr_expect_gt(tally.rod_contacts, 20);
    cr_expect_leq(tally.rod_missed, tally.rod_contacts / 10);
}

Test(methods, the_seed_decides_the_samples_and_the_threads_do_not) {
    bk_sim *one = open_under(layers, "segments");
    char reseeded[sizeof layers + 16];
    snprintf(reseeded, sizeof reseeded, "{'seed':1,%s", layers + 1);
    use_context(open_context((bk_context_options){.backend = BK_BACKEND_CPU, .threads = 3}));
    bk_sim *three = open_under(layers, "segments"), *other = open_under(reseeded, "segments");
    advance(one, 6);
    advance(three, 6);
    advance(other, 6);
    cr_expect(same_state(one, three));
    cr_expect_not(same_state(one, other));
}
