#include "topology.h"

/// Between the masses of free vertices: keeps their products within a double's range.
#define LARGEST_MASS_RATIO 1e30

/// Inverse masses are relative to the heaviest vertex, and zero for a prescribed one.
static void store_masses(bk_topology *topology, const double *masses, double *values) {
    const uint32_t *states = topology->states;
    bk_error *error = &topology->engine->error;
    double heaviest = masses ? 0 : 1;
    for (uint32_t v = 0; masses && v < topology->vertex_count; v++) {
        if (!states[v]) continue;
        if (!(masses[v] > 0 && isfinite(masses[v])))
            bk_fail(error, BK_ERROR_INPUT,
                    "the mass of vertex %u is %g; it must be positive and finite", v, masses[v]);
        heaviest = bk_max(heaviest, masses[v]);
    }
    topology->mass_unit = heaviest;
    memset(values, 0, topology->vertex_count * sizeof *values);
    for (uint32_t v = 0; masses && v < topology->vertex_count; v++) {
        if (!states[v]) continue;
        if (heaviest / masses[v] > LARGEST_MASS_RATIO)
            bk_fail(error, BK_ERROR_INPUT,
                    "the mass of vertex %u is %g, over %g times below the largest", v, masses[v],
                    LARGEST_MASS_RATIO);
        values[bk_leader_of(topology->leaders, v)] += masses[v] / heaviest;
    }
    for (uint32_t v = 0; v < topology->vertex_count; v++)
        values[v] = !states[v] ? 0 : values[v] > 0 ? 1 / values[v] : 1;
    bk_store(&topology->workspace, &topology->inverse_masses, values,
             topology->vertex_count * sizeof *values);
}

static void store_spacings(bk_topology *topology, double *values) {
    uint32_t *degrees = bk_new(topology->engine, topology->vertex_count, sizeof *degrees);
    if (!degrees) return;
    memset(values, 0, topology->vertex_count * sizeof *values);
    const bk_elements mesh = bk_elements_of(topology);
    for (uint32_t e = 0; e < mesh.edge_count; e++) {
        const uint32_t *ends = mesh.edges[e].corner;
        const double length =
            bk_vec_length(bk_vec_sub(topology->rest[ends[0]], topology->rest[ends[1]]));
        for (int c = 0; c < 2; c++) {
            values[ends[c]] += length;
            degrees[ends[c]]++;
        }
    }
    for (uint32_t v = 0; v < topology->vertex_count; v++) values[v] /= BK_MAX(degrees[v], 1);
    bk_even_out_over_bodies(topology, values);
    bk_store(&topology->workspace, &topology->spacings, values,
             topology->vertex_count * sizeof *values);
    bk_free(topology->engine->heap, degrees);
}

/// A value for each vertex, or NULL if all are zero. If `is_shared`, those given are for each
/// object.
static double *keep_values(const bk_topology *topology, const double *given, const uint32_t *owners,
                           bool is_shared) {
    double *kept = NULL;
    for (uint32_t v = 0; given && v < topology->vertex_count; v++) {
        const double value = given[owners ? owners[v] : is_shared ? 0 : v];
        if (value == 0) continue;
        if (!kept) kept = bk_new(topology->engine, topology->vertex_count, sizeof *kept);
        if (!kept) break;
        double *own = &kept[bk_leader_of(topology->leaders, v)];
        *own = bk_max(*own, value);
    }
    return kept;
}

static void store_guides(bk_topology *topology, const bk_scene_options *options) {
    if (options->guide_count == 0) return;
    uint32_t *states = topology->states;
    bk_error *error = &topology->engine->error;
    bk_freedom *freedoms = bk_new(topology->engine, topology->vertex_count, sizeof *freedoms);
    if (!freedoms) return;
    for (uint32_t v = 0; v < topology->vertex_count; v++)
        freedoms[v] = (bk_freedom){{0, 0, 0}, 1, 1};
    for (size_t k = 0; k < options->guide_count; k++) {
        const bk_guide *guide = &options->guides[k];
        const uint32_t v = bk_leader_of(topology->leaders, guide->vertex);
        if (states[v] & BK_IS_GUIDED)
            bk_fail(error, BK_ERROR_INPUT, "guide %zu is the second on vertex %u", k,
                    guide->vertex);
        if (states[v] & BK_IS_FREE) states[v] |= BK_IS_GUIDED;
        const bk_vec direction =
            bk_vec_of(guide->direction[0], guide->direction[1], guide->direction[2]);
        freedoms[v] = (bk_freedom){bk_unit_or_zero(direction), guide->kind == BK_GUIDE_LINE,
                                   guide->kind == BK_GUIDE_PLANE};
    }
    bk_store(&topology->workspace, &topology->freedoms, freedoms,
             topology->vertex_count * sizeof *freedoms);
    bk_free(topology->engine->heap, freedoms);
}

static void keep_objects(bk_topology *topology, const bk_scene_options *options) {
    topology->object_count = options->objects ? options->object_count : 1;
    if (options->objects)
        topology->objects =
            bk_new(topology->engine, topology->vertex_count, sizeof *topology->objects);
    if (options->objects && topology->objects)
        memcpy(topology->objects, options->objects,
               topology->vertex_count * sizeof *topology->objects);
}

void bk_open_topology(bk_topology *topology, bk_context *context, bk_view rest,
                      bk_triangles triangles, const bk_scene_options *options, bool warns) {
    bk_engine *engine = &context->engine;
    const size_t count = rest.count;
    *topology = (bk_topology){.context = context,
                              .engine = engine,
                              .workspace.engine = engine,
                              .vertex_count = (uint32_t)count,
                              .triangle_count = (uint32_t)triangles.count,
                              .rest = bk_new(engine, count, sizeof(bk_vec)),
                              .states = bk_new(engine, count, sizeof(uint32_t))};
    if (!topology->rest || !topology->states) return;
    for (size_t v = 0; v < count; v++) {
        topology->rest[v] = bk_point_of(rest, v);
        topology->states[v] = BK_IS_FREE;
    }
    for (size_t k = 0; k < options->prescribed_count; k++)
        topology->states[options->prescribed[k]] = 0;
    bk_weld(topology, options, warns);
    keep_objects(topology, options);
    topology->thickness = keep_values(topology, options->thickness, NULL, false);
    for (size_t v = 0; topology->thickness && v < count; v++)
        topology->largest_thickness = bk_max(topology->largest_thickness, topology->thickness[v]);
    topology->friction = keep_values(topology, options->friction, options->objects, true);
    bk_store_primitives(topology, triangles, options);
    // After a refusal by the budget this goes on, so that the message has the total.
    double *values = bk_new(engine, count, sizeof *values);
    if (!values) return;
    store_masses(topology, options->masses, values);
    store_guides(topology, options);
    bk_store_bodies(topology, options, values);
    store_spacings(topology, values);
    bk_store_filters(topology, options);
    bk_free(engine->heap, values);
}

void bk_close_topology(bk_topology *topology) {
    bk_workspace_release(&topology->workspace);
    void *const arrays[] = {topology->originals, topology->is_reversed, topology->rest,
                            topology->states,    topology->leaders,     topology->objects,
                            topology->thickness, topology->friction};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        bk_free(topology->engine->heap, arrays[k]);
}

double bk_mean_spacing(const bk_topology *topology) {
    const double *spacings = bk_stored(&topology->spacings);
    double sum = 0, count = 0;
    for (uint32_t v = 0; spacings && v < topology->vertex_count; v++) {
        sum += spacings[v];
        count += spacings[v] > 0;
    }
    return count > 0 ? sum / count : INFINITY;
}
