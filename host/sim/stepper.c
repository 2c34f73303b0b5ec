// Divides a frame into steps, has the response propose each, and frees it of collisions.
#include "stepper.h"
#include "host/system/system.h"

#include <stdlib.h>
#include <string.h>

#define STEPS_A_SECOND 120 ///< At least, unless the scene says how many a frame has.
#define MOST_STEPS_A_SECOND 3840
/// Of its size, that an object at rest may fall in a step. Tiny things need shorter steps.
#define FIRST_FALL 0.004
/// The sine of half the angle, 29 degrees, that a rigid object may turn in a step. Its vertices
/// move on chords, which cut its corners off and can follow no faster spin than a radian a step.
#define MOST_TURN 0.25

enum {
    ROUNDS = 32,      ///< Of bk_resolve's solver. A shorter step is cheaper than more of them.
    HARD_ROUNDS = 12, ///< A step that needs more makes the next ones shorter,
    EASY_ROUNDS = 5,  ///< and they grow again after
    CALM_STEPS = 4,   ///< this many in a row that need no more than that.
};

static const bk_method *const methods[] = {[BK_SIM_RESPONSE_DEFAULT] = &bk_volino_method,
                                           [BK_SIM_RESPONSE_QP_COLLIDE] = &bk_qp_collide_method,
                                           [BK_SIM_RESPONSE_GUARANTEED_SPRINGS] =
                                               &bk_guaranteed_springs_method,
                                           [BK_SIM_RESPONSE_SEGMENTS] = &bk_segments_method};

static bk_status set_up(bk_stepper *stepper, bk_context *context, const bk_sim_model *model,
                        bk_error *error) {
    bk_world *world = &stepper->world;
    for (uint32_t o = 0; model->response == BK_SIM_RESPONSE_SEGMENTS && o < model->object_count;
         o++)
        if (model->objects[o].kind == BK_SIM_RIGID)
            return BK_BAD_INPUT(error, NULL,
                                "the response \"segments\" pushes single vertices, so it cannot "
                                "move the rigid object %u",
                                o);
    BK_TRY(bk_world_create(world, context, model, error));
    const size_t count = (size_t)model->vertex_count + 1;
    BK_TAKE(&world->arena, stepper->springs, world->elements.spring_count);
    BK_TAKE(&world->arena, stepper->positions, count);
    BK_TAKE(&world->arena, stepper->velocities, count);
    BK_TAKE(&world->arena, stepper->placed, count);
    BK_TAKE(&world->arena, stepper->pinched.items, count);
    BK_TAKE(&world->arena, stepper->tangled.items, count);
    BK_TAKE(&world->arena, stepper->wrenches, model->object_count);
    BK_TAKE(&world->arena, stepper->forces, model->object_count);
    BK_TAKE(&world->arena, stepper->torques, model->object_count);
    stepper->state = bk_arena_take(&world->arena, 1, stepper->method->size);
    if (world->arena.has_failed) return BK_NO_MEMORY(error, NULL);
    stepper->layout = bk_stepper_layout(world);
    bk_stepper_reset_solver(stepper);
    bk_stepper_publish(stepper);
    return stepper->method->create(world, stepper->state, error);
}

bk_status bk_stepper_create(bk_context *context, const bk_sim_model *model, bk_stepper **stepper,
                            bk_error *error) {
    *stepper = NULL;
    bk_stepper *made = calloc(1, sizeof *made);
    if (!made) return BK_NO_MEMORY(error, NULL);
    made->method = methods[model->response];
    const bk_status status = set_up(made, context, model, error);
    if (status == BK_OK) *stepper = made;
    else bk_stepper_destroy(made);
    return status;
}

void bk_stepper_destroy(bk_stepper *stepper) {
    if (!stepper) return;
    if (stepper->state) stepper->method->destroy(stepper->state);
    bk_world_destroy(&stepper->world);
    free(stepper->backup.items);
    free(stepper);
}

void bk_stepper_drag(bk_stepper *stepper, uint32_t vertex, const double *target) {
    bk_world *world = &stepper->world;
    const bk_body *body = &world->body;
    world->dragged = BK_NONE;
    if (!target || vertex >= world->model->vertex_count) return;
    world->dragged = body->of_model[vertex];
    world->drag_target = bk_vec_at(target);
}

/// Sets the first guess at `end`: the prescribed vertices in place, and the others at x0 + h v0.
static void predict(bk_stepper *stepper) {
    bk_world *world = &stepper->world;
    const bk_body *body = &world->body;
    bk_sim_place_prescribed(world->model, world->end_time, stepper->placed);
    world->dragged_mass = 0;
    for (uint32_t v = 0; v < body->free_count; v++) {
        world->end[v] = bk_vec_step(world->start[v], world->velocity[v], world->duration);
        if (world->dragged != BK_NONE && body->objects[v] == body->objects[world->dragged])
            world->dragged_mass += body->masses[v];
    }
    for (uint32_t v = body->free_count; v < body->count; v++)
        world->scripted_end[v] = bk_vec_at(stepper->placed[body->sources[v]]);
    bk_rigid_objects_predict(world);
    bk_dents_heal(world);
    bk_world_measure_bends(world);
    bk_islands_reset(&world->system);
    memcpy(world->springs, stepper->springs, world->elements.spring_count * sizeof *world->springs);
    memset(world->wrenches, 0, world->model->object_count * sizeof *world->wrenches);
    world->is_unconverged = false;
}

static bk_status resolve_step(bk_world *world, bk_error *error) {
    BK_TRY(bk_world_decide_release(world, error));
    const bool has_dents = world->may_dent && bk_is_dented(world, world->end, world->scripted_end);
    if (has_dents) BK_TRY(bk_world_create_dent_scene(world, error));
    bk_scene *scene = has_dents ? world->dent_scene : world->ccd_scene;
    bk_resolve_options options = BK_RESOLVE_OPTIONS_INIT;
    options.rounds = ROUNDS;
    // The next step heads on anyway, and the rounds of further legs would count as difficulty.
    options.flags =
        BK_RESOLVE_STRAIGHT | BK_RESOLVE_CONTACTS | (world->is_releasing ? BK_RESOLVE_RELEASE : 0);
    const bk_status status = bk_resolve(
        scene, bk_world_view(world, world->start), bk_world_view(world, world->end), &options,
        bk_doubles_out(world->resolved, world->body.count, sizeof(bk_vec)), error);
    if (status != BK_OK && status != BK_PINCHED) return status;
    const bk_result *result = world->resolution = bk_scene_result(scene);
    bk_world_count_time(world, result);
    world->report->rounds += (uint32_t)bk_result_count(result, BK_COUNT_ROUNDS);
    return has_dents ? bk_dents_confine(world, options, error) : BK_OK;
}

static void accept_step(bk_stepper *stepper) {
    bk_world *world = &stepper->world;
    const bk_result *result = world->resolution;
    world->report->steps++;
    world->report->rigid_vertices += (uint32_t)bk_result_count(result, BK_COUNT_RIGID_VERTICES);
    bk_sum_wrenches(world, stepper->wrenches);
    bk_world_mark_tangled(world);
    for (uint32_t v = 0; v < world->body.count; v++) {
        const bk_vec correction = bk_vec_sub(world->resolved[v], world->end[v]);
        world->end_velocity[v] =
            bk_vec_step(world->end_velocity[v], correction, 1 / world->duration);
    }
    bk_rigid_objects_keep_momenta(world);
    memcpy(world->velocity, world->end_velocity, world->body.count * sizeof *world->velocity);
    memcpy(world->start, world->resolved, world->body.count * sizeof *world->start);
    memcpy(stepper->springs, world->springs, world->elements.spring_count * sizeof *world->springs);
    bk_dents_accept(world);
    stepper->method->accept(stepper->state);
}

typedef enum { STEP_EASY, STEP_FAIR, STEP_HARD, STEP_FAILED } difficulty;

static bk_status try_step(bk_stepper *stepper, difficulty *found, bk_error *error) {
    bk_world *world = &stepper->world;
    const bool may_retry = stepper->halvings < BK_MOST_HALVINGS;
    predict(stepper);
    BK_TRY(stepper->method->step(world, stepper->state, error));
    *found = STEP_FAILED;
    if (!bk_world_is_finite(world))
        return may_retry ? BK_OK
                         : BK_BAD_INPUT(error, NULL,
                                        "the motion diverges at %g s: a material is too stiff "
                                        "for its mass, or a speed too great",
                                        world->end_time);
    if (world->is_unconverged && may_retry && world->tangled_count == 0) return BK_OK;
    const double turn = bk_rigid_objects_turn(world);
    if (turn > MOST_TURN && may_retry) return BK_OK;
    BK_TRY(resolve_step(world, error));
    const bk_result *result = world->resolution;
    const size_t rounds = bk_result_count(result, BK_COUNT_ROUNDS);
    // No step is short enough to end a pinch.
    if (world->tangled_count > 0) *found = STEP_EASY;
    else if (bk_result_count(result, BK_COUNT_RIGID_VERTICES) > 0 && may_retry) return BK_OK;
    else *found = rounds > HARD_ROUNDS ? STEP_HARD : rounds > EASY_ROUNDS ? STEP_FAIR : STEP_EASY;
    if (*found == STEP_EASY && turn > MOST_TURN / 2) *found = STEP_FAIR;
    accept_step(stepper);
    // Dents that even the shortest step cannot manage have caught on something, such as pins.
    if (*found == STEP_HARD && !may_retry &&
        bk_is_dented(world, world->start, world->scripted_start))
        world->may_dent = false;
    return BK_OK;
}

static uint64_t steps_of_frame(const bk_world *world) {
    const bk_sim_model *model = world->model;
    if (model->substeps) return model->substeps;
    const double gravity = bk_vec_length(bk_vec_at(model->gravity));
    double rate = STEPS_A_SECOND;
    for (uint32_t o = 0; o < model->object_count; o++)
        if (model->objects[o].kind != BK_SIM_OBSTACLE && world->body.sizes[o] > 0)
            rate = bk_max(rate, sqrt(gravity / (FIRST_FALL * world->body.sizes[o])));
    return (uint64_t)bk_clamp(ceil(bk_min(rate, MOST_STEPS_A_SECOND) / model->frame_rate), 1, 1e9);
}

/// Counts time in ticks, the shortest steps, so that steps of any length end exactly with the
/// frame.
static bk_status run_frame(bk_stepper *stepper, uint32_t frame, bk_error *error) {
    bk_world *world = &stepper->world;
    const bk_sim_model *model = world->model;
    const uint64_t ticks = steps_of_frame(world) << BK_MOST_HALVINGS;
    memset(stepper->wrenches, 0, model->object_count * sizeof *stepper->wrenches);
    if (frame == 0) BK_TRY(bk_world_settle_start(world, error));
    for (uint64_t tick = 0; tick < ticks;) {
        const uint64_t stride = 1U << (BK_MOST_HALVINGS - stepper->halvings);
        world->duration = (double)stride / (double)ticks / model->frame_rate;
        world->end_time = (frame + (double)(tick + stride) / (double)ticks) / model->frame_rate;
        difficulty found;
        BK_TRY(try_step(stepper, &found, error));
        if (found == STEP_FAILED) world->report->retries++;
        else tick += stride;
        stepper->calm_steps = found == STEP_EASY ? stepper->calm_steps + 1 : 0;
        if (found >= STEP_HARD && stepper->halvings < BK_MOST_HALVINGS) stepper->halvings++;
        if (stepper->calm_steps >= CALM_STEPS && tick % (2 * stride) == 0 &&
            stepper->halvings > 0) {
            stepper->halvings--;
            stepper->calm_steps = 0;
        }
    }
    return bk_dents_mark(world, error);
}

bk_status bk_stepper_advance(bk_stepper *stepper, uint32_t frame, bk_error *error) {
    const double began = bk_now();
    const size_t size = bk_stepper_state_size(stepper);
    if (!BK_MAKE_ROOM(&stepper->backup, size)) return BK_NO_MEMORY(error, NULL);
    bk_stepper_save(stepper, stepper->backup.items);
    bk_frame_report report = {0};
    stepper->world.report = &report;
    const bk_status status = run_frame(stepper, frame, error);
    stepper->world.report = NULL;
    if (status != BK_OK) {
        bk_stepper_restore(stepper, stepper->backup.items, size, NULL);
        return status;
    }
    bk_stepper_publish(stepper);
    for (uint32_t o = 0; o < stepper->world.model->object_count; o++) {
        stepper->forces[o] = stepper->wrenches[o].force;
        stepper->torques[o] = stepper->wrenches[o].torque;
    }
    report.seconds_collision = report.seconds[BK_STAGE_TOTAL];
    report.seconds_dynamics = bk_max(bk_now() - began - report.seconds_collision, 0);
    stepper->report = report;
    return BK_OK;
}
