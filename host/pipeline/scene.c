// Creating a scene: storing what stays constant.
#include "response.h"

#include <stdio.h>

/// Between the masses of free vertices: keeps their products within a double's range.
#define LARGEST_MASS_RATIO 1e30

/// Inverse masses are relative to the heaviest vertex, and zero for a prescribed one.
static void store_masses(bk_scene *scene, const double *masses, const uint32_t *states,
                         double *values) {
    bk_error *error = &scene->engine->error;
    double heaviest = masses ? 0 : 1;
    for (uint32_t v = 0; masses && v < scene->vertex_count; v++) {
        if (!states[v]) continue;
        if (!(masses[v] > 0 && isfinite(masses[v])))
            bk_fail(error, BK_ERROR_INPUT,
                    "the mass of vertex %u is %g; it must be positive and finite", v, masses[v]);
        heaviest = bk_max(heaviest, masses[v]);
    }
    scene->mass_unit = heaviest;
    memset(values, 0, scene->vertex_count * sizeof *values);
    for (uint32_t v = 0; masses && v < scene->vertex_count; v++) {
        if (!states[v]) continue;
        if (heaviest / masses[v] > LARGEST_MASS_RATIO)
            bk_fail(error, BK_ERROR_INPUT,
                    "the mass of vertex %u is %g, over %g times below the largest", v, masses[v],
                    LARGEST_MASS_RATIO);
        values[bk_leader_of(scene->leaders, v)] += masses[v] / heaviest;
    }
    for (uint32_t v = 0; v < scene->vertex_count; v++)
        values[v] = !states[v] ? 0 : values[v] > 0 ? 1 / values[v] : 1;
    bk_store(&scene->workspace, &scene->inverse_masses, values,
             scene->vertex_count * sizeof *values);
}

/// What follows from each vertex's edges: its spacing, their mean length at rest, and the hubs.
static void store_spacings(bk_scene *scene, const bk_topology *topology, double *values) {
    uint32_t *degrees = bk_new(scene->engine, scene->vertex_count, sizeof *degrees);
    if (!degrees) return;
    memset(values, 0, scene->vertex_count * sizeof *values);
    for (uint32_t e = topology->starts[BK_EDGES]; e < topology->starts[BK_KINDS]; e++) {
        const uint32_t *ends = topology->primitives[e].corner;
        const double length = bk_vec_length(bk_vec_sub(scene->rest[ends[0]], scene->rest[ends[1]]));
        for (int c = 0; c < 2; c++) {
            values[ends[c]] += length;
            degrees[ends[c]]++;
        }
    }
    for (uint32_t v = 0; v < scene->vertex_count; v++) values[v] /= BK_MAX(degrees[v], 1);
    bk_store(&scene->workspace, &scene->spacings, values, scene->vertex_count * sizeof *values);
    bk_store_hubs(scene, topology->primitives, degrees);
    bk_free(scene->engine->heap, degrees);
}

static void store_rules(bk_scene *scene, const bk_scene_options *options) {
    if (!options->groups && !options->masks && !options->self_collision) return;
    bk_rule *rules = bk_new(scene->engine, scene->vertex_count, sizeof *rules);
    if (!rules) return;
    for (uint32_t v = 0; v < scene->vertex_count; v++) {
        const uint32_t object = options->objects ? options->objects[v] : 0;
        rules[v] = (bk_rule){object, options->groups ? options->groups[object] : UINT32_MAX,
                             options->masks ? options->masks[object] : UINT32_MAX,
                             options->self_collision ? options->self_collision[object] : 1};
    }
    bk_store(&scene->workspace, &scene->rules, rules, scene->vertex_count * sizeof *rules);
    bk_free(scene->engine->heap, rules);
}

/// A value for each vertex, or NULL if all are zero. If `is_shared`, those given are for each
/// object.
static double *keep_values(const bk_scene *scene, const double *given, const uint32_t *owners,
                           bool is_shared) {
    double *kept = NULL;
    for (uint32_t v = 0; given && v < scene->vertex_count; v++) {
        const double value = given[owners ? owners[v] : is_shared ? 0 : v];
        if (value == 0) continue;
        if (!kept) kept = bk_new(scene->engine, scene->vertex_count, sizeof *kept);
        if (!kept) break;
        double *own = &kept[bk_leader_of(scene->leaders, v)];
        *own = bk_max(*own, value);
    }
    return kept;
}

static void store_guides(bk_scene *scene, const bk_scene_options *options, uint32_t *states) {
    if (options->guide_count == 0) return;
    bk_error *error = &scene->engine->error;
    bk_freedom *freedoms = bk_new(scene->engine, scene->vertex_count, sizeof *freedoms);
    if (!freedoms) return;
    for (uint32_t v = 0; v < scene->vertex_count; v++) freedoms[v] = (bk_freedom){{0, 0, 0}, 1, 1};
    for (size_t k = 0; k < options->guide_count; k++) {
        const bk_guide *guide = &options->guides[k];
        const uint32_t v = bk_leader_of(scene->leaders, guide->vertex);
        if (states[v] & BK_IS_GUIDED)
            bk_fail(error, BK_ERROR_INPUT, "guide %zu is the second on vertex %u", k,
                    guide->vertex);
        if (states[v] & BK_IS_FREE) states[v] |= BK_IS_GUIDED;
        const bk_vec direction =
            bk_vec_of(guide->direction[0], guide->direction[1], guide->direction[2]);
        freedoms[v] = (bk_freedom){bk_unit_or_zero(direction), guide->kind == BK_GUIDE_LINE,
                                   guide->kind == BK_GUIDE_PLANE};
    }
    bk_store(&scene->workspace, &scene->freedoms, freedoms, scene->vertex_count * sizeof *freedoms);
    bk_free(scene->engine->heap, freedoms);
}

static void keep_objects(bk_scene *scene, const bk_scene_options *options) {
    scene->object_count = options->objects ? options->object_count : 1;
    if (options->objects)
        scene->objects = bk_new(scene->engine, scene->vertex_count, sizeof *scene->objects);
    if (options->objects && scene->objects)
        memcpy(scene->objects, options->objects, scene->vertex_count * sizeof *scene->objects);
}

static void fill_scene(bk_scene *scene, bk_triangles triangles, const bk_scene_options *options,
                       uint32_t *states, double *values, bk_scene *old) {
    const size_t count = scene->vertex_count;
    for (size_t v = 0; v < count; v++) states[v] = BK_IS_FREE;
    for (size_t k = 0; k < options->prescribed_count; k++) states[options->prescribed[k]] = 0;
    bk_weld(scene, options, states, !old && scene->context->options.log);
    keep_objects(scene, options);
    scene->thickness = keep_values(scene, options->thickness, NULL, false);
    for (size_t v = 0; scene->thickness && v < count; v++)
        scene->largest_thickness = bk_max(scene->largest_thickness, scene->thickness[v]);
    scene->friction = keep_values(scene, options->friction, options->objects, true);
    const bk_topology topology =
        bk_topology_of(&scene->context->cpu, scene->vertex_count, triangles, options,
                       scene->leaders, &scene->engine->error);
    scene->originals = topology.originals;
    scene->is_reversed = topology.is_reversed;
    scene->triangle_count = (uint32_t)triangles.count;
    if (bk_is_ok(scene->engine)) {
        memcpy(scene->starts, topology.starts, sizeof scene->starts);
        store_masses(scene, options->masses, states, values);
        store_spacings(scene, &topology, values);
        store_rules(scene, options);
        store_guides(scene, options, states);
        bk_workspace *workspace = &scene->workspace;
        bk_store(workspace, &scene->primitives, topology.primitives,
                 topology.starts[BK_KINDS] * sizeof(bk_primitive));
        bk_write(workspace, &scene->states, states, count * sizeof *states);
        bk_reserve(workspace, &scene->paths, count * sizeof(bk_path));
        bk_reserve(workspace, &scene->counters, BK_COUNTER_COUNT * sizeof(uint32_t));
        bk_reserve_staging(scene);
        bk_hits_init(&scene->hits);
        if (old && old->workspace.is_on_device == workspace->is_on_device)
            bk_inherit_trees(scene, topology.primitives, old);
        if (scene->trees.is_built) bk_log(scene->context, BK_LOG_INFO, "keeping the trees");
        else bk_reserve_trees(scene, NULL);
        scene->response.has_sought_tangles = old && old->response.has_sought_tangles;
        bk_reserve_lists(scene);
        // With the size that is named, any call gets far enough to name the rest of its need.
        if (scene->engine->refused) bk_expect(scene->engine, bk_size_of_first_round(scene));
    }
    bk_free(scene->engine->heap, topology.primitives);
}

static bk_scene *make_scene(bk_context *context, bk_view rest, bk_triangles triangles,
                            const bk_scene_options *options, bk_scene *old) {
    // A mesh has about three edges for two triangles.
    bk_place_job(context, rest.count + triangles.count * 5 / 2 + options->edge_count);
    bk_scene *scene = bk_new(&context->engine, 1, sizeof *scene);
    if (!scene) return NULL;
    scene->context = context;
    scene->engine = scene->workspace.engine = &context->engine;
    scene->vertex_count = (uint32_t)rest.count;
    scene->result = (bk_result){.scene = scene, .earliest = INFINITY};
    scene->rest = bk_new(scene->engine, rest.count, sizeof *scene->rest);
    uint32_t *states = bk_new(scene->engine, rest.count, sizeof *states);
    double *values = bk_new(scene->engine, rest.count, sizeof *values);
    if (scene->rest && states && values) {
        for (size_t v = 0; v < rest.count; v++) scene->rest[v] = bk_point_of(rest, v);
        fill_scene(scene, triangles, options, states, values, old);
    }
    bk_free(scene->engine->heap, values);
    if (bk_keeps_copies(scene->engine)) scene->first_states = states;
    else bk_free(scene->engine->heap, states);
    return scene;
}

/// No contacts can be counted without the scene, so this adds the budget for one on each primitive,
/// which ordinary steps stay below.
static void name_need_to_resolve(bk_scene *scene, bk_error *error) {
    bk_foresee_resolution(&(bk_resolution){.scene = scene}, scene->starts[BK_KINDS]);
    const size_t length = strlen(error->message);
    (void)snprintf(error->message + length, sizeof error->message - length,
                   "; to resolve or untangle a mesh that collides all over, allow %zuM",
                   bk_needed_mebibytes(scene->engine));
}

/// Replaces `*scene`, which is NULL or the scene to take over from.
static bk_status replace_scene(bk_context *context, bk_view rest, bk_triangles triangles,
                               const bk_scene_options *options, bk_scene **scene, bk_error *error) {
    bk_engine *engine = bk_enter(context);
    const double began = bk_now();
    bk_scene_options own;
    bk_scene *made = NULL;
    if (bk_read_options(options, &own, sizeof own, &engine->error) &&
        bk_check_description(&rest, triangles, &own, &engine->error))
        do {
            bk_scene_destroy(made);
            if (*scene) bk_follow_context(*scene);
            made = make_scene(context, rest, triangles, &own, *scene);
        } while (bk_fall_back(context));
    if (made) made->clocks.setup_seconds = made->result.seconds[BK_STAGE_SETUP] = bk_now() - began;
    const bk_status status = bk_leave(context, error);
    if (made && engine->refused && error) name_need_to_resolve(made, error);
    bk_scene_destroy(status == BK_OK ? *scene : made);
    if (status == BK_OK) *scene = made;
    return status;
}

bk_status bk_scene_create(bk_context *context, bk_view rest, bk_triangles triangles,
                          const bk_scene_options *options, bk_scene **scene, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    *scene = NULL;
    if (!context) return bk_refuse_null("context", error);
    return replace_scene(context, rest, triangles, options, scene, error);
}

bk_status bk_scene_remesh(bk_scene **scene, bk_view rest, bk_triangles triangles,
                          const bk_scene_options *options, bk_error *error) {
    if (!scene || !*scene) return bk_refuse_null("scene", error);
    return replace_scene((*scene)->context, rest, triangles, options, scene, error);
}

void bk_scene_destroy(bk_scene *scene) {
    if (!scene) return;
    bk_workspace_release(&scene->workspace);
    bk_free(scene->engine->heap, scene->response.reported);
    bk_free(scene->engine->heap, scene->friction);
    bk_free(scene->engine->heap, scene->thickness);
    bk_free(scene->engine->heap, scene->is_reversed);
    bk_free(scene->engine->heap, scene->originals);
    bk_free(scene->engine->heap, scene->objects);
    bk_free(scene->engine->heap, scene->leaders);
    bk_free(scene->engine->heap, scene->first_states);
    bk_free(scene->engine->heap, scene->rest);
    bk_free(scene->engine->heap, scene);
}
