// What a scene's keys build.
#include "host/sim/model/turn.h"
#include "host/sim/simulation.h"
#include "scenes.h"
#include "tests/support/allocations.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define TRIANGLE(y) "v 0 " #y " 0\nv 1 " #y " 0\nv 0 " #y " 1\nf 1 2 3\n"

SIM_SUITE(scene_file);

Test(scene_file, turns_agree_with_the_c_library_and_are_exact_at_right_angles) {
    for (int step = -700; step <= 700; step++) {
        const bk_turn turn = bk_sim_turn_of(step * 0.53125 + 360e4 * (step % 3));
        const double radians = step * 0.53125 * BK_SIM_PI / 180;
        cr_assert(fabs(turn.cosine - cos(radians)) + fabs(turn.sine - sin(radians)) < 3e-15);
    }
    cr_expect(bk_sim_turn_of(-450).sine == -1 && bk_sim_turn_of(-450).cosine == 0);
}

static double volume_of(const bk_sim *sim) {
    const bk_triangles triangles = bk_sim_triangles(sim);
    double volume = 0;
    for (const uint32_t *v = triangles.indices; v < triangles.indices + 3 * triangles.count; v += 3)
        for (int k = 0; k < 3; k++) {
            const double *b = place(sim, v[1]), *c = place(sim, v[2]);
            const int i = (k + 1) % 3, j = (k + 2) % 3;
            volume += place(sim, v[0])[k] * (b[i] * c[j] - b[j] * c[i]) / 6;
        }
    return volume;
}

Test(scene_file, solids_are_closed_and_face_outwards) {
    static const struct {
        const char *shape;
        double volume;
    } solids[] = {{"'box','size':[1,2,3]", 6},
                  {"'sphere'", BK_SIM_PI / 6},
                  {"'cylinder'", BK_SIM_PI / 4},
                  {"'cone'", BK_SIM_PI / 12},
                  {"'torus'", BK_SIM_PI * BK_SIM_PI / 100},
                  {"'lathe','profile':[[0,0],[1,1],[0,2]]", 2 * BK_SIM_PI / 3}};
    for (size_t i = 0; i < LENGTH(solids); i++) {
        char members[200];
        snprintf(members, sizeof members,
                 "'kind':'obstacle','translate':[3,4,5],'shape':{'type':%s}", solids[i].shape);
        cr_expect_float_eq(volume_of(open_object(members)) / solids[i].volume, 0.99, 0.011, "%s",
                           solids[i].shape);
    }
}

Test(scene_file, cloth_follows_the_resolution_and_obstacles_do_not) {
    const char *scene = "{'resolution':12,'objects':["
                        "{'kind':'cloth','shape':{'type':'sheet','size':[1.1,0.6]}},"
                        "{'kind':'obstacle','shape':{'type':'tube'},'translate':[0,-2,0]}]}";
    const bk_sim *own = open_sim(scene),
                 *finer = open_sim_with(scene, (bk_sim_options){.resolution = 23});
    cr_expect_eq(bk_sim_object_at(own, 0)->triangle_count, 132);
    cr_expect_eq(bk_sim_object_at(finer, 0)->triangle_count, 4 * 132);
    cr_expect_eq(bk_sim_object_at(own, 1)->vertex_count, bk_sim_object_at(finer, 1)->vertex_count);
    cr_expect_str_empty(sim_warnings());
    open_sim_with("{'objects':[{" SMALL_SHEET "}]}", (bk_sim_options){.resolution = 23});
    expect_contains(sim_warnings(), "the resolution changes nothing");
}

Test(scene_file, curves_and_strips) {
    const bk_sim *line =
        open_object("'kind':'rod','radius':0.02,'rest':'straight','rest_scale':0.5,"
                    "'shape':{'type':'polyline','points':[[0,0,0],[1,0,0],[1,3,0]],'grid':5}");
    expect_place(line, 3, 1, 2, 0);
    cr_expect_eq(bk_sim_object_at(line, 0)->thickness, 0.04);
    cr_expect_eq(bk_sim_object_at(line, 0)->edge_count, 4);
    cr_expect_float_eq(line->scene.model.rest[4][0], 2, 1e-12);
    expect_place(open_object("'kind':'rod','shape':{'type':'helix','turns':1,'grid':5}"), 1, 0,
                 -0.25, -0.5);
    expect_place(open_object("'kind':'cloth','shape':{'type':'strip','grid':[3,3],"
                             "'from':[[0,0,0],[1,0,0],[4,0,0]],'to':[[0,2,0],[4,2,0]]}"),
                 4, 1.5, 1, 0);
}

Test(scene_file, objects_are_scaled_rotated_translated_and_copied) {
    const bk_sim *sim =
        open_object(SMALL_SHEET ",'scale':[2,1,4],'translate':[10,0,0],'pin':8,"
                                "'rotate':[{'axis':[1,0,0],'degrees':90}],"
                                "'copies':{'count':2,'offset':[0,9,0],'degrees':90}");
    expect_place(sim, 8, 11, -2, 0);
    expect_place(sim, 17, 10, 7, -1);
    cr_expect_eq(bk_sim_object_at(sim, 1)->first_triangle, 8);
    cr_expect_null(bk_sim_object_at(sim, 2));
    cr_expect(bk_sim_prescribed(sim)[17] && !bk_sim_prescribed(sim)[16]);
}

Test(scene_file, selections) {
    static const char *const cases[][2] = {{"'left'", "100100100"},
                                           {"['front',0]", "100000111"},
                                           {"'corners'", "101000101"},
                                           {"['middle','last']", "000010001"},
                                           {"{'range':[7,1,3]}", "010010010"},
                                           {"{'near':[0.4,1,-9]}", "001000000"},
                                           {"{'box':[[1,2,1],[-0.1,0.5,-0.1]]}", "000011011"},
                                           {"[]", "000000000"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        char members[200], pinned[10] = "";
        snprintf(members, sizeof members, SMALL_SHEET ",'translate':[0,1,0],'pin':%s", cases[i][0]);
        const uint8_t *prescribed = bk_sim_prescribed(open_object(members));
        for (int v = 0; v < 9; v++) pinned[v] = prescribed[v] ? '1' : '0';
        cr_expect_str_eq(pinned, cases[i][1], "%s gives %s", cases[i][0], pinned);
    }
}

Test(scene_file, keys_turn_many_times_and_hold_the_last) {
    bk_sim *sim =
        open_sim("{'frame_rate':8,'substeps':1,'objects':[{'kind':'obstacle',"
                 "'shape':{'type':'plane','size':2},'handles':[{'vertices':0,'motion':{}}],"
                 "'motion':{'pivot':[1,0,0],'keys':[{'time':1,'degrees':720,'translate':[0,8,0]},"
                 "{'time':1.25,'scale':3}]}}]}");
    advance(sim, 5);
    expect_place(sim, 3, 2, 5, 0);
    expect_place(sim, 0, -1, 0, -1);
    advance(sim, 7);
    expect_place(sim, 3, 1, 8, 3);
}

Test(scene_file, a_sequence_sorts_by_number_and_is_found_beside_the_file) {
    cr_assert(mkdir("in", 0777) == 0 && mkdir("in/body", 0777) == 0);
    write_text("in/body/f2.obj", TRIANGLE(0));
    write_text("in/body/f10.obj", TRIANGLE(4));
    write_text("in/scene.json",
               "\xef\xbb\xbf{\"objects\":\r\n[{\"kind\":\"obstacle\",\"comment\":1,"
               "\"sequence\":\"body\",\"sequence_rate\":7.5}]}\r\n");
    bk_sim *sim = NULL;
    bk_error error = {0};
    cr_assert_eq(try_sim_file("in/scene.json", &sim, &error), BK_OK, "%s", error.message);
    advance(sim, 1);
    expect_place(sim, 1, 1, 1, 0);
    advance(sim, 5);
    expect_place(sim, 1, 1, 4, 0);
    write_text("in/body/f11.obj", TRIANGLE(4) "v 5 5 5\n");
    expect_refusal(try_sim_file("in/scene.json", &sim, &error), &error,
                   "f11.obj: the frames differ");
}

Test(scene_file, one_from_windows_reads_the_same_under_a_decimal_comma) {
    cr_assert(mkdir("in", 0777) == 0 && mkdir("in/my meshes", 0777) == 0);
    write_text("in/my meshes/A.OBJ", TRIANGLE(0.5));
    write_utf16("in/scene.json",
                "{\"frames\":\t6.0,\r\n\"objects\": [{\"kind\": \"cloth\", \"pin\": [2.0],\r\n"
                "\"mesh\": \".\\\\my meshes\\\\A.OBJ\", \"translate\": [1.5, 25E-02, 0]}]}\r\n\x1a",
                false);
    enter_comma_locale();
    bk_sim *sim = NULL;
    bk_error error = {0};
    cr_assert_eq(try_sim_file("in/scene.json", &sim, &error), BK_OK, "%s", error.message);
    expect_place(sim, 1, 2.5, 0.75, 0);
    cr_expect(bk_sim_prescribed(sim)[2] && !bk_sim_prescribed(sim)[1]);
}

static bk_status read_model(void *text, bk_error *error) {
    const bk_sim_options options = BK_SIM_OPTIONS_INIT;
    bk_sim_scene scene;
    const bk_status status = bk_sim_scene_read(text, strlen(text), NULL, &options, &scene, error);
    bk_sim_scene_free(&scene);
    return status;
}

Test(scene_file, each_failed_allocation_is_reported_and_leaks_nothing) {
    cr_assert_eq(mkdir("body", 0777), 0);
    write_text("body/1.obj", TRIANGLE(0));
    write_text("body/2.obj", TRIANGLE(1));
    char text[] =
        "{'resolution':3,'objects':[{'kind':'obstacle','sequence':'body'},"
        "{'kind':'obstacle','sequence':['body/1.obj','body/2.obj']},"
        "{'name':'a','kind':'cloth','mesh':'body/1.obj','rest':'body/2.obj','pin':0,"
        "'motion':{'keys':[{'time':1}]},'handles':[{'vertices':1,'motion':{}}],"
        "'masses':[{'vertices':'all','mass':1}],'copies':{'count':2}},"
        "{'kind':'rod','shape':{'type':'polyline','grid':3,'points':[[0,0,0],[1,0,0]]}},"
        "{'kind':'cloth','shape':{'type':'strip','from':[[0,0,0],[1,0,0]],'to':[[0,1,0],[1,1,0]]}},"
        "{'kind':'cloth','shape':{'type':'torus'}}],"
        "'seams':[{'from':{'object':'a','vertices':2},'to':{'object':3,'vertices':0}}]}";
    for (char *c = text; (c = strchr(c, '\''));) *c = '"';
    // The parser's own too. Jansson mishandles a failure in a token of 16 bytes, so none is that
    // long.
    json_set_alloc_funcs(malloc, free);
    cr_expect_gt(fail_each_allocation(read_model, text), 300);
}

Test(scene_file, meshes_in_memory_are_copied_and_checked) {
    float points[3][4] = {{0, 0, 0, 9}, {1, 0, 0, 9}, {0, 0, 1, 9}};
    uint32_t corners[3] = {0, 1, 2};
    const bk_sim_mesh mesh = {"mine", bk_floats(points, 3, sizeof *points), bk_indices(corners, 1),
                              NULL, 0};
    const bk_sim_options options = {.meshes = &mesh, .mesh_count = 1};
    const char *scene = "{'objects':[{'kind':'cloth','mesh':'mine'}]}";
    bk_sim *sim = open_sim_with(scene, options);
    corners[2] = 3;
    bk_error error = {0};
    cr_expect_eq(bk_sim_triangles(sim).indices[2], 2);
    expect_place(sim, 2, 0, 0, 1);
    expect_refusal(try_sim(scene, options, &sim, &error), &error, "triangle 0 has vertex 3");
    points[1][1] = NAN;
    expect_refusal(try_sim(scene, options, &sim, &error), &error, "vertex 1 is not finite");
}

Test(scene_file, seams_masses_and_velocities_reach_the_model) {
    const bk_sim *sim =
        open_sim("{'objects':[{'name':'panel'," SMALL_SHEET ",'pin':0,'velocity':[1,2,3],"
                 "'masses':[{'vertices':[4,4],'mass':2}],'copies':{'count':2,'offset':[2,0,0]}}],"
                 "'seams':[{'from':{'object':'panel','vertices':'right'},'length':0.5,"
                 "'to':{'object':0,'copy':1,'vertices':{'range':[6,0,3]}}}]}");
    const bk_sim_model *model = &sim->scene.model;
    cr_assert_eq(model->seam_count, 3);
    cr_expect(model->seams[0].vertices[0] == 2 && model->seams[0].vertices[1] == 15);
    cr_expect(model->added_mass[13] == 2 && model->added_mass[12] == 0);
    const double *velocities = bk_sim_velocities(sim).data;
    cr_expect(velocities[2] == 0 && velocities[5] == 3);
}

Test(scene_file, the_examples_are_the_files_of_data_scenes) {
    size_t count = 0;
    for (; bk_sim_example_name(count); count++) {
        char path[300];
        snprintf(path, sizeof path, BK_SOURCE_DIR "/data/scenes/%s.json",
                 bk_sim_example_name(count));
        cr_expect_str_eq(bk_sim_example_text(bk_sim_example_name(count)), read_text(path));
    }
    cr_expect_geq(count, 9);
    cr_expect_null(bk_sim_example_text("absent"));
}
