// The forces of implicit Euler and their derivatives. Each element's share of the matrix is kept
// positive, by leaving out the curvature that compression adds.
#include "world.h"

#include <string.h>

#define HAND_FREQUENCY \
    30               ///< Radians a second, of the held object's whole mass on the hand's spring.
#define HAND_SPEED 4 ///< m/s, which bounds the hand's pull.

typedef struct {
    const bk_entry *next, *end;
    uint32_t element;
} visit;

static visit visit_of(const bk_stencil *stencil, uint32_t k) {
    const bk_visit *v = &stencil->visits[k];
    return (visit){stencil->entries + v[0].first_entry, stencil->entries + v[1].first_entry,
                   v->element};
}

static void pull(const bk_world *world, uint32_t vertex, v3 direction, double force) {
    world->system.right[vertex] = v3_step(world->system.right[vertex], direction, force);
}

/// The weights sum to zero. Differences keep their precision far from the origin.
static v3 blend(const v3 *x, const uint32_t *v, const double *weights) {
    return v3_step(v3_scale(v3_sub(x[v[1]], x[v[0]]), weights[1]), v3_sub(x[v[2]], x[v[0]]),
                   weights[2]);
}

static v3 airspeed(const bk_world *world, uint32_t v) {
    return v3_sub(v3_scale(v3_sub(world->end[v], world->start[v]), 1 / world->duration),
                  v3_of(world->model->wind));
}

static void add_inertia(const bk_world *world, uint32_t v) {
    const double h = world->duration, mass = world->body.masses[v];
    const bk_sim_object *object = &world->model->objects[world->body.objects[v]];
    const bk_sim_material *material = &object->material;
    const double own_mass = mass - world->model->added_mass[world->body.sources[v]];
    const double drag =
        own_mass *
        (object->kind == BK_SIM_ROD ? material->drag : lesser(material->skin_drag, material->drag));
    const v3 lead = v3_step(v3_sub(world->end[v], world->start[v]), world->velocity[v], -h);
    world->system.right[v] =
        v3_scale(v3_step(v3_of(world->model->gravity), lead, -1 / (h * h)), mass);
    pull(world, v, airspeed(world, v), -drag);
    double stiffness = mass / (h * h) + drag / h;
    if (v == world->held) {
        const double hand = world->held_mass * HAND_FREQUENCY * HAND_FREQUENCY;
        const v3 reach = v3_shortened(v3_sub(world->held_target, world->start[v]),
                                      (double)HAND_SPEED / HAND_FREQUENCY);
        const double viscosity = 2 * world->held_mass * HAND_FREQUENCY / h;
        pull(world, v, reach, hand);
        pull(world, v, v3_sub(world->end[v], world->start[v]), -hand - viscosity);
        stiffness += hand + viscosity;
    }
    *bk_system_diagonal(&world->system, v) = m3_diagonal(stiffness);
}

/// A symmetric 2 by 2 matrix, over the warp and the weft.
typedef struct {
    double warp, weft, both;
} stress;

static stress tensile_part(stress s) {
    const double mean = (s.warp + s.weft) / 2, half = (s.warp - s.weft) / 2;
    const double radius = sqrt(half * half + s.both * s.both);
    if (mean >= radius) return s;
    if (mean <= -radius) return (stress){0, 0, 0};
    const double share = (mean + radius) / (2 * radius);
    return (stress){share * (radius + half), share * (radius - half), share * s.both};
}

static void add_membrane(const bk_world *world, visit at) {
    const bk_membrane *m = &world->elements.membranes[at.element];
    const double h = world->duration, viscosity = m->damping / h;
    const v3 warp = blend(world->end, m->v, m->warp), weft = blend(world->end, m->v, m->weft);
    const v3 old_warp = blend(world->start, m->v, m->warp),
             old_weft = blend(world->start, m->v, m->weft);
    const double warp_length = greater(v3_length(warp), 1e-6),
                 weft_length = greater(v3_length(weft), 1e-6), skew = v3_dot(warp, weft);
    const double per_warp = 1 / warp_length, per_weft = 1 / weft_length;
    const stress whole = {
        m->stretch * (warp_length - 1 + viscosity * (warp_length - v3_length(old_warp))) * per_warp,
        m->stretch * (weft_length - 1 + viscosity * (weft_length - v3_length(old_weft))) * per_weft,
        m->shear * (skew + viscosity * (skew - v3_dot(old_warp, old_weft)))};
    const stress tension = tensile_part(whole);
    const v3 warp_pull = v3_step(v3_scale(warp, whole.warp), weft, whole.both),
             weft_pull = v3_step(v3_scale(weft, whole.weft), warp, whole.both);
    const double stretch = m->stretch * (1 + viscosity), shear = m->shear * (1 + viscosity);
    const double along_warp = stretch * per_warp * per_warp,
                 along_weft = stretch * per_weft * per_weft;

    const bk_sim_material *material = &world->model->objects[world->body.objects[m->v[0]]].material;
    const double drag =
        greater(material->drag - material->skin_drag, 0) * material->density * m->area / 3;
    const v3 normal = v3_scale(v3_cross(warp, weft), per_warp * per_weft);

    for (const bk_entry *e = at.next; e < at.end; e++) {
        const double ua = m->warp[e->row], va = m->weft[e->row];
        const double ub = m->warp[e->column], vb = m->weft[e->column];
        m3 block = world->system.blocks[e->slot];
        m3_add_outer(
            &block, warp,
            v3_step(v3_scale(warp, along_warp * ua * ub + shear * va * vb), weft, shear * va * ub));
        m3_add_outer(
            &block, weft,
            v3_step(v3_scale(weft, along_weft * va * vb + shear * ua * ub), warp, shear * ua * vb));
        m3_add_diagonal(&block, tension.warp * ua * ub + tension.weft * va * vb +
                                    tension.both * (ua * vb + va * ub));
        if (e->row == e->column) {
            const uint32_t v = m->v[e->row];
            m3_add_outer(&block, normal, v3_scale(normal, drag / h));
            pull(world, v, v3_step(v3_scale(warp_pull, ua), weft_pull, va), -1);
            pull(world, v, normal, -drag * v3_dot(normal, airspeed(world, v)));
        }
        world->system.blocks[e->slot] = block;
    }
}

typedef struct {
    v3 edge, wings[2], normals[2];
    double length, bend;
} fold;

static inline fold fold_of(const v3 *x, const uint32_t *v) {
    fold f = {.edge = v3_sub(x[v[1]], x[v[0]]),
              .wings = {v3_sub(x[v[2]], x[v[0]]), v3_sub(x[v[3]], x[v[0]])}};
    f.normals[0] = v3_cross(f.edge, f.wings[0]);
    f.normals[1] = v3_cross(f.wings[1], f.edge);
    f.length = v3_length(f.edge);
    f.edge = v3_scale(f.edge, f.length > 0 ? 1 / f.length : 0);
    f.bend = bk_bend_of(f.normals[0], f.normals[1], f.edge);
    return f;
}

static void measure_bends(void *data, size_t begin, size_t end) {
    const bk_world *world = data;
    for (size_t k = begin; k < end; k++)
        world->bends[k] = fold_of(world->start, world->elements.hinges[k].v).bend;
}

void bk_world_measure_bends(bk_world *world) {
    bk_context_parallel_for(world->context, world->elements.hinge_count, 1024, measure_bends,
                            world);
}

/// From the bends at the start, so that the matrix needs no wider pattern.
static double partners_torque(const bk_world *world, const bk_hinge *hinge) {
    double torque = 0;
    for (int k = 0; k < 4; k++) {
        const uint32_t partner = hinge->partners[k];
        torque += hinge->couplings[k] *
                  (world->bends[partner] - world->elements.hinges[partner].rest_bend);
    }
    return torque;
}

static void add_hinge(const bk_world *world, visit at) {
    const bk_hinge *hinge = &world->elements.hinges[at.element];
    const fold now = fold_of(world->end, hinge->v);
    if (now.length == 0) return;
    const double before = world->bends[at.element];
    // A guess may fold the faces through each other, which the step itself never does.
    const double bend = now.bend * before < -6 ? (before < 0 ? -4 : 4) : now.bend;
    const double viscosity = hinge->damping / world->duration, slope = 1 + bend * bend / 16;
    const double torque =
        slope * (hinge->stiffness * (bend - hinge->rest_bend + viscosity * (bend - before)) +
                 partners_torque(world, hinge));
    const double stiffness = hinge->stiffness * slope * slope * (1 + viscosity);
    v3 gradients[4] = {{0, 0, 0}, {0, 0, 0}};
    for (int w = 0; w < 2; w++) {
        const double square = greater(v3_square(now.normals[w]), hinge->least_squares[w]);
        const v3 lift = v3_scale(now.normals[w], -1 / square);
        const double foot = v3_dot(now.wings[w], now.edge);
        gradients[2 + w] = v3_scale(lift, now.length);
        gradients[0] = v3_step(gradients[0], lift, foot - now.length);
        gradients[1] = v3_step(gradients[1], lift, -foot);
    }
    for (const bk_entry *e = at.next; e < at.end; e++) {
        m3_add_outer(&world->system.blocks[e->slot], v3_scale(gradients[e->row], stiffness),
                     gradients[e->column]);
        if (e->row == e->column) pull(world, hinge->v[e->row], gradients[e->row], -torque);
    }
}

static void add_spring(const bk_world *world, visit at) {
    const uint32_t *v = world->elements.springs[at.element].v;
    const v3 edge = v3_sub(world->end[v[1]], world->end[v[0]]);
    const double length = v3_length(edge);
    if (length == 0) return;
    const bk_spring_load load = bk_spring_load_at(world, at.element, length);
    const v3 along = v3_scale(edge, 1 / length);
    const double across = greater(world->springs[at.element].tension, 0) / length;
    for (const bk_entry *e = at.next; e < at.end; e++) {
        const double sign = e->row == e->column ? 1 : -1;
        m3 *block = &world->system.blocks[e->slot];
        m3_add_outer(block, v3_scale(along, sign * (load.stiffness - across)), along);
        m3_add_diagonal(block, sign * across);
        if (e->row == e->column)
            pull(world, v[e->row], along, e->row ? -load.tension : load.tension);
    }
}

static void add_joint(const bk_world *world, visit at) {
    const bk_joint *joint = &world->elements.joints[at.element];
    const double viscosity = joint->damping / world->duration;
    const v3 turn = blend(world->end, joint->v, joint->weights);
    const v3 change = v3_sub(turn, blend(world->start, joint->v, joint->weights));
    const v3 excess = v3_step(v3_step(turn, v3_unit(turn), -joint->rest_turn), change, viscosity);
    for (const bk_entry *e = at.next; e < at.end; e++) {
        const double share = joint->stiffness * joint->weights[e->row];
        m3_add_diagonal(&world->system.blocks[e->slot],
                        share * (1 + viscosity) * joint->weights[e->column]);
        if (e->row == e->column) pull(world, joint->v[e->row], excess, -share);
    }
}

static void linearise_chunks(void *data, size_t begin, size_t end) {
    static void (*const adders[BK_ELEMENT_KINDS])(const bk_world *,
                                                  visit) = {[BK_MEMBRANES] = add_membrane,
                                                            [BK_HINGES] = add_hinge,
                                                            [BK_SPRINGS] = add_spring,
                                                            [BK_JOINTS] = add_joint};
    const bk_world *world = data;
    const bk_system *system = &world->system;
    for (size_t c = begin; c < end; c++) {
        const uint32_t *bounds = &world->body.chunk_starts[c], slot = system->starts[bounds[0]];
        memset(system->blocks + slot, 0, (system->starts[bounds[1]] - slot) * sizeof(m3));
        for (uint32_t v = bounds[0]; v < bounds[1]; v++) add_inertia(world, v);
        for (int kind = 0; kind < BK_ELEMENT_KINDS; kind++) {
            const bk_stencil *stencil = &system->stencils[kind];
            for (uint32_t k = stencil->starts[c]; k < stencil->starts[c + 1]; k++)
                adders[kind](world, visit_of(stencil, k));
        }
    }
}

void bk_world_linearise(bk_world *world) {
    bk_system_uncouple(&world->system);
    bk_context_parallel_for(world->context, world->body.chunk_count, 1, linearise_chunks, world);
    memcpy(world->unbalanced, world->system.right, world->body.free_count * sizeof(v3));
}

void bk_world_follow(bk_world *world) {
    bk_system *system = &world->system;
    bk_system_uncouple(system);
    bk_system_multiply(system, system->solution, system->product);
    for (uint32_t v = 0; v < world->body.free_count; v++)
        system->right[v] = world->unbalanced[v] = v3_sub(world->unbalanced[v], system->product[v]);
}
