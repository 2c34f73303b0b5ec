// Screw motions, rigid meshes at poses, and convex shapes.
#include "case.h"

#include "host/system/system.h"
#include "host/tools/generators/fields.h"

#include <buckram/rigid.h>

#include <string.h>

enum { SHAPES = 24, PAIRS = SHAPES * (SHAPES - 1) / 2 };
enum { CROWD = 8 * SHAPES, CROWD_PAIRS = CROWD * (CROWD - 1) / 2 };
enum { POSITION_SEED = 23, ROTATION_SEED = 24 };

/// `reach` bounds the position along each axis, and `turn` the quaternion's x, y and z.
static bk_pose draw_pose(size_t index, double reach, double turn) {
    bk_pose pose = {.rotation[3] = 1};
    for (int axis = 0; axis < 3; axis++) {
        pose.position[axis] = reach * bk_random(POSITION_SEED, (int64_t)index, axis);
        pose.rotation[axis] = turn * bk_random(ROTATION_SEED, (int64_t)index, axis);
    }
    return pose;
}

bk_status bk_call_detect_rigid(const bk_case *input, bk_run *run, bk_error *error) {
    const size_t count = input->step.options.object_count;
    bk_move *moves = bk_run_outputs(run, count * sizeof *moves);
    if (!moves) return BK_NO_MEMORY(error, NULL);
    // Every second object rides on the one before it.
    for (size_t k = 0; k < count; k++)
        moves[k] = (bk_move){.end = draw_pose(k, 0.3, 0.4), .parent = k % 2 ? k : 0};
    const bk_rigid_options options = {.size = sizeof options,
                                      .thickness = input->step.response.thickness};
    BK_TRY(bk_detect_rigid(run->scene, moves, count, &options, error));
    bk_run_clock_step(run);
    run->hits += bk_result_count(bk_scene_result(run->scene), BK_COUNT_PAIRS);
    bk_outcome_of_detect(bk_scene_result(run->scene), &run->outcome);
    return BK_OK;
}

bk_status bk_call_rigid_meshes(const bk_case *input, bk_run *run, bk_error *error) {
    enum { SETS = 12, MOST_OBJECTS = 8, MOST_ROWS = SETS * MOST_OBJECTS * MOST_OBJECTS / 2 };
    const size_t objects = input->step.options.object_count, pairs = objects * (objects - 1) / 2,
                 rows = SETS * pairs;
    struct {
        bk_pose poses[SETS * MOST_OBJECTS];
        double distances[MOST_ROWS], points[6 * MOST_ROWS], collisions[MOST_ROWS];
        uint8_t are_near[MOST_ROWS];
    } *b = bk_run_outputs(run, sizeof *b);
    if (!b) return BK_NO_MEMORY(error, NULL);
    for (size_t k = 0; k < SETS * objects; k++) b->poses[k] = draw_pose(k, 0.3, 0.4);
    const bk_object_distance_options options = {sizeof options, .points = b->points};
    BK_TRY(bk_rigid_distances(run->scene, b->poses, SETS * objects, NULL, pairs, &options,
                              b->distances, error));
    bk_run_clock_step(run);
    const bk_rigid_options near = {sizeof near, input->step.response.thickness, 0};
    BK_TRY(bk_rigid_collisions(run->scene, b->poses, SETS * objects, NULL, pairs, &near,
                               b->are_near, error));
    bk_run_clock_step(run);
    for (size_t k = 0; k < rows; k++) {
        run->hits += b->are_near[k];
        b->collisions[k] = b->are_near[k];
    }
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_CCD, "distances", b->distances, rows, 1);
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_CCD, "points", b->points, rows, 6);
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_CCD, "collisions", b->collisions, rows, 1);
    return BK_OK;
}

bk_status bk_call_move_proxy(const bk_case *input, bk_run *run, bk_error *error) {
    enum { TICKS = 16, TOOL = 1 };
    const size_t objects = input->step.options.object_count;
    double(*wrenches)[6] =
        bk_run_outputs(run, TICKS * sizeof *wrenches + objects * sizeof(bk_pose));
    if (!wrenches) return BK_NO_MEMORY(error, NULL);
    bk_pose *poses = (bk_pose *)(wrenches + TICKS);
    poses[TOOL].position[0] = 1;
    for (size_t tick = 0; tick < TICKS; tick++) {
        bk_pose goal = draw_pose(tick, 0.1, 0.1);
        goal.position[0] -= 0.3;
        const bk_proxy_options options = {sizeof options, 0, wrenches[tick], wrenches[tick] + 3};
        BK_TRY(bk_move_proxy(run->scene, poses, objects, TOOL, &goal,
                             input->step.response.thickness, &options, error));
        bk_run_clock_step(run);
    }
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_RESPONSE, "wrenches", *wrenches, TICKS, 6);
    return BK_OK;
}

typedef struct sample_shapes {
    bk_convex shapes[SHAPES];
    uint32_t pairs[PAIRS * 2];
    double distances[PAIRS], normals[PAIRS * 3], points[PAIRS * 6], errors[PAIRS];
} sample_shapes;

static void draw_shapes(const bk_step_input *step, sample_shapes *b) {
    // Spheres, capsules, flat shapes, tetrahedra and larger hulls, from runs of the mesh's points.
    static const uint32_t sizes[] = {1, 2, 3, 4, 9, 30};
    for (uint32_t k = 0; k < SHAPES; k++) {
        const uint32_t count = sizes[k % (sizeof sizes / sizeof *sizes)];
        b->shapes[k] = (bk_convex){k * ((uint32_t)step->start.count - count) / SHAPES, count,
                                   count < 3 || k % 5 == 0 ? 0.2 : 0, draw_pose(k, 0.3, 0.4)};
    }
    // Two round hulls that nearly coincide outgrow the first polytope, and run again.
    uint32_t first_object = 0;
    while (first_object < step->start.count && step->options.objects[first_object] == 0)
        first_object++;
    for (uint32_t k = SHAPES - 2; k < SHAPES; k++)
        b->shapes[k] = (bk_convex){0, first_object, 0, draw_pose(k, 0.001, 0.05)};

    uint32_t *pair = b->pairs;
    for (uint32_t first = 0; first < SHAPES; first++)
        for (uint32_t second = first + 1; second < SHAPES; second++) {
            *pair++ = first;
            *pair++ = second;
        }
}

static bk_status measure(const bk_case *input, sample_shapes *b, size_t pair_count, bk_stage clock,
                         bk_run *run, bk_error *error) {
    const bk_convex_options options = {sizeof options, b->normals, b->points, b->errors};
    const double began = bk_now();
    BK_TRY(bk_convex_distances(run->context, input->step.start, b->shapes, SHAPES, b->pairs,
                               pair_count, &options, b->distances, error));
    bk_run_clock_since(run, clock, began);
    return BK_OK;
}

bk_status bk_call_convex_distances(const bk_case *input, bk_run *run, bk_error *error) {
    sample_shapes *b = bk_run_outputs(run, sizeof *b);
    if (!b) return BK_NO_MEMORY(error, NULL);
    draw_shapes(&input->step, b);
    // A device builds the kernel at its first launch, which is no part of the query's time.
    BK_TRY(measure(input, b, 1, BK_STAGE_SETUP, run, error));
    BK_TRY(measure(input, b, PAIRS, BK_STAGE_CCD, run, error));

    bk_outcome *outcome = &run->outcome;
    for (size_t i = 0; i < PAIRS; i++) run->hits += b->distances[i] < 0;
    bk_outcome_add_doubles(outcome, BK_STAGE_CCD, "distances", b->distances, PAIRS, 1);
    bk_outcome_add_doubles(outcome, BK_STAGE_CCD, "normals", b->normals, PAIRS, 3);
    bk_outcome_add_doubles(outcome, BK_STAGE_CCD, "points", b->points, PAIRS, 6);
    bk_outcome_add_doubles(outcome, BK_STAGE_CCD, "errors", b->errors, PAIRS, 1);
    return BK_OK;
}

typedef struct sample_crowd {
    sample_shapes kinds;
    bk_convex shapes[CROWD];
    uint32_t pairs[CROWD_PAIRS * 2];
} sample_crowd;

static bk_status list_pairs(bk_convex_set *set, sample_crowd *crowd, bk_run *run, bk_error *error) {
    const uint32_t *pairs = NULL;
    size_t count = 0;
    const double began = bk_now();
    BK_TRY(bk_convex_set_pairs(set, NULL, 0, 0.01, &pairs, &count, error));
    bk_run_clock_since(run, BK_STAGE_CCD, began);
    if (count) memcpy(crowd->pairs, pairs, BK_MIN(count, CROWD_PAIRS) * sizeof(uint32_t[2]));
    run->hits += count;
    bk_outcome_add_words(&run->outcome, BK_STAGE_CCD, "pairs", crowd->pairs,
                         BK_MIN(count, CROWD_PAIRS), 2);
    return BK_OK;
}

bk_status bk_call_convex_pairs(const bk_case *input, bk_run *run, bk_error *error) {
    sample_crowd *crowd = bk_run_outputs(run, sizeof *crowd);
    if (!crowd) return BK_NO_MEMORY(error, NULL);
    draw_shapes(&input->step, &crowd->kinds);
    for (size_t k = 0; k < CROWD; k++) {
        crowd->shapes[k] = crowd->kinds.shapes[k % SHAPES];
        crowd->shapes[k].pose = draw_pose(k, 0.8, 0.4);
    }
    bk_convex_set *set = NULL;
    BK_TRY(
        bk_convex_set_create(run->context, input->step.start, crowd->shapes, CROWD, &set, error));
    const bk_status status = list_pairs(set, crowd, run, error);
    bk_convex_set_destroy(set);
    return status;
}
