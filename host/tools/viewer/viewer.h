/// The window and all that it shows.
#ifndef BK_VIEWER_VIEWER_H
#define BK_VIEWER_VIEWER_H

#include "canvas.h"
#include "renderer.h"
#include "timeline.h"
#include "worker.h"

#include <GLFW/glfw3.h>

typedef enum gesture { GESTURE_NONE, GESTURE_ORBIT, GESTURE_PAN, GESTURE_DRAG } gesture;

/// Starts zeroed.
typedef struct viewer {
    source *origin;
    timeline line;
    shot picture; ///< What the renderer holds, which lags behind the timeline's wish.
    worker loader;
    bk_error trouble; ///< Why the last request failed, until one succeeds.

    GLFWwindow *window;
    char title[256];
    canvas sheet;
    renderer painter;
    camera eye;
    style look;
    bool has_widgets, shows_panel;

    bool has_new_input;
    gesture doing;
    float cursor[2]; ///< In pixels, from the upper left.
    grip held;
} viewer;

// ---- settings.c ---------------------------------------------------------------------------------

/// The words of --show, as bits.
enum {
    SHOW_START = 1,
    SHOW_END = 2,
    SHOW_RESOLVED = 4,
    SHOW_PAIRS = 8,
    SHOW_ZONES = 16,
    SHOW_WIREFRAME = 32,
    SHOW_X_RAY = 64,
    SHOW_PANEL = 128,
};

enum { MOST_COLOURS = 256 };

/// The first view, from the command line.
typedef struct settings {
    double frame;
    unsigned shown; ///< SHOW_ bits.
    camera eye;     ///< Its direction, and the size of the window.
    bool has_camera;
    double stand[3], target[3]; ///< Of --camera, in the mesh's coordinates.
    bool is_light;
    shading shades;
    uint8_t colours[MOST_COLOURS][3];
    size_t colour_count;
} settings;

bk_status settings_parse(const arguments *args, settings *first, bk_error *error);

/// Refuses what the source cannot show.
bk_status settings_check(const settings *first, const source *origin, bk_error *error);

// ---- window.c ----------------------------------------------------------------------------------

/// Opens a hidden window of the camera's size. Close it even if this fails.
bk_status window_open(viewer *app, bk_error *error);

/// Gives the camera the size of what the panel leaves of a picture.
void window_lay_out(viewer *app, int width, int height);

/// Draws the scene and the panel into the canvas.
bk_status window_draw(viewer *app, int width, int height, bk_error *error);

void window_close(viewer *app);

// ---- loop.c ------------------------------------------------------------------------------------

/// Shows the window until the user closes it.
bk_status loop_run(viewer *app, invocation *call);

// ---- input.c -----------------------------------------------------------------------------------

/// Comes before the widgets are opened, which pass events on to these callbacks.
void input_listen(viewer *app);

// ---- panel.c -----------------------------------------------------------------------------------

void panel_draw(viewer *app, int width, int height);

#endif
