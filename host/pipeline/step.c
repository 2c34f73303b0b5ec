// What every step does: its beginning and end, its upload and its counters.
#include "scene.h"

static void begin_attempt(bk_scene *scene) {
    scene->result = (bk_result){.scene = scene, .earliest = INFINITY};
    scene->clocks.stage = BK_STAGE_REFIT;
    scene->clocks.since = bk_now();
    bk_follow_context(scene);
    bk_hold_lists(scene);
}

void bk_begin_step(bk_scene *scene) {
    bk_enter(scene->context);
    begin_attempt(scene);
}

bool bk_retry_step(bk_scene *scene) {
    bk_settle_clocks(scene);
    if (!bk_fall_back(scene->context)) return false;
    begin_attempt(scene);
    return true;
}

void bk_activate_vertices(bk_scene *scene) {
    BK_LAUNCH(scene->engine, change_states, scene->vertex_count, .states = &scene->states,
              .keep = BK_IS_FREE | BK_IS_GUIDED, .set = BK_IS_ACTIVE);
}

/// Only a leader's path is looked at. A free vertex can be brought to it, but a prescribed one
/// cannot.
static void check_welds(bk_scene *scene) {
    bk_clear_counters(scene, 0, BK_COUNTER_COUNT);
    BK_LAUNCH(scene->engine, check_welds, scene->vertex_count, .paths = &scene->paths,
              .leaders = &scene->welds, .states = &scene->states, .counters = &scene->counters);
    const uint32_t *counters = bk_read_counters(scene);
    const uint32_t prescribed = ~counters[BK_COUNTER_FIRST_PRESCRIBED],
                   example = ~counters[BK_COUNTER_FIRST_FREE];
    if (prescribed != BK_NONE)
        bk_fail(&scene->engine->error, BK_ERROR_INPUT,
                "the prescribed vertices %u and %u are welded, but move apart",
                scene->leaders[prescribed], prescribed);
    else if (example != BK_NONE)
        bk_log(scene->context, BK_LOG_WARNING,
               "%u welded vertices would part from their seams, and follow them instead (%u "
               "follows %u, for one)",
               counters[BK_COUNTER_PARTING], example, scene->leaders[example]);
}

void bk_load_step(bk_scene *scene, const bk_motion_input *input) {
    scene->bounds = bk_stage_paths(scene, input);
    if (scene->leaders) check_welds(scene);
    scene->units = bk_units_of(scene->bounds, bk_max(input->thickness, scene->largest_thickness));
    scene->is_thick = input->thickness > 0 || input->vertex_thickness;
    bk_activate_vertices(scene);
    scene->spares_surface = scene->is_thick && !input->ignores_surface;
    if (scene->spares_surface) bk_update_surface(scene, input->thickness);
}

bk_status bk_end_step(bk_scene *scene, bk_error *error) {
    bk_settle_clocks(scene);
    const bk_status status = scene->engine->error.status;
    // A device reports a failure late. It may have left a build half done, or lack the memory for
    // lists that have grown.
    if (scene->engine->has_backend_failed) {
        scene->trees.is_built = false;
        if (!scene->engine->budget) bk_reserve_lists(scene);
    }
    if (status != BK_OK && status != BK_PINCHED)
        scene->result = (bk_result){.scene = scene, .earliest = INFINITY};
    scene->result.seconds[BK_STAGE_SETUP] = scene->clocks.setup_seconds;
    scene->result.counts[BK_COUNT_MEMORY] = scene->engine->peak;
    return bk_leave(scene->context, error);
}

void bk_clear_counters(bk_scene *scene, uint32_t first, uint32_t count) {
    bk_clear(scene->engine, &scene->counters, first * sizeof(uint32_t), count * sizeof(uint32_t));
}

const uint32_t *bk_read_counters(bk_scene *scene) {
    static const uint32_t zeros[BK_COUNTER_COUNT] = {0};
    const uint32_t *counters = bk_download(scene->engine, &scene->counters, sizeof zeros);
    return counters ? counters : zeros;
}
