// A real window, with real events. The tests wait for what must come, however long it takes.
#include "screen.h"

#include <math.h>

#define BLUE(seen) (seen).of[HUE_BLUE]

enum { MIDDLE_X = (PANEL_WIDTH + SCREEN_WIDTH) / 2, MIDDLE_Y = SCREEN_HEIGHT / 2 };
enum { SLIDER_LEFT = 13, SLIDER_RIGHT = 170, SLIDER_Y = 21 };

SCREEN_SUITE(window);

static bool is_alike(patch a, patch b) {
    return fabs(a.x - b.x) < 1 && fabs(a.y - b.y) < 1 && fabs((double)a.area / b.area - 1) < 0.02;
}

// The title comes after the first whole picture.
static picture first_picture(const char *line) {
    open_viewer(line);
    picture seen;
    AWAIT(seen, title_contains(", frame") && BLUE(seen).area > 0);
    return look("the first picture", 0);
}

static void drag(int button, int dx, int dy) {
    act("mousemove %d %d mousedown %d mousemove %d %d mouseup %d", MIDDLE_X, MIDDLE_Y, button,
        MIDDLE_X + dx, MIDDLE_Y + dy, button);
}

Test(window, the_mouse_pans_zooms_and_orbits) {
    const picture first = first_picture("floor.obj");
    picture seen;
    drag(3, 30, 5);
    AWAIT(seen, fabs(BLUE(seen).x - BLUE(first).x - 30) < 1 &&
                    fabs(BLUE(seen).y - BLUE(first).y - 5) < 1);
    act("click --repeat 3 --delay 1 5");
    AWAIT(seen, BLUE(seen).area > 0 && BLUE(seen).area < BLUE(first).area / 2);
    act("key f");
    AWAIT(seen, is_alike(BLUE(seen), BLUE(first)));
    drag(1, -150, 0); // By 52 degrees.
    AWAIT(seen, BLUE(seen).area > BLUE(first).area / 3 && BLUE(seen).area < 0.8 * BLUE(first).area);
    cr_expect_str_empty(quit_viewer());
}

Test(window, the_slider_and_the_keys_change_the_frame) {
    const picture first = first_picture("frames --frame 1");
    picture seen;
    act("mousemove %d %d mousedown 1", SLIDER_LEFT, SLIDER_Y);
    AWAIT(seen, title_contains("frame 0 ") && BLUE(seen).area == 0);
    act("mousemove %d %d", (SLIDER_LEFT + SLIDER_RIGHT) / 2, SLIDER_Y);
    AWAIT(seen, title_contains("frame 1.") && BLUE(seen).x > BLUE(first).x + 50);
    act("mouseup 1 key End");
    AWAIT(seen, title_contains("frame 3 ") && BLUE(seen).area == 0);
    act("key Left Left");
    AWAIT(seen, title_contains("frame 1 ") && is_alike(BLUE(seen), BLUE(first)));
    act("key space");
    AWAIT(seen, !is_alike(BLUE(seen), BLUE(first)));
    cr_expect_str_empty(quit_viewer());
}

Test(window, a_bad_frame_is_reported_and_the_window_lives_on) {
    write_text("frames/f3.obj", "v 1 2\n");
    const picture first = first_picture("frames");
    picture seen;
    act("mousemove %d %d key Right", MIDDLE_X, MIDDLE_Y);
    AWAIT(seen, count_lines(read_text("viewer.log")) > 0);
    act("key 2");
    AWAIT(seen, BLUE(seen).x > BLUE(first).x + 100);
    expect_contains(quit_viewer(), "frames/f3.obj:1:");
}

Test(window, keys_show_pairs_zones_and_the_resolution) {
    picture seen;
    open_viewer("t0.obj t1.obj --straight --show wireframe");
    AWAIT(seen, title_contains("frame 0 ") && BLUE(seen).area > 1000);
    cr_expect_eq(seen.of[HUE_RED].area, 0);
    act("mousemove %d %d key w p", MIDDLE_X, MIDDLE_Y);
    AWAIT(seen, seen.of[HUE_RED].area > 1000);
    act("key 3");
    AWAIT(seen, title_contains("frame 1 ") && seen.of[HUE_RED].area == 0);
    act("key z");
    AWAIT(seen, seen.of[HUE_GREEN].area > 100 && BLUE(seen).area == 0);
    cr_expect_str_empty(quit_viewer());
}

Test(window, dragging_moves_the_cloth) {
    const picture first = first_picture("sheet.json --frame 0");
    picture seen;
    act("mousemove %d %d mousedown 1 mousemove %d %d", MIDDLE_X, MIDDLE_Y, MIDDLE_X + 45, MIDDLE_Y);
    AWAIT(seen, BLUE(seen).x > BLUE(first).x + 25);
    act("mousemove %d %d", MIDDLE_X - 45, MIDDLE_Y);
    AWAIT(seen, BLUE(seen).area > 0 && BLUE(seen).x < BLUE(first).x - 10);
    // The first picture comes back, so it was the cloth that moved and not the camera.
    act("mouseup 1 key Home");
    AWAIT(seen, title_contains("frame 0 ") && is_alike(BLUE(seen), BLUE(first)));
    cr_expect_str_empty(quit_viewer());
}
