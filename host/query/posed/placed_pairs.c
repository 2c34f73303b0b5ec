// Collisions and distances of rigid meshes: the caller's rows go through one kernel in batches.
#include "posed.h"

/// A device leaves longer walks to the CPU path, so that no launch wakes its watchdog.
enum { MOST_DEVICE_STEPS = 1 << 13, LARGEST_LAUNCH = 1 << 14 };

typedef struct {
    bk_posed *posed;
    bk_placed_rows rows;
    double limit;
    uint8_t *collisions;
    double *distances, *points;
    bk_pair next; ///< Of all pairs, where the caller gave none.
} placed_batch;

size_t bk_check_poses(const bk_topology *topology, const bk_pose *poses, size_t pose_count) {
    bk_error *error = &topology->engine->error;
    const size_t objects = BK_MAX(topology->object_count, 1);
    bk_check_count(pose_count, "pose", BK_LARGEST_BATCH, error);
    if (pose_count % objects)
        bk_fail(error, BK_ERROR_INPUT, "there are %zu poses, but the scene has %zu objects",
                pose_count, objects);
    if (!poses && pose_count) bk_fail(error, BK_ERROR_INPUT, "poses is NULL");
    for (size_t k = 0; poses && k < pose_count && error->status == BK_OK; k++)
        if (!bk_is_valid_pose(poses + k))
            bk_fail(error, BK_ERROR_INPUT,
                    "the pose of object %zu in set %zu has a number that is not finite or over %g",
                    k % objects, k / objects, BK_LARGEST_COORDINATE);
    return error->status == BK_OK ? pose_count / objects : 0;
}

uint32_t bk_most_pair_steps(const bk_topology *topology) {
    return (uint32_t)BK_MIN(bk_limit_on(topology, BK_VISITS), UINT32_MAX);
}

void bk_refuse_crowded_pair(const bk_topology *topology, bk_pair objects) {
    bk_fail(&topology->engine->error, BK_ERROR_INPUT,
            "objects %u and %u take over %u tree visits, the limit at this size: too many of their "
            "primitives are equally near",
            objects.first, objects.second, bk_most_pair_steps(topology));
}

static bk_placing placing_of(const placed_batch *b, size_t row, uint32_t object) {
    const size_t set = row / b->rows.pair_count;
    return bk_read_pose(b->rows.poses + set * b->posed->topology->object_count + object, "pose",
                        "object", object, &b->posed->topology->engine->error);
}

/// Rows must be asked for in order.
static bk_pair objects_of(placed_batch *b, size_t row) {
    const size_t k = row % b->rows.pair_count;
    if (b->rows.pairs) return (bk_pair){b->rows.pairs[2 * k], b->rows.pairs[2 * k + 1]};
    if (k == 0) b->next = (bk_pair){0, 0};
    if (++b->next.second == b->posed->topology->object_count)
        b->next = (bk_pair){b->next.first + 1, b->next.first + 2};
    return b->next;
}

static void write_row(const placed_batch *b, size_t row, bk_pair objects,
                      const bk_placed_answer *found) {
    const bool is_found = found->distance < INFINITY;
    if (b->collisions) b->collisions[row] = is_found;
    if (b->distances) b->distances[row] = found->distance;
    if (!b->points) return;
    const bk_placing second = placing_of(b, row, objects.second);
    for (size_t side = 0; side < 2; side++) {
        const bk_vec point = is_found ? bk_placed(second, found->points[side]) : (bk_vec){0};
        memcpy(b->points + 6 * row + 3 * side, &point, sizeof point);
    }
}

static void answer_batch(placed_batch *b, size_t first, uint32_t count, bool uses_device) {
    bk_posed *posed = b->posed;
    bk_engine *engine = posed->topology->engine;
    bk_switch_stage(posed->topology->context, BK_STAGE_PAIRS);
    bk_reserve(&posed->workspace, &posed->pairs, count * sizeof(bk_placed_pair));
    bk_reserve(&posed->workspace, &posed->answers, count * sizeof(bk_placed_answer));
    bk_placed_pair *pairs = bk_host_memory(engine, &posed->pairs);
    const bk_placed_answer *answers = bk_host_memory(engine, &posed->answers);
    if (!pairs || !answers) return;
    for (uint32_t k = 0; k < count; k++) {
        const bk_pair objects = objects_of(b, first + k);
        pairs[k] = (bk_placed_pair){bk_seen_from(placing_of(b, first + k, objects.second),
                                                 placing_of(b, first + k, objects.first)),
                                    objects};
    }
    bk_approach_placed_call call = {.nodes = &posed->nodes,
                                    .primitives = &posed->topology->primitives,
                                    .rest = &posed->rest,
                                    .pairs = &posed->pairs,
                                    .answers = &posed->answers,
                                    .limit = b->limit,
                                    .most_steps = MOST_DEVICE_STEPS,
                                    .takes_any = b->collisions != NULL};
    if (uses_device) {
        bk_upload(engine, &posed->pairs, count * sizeof *pairs);
        bk_launch(engine, &bk_approach_placed_kernel, 0, count, &call);
        if (!bk_download(engine, &posed->answers, count * sizeof *answers)) return;
    }
    call.most_steps = bk_most_pair_steps(posed->topology);
    if (!uses_device)
        engine->cpu.methods->launch(engine, &bk_approach_placed_kernel, 0, count, &call);
    for (uint32_t k = 0; k < count && bk_is_ok(engine); k++) {
        if (uses_device && answers[k].is_unfinished)
            engine->cpu.methods->launch(engine, &bk_approach_placed_kernel, k, k + 1, &call);
        if (answers[k].is_unfinished) bk_refuse_crowded_pair(posed->topology, pairs[k].objects);
        else write_row(b, first + k, pairs[k].objects, answers + k);
    }
}

static void answer_all(placed_batch *b, const char *output_name) {
    const bk_topology *topology = b->posed->topology;
    bk_engine *engine = topology->engine;
    bk_check_object_pairs(topology, b->rows.pairs, b->rows.pair_count);
    const size_t sets = bk_check_poses(topology, b->rows.poses, b->rows.pose_count);
    if (!sets || !b->rows.pair_count) return;
    if (sets > BK_LARGEST_BATCH / b->rows.pair_count)
        bk_fail(&engine->error, BK_ERROR_INPUT,
                "%zu sets of %zu pairs are over the limit of %zu rows", sets, b->rows.pair_count,
                BK_LARGEST_BATCH);
    if (!b->collisions && !b->distances)
        bk_fail(&engine->error, BK_ERROR_INPUT, "%s is NULL", output_name);
    bk_build_obb_trees(b->posed);
    const size_t count = sets * b->rows.pair_count,
                 size = bk_batch_size(engine, BK_MIN(count, LARGEST_LAUNCH),
                                      sizeof(bk_placed_pair) + sizeof(bk_placed_answer));
    // One pair is one work-item, so a few would leave a GPU idle however large the meshes are.
    const bool uses_device = bk_is_on_device(engine) &&
                             !(engine->may_leave_device && count < topology->context->least_job);
    for (size_t first = 0; first < count && bk_is_ok(engine); first += size)
        answer_batch(b, first, (uint32_t)BK_MIN(size, count - first), uses_device);
}

void bk_run_rigid_collisions(bk_posed *posed, bk_placed_rows rows, const bk_rigid_options *options,
                             uint8_t *collisions) {
    bk_error *error = &posed->topology->engine->error;
    bk_rigid_options own;
    bk_read_options(options, &own, sizeof own, error);
    bk_check_flags(own.flags, 0, error);
    bk_check_range(own.thickness, "thickness", BK_LARGEST_COORDINATE, error);
    answer_all(&(placed_batch){posed, rows, own.thickness, .collisions = collisions}, "collisions");
}

void bk_run_rigid_distances(bk_posed *posed, bk_placed_rows rows,
                            const bk_object_distance_options *options, double *distances) {
    bk_error *error = &posed->topology->engine->error;
    bk_object_distance_options own;
    bk_read_options(options, &own, sizeof own, error);
    bk_check_flags(own.flags, 0, error);
    answer_all(&(placed_batch){posed, rows, bk_limit_of(own.max_distance, error),
                               .distances = distances, .points = own.points},
               "distances");
}
