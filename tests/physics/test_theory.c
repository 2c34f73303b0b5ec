// Motion and equilibrium without contact, against the textbook's answers.
#include "measure.h"

SIM_SUITE(theory);

#define ROD "'kind':'rod','shape':{'type':'polyline','grid':%d,'points':"

Test(theory, a_sheet_falls_freely_and_stays_flat) {
    bk_sim *sim =
        open_sim("{'objects':[{'kind':'cloth','drag':0,'shape':{'type':'sheet','grid':[34,34]}}]}");
    advance(sim, 6);
    // Implicit Euler is ahead of g t^2 / 2 by g t h / 2.
    const double t = 0.2, h = 1. / 120, fall = GRAVITY * t * (t + h) / 2;
    cr_expect_float_eq(mean_place(sim, 0, 1), -fall, 1e-9);
    cr_expect_float_eq(lowest(sim), -fall, 1e-9);
}

Test(theory, the_default_air_hardly_slows_a_fall) {
    bk_sim *sim = open_sim("{'objects':[{" SMALL_SHEET "}]}");
    advance(sim, 30);
    cr_expect_float_eq(-lowest(sim) / (GRAVITY / 2), 1, 0.01);
}

Test(theory, default_cloth_that_hangs_from_two_corners_hardly_stretches) {
    const char *json = "{'gravity':[0,0,9.81],'resolution':15,'objects':[{'kind':'cloth',"
                       "'shape':{'type':'sheet'},'pin':[0,14]}]}";
    bk_sim *sim = open_sim(json);
    advance(sim, 10);
    cr_expect_lt(most_strain(sim, open_sim(json)), 0.02);
}

Test(theory, the_air_gives_cloth_its_terminal_speed) {
    bk_sim *sim = open_sim("{'objects':[{" SMALL_SHEET ",'drag':10}]}");
    advance(sim, 30);
    cr_expect_float_eq(top_speed(sim), GRAVITY / 10, 1e-3);
}

Test(theory, a_chain_hangs_in_a_catenary) {
    bk_sim *sim = open_scene_of("{'objects':[{" ROD "[[-0.4,0,0],[0,-0.3,0],[0.4,0,0]]},"
                                "'bending':0,'stretch':1e6,'drag':6,'pin':['first','last']}]}",
                                41);
    advance(sim, 90);
    // y = a cosh(x / a) has the length 2 a sinh(0.4 / a), which is 1.
    double a = 0.3;
    for (int k = 0; k < 200; k++) a = 0.4 / asinh(0.5 / a);
    double worst = 0;
    for (size_t v = 0; v < 41; v++)
        worst =
            fmax(worst, fabs(place(sim, v)[1] - a * (cosh(place(sim, v)[0] / a) - cosh(0.4 / a))));
    cr_expect_lt(worst, 3e-4);
}

/// w L^4 / 8 EI. The clamp holds a whole edge, and so acts from that edge's middle.
static double cantilever_sag(double weight, double stiffness, double edge) {
    return weight * pow(1 - edge / 2, 4) / (8 * stiffness);
}

Test(theory, a_rod_sags_like_a_cantilever_at_any_resolution) {
    for (int edges = 20; edges <= 80; edges *= 4) {
        bk_sim *sim = open_scene_of("{'objects':[{" ROD "[[0,0,0],[1,0,0]]},"
                                    "'bending':4,'stretch':1e6,'drag':20,'pin':[0,1]}]}",
                                    edges + 1);
        advance(sim, 30);
        const double ratio = -lowest(sim) / cantilever_sag(0.1 * GRAVITY, 4, 1. / edges);
        cr_expect_float_eq(ratio, 1, 0.02, "%d edges: %g", edges, ratio);
    }
}

Test(theory, a_strip_sags_like_a_cantilever_at_any_resolution) {
    for (int cells = 16; cells <= 32; cells *= 2) {
        bk_sim *sim = open_scene_of("{'substeps':1,'objects':[{'kind':'cloth','shape':{'type':'"
                                    "sheet','size':[1,0.125],'grid':[%d,%d]},"
                                    "'bending':8,'stretch':1e5,'shear':1e4,'drag':20,'pin':{'box':["
                                    "[-1,-1,-1],[%g,1,1]]}}]}",
                                    cells + 1, cells / 8 + 1, -0.5 + 1.5 / cells);
        advance(sim, 30);
        const double ratio = -lowest(sim) / cantilever_sag(0.2 * GRAVITY, 8, 1. / cells);
        cr_expect_float_eq(ratio, 1, 0.03, "%d cells: %g", cells, ratio);
        cr_expect_float_eq(place(sim, cells)[1], place(sim, (cells + 1) * (cells / 8 + 1) - 1)[1],
                           1e-4, "it does not twist");
    }
}

Test(theory, hanging_cloth_stretches_by_its_modulus_at_any_resolution) {
    for (int vertices = 5; vertices <= 15; vertices += 10) {
        bk_sim *sim = open_scene_of("{'gravity':[0,0,9.81],'objects':[{'kind':'cloth','shape':{'"
                                    "type':'sheet','grid':[%d,%d]},"
                                    "'stretch':100,'damping':0.05,'pin':'back'}]}",
                                    vertices, vertices);
        advance(sim, 20);
        const double growth = place(sim, vertices * vertices - 1 - vertices / 2)[2] - 0.5;
        cr_expect_float_eq(growth / (0.2 * GRAVITY / (2 * 100)), 1, 0.05, "%d: %g", vertices,
                           growth);
    }
}

static void expect_strain_limit(const char *json, size_t frames) {
    const bk_sim *rest = open_sim(json);
    bk_sim *sim = open_sim(json);
    double most = 0;
    while (frames--) {
        advance(sim, 1);
        most = fmax(most, most_strain(sim, rest));
    }
    cr_expect(most > 0.1 && most <= 0.105, "%g", most);
}

Test(theory, a_cable_keeps_its_strain_limit_under_a_falling_weight) {
    expect_strain_limit(
        "{'objects':[{'kind':'rod','shape':{'type':'polyline','grid':40,'points':[[0,0,0],[1,0,0]]}"
        ","
        "'stretch':20,'strain_limit':0.1,'pin':0,'masses':[{'vertices':'last','mass':5}]}]}",
        45);
}

Test(theory, cloth_keeps_its_strain_limit) {
    expect_strain_limit("{'objects':[{'kind':'cloth','shape':{'type':'sheet','grid':[10,10]},"
                        "'stretch':20,'shear':2,'strain_limit':0.1,'pin':[0,9]}]}",
                        24);
}

Test(theory, a_held_vertex_follows_the_hand) {
    bk_sim *sim = open_sim("{'objects':[{" SMALL_SHEET "}]}");
    const double target[3] = {0, 1, 0};
    cr_assert_eq(bk_sim_drag(sim, 0, target, NULL), BK_OK);
    advance(sim, 45);
    cr_expect_lt(distance_between(place(sim, 0), target), 0.03);
}
