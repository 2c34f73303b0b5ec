// Vertices that coincide in the rest shape.
#include "topology.h"

/// For each vertex, the first of its object that lies at the same place.
static uint32_t *find_coincident(const bk_topology *topology, const uint32_t *objects) {
    struct {
        bk_vec place;
        uint64_t object;
    } *records = bk_new(topology->engine, topology->vertex_count, sizeof *records);
    if (!records) return NULL;
    for (uint32_t v = 0; v < topology->vertex_count; v++) {
        // Adding zero gives -0 the bytes of 0.
        records[v].place = bk_vec_add(topology->rest[v], bk_vec_of(0, 0, 0));
        records[v].object = objects ? objects[v] : 0;
    }
    uint32_t *firsts = bk_first_equal_records(records, sizeof *records, topology->vertex_count,
                                              topology->engine->heap, &topology->engine->error);
    bk_free(topology->engine->heap, records);
    return firsts;
}

/// An obstacle meets only free vertices of other objects, so its own need no welding, and may part.
static void keep_obstacles_apart(const bk_topology *topology, const bk_scene_options *options,
                                 const uint32_t *states, uint32_t *leaders) {
    const uint32_t *objects = options->objects;
    bool *has_free =
        bk_new(topology->engine, objects ? options->object_count : 1, sizeof *has_free);
    for (uint32_t v = 0; has_free && v < topology->vertex_count; v++)
        has_free[objects ? objects[v] : 0] |= states[v] != 0;
    for (uint32_t v = 0; has_free && v < topology->vertex_count; v++)
        if (!has_free[objects ? objects[v] : 0]) leaders[v] = v;
    bk_free(topology->engine->heap, has_free);
}

void bk_weld(bk_topology *topology, const bk_scene_options *options, bool warns) {
    const uint32_t *states = topology->states;
    const bool should_weld = options->flags & BK_SCENE_WELD;
    if (!should_weld && !warns) return;
    uint32_t *leaders = find_coincident(topology, options->objects);
    if (!leaders) return;
    keep_obstacles_apart(topology, options, states, leaders);
    uint32_t count = 0, example = 0;
    for (uint32_t v = 0; v < topology->vertex_count; v++)
        if (leaders[v] != v && (should_weld || states[v] || states[leaders[v]]) && count++ == 0)
            example = v;
    if (count && !should_weld)
        bk_log(topology->context, BK_LOG_WARNING,
               "%u vertices coincide with an earlier one (%u with %u, for one), and so touch it; "
               "welding treats them as one",
               count, example, leaders[example]);
    if (!count || !should_weld) {
        bk_free(topology->engine->heap, leaders);
        return;
    }
    // The first vertex of each place notes its first prescribed one, and the rest then look there.
    for (uint32_t v = 0; v < topology->vertex_count; v++)
        if (!states[v] && leaders[v] < v && states[leaders[leaders[v]]]) leaders[leaders[v]] = v;
    for (uint32_t v = 0; v < topology->vertex_count; v++)
        if (leaders[v] < v) leaders[v] = leaders[leaders[v]];
    topology->leaders = leaders;
    bk_store(&topology->workspace, &topology->welds, leaders,
             topology->vertex_count * sizeof *leaders);
}
