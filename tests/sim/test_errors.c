// A bad scene is refused with its place and cause.
#include "scenes.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

SIM_SUITE(scene_errors);

Test(scene_errors, a_misspelt_key_is_named_with_the_nearest) {
    expect_bad_scene("{'frame_rat':30}", "frame_rat: unknown key; the nearest is \"frame_rate\"");
    expect_bad_object(SMALL_SHEET ",'Fricton':1",
                      "objects[0].Fricton: unknown key; the nearest is \"friction\"");
    expect_bad_object("'kind':'obstacle','shape':{'type':'sphere','raduis':1}",
                      "objects[0].shape.raduis: unknown key; the nearest is \"radius\"");
    expect_bad_object("'kind':'obstacle','shape':{'tpye':'sphere'}", "the nearest is \"type\"");
    expect_bad_object(SMALL_SHEET ",'pin':0,'motion':{'keys':[{'time':1,'degree':9}]}",
                      "objects[0].motion.keys[0].degree: unknown key");
}

Test(scene_errors, the_document) {
    expect_bad_scene("", "not JSON");
    expect_bad_scene("{\n'frames':1,\n}", "line 3, column 1: not JSON");
    expect_bad_scene("{'frames':1,'frames':2}", "duplicate object key near '\"frames\"'");
    expect_bad_scene("[]", "the scene: must be an object");
    expect_bad_scene("{}", "objects: is missing");
    expect_bad_scene("{'objects':[]}", "objects: must be a list of at least 1");
    expect_bad_scene("{'version':2,'novel':1}", "version 2, and this Buckram reads version 1");
}

Test(scene_errors, what_an_editor_did_is_named) {
    expect_bad_object("'kind':'cloth','mesh':'meshes\\sheet.obj'", "a path with /");
    expect_bad_object("'kind':'cloth','mesh':'meshes\\table.obj'", "a path with /");
    expect_bad_object("'name':'caf\xe9'", "save the file as UTF-8");
    expect_bad_scene("{\u201cframes\u201d:1}", "must be plain ones");
}

Test(scene_errors, a_cut_at_any_byte_and_deep_nesting_have_their_place) {
    char text[3000] = "{'objects':[{" SMALL_SHEET ",'pin':[0,1]}]}";
    for (size_t length = strlen(text); length--;) {
        text[length] = '\0';
        expect_bad_scene(text, "line 1, column");
    }
    memset(text, '[', sizeof text - 1);
    expect_bad_scene(text, "column 2049: the JSON may be 2048 levels deep at most");
}

Test(scene_errors, types_and_ranges) {
    expect_bad_scene("{'frames':'60'}",
                     "frames: must be a whole number from 0 to 1000000, not \"60\"");
    expect_bad_scene("{'frames':1.5}", "not 1.5");
    expect_bad_scene("{'frame_rate':0}", "frame_rate: must be a number from 0.1");
    expect_bad_scene("{'gravity':[0,1]}", "gravity: must be a list of 3 numbers, not a list of 2");
    expect_bad_scene("{'response':'qp'}", "\"guaranteed-springs\" or \"segments\", not \"qp\"");
    expect_bad_object(SMALL_SHEET ",'density':0", "density: must be a number above 0");
    expect_bad_object(SMALL_SHEET ",'self_collision':0", "must be true or false");
    expect_bad_object(SMALL_SHEET ",'rotate':{'axis':[0,0,0],'degrees':1}",
                      "axis: has no direction");
    expect_bad_object(SMALL_SHEET ",'pin':0,'motion':{'keys':[{'time':2},{'time':2}]}",
                      "keys[1].time: must be a number above 2");
}

Test(scene_errors, objects_that_make_no_sense) {
    expect_bad_object("'kind':'cloth'", "needs exactly one of");
    expect_bad_object("'kind':'cloth','shape':{'type':'helix'}", "cloth needs triangles");
    expect_bad_object("'kind':'rod','shape':{'type':'box'}", "a rod needs edges");
    expect_bad_object("'kind':'obstacle','shape':{'type':'box'},'pin':0",
                      "pin: is not for obstacles");
    expect_bad_object("'kind':'cloth','mesh':'absent.obj'",
                      "objects[0].mesh: absent.obj: cannot open");
    expect_bad_object(SMALL_SHEET ",'radius':1,'thickness':2", "keep one");
    expect_bad_object(SMALL_SHEET ",'motion':{}", "has no vertex to move");
    expect_bad_object(SMALL_SHEET ",'rest':'straight'", "only a rod");
    expect_bad_scene("{'objects':[{'name':'a'," SMALL_SHEET "},{'name':'a'," SMALL_SHEET "}]}",
                     "objects[1].name: objects[0] has this name already");
}

Test(scene_errors, selections_and_seams) {
    expect_bad_object(SMALL_SHEET ",'pin':[0,9]",
                      "pin[1]: must be a whole number from 0 to 8, not 9");
    expect_bad_object(SMALL_SHEET ",'pin':'top'", "flat in y");
    expect_bad_object(SMALL_SHEET ",'pin':{'box':[[5,5,5],[6,6,6]]}", "pin: selects no vertex");
#define SEAM(from, to) "{'objects':[{" SMALL_SHEET "}],'seams':[{'from':{" from "},'to':{" to "}}]}"
    expect_bad_scene(SEAM("'object':0,'vertices':'left'", "'object':0,'vertices':1"),
                     "selects 3 vertices and \"to\" 1");
    expect_bad_scene(SEAM("'object':0,'vertices':1", "'object':0,'vertices':1"), "to itself");
    expect_bad_scene(SEAM("'object':'a','vertices':1", "'object':0,'vertices':2"),
                     "seams[0].from.object: no object has the name \"a\"");
}

Test(scene_errors, limits_are_met_before_memory_is_spent) {
    expect_bad_object("'kind':'cloth','shape':{'type':'sheet','grid':[100000,100000]}",
                      "above the limit of 10000000");
    expect_bad_object("'kind':'cloth','shape':{'type':'sheet'},'copies':{'count':10000}",
                      "above the limit of 10000000");
    expect_bad_object(SMALL_SHEET ",'scale':1e6,'translate':[1e6,0,0]", "beyond the limit");
    write_text("huge.json", "{}");
    cr_assert_eq(truncate("huge.json", 65 << 20), 0);
    bk_sim *sim = NULL;
    bk_error error;
    expect_refusal(try_sim_file("huge.json", &sim, &error), &error, "64 MiB at most");
    expect_refusal(try_sim_file("/dev/zero", &sim, &error), &error, "16 MiB at most");
}

Test(scene_errors, what_copies_multiply_is_limited_too) {
    char text[16000];
    char *end = stpcpy(text, "{'objects':[{'kind':'cloth','shape':{'type':'sheet','grid':[30,30]},"
                             "'copies':{'count':10000},'pin':[0");
    char *const after_pin = end;
    for (int i = 0; i < 200; i++) end = stpcpy(end, ",'all'");
    stpcpy(end, "]}]}");
    expect_bad_scene(text, "objects[0].pin: brings the scene's selections above the limit");
    end = stpcpy(after_pin, "],'masses':[{'vertices':0,'mass':1}");
    for (int i = 0; i < 200; i++) end = stpcpy(end, ",{'vertices':'all','mass':1}");
    stpcpy(end, "]}]}");
    expect_bad_scene(text, "].vertices: brings the scene's selections above the limit");
    end = stpcpy(after_pin, "],'motion':{'keys':[{'time':0}");
    for (int i = 1; i < 600; i++) end += snprintf(end, 16, ",{'time':%d}", i);
    stpcpy(end, "]}}]}");
    expect_bad_scene(text, "objects[0].motion: brings the scene above the limit of 5000000 keys");
}

Test(scene_errors, a_start_that_intersects_is_a_warning_with_its_place) {
    open_sim("{'objects':[{" SMALL_SHEET "},{" SMALL_SHEET ",'translate':[0,1,0]}]}");
    cr_expect_str_empty(sim_warnings());
    open_sim("{'objects':[{'name':'veil'," SMALL_SHEET "},"
             "{'kind':'obstacle','shape':{'type':'box','size':0.1},'translate':[0.3,0,0.13]}]}");
    expect_contains(sim_warnings(), "the start intersects");
    expect_contains(sim_warnings(), "of object 0 (veil) at (");
    expect_contains(sim_warnings(), "of object 1 (obstacle) at (");
}
