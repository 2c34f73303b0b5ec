#include "screen.h"

#include <stdio.h>

SCREEN_SUITE(screenshots);

static picture shoot(const char *line) {
    char longer[LONGEST_LINE];
    snprintf(longer, sizeof longer,
             "view --backend cpu --threads 1 --size 201x150 --orbit 0,0 --screenshot out.png %s",
             line);
    buckram(0, longer);
    return picture_read("out.png");
}

Test(screenshots, a_mesh_looks_the_same_at_any_place_and_scale) {
    require_display();
    const picture plain = shoot("floor.obj");
    const patch face = plain.of[HUE_BLUE];
    cr_expect(plain.width == 201 && plain.height == 150);
    cr_expect(face.area > 8000 && face.x < 90 && face.y > 85, "the right angle is at lower left");
    write_text("far.obj", "v 1e12 0 -1e12\nv 1000000000001 0 -1e12\nv 1e12 1 -1e12\nf 1 2 3\n");
    write_text("tiny.obj", "v 0 0 0\nv 1e-200 0 0\nv 0 1e-200 0\nf 1 2 3\n");
    cr_expect_eq(shoot("far.obj").of[HUE_BLUE].area, face.area);
    cr_expect_eq(shoot("tiny.obj").of[HUE_BLUE].area, face.area);
    const int wired = shoot("floor.obj --show wireframe").of[HUE_BLUE].area;
    cr_expect(wired < face.area && wired > face.area / 2);
}

Test(screenshots, rods_points_and_several_meshes_are_drawn) {
    require_display();
    write_text("rod.obj", "v 0 0 0\nv 1 0 0\nl 1 2\n");
    write_text("point.obj", "v 0.5 0.5 0\n");
    write_text("wall.obj", "v 2 0 0\nv 3 0 0\nv 2 1 0\nf 1 3 2\n");
    const picture seen = shoot("rod.obj point.obj --obstacle wall.obj");
    const patch rod = seen.of[HUE_BLUE], point = seen.of[HUE_GREEN], wall = seen.of[HUE_GREY];
    cr_expect(rod.area > 100 && point.area > 5 && point.area < 50 && point.y < rod.y - 20);
    cr_expect(wall.area > 1000 && wall.x > rod.x + 80, "the back of a face is lit too");
    cr_expect_gt(shoot("frames/f1.obj frames/f2.obj --together").of[HUE_GREEN].area, 1000);
}

Test(screenshots, edge_pairs_zones_and_pinches_have_their_colours) {
    require_display();
#define CROSSES(z) \
    "v -1 0 0\nv 1 0 0\nv 0 -1 " z "\nv 0 1 " z "\nv 2 0 0\nv 4 0 0\nv 3 -1 " z "\nv 3 1 " z \
    "\nl 1 2\nl 3 4\nl 5 6\nl 7 8\n"
    write_text("apart.obj", CROSSES("0.1"));
    write_text("through.obj", CROSSES("-0.1"));
    const picture pairs = shoot("apart.obj through.obj");
    cr_expect(pairs.of[HUE_AMBER].area > 100 && pairs.of[HUE_RED].area == 0);
    cr_expect_eq(shoot("apart.obj through.obj --show resolved,pairs").of[HUE_AMBER].area, 0);
    cr_expect_gt(shoot("apart.obj --show pairs --thickness 0.2").of[HUE_AMBER].area, 100);
    write_roof();
    cr_expect_gt(shoot(OVER_ROOF "--show pairs,x-ray").of[HUE_RED].area, 100);
    cr_expect_eq(shoot(OVER_ROOF "--show resolved,pairs,x-ray").of[HUE_RED].area, 0);
    const picture zones = shoot("apart.obj through.obj --show zones");
    cr_expect(zones.of[HUE_GREEN].area > 100 && zones.of[HUE_PURPLE].area > 100);

    write_text("lid0.obj", "v 0 0 2\nv 1 0 2\nv 0 1 2\nf 1 2 3\n");
    write_text("lid1.obj", "v 0 0 -1\nv 1 0 -1\nv 0 1 -1\nf 1 2 3\n");
    const picture pinch = shoot("drop0.obj drop0.obj --obstacle floor.obj --obstacle "
                                "lid0.obj,lid1.obj --show resolved,x-ray");
    cr_expect_gt(pinch.of[HUE_MAGENTA].area, 10);
}

Test(screenshots, the_frame_option_picks_a_time) {
    require_display();
    const double start = shoot("frames --frame 2").of[HUE_BLUE].x;
    const double end = shoot("frames --frame 2 --show end").of[HUE_BLUE].x;
    cr_expect_gt(end, start + 100);
    cr_expect_float_eq(shoot("frames --frame 2.5").of[HUE_BLUE].x, (start + end) / 2, 1);
}

Test(screenshots, a_run_tells_its_objects_and_obstacles_apart) {
    require_display();
    write_text("scene.json",
               "{\"frames\": 1, \"gravity\": [0, 0, 0], \"objects\": ["
               "{\"kind\": \"obstacle\", \"mesh\": \"floor.obj\"},"
               "{\"kind\": \"cloth\", \"mesh\": \"floor.obj\", \"translate\": [2, 0, 0],"
               " \"copies\": {\"count\": 2, \"offset\": [2, 0, 0]}}]}");
    buckram(0, "simulate scene.json -o run --backend cpu");
    const picture seen = shoot("run");
    const patch grey = seen.of[HUE_GREY], blue = seen.of[HUE_BLUE], green = seen.of[HUE_GREEN];
    cr_expect(grey.area > 400 && blue.area > 400 && green.area > 400);
    cr_expect(grey.x < blue.x - 50 && blue.x < green.x - 50);
    const patch red = shoot("run --colours 808080,#f02020").of[HUE_RED];
    cr_expect(red.area > 400 && red.x > blue.x - 2 && red.x < blue.x + 2);
}

Test(screenshots, the_camera_and_the_background_are_as_asked) {
    require_display();
    const char *const lines[] = {
        "view floor.obj --size 200x100 --screenshot out.png --camera 0,0,5,0,0,0",
        "view floor.obj --size 200x100 --screenshot out.png --camera 0,0,5,0,0,0 --up z",
        "view floor.obj --size 200x100 --screenshot out.png --camera 0,0,5,0,0,0 --shading flat "
        "--background light"};
    for (size_t i = 0; i < LENGTH(lines); i++) {
        buckram(0, lines[i]);
        // At this distance a unit is 33.3 pixels, and the face's centre is a third along each axis.
        const patch face = picture_read("out.png").of[HUE_BLUE];
        cr_expect_float_eq(face.x, 110.6, 1.5);
        cr_expect_float_eq(face.y, 38.4, 1.5);
        cr_expect_float_eq(face.area, 555, 70);
    }
    expect_contains(buckram(2, "view floor.obj --camera 1,2,3,1,2,3").err, "two different points");
    expect_contains(buckram(2, "view floor.obj --colours red").err, "--colours takes");
}
