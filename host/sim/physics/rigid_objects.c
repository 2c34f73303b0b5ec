// A rigid object has no elements. Its solves and pushes only shift and turn it, and a fit to its
// first shape then takes out the stretch of a finite turn. All arms are those of the step's start,
// which keeps the angular momentum; see kernels/math/rigid_fit.h.
#include "world.h"

/// The centre of mass of `x` plus `change`, which may be NULL, and its moments with the `arms`.
static bk_vec measure(const bk_world *world, const bk_rigid_object *object, const bk_vec *x,
                      const bk_vec *change, bk_vec moments[3]) {
    bk_vec offset = {0, 0, 0};
    moments[0] = moments[1] = moments[2] = offset;
    for (uint32_t v = object->first; v < object->end; v++) {
        bk_vec y = bk_vec_sub(x[v], x[object->first]);
        if (change) y = bk_vec_add(y, change[v]);
        y = bk_vec_scale(y, world->body.masses[v] / object->mass);
        offset = bk_vec_add(offset, y);
        const double arm[3] = {world->arms[v].x, world->arms[v].y, world->arms[v].z};
        for (int k = 0; k < 3; k++) moments[k] = bk_vec_step(moments[k], y, arm[k]);
    }
    return bk_vec_add(x[object->first], offset);
}

bool bk_rigid_objects_create(bk_world *world) {
    const bk_body *body = &world->body;
    BK_TAKE(&world->arena, world->rigid_objects, world->model->object_count);
    BK_TAKE(&world->arena, world->arms, body->free_count);
    if (world->arena.has_failed) return false;
    for (uint32_t v = 0; v < body->free_count; v++) {
        if (!body->is_rigid[v]) continue;
        bk_rigid_object *object = &world->rigid_objects[body->objects[v]];
        if (object->end == 0) object->first = v;
        object->end = v + 1;
        object->mass += body->masses[v];
    }
    BK_FOR_RIGID_OBJECTS(object, world) {
        const bk_vec centre = measure(world, object, world->start, NULL, object->spread);
        for (uint32_t v = object->first; v < object->end; v++)
            world->arms[v] = bk_vec_sub(world->start[v], centre);
        measure(world, object, world->start, NULL, object->spread);
    }
    return true;
}

static bk_placing fit_end(const bk_world *world, const bk_rigid_object *object,
                          const bk_vec *change) {
    bk_vec moments[3];
    const bk_vec centre = measure(world, object, world->end, change, moments);
    return (bk_placing){centre,
                        bk_balanced_rotation(bk_nearest_rotation(moments), object->start.rotation,
                                             moments, object->spread)};
}

void bk_rigid_objects_predict(bk_world *world) {
    BK_FOR_RIGID_OBJECTS(object, world) {
        bk_vec moments[3];
        object->start.position = measure(world, object, world->start, NULL, moments);
        object->start.rotation = bk_nearest_rotation(moments);
        const bk_placing end = fit_end(world, object, NULL);
        for (uint32_t v = object->first; v < object->end; v++)
            world->end[v] = bk_placed(end, world->arms[v]);
        const uint32_t index = world->body.objects[object->first];
        object->partner = index;
        object->is_held = world->model->objects[index].material.drag > 0 ||
                          (world->dragged >= object->first && world->dragged < object->end);
        object->before = object->after = (bk_momenta){0};
    }
}

void bk_rigid_objects_mend_solution(bk_world *world) {
    bk_vec *solution = world->system.solution;
    BK_FOR_RIGID_OBJECTS(object, world) {
        if (bk_island_of(&world->system, object->first)->is_settled) continue;
        const bk_placing end = fit_end(world, object, solution);
        for (uint32_t v = object->first; v < object->end; v++)
            solution[v] = bk_vec_sub(bk_placed(end, world->arms[v]), world->end[v]);
    }
}

double bk_rigid_objects_turn(const bk_world *world) {
    double largest = 0;
    BK_FOR_RIGID_OBJECTS(object, world) {
        const bk_rotation turn =
            bk_composed(bk_reversed(object->start.rotation), fit_end(world, object, NULL).rotation);
        largest = bk_max(largest, bk_vec_length(turn.axial));
    }
    return largest;
}

/// What a push of 1 along a pair's normal does to the rigid object on one of its sides.
typedef struct {
    const bk_rigid_object *object; ///< NULL if that side is not rigid.
    bk_vec shift, spin;
    double yield; ///< How far this opens the pair.
} unit_push;

static unit_push push_on(const bk_world *world, const bk_closest_pair *pair, int side) {
    const int first = side ? bk_split_of(pair) : 0, end = side ? 4 : bk_split_of(pair);
    if (!world->body.is_rigid[pair->v[first]]) return (unit_push){0};
    const bk_rigid_object *object = &world->rigid_objects[world->body.objects[pair->v[first]]];
    double weight = 0;
    bk_vec arm = {0, 0, 0};
    for (int c = first; c < end; c++) {
        weight += pair->weights[c];
        arm = bk_vec_step(arm, world->arms[pair->v[c]], pair->weights[c]);
    }
    const bk_rotation turn = object->start.rotation;
    const bk_vec torque = bk_vec_cross(arm, bk_rotate(bk_reversed(turn), pair->normal));
    const bk_vec spin = bk_vec_scale(bk_spin_of(object->spread, torque), 1 / object->mass);
    return (unit_push){object, bk_vec_scale(pair->normal, weight / object->mass),
                       bk_rotate(turn, spin),
                       weight * weight / object->mass + bk_vec_dot(torque, spin)};
}

double bk_rigid_yield(const bk_world *world, const bk_closest_pair *pair) {
    return push_on(world, pair, 0).yield + push_on(world, pair, 1).yield;
}

void bk_push_rigid_sides(bk_world *world, const bk_closest_pair *pair, double push) {
    for (int side = 0; side < 2; side++) {
        const unit_push unit = push_on(world, pair, side);
        if (!unit.object) continue;
        for (uint32_t v = unit.object->first; v < unit.object->end; v++) {
            const bk_vec arm = bk_vec_sub(world->start[v], unit.object->start.position);
            world->end[v] = bk_vec_step(world->end[v],
                                        bk_vec_add(unit.shift, bk_vec_cross(unit.spin, arm)), push);
        }
    }
}

static bk_rigid_object *least_partner(const bk_world *world, uint32_t vertex) {
    bk_rigid_object *all = world->rigid_objects;
    uint32_t index = world->body.objects[vertex];
    while (all[index].partner != index)
        index = all[index].partner = all[all[index].partner].partner;
    return all + index;
}

void bk_rigid_objects_link(bk_world *world, const uint32_t *vertices, int count) {
    bk_rigid_object *least = NULL;
    bool is_held = false;
    for (int c = 0; c < count; c++) {
        is_held |= !world->body.is_rigid[vertices[c]];
        if (!world->body.is_rigid[vertices[c]]) continue;
        bk_rigid_object *own = least_partner(world, vertices[c]), *other = least ? least : own;
        is_held |= own->is_held;
        least = own < other ? own : other;
        own->partner = other->partner = least->partner;
    }
    if (least) least->is_held = is_held;
}

static void add_momenta(bk_momenta *sums, double mass, bk_vec offset, bk_vec velocity) {
    const bk_vec moment = bk_vec_scale(offset, mass);
    sums->mass += mass;
    sums->offset = bk_vec_add(sums->offset, moment);
    sums->linear = bk_vec_step(sums->linear, velocity, mass);
    sums->angular = bk_vec_add(sums->angular, bk_vec_cross(moment, velocity));
    const double axes[3] = {offset.x, offset.y, offset.z};
    for (int k = 0; k < 3; k++) sums->spread[k] = bk_vec_step(sums->spread[k], moment, axes[k]);
}

/// For a unit mass, and about the centre of mass, which is left in `offset`.
static bk_momenta about_centre(const bk_momenta *sums) {
    const double share = 1 / sums->mass;
    bk_momenta means = {.offset = bk_vec_scale(sums->offset, share),
                        .linear = bk_vec_scale(sums->linear, share)};
    means.angular =
        bk_vec_sub(bk_vec_scale(sums->angular, share), bk_vec_cross(means.offset, means.linear));
    const double axes[3] = {means.offset.x, means.offset.y, means.offset.z};
    for (int k = 0; k < 3; k++)
        means.spread[k] = bk_vec_step(bk_vec_scale(sums->spread[k], share), means.offset, -axes[k]);
    return means;
}

// A contact's two points lie apart by its gap and its slip, so its force has a torque that nothing
// balances, and a solve leaves errors too. A common velocity and spin take both out.
void bk_rigid_objects_keep_momenta(bk_world *world) {
    // No contact tells what the fail-safe has met.
    if (bk_result_count(world->resolution, BK_COUNT_RIGID_VERTICES) > 0) return;
    for (uint32_t s = 0; s < world->elements.spring_count; s++) {
        const bk_spring *spring = &world->elements.springs[s];
        if (spring->kind == BK_SPRING_SEAM) bk_rigid_objects_link(world, spring->v, 3);
    }
    BK_FOR_RIGID_OBJECTS(object, world) {
        bk_rigid_object *least = least_partner(world, object->first);
        const bk_vec origin = least->start.position;
        for (uint32_t v = object->first; v < object->end && !least->is_held; v++) {
            const double mass = world->body.masses[v];
            add_momenta(&least->before, mass, bk_vec_sub(world->start[v], origin),
                        world->velocity[v]);
            add_momenta(&least->after, mass, bk_vec_sub(world->resolved[v], origin),
                        world->end_velocity[v]);
        }
    }
    BK_FOR_RIGID_OBJECTS(object, world) {
        const bk_rigid_object *least = least_partner(world, object->first);
        if (least->is_held) continue;
        const bk_momenta before = about_centre(&least->before), after = about_centre(&least->after);
        const bk_vec centre = bk_vec_add(least->start.position, after.offset),
                     shift = bk_vec_step(bk_vec_sub(before.linear, after.linear),
                                         bk_vec_at(world->model->gravity), world->duration),
                     spin = bk_spin_of(after.spread, bk_vec_sub(before.angular, after.angular));
        for (uint32_t v = object->first; v < object->end; v++)
            world->end_velocity[v] =
                bk_vec_add(bk_vec_add(world->end_velocity[v], shift),
                           bk_vec_cross(spin, bk_vec_sub(world->resolved[v], centre)));
    }
}
