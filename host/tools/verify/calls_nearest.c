// Proximity, distances between objects, closest points, rays and distance fields.
#include "case.h"

#include "host/system/system.h"
#include "host/tools/generators/fields.h"

#include <buckram/query.h>

enum { POINTS = 512, AIMED_SPACING = 4 };
enum { POINT_SEED = 21, DIRECTION_SEED = 22 };

static bk_status find_close_pairs(const bk_case *input, uint64_t flags, bk_run *run,
                                  bk_error *error) {
    const bk_proximity_options options = {sizeof options, input->step.response.thickness, flags};
    BK_TRY(bk_proximity(run->scene, input->step.end, &options, error));
    bk_run_clock_step(run);

    const bk_result *result = bk_scene_result(run->scene);
    const size_t pairs = bk_result_count(result, BK_COUNT_PAIRS);
    run->hits += pairs;
    bk_outcome_of_detect(result, &run->outcome);
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_CCD, "distances", bk_result_distances(result),
                           pairs, 1);
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_CCD, "closest_points",
                           bk_result_closest_points(result), pairs, 6);
    return BK_OK;
}

bk_status bk_call_proximity(const bk_case *input, bk_run *run, bk_error *error) {
    return find_close_pairs(input, 0, run, error);
}

bk_status bk_call_proximity_off_surface(const bk_case *input, bk_run *run, bk_error *error) {
    return find_close_pairs(input, BK_PROXIMITY_SKIP_SURFACE, run, error);
}

static bk_status measure_objects(const bk_case *input, uint64_t flags, bk_run *run,
                                 bk_error *error) {
    const size_t objects = input->step.options.object_count, pairs = objects * (objects - 1) / 2;
    double *distances = bk_run_outputs(run, pairs * (1 + 6) * sizeof(double));
    if (!distances) return BK_NO_MEMORY(error, NULL);
    const bk_object_distance_options options = {
        .size = sizeof options, .points = distances + pairs, .flags = flags};
    BK_TRY(
        bk_object_distances(run->scene, input->step.end, NULL, pairs, &options, distances, error));
    bk_run_clock_step(run);
    run->hits += bk_count_finite(distances, pairs);
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_CCD, "distances", distances, pairs, 1);
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_CCD, "points", options.points, pairs, 6);
    return BK_OK;
}

bk_status bk_call_object_distances(const bk_case *input, bk_run *run, bk_error *error) {
    return measure_objects(input, 0, run, error);
}

bk_status bk_call_object_depths(const bk_case *input, bk_run *run, bk_error *error) {
    return measure_objects(input, BK_QUERY_SIGNED, run, error);
}

/// Points or rays, and room for their answers.
typedef struct sample_points {
    double origins[POINTS][3], directions[POINTS][3];
    double distances[POINTS], weights[POINTS * 3], points[POINTS * 3], gradients[POINTS * 3];
    uint32_t faces[POINTS], vertices[POINTS * 3];
    double cube[4];
    uint32_t octree[3];
} sample_points;

// Some rays are aimed at a vertex, where rounding decides between the faces around it.
static sample_points *draw_batch(const bk_case *input, bk_run *run) {
    sample_points *b = bk_run_outputs(run, sizeof *b);
    for (int64_t i = 0; b && i < POINTS; i++) {
        double vertex[3];
        bk_view_point(input->step.end, (size_t)i * input->step.end.count / POINTS, vertex);
        for (int axis = 0; axis < 3; axis++) {
            b->origins[i][axis] = bk_random(POINT_SEED, i, axis);
            b->directions[i][axis] = i % AIMED_SPACING ? bk_random(DIRECTION_SEED, i, axis)
                                                       : vertex[axis] - b->origins[i][axis];
        }
    }
    return b;
}

static void add_answers(const sample_points *b, bk_run *run) {
    bk_outcome *outcome = &run->outcome;
    run->hits += bk_count_finite(b->distances, POINTS);
    bk_outcome_add_doubles(outcome, BK_STAGE_CCD, "distances", b->distances, POINTS, 1);
    bk_outcome_add_words(outcome, BK_STAGE_CCD, "faces", b->faces, POINTS, 1);
    bk_outcome_add_words(outcome, BK_STAGE_CCD, "vertices", b->vertices, POINTS, 3);
    bk_outcome_add_doubles(outcome, BK_STAGE_CCD, "weights", b->weights, POINTS, 3);
    bk_outcome_add_doubles(outcome, BK_STAGE_CCD, "points", b->points, POINTS, 3);
}

static bk_status find_closest(const bk_case *input, bk_closest_options options, bk_run *run,
                              bk_error *error) {
    sample_points *b = draw_batch(input, run);
    if (!b) return BK_NO_MEMORY(error, NULL);
    options.size = sizeof options;
    options.faces = b->faces;
    options.vertices = b->vertices;
    options.weights = b->weights;
    options.points = b->points;
    BK_TRY(bk_closest_points(run->scene, input->step.end, bk_doubles(b->origins, POINTS, 0),
                             &options, b->distances, error));
    bk_run_clock_step(run);
    add_answers(b, run);
    return BK_OK;
}

bk_status bk_call_closest_points(const bk_case *input, bk_run *run, bk_error *error) {
    return find_closest(input, (bk_closest_options){.flags = BK_QUERY_SIGNED}, run, error);
}

bk_status bk_call_closest_on_object(const bk_case *input, bk_run *run, bk_error *error) {
    return find_closest(input, (bk_closest_options){.max_distance = 0.5, .object = 2}, run, error);
}

bk_status bk_call_cast_rays(const bk_case *input, bk_run *run, bk_error *error) {
    sample_points *b = draw_batch(input, run);
    if (!b) return BK_NO_MEMORY(error, NULL);
    const bk_ray_options options = {.size = sizeof options,
                                    .min_distance = 0.05,
                                    .faces = b->faces,
                                    .vertices = b->vertices,
                                    .weights = b->weights,
                                    .points = b->points};
    BK_TRY(bk_cast_rays(run->scene, input->step.end, bk_doubles(b->origins, POINTS, 0),
                        bk_doubles(b->directions, POINTS, 0), &options, b->distances, error));
    bk_run_clock_step(run);
    add_answers(b, run);
    return BK_OK;
}

static bk_status sample_field(bk_field *field, sample_points *b, bk_run *run, bk_error *error) {
    // A device may build the kernel at its first launch, which is no part of the query's time.
    double began = bk_now();
    BK_TRY(bk_field_sample(field, bk_doubles(b->origins, 1, 0), b->distances, NULL, error));
    bk_run_clock_since(run, BK_STAGE_SETUP, began);
    began = bk_now();
    BK_TRY(bk_field_sample(field, bk_doubles(b->origins, POINTS, 0), b->distances, b->gradients,
                           error));
    bk_run_clock_since(run, BK_STAGE_CCD, began);

    const bk_field_info *info = bk_field_describe(field);
    for (int axis = 0; axis < 3; axis++) b->cube[axis] = info->low[axis];
    b->cube[3] = info->side;
    b->octree[0] = (uint32_t)info->cells;
    b->octree[1] = info->depth;
    b->octree[2] = info->is_signed;
    run->hits += bk_count_finite(b->distances, POINTS);
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_CCD, "cube", b->cube, 1, 4);
    bk_outcome_add_words(&run->outcome, BK_STAGE_CCD, "octree", b->octree, 1, 3);
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_CCD, "distances", b->distances, POINTS, 1);
    bk_outcome_add_doubles(&run->outcome, BK_STAGE_CCD, "gradients", b->gradients, POINTS, 3);
    return BK_OK;
}

// The field is of the first object alone, so that some of the points lie outside its cube.
bk_status bk_call_field(const bk_case *input, bk_run *run, bk_error *error) {
    sample_points *b = draw_batch(input, run);
    if (!b) return BK_NO_MEMORY(error, NULL);
    const bk_field_options options = {.size = sizeof options, .tolerance = 0.02, .object = 1};
    bk_field *field = NULL;
    BK_TRY(bk_field_create(run->scene, input->step.end, &options, &field, error));
    bk_run_clock_step(run);
    const bk_status status = sample_field(field, b, run, error);
    bk_field_destroy(field);
    return status;
}
