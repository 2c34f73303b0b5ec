// The event loop. It sleeps unless something moves.
#include "viewer.h"

#include <string.h>

#define SHORTEST_FRAME (1.0 / 120) ///< For drivers that do not wait for the screen.

/// A widget shows a click only in the picture after the one that took it.
enum { EXTRA_PICTURES = 2 };

static bool is_up_to_date(const viewer *app) {
    const request *shown = &app->picture.shows, *wanted = &app->line.wanted;
    return shown->step == wanted->step && shown->resolved == wanted->resolved &&
           shown->pairs == wanted->pairs && shown->zones == wanted->zones;
}

static bool is_moving(const viewer *app) {
    return app->line.is_playing || app->doing == GESTURE_DRAG;
}

// A bad frame or a failed step does not end the session: the last good picture stays.
static void give_up_request(viewer *app, invocation *call) {
    app->trouble = app->loader.error;
    warnings_keep(&call->warned, BK_LOG_WARNING, app->trouble.message);
    app->line.wanted = app->picture.shows;
    app->line.time = app->look.time;
    app->line.is_playing = false;
    if (app->doing == GESTURE_DRAG) app->doing = GESTURE_NONE;
}

static bk_status take_shot(viewer *app, invocation *call) {
    if (app->loader.status != BK_OK) give_up_request(app, call);
    warnings_print(&call->warned);
    if (app->loader.status != BK_OK) return BK_OK;
    const shot spare = app->picture;
    app->picture = app->loader.picture;
    app->loader.picture = spare;
    app->trouble.status = BK_OK;
    return renderer_load(&app->painter, &app->origin->shape, &app->picture, &call->error);
}

static bk_status request_shot(viewer *app, bk_error *error) {
    if (app->loader.is_busy || is_up_to_date(app)) return BK_OK;
    if (app->doing != GESTURE_DRAG) app->held.vertex = NO_VERTEX;
    return worker_start(&app->loader, app->origin, app->line.wanted, app->held, error);
}

static bk_status present(viewer *app, const char *name, bk_error *error) {
    int width = 0, height = 0;
    glfwGetFramebufferSize(app->window, &width, &height);
    if (width == 0 || height == 0) return BK_OK;
    BK_TRY(window_draw(app, width, height, error));
    canvas_present(&app->sheet);
    glfwSwapBuffers(app->window);
    if (is_moving(app)) return BK_OK; // A title that changes all the time burdens the desktop.
    char title[sizeof app->title];
    snprintf(title, sizeof title, "%.200s, frame %g - Buckram", name,
             (double)app->picture.shows.step + (app->origin->steps ? app->look.time : 0));
    // Setting it causes an event, which would keep the loop awake for ever.
    if (strcmp(title, app->title) != 0) glfwSetWindowTitle(app->window, title);
    memcpy(app->title, title, sizeof title);
    return BK_OK;
}

// Returns when there is reason to draw again. `*due` counts the pictures that are still owed.
static void wait_for_events(const viewer *app, double drawn_at, int *due) {
    const bool has_work =
        app->loader.is_busy ? app->loader.is_done : is_moving(app) || !is_up_to_date(app);
    if (has_work || (*due > 0 && !is_moving(app))) {
        glfwWaitEventsTimeout(fmax(drawn_at + SHORTEST_FRAME - glfwGetTime(), 1e-4));
        *due = has_work ? EXTRA_PICTURES : *due - 1;
        return;
    }
    glfwWaitEvents();
    *due = EXTRA_PICTURES;
}

bk_status loop_run(viewer *app, invocation *call) {
    glfwShowWindow(app->window);
    double played_until = glfwGetTime();
    bool was_moving = false;
    for (int due = EXTRA_PICTURES; !glfwWindowShouldClose(app->window);) {
        const double now = glfwGetTime();
        if (worker_collect(&app->loader)) BK_TRY(take_shot(app, call));
        // The wait for a step counts as time played, so that a source that can keeps its rate.
        if (!was_moving) played_until = now;
        was_moving = is_moving(app);
        if (was_moving && is_up_to_date(app)) {
            app->look.time = (float)app->line.time;
            timeline_play(&app->line, now - played_until);
            played_until = now;
        }
        BK_TRY(request_shot(app, &call->error));
        if (app->has_new_input) due = EXTRA_PICTURES;
        app->has_new_input = false;
        BK_TRY(present(app, call->args.operands[0], &call->error));
        wait_for_events(app, now, &due);
    }
    return BK_OK;
}
