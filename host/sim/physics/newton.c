// One step of Newton's method: taking a linear solve's result, and judging whether it is the last.
#include "world.h"

#define SEAM_SECONDS 0.5 ///< That a seam takes to close.
#define TIGHT_PLAY 0.7   ///< Of the thickness, over which a closed seam also pushes.

/// A penalty aims to leave this strain beyond the limit, and twice as much is accepted.
#define LIMIT_SLACK 1e-3

/// Radians that a converged iteration may turn an edge by. That stretches it by half their square.
#define CLOTH_TURN 0.25
#define ROD_TURN 0.02

/// A rod is solved exactly however stiff it is, but cloth costs iterations.
static const double most_penalty_scale[] = {
    [BK_SPRING_ROD] = 1e6, [BK_SPRING_CLOTH] = 100, [BK_SPRING_SEAM] = 1};

static double limit_of(const bk_world *world, const bk_spring *spring) {
    if (spring->kind == BK_SPRING_SEAM)
        return bk_max(spring->limit, spring->length * (1 - world->end_time / SEAM_SECONDS));
    return world->ignores_limits ? INFINITY : spring->limit;
}

bk_spring_load bk_spring_load_at(const bk_world *world, uint32_t spring, double length) {
    const bk_spring *s = &world->elements.springs[spring];
    const double viscosity = s->damping / world->duration;
    const double before = bk_vec_length(bk_spring_vector(s, world->start));
    bk_spring_load load = {s->stiffness * (length - s->length + viscosity * (length - before)),
                           s->stiffness * (1 + viscosity)};
    if (world->springs[spring].is_taut != 0) {
        const double stiffness = s->limit_stiffness * world->springs[spring].penalty_scale;
        load.tension += stiffness * (length - limit_of(world, s));
        load.stiffness += stiffness;
    }
    return load;
}

/// A strain limit is a penalty that acts on an active set, the taut springs. The length that the
/// linear solve predicted decides that set. Returns whether the spring has converged.
static bool update_spring(bk_world *world, uint32_t spring) {
    const bk_spring *s = &world->elements.springs[spring];
    bk_spring_state *state = &world->springs[spring];
    const bk_vec edge = bk_spring_vector(s, world->end);
    const bk_vec change = bk_spring_vector(s, world->system.solution);
    const double predicted = bk_vec_length(edge) + bk_vec_dot(bk_vec_unit(edge), change);
    const double length = bk_vec_length(bk_vec_add(edge, change)), limit = limit_of(world, s);
    const bool was_taut = state->is_taut != 0;
    state->tension = bk_spring_load_at(world, spring, predicted).tension;
    // Contacts hold a closed seam at its limit, where it would go slack and taut by turns.
    state->is_taut = predicted > (s->is_tight ? limit - TIGHT_PLAY * s->limit : limit);
    if (s->kind == BK_SPRING_SEAM) return was_taut || predicted < 1.5 * limit;

    const double slack = LIMIT_SLACK * s->length, most = most_penalty_scale[s->kind];
    const bool holds = length - limit <= 2 * slack || (was_taut && state->penalty_scale == most);
    if (was_taut && predicted - limit > slack)
        state->penalty_scale = bk_min(state->penalty_scale * (predicted - limit) / slack, most);
    else if (predicted - limit < slack / 4)
        state->penalty_scale = bk_max(state->penalty_scale * 0.98, 1);
    return holds &&
           (s->kind != BK_SPRING_ROD || length - predicted <= ROD_TURN * ROD_TURN / 2 * s->length);
}

static void judge_cloth(const bk_world *world) {
    const bk_vec *change = world->system.solution;
    for (uint32_t k = 0; k < world->elements.membrane_count; k++) {
        const bk_membrane *m = &world->elements.membranes[k];
        const bk_vec a = bk_vec_sub(change[m->v[1]], change[m->v[0]]),
                     b = bk_vec_sub(change[m->v[2]], change[m->v[0]]);
        const bk_vec warp = bk_vec_step(bk_vec_scale(a, m->warp[1]), b, m->warp[2]),
                     weft = bk_vec_step(bk_vec_scale(a, m->weft[1]), b, m->weft[2]);
        if (bk_max(bk_vec_square(warp), bk_vec_square(weft)) > CLOTH_TURN * CLOTH_TURN)
            bk_island_of(&world->system, bk_first_free(&world->body, m->v, 3))->is_converged =
                false;
    }
}

bool bk_world_apply_solution(bk_world *world) {
    const bk_system *system = &world->system;
    const bk_body *body = &world->body;
    for (uint32_t p = 0; p < body->component_count; p++)
        system->islands[p].is_converged |= !system->islands[p].is_settled;
    bk_world_keep_momentum(world);
    bk_rigid_objects_mend_solution(world);
    judge_cloth(world);
    for (uint32_t s = 0; s < world->elements.spring_count; s++) {
        const uint32_t v = bk_first_free(body, world->elements.springs[s].v, 3);
        if (v != BK_NONE && !bk_island_of(system, v)->is_settled && !update_spring(world, s))
            bk_island_of(system, v)->is_converged = false;
    }
    for (uint32_t v = 0; v < body->free_count; v++)
        world->end[v] = bk_vec_add(world->end[v], system->solution[v]);
    bool is_converged = true;
    for (uint32_t c = 0; c < body->chunk_count; c++)
        is_converged &= bk_island_of_chunk(system, c)->is_converged;
    return is_converged;
}

void bk_world_derive_velocity(bk_world *world) {
    for (uint32_t v = 0; v < world->body.count; v++)
        world->end_velocity[v] =
            bk_vec_scale(bk_vec_sub(world->end[v], world->start[v]), 1 / world->duration);
}
