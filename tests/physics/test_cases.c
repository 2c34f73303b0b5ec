// Scenes that were once simulated wrongly, each in several sizes, speeds and places.
#include "measure.h"

#include <stdio.h>

SIM_SUITE(cases);

static double highest_of(const bk_sim *sim, size_t count) {
    double most = -INFINITY;
    for (size_t v = 0; v < count; v++) most = fmax(most, place(sim, v)[1]);
    return most;
}

/// A patch of 5 by 5 vertices starts at x = `from`, on a ground whose top is at y = 0.
static void expect_smooth_slide(const char *ground, double from, double speed, double degrees,
                                double thickness, size_t frames) {
    bk_sim *sim = open_scene_of(
        "{'objects':[{'kind':'cloth','shape':{'type':'sheet','size':0.2,'grid':[5,5]},'friction':0,"
        "'drag':0,'thickness':%g,'rotate':{'degrees':%g},'translate':[%g,%g,0],"
        "'velocity':[%g,0,0]},%s]}",
        thickness, degrees, from, thickness, speed, ground);
    double hop = 0;
    for (size_t frame = 0; frame < frames; frame++) {
        advance(sim, 1);
        hop = fmax(hop, highest_of(sim, 25) - thickness);
    }
    const double before = mean_place(sim, 0, 0);
    advance(sim, 1);
    const double kept = (mean_place(sim, 0, 0) - before) * 30 / speed;
    cr_expect(hop < thickness && kept > 0.99, "%g m/s, %g degrees, %g thick: hops %g, keeps %g",
              speed, degrees, thickness, hop, kept);
}

Test(cases, a_patch_slides_over_the_joint_of_two_boxes) {
    static const double speeds[] = {0.3, 1, 5, 12}, turns[] = {0, 17, 45};
    for (size_t k = 0; k < 24; k++) {
        const double joint = k % 5 ? 1 : 300, speed = speeds[k % 4];
        char ground[256];
        snprintf(
            ground, sizeof ground,
            "{'kind':'obstacle','shape':{'type':'box','size':[12,1,2]},'translate':[%g,-0.5,0],"
            "'copies':{'count':2,'offset':[12,0,0]}}",
            joint - 6);
        expect_smooth_slide(ground, joint - 0.15 - 0.0713 * speed, speed, turns[k % 3],
                            k < 12 ? 0.002 : 0.0005, 12);
    }
}

Test(cases, a_patch_slides_over_a_plane_of_small_cells) {
    static const double speeds[] = {1, 3, 8, 12}, turns[] = {0, 17, 45};
    for (size_t k = 0; k < 12; k++)
        expect_smooth_slide("{'kind':'obstacle','shape':{'type':'plane','size':[5,0.5],"
                            "'grid':[101,11]}}",
                            -2.313, speeds[k % 4], turns[k % 3], k % 5 ? 0.002 : 0.0005, 10);
}

Test(cases, cards_that_lie_squarely_on_each_other_stay) {
    static const int grids[] = {2, 2, 3, 4, 7};
    for (int k = 0; k < 15; k++) {
        const double thickness = k % 2 ? 0.001 : 0.0003, x = k % 3 ? 0.01 * k : 5.0 * k;
        const int count = 2 + k / 5, grid = grids[k % 5];
        const double spacing = thickness * (k ? 1 + k * 2 % 3 + k / 8 : 1);
        bk_sim *sim = open_scene_of(
            "{'objects':[{'kind':'cloth','shape':{'type':'sheet','size':[0.063,0.088],'grid':[%d,%"
            "d]},"
            "'thickness':%g,'friction':0,'rotate':{'degrees':%d},'translate':[%g,%g,0],"
            "'copies':{'count':%d,'offset':[0,%g,0]}},"
            "{'kind':'obstacle','shape':{'type':'plane'},'translate':[%g,0,0]}]}",
            grid, grid, thickness, 13 * k, x, spacing, count, spacing, x);
        advance(sim, 90);
        for (int card = 0; card < count; card++) {
            const double drift = hypot(mean_place(sim, card, 0) - x, mean_place(sim, card, 2));
            cr_expect_lt(drift, 0.001, "case %d, card %d drifts %g", k, card, drift);
        }
    }
}

/// The lower card is held by friction or by pins, and lies on the slope or bridges a gap.
Test(cases, a_card_without_friction_slides_off_another_on_the_least_slope) {
    static const double slopes[] = {0.2, 1, 1.8};
    for (int k = 0; k < 12; k++) {
        const double degrees = slopes[k % 3], angle = degrees * M_PI / 180, gap = 0.0003;
        const int grid = k % 2 ? 5 : 2;
        const bool is_bridge = k >= 6;
        char card[160];
        snprintf(card, sizeof card,
                 "'kind':'cloth','shape':{'type':'sheet','grid':[%d,%d]},'thickness':%g,'drag':0,"
                 "'rotate':{'axis':[0,0,1],'degrees':%g}",
                 grid, grid, gap, -degrees);
        bk_sim *sim = open_scene_of(
            "{'objects':[{%s,'scale':0.06,'translate':[0,%g,0],'friction':0},"
            "{%s,'scale':0.12,'translate':[0,%g,0],'friction':1%s},"
            "{'kind':'obstacle','shape':{'type':'plane'},'friction':1,"
            "'rotate':{'axis':[0,0,1],'degrees':%g},'translate':[0,%g,0]}]}",
            card, 2 * gap, card, gap,
            is_bridge ? ",'pin':['left','right'],'stretch':1e6,'rest_scale':0.999" : "",
            is_bridge ? 0 : -degrees, is_bridge ? -0.06 * sin(angle) : 0);
        double x[3];
        for (int n = 0; n < 3; n++) {
            advance(sim, 3);
            x[n] = mean_place(sim, 0, 0);
        }
        const double share = (x[2] - 2 * x[1] + x[0]) / (0.1 * 0.1) / (GRAVITY * sin(angle));
        cr_expect_float_eq(share, 1, 0.03, "case %d has %g of its acceleration", k, share);
    }
}

Test(cases, pads_that_close_too_far_hold_a_swatch) {
    SKIP_UNDER_SANITIZER();
    static const double excesses[] = {0.0055, 0.002, 0.01};
    for (int k = 0; k < 6; k++) {
        const double travel = 0.001 + excesses[k % 3] / 2;
        const int grid = k < 3 ? 9 : 12;
        bk_sim *sim = open_scene_of(
            "{'objects':[{'kind':'cloth','shape':{'type':'sheet','size':0.08,'grid':[%d,%d]},"
            "'rotate':{'axis':[0,0,1],'degrees':90},'friction':1},"
            "{'kind':'obstacle','shape':{'type':'box','size':[0.02,0.04,0.04]},'friction':1,"
            "'translate':[-0.013,0.005,0],'motion':{'keys':[{'time':0.1,'translate':[%g,0,0]}]}},"
            "{'kind':'obstacle','shape':{'type':'box','size':[0.02,0.04,0.04]},'friction':1,"
            "'translate':[0.013,0.005,0],'motion':{'keys':[{'time':0.1,'translate':[%g,0,0]}]}}]}",
            grid, grid, travel, -travel);
        const size_t gripped = (size_t)(grid / 2) * (grid + 1);
        double held = 0;
        for (int frame = 1; frame <= (k ? 75 : 255); frame++) {
            cr_assert_leq(bk_sim_advance(sim, NULL), BK_PINCHED);
            if (frame == 15) held = place(sim, gripped)[1];
        }
        const double slip = fabs(place(sim, gripped)[1] - held);
        cr_expect(held > -0.03 && slip < (k ? 0.00025 : 0.001), "case %d: from %g it slips %g", k,
                  held, slip);
    }
}

static double largest_difference(const bk_sim *a, const bk_sim *b, size_t count) {
    double most = 0;
    for (size_t v = 0; v < count; v++)
        most = fmax(most, distance_between(place(a, v), place(b, v)));
    return most;
}

Test(cases, what_never_meets_has_no_effect) {
    static const char *const others[] = {
        ",{'kind':'rod','shape':{'type':'polyline','points':[[20,0,0],[20,-1,0]],'grid':5},"
        "'stretch':1e6,'pin':'first','masses':[{'vertices':'last','mass':100}]}",
        ",{'kind':'cloth','shape':{'type':'sheet','grid':[9,9]},'translate':[0,0,20],'density':100,"
        "'stretch':1e6,'rotate':{'axis':[1,0,0],'degrees':90},'pin':'back'}",
        ",{'kind':'cloth','shape':{'type':'sheet','grid':[5,5]},'translate':[0,-4.998,0],"
        "'density':100}," FLOOR ",'translate':[0,-5,0]}"};
    const char *format = "{'substeps':4,'response':'%s','objects':[{'kind':'cloth','shape':"
                         "{'type':'sheet','grid':[%d,%d]},'pin':'left'}%s]}";
    for (size_t k = 0; k < 6; k++) {
        const int grid = k ? 12 : 33;
        const char *response = all_responses[k < 3 ? 0 : k - 2];
        bk_sim *alone = open_scene_of(format, response, grid, grid, ""),
               *sim = open_scene_of(format, response, grid, grid, others[k % 3]);
        advance(alone, 15);
        advance(sim, 15);
        cr_assert_lt(lowest(alone), -0.5);
        const double difference = largest_difference(alone, sim, (size_t)grid * grid);
        cr_expect_lt(difference, 0.001, "case %zu differs by %g", k, difference);
    }
}

enum { SIDE = 9, POINTS = SIDE * SIDE, FACES = 2 * (SIDE - 1) * (SIDE - 1) };

/// A sheet of irregular triangles that hangs from its corners, with its faces from `first` on.
static bk_sim *hang_irregular(int first, const char *keys) {
    double x[POINTS][3];
    uint32_t faces[FACES][3];
    for (int v = 0; v < POINTS; v++) {
        const int i = v % SIDE, j = v / SIDE;
        const double jitter = i % (SIDE - 1) && j % (SIDE - 1) ? 0.3 : 0;
        x[v][0] = (i + jitter * sin(7.0 * v)) / (SIDE - 1);
        x[v][1] = 0;
        x[v][2] = (j + jitter * cos(11.0 * v)) / (SIDE - 1);
    }
    for (int f = 0; f < FACES; f++) {
        const uint32_t own = (uint32_t)(f + first) % FACES, cell = own / 2;
        const uint32_t v = cell % (SIDE - 1) + cell / (SIDE - 1) * SIDE;
        const uint32_t corners[3] = {v, v + SIDE + 1, own % 2 ? v + 1 : v + SIDE};
        for (int c = 0; c < 3; c++) faces[f][c] = corners[(c + first) % 3];
    }
    const bk_sim_mesh mesh = {"mesh", bk_doubles(x, POINTS, 0), bk_indices(faces[0], FACES), NULL,
                              0};
    char json[256];
    snprintf(json, sizeof json,
             "{'objects':[{'kind':'cloth','mesh':'mesh','pin':'corners','drag':8%s}]}", keys);
    bk_sim *sim = open_sim_with(json, (bk_sim_options){.meshes = &mesh, .mesh_count = 1});
    advance(sim, 45);
    return sim;
}

Test(cases, the_order_of_faces_gives_no_grain) {
    static const char *const keys[] = {"", ",'grain':[1,0,0]", ",'grain':[1,0,1]"};
    double sags[3];
    for (size_t k = 0; k < LENGTH(keys); k++) {
        const bk_sim *sim = hang_irregular(0, keys[k]);
        sags[k] = -lowest(sim);
        for (int first = 20; first < FACES; first += 41)
            cr_expect_lt(largest_difference(sim, hang_irregular(first, keys[k]), POINTS), 2e-4);
    }
    cr_expect(sags[1] > 1.2 * sags[2] && sags[2] > sags[0], "%g %g %g", sags[0], sags[1], sags[2]);
}
