// Contacts as terms of the implicit step's linear system.
#include "method.h"

/// That a solve may leave: stiff contacts make up most of the first error.
#define ERROR_SHARE 1e-3
#define NEGLIGIBLE_SPEED 1e-5
#define LEAST_RENEWED_COSINE 0.98

/// Of the thickness: the slip over which friction builds up. Its force is carried from step to
/// step, so nothing creeps, but a stiffer grip would take many solves to let go.
#define STICKING_GIVE 0.02

enum { MOST_ITERATIONS = 200 };

void bk_renew_contact(bk_sim_contact *c, const bk_world *world) {
    bk_closest_pair pair = c->pair;
    // A pair that has crossed, or slid off its features, would push the wrong way.
    if (c->age == BK_CONTACT_SLID_OFF || bk_measure_pair(&pair, world->end) < c->thickness / 2 ||
        bk_vec_dot(pair.normal, c->pair.normal) < LEAST_RENEWED_COSINE)
        return;
    c->pair = pair;
    c->start = bk_weighted_sum(&pair, world->start);
    c->friction_force = bk_vec_across(c->friction_force, pair.normal);
}

bool bk_apply_contact(bk_sim_contact *c, bk_world *world, double push, double stiffness,
                      double friction_bound) {
    const bk_vec normal = c->pair.normal;
    const bk_vec slip =
        bk_vec_across(bk_vec_sub(bk_weighted_sum(&c->pair, world->end), c->start), normal);
    // Beyond Coulomb's cone the force is cut back to it, and the stiffness in proportion.
    const double grip = bk_min(stiffness, friction_bound / (STICKING_GIVE * c->thickness));
    const bk_vec sticking = bk_vec_step(c->friction_force, slip, -grip);
    const double size = bk_vec_length(sticking);
    const double share = size > friction_bound ? friction_bound / size : friction_bound > 0;
    c->normal_force = push;
    c->friction_force = bk_vec_scale(sticking, share);
    c->across = grip * share;
    c->along = stiffness - c->across;
    return bk_couple_contact(c, world);
}

void bk_update_contact_force(bk_sim_contact *c, const bk_world *world) {
    const bk_vec change = bk_weighted_sum(&c->pair, world->system.solution);
    c->normal_force -= (c->along + c->across) * bk_vec_dot(c->pair.normal, change);
    const bk_vec drag =
        bk_vec_step(c->friction_force, bk_vec_across(change, c->pair.normal), -c->across);
    c->applied = bk_vec_step(drag, c->pair.normal, c->normal_force);
    c->friction_force = bk_vec_capped(drag, c->friction * bk_max(c->normal_force, 0));
}

bool bk_solve_and_move(bk_world *world) {
    const bk_tolerance tolerance = {ERROR_SHARE, 0, NEGLIGIBLE_SPEED, MOST_ITERATIONS};
    bk_system_factor(&world->system);
    world->report->iterations += bk_system_solve(&world->system, tolerance);
    return bk_world_apply_solution(world);
}
