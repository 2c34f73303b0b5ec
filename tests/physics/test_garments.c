// Flat patterns, stitches, and what varies within one garment.
#include "host/sim/simulation.h"
#include "measure.h"

#include <stdio.h>
#include <string.h>

SIM_SUITE(garments);

static void put_file(const char *name, const char *text) {
    FILE *file = fopen(name, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

/// Two squares of 0.2 m, whose pattern is 0.1 by 0.3 m for the first; `lines` follow.
static void put_panels(double gap, const char *lines) {
    char text[1024];
    snprintf(text, sizeof text,
             "v 0 0 0\nv .2 0 0\nv .2 0 .2\nv 0 0 .2\n"
             "v %g 0 .05\nv .4 0 0\nv .4 0 .2\nv %g 0 .15\n"
             "vt 0 0\nvt .1 0\nvt .1 .3\nvt 0 .3\nf 1/1 2/2 3/3 4/4\n"
             "vt .2 .05\nvt .4 0\nvt .4 .2\nvt .2 .15\nf 5/-4 6/-3 7/-2 8/-1\n%s",
             0.2 + gap, 0.2 + gap, lines);
    put_file("panels.obj", text);
}

static double length_of(const bk_sim *sim, size_t a, size_t b) {
    return distance_between(place(sim, a), place(sim, b));
}

static double miss_of(const bk_sim *sim, size_t a, size_t b, size_t c, double share) {
    double point[3];
    for (int k = 0; k < 3; k++)
        point[k] = (1 - share) * place(sim, b)[k] + share * place(sim, c)[k];
    return distance_between(place(sim, a), point);
}

#define PANELS "'kind':'cloth','mesh':'panels.obj','drag':8"

Test(garments, a_pattern_is_the_rest_shape_only_where_the_scene_asks) {
    put_panels(0.3, "");
    static const char *const keys[] = {"", ",'rest':'uv'",
                                       ",'rest':'uv','scale':2,'rest_scale':0.8"};
    static const double widths[] = {0.2, 0.1, 0.16}, heights[] = {0.2, 0.3, 0.48};
    for (size_t k = 0; k < LENGTH(keys); k++) {
        bk_sim *sim = open_scene_of(
            "{'gravity':[0,0,0],'objects':[{" PANELS ",'self_collision':false%s}]}", keys[k]);
        advance(sim, 30);
        cr_expect_float_eq(length_of(sim, 0, 1), widths[k], 1e-3);
        cr_expect_float_eq(length_of(sim, 1, 2), heights[k], 1e-3);
    }
}

Test(garments, a_start_keeps_the_mesh_as_the_rest_shape) {
    put_file("flat.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
    put_file("worn.obj", "v 0 5 0\nv 1.1 5 0\nv 0 5 1\nf 1 2 3\n");
    bk_sim *sim = open_object("'kind':'cloth','mesh':'flat.obj','start':'worn.obj'");
    expect_place(sim, 1, 1.1, 5, 0);
    advance(sim, 10);
    cr_expect_float_eq(length_of(sim, 0, 1), 1, 1e-3);
}

static bk_sim *pull_square(const char *coordinates, const char *keys) {
    char text[256];
    snprintf(text, sizeof text, "v 0 0 0\nv 1 0 0\nv 1 -1 0\nv 0 -1 0\n%sf 1/1 2/2 3/3 4/4\n",
             coordinates);
    put_file("square.obj", text);
    bk_sim *sim = open_scene_of("{'objects':[{'kind':'cloth','mesh':'square.obj','pin':'top',"
                                "'masses':[{'vertices':'bottom','mass':1}],'damping':0.2%s}]}",
                                keys);
    advance(sim, 45);
    return sim;
}

#define BIAS "vt 0 1\nvt 1 2\nvt 2 1\nvt 1 0\n"

Test(garments, texture_coordinates_give_the_grain) {
    const double straight = -1 - lowest(pull_square("vt 0 0\nvt 3 0\nvt 3 1\nvt 0 1\n", "")),
                 bias = -1 - lowest(pull_square(BIAS, ""));
    cr_expect_gt(bias, 2 * straight);
    cr_expect_float_eq(-1 - lowest(pull_square("", ",'grain':[1,1,0]")), bias, 1e-5);
    cr_expect_float_eq(-1 - lowest(pull_square(BIAS, ",'grain':[1,0,0]")), straight, 1e-5);
    cr_expect(same_state(pull_square(BIAS, ",'grain':'none'"), pull_square("", "")));
}

Test(garments, stitches_end_inside_edges) {
    for (size_t k = 0; k < 12; k++) {
        const bool is_in_file = k % 3;
        put_panels(k % 3 == 2 ? 0 : 0.05,
                   is_in_file ? "stitch 4 1 2 0.25\nstitch 7 2 1 2.5e-001\n" : "");
        bk_sim *sim =
            open_scene_of("{'response':'%s','objects':[{" PANELS ",'pin':'left'}],'seams':[%s]}",
                          all_responses[k / 3],
                          is_in_file ? ""
                                     : "{'from':{'object':0,'vertices':[4,7]},"
                                       "'to':{'object':0,'edges':[[1,2,0.25],[1,2,0.75]]}}");
        advance(sim, 45);
        cr_expect_lt(miss_of(sim, 4, 1, 2, 0.25), 0.003, "case %zu", k);
        cr_expect_lt(miss_of(sim, 7, 1, 2, 0.75), 0.003, "case %zu", k);
        cr_expect_eq(crossings_of(sim), 0, "case %zu", k);
        cr_expect_lt(lowest(sim), -0.3);
    }
}

static bk_sim *sew(const char *from, const char *to) {
    return open_scene_of("{'objects':[{'kind':'cloth','shape':{'type':'sheet','grid':[5,5]}}],"
                         "'seams':[{'from':{'object':0,'vertices':%s},"
                         "'to':{'object':0,'vertices':%s}}]}",
                         from, to);
}

Test(garments, a_seam_repeats_the_vertices_that_it_names_twice) {
    const bk_sim_model *model = &sew("[0,0,1,2,3,4]", "[20,21,22,23,24,24]")->scene.model;
    static const uint32_t pairs[6][2] = {{0, 20}, {0, 21}, {1, 22}, {2, 23}, {3, 24}, {4, 24}};
    cr_assert_eq(model->seam_count, 6);
    for (size_t s = 0; s < 6; s++)
        cr_expect_arr_eq(model->seams[s].vertices, pairs[s], sizeof *pairs);
    cr_expect_eq(sew("[0,0,0]", "{'range':[20,22]}")->scene.model.seam_count, 3);
    cr_expect_eq(sew("['corners','corners']", "[6,7,8,9]")->scene.model.seam_count, 4);
    cr_expect_str_empty(sim_warnings());
    cr_expect_eq(sew("[0,0,1]", "[20,21]")->scene.model.seam_count, 2);
    cr_expect(strstr(sim_warnings(), "repeated vertices are dropped"));
}

static bk_status take_checkpoint(bk_sim *to, bk_sim *from) {
    const void *bytes = NULL;
    size_t size = 0;
    advance(from, 1);
    cr_assert_eq(bk_sim_save(from, &bytes, &size, NULL), BK_OK);
    return bk_sim_restore(to, bytes, size, NULL);
}

// The second scene of each pair is what the released program made of the first.
Test(garments, checkpoints_from_before_grain_and_repeats_resume) {
    bk_sim *sewn = sew("[0,0,1,2,3,4]", "[20,21,22,23,24,24]");
    cr_expect_eq(take_checkpoint(sewn, sew("[0,1,2,3,4]", "[20,21,22,23,24]")), BK_OK);
    advance(sewn, 1);
    bk_sim *woven = pull_square(BIAS, "");
    cr_expect_eq(take_checkpoint(woven, pull_square("", "")), BK_OK);
    cr_expect_eq(take_checkpoint(woven, pull_square("vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n", "")),
                 BK_ERROR_INPUT);
    cr_expect_eq(take_checkpoint(woven, pull_square(BIAS, ",'grain':'none'")), BK_ERROR_INPUT);
}

Test(garments, welded_panels_may_be_two_objects) {
    bk_sim *sim =
        open_sim("{'objects':[{" SMALL_SHEET ",'pin':'left'},{" SMALL_SHEET
                 ",'translate':[1,0,0]}],'seams':[{'from':{'object':0,'vertices':'right'},"
                 "'to':{'object':1,'vertices':'left'}}]}");
    advance(sim, 10);
    cr_expect_eq(length_of(sim, 2, 9), 0);
}

Test(garments, friction_and_groups_vary_from_panel_to_panel) {
    put_panels(0.1, "");
    for (size_t r = 0; r < LENGTH(all_responses); r++) {
        const char *format =
            "{'response':'%s','gravity':[0,-8,3],'objects':[{'kind':'cloth','mesh':"
            "'panels.obj','translate':[0,0.003,0],'friction':1,'regions':["
            "{'vertices':{'panel':5},%s}]}," FLOOR ",'friction':1,'group':15}]}";
        bk_sim *slippery = open_scene_of(format, all_responses[r], "'friction':0"),
               *ghost = open_scene_of(format, all_responses[r], "'ignores':[15]");
        advance(slippery, 15);
        advance(ghost, 15);
        cr_expect(place(slippery, 0)[2] < 0.02 && place(slippery, 5)[2] > 0.3, "%zu", r);
        cr_expect(place(ghost, 0)[1] > 0 && place(ghost, 5)[1] < -0.5, "%zu", r);
    }
}

Test(garments, panels_of_one_garment_may_ignore_each_other) {
    put_file("two.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nv .1 .1 .1\nv .4 .1 .1\nv .1 .1 .4\n"
                        "f 1 2 3\nf 4 5 6\n");
    for (int ignored = 1; ignored <= 2; ignored++) {
        bk_sim *sim =
            open_scene_of("{'objects':[{'kind':'cloth','mesh':'two.obj','pin':{'panel':0},"
                          "'ignores':[%d],'regions':[{'vertices':[3,4,5],'group':1}]}]}",
                          ignored);
        advance(sim, 10);
        cr_expect_eq(lowest(sim) < 0, ignored == 1);
    }
}

/// The left part of a sheet falls through the floor, and hangs from the part that lies on it.
Test(garments, groups_vary_within_a_panel) {
    static const char *const floors[] = {
        FLOOR ",'group':3}", "{'kind':'obstacle','shape':{'type':'box','size':[1,0.4,1]},"
                             "'translate':[0,-0.2,0],'contacts':'field','group':3}"};
    for (size_t k = 0; k <= LENGTH(all_responses); k++) {
        bk_sim *sim = open_scene_of(
            "{'response':'%s','objects':[{'kind':'cloth','shape':{'type':'sheet','size':0.2,"
            "'grid':[7,3]},'translate':[0,0.003,0],'drag':4,'pin':'right','self_collision':%s,"
            "'regions':[{'vertices':{'box':[[-1,-1,-1],[-0.01,1,1]]},'ignores':[3]}]},%s]}",
            all_responses[k % LENGTH(all_responses)], k % 2 ? "true" : "false",
            floors[k == LENGTH(all_responses)]);
        advance(sim, 15);
        for (size_t v = 0; v < 21; v++) {
            const double y = place(sim, v)[1];
            cr_expect(v % 7 < 3 ? y < -0.01 : y > 0.001, "case %zu: vertex %zu is at %g", k, v, y);
        }
        cr_expect_eq(bk_sim_count(sim, BK_SIM_COUNT_TANGLED), 0, "case %zu", k);
    }
}

/// A strip is folded back over itself, and its free end falls on its pinned start.
Test(garments, two_parts_of_a_panel_may_ignore_each_other) {
    put_file("fold.obj", "v 0 0 0\nv 0 0 .1\nv .1 0 0\nv .1 0 .1\nv .2 0 0\nv .2 0 .1\n"
                         "v .2 .03 .04\nv .2 .03 .06\nv .05 .03 .04\nv .05 .03 .06\n"
                         "f 1 2 4 3\nf 3 4 6 5\nf 5 6 8 7\nf 7 8 10 9\n");
    for (int ignored = 1; ignored <= 2; ignored++) {
        bk_sim *sim = open_scene_of(
            "{'objects':[{'kind':'cloth','mesh':'fold.obj','pin':{'range':[0,7]},'bending':0,"
            "'regions':[{'vertices':{'range':[0,3]},'group':1},{'vertices':[8,9],'ignores':[%d]}]}]"
            "}",
            ignored);
        advance(sim, 5);
        cr_expect_eq(lowest(sim) < 0, ignored == 1, "%d: %g", ignored, lowest(sim));
    }
}

Test(garments, bad_patterns_are_refused) {
    put_panels(0.1, "");
    expect_bad_object(SMALL_SHEET ",'rest':'uv'", "with texture coordinates");
    expect_bad_object(PANELS ",'rest':'uv','scale':[1,2,1]", "must be one number");
    expect_bad_object(PANELS ",'group':16", "group");
    put_file("small.obj", "v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2 3\n");
    expect_bad_object(PANELS ",'start':'small.obj'", "has 3 vertices");
    put_panels(0.1, "f 1 2 5\n");
    expect_bad_object(PANELS ",'rest':'uv'", "lacks texture coordinates");
    static const char *const stitches[] = {"stitch 8 1 2 0\n", "stitch 4 1 2\n", "stitch 4 1 2 2\n",
                                           "stitch -1 1 2 0\n", "stitch 4 1.5 2 0\n"};
    for (size_t k = 0; k < LENGTH(stitches); k++) {
        put_panels(0.1, stitches[k]);
        expect_bad_object(PANELS, "line 19: a stitch needs");
    }
}
