// Opens the window, and puts the scene and the panel into its picture.
#include "viewer.h"
#include "widgets.h"

static bk_status refuse(const char *what, bk_error *error) {
    const char *cause = NULL;
    glfwGetError(&cause);
    return BK_FAIL(error, BK_ERROR_DEVICE, NULL, "%s (%s)", what, cause ? cause : "no cause given");
}

bk_status window_open(viewer *app, bk_error *error) {
    if (!glfwInit()) return refuse("there is no display; xvfb-run provides one", error);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    app->window = glfwCreateWindow(app->eye.width, app->eye.height, "Buckram", NULL, NULL);
    if (!app->window) return refuse("cannot open a window with OpenGL 3.3", error);
    glfwMakeContextCurrent(app->window);
    glfwSwapInterval(1);
    BK_TRY(renderer_create(&app->painter, &app->origin->shape, error));
    input_listen(app);
    if (!app->shows_panel) return BK_OK;
    app->has_widgets = widgets_open(app->window);
    return app->has_widgets ? BK_OK : refuse("cannot start Dear ImGui", error);
}

void window_lay_out(viewer *app, int width, int height) {
    const int panel = app->shows_panel ? widgets_panel_pixels(app->window) : 0;
    app->eye.width = width > panel ? width - panel : 1;
    app->eye.height = height;
}

bk_status window_draw(viewer *app, int width, int height, bk_error *error) {
    window_lay_out(app, width, height);
    BK_TRY(canvas_begin(&app->sheet, width, height, error));
    glViewport(width - app->eye.width, 0, app->eye.width, height);
    // While another step is on its way, the one at hand stays where it was.
    if (app->picture.shows.step == app->line.wanted.step) app->look.time = (float)app->line.time;
    renderer_draw(&app->painter, &app->eye, app->look);
    canvas_flatten(&app->sheet);
    if (app->shows_panel) panel_draw(app, width, height);
    return BK_OK;
}

void window_close(viewer *app) {
    if (app->has_widgets) widgets_close();
    glfwTerminate();
}
