// Friction against Coulomb and Euler, and contact at rest.
#include "measure.h"

SIM_SUITE(contact);

/// How far a patch goes in half a second, on a slope whose tangent is 0.5.
static double slide_with(double friction) {
    bk_sim *sim =
        open_scene_of("{'gravity':[4,-8,0],'objects':[{'kind':'cloth','shape':{'type':'sheet','"
                      "size':[0.3,0.3],'grid':[5,5]},"
                      "'translate':[0,0.002,0],'drag':0,'friction':%g}," FLOOR ",'friction':%g}]}",
                      friction, friction);
    advance(sim, 15);
    const double from = mean_place(sim, 0, 0);
    advance(sim, 15);
    return mean_place(sim, 0, 0) - from;
}

Test(contact, friction_holds_five_percent_above_the_tangent) {
    cr_expect_lt(fabs(slide_with(0.525)), 1e-5);
}

Test(contact, a_patch_slides_as_coulomb_says_and_feels_no_edge_of_the_floor) {
    for (int tenths = 0; tenths <= 4; tenths += 2) {
        const double acceleration = slide_with(0.1 * tenths) / ((1 - 0.25) / 2);
        cr_expect_float_eq((4 - acceleration) / 8, 0.1 * tenths, 0.015, "friction 0.%d: %g", tenths,
                           acceleration);
    }
}

/// A cable over a pulley that cannot turn, with 1 kg at one end and `ratio` kg at vertex 60.
static bk_sim *open_pulley(double ratio, double friction) {
    return open_scene_of(
        "{'objects':[{'kind':'rod','rest':'straight','shape':{'type':'polyline','grid':61,'points':"
        "[[-0.206,-0.6,0],[-0.206,0,0],[-0.199,0.053,0],[-0.178,0.103,0],[-0.146,0.146,0],[-0.103,"
        "0.178,0],"
        "[-0.053,0.199,0],[0,0.206,0],[0.053,0.199,0],[0.103,0.178,0],[0.146,0.146,0],[0.178,0.103,"
        "0],"
        "[0.199,0.053,0],[0.206,0,0],[0.206,-0.6,0]]},'radius':0.003,'density':0.005,'stretch':1e5,"
        "'damping':0.02,'friction':%g,'masses':[{'vertices':'first','mass':1},{'vertices':'last','"
        "mass':%g}]},"
        "{'kind':'obstacle','shape':{'type':'cylinder','radius':0.2,'height':0.3,'grid':[64,2]},"
        "'rotate':{'axis':[1,0,0],'degrees':90},'friction':%g}]}",
        friction, ratio, friction);
}

Test(contact, a_pulley_holds_what_the_capstan_equation_says) {
    for (int tenths = 2; tenths <= 5; tenths += 3) {
        const double most = exp(0.1 * tenths * M_PI);
        bk_sim *sim = open_pulley(0.9 * most, 0.1 * tenths);
        advance(sim, 30);
        const double from = place(sim, 60)[1];
        advance(sim, 10);
        cr_expect_float_eq(place(sim, 60)[1], from, 1e-4, "friction 0.%d", tenths);
    }
}

Test(contact, a_slipping_cable_has_the_tensions_of_the_capstan_equation) {
    for (int tenths = 0; tenths <= 6; tenths += 2) {
        const double most = exp(0.1 * tenths * M_PI);
        bk_sim *sim = open_pulley(1.1 * most, 0.1 * tenths);
        double heights[3];
        for (int k = 0; k < 3; k++) {
            advance(sim, 6);
            heights[k] = place(sim, 60)[1];
        }
        const double fall = -(heights[2] - 2 * heights[1] + heights[0]) / (0.2 * 0.2);
        const double share = 1.1 * (GRAVITY - fall) / (GRAVITY + fall);
        cr_expect_float_eq(share, 1, 0.07, "friction 0.%d: %g", tenths, share);
    }
}

Test(contact, a_pile_comes_to_rest_with_its_layers_apart) {
    SKIP_UNDER_SANITIZER();
    enum { LAYERS = 12 };
    bk_sim *sim = open_scene_of(
        "{'substeps':2,'objects':[{'kind':'cloth','shape':{'type':'sheet','size':[0.3,0.2],'grid':["
        "5,4]},"
        "'translate':[0,0.02,0],'copies':{'count':%d,'offset':[0,0.02,0],'degrees':37}}," FLOOR
        "}]}",
        LAYERS);
    advance(sim, 45);
    const double rising = mean_place(sim, LAYERS - 1, 1);
    advance(sim, 15);
    const double top = mean_place(sim, LAYERS - 1, 1);
    cr_expect_lt(top_speed(sim), 1e-3);
    // The landing presses the pile thin, and each step gives back only a share of what it lacks.
    // That leaves some 3e-5 for the last quarter of the first two seconds. Then it is at rest.
    cr_expect_float_eq(top, rising, 5e-5);
    advance(sim, 15);
    cr_expect_float_eq(mean_place(sim, LAYERS - 1, 1), top, 2e-5);
    cr_expect_float_eq(top / (LAYERS * 0.002), 0.9, 0.2);
    cr_expect_eq(bk_sim_count(sim, BK_SIM_COUNT_ROUNDS), 2, "bk_resolve has nothing to do");
    cr_expect_eq(crossings_of(sim), 0);
}

Test(contact, a_start_on_the_floor_or_within_the_thickness_rises_without_a_jump) {
    for (int k = 0; k < 3; k++) {
        bk_sim *sim =
            open_scene_of("{'objects':[{" SMALL_SHEET ",'translate':[0.1,%g,0.2]}," FLOOR "}]}",
                          (double[]){0, 1e-7, 1e-3}[k]);
        for (int frame = 0; frame < 15; frame++) {
            advance(sim, 1);
            cr_assert(lowest(sim) > 0 && mean_place(sim, 0, 1) < 0.004, "%d: %g", k,
                      mean_place(sim, 0, 1));
        }
        cr_expect_geq(lowest(sim), 0.0015, "%d: %g", k, lowest(sim));
        cr_expect_lt(top_speed(sim), 1e-4);
    }
}

Test(contact, cloth_that_is_modelled_on_a_surface_comes_to_lie_on_it) {
    static const char *const supports[] = {
        FLOOR ",'rotate':{'axis':[1,0,0],'degrees':180}}",
        "{'kind':'obstacle','shape':{'type':'box','size':0.53},'translate':[0,-0.265,0]}",
        "{'kind':'cloth','shape':{'type':'sheet','grid':[4,4]},'scale':0.7}," FLOOR "}"};
    for (int k = 0; k < 3; k++) {
        bk_sim *sim = open_scene_of(
            "{'objects':[{'kind':'cloth','shape':{'type':'sheet','grid':[9,9]}},%s]}", supports[k]);
        cr_expect_eq(place(sim, 40)[1], 0);
        advance(sim, 6);
        cr_expect(place(sim, 40)[1] > 0 && place(sim, 40)[1] < 0.02, "%d", k);
        cr_expect_eq(crossings_of(sim) + bk_sim_count(sim, BK_SIM_COUNT_TANGLED), 0, "%d", k);
    }
}

Test(contact, the_thickness_of_cloth_is_its_gap_to_an_obstacle_without_one) {
    for (int k = 0; k < 2; k++) {
        const double thickness = k ? 0.02 : 1e-4;
        bk_sim *sim = open_scene_of("{'objects':[" FLOOR "},{" SMALL_SHEET
                                    ",'thickness':%g,'translate':[0.1,0.03,0.2]}]}",
                                    thickness);
        advance(sim, 15);
        cr_expect_float_eq(lowest(sim) / thickness, 0.85, 0.2, "%g", lowest(sim));
    }
}

Test(contact, a_collision_keeps_the_momentum) {
    bk_sim *sim = open_sim("{'gravity':[0,0,0],'objects':[{" SMALL_SHEET ",'drag':0},{" SMALL_SHEET
                           ",'drag':0,'translate':[0,0.1,0],'rotate':{'axis':[0,1,0],'degrees':90},"
                           "'velocity':[0,-2,0]}]}");
    advance(sim, 15);
    cr_expect_float_eq(mean_place(sim, 0, 1) + mean_place(sim, 1, 1), 0.1 - 1, 0.01);
    cr_expect_gt(mean_place(sim, 1, 1), mean_place(sim, 0, 1));
}

Test(contact, a_sheet_of_three_millimetres_lands_in_one_piece) {
    const char *json =
        "{'resolution':10,'objects':[{'kind':'cloth','shape':{'type':'sheet'},'scale':0.003,"
        "'translate':[0,0.00105,0],'thickness':6e-6},"
        "{'kind':'obstacle','shape':{'type':'sphere','radius':0.0009,'grid':[12,7]}}]}";
    const bk_sim *rest = open_sim(json);
    bk_sim *sim = open_sim(json);
    for (int frame = 0; frame < 2; frame++) {
        advance(sim, 1);
        cr_expect_lt(most_strain(sim, rest), 0.05);
    }
}

Test(contact, cloth_drapes_at_any_scale) {
    SKIP_UNDER_SANITIZER();
    for (int k = 0; k < 3; k++) {
        const double scale = (double[]){0.2, 1, 8}[k];
        bk_sim *sim = open_scene_of(
            "{'resolution':12,'objects':[{'kind':'cloth','shape':{'type':'sheet'},'scale':%g,'"
            "translate':[0,%g,0]},"
            "{'kind':'obstacle','shape':{'type':'sphere','radius':0.2,'grid':[12,7]},'scale':%g}]}",
            scale, 0.25 * scale, scale);
        for (int frame = 0; frame < 20 * sqrt(scale); frame++) advance(sim, 1);
        cr_expect_eq(crossings_of(sim), 0);
        cr_expect(lowest(sim) < -0.1 * scale && lowest(sim) > -0.6 * scale, "%g: %g", scale,
                  lowest(sim));
    }
}
