#include "step.h"

void bk_open_step(bk_step *step, const bk_topology *topology) {
    const size_t count = topology->vertex_count;
    *step = (bk_step){.topology = topology,
                      .engine = topology->engine,
                      .workspace.engine = topology->engine,
                      .rules = &topology->rules};
    bk_write(&step->workspace, &step->states, topology->states, count * sizeof(uint32_t));
    bk_reserve(&step->workspace, &step->paths, count * sizeof(bk_path));
    bk_reserve(&step->workspace, &step->counters, BK_COUNTER_COUNT * sizeof(uint32_t));
}

size_t bk_size_of_step(const bk_topology *topology) {
    return topology->vertex_count * (sizeof(uint32_t) + sizeof(bk_path)) +
           BK_COUNTER_COUNT * sizeof(uint32_t);
}

void bk_close_step(bk_step *step) {
    bk_finish(step->engine);
    bk_workspace_release(&step->workspace);
}

void bk_skip_self_collisions(bk_step *step) {
    const bk_topology *topology = step->topology;
    const size_t size = topology->vertex_count * sizeof(bk_rule);
    const bk_rule *given = bk_stored(&topology->rules);
    bk_reserve(&step->workspace, &step->own_rules, size);
    bk_rule *rules = bk_host_memory(step->engine, &step->own_rules);
    for (uint32_t v = 0; rules && v < topology->vertex_count; v++)
        rules[v] = (bk_rule){bk_object_of_vertex(topology, v), given ? given[v].groups : UINT32_MAX,
                             given ? given[v].mask : UINT32_MAX, false};
    bk_upload(step->engine, &step->own_rules, size);
    step->rules = &step->own_rules;
}

void bk_change_vertex_states(bk_step *step, uint32_t clear, uint32_t set) {
    BK_LAUNCH(step->engine, change_states, step->topology->vertex_count, .states = &step->states,
              .keep = ~clear, .set = set);
}

void bk_activate_vertices(bk_step *step) {
    bk_change_vertex_states(step, ~(uint32_t)(BK_IS_FREE | BK_IS_GUIDED), BK_IS_ACTIVE);
}

void bk_restore_step(bk_step *step) {
    bk_restore_paths(step);
    bk_write(&step->workspace, &step->states, step->topology->states,
             step->topology->vertex_count * sizeof(uint32_t));
    bk_activate_vertices(step);
}

/// Only a leader's path is looked at. A free vertex can be brought to it, but a prescribed one
/// cannot.
static void check_welds(bk_step *step) {
    bk_clear_counters(step, 0, BK_COUNTER_COUNT);
    BK_LAUNCH(step->engine, check_welds, step->topology->vertex_count, .paths = &step->paths,
              .leaders = &step->topology->welds, .states = &step->states,
              .counters = &step->counters);
    const uint32_t *counters = bk_read_counters(step);
    const uint32_t prescribed = ~counters[BK_COUNTER_FIRST_PRESCRIBED],
                   example = ~counters[BK_COUNTER_FIRST_FREE];
    if (prescribed != BK_NONE)
        bk_fail(&step->engine->error, BK_ERROR_INPUT,
                "the prescribed vertices %u and %u are welded, but move apart",
                step->topology->leaders[prescribed], prescribed);
    else if (example != BK_NONE)
        bk_log(step->topology->context, BK_LOG_WARNING,
               "%u welded vertices would part from their seams, and follow them instead (%u "
               "follows %u, for one)",
               counters[BK_COUNTER_PARTING], example, step->topology->leaders[example]);
}

void bk_load_step(bk_step *step, const bk_motion_input *input) {
    step->bounds = bk_stage_paths(step, input);
    if (step->topology->leaders) check_welds(step);
    step->units =
        bk_units_of(step->bounds, bk_max(input->thickness, step->topology->largest_thickness));
    step->is_thick = input->thickness > 0 || input->vertex_thickness;
    bk_activate_vertices(step);
    step->spares_surface = step->is_thick && !input->ignores_surface;
    step->thickness = input->thickness;
}

void bk_clear_counters(bk_step *step, uint32_t first, uint32_t count) {
    bk_clear(step->engine, &step->counters, first * sizeof(uint32_t), count * sizeof(uint32_t));
}

const uint32_t *bk_read_counters(bk_step *step) {
    static const uint32_t zeros[BK_COUNTER_COUNT] = {0};
    const uint32_t *counters = bk_download(step->engine, &step->counters, sizeof zeros);
    return counters ? counters : zeros;
}
