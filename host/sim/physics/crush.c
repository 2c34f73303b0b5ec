// Finds where obstacles close on cloth from two sides, through any number of layers. A contact
// there could only be kept by squirting the cloth out of the gap, however far that stretched it.
#include "contacts.h"

#define OPPOSED 0.5  ///< The cosine within which two pushes count as head on, or as the same.
#define CLOSING 0.25 ///< The least share of two obstacles' relative motion that narrows the gap.
#define COARSER 2    ///< An obstacle with edges this many times as long as the other's holds.
#define GRIP 0.05    ///< Of its strength: a squeezed contact that bears more holds its dent.
#define LEAST_WEIGHT 0.01

enum { MOST_LAYERS = 32 };

/// The contact's normal as one of its vertices feels it.
static bk_vec push_on(const bk_sim_contact *c, int corner) {
    return bk_vec_scale(c->pair.normal, corner < bk_split_of(&c->pair) ? 1 : -1);
}

static bool is_loaded(const bk_sim_contact *c, const bk_world *world) {
    return c->normal_force > 0 || bk_contact_gap(c, world->end) < bk_target_gap(c);
}

static uint32_t obstacle_of(const bk_sim_contact *c, const bk_world *world) {
    for (int a = 0; a < 4; a += 3)
        if (c->pair.v[a] >= world->body.free_count && bk_is_obstacle(world, c->pair.v[a]))
            return world->body.objects[c->pair.v[a]];
    return BK_NONE;
}

/// The contact's point on its obstacle.
static bk_vec point_of(const bk_sim_contact *c, const bk_world *world, const bk_vec *x) {
    bk_vec point = {0, 0, 0};
    for (int a = 0; a < 4; a++)
        if (bk_is_obstacle(world, c->pair.v[a]))
            point = bk_vec_step(point, x[c->pair.v[a]], fabs(c->pair.weights[a]));
    return point;
}

/// Records a push on a vertex if it is the first, or opposes the first. Returns whether it did.
static bool press(bk_sim_pressure *pressure, bk_vec push, const bk_sim_contact *source) {
    if (pressure->count == 2 ||
        (pressure->count == 1 && bk_vec_dot(pressure->pushes[0], push) > -OPPOSED))
        return false;
    pressure->sources[pressure->count] = source;
    pressure->pushes[pressure->count++] = push;
    return true;
}

/// Passes on to each side of the contact what presses the other side against it.
static bool transmit(const bk_sim_contact *c, bk_sim_pressure *pressures, const bk_world *world) {
    bool has_spread = false;
    for (int from = 0; from < 4; from++) {
        const bk_sim_pressure *pressure = &pressures[c->pair.v[from]];
        const bk_vec onward = bk_vec_scale(push_on(c, from), -1);
        const bk_sim_contact *source = bk_is_obstacle(world, c->pair.v[from]) ? c : NULL;
        for (uint32_t k = 0; k < pressure->count; k++)
            if (bk_vec_dot(pressure->pushes[k], onward) > OPPOSED) source = pressure->sources[k];
        if (!source || fabs(c->pair.weights[from]) < LEAST_WEIGHT) continue;
        for (int to = 0; to < 4; to++)
            if (c->pair.weights[to] * c->pair.weights[from] < 0 &&
                c->pair.v[to] < world->body.free_count)
                has_spread |= press(&pressures[c->pair.v[to]], onward, source);
    }
    return has_spread;
}

/// A funnel or a pair of rollers leaves a way out, however hard cloth is wedged into it.
static bool is_closing(const bk_sim_pressure *p, const bk_world *world) {
    bk_vec before[2], after[2];
    for (int k = 0; k < 2; k++) {
        before[k] = point_of(p->sources[k], world, world->scripted_start);
        after[k] = point_of(p->sources[k], world, world->scripted_end);
        if (bk_vec_distance(point_of(p->sources[k], world, world->start), before[k]) > 0)
            return true;
    }
    const bk_vec gap = bk_vec_sub(before[0], before[1]), next_gap = bk_vec_sub(after[0], after[1]);
    const bk_vec travel = bk_vec_sub(next_gap, gap);
    return fabs(bk_vec_length(next_gap) - bk_vec_length(gap)) > 1e-6 * p->sources[0]->thickness &&
           bk_vec_dot(travel, bk_vec_unit(bk_vec_sub(p->pushes[0], p->pushes[1]))) >
               CLOSING * bk_vec_length(travel);
}

/// A contact is squeezed if one of its vertices is pressed from both sides.
static void judge(bk_sim_contact *c, const bk_sim_pressure *pressures, const bk_world *world) {
    const double *edges = world->body.mean_edges;
    const uint32_t own = obstacle_of(c, world);
    for (int a = 0; a < 4; a++) {
        const bk_sim_pressure *p = &pressures[c->pair.v[a]];
        if (p->count < 2) continue;
        c->is_squeezed = true;
        if (own == BK_NONE || world->proxies[own].field) return;
        // A dent in a coarse mesh is wide. So a floor holds, and what presses on it gives way.
        const uint32_t other =
            obstacle_of(p->sources[obstacle_of(p->sources[0], world) == own], world);
        c->is_crushing |= (edges[own] <= COARSER * edges[other] || world->proxies[other].field) &&
                          is_closing(p, world);
    }
}

/// Whether obstacles push hard, and both ways along some axis.
static bool may_be_squeezed(const bk_sim_contact_list *list, const bk_world *world) {
    bool is_strained = bk_is_dented(world, world->start, world->scripted_start);
    bk_vec least = {0, 0, 0}, most = {0, 0, 0};
    for (size_t k = 0; k < list->count; k++) {
        const bk_sim_contact *c = &list->items[k];
        if (obstacle_of(c, world) == BK_NONE || !is_loaded(c, world)) continue;
        is_strained |= c->normal_force > c->strength / 4;
        const bk_vec push = push_on(c, bk_is_obstacle(world, c->pair.v[0]) ? 3 : 0);
        least = (bk_vec){bk_min(least.x, push.x), bk_min(least.y, push.y), bk_min(least.z, push.z)};
        most = (bk_vec){bk_max(most.x, push.x), bk_max(most.y, push.y), bk_max(most.z, push.z)};
    }
    return is_strained && bk_vec_dot(least, most) < -OPPOSED;
}

void bk_find_crushing(bk_contact_cache *contacts, const bk_world *world) {
    const bk_sim_contact_list *list = &contacts->now;
    if (!world->may_dent || world->model->motion_count == 0 || !may_be_squeezed(list, world))
        return;
    for (uint32_t v = 0; v < world->body.count; v++) contacts->pressures[v].count = 0;
    bool has_spread = true;
    for (int layer = 0; has_spread && layer < MOST_LAYERS; layer++) {
        has_spread = false;
        for (size_t k = 0; k < list->count; k++)
            if (is_loaded(&list->items[k], world))
                has_spread |= transmit(&list->items[k], contacts->pressures, world);
    }
    for (size_t k = 0; k < list->count; k++) judge(&list->items[k], contacts->pressures, world);
}

static bool follows_keys(const bk_world *world) {
    for (uint32_t m = 0; m < world->model->motion_count; m++)
        if (world->model->motions[m].pose_count == 1) return true;
    return false;
}

void bk_hold_dents(bk_contact_cache *contacts, bk_world *world) {
    const bk_sim_contact_list *list = &contacts->now;
    if (!world->may_dent || !bk_is_dented(world, world->start, world->scripted_start)) return;
    if (!follows_keys(world)) return;
    bk_find_crushing(contacts, world);
    for (size_t k = 0; k < list->count; k++) {
        const bk_sim_contact *c = &list->items[k];
        const uint32_t obstacle = obstacle_of(c, world);
        // A body that changes its shape should be left as soon as there is room.
        if (!c->is_squeezed || c->normal_force < GRIP * c->strength || obstacle == BK_NONE ||
            bk_follows_sequence(world, obstacle))
            continue;
        for (int a = 0; a < 4; a++) {
            const uint32_t v = c->pair.v[a];
            if (bk_is_obstacle(world, v))
                world->end[v] = bk_vec_add(world->scripted_end[v],
                                           bk_vec_sub(world->start[v], world->scripted_start[v]));
        }
    }
}
