// The force and the torque that contacts with the other objects put on each object.
#include "world.h"

/// A step's torques are summed about this point of the object, so they keep their digits far from
/// the origin.
static bk_vec pivot_of(const bk_world *world, uint32_t object) {
    return world->start[world->body.of_model[world->model->objects[object].first_vertex]];
}

static void push(bk_world *world, uint32_t vertex, bk_vec force, bk_vec torque) {
    const uint32_t object = world->body.objects[vertex];
    const bk_vec arm = bk_vec_sub(world->end[vertex], pivot_of(world, object));
    bk_wrench *sum = &world->wrenches[object];
    sum->force = bk_vec_add(sum->force, force);
    sum->torque = bk_vec_add(sum->torque, bk_vec_add(torque, bk_vec_cross(arm, force)));
}

void bk_add_contact_force(bk_world *world, const uint32_t *v, const double *weights, bk_vec offset,
                          bk_vec force) {
    const uint32_t *objects = world->body.objects;
    bool is_internal = true;
    for (int c = 1; c < 4; c++) is_internal &= objects[v[c]] == objects[v[0]];
    if (is_internal || bk_vec_largest(force) == 0) return;
    bk_rigid_objects_link(world, v, 4);
    const bk_vec none = {0, 0, 0};
    const int anchor = bk_has_proxy(world, v[0]) ? 0 : 3;
    for (int c = 0; c < 4; c++)
        push(world, v[c], bk_vec_scale(force, weights[c]),
             c == anchor ? bk_vec_cross(offset, force) : none);
}

/// From the pivot to the centre of mass, or to the mean of the vertices if all are prescribed.
static bk_vec centre_of(const bk_world *world, uint32_t index) {
    const bk_body *body = &world->body;
    const bk_sim_object *object = &world->model->objects[index];
    const bk_vec pivot = pivot_of(world, index);
    bk_vec sum = {0, 0, 0}, moment = {0, 0, 0};
    double mass = 0;
    bool is_free = false;
    for (uint32_t m = object->first_vertex; m < object->first_vertex + object->vertex_count; m++) {
        const uint32_t v = body->of_model[m];
        const bk_vec arm =
            bk_vec_sub(v < body->free_count ? world->end[v] : world->scripted_end[v], pivot);
        sum = bk_vec_add(sum, arm);
        if (body->sources[v] != m) continue;
        moment = bk_vec_step(moment, arm, body->masses[v]);
        mass += body->masses[v];
        is_free |= v < body->free_count;
    }
    return is_free ? bk_vec_scale(moment, 1 / mass) : bk_vec_scale(sum, 1.0 / object->vertex_count);
}

void bk_sum_wrenches(bk_world *world, bk_wrench *means) {
    const bk_result *result = world->resolution;
    const double h = world->duration, share = h * world->model->frame_rate;
    for (size_t k = 0; k < bk_result_count(result, BK_COUNT_PAIRS); k++)
        bk_add_contact_force(
            world, bk_result_vertices(result) + 4 * k, bk_result_weights(result) + 4 * k,
            (bk_vec){0, 0, 0},
            bk_vec_scale(bk_vec_at(bk_result_impulses(result) + 3 * k), 1 / (h * h)));
    for (uint32_t o = 0; o < world->model->object_count; o++) {
        const bk_wrench own = world->wrenches[o];
        if (bk_vec_largest(own.force) == 0 && bk_vec_largest(own.torque) == 0) continue;
        const bk_vec torque = bk_vec_sub(own.torque, bk_vec_cross(centre_of(world, o), own.force));
        means[o].force = bk_vec_step(means[o].force, own.force, share);
        means[o].torque = bk_vec_step(means[o].torque, torque, share);
    }
}
