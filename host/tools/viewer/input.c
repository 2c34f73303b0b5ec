// The mouse and the keys.
#include "viewer.h"

static viewer *take_event(GLFWwindow *window) {
    viewer *app = glfwGetWindowUserPointer(window);
    app->has_new_input = true;
    return app;
}

static float cursor_in_scene(const viewer *app) {
    return app->cursor[0] - (float)(app->sheet.width - app->eye.width);
}

// Takes the free vertex nearest to the point of cloth or rod under the cursor.
static bool grab(viewer *app) {
    vec3 spot = {cursor_in_scene(app) + 0.5F, (float)app->sheet.height - app->cursor[1] - 0.5F};
    if (!source_is_live(app->origin) ||
        !canvas_probe(&app->sheet, (int)app->cursor[0], (int)spot[1], &spot[2]))
        return false;
    mat4 view, projection;
    camera_view(&app->eye, view);
    camera_projection(&app->eye, app->picture.reach, projection);
    glm_mat4_mul(projection, view, projection);
    glm_unproject(spot, projection, (vec4){0, 0, (float)app->eye.width, (float)app->eye.height},
                  spot);
    const model *shape = &app->origin->shape;
    float least = FLT_MAX;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        float *position = app->picture.vertices[v].position[0];
        const float distance = glm_vec3_distance2(position, spot);
        if (shape->roles[v].is_obstacle || shape->roles[v].is_pinned || !(distance < least))
            continue;
        least = distance;
        app->held.vertex = v;
        glm_vec3_copy(position, app->held.target);
    }
    return least < FLT_MAX;
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers) {
    viewer *app = take_event(window);
    if (action == GLFW_RELEASE || cursor_in_scene(app) < 0) app->doing = GESTURE_NONE;
    else if (button != GLFW_MOUSE_BUTTON_LEFT || (modifiers & GLFW_MOD_SHIFT))
        app->doing = GESTURE_PAN;
    else app->doing = !(modifiers & GLFW_MOD_CONTROL) && grab(app) ? GESTURE_DRAG : GESTURE_ORBIT;
}

static void on_cursor(GLFWwindow *window, double x, double y) {
    viewer *app = take_event(window);
    int width = 0;
    glfwGetWindowSize(window, &width, NULL);
    const double pixels_a_unit = width ? (double)app->sheet.width / width : 1;
    const float now[2] = {(float)(x * pixels_a_unit), (float)(y * pixels_a_unit)};
    const float dx = now[0] - app->cursor[0], dy = now[1] - app->cursor[1];
    app->cursor[0] = now[0];
    app->cursor[1] = now[1];
    if (app->doing == GESTURE_ORBIT) camera_orbit(&app->eye, dx, dy);
    if (app->doing == GESTURE_PAN) camera_pan(&app->eye, dx, dy);
    if (app->doing == GESTURE_DRAG) camera_slide(&app->eye, dx, dy, app->held.target);
}

static void on_scroll(GLFWwindow *window, double across, double notches) {
    (void)across;
    viewer *app = take_event(window);
    if (cursor_in_scene(app) >= 0) camera_zoom(&app->eye, (float)notches);
}

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    viewer *app = take_event(window);
    if (action == GLFW_RELEASE) return;
    switch (key) {
    case GLFW_KEY_LEFT: timeline_step(&app->line, false); break;
    case GLFW_KEY_RIGHT: timeline_step(&app->line, true); break;
    case GLFW_KEY_HOME: timeline_seek(&app->line, 0); break;
    case GLFW_KEY_END:
        if (app->origin->steps) timeline_seek(&app->line, (double)app->origin->steps);
        break;
    case GLFW_KEY_TAB: app->shows_panel ^= action == GLFW_PRESS; break;
    case GLFW_KEY_ESCAPE: glfwSetWindowShouldClose(window, GLFW_TRUE); break;
    default: break;
    }
}

// Letters come as characters, so that they follow the keyboard's layout.
static void on_character(GLFWwindow *window, unsigned character) {
    viewer *app = take_event(window);
    timeline *line = &app->line;
    const bool is_live = source_is_live(app->origin), has_steps = app->origin->steps > 0;
    switch (character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character) {
    case ' ': line->is_playing ^= is_live || has_steps; break;
    case '1': timeline_go_to(line, MOMENT_START); break;
    case '2': timeline_go_to(line, MOMENT_END); break;
    case '3': timeline_go_to(line, MOMENT_RESOLVED); break;
    case 'p': line->wanted.pairs ^= !is_live; break;
    case 'z': line->wanted.zones ^= has_steps; break;
    case 'w': app->look.wireframe ^= true; break;
    case 'x': app->look.x_ray ^= true; break;
    case 'u':
        app->eye.z_is_up ^= true;
        camera_fit(&app->eye, &app->origin->shape, &app->picture);
        break;
    case 'f': camera_fit(&app->eye, &app->origin->shape, &app->picture); break;
    case 'q': glfwSetWindowShouldClose(window, GLFW_TRUE); break;
    default: break;
    }
}

static void on_refresh(GLFWwindow *window) {
    take_event(window);
}

void input_listen(viewer *app) {
    glfwSetWindowUserPointer(app->window, app);
    glfwSetMouseButtonCallback(app->window, on_button);
    glfwSetCursorPosCallback(app->window, on_cursor);
    glfwSetScrollCallback(app->window, on_scroll);
    glfwSetKeyCallback(app->window, on_key);
    glfwSetCharCallback(app->window, on_character);
    glfwSetWindowRefreshCallback(app->window, on_refresh);
}
