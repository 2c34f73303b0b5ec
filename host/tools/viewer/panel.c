// The controls at the left of the window.
#include "viewer.h"
#include "widgets.h"

#define SLOWEST_RATE 0.1F
#define FASTEST_RATE 120.0F

static void playback_controls(timeline *line) {
    if (line->origin->steps) {
        float frame = (float)timeline_frame(line);
        if (widgets_slider("frame", &frame, 0, (float)line->origin->steps, false)) {
            line->is_playing = false;
            timeline_seek(line, frame);
        }
    }
    widgets_slider("a second", &line->rate, SLOWEST_RATE, FASTEST_RATE, true);
    if (widgets_button(line->is_playing ? "pause###play" : "play ###play"))
        line->is_playing ^= true;
    widgets_same_line();
    if (widgets_button("first")) timeline_seek(line, 0);
    widgets_same_line();
    if (line->origin->steps) {
        if (widgets_button("back")) timeline_step(line, false);
        widgets_same_line();
    }
    if (widgets_button("next")) timeline_step(line, true);
}

static void step_controls(timeline *line) {
    static const char *const names[] = {"start", "end", "resolved"};
    for (moment when = MOMENT_START; when <= MOMENT_RESOLVED; when++) {
        if (when != MOMENT_START) widgets_same_line();
        if (widgets_choice(names[when], timeline_moment(line) == when)) timeline_go_to(line, when);
    }
    widgets_switch("zones", &line->wanted.zones);
}

static void list_keys(const source *origin) {
    enum { STILL = 1, STEPS = 2, LIVE = 4, ALL = 7 };
    static const struct {
        unsigned sources;
        const char *key, *action;
    } keys[] = {{STILL | STEPS, "drag", "orbit"},
                {LIVE, "drag cloth", "pull it"},
                {LIVE, "drag beside", "orbit"},
                {LIVE, "Ctrl+drag", "orbit"},
                {ALL, "right drag", "pan"},
                {ALL, "wheel", "zoom"},
                {ALL, "F", "fit"},
                {ALL, "U", "y or z up"},
                {STEPS | LIVE, "Space", "play, pause"},
                {STEPS, "Left, Right", "frames"},
                {STEPS, "Home, End", "first, last"},
                {LIVE, "Right", "next frame"},
                {LIVE, "Home", "restart"},
                {STEPS, "1, 2, 3", "start, end, resolved"},
                {STEPS, "Z", "zones"},
                {STILL | STEPS, "P", "colliding pairs"},
                {ALL, "W", "wireframe"},
                {ALL, "X", "x-ray"},
                {ALL, "Tab", "panel"},
                {ALL, "Q, Esc", "quit"}};
    const unsigned kind = source_is_live(origin) ? LIVE : origin->steps ? STEPS : STILL;
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        char row[64];
        snprintf(row, sizeof row, "%-12s %s", keys[i].key, keys[i].action);
        if (keys[i].sources & kind) widgets_hint(row);
    }
}

static void report(const viewer *app) {
    const model *shape = &app->origin->shape;
    char sizes[96];
    snprintf(sizes, sizeof sizes, "%zu vertices, %zu triangles", shape->vertex_count,
             shape->triangles.count);
    widgets_text(sizes);
    if (*app->picture.summary) widgets_text(app->picture.summary);
    if (app->trouble.status != BK_OK) widgets_alarm(app->trouble.message);
    const bool is_awaited = !app->line.is_playing && app->doing != GESTURE_DRAG;
    widgets_hint(app->loader.is_busy && is_awaited ? "working..." : "");
}

void panel_draw(viewer *app, int width, int height) {
    const source *origin = app->origin;
    widgets_begin(app->window, width, height);
    if (origin->steps || source_is_live(origin)) {
        playback_controls(&app->line);
        widgets_rule();
    }
    if (origin->steps) step_controls(&app->line);
    if (!source_is_live(origin)) widgets_switch("colliding pairs", &app->line.wanted.pairs);
    widgets_switch("wireframe", &app->look.wireframe);
    widgets_switch("x-ray", &app->look.x_ray);
    widgets_rule();
    report(app);
    widgets_rule();
    list_keys(origin);
    widgets_end();
}
