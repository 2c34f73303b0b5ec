// Conjugate gradients find a stiff body's rigid motion last, so a solve that is cut short leaves a
// net force. Without friction the body would drift for ever, and in a hard grip its contacts would
// not add up to its weight. This adds the shift t and the turn w that cancel the residual's net
// force and torque, for each component that only contacts hold. The same six modes are all that a
// rigid object has, so here is its preconditioner too.
#include "world.h"

enum { MODES = BK_RIGID_MODES };

/// A spring along `direction`, on a point that moves by weight t + w x arm.
static void add_spring(bk_rigid_system *s, double stiffness, bk_vec direction, double weight,
                       bk_vec arm) {
    const bk_vec shift = bk_vec_scale(direction, weight), turn = bk_vec_cross(arm, direction);
    const double row[MODES] = {shift.x, shift.y, shift.z, turn.x, turn.y, turn.z};
    for (int i = 0; i < MODES; i++)
        for (int j = 0; j <= i; j++) s->stiffness[i][j] += stiffness * row[i] * row[j];
}

/// Leaves the motion in `load`, by Gaussian elimination. A straight rod's spin has no stiffness,
/// and stays zero.
static void solve(bk_rigid_system *s) {
    double inverses[MODES];
    const double least = 1e-9 * (s->stiffness[3][3] + s->stiffness[4][4] + s->stiffness[5][5]);
    for (int k = 0; k < MODES; k++) {
        inverses[k] = s->stiffness[k][k] > (k < 3 ? 0 : least) ? 1 / s->stiffness[k][k] : 0;
        for (int i = k + 1; i < MODES; i++) {
            const double share = s->stiffness[i][k] * inverses[k];
            s->load[i] -= share * s->load[k];
            for (int j = k + 1; j <= i; j++) s->stiffness[i][j] -= share * s->stiffness[j][k];
        }
    }
    for (int k = MODES; k-- > 0;) {
        for (int i = k + 1; i < MODES; i++) s->load[k] -= s->stiffness[i][k] * s->load[i];
        s->load[k] *= inverses[k];
    }
}

/// What a contact has of a component: the sum of its weights there, and of weight times arm.
typedef struct {
    double weight;
    bk_vec arm;
} contact_share;

/// Returns whether this is the chunk that stands for the contact, as each of its chunks lists it.
static bool find_share(const bk_system *system, const bk_vec *x, const bk_coupling *c,
                       uint32_t chunk, uint32_t first, contact_share *share) {
    const bk_body *body = system->body;
    uint32_t owner = chunk;
    *share = (contact_share){0, {0, 0, 0}};
    for (int a = 0; a < 4; a++) {
        const uint32_t v = c->v[a];
        if (v >= body->free_count || body->components[v] != body->components[first]) continue;
        share->arm = bk_vec_step(share->arm, bk_vec_sub(x[v], x[first]), c->weights[a]);
        share->weight += c->weights[a];
        owner = body->chunks[v];
    }
    return owner == chunk;
}

static void add_contacts(bk_rigid_system *s, const bk_system *system, const bk_vec *x,
                         uint32_t chunk, uint32_t first) {
    const bk_couplings *list = &system->couplings[chunk];
    contact_share share;
    for (size_t k = 0; k < list->count; k++) {
        const bk_coupling *c = &list->items[k];
        if (!find_share(system, x, c, chunk, first, &share)) continue;
        add_spring(s, c->along, c->normal, share.weight, share.arm);
        for (int a = 0; a < 3 && c->across > 0; a++)
            add_spring(s, c->across, (bk_vec){a == 0, a == 1, a == 2}, share.weight, share.arm);
    }
}

/// The components that follow must know how this one's motion has changed their contacts' forces.
static void pass_on(const double *modes, const bk_system *system, const bk_vec *x, uint32_t chunk,
                    uint32_t first) {
    const bk_couplings *list = &system->couplings[chunk];
    bk_vec *residual = system->residual;
    contact_share share;
    for (size_t k = 0; k < list->count; k++) {
        const bk_coupling *c = &list->items[k];
        if (!find_share(system, x, c, chunk, first, &share)) continue;
        const bk_vec force =
            bk_coupling_force(c, bk_vec_step(bk_vec_cross(bk_vec_at(modes + 3), share.arm),
                                             bk_vec_at(modes), share.weight));
        for (int a = 0; a < 4; a++)
            if (c->v[a] < system->body->free_count)
                residual[c->v[a]] = bk_vec_step(residual[c->v[a]], force, -c->weights[a]);
    }
}

/// Adds to six numbers the net force and torque of forces on the vertices.
static void sum_forces(double *sums, const bk_vec *forces, const bk_vec *x, uint32_t first,
                       uint32_t end) {
    for (uint32_t v = first; v < end; v++) {
        const bk_vec force = forces[v], torque = bk_vec_cross(bk_vec_sub(x[v], x[first]), force);
        const double own[MODES] = {force.x, force.y, force.z, torque.x, torque.y, torque.z};
        for (int k = 0; k < MODES; k++) sums[k] += own[k];
    }
}

static bk_vec motion_at(const double *modes, bk_vec arm) {
    return bk_vec_add(bk_vec_at(modes), bk_vec_cross(bk_vec_at(modes + 3), arm));
}

static void balance(const bk_world *world, uint32_t first, uint32_t end) {
    const bk_system *system = &world->system;
    const uint32_t *chunks = world->body.chunks;
    const bk_vec *x = world->body.is_rigid[first] ? world->start : world->end;
    bk_rigid_system s = {0};
    for (uint32_t chunk = chunks[first]; chunk <= chunks[end - 1]; chunk++)
        add_contacts(&s, system, x, chunk, first);
    const double pressed = s.stiffness[0][0] + s.stiffness[1][1] + s.stiffness[2][2];
    if (pressed == 0 && !bk_island_of(system, first)->is_slippery) return;
    for (int k = 0; k < MODES; k++) {
        double unit[MODES] = {0};
        unit[k] = 1;
        for (uint32_t v = first; v < end; v++)
            system->direction[v] = motion_at(unit, bk_vec_sub(x[v], x[first]));
        for (uint32_t chunk = chunks[first]; chunk <= chunks[end - 1]; chunk++)
            bk_system_multiply_blocks(system, chunk, system->direction, system->product);
        sum_forces(s.stiffness[k], system->product, x, first, end);
    }
    sum_forces(s.load, system->residual, x, first, end);
    solve(&s);
    for (uint32_t v = first; v < end; v++)
        system->solution[v] =
            bk_vec_add(system->solution[v], motion_at(s.load, bk_vec_sub(x[v], x[first])));
    for (uint32_t chunk = chunks[first]; chunk <= chunks[end - 1]; chunk++)
        pass_on(s.load, system, x, chunk, first);
}

void bk_world_keep_momentum(bk_world *world) {
    const uint32_t *starts = world->body.component_starts;
    for (uint32_t p = 0; p < world->body.component_count; p++)
        if (!world->system.is_anchored[p] && !bk_island_of(&world->system, starts[p])->is_settled)
            balance(world, starts[p], starts[p + 1]);
}

void bk_system_factor_rigid(const bk_system *system, uint32_t chunk) {
    const uint32_t *bounds = &system->body->chunk_starts[chunk];
    const bk_vec *x = system->start;
    bk_rigid_system *s = &system->rigid_systems[system->body->objects[bounds[0]]];
    *s = (bk_rigid_system){0};
    add_contacts(s, system, x, chunk, bounds[0]);
    for (uint32_t v = bounds[0]; v < bounds[1]; v++) {
        const bk_mat *block = bk_system_diagonal(system, v);
        const double stiffness[3] = {block->x.x, block->y.y, block->z.z};
        for (int a = 0; a < 3; a++)
            add_spring(s, stiffness[a], bk_basis_vector(a), 1, bk_vec_sub(x[v], x[bounds[0]]));
    }
}

double bk_system_precondition_rigid(const bk_system *system, uint32_t chunk, const bk_vec *in,
                                    bk_vec *out) {
    const uint32_t *bounds = &system->body->chunk_starts[chunk];
    const bk_vec *x = system->start;
    bk_rigid_system s = system->rigid_systems[system->body->objects[bounds[0]]];
    double load[MODES] = {0}, dot = 0;
    sum_forces(load, in, x, bounds[0], bounds[1]);
    for (int k = 0; k < MODES; k++) s.load[k] = load[k];
    solve(&s);
    for (int k = 0; k < MODES; k++) dot += load[k] * s.load[k];
    for (uint32_t v = bounds[0]; v < bounds[1]; v++)
        out[v] = motion_at(s.load, bk_vec_sub(x[v], x[bounds[0]]));
    return dot;
}
