// One step of Newton's method: taking a linear solve's result, and judging whether it is the last.
#include "world.h"

#define SEAM_SECONDS 0.5 ///< That a seam takes to close.

/// The strain beyond its limit that an edge aims at, and twice which it may keep.
#define LIMIT_SLACK 1e-3

/// A solve that turns an edge by an angle stretches it by half that angle's square.
#define CLOTH_TURN 0.25
#define ROD_TURN 0.02

/// A rod is solved exactly however stiff it is, but cloth costs iterations.
static const double most_firmness[] = {
    [BK_SPRING_ROD] = 1e6, [BK_SPRING_CLOTH] = 100, [BK_SPRING_SEAM] = 1};

static double limit_of(const bk_world *world, const bk_spring *spring) {
    if (spring->kind == BK_SPRING_SEAM)
        return bk_max(spring->limit, spring->length * (1 - world->end_time / SEAM_SECONDS));
    return world->ignores_limits ? INFINITY : spring->limit;
}

bk_spring_load bk_spring_load_at(const bk_world *world, uint32_t spring, double length) {
    const bk_spring *s = &world->elements.springs[spring];
    const double viscosity = s->damping / world->duration;
    const double before = bk_vec_distance(world->start[s->v[0]], world->start[s->v[1]]);
    bk_spring_load load = {s->stiffness * (length - s->length + viscosity * (length - before)),
                           s->stiffness * (1 + viscosity)};
    if (world->springs[spring].is_taut != 0) {
        const double stiffness = s->limit_stiffness * world->springs[spring].firmness;
        load.tension += stiffness * (length - limit_of(world, s));
        load.stiffness += stiffness;
    }
    return load;
}

/// Returns whether the spring is settled.
static bool update_spring(bk_world *world, uint32_t spring) {
    const bk_spring *s = &world->elements.springs[spring];
    bk_spring_state *state = &world->springs[spring];
    const bk_vec edge = bk_vec_sub(world->end[s->v[1]], world->end[s->v[0]]);
    const bk_vec change =
        bk_vec_sub(world->system.solution[s->v[1]], world->system.solution[s->v[0]]);
    const double foreseen = bk_vec_length(edge) + bk_vec_dot(bk_vec_unit(edge), change);
    const double length = bk_vec_length(bk_vec_add(edge, change)), limit = limit_of(world, s);
    const bool was_taut = state->is_taut != 0;
    state->tension = bk_spring_load_at(world, spring, foreseen).tension;
    state->is_taut = foreseen > limit;
    if (s->kind == BK_SPRING_SEAM) return was_taut || foreseen < 1.5 * limit;

    const double slack = LIMIT_SLACK * s->length, most = most_firmness[s->kind];
    const bool holds = length - limit <= 2 * slack || (was_taut && state->firmness == most);
    if (was_taut && foreseen - limit > slack)
        state->firmness = bk_min(state->firmness * (foreseen - limit) / slack, most);
    else if (foreseen - limit < slack / 4) state->firmness = bk_max(state->firmness * 0.98, 1);
    return holds &&
           (s->kind != BK_SPRING_ROD || length - foreseen <= ROD_TURN * ROD_TURN / 2 * s->length);
}

static bool is_cloth_settled(const bk_world *world) {
    const bk_vec *change = world->system.solution;
    for (uint32_t k = 0; k < world->elements.membrane_count; k++) {
        const bk_membrane *m = &world->elements.membranes[k];
        const bk_vec a = bk_vec_sub(change[m->v[1]], change[m->v[0]]),
                     b = bk_vec_sub(change[m->v[2]], change[m->v[0]]);
        const bk_vec warp = bk_vec_step(bk_vec_scale(a, m->warp[1]), b, m->warp[2]),
                     weft = bk_vec_step(bk_vec_scale(a, m->weft[1]), b, m->weft[2]);
        if (bk_max(bk_vec_square(warp), bk_vec_square(weft)) > CLOTH_TURN * CLOTH_TURN)
            return false;
    }
    return true;
}

bool bk_world_move(bk_world *world) {
    bool is_settled = is_cloth_settled(world);
    for (uint32_t s = 0; s < world->elements.spring_count; s++)
        is_settled &= update_spring(world, s);
    for (uint32_t v = 0; v < world->body.free_count; v++)
        world->end[v] = bk_vec_add(world->end[v], world->system.solution[v]);
    return is_settled;
}

void bk_world_derive_velocity(bk_world *world) {
    for (uint32_t v = 0; v < world->body.count; v++)
        world->end_velocity[v] =
            bk_vec_scale(bk_vec_sub(world->end[v], world->start[v]), 1 / world->duration);
}
