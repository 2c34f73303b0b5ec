// The stepper's state, as its callers read, save and restore it. A saved state has two parts.
//
// The vertices are in the scene's order, in the frozen form of docs/reference/simulation.md.
// The solver's memory follows: forces and step sizes that the next step starts from. It is in the
// solver's own numbering, which a later release may change, so it begins with a hash of its layout.
// A stepper that has another layout goes on from the vertices alone.
#include "host/base/hash.h"
#include "physics/bytes.h"
#include "stepper.h"

enum { MEMORY_VERSION = 1, MEMORY_WORDS = 4, SPRING_NUMBERS = 3, POINT_BYTES = 3 * sizeof(double) };

/// A saved vertex's flags.
enum { PINCHED = 1, RELEASED = 2, IN_DENT = 4, ALL_FLAGS = 7 };

static bk_vec shown_position(const bk_world *world, uint32_t state) {
    return state < world->body.free_count ? world->start[state] : world->scripted_start[state];
}

static unsigned char flags_of(const bk_world *world, uint32_t state) {
    return (world->is_tangled[state] & BK_MARK_PINCHED ? PINCHED : 0) |
           (world->is_tangled[state] & BK_MARK_RELEASED ? RELEASED : 0) |
           (world->is_in_dent[state] ? IN_DENT : 0);
}

void bk_stepper_publish(bk_stepper *stepper) {
    const bk_world *world = &stepper->world;
    stepper->pinched.count = stepper->tangled.count = 0;
    for (uint32_t v = 0; v < world->model->vertex_count; v++) {
        const uint32_t state = world->body.of_model[v];
        stepper->positions[v] = shown_position(world, state);
        stepper->velocities[v] = world->velocity[state];
        const unsigned flags = flags_of(world, state);
        if (flags & (PINCHED | IN_DENT)) stepper->pinched.items[stepper->pinched.count++] = v;
        if (flags & RELEASED) stepper->tangled.items[stepper->tangled.count++] = v;
    }
}

// ---- The vertices ------------------------------------------------------------------------------

/// A prescribed vertex has a third: its place in an obstacle that has given way.
static size_t points_of(const bk_sim_model *model, uint32_t v) {
    return model->prescribed[v] ? 3 : 2;
}

static size_t vertices_size(const bk_sim_model *model) {
    size_t size = 0;
    for (uint32_t v = 0; v < model->vertex_count; v++)
        size += 1 + points_of(model, v) * POINT_BYTES;
    return size;
}

static void save_vertices(const bk_world *world, unsigned char **at) {
    for (uint32_t v = 0; v < world->model->vertex_count; v++) {
        const uint32_t state = world->body.of_model[v];
        *(*at)++ = flags_of(world, state);
        bk_put_vec(at, shown_position(world, state));
        bk_put_vec(at, world->velocity[state]);
        if (world->model->prescribed[v]) bk_put_vec(at, world->start[state]);
    }
}

static bk_status check_vertices(const bk_sim_model *model, const unsigned char *at,
                                bk_error *error) {
    for (uint32_t v = 0; v < model->vertex_count; v++)
        if (*at++ > ALL_FLAGS || !bk_skip_finite(&at, 3 * points_of(model, v)))
            return BK_BAD_INPUT(error, NULL, "saved vertex %u has a number that is out of range",
                                v);
    return BK_OK;
}

static void restore_vertices(bk_world *world, const unsigned char *at) {
    for (uint32_t v = 0; v < world->model->vertex_count; v++) {
        const unsigned flags = *at++;
        const bk_vec position = bk_get_vec(&at), velocity = bk_get_vec(&at);
        const bk_vec dented = world->model->prescribed[v] ? bk_get_vec(&at) : position;
        const uint32_t state = world->body.of_model[v];
        if (world->body.sources[state] != v) continue;
        if (state >= world->body.free_count) world->scripted_start[state] = position;
        world->start[state] = dented;
        world->velocity[state] = velocity;
        world->is_tangled[state] =
            (flags & PINCHED ? BK_MARK_PINCHED : 0) | (flags & RELEASED ? BK_MARK_RELEASED : 0);
        world->is_in_dent[state] = (flags & IN_DENT) != 0;
    }
    bk_world_count_tangled(world);
}

// ---- The solver's memory -----------------------------------------------------------------------

uint64_t bk_stepper_layout(const bk_world *world) {
    uint64_t hash = MEMORY_VERSION;
    bk_hash_word(&hash, world->body.count);
    for (uint32_t v = 0; v < world->body.count; v++) bk_hash_word(&hash, world->body.sources[v]);
    for (uint32_t s = 0; s < world->elements.spring_count; s++)
        for (int end = 0; end < 2; end++) bk_hash_word(&hash, world->elements.springs[s].v[end]);
    return hash;
}

/// Without its layout and the method's part.
static size_t memory_size(const bk_world *world) {
    return MEMORY_WORDS * sizeof(uint32_t) +
           world->elements.spring_count * (SPRING_NUMBERS * sizeof(double));
}

static void save_memory(const bk_stepper *stepper, unsigned char *at) {
    const bk_world *world = &stepper->world;
    bk_put_u32(&at, stepper->halvings);
    bk_put_u32(&at, stepper->calm_steps);
    bk_put_u32(&at, world->may_dent);
    bk_put_u32(&at, world->kept_tangles);
    for (uint32_t s = 0; s < world->elements.spring_count; s++) {
        bk_put_double(&at, stepper->springs[s].tension);
        bk_put_double(&at, stepper->springs[s].penalty_scale);
        bk_put_double(&at, stepper->springs[s].is_taut);
    }
    stepper->method->save(stepper->state, at);
}

static bool is_sound(const bk_world *world, const unsigned char *at, size_t size) {
    if (size < memory_size(world)) return false;
    const unsigned char *springs = at + MEMORY_WORDS * sizeof(uint32_t);
    return bk_get_u32(&at) <= BK_MOST_HALVINGS &&
           bk_skip_finite(&springs, (size_t)world->elements.spring_count * SPRING_NUMBERS);
}

static bk_status restore_memory(bk_stepper *stepper, const unsigned char *at, size_t size,
                                bk_error *error) {
    bk_world *world = &stepper->world;
    if (!is_sound(world, at, size))
        return BK_BAD_INPUT(error, NULL, "the saved springs are cut short or out of range");
    const size_t common = memory_size(world);
    BK_TRY(stepper->method->restore(world, stepper->state, at + common, size - common, error));
    stepper->halvings = bk_get_u32(&at);
    stepper->calm_steps = bk_get_u32(&at);
    world->may_dent = bk_get_u32(&at) != 0;
    world->kept_tangles = bk_get_u32(&at);
    for (uint32_t s = 0; s < world->elements.spring_count; s++) {
        stepper->springs[s].tension = bk_get_double(&at);
        stepper->springs[s].penalty_scale = bk_get_double(&at);
        stepper->springs[s].is_taut = bk_get_double(&at);
    }
    return BK_OK;
}

void bk_stepper_reset_solver(bk_stepper *stepper) {
    bk_world *world = &stepper->world;
    stepper->halvings = stepper->calm_steps = world->kept_tangles = 0;
    world->may_dent = true;
    for (uint32_t s = 0; s < world->elements.spring_count; s++)
        stepper->springs[s] = (bk_spring_state){.penalty_scale = 1};
}

// ---- Both --------------------------------------------------------------------------------------

size_t bk_stepper_state_size(const bk_stepper *stepper) {
    return vertices_size(stepper->world.model) + sizeof stepper->layout +
           memory_size(&stepper->world) + stepper->method->state_size(stepper->state);
}

void bk_stepper_save(const bk_stepper *stepper, unsigned char *bytes) {
    save_vertices(&stepper->world, &bytes);
    bk_put_u64(&bytes, stepper->layout);
    save_memory(stepper, bytes);
}

bk_status bk_stepper_restore(bk_stepper *stepper, const unsigned char *bytes, size_t size,
                             bk_error *error) {
    bk_world *world = &stepper->world;
    const size_t vertices = vertices_size(world->model);
    if (size < vertices + sizeof stepper->layout)
        return BK_BAD_INPUT(error, NULL, "the saved state is too short for the scene");
    BK_TRY(check_vertices(world->model, bytes, error));
    const unsigned char *at = bytes + vertices;
    if (bk_get_u64(&at) == stepper->layout) {
        BK_TRY(restore_memory(stepper, at, size - (size_t)(at - bytes), error));
    } else {
        BK_TRY(stepper->method->restore(world, stepper->state, at, 0, error));
        bk_stepper_reset_solver(stepper);
    }
    restore_vertices(world, bytes);
    bk_stepper_publish(stepper);
    return BK_OK;
}
