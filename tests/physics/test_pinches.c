// Obstacles that leave cloth no way out, and what is left when they let go.
#include "measure.h"

SIM_SUITE(pinches);

#define CLOSES(how, open) "'keys':[{'time':0.3," how "},{'time':0.9667},{'time':1.2667," open "}]"

enum { CLOSED = 9, OPENING = 29, OPEN = 38 };

static void advance_through(bk_sim *sim, size_t frame) {
    bk_error error = {0};
    while (bk_sim_count(sim, BK_SIM_COUNT_FRAME) < frame)
        cr_assert_leq(bk_sim_advance(sim, &error), BK_PINCHED, "%s", error.message);
}

static size_t caught(const bk_sim *sim) {
    return bk_sim_count(sim, BK_SIM_COUNT_PINCHED) + bk_sim_count(sim, BK_SIM_COUNT_TANGLED);
}

static void expect_recovery(bk_sim *sim) {
    for (size_t frame = CLOSED; frame <= OPENING; frame++) {
        advance_through(sim, frame);
        cr_assert_gt(caught(sim), 0, "frame %zu", frame);
    }
    advance_through(sim, OPEN + 10);
    cr_expect_eq(caught(sim), 0);
    cr_expect_eq(crossings_of(sim), 0);
}

Test(pinches, a_sleeve_comes_free_of_a_joint) {
    SKIP_UNDER_SANITIZER();
    bk_sim *sim = open_sim(
        "{'resolution':14,'objects':[{'kind':'cloth','shape':{'type':'tube','radius':0.06,'height':"
        "0.44},"
        "'rotate':{'axis':[0,0,1],'degrees':90},'thickness':0.003,'pin':'top'},"
        "{'kind':'obstacle','shape':{'type':'cylinder','radius':0.045,'height':0.3,'grid':[8,4]},"
        "'rotate':{'axis':[0,0,1],'degrees':90},'translate':[-0.15,0,0]},"
        "{'kind':'obstacle','shape':{'type':'cylinder','radius':0.043,'height':0.3,'grid':[8,4]},"
        "'rotate':{'axis':[0,0,1],'degrees':90},'translate':[0.15,0,0],"
        "'motion':{'pivot':[0,0,0],'axis':[0,0,1],'smooth':true," CLOSES("'degrees':155",
                                                                         "'degrees':0") "}}]}");
    expect_recovery(sim);
    cr_expect_gt(lowest(sim), -0.12, "the sleeve is still on the arm");
}

#define PRESS \
    "{'objects':[{'kind':'cloth','shape':{'type':'sheet','grid':[7,7]},'translate':[0,0.01,0]," \
    "'copies':{'count':2,'offset':[0,0.01,0],'degrees':20}}," FLOOR "}," \
    "{'kind':'obstacle','shape':{'type':'box','size':[0.4,0.2,0.4]},'translate':[0.01,0.15,0.02]," \
    "'motion':{" CLOSES("'translate':[0,%g,0]", "'translate':[0,0,0]") "}}]}"

Test(pinches, layers_keep_their_order_under_a_press_that_goes_through_the_floor) {
    SKIP_UNDER_SANITIZER();
    bk_sim *sim = open_scene_of(PRESS, -0.1);
    expect_recovery(sim);
    cr_expect_gt(lowest(sim), 0);
    cr_expect(place(sim, 24)[1] < place(sim, 49 + 24)[1] && place(sim, 49 + 24)[1] < 0.006);
}

Test(pinches, a_press_that_stops_short_of_the_floor_pinches_nothing) {
    for (int k = 0; k < 4; k++) {
        bk_sim *sim = open_scene_of(PRESS, -0.0465 - 0.0005 * k);
        advance(sim, CLOSED + 6);
        cr_expect_eq(crossings_of(sim), 0);
    }
}

Test(pinches, a_pinch_softens_no_obstacle_elsewhere) {
    enum { PRESSED_VERTICES = 49 };
    for (int k = 0; k < 2; k++) {
        bk_sim *sim = open_scene_of(
            "{'objects':[{'kind':'cloth','shape':{'type':'sheet','grid':[7,7]},"
            "'translate':[0,0.01,0]},"
            "{'kind':'cloth','shape':{'type':'sheet','grid':[12,12],'size':[0.6,0.6]},"
            "'translate':[3,1,0],'pin':'corners','thickness':0.001}," FLOOR "},"
            "{'kind':'obstacle','shape':{'type':'box','size':[0.4,0.2,0.4]},"
            "'translate':[0.01,0.12,0.02],'motion':{'keys':[{'time':0.1,'translate':[0,-0.06,0]}]}}"
            ","
            "{'kind':'obstacle','shape':{'type':'box','size':[0.25,0.1,0.2]},'thickness':0.001,"
            "'translate':[3,0.9,0],'motion':{'axis':[0,0,1],'keys':[{'time':1,'degrees':%g}]}}]}",
            k ? 4000.0 : 1500.0);
        for (size_t frame = 3; frame <= 8; frame++) {
            advance_through(sim, frame);
            const size_t pinched = bk_sim_count(sim, BK_SIM_COUNT_PINCHED);
            cr_assert_gt(pinched, 0);
            cr_expect_lt(bk_sim_pinched(sim)[pinched - 1], PRESSED_VERTICES, "frame %zu", frame);
        }
    }
}

Test(pinches, a_checkpoint_within_a_pinch_gives_the_same_bytes) {
    bk_sim *sim = open_scene_of(PRESS, -0.1), *resumed = open_scene_of(PRESS, -0.1);
    advance_through(sim, CLOSED);
    const void *bytes;
    size_t size;
    cr_assert_eq(bk_sim_save(sim, &bytes, &size, NULL), BK_OK);
    cr_assert_eq(bk_sim_restore(resumed, bytes, size, NULL), BK_OK);
    cr_expect(same_state(sim, resumed));
    cr_expect(caught(sim) > 0 && caught(resumed) == caught(sim));
    advance_through(sim, CLOSED + 4);
    advance_through(resumed, CLOSED + 4);
    cr_expect(same_state(sim, resumed));
}

Test(pinches, an_obstacle_that_runs_over_pins_lets_go_again) {
    expect_recovery(
        open_sim("{'objects':[{'kind':'cloth','shape':{'type':'sheet','grid':[11,11]},'pin':{'box':"
                 "[[-0.11,-1,-0.11],[0.11,1,0.11]]}},"
                 "{'kind':'obstacle','shape':{'type':'sphere','radius':0.2,'grid':[12,7]},'"
                 "translate':[0.01,0.3,0.02],"
                 "'motion':{" CLOSES("'translate':[0,-0.17,0]", "'translate':[0,0,0]") "}}]}"));
}

Test(pinches, cloth_that_starts_in_an_obstacle_does_not_fall_through_it) {
    SKIP_UNDER_SANITIZER();
    bk_sim *sim =
        open_sim("{'resolution':14,'objects':[{'kind':'cloth','shape':{'type':'sheet'},'translate':"
                 "[0,0.27,0]},"
                 "{'kind':'obstacle','shape':{'type':'sphere','radius':0.3,'grid':[16,9]}}]}");
    advance_through(sim, 25);
    cr_expect_gt(lowest(sim), -0.4);
}

Test(pinches, a_tangled_start_keeps_its_intersections_and_gains_none) {
    static const char *const others[] = {"'kind':'cloth','shape':{'type':'sheet'},'rotate':{'axis':"
                                         "[1,0.1,0.2],'degrees':15},'translate':[0.013,0.003,0.02]",
                                         "'kind':'obstacle','shape':{'type':'sphere','radius':0.3,'"
                                         "grid':[8,5]},'translate':[0.01,-0.2,0.02]"};
    static const char *const holds[] = {
        "", ",'pin':0,'motion':{'keys':[{'time':1,'translate':[0,0.2,0]}]}"};
    for (size_t k = 0; k < 4; k++) {
        bk_sim *sim = open_scene_of(
            "{'resolution':7,'objects':[{'kind':'cloth','shape':{'type':'sheet'}%s},{%s}]}",
            holds[k / 2], others[k % 2]);
        const size_t crossings = crossings_of(sim);
        cr_assert_gt(crossings, 0);
        advance(sim, 10);
        cr_expect(crossings_of(sim) == crossings && caught(sim) == 0, "%zu", k);
    }
}

Test(pinches, pins_that_enter_an_obstacle_are_reported_beside_a_tangled_start) {
    bk_sim *sim = open_sim("{'objects':[{" SMALL_SHEET
                           ",'translate':[2.1,0.01,0.2],'rotate':{'axis':[1,0,0.2],'degrees':30}},"
                           "{" SMALL_SHEET ",'translate':[-2.1,0.01,0.2],'pin':4,'motion':{'keys':["
                           "{'time':0.1,'translate':[0,-0.05,0]}]}}," FLOOR "}]}");
    advance_through(sim, 3);
    cr_assert_lt(place(sim, 13)[1], 0);
    bool is_listed = false;
    for (size_t k = 0; k < bk_sim_count(sim, BK_SIM_COUNT_TANGLED); k++)
        is_listed |= bk_sim_tangled(sim)[k] == 13;
    cr_expect(is_listed);
}

Test(pinches, a_moving_funnel_does_not_give_way_to_what_is_wedged_in_it) {
    SKIP_UNDER_SANITIZER();
    bk_sim *sim = open_sim("{'objects':[{'kind':'cloth','shape':{'type':'sheet','size':[0.2,0.2],'"
                           "grid':[7,7]},'translate':[0,0.2,0],"
                           "'masses':[{'vertices':'middle','mass':3}]},"
                           "{'kind':'obstacle','shape':{'type':'funnel','bottom_radius':0.002,'top_"
                           "radius':0.2,'height':0.8,'grid':[8,3]},"
                           "'motion':{'spin':60}}]}");
    advance(sim, 20);
    cr_expect_eq(crossings_of(sim), 0);
}
