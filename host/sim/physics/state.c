// The stepper's state, as its callers read, save and restore it.
#include "bytes.h"
#include "stepper_state.h"

enum { HEADER_WORDS = 5, VERTEX_NUMBERS = 6, SPRING_NUMBERS = 3 };

void bk_stepper_publish(bk_stepper *stepper) {
    const bk_world *world = &stepper->world;
    stepper->pinched.count = stepper->tangled.count = 0;
    for (uint32_t v = 0; v < world->model->vertex_count; v++) {
        const uint32_t own = world->body.of_model[v];
        memcpy(stepper->positions[v],
               own < world->body.free_count ? &world->start[own] : &world->given[own], sizeof(v3));
        memcpy(stepper->velocities[v], &world->velocity[own], sizeof(v3));
        if ((world->is_tangled[own] & BK_WAS_PINCHED) || world->is_in_dent[own])
            stepper->pinched.items[stepper->pinched.count++] = v;
        if (world->is_tangled[own] & BK_WAS_RELEASED)
            stepper->tangled.items[stepper->tangled.count++] = v;
    }
}

const double *bk_stepper_positions(const bk_stepper *stepper) {
    return stepper->positions[0];
}

const double *bk_stepper_velocities(const bk_stepper *stepper) {
    return stepper->velocities[0];
}

const uint32_t *bk_stepper_pinched(const bk_stepper *stepper) {
    return stepper->pinched.items;
}

const uint32_t *bk_stepper_tangled(const bk_stepper *stepper) {
    return stepper->tangled.items;
}

static size_t common_size(const bk_world *world) {
    return HEADER_WORDS * sizeof(uint32_t) +
           world->body.count * (VERTEX_NUMBERS * sizeof(double) + 1) +
           (world->body.count - world->body.free_count) * sizeof(v3) +
           world->elements.spring_count * (SPRING_NUMBERS * sizeof(double));
}

size_t bk_stepper_state_size(const bk_stepper *stepper) {
    return common_size(&stepper->world) + stepper->method->state_size(stepper->own);
}

void bk_stepper_save(const bk_stepper *stepper, unsigned char *bytes) {
    const bk_world *world = &stepper->world;
    bk_put_u32(&bytes, world->body.count);
    bk_put_u32(&bytes, world->elements.spring_count);
    bk_put_u32(&bytes, stepper->halvings);
    bk_put_u32(&bytes, stepper->calm_steps);
    bk_put_u32(&bytes, world->may_dent);
    for (uint32_t v = 0; v < world->body.count; v++) {
        bk_put_v3(&bytes, world->start[v]);
        bk_put_v3(&bytes, world->velocity[v]);
        if (v >= world->body.free_count) bk_put_v3(&bytes, world->given[v]);
    }
    for (uint32_t s = 0; s < world->elements.spring_count; s++) {
        bk_put_double(&bytes, stepper->springs[s].tension);
        bk_put_double(&bytes, stepper->springs[s].firmness);
        bk_put_double(&bytes, stepper->springs[s].is_taut);
    }

    memcpy(bytes, world->is_tangled, world->body.count);
    stepper->method->save(stepper->own, bytes + world->body.count);
}

static bk_status check(const bk_world *world, const unsigned char *bytes, size_t size,
                       bk_error *error) {
    if (size < common_size(world))
        return BK_IO_BAD_INPUT(error, NULL, "the saved state is too short for the scene");
    const size_t vertices = bk_get_u32(&bytes), springs = bk_get_u32(&bytes);

    if (vertices != world->body.count || springs != world->elements.spring_count)
        return BK_IO_BAD_INPUT(error, NULL, "the saved state is that of another scene");
    bool is_sound = bk_get_u32(&bytes) <= BK_MOST_HALVINGS;
    bytes += 2 * sizeof(uint32_t);
    is_sound &=
        bk_skip_finite(&bytes, vertices * VERTEX_NUMBERS + 3 * (vertices - world->body.free_count) +
                                   springs * SPRING_NUMBERS);

    return is_sound ? BK_OK
                    : BK_IO_BAD_INPUT(error, NULL,
                                      "the saved state holds a number that is out of range");
}

bk_status bk_stepper_restore(bk_stepper *stepper, const unsigned char *bytes, size_t size,
                             bk_error *error) {
    bk_world *world = &stepper->world;
    const size_t common = common_size(world);
    BK_IO_TRY(check(world, bytes, size, error));
    BK_IO_TRY(stepper->method->restore(world, stepper->own, bytes + common, size - common, error));
    bytes += 2 * sizeof(uint32_t);
    stepper->halvings = bk_get_u32(&bytes);
    stepper->calm_steps = bk_get_u32(&bytes);
    world->may_dent = bk_get_u32(&bytes) != 0;
    for (uint32_t v = 0; v < world->body.count; v++) {
        world->start[v] = bk_get_v3(&bytes);
        world->velocity[v] = bk_get_v3(&bytes);
        if (v >= world->body.free_count) world->given[v] = bk_get_v3(&bytes);
    }
    for (uint32_t s = 0; s < world->elements.spring_count; s++) {
        stepper->springs[s].tension = bk_get_double(&bytes);
        stepper->springs[s].firmness = bk_get_double(&bytes);
        stepper->springs[s].is_taut = bk_get_double(&bytes);
    }

    memcpy(world->is_tangled, bytes, world->body.count);
    memset(world->is_in_dent, 0, world->body.count);
    world->tangled_count = 0;
    for (uint32_t v = 0; v < world->body.count; v++) world->tangled_count += bytes[v] != 0;
    bk_stepper_publish(stepper);
    return BK_OK;
}
