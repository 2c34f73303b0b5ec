// Volino's corrections of speed and position, for what the implicit solve leaves over. Both are
// Gauss-Seidel sweeps that share each push by mass, and so keep the momentum.
#include "contacts.h"

#define SPEED_SLACK 0.5    ///< Of its gap, that a pair may close in one step.
#define POSITION_SLACK 0.2 ///< Of the thickness. Resting contact within it is left in peace.
#define LOADED_SLACK 0.4   ///< More under a heavy load,
#define HEAVY_LOAD 4  ///< which would push a contact's own mass this many thicknesses in a step.
#define REGAINED 0.25 ///< Of the rest of the thickness, in one step.

#define TOLERANCE 0.05 ///< Of the thickness: a sweep that pushes no further is the last.

enum { PRESS_SWEEPS = 3, SPEED_SWEEPS = 24, POSITION_SWEEPS = 4 };

/// Projects `end` so that the contact has at least `gap`: x_i += lack mass weight_i normal / m_i.
/// Returns the lack.
static double open_to(const bk_sim_contact *c, double gap, bk_world *world) {
    const bk_body *body = &world->body;
    bk_vec *x = world->end;
    const double lack = c->is_tangled ? 0 : gap - bk_contact_gap(c, x);
    for (int a = 0; lack > 0 && a < 4; a++) {
        const uint32_t v = c->pair.v[a];
        if (v < body->free_count && !body->is_rigid[v])
            x[v] = bk_vec_step(x[v], c->pair.normal,
                               lack * c->mass * c->pair.weights[a] * body->inverse_masses[v]);
    }
    if (lack > 0) bk_push_rigid_sides(world, &c->pair, lack * c->mass);
    return lack;
}

/// The same before the velocities are derived, so that the push is a force.
static double push_to(bk_sim_contact *c, double gap, bk_world *world) {
    const double lack = open_to(c, gap, world);
    if (lack > 0)
        c->applied = bk_vec_step(c->applied, c->pair.normal,
                                 lack * c->mass / (world->duration * world->duration));
    return lack;
}

/// Opens the gap by moving the obstacle.
static double dent_to(const bk_sim_contact *c, double gap, bk_world *world) {
    const double lack = gap - bk_contact_gap(c, world->end);
    if (lack <= 0) return lack;
    // Whole faces retreat, since a dent that deepens one corner at a time gets spiky.
    for (int a = 0; a < 4; a++)
        if (bk_is_obstacle(world, c->pair.v[a]) && c->pair.weights[a] != 0)
            world->end[c->pair.v[a]] = bk_vec_step(world->end[c->pair.v[a]], c->pair.normal,
                                                   c->pair.weights[a] > 0 ? lack : -lack);
    return lack;
}

/// No obstacle gives way while the layers under it have room left. Each push is within the
/// thickness, so that a true pinch does not squirt the cloth out.
static void press_layers(const bk_sim_contact_list *list, bk_world *world) {
    bool has_crushing = true;
    for (int sweep = 0; has_crushing && sweep < PRESS_SWEEPS; sweep++) {
        has_crushing = false;
        for (size_t k = 0; k < list->count; k++) {
            bk_sim_contact *c = &list->items[k];
            if (!c->is_squeezed) continue;
            const double gap = BK_SQUEEZED_GAP * c->thickness;
            if (c->is_crushing && bk_contact_gap(c, world->end) < -c->thickness / 2) continue;
            has_crushing |= push_to(c, gap, world) > TOLERANCE * c->thickness;
        }
    }
}

void bk_correct_speeds(const bk_sim_contact_list *list, bk_world *world) {
    press_layers(list, world);
    bool is_done = false;
    for (int sweep = 0; !is_done && sweep < SPEED_SWEEPS; sweep++) {
        is_done = true;
        for (size_t k = 0; k < list->count; k++) {
            bk_sim_contact *c = &list->items[k];
            const double aim = bk_target_gap(c), least = aim - SPEED_SLACK * fabs(aim);
            const double lack = c->is_crushing ? dent_to(c, BK_SQUEEZED_GAP * c->thickness, world)
                                               : push_to(c, least, world);
            is_done &= lack < TOLERANCE * c->thickness;
        }
    }
    bk_world_derive_velocity(world);
}

void bk_correct_positions(const bk_sim_contact_list *list, bk_world *world) {
    bool is_done = false;
    for (int sweep = 0; !is_done && sweep < POSITION_SWEEPS; sweep++) {
        is_done = true;
        for (size_t k = 0; k < list->count; k++) {
            const bk_sim_contact *c = &list->items[k];
            if (c->is_crushing) continue;
            // Lifting a heavy load by position would pump energy into the pile above.
            const double load =
                c->normal_force * world->duration * world->duration / (c->mass * c->thickness);
            const double wanted = (1 - POSITION_SLACK - LOADED_SLACK * load / (load + HEAVY_LOAD)) *
                                  c->thickness * (c->is_squeezed ? BK_SQUEEZED_GAP : 1);
            const double first = bk_min(bk_target_gap(c), wanted);
            const double lack = open_to(c, first + REGAINED * (wanted - first), world);
            is_done &= lack < TOLERANCE * c->thickness;
        }
    }
}
