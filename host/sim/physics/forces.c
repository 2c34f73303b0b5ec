// Implicit Euler (Baraff and Witkin, 1998). A step of length h from x0 and v0 ends at the x with
//
//     b(x) = f(x, v) - M (x - x0 - h v0) / h^2 = 0,    where v = (x - x0) / h.
//
// An iteration of Newton's method solves A dx = b(x) and adds dx to x. The matrix is
//
//     A = M / h^2 + D / h + K,    with D = -df/dv and K = -df/dx, in N/m.
//
// This file assembles A and b. An element of stiffness k, strain s(x) and damping time c has the
// energy k s^2 / 2. With its damping it adds
//
//     b -= k (s + c (s - s0) / h) grad s,    A += k (1 + c / h) grad s grad s^T.
//
// The rest of K, the geometric stiffness, is added only under tension, which keeps A positive
// definite.
#include "world.h"

#include <string.h>

// The caller drags a vertex by a critically damped spring.
#define DRAG_FREQUENCY 30 ///< Radians a second, of the whole object's mass on that spring.
#define DRAG_SPEED 4      ///< m/s, which bounds the spring's pull.

/// The blocks to which one element adds in one chunk.
typedef struct {
    const bk_block_entry *next, *end;
    uint32_t element;
} element_entries;

static element_entries entries_of(const bk_stencil *stencil, uint32_t k) {
    const bk_link *links = stencil->elements.items;
    return (element_entries){stencil->entries + (k ? links[k - 1].second : 0),
                             stencil->entries + links[k].second, links[k].first};
}

static void add_force(const bk_world *world, uint32_t vertex, bk_vec direction, double force) {
    world->system.rhs[vertex] = bk_vec_step(world->system.rhs[vertex], direction, force);
}

/// The weights sum to zero. Differences keep their precision far from the origin.
static bk_vec weighted_sum(const bk_vec *x, const uint32_t *v, const double *weights) {
    return bk_vec_step(bk_vec_scale(bk_vec_sub(x[v[1]], x[v[0]]), weights[1]),
                       bk_vec_sub(x[v[2]], x[v[0]]), weights[2]);
}

static bk_vec airspeed(const bk_world *world, uint32_t v) {
    return bk_vec_sub(bk_vec_scale(bk_vec_sub(world->end[v], world->start[v]), 1 / world->duration),
                      bk_vec_at(world->model->wind));
}

/// b = m (g - (x - x0 - h v0) / h^2) - d (v - wind) and A = m / h^2 + d / h, for the air's drag d.
static void add_inertia(const bk_world *world, uint32_t v) {
    const double h = world->duration, mass = world->body.masses[v];
    const bk_sim_object *object = &world->model->objects[world->body.objects[v]];
    const bk_sim_material *material = &object->material;
    const double own_mass = mass - world->model->added_mass[world->body.sources[v]];
    const double drag =
        own_mass * (object->kind != BK_SIM_CLOTH ? material->drag
                                                 : bk_min(material->skin_drag, material->drag));
    const bk_vec inertial_offset =
        bk_vec_step(bk_vec_sub(world->end[v], world->start[v]), world->velocity[v], -h);
    world->system.rhs[v] = bk_vec_scale(
        bk_vec_step(bk_vec_at(world->model->gravity), inertial_offset, -1 / (h * h)), mass);
    add_force(world, v, airspeed(world, v), -drag);
    double stiffness = mass / (h * h) + drag / h;
    if (v == world->dragged) {
        const double hand = world->dragged_mass * DRAG_FREQUENCY * DRAG_FREQUENCY;
        const bk_vec reach = bk_vec_capped(bk_vec_sub(world->drag_target, world->start[v]),
                                           (double)DRAG_SPEED / DRAG_FREQUENCY);
        const double viscosity = 2 * world->dragged_mass * DRAG_FREQUENCY / h;
        add_force(world, v, reach, hand);
        add_force(world, v, bk_vec_sub(world->end[v], world->start[v]), -hand - viscosity);
        stiffness += hand + viscosity;
    }
    *bk_system_diagonal(&world->system, v) = bk_mat_diagonal(stiffness);
}

/// A symmetric 2 by 2 stress, over the warp and the weft; `both` is its shear.
typedef struct {
    double warp, weft, both;
} stress;

/// The stress with its negative eigenvalues set to zero.
static stress tensile_part(stress s) {
    const double mean = (s.warp + s.weft) / 2, half = (s.warp - s.weft) / 2;
    const double radius = sqrt(half * half + s.both * s.both);
    if (mean >= radius) return s;
    if (mean <= -radius) return (stress){0, 0, 0};
    const double share = (mean + radius) / (2 * radius);
    return (stress){share * (radius + half), share * (radius - half), share * s.both};
}

/// With the deformation gradient F = (warp, weft), the strains are |warp| - 1 and |weft| - 1 for
/// stretch, and warp . weft for shear. The air drags on a third of the face at each corner.
static void add_membrane(const bk_world *world, element_entries at) {
    const bk_membrane *m = &world->elements.membranes[at.element];
    const double h = world->duration, viscosity = m->damping / h;
    const bk_vec warp = weighted_sum(world->end, m->v, m->warp),
                 weft = weighted_sum(world->end, m->v, m->weft);
    const bk_vec old_warp = weighted_sum(world->start, m->v, m->warp),
                 old_weft = weighted_sum(world->start, m->v, m->weft);
    const double warp_length = bk_max(bk_vec_length(warp), 1e-6),
                 weft_length = bk_max(bk_vec_length(weft), 1e-6), skew = bk_vec_dot(warp, weft);
    const double per_warp = 1 / warp_length, per_weft = 1 / weft_length;
    const stress whole = {
        m->stretch * (warp_length - 1 + viscosity * (warp_length - bk_vec_length(old_warp))) *
            per_warp,
        m->stretch * (weft_length - 1 + viscosity * (weft_length - bk_vec_length(old_weft))) *
            per_weft,
        m->shear * (skew + viscosity * (skew - bk_vec_dot(old_warp, old_weft)))};
    const stress tension = tensile_part(whole);
    const bk_vec warp_pull = bk_vec_step(bk_vec_scale(warp, whole.warp), weft, whole.both),
                 weft_pull = bk_vec_step(bk_vec_scale(weft, whole.weft), warp, whole.both);
    const double stretch = m->stretch * (1 + viscosity), shear = m->shear * (1 + viscosity);
    const double along_warp = stretch * per_warp * per_warp,
                 along_weft = stretch * per_weft * per_weft;

    const bk_sim_material *material = &world->model->objects[world->body.objects[m->v[0]]].material;
    const double drag =
        bk_max(material->drag - material->skin_drag, 0) * material->density * m->area / 3;
    const bk_vec normal = bk_vec_scale(bk_vec_cross(warp, weft), per_warp * per_weft);

    for (const bk_block_entry *e = at.next; e < at.end; e++) {
        const double ua = m->warp[e->row], va = m->weft[e->row];
        const double ub = m->warp[e->column], vb = m->weft[e->column];
        bk_mat block = world->system.blocks[e->slot];
        bk_mat_add_outer(&block, warp,
                         bk_vec_step(bk_vec_scale(warp, along_warp * ua * ub + shear * va * vb),
                                     weft, shear * va * ub));
        bk_mat_add_outer(&block, weft,
                         bk_vec_step(bk_vec_scale(weft, along_weft * va * vb + shear * ua * ub),
                                     warp, shear * ua * vb));
        bk_mat_add_diagonal(&block, tension.warp * ua * ub + tension.weft * va * vb +
                                        tension.both * (ua * vb + va * ub));
        if (e->row == e->column) {
            const uint32_t v = m->v[e->row];
            bk_mat_add_outer(&block, normal, bk_vec_scale(normal, drag / h));
            add_force(world, v, bk_vec_step(bk_vec_scale(warp_pull, ua), weft_pull, va), -1);
            add_force(world, v, normal, -drag * bk_vec_dot(normal, airspeed(world, v)));
        }
        world->system.blocks[e->slot] = block;
    }
}

typedef struct {
    bk_vec edge, wings[2], normals[2];
    double length, bend;
} hinge_shape;

static inline hinge_shape shape_of(const bk_vec *x, const uint32_t *v) {
    hinge_shape f = {.edge = bk_vec_sub(x[v[1]], x[v[0]]),
                     .wings = {bk_vec_sub(x[v[2]], x[v[0]]), bk_vec_sub(x[v[3]], x[v[0]])}};
    f.normals[0] = bk_vec_cross(f.edge, f.wings[0]);
    f.normals[1] = bk_vec_cross(f.wings[1], f.edge);
    f.length = bk_vec_length(f.edge);
    f.edge = bk_vec_scale(f.edge, f.length > 0 ? 1 / f.length : 0);
    f.bend = bk_bend_of(f.normals[0], f.normals[1], f.edge);
    return f;
}

static void measure_bends(void *data, size_t begin, size_t end) {
    const bk_world *world = data;
    for (size_t k = begin; k < end; k++)
        world->bends[k] = shape_of(world->start, world->elements.hinges[k].v).bend;
}

void bk_world_measure_bends(bk_world *world) {
    bk_context_parallel_for(world->context, world->elements.hinge_count, 1024, measure_bends,
                            world);
}

/// The mixed terms of the bending energy. They are explicit, from the bends at the start, so that
/// the matrix needs no wider pattern.
static double partners_torque(const bk_world *world, const bk_hinge *hinge) {
    double torque = 0;
    for (int k = 0; k < 4; k++) {
        const uint32_t partner = hinge->partners[k];
        torque += hinge->couplings[k] *
                  (world->bends[partner] - world->elements.hinges[partner].rest_bend);
    }
    return torque;
}

/// The strain is bend - rest_bend, with bend = 4 tan(angle / 4). Its gradient is `slope` times that
/// of the dihedral angle, which moves each wing along its face's normal by 1 / height.
static void add_hinge(const bk_world *world, element_entries at) {
    const bk_hinge *hinge = &world->elements.hinges[at.element];
    const hinge_shape now = shape_of(world->end, hinge->v);
    if (now.length == 0) return;
    const double before = world->bends[at.element];
    // A guess may fold the faces through each other, which the step itself never does.
    const double bend = now.bend * before < -6 ? (before < 0 ? -4 : 4) : now.bend;
    const double viscosity = hinge->damping / world->duration, slope = 1 + bend * bend / 16;
    const double torque =
        slope * (hinge->stiffness * (bend - hinge->rest_bend + viscosity * (bend - before)) +
                 partners_torque(world, hinge));
    const double stiffness = hinge->stiffness * slope * slope * (1 + viscosity);
    bk_vec gradients[4] = {{0, 0, 0}, {0, 0, 0}};
    for (int w = 0; w < 2; w++) {
        const double square = bk_max(bk_vec_square(now.normals[w]), hinge->least_squares[w]);
        const bk_vec lift = bk_vec_scale(now.normals[w], -1 / square);
        const double foot = bk_vec_dot(now.wings[w], now.edge);
        gradients[2 + w] = bk_vec_scale(lift, now.length);
        gradients[0] = bk_vec_step(gradients[0], lift, foot - now.length);
        gradients[1] = bk_vec_step(gradients[1], lift, -foot);
    }
    for (const bk_block_entry *e = at.next; e < at.end; e++) {
        bk_mat_add_outer(&world->system.blocks[e->slot], bk_vec_scale(gradients[e->row], stiffness),
                         gradients[e->column]);
        if (e->row == e->column) add_force(world, hinge->v[e->row], gradients[e->row], -torque);
    }
}

/// For the tension T along the unit edge e: A += k e e^T + T / length (I - e e^T).
static void add_spring(const bk_world *world, element_entries at) {
    const bk_spring *spring = &world->elements.springs[at.element];
    const double weights[3] = {-1, 1 - spring->share, spring->share};
    const bk_vec edge = bk_spring_vector(spring, world->end);
    const double length = bk_vec_length(edge);
    if (length == 0) return;
    const bk_spring_load load = bk_spring_load_at(world, at.element, length);
    const bk_vec along = bk_vec_scale(edge, 1 / length);
    const double across = bk_max(world->springs[at.element].tension, 0) / length;
    for (const bk_block_entry *e = at.next; e < at.end; e++) {
        const double weight = weights[e->row] * weights[e->column];
        bk_mat *block = &world->system.blocks[e->slot];
        bk_mat_add_outer(block, bk_vec_scale(along, weight * (load.stiffness - across)), along);
        bk_mat_add_diagonal(block, weight * across);
        if (e->row == e->column)
            add_force(world, spring->v[e->row], along, -weights[e->row] * load.tension);
    }
}

static void add_edge_stitch(const bk_world *world, element_entries at) {
    at.element += world->elements.first_edge_stitch;
    add_spring(world, at);
}

/// The strain is |turn| - rest_turn. A takes the stiffness as equal in all directions.
static void add_joint(const bk_world *world, element_entries at) {
    const bk_joint *joint = &world->elements.joints[at.element];
    const double viscosity = joint->damping / world->duration;
    const bk_vec turn = weighted_sum(world->end, joint->v, joint->weights);
    const bk_vec change = bk_vec_sub(turn, weighted_sum(world->start, joint->v, joint->weights));
    const bk_vec excess =
        bk_vec_step(bk_vec_step(turn, bk_vec_unit(turn), -joint->rest_turn), change, viscosity);
    for (const bk_block_entry *e = at.next; e < at.end; e++) {
        const double share = joint->stiffness * joint->weights[e->row];
        bk_mat_add_diagonal(&world->system.blocks[e->slot],
                            share * (1 + viscosity) * joint->weights[e->column]);
        if (e->row == e->column) add_force(world, joint->v[e->row], excess, -share);
    }
}

static void assemble_chunk(const bk_world *world, size_t chunk) {
    static void (*const adders[BK_ELEMENT_KINDS])(const bk_world *, element_entries) = {
        [BK_MEMBRANES] = add_membrane,
        [BK_HINGES] = add_hinge,
        [BK_SPRINGS] = add_spring,
        [BK_EDGE_STITCHES] = add_edge_stitch,
        [BK_JOINTS] = add_joint};
    const bk_system *system = &world->system;
    const uint32_t *bounds = &world->body.chunk_starts[chunk], slot = system->starts[bounds[0]];
    memset(system->blocks + slot, 0, (system->starts[bounds[1]] - slot) * sizeof(bk_mat));
    for (uint32_t v = bounds[0]; v < bounds[1]; v++) add_inertia(world, v);
    for (int kind = 0; kind < BK_ELEMENT_KINDS; kind++) {
        const bk_stencil *stencil = &system->stencils[kind];
        const uint32_t *starts = stencil->elements.starts;
        for (uint32_t k = starts[chunk]; k < starts[chunk + 1]; k++)
            adders[kind](world, entries_of(stencil, k));
    }
}

static void assemble_chunks(void *data, size_t begin, size_t end) {
    const bk_world *world = data;
    for (size_t c = begin; c < end; c++) {
        const bk_island *island = bk_island_of_chunk(&world->system, c);
        if (!island->is_settled && !island->keeps_matrix) assemble_chunk(world, c);
    }
}

/// Keeps b in `net_force`, or where the matrix is kept takes it from there: b -= A dx.
static void update_forces(void *data, size_t begin, size_t end) {
    const bk_world *world = data;
    const bk_system *system = &world->system;
    for (size_t c = begin; c < end; c++) {
        const bk_island *island = bk_island_of_chunk(system, c);
        if (island->is_settled) continue;
        if (island->keeps_matrix)
            bk_system_multiply_blocks(system, c, system->solution, system->product);
        for (uint32_t v = world->body.chunk_starts[c]; v < world->body.chunk_starts[c + 1]; v++) {
            if (island->keeps_matrix)
                system->rhs[v] = bk_vec_sub(world->net_force[v], system->product[v]);
            world->net_force[v] = system->rhs[v];
        }
    }
}

void bk_world_linearise(bk_world *world) {
    bk_system_uncouple(&world->system);
    bk_system_for_chunks(&world->system, assemble_chunks, world);
    bk_system_for_chunks(&world->system, update_forces, world);
}
