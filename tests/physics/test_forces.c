// The contact forces and torques on objects, against statics and the balance of momentum.
#include "measure.h"

SIM_SUITE(forces);

#define DENSITY 0.2
#define SHEET(size, grid) \
    "'kind':'cloth','drag':0,'shape':{'type':'sheet','size':" #size ",'grid':[" #grid "," #grid "]}"

static void expect_vector(const double *all, size_t object, const double *expected,
                          double tolerance, const char *what) {
    const double *own = all + 3 * object;
    cr_expect_leq(distance_between(own, expected), tolerance,
                  "%s, object %zu: (%g, %g, %g) and not (%g, %g, %g)", what, object, own[0], own[1],
                  own[2], expected[0], expected[1], expected[2]);
}

/// Gravity leans, so friction has its part. The floor's centre is the origin.
Test(forces, a_floor_bears_the_weight_of_a_stack_where_it_lies) {
    static const double none[3] = {0, 0, 0};
    for (size_t r = 0; r < LENGTH(all_responses); r++)
        for (int layers = 1; layers <= 3; layers += 2) {
            const char *name = all_responses[r];
            bk_sim *sim = open_scene_of(
                "{'response':'%s','gravity':[1,-10,0],'objects':[" FLOOR "},{" SHEET(
                    0.3,
                    4) ","
                       "'translate':[0.7,0.002,-0.4],'copies':{'count':%d,'offset':[0,0.002,0]}}]}",
                name, layers);
            expect_vector(bk_sim_forces(sim), 0, none, 0, name);
            advance(sim, 30);
            const double mass = DENSITY * 0.09, all = layers * mass, error = 0.01 * 10 * mass;
            for (int k = 1; k <= layers; k++) {
                expect_vector(bk_sim_forces(sim), k, (double[]){-mass, 10 * mass, 0}, error, name);
                expect_vector(bk_sim_torques(sim), k, none, 0.15 * error, name);
            }
            const double x = mean_place(sim, 1, 0), z = mean_place(sim, 1, 2);
            expect_vector(bk_sim_forces(sim), 0, (double[]){all, -10 * all, 0}, layers * error,
                          name);
            expect_vector(bk_sim_torques(sim), 0, (double[]){10 * all * z, all * z, -10 * all * x},
                          layers * error, name);
        }
}

Test(forces, a_field_bears_the_weight_of_cloth) {
    static const char *const sources[] = {"field", "hull"};
    for (size_t k = 0; k < LENGTH(sources); k++) {
        const double shift = 100.0 * (double)k, weight = DENSITY * 0.09 * GRAVITY;
        bk_sim *sim = open_scene_of(
            "{'objects':[{'kind':'obstacle','shape':{'type':'box','size':[1,0.2,1]},'contacts':'%s'"
            ","
            "'translate':[%g,-0.1,0]},{" SHEET(0.3, 6) ",'translate':[%g,0.003,0.1]}]}",
            sources[k], shift, shift + 0.2);
        advance(sim, 15);
        expect_vector(bk_sim_forces(sim), 1, (double[]){0, weight, 0}, 0.01 * weight, sources[k]);
        expect_vector(bk_sim_forces(sim), 0, (double[]){0, -weight, 0}, 0.01 * weight, sources[k]);
        expect_vector(bk_sim_torques(sim), 0, (double[]){0.1 * weight, 0, -0.2 * weight},
                      0.003 * weight, sources[k]);
    }
}

/// The pads close by a tenth of the gap that is due, or so far that they give way.
Test(forces, a_gripper_feels_what_it_holds) {
    static const double travels[] = {0.0012, 0.003};
    for (size_t k = 0; k < LENGTH(travels); k++) {
        bk_sim *sim = open_scene_of(
            "{'objects':[{" SHEET(
                0.08,
                9) ",'rotate':{'axis':[0,0,1],'degrees':90},'friction':1},"
                   "{'kind':'obstacle','shape':{'type':'box','size':[0.02,0.04,0.04]},'friction':1,"
                   "'translate':[-0.013,0.005,0],'motion':{'keys':[{'time':0.05,'translate':[%g,0,"
                   "0]}]}},"
                   "{'kind':'obstacle','shape':{'type':'box','size':[0.02,0.04,0.04]},'friction':1,"
                   "'translate':[0.013,0.005,0],'motion':{'keys':[{'time':0.05,'translate':[%g,0,0]"
                   "}]}}]}",
            travels[k], -travels[k]);
        for (int frame = 0; frame < 20; frame++)
            cr_assert_leq(bk_sim_advance(sim, NULL), BK_PINCHED);
        const double weight = DENSITY * 0.0064 * GRAVITY, *forces = bk_sim_forces(sim);
        cr_expect_float_eq((forces[4] + forces[7]) / weight, -1, 0.02, "case %zu: %g", k,
                           (forces[4] + forces[7]) / weight);
        cr_expect(forces[3] < -weight / 2 && forces[6] > weight / 2, "case %zu: grips with %g", k,
                  forces[6]);
        cr_expect_float_eq(forces[3] / forces[6], -1, 0.01, "case %zu", k);
    }
}

Test(forces, they_add_up_to_the_momentum_that_a_landing_takes) {
    for (size_t r = 0; r < LENGTH(all_responses); r++)
        for (int speed = 2; speed <= 20; speed *= 10) {
            bk_sim *sim = open_scene_of(
                "{'response':'%s','objects':[{" SHEET(
                    0.3, 5) ","
                            "'translate':[0.2,0.05,0.3],'velocity':[1,-%d,0]}," FLOOR "}]}",
                all_responses[r], speed);
            double impulse[3] = {0, 0, 0};
            for (int frame = 0; frame < 30; frame++) {
                advance(sim, 1);
                for (int c = 0; c < 3; c++) impulse[c] += bk_sim_forces(sim)[c] / 30;
            }
            const double mass = DENSITY * 0.09;
            expect_vector(impulse, 0, (double[]){-mass, mass * (speed + GRAVITY), 0},
                          0.02 * mass * speed, all_responses[r]);
        }
}

Test(forces, a_restored_run_has_none_until_it_advances_and_then_the_same) {
    static const char scene[] =
        "{'objects':[{" SHEET(0.3, 4) ",'translate':[0,0.003,0]}," FLOOR "}]}";
    bk_sim *whole = open_sim(scene), *resumed = open_sim(scene);
    advance(whole, 3);
    advance(resumed, 2);
    const void *bytes;
    size_t size;
    cr_assert_eq(bk_sim_save(whole, &bytes, &size, NULL), BK_OK);
    cr_assert_eq(bk_sim_restore(resumed, bytes, size, NULL), BK_OK);
    cr_expect(bk_sim_forces(whole)[1] > 0 && bk_sim_forces(resumed)[1] == 0);
    advance(whole, 1);
    advance(resumed, 1);
    expect_vector(bk_sim_forces(resumed), 1, bk_sim_forces(whole) + 3, 0, "force");
    expect_vector(bk_sim_torques(resumed), 1, bk_sim_torques(whole) + 3, 0, "torque");
}
