// Conjugate gradients find a stiff body's rigid motion last, so a solve that is cut short leaves it
// a stray speed. Where no pin, seam or friction holds the body, that would last for ever. This adds
// the rigid motion (t, w) that cancels the net force and torque of the residual. Elastic forces do
// not resist it, so its stiffness is only that of the masses and the contacts.
#include "world.h"

enum { MODES = 6 };

typedef struct {
    double stiffness[MODES][MODES]; ///< The lower triangle.
    double load[MODES];
} rigid_system;

/// A spring along `direction`, on a point that moves by weight t + w x arm.
static void add_spring(rigid_system *s, double stiffness, bk_vec direction, double weight,
                       bk_vec arm) {
    const bk_vec shift = bk_vec_scale(direction, weight), turn = bk_vec_cross(arm, direction);
    const double row[MODES] = {shift.x, shift.y, shift.z, turn.x, turn.y, turn.z};
    for (int i = 0; i < MODES; i++)
        for (int j = 0; j <= i; j++) s->stiffness[i][j] += stiffness * row[i] * row[j];
}

/// Leaves the motion in `load`, by Gaussian elimination. A straight rod's spin has no stiffness,
/// and stays zero.
static void solve(rigid_system *s) {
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

/// Adds the contacts of the vertices from `first` to `end`. False if one of them has friction.
static bool add_contacts(rigid_system *s, const bk_world *world, uint32_t first, uint32_t end) {
    const uint32_t *chunks = world->body.chunks;
    for (uint32_t chunk = chunks[first]; chunk <= chunks[end - 1]; chunk++) {
        const bk_couplings *list = &world->system.couplings[chunk];
        for (size_t k = 0; k < list->count; k++) {
            const bk_coupling *c = &list->items[k];
            if (c->across > 0) return false;
            bk_vec arm = {0, 0, 0};
            double weight = 0;
            uint32_t owner = chunk; // Each of its chunks lists it.
            for (int a = 0; a < 4; a++) {
                if (c->v[a] < first || c->v[a] >= end) continue;
                arm = bk_vec_step(arm, bk_vec_sub(world->end[c->v[a]], world->end[first]),
                                  c->weights[a]);
                weight += c->weights[a];
                owner = chunks[c->v[a]];
            }
            if (owner == chunk) add_spring(s, c->along, c->normal, weight, arm);
        }
    }
    return true;
}

static void balance(const bk_world *world, uint32_t first, uint32_t end) {
    static const bk_vec axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const bk_system *system = &world->system;
    const double h = world->duration;
    rigid_system s = {0};
    if (!add_contacts(&s, world, first, end)) return;
    for (uint32_t v = first; v < end; v++) {
        const bk_vec arm = bk_vec_sub(world->end[v], world->end[first]),
                     force = system->residual[v];
        const bk_vec torque = bk_vec_cross(arm, force);
        const double load[MODES] = {force.x, force.y, force.z, torque.x, torque.y, torque.z};
        const double drag = world->model->objects[world->body.objects[v]].material.drag;
        for (int k = 0; k < MODES; k++) s.load[k] += load[k];
        for (int k = 0; k < 3; k++)
            add_spring(&s, world->body.masses[v] * (1 / h + drag) / h, axes[k], 1, arm);
    }
    solve(&s);
    for (uint32_t v = first; v < end; v++) {
        const bk_vec turn =
            bk_vec_cross(bk_vec_at(s.load + 3), bk_vec_sub(world->end[v], world->end[first]));
        system->solution[v] = bk_vec_add(system->solution[v], bk_vec_add(bk_vec_at(s.load), turn));
    }
}

static void balance_components(void *data, size_t begin, size_t end) {
    const bk_world *world = data;
    const uint32_t *starts = world->body.component_starts;
    for (size_t p = begin; p < end; p++)
        if (!world->system.is_anchored[p] && !bk_island_of(&world->system, starts[p])->is_settled &&
            (world->dragged < starts[p] || world->dragged >= starts[p + 1]))
            balance(world, starts[p], starts[p + 1]);
}

void bk_world_keep_momentum(bk_world *world) {
    bk_context_parallel_for(world->context, world->body.component_count, 1, balance_components,
                            world);
}
