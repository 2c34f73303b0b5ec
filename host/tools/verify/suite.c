#include "suite.h"

#include "degenerate.h"
#include "host/base/error.h"
#include "scripts.h"

#include <stdlib.h>
#include <string.h>

enum { TRIANGLES = 1500, QUERIES = 2000, PIN_SPACING = 37, MASS_CLASSES = 7 };

typedef struct recipe {
    const char *name;
    const char *scene; ///< NULL: single queries.
    uint64_t query_seed;
    bk_resolve_options response;
    bool in_floats, with_obstacle, with_pins_and_masses, with_guides, with_tethers, with_velocities;
    bool is_reversed; ///< From the tangled end back to the clean start.
} recipe;

static const recipe recipes[] = {
    {.name = "layers-double", .scene = "layers"},
    {.name = "layers-obstacle", .scene = "layers", .in_floats = true, .with_obstacle = true},
    {.name = "twist-float", .scene = "twist", .in_floats = true},
    {.name = "twist-thickness", .scene = "twist", .response = {.thickness = 0.004}},
    {.name = "pile-pins-masses", .scene = "pile", .with_pins_and_masses = true},
    {.name = "pile-fail-safe", .scene = "pile", .in_floats = true, .response = {.rounds = 1}},
    {.name = "layers-friction",
     .scene = "layers",
     .response = {.thickness = 0.002, .friction = 0.3},
     .with_obstacle = true},
    {.name = "pile-tethers",
     .scene = "pile",
     .response = {.strain_limit = 0.1},
     .with_tethers = true},
    {.name = "twist-guides", .scene = "twist", .with_guides = true},
    {.name = "pile-release",
     .scene = "pile",
     .response = {.flags = BK_RESOLVE_RELEASE},
     .is_reversed = true},
    {.name = "layers-velocities",
     .scene = "layers",
     .response = {.duration = 0.01, .restitution = 0.5},
     .in_floats = true,
     .with_velocities = true},
    {.name = "twist-conjugate",
     .scene = "twist",
     .response = {.solver = BK_SOLVER_CONJUGATE_GRADIENTS}},
    {.name = "pile-straight", .scene = "pile", .response = {.flags = BK_RESOLVE_STRAIGHT}},
    {.name = "queries", .query_seed = 6},
    {.name = "queries-thickness", .query_seed = 7, .response = {.thickness = 1e-3}},
};

static const struct {
    const char *name;
    uint64_t digest;
} records[] = {
#include "digests.inc"
};

// The recipes come first, and then the scripts.
enum { RECIPES = sizeof recipes / sizeof *recipes };

size_t bk_suite_size(void) {
    return RECIPES + bk_script_count;
}

static const char *name_of(size_t index) {
    return index < RECIPES ? recipes[index].name : bk_scripts[index - RECIPES].name;
}

size_t bk_suite_find(const char *name) {
    size_t index = 0;
    while (index < bk_suite_size() && strcmp(name_of(index), name) != 0) index++;
    return index;
}

size_t bk_suite_sample(void) {
    return RECIPES - 1;
}

// A case without a record gets 0, and so fails until it is recorded.
static uint64_t recorded_digest(const char *name) {
    for (size_t i = 0; i < sizeof records / sizeof *records; i++)
        if (strcmp(records[i].name, name) == 0) return records[i].digest;
    return 0;
}

static bool round_to_floats(bk_suite_case *made) {
    const size_t count = made->generated.vertex_count;
    made->floats = malloc(6 * count * sizeof *made->floats);
    if (!made->floats) return false;
    for (size_t i = 0; i < 3 * count; i++) {
        made->floats[i] = (float)made->generated.start[i];
        made->floats[3 * count + i] = (float)made->generated.end[i];
    }
    made->input.step.start = bk_floats(made->floats, count, 0);
    made->input.step.end = bk_floats(made->floats + 3 * count, count, 0);
    return true;
}

static bool describe_vertices(const recipe *how, bk_suite_case *made) {
    const size_t count = made->generated.vertex_count;
    made->prescribed = malloc(count * sizeof *made->prescribed);
    made->objects = malloc(count * sizeof *made->objects);
    made->masses = malloc(count * sizeof *made->masses);
    if (!made->prescribed || !made->objects || !made->masses) return false;

    bk_scene_options *options = &made->input.step.options;
    for (uint32_t v = 0; v < count; v++) {
        made->objects[v] = how->with_obstacle && v >= count - made->generated.body_vertex_count;
        made->masses[v] = 0.3 * (1 + v % MASS_CLASSES);
        if (made->objects[v] || (how->with_pins_and_masses && v % PIN_SPACING == 0))
            made->prescribed[options->prescribed_count++] = v;
    }
    options->prescribed = made->prescribed;
    options->objects = made->objects;
    options->object_count = how->with_obstacle ? 2 : 1;
    if (how->with_pins_and_masses) options->masses = made->masses;
    return true;
}

static void spread_constraints(const recipe *how, bk_suite_case *made) {
    const bk_generated_step *generated = &made->generated;
    for (uint32_t k = 0; k < BK_SUITE_CONSTRAINTS; k++) {
        const uint32_t vertex = k * (uint32_t)(generated->vertex_count / BK_SUITE_CONSTRAINTS);
        made->guides[k] =
            (bk_guide){vertex, k % 2 ? BK_GUIDE_LINE : BK_GUIDE_PLANE, {0.3, 1, 0.1 * k}};
        // Each is tied to its neighbours in the row, closer than it lies.
        made->attachments[k] =
            (bk_attachment){vertex, {vertex + 1, vertex + 2, vertex + 3}, {0.7, 0.2, 0.1}, 0.04};
    }
    bk_step_input *step = &made->input.step;
    step->options.guides = made->guides;
    step->options.guide_count = how->with_guides ? BK_SUITE_CONSTRAINTS : 0;
    step->response.attachments = made->attachments;
    step->response.attachment_count = how->with_tethers ? BK_SUITE_CONSTRAINTS : 0;
}

static bk_status make_step(const recipe *how, bk_suite_case *made, bk_error *error) {
    bk_generated_step *step = &made->generated;
    BK_TRY(bk_step_generate(how->scene, TRIANGLES, step, error));
    if (how->is_reversed) {
        double *clean = step->start;
        step->start = step->end;
        step->end = clean;
    }
    made->input.step.start = bk_doubles(step->start, step->vertex_count, 0);
    made->input.step.end = bk_doubles(step->end, step->vertex_count, 0);
    made->input.step.triangles = bk_indices(step->triangles, step->triangle_count);
    spread_constraints(how, made);
    if (describe_vertices(how, made) && (!how->in_floats || round_to_floats(made))) return BK_OK;
    return BK_NO_MEMORY(error, NULL);
}

static bk_status follow_recipe(const recipe *how, bk_suite_case *made, bk_error *error) {
    made->input.step = (bk_step_input){.options = BK_SCENE_OPTIONS_INIT,
                                       .response = how->response,
                                       .wants_velocities = how->with_velocities};
    made->input.step.response.size = sizeof how->response;
    if (how->scene) return make_step(how, made, error);
    made->queries = malloc(QUERIES * sizeof *made->queries);
    if (!made->queries) return BK_NO_MEMORY(error, NULL);
    bk_degenerate_queries(how->query_seed, made->queries, QUERIES);
    made->input.queries = made->queries;
    made->input.query_count = QUERIES;
    return BK_OK;
}

static bk_status prepare_script(const bk_script *script, bk_suite_case *made, bk_error *error) {
    if (!script->make_mesh(&made->mesh)) return BK_NO_MEMORY(error, NULL);
    const bk_generated_step *step = &made->mesh.step;
    made->input.script = script->calls;
    made->input.step =
        (bk_step_input){.start = bk_doubles(step->start, step->vertex_count, 0),
                        .end = bk_doubles(step->end, step->vertex_count, 0),
                        .triangles = bk_indices(step->triangles, step->triangle_count),
                        .options = bk_suite_mesh_options(&made->mesh),
                        .response = script->response,
                        .wants_velocities = script->wants_velocities};
    made->input.step.response.size = sizeof script->response;
    return BK_OK;
}

bk_status bk_suite_case_make(size_t index, bk_suite_case *made, bk_error *error) {
    *made = (bk_suite_case){.input = {.name = name_of(index),
                                      .has_recorded_digest = true,
                                      .recorded_digest = recorded_digest(name_of(index))}};
    return index < RECIPES ? follow_recipe(&recipes[index], made, error)
                           : prepare_script(&bk_scripts[index - RECIPES], made, error);
}

void bk_suite_case_free(bk_suite_case *made) {
    bk_suite_mesh_free(&made->mesh);
    bk_step_free(&made->generated);
    free(made->floats);
    free(made->prescribed);
    free(made->objects);
    free(made->masses);
    free(made->queries);
}
