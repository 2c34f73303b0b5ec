#include "body.h"

#define LEAST_THICKNESS 1e-3 ///< Of the mean edge: contacts need some gap to work in.
#define LEAST_MASS 1e-2      ///< Of the object's mean, for vertices with no area around them.

enum {
    LARGE_CLOTH = 200,
    LEAST_CHUNK = 512,
    USUAL_CHUNK = 2048,
    MOST_CHUNK = 8192,
    USUAL_CHUNKS = 8
};

static void renumber(bk_body *body, const bk_sim_model *model, const uint32_t *numbers) {
    for (uint32_t t = 0; t < model->triangle_count; t++)
        for (int c = 0; c < 3; c++) body->triangles[t][c] = numbers[model->triangles[t][c]];
    for (uint32_t e = 0; e < model->edge_count; e++)
        for (int c = 0; c < 2; c++) body->edges[e][c] = numbers[model->edges[e][c]];
}

static bool build_graph(bk_graph *graph, bk_arena *arena, const bk_body *body,
                        const bk_sim_model *model, uint32_t vertex_count) {
    return bk_graph_build(graph, arena,
                          (bk_graph_input){body->triangles[0], body->edges[0], vertex_count,
                                           model->triangle_count, model->edge_count});
}

/// A cut weakens the preconditioner, so rods, rigid objects and small components stay whole.
static uint32_t chunks_for(uint32_t vertices, bool stays_whole) {
    if (stays_whole || vertices < 2 * LEAST_CHUNK) return 1;
    uint32_t count = 2;
    while (vertices / count > (count < USUAL_CHUNKS ? USUAL_CHUNK : MOST_CHUNK)) count *= 2;
    return count;
}

/// A component's chunks depend on it alone, so that it moves alike in any company.
static void cut_chunks(bk_body *body, const bk_sim_model *model, const uint32_t *components) {
    for (uint32_t first = 0, end = 0; first < body->free_count; first = end) {
        bool has_rod = false;
        for (; end < body->free_count &&
               components[body->sources[end]] == components[body->sources[first]];
             end++)
            has_rod |= model->objects[body->objects[end]].kind == BK_SIM_ROD;
        const uint32_t count = chunks_for(end - first, has_rod || body->is_rigid[first]),
                       size = (end - first + count - 1) / count;
        for (uint32_t v = first; v < end; v++) {
            if ((v - first) % size == 0) body->chunk_starts[body->chunk_count++] = v;
            body->components[v] = body->component_count;
            body->chunks[v] = body->chunk_count - 1;
            body->is_large_cloth[body->chunks[v]] = !has_rod && size >= LARGE_CLOTH;
        }
        body->component_starts[body->component_count++] = first;
    }
    body->chunk_starts[body->chunk_count] = body->component_starts[body->component_count] =
        body->free_count;
}

static bool number_vertices(bk_body *body, bk_arena *scratch, const bk_sim_model *model) {
    const uint32_t count = model->vertex_count;
    uint32_t *roots, *order, *components;
    bk_graph graph;
    if (!BK_TAKE(scratch, roots, count) || !BK_TAKE(scratch, order, count) ||
        !BK_TAKE(scratch, components, count) || !bk_find_welds(model, roots))
        return false;
    renumber(body, model, roots);
    if (!build_graph(&graph, scratch, body, model, count)) return false;
    bk_graph_order(&graph, count, order, components);
    for (int is_prescribed = 0; is_prescribed < 2; is_prescribed++) {
        body->free_count = body->count;
        for (uint32_t k = 0; k < count; k++) {
            const uint32_t v = order[k];
            if (roots[v] != v || (model->prescribed[v] != 0) != is_prescribed) continue;
            body->of_model[v] = body->count;
            body->sources[body->count++] = v;
        }
    }
    for (uint32_t o = 0; o < model->object_count; o++)
        for (uint32_t k = 0; k < model->objects[o].vertex_count; k++) {
            const uint32_t v = model->objects[o].first_vertex + k;
            body->of_model[v] = body->of_model[roots[v]];
            if (roots[v] == v) body->objects[body->of_model[v]] = o;
            if (model->objects[o].kind != BK_SIM_RIGID) continue;
            // Nothing else is welded to it, so its pieces are listed one after another.
            components[v] = model->objects[o].first_vertex;
            body->is_rigid[body->of_model[v]] = true;
        }
    for (uint32_t v = 0; v < body->count; v++) {
        body->leaders[v] = components[body->sources[v]];
        body->surfaces[v] = model->surfaces[body->sources[v]];
    }
    renumber(body, model, body->of_model);
    cut_chunks(body, model, components);
    return true;
}

/// Scales a rigid object's masses to the total that the scene gives.
static void spread_mass(bk_body *body, const bk_sim_object *object, double least_mass) {
    const uint32_t *starts =
        &body->component_starts[body->components[body->of_model[object->first_vertex]]];
    double total = 0;
    for (uint32_t v = starts[0]; v < starts[1]; v++)
        total += body->masses[v] = bk_max(body->masses[v], least_mass);
    for (uint32_t v = starts[0]; v < starts[1]; v++)
        body->masses[v] *= object->material.mass / total;
}

static void weigh(bk_body *body, const bk_sim_model *model, const bk_sim_object *object) {
    const double density = object->material.density;
    double total = 0, lengths = 0;
    for (uint32_t k = 0; k < object->triangle_count; k++) {
        const uint32_t *v = model->triangles[object->first_triangle + k];
        const bk_vec corner = bk_sim_rest_corner(model, object, k, 0),
                     a = bk_vec_sub(bk_sim_rest_corner(model, object, k, 1), corner),
                     b = bk_vec_sub(bk_sim_rest_corner(model, object, k, 2), corner);
        const double mass = density * bk_vec_length(bk_vec_cross(a, b)) / 2;
        for (int c = 0; c < 3; c++) body->masses[body->of_model[v[c]]] += mass / 3;
        total += mass;
        lengths += bk_vec_length(a);
    }
    for (uint32_t k = 0; k < object->edge_count; k++) {
        const uint32_t *v = model->edges[object->first_edge + k];
        const double length =
            bk_vec_distance(bk_vec_at(model->rest[v[0]]), bk_vec_at(model->rest[v[1]]));
        // A loose edge of cloth is a thread as wide as the cloth is thick.
        const double mass =
            density * length * (object->kind == BK_SIM_ROD ? 1 : object->material.thickness);
        for (int c = 0; c < 2; c++) body->masses[body->of_model[v[c]]] += mass / 2;
        total += mass;
        lengths += length;
    }
    const double edge =
        lengths > 0 ? lengths / (object->triangle_count + object->edge_count) : 1e-3;
    const double least_mass =
        total > 0 ? LEAST_MASS * total / object->vertex_count : density * edge;
    const double thickness = object->material.thickness > 0    ? object->material.thickness
                             : object->kind == BK_SIM_OBSTACLE ? 1e-9 * edge
                                                               : LEAST_THICKNESS * edge;
    if (object->material.mass > 0) spread_mass(body, object, least_mass);
    for (uint32_t k = 0; k < object->vertex_count; k++) {
        const uint32_t source = object->first_vertex + k, v = body->of_model[source];
        body->masses[v] = bk_max(body->masses[v], object->material.mass > 0 ? 0 : least_mass) +
                          model->added_mass[source];
        body->inverse_masses[v] = v < body->free_count ? 1 / body->masses[v] : 0;
        if (body->sources[v] == source) body->thickness[v] = thickness;
    }
    body->mean_edges[object - model->objects] = edge;
}

static double size_of(const bk_sim_model *model, const bk_sim_object *object) {
    double square = 0;
    for (int c = 0; c < 3 && object->vertex_count > 0; c++) {
        double least = INFINITY, most = -INFINITY;
        for (uint32_t k = 0; k < object->vertex_count; k++) {
            least = bk_min(least, model->start[object->first_vertex + k][c]);
            most = bk_max(most, model->start[object->first_vertex + k][c]);
        }
        square += (most - least) * (most - least);
    }
    return sqrt(square);
}

bool bk_body_build(bk_body *body, bk_arena *arena, const bk_sim_model *model) {
    const size_t count = model->vertex_count;
    BK_TAKE(arena, body->of_model, count);
    BK_TAKE(arena, body->sources, count);
    BK_TAKE(arena, body->objects, count);
    BK_TAKE(arena, body->leaders, count);
    BK_TAKE(arena, body->surfaces, count);
    BK_TAKE(arena, body->masses, count);
    BK_TAKE(arena, body->inverse_masses, count);
    BK_TAKE(arena, body->is_rigid, count);
    BK_TAKE(arena, body->thickness, count);
    BK_TAKE(arena, body->mean_edges, model->object_count);
    BK_TAKE(arena, body->sizes, model->object_count);
    BK_TAKE(arena, body->triangles, (size_t)model->triangle_count + 1);
    BK_TAKE(arena, body->edges, (size_t)model->edge_count + 1);
    BK_TAKE(arena, body->chunk_starts, count + 1);
    BK_TAKE(arena, body->is_large_cloth, count);
    BK_TAKE(arena, body->chunks, count);
    BK_TAKE(arena, body->components, count);
    BK_TAKE(arena, body->component_starts, count + 1);
    bk_arena scratch = {0};
    const bool is_numbered = !arena->has_failed && number_vertices(body, &scratch, model);
    bk_arena_free(&scratch);
    if (!is_numbered) return false;
    for (uint32_t o = 0; o < model->object_count; o++) {
        weigh(body, model, &model->objects[o]);
        body->sizes[o] = size_of(model, &model->objects[o]);
    }
    for (uint32_t v = 0; v < body->free_count; v++) body->free_mass += body->masses[v];
    return build_graph(&body->graph, arena, body, model, body->count);
}

double bk_least_thickness(const bk_body *body) {
    double least = INFINITY;
    for (uint32_t v = 0; v < body->free_count; v++) least = bk_min(least, body->thickness[v]);
    return least;
}
