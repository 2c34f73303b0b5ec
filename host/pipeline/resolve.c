// Rounds of detection and response, until a detection of every pair certifies the stored numbers.
#include "scene.h"

enum { DEFAULT_ROUNDS = 128 };

static void change_states(bk_scene *scene, uint32_t clear, uint32_t set) {
    BK_LAUNCH(scene->engine, change_states, scene->vertex_count, .states = &scene->states,
              .keep = ~clear, .set = set);
}

static void run_rounds(bk_scene *scene, bk_limits limits, uint64_t solver_rounds) {
    bk_response *r = &scene->response;
    bk_reserve(&scene->workspace, &r->history, scene->vertex_count * sizeof(uint32_t));
    bk_reserve(&scene->workspace, &r->parents, scene->vertex_count * sizeof(uint32_t));
    BK_LAUNCH(scene->engine, separate_vertices, scene->vertex_count, .parents = &r->history);
    r->contact_count = 0;

    // In between, only pairs with a vertex that moved or was hit are looked at.
    bool sees_all = true;
    for (uint64_t responses = 0; bk_is_ok(scene->engine);) {
        const bool is_first = scene->result.counts[BK_COUNT_ROUNDS]++ == 0;
        bk_refit_trees(scene, 1, is_first);
        bk_find_hits(scene, 1, 1);
        if (is_first) bk_summarise_hits(scene);
        bk_switch_stage(scene, BK_STAGE_RESPONSE);
        change_states(scene, BK_IS_ACTIVE | BK_IS_PINCHED, 0);
        const bool has_responded =
            scene->hits.count > 0 &&
            (responses < solver_rounds
                 ? bk_solve_round(scene, limits)
                 : bk_failsafe_round(scene, limits, responses - solver_rounds));
        if (!has_responded && sees_all) return;
        responses += has_responded;
        sees_all = !has_responded;
        if (sees_all) change_states(scene, 0, BK_IS_ACTIVE);
    }
}

/// Writes the vertices that have a state bit, if `list` is given, and returns their number.
static size_t list_vertices(const bk_scene *scene, const uint32_t *states, uint32_t bit,
                            uint32_t *list) {
    size_t count = 0;
    for (uint32_t v = 0; v < scene->vertex_count; v++) {
        if (!(states[bk_leader_of(scene->leaders, v)] & bit)) continue;
        if (list) list[count] = v;
        count++;
    }
    return count;
}

static void report_vertices(bk_scene *scene, const uint32_t *states) {
    bk_result *result = &scene->result;
    bk_response *r = &scene->response;
    if (!r->reported)
        r->reported =
            bk_allocate(2 * (size_t)scene->vertex_count, sizeof(uint32_t), &scene->engine->error);
    if (!r->reported) return;
    result->touching = r->reported;
    result->pinched = r->reported + scene->vertex_count;
    result->counts[BK_COUNT_TOUCHING] = list_vertices(scene, states, BK_IS_TOUCHING, r->reported);
    result->counts[BK_COUNT_PINCHED] =
        list_vertices(scene, states, BK_IS_PINCHED, r->reported + scene->vertex_count);
    result->counts[BK_COUNT_RIGID_VERTICES] = list_vertices(scene, states, BK_IS_RIGID, NULL);
}

static void write_positions(bk_scene *scene, const bk_path *paths, const uint32_t *states,
                            bk_view end, bk_output output) {
    size_t moved = 0;
    for (uint32_t v = 0; v < scene->vertex_count; v++) {
        const bk_vec to = paths[states[v] & BK_IS_FREE ? bk_leader_of(scene->leaders, v) : v].end,
                     wanted = bk_point_of(end, v);
        moved += to.x != wanted.x || to.y != wanted.y || to.z != wanted.z;
        char *bytes = (char *)output.data + v * output.stride;
        if (output.scalar == BK_DOUBLE) {
            memcpy(bytes, &to, sizeof to);
        } else {
            const float axes[3] = {(float)to.x, (float)to.y, (float)to.z};
            memcpy(bytes, axes, sizeof axes);
        }
    }
    scene->result.counts[BK_COUNT_MOVED] = moved;
}

static void resolve(bk_scene *scene, const bk_motion_input *input, uint64_t solver_rounds,
                    bk_output output) {
    bk_engine *engine = scene->engine;
    bk_load_step(scene, input);
    run_rounds(scene, (bk_limits){.units = scene->units, .is_float = output.scalar == BK_FLOAT},
               solver_rounds);
    bk_clear_counters(scene, BK_COUNTER_GROUPS, 1);
    BK_LAUNCH(engine, count_zones, scene->vertex_count, .parents = &scene->response.history,
              .states = &scene->states, .counters = &scene->counters);
    scene->result.counts[BK_COUNT_ZONES] = bk_read_counters(scene)[BK_COUNTER_GROUPS];

    const uint32_t *states =
        bk_download(engine, &scene->states, scene->vertex_count * sizeof *states);
    const bk_path *paths = bk_download(engine, &scene->paths, scene->vertex_count * sizeof *paths);
    if (!states || !paths) return;
    report_vertices(scene, states);
    if (!bk_is_ok(engine)) return;
    write_positions(scene, paths, states, input->end, output);
    if (scene->result.counts[BK_COUNT_PINCHED])
        bk_fail(&engine->error, BK_PINCHED,
                "%zu vertices are pinched by prescribed motion, vertex %u first",
                scene->result.counts[BK_COUNT_PINCHED], scene->result.pinched[0]);
}

bk_status bk_resolve(bk_scene *scene, bk_view start, bk_view end, const bk_resolve_options *options,
                     bk_output resolved, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_step(scene);
    bk_error *failure = &scene->engine->error;
    bk_resolve_options own;
    bk_read_options(options, &own, sizeof own, failure);
    bk_view output = {resolved.data, resolved.count, resolved.stride, resolved.scalar};
    bk_check_view(&start, "start", scene->vertex_count, failure);
    bk_check_view(&end, "end", scene->vertex_count, failure);
    bk_check_view(&output, "resolved", scene->vertex_count, failure);
    resolved.stride = output.stride;
    // The last resort is to stay at the start, and prescribed vertices must reach the end.
    if (resolved.scalar == BK_FLOAT && (start.scalar == BK_DOUBLE || end.scalar == BK_DOUBLE))
        bk_fail(failure, BK_ERROR_INPUT,
                "resolved holds floats, but it must be as precise as start and end");
    if (bk_is_ok(scene->engine))
        resolve(scene, &(bk_motion_input){start, end, 0, NULL},
                own.rounds ? own.rounds : DEFAULT_ROUNDS, resolved);
    return bk_end_step(scene, error);
}
