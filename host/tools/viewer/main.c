// buckram-view, which `buckram view` runs with its own arguments.
#include "viewer.h"

#define FRAMES_A_SECOND 30.0F
#define LEAST_SECONDS_A_LOOP 2.0F

static void apply(viewer *app, const settings *first, const arguments *args) {
    source *origin = app->origin;
    model_rank_objects(&origin->shape);
    origin->shape.colours = first->colours;
    origin->shape.colour_count = first->colour_count;
    origin->shape.shades = first->shades;
    const bool is_live = source_is_live(origin), is_interactive = !args->given[OPTION_SCREENSHOT];
    // A lone step is opened for its collisions, but a long run would play slowly with them.
    const unsigned shown = args->given[OPTION_SHOW] ? first->shown
                           : origin->steps == 1     ? SHOW_PAIRS
                                                    : 0;
    app->line = (timeline){
        .origin = origin,
        .wanted = {.resolved = shown & SHOW_RESOLVED,
                   .pairs = shown & SHOW_PAIRS,
                   .zones = shown & SHOW_ZONES},
        .is_playing = is_live && is_interactive && !args->given[OPTION_FRAME],
        .rate = is_live ? (float)(1 / origin->frame_seconds)
                        : fminf(FRAMES_A_SECOND, (float)origin->steps / LEAST_SECONDS_A_LOOP)};
    timeline_seek(&app->line, first->frame);
    if (shown & SHOW_START) app->line.time = 0;
    if ((shown & SHOW_END) || ((shown & SHOW_RESOLVED) && app->line.time == 0)) app->line.time = 1;
    app->eye = first->eye;
    app->look = (style){.wireframe = shown & SHOW_WIREFRAME,
                        .x_ray = shown & SHOW_X_RAY,
                        .is_light = first->is_light};
    app->shows_panel = is_interactive || (shown & SHOW_PANEL);
    app->held.vertex = NO_VERTEX;
}

static bk_status show(viewer *app, const settings *first, invocation *call) {
    bk_error *error = &call->error;
    const char *screenshot = call->args.given[OPTION_SCREENSHOT];
    source *origin = app->origin;
    BK_TRY(window_open(app, error));
    BK_TRY(origin->fill(origin, app->line.wanted, app->held, &app->picture, error));
    app->picture.shows = app->line.wanted;
    BK_TRY(renderer_load(&app->painter, &origin->shape, &app->picture, error));

    int width = app->eye.width, height = app->eye.height;
    if (!screenshot) glfwGetFramebufferSize(app->window, &width, &height);
    window_lay_out(app, width, height);
    if (first->has_camera) camera_place(&app->eye, &origin->shape, first->stand, first->target);
    else camera_fit(&app->eye, &origin->shape, &app->picture);
    if (!screenshot) {
        warnings_print(&call->warned);
        return loop_run(app, call);
    }
    BK_TRY(window_draw(app, width, height, error));
    return canvas_write_png(&app->sheet, screenshot, error);
}

static bk_status run_view(invocation *call) {
    settings first;
    BK_TRY(settings_parse(&call->args, &first, &call->error));
    call->args.context.progress = worker_is_cancelled;
    viewer app = {0};
    bk_status status =
        (live_is_scene(call->args.operands[0]) ? live_open : recording_open)(call, &app.origin);
    if (status == BK_OK) status = settings_check(&first, app.origin, &call->error);
    if (status == BK_OK) {
        apply(&app, &first, &call->args);
        status = show(&app, &first, call);
    }
    worker_close(&app.loader);
    window_close(&app);
    shot_free(&app.picture);
    if (app.origin) app.origin->close(app.origin);
    return status;
}

int main(int argc, char **argv) {
    static const command view = VIEW_COMMAND(run_view);
    invocation call = invocation_begin();
    return invocation_end(&call, invocation_run(&view, argc, argv, &call));
}
