// Rigid objects: their members, masses and shapes.
#include "topology.h"

/// Of the sum of its moments of inertia. A body with less about some axis counts as a line.
#define LEAST_INERTIA 1e-9

/// Returns each object's body, or BK_NONE.
static uint32_t *number_bodies(bk_topology *topology, const bk_scene_options *options,
                               bk_arena *memory) {
    uint32_t *numbers = bk_arena_take(memory, topology->object_count, sizeof *numbers);
    if (!numbers) return NULL;
    for (size_t k = 0; k < options->rigid_count; k++) numbers[options->rigid[k]] = 1;
    for (size_t o = 0; o < topology->object_count; o++)
        numbers[o] = numbers[o] ? topology->bodies.count++ : BK_NONE;
    return numbers;
}

/// Returns the sum of its members' masses, which are in their `share`.
static double describe(bk_body_shape *shape, bk_body_member *members, const bk_vec *rest,
                       bk_error *error) {
    if (shape->count == 0) {
        bk_fail(error, BK_ERROR_INPUT, "the rigid object %u has no mass: no vertex is in it",
                shape->object);
        return 0;
    }
    shape->head = members[0].vertex;
    double mass = 0;
    bk_vec centre = {0, 0, 0};
    for (uint32_t k = 0; k < shape->count; k++) mass += members[k].share;
    for (bk_body_member *m = members; m < members + shape->count; m++) {
        m->share /= mass;
        m->arm = bk_vec_sub(rest[m->vertex], rest[shape->head]);
        centre = bk_vec_step(centre, m->arm, m->share);
    }
    for (bk_body_member *m = members; m < members + shape->count; m++) {
        m->arm = bk_vec_sub(m->arm, centre);
        shape->radius = bk_max(shape->radius, bk_vec_length(m->arm));
    }
    bk_vec *spread = shape->spread;
    for (bk_body_member *m = members; shape->radius > 0 && m < members + shape->count; m++) {
        m->arm = bk_vec_scale(m->arm, 1 / shape->radius);
        const double axes[3] = {m->arm.x, m->arm.y, m->arm.z};
        for (int k = 0; k < 3; k++) spread[k] = bk_vec_step(spread[k], m->arm, m->share * axes[k]);
    }
    // The sum of the principal minors is small only where two principal spreads are.
    const double trace = spread[0].x + spread[1].y + spread[2].z;
    const double minors = bk_vec_cross(spread[0], spread[1]).z +
                          bk_vec_cross(spread[1], spread[2]).x +
                          bk_vec_cross(spread[2], spread[0]).y;
    if (!(minors > LEAST_INERTIA * trace * trace))
        bk_fail(error, BK_ERROR_INPUT,
                "the rigid object %u has no inertia about some axis: its mass lies on one line",
                shape->object);
    return mass;
}

void bk_store_bodies(bk_topology *topology, const bk_scene_options *options,
                     double *inverse_masses) {
    if (options->rigid_count == 0) return;
    bk_bodies *bodies = &topology->bodies;
    bk_error *error = &topology->engine->error;
    const uint32_t count = topology->vertex_count;
    bk_arena memory = bk_arena_on(topology->engine);
    const uint32_t *numbers = number_bodies(topology, options, &memory);
    bk_body_shape *shapes = bk_arena_take(&memory, bodies->count, sizeof *shapes);
    bk_body_member *members = bk_arena_take(&memory, count, sizeof *members);
    uint32_t *body_of = bk_arena_take(&memory, count, sizeof *body_of);
    for (uint32_t v = 0; !memory.has_failed && v < count; v++) {
        const uint32_t object = bk_object_of_vertex(topology, v);
        if (numbers[object] != BK_NONE && topology->states[v] != BK_IS_FREE)
            bk_fail(error, BK_ERROR_INPUT,
                    "vertex %u of the rigid object %u is %s; a rigid object is free, and only an "
                    "attachment can hold it",
                    v, object, topology->states[v] ? "guided" : "prescribed");
        body_of[v] = bk_leader_of(topology->leaders, v) == v ? numbers[object] : BK_NONE;
        if (body_of[v] != BK_NONE) shapes[body_of[v]].count++;
    }
    for (uint32_t o = 0; !memory.has_failed && o < topology->object_count; o++) {
        if (numbers[o] == BK_NONE) continue;
        const uint32_t size = shapes[numbers[o]].count;
        shapes[numbers[o]] = (bk_body_shape){.object = o, .first = bodies->member_count};
        bodies->member_count += size;
    }
    for (uint32_t v = 0; !memory.has_failed && v < count; v++)
        if (body_of[v] != BK_NONE)
            members[shapes[body_of[v]].first + shapes[body_of[v]].count++] =
                (bk_body_member){.share = 1 / inverse_masses[v], .vertex = v};
    for (uint32_t b = 0; !memory.has_failed && b < bodies->count; b++) {
        bk_body_member *own = members + shapes[b].first;
        const double mass = describe(shapes + b, own, topology->rest, error);
        for (uint32_t k = 0; k < shapes[b].count; k++) inverse_masses[own[k].vertex] = 1 / mass;
    }
    if (!memory.has_failed) {
        bk_workspace *workspace = &topology->workspace;
        bk_store(workspace, &bodies->shapes, shapes, bodies->count * sizeof *shapes);
        bk_store(workspace, &bodies->members, members, bodies->member_count * sizeof *members);
        bk_store(workspace, &bodies->body_of, body_of, count * sizeof *body_of);
        bk_store(workspace, &bodies->inverse_masses, inverse_masses, count * sizeof(double));
    }
    bk_arena_free(&memory);
}

void bk_even_out_over_bodies(const bk_topology *topology, double *spacings) {
    const bk_body_shape *shapes = bk_stored(&topology->bodies.shapes);
    const bk_body_member *members = bk_stored(&topology->bodies.members);
    for (uint32_t b = 0; shapes && members && b < topology->bodies.count; b++) {
        const bk_body_member *own = members + shapes[b].first;
        double sum = 0;
        for (uint32_t k = 0; k < shapes[b].count; k++) sum += spacings[own[k].vertex];
        for (uint32_t k = 0; k < shapes[b].count; k++)
            spacings[own[k].vertex] = sum / shapes[b].count;
    }
}

void bk_refuse_bodies(const bk_topology *topology, const char *job) {
    const bk_body_shape *shapes = bk_stored(&topology->bodies.shapes);
    if (shapes)
        bk_fail(&topology->engine->error, BK_ERROR_INPUT,
                "%s would bend the rigid object %u; use a scene in which it is prescribed", job,
                shapes->object);
}
