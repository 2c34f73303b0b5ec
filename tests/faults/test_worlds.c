// Many worlds in one scene: the bytes of each alone, a GPU's launches, and faults.
#include "rig.h"
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

LIBRARY_SUITE(worlds);

enum { MOST_WORLDS = 12 };

typedef struct {
    size_t count, size; ///< Worlds, and the vertices of each.
    test_mesh *meshes[MOST_WORLDS];
    vector *start, *end, *resolved, *velocities;
} world_set;

/// Sheets between a floor and a press, which shuts in every fourth world. The worlds overlap, and
/// differ in violence. Every third is far larger.
static world_set make_worlds(size_t count, uint32_t cells) {
    world_set set = {.count = count};
    for (size_t k = 0; k < count; k++) {
        random_stream random = random_open(21, k);
        test_mesh *mesh = set.meshes[k] = mesh_create(2 * (cells + 1) * (cells + 1) + 8);
        mesh_add_square(mesh, cells, xyz(0, 0, 0.03), 1, xyz(0, 0, 0));
        mesh_add_square(mesh, cells, xyz(0.07, 0.04, 0.08), 0.9, xyz(0, 0, 0));
        mesh_add_floor(mesh, 1, xyz(0, 0, 0));
        mesh_prescribe(mesh, mesh_add_square(mesh, 1, xyz(0.3, 0.3, 0.5), 0.4,
                                             xyz(0, 0, k % 4 == 1 ? -0.6 : 0)));
        mesh_shake(mesh, &random, 0.04 * (double)(k % 7));
        if (k % 3 == 2) mesh_transform(mesh, 1e5, xyz(3e6, 0, -1e5));
        mesh->response = (bk_resolve_options){
            .thickness = 0.02, .friction = 0.3, .flags = BK_RESOLVE_WARM_START | BK_RESOLVE_PATH};
        mesh->wants_velocities = true;
    }
    set.size = set.meshes[0]->vertex_count;
    vector **arrays[] = {&set.start, &set.end, &set.resolved, &set.velocities};
    for (size_t k = 0; k < LENGTH(arrays); k++)
        *arrays[k] = test_allocate(count * set.size, sizeof(vector));
    for (size_t k = 0; k < count; k++) {
        memcpy(set.start + k * set.size, set.meshes[k]->start, set.size * sizeof(vector));
        memcpy(set.end + k * set.size, set.meshes[k]->end, set.size * sizeof(vector));
    }
    return set;
}

static bk_view view_of(const world_set *set, const vector *points) {
    return bk_doubles(points, set->count * set->size, 0);
}

static bk_status create(bk_context *context, const world_set *set, bk_scene **scene,
                        bk_error *error) {
    const test_mesh *mesh = set->meshes[0];
    bk_scene_options options = mesh_options(mesh);
    options.worlds = set->count;
    options.flags = BK_SCENE_OWN_RESTS;
    return bk_scene_create(context, view_of(set, set->start),
                           bk_indices(mesh->triangles, mesh->triangle_count), &options, scene,
                           error);
}

static bk_status resolve_all(bk_scene *scene, const world_set *set, uint64_t rounds,
                             bk_error *error) {
    const size_t count = set->count * set->size;
    const bk_output velocities = bk_doubles_out(set->velocities, count, 0);
    bk_resolve_options options = set->meshes[0]->response;
    options.size = sizeof options;
    options.rounds = rounds;
    options.velocities = &velocities;
    return bk_resolve(scene, view_of(set, set->start), view_of(set, set->end), &options,
                      bk_doubles_out(set->resolved, count, 0), error);
}

static void expect_world(bk_scene *scene, const world_set *set, size_t k, const outcome *wanted) {
    const outcome got = outcome_of(bk_scene_world(scene, k));
    const size_t bytes = set->size * sizeof(vector);
    cr_expect_arr_eq(set->resolved + k * set->size, wanted->positions, bytes, "world %zu", k);
    cr_expect_arr_eq(set->velocities + k * set->size, wanted->velocities, bytes, "world %zu", k);
    cr_expect_arr_eq(got.counts, wanted->counts, sizeof got.counts, "world %zu", k);
    cr_expect_arr_eq(got.pinched, wanted->pinched, got.counts[BK_COUNT_PINCHED] * sizeof(uint32_t));
}

/// The second resolution starts warm, and the third ends by the fail-safe.
static void expect_bytes_of_each_alone(bk_context *context) {
    const world_set set = make_worlds(8, 3);
    bk_context *cpu = open_backend(BK_BACKEND_CPU);
    bk_scene *scene, *alone[MOST_WORLDS];
    bk_error error;
    cr_assert_eq(create(context, &set, &scene, &error), BK_OK, "%s", error.message);
    cr_assert_eq(bk_detect(scene, view_of(&set, set.start), view_of(&set, set.end), NULL, NULL),
                 BK_OK);
    size_t pairs = 0, most_legs = 0;
    for (size_t k = 0; k < set.count; k++) {
        alone[k] = open_scene(cpu, set.meshes[k]);
        const outcome got = outcome_of(bk_scene_world(scene, k)),
                      wanted = detect_in(alone[k], set.meshes[k], 0);
        expect_same_bytes(&got, &wanted, "a world");
        pairs += wanted.pair_count;
    }
    const bk_result *total = bk_scene_result(scene);
    cr_expect(pairs > 0 && bk_result_count(total, BK_COUNT_PAIRS) == pairs);
    for (int step = 0; step < 3; step++) {
        const uint64_t rounds = step == 2;
        cr_assert_eq(resolve_all(scene, &set, rounds, &error), BK_PINCHED, "%s", error.message);
        cr_expect(strstr(error.message, "2 of the worlds are pinched; world 1: "), "%s",
                  error.message);
        for (size_t k = 0; k < set.count; k++) {
            const outcome wanted = resolve_in(alone[k], set.meshes[k], rounds);
            expect_world(scene, &set, k, &wanted);
            most_legs =
                wanted.counts[BK_COUNT_LEGS] > most_legs ? wanted.counts[BK_COUNT_LEGS] : most_legs;
        }
    }
    cr_expect_gt(most_legs, 1);
    cr_expect_eq(bk_result_ending(total), BK_ENDED_BY_FAIL_SAFE);
    bk_scene_destroy(scene);
}

static bk_context *open_gpu(bk_context_options options) {
    mock_gpu.memory = (size_t)8 << 30;
    options.flags |= BK_CONTEXT_NO_CACHE;
    return with_small_jobs(open_context(options));
}

Test(worlds, get_their_own_bytes_side_by_side) {
    expect_bytes_of_each_alone(
        open_context((bk_context_options){.backend = BK_BACKEND_CPU, .threads = 3}));
}

Test(worlds, get_their_own_bytes_in_merged_launches) {
    expect_bytes_of_each_alone(open_gpu((bk_context_options){.backend = BK_BACKEND_OPENCL}));
}

Test(worlds, get_their_own_bytes_in_turn_under_a_budget) {
    expect_bytes_of_each_alone(
        open_gpu((bk_context_options){.backend = BK_BACKEND_OPENCL, .max_memory = 32 << 20}));
}

Test(worlds, take_at_most_twice_the_launches_of_the_slowest) {
    const world_set set = make_worlds(MOST_WORLDS, 6);
    bk_context *context = open_gpu((bk_context_options){.backend = BK_BACKEND_OPENCL});
    long slowest = 0, sum = 0;
    for (size_t k = 0; k < set.count; k++) {
        bk_scene *alone = open_scene(context, set.meshes[k]);
        resolve_in(alone, set.meshes[k], 0);
        mock_gpu.traffic.launches = 0;
        resolve_in(alone, set.meshes[k], 0);
        slowest = mock_gpu.traffic.launches > slowest ? mock_gpu.traffic.launches : slowest;
        sum += mock_gpu.traffic.launches;
    }
    bk_scene *scene;
    cr_assert_eq(create(context, &set, &scene, NULL), BK_OK);
    for (int step = 0; step < 2; step++) {
        mock_gpu.traffic.launches = 0;
        cr_assert_eq(resolve_all(scene, &set, 0, NULL), BK_PINCHED);
    }
    cr_expect_gt(sum, 2 * slowest, "worlds that ran in turn would pass");
    cr_expect_leq(mock_gpu.traffic.launches, 2 * slowest, "%ld launches, and the slowest takes %ld",
                  mock_gpu.traffic.launches, slowest);
    bk_scene_destroy(scene);
}

Test(worlds, a_bad_world_is_named_and_changes_no_other) {
    const world_set set = make_worlds(4, 3);
    bk_context *context =
        open_context((bk_context_options){.backend = BK_BACKEND_CPU, .threads = 2});
    bk_scene *scene;
    bk_error error;
    cr_assert_eq(create(context, &set, &scene, NULL), BK_OK);
    set.end[2 * set.size + 5].y = NAN;
    cr_expect_eq(resolve_all(scene, &set, 0, &error), BK_ERROR_INPUT);
    cr_expect(strstr(error.message, "world 2: ") == error.message, "%s", error.message);
    for (size_t v = 0; v < set.count * set.size; v++)
        cr_assert(same_point(set.resolved[v], xyz(0, 0, 0)));
    cr_expect_eq(bk_result_count(bk_scene_result(bk_scene_world(scene, 3)), BK_COUNT_ROUNDS), 0);

    // No world starts warm from the step that failed.
    set.end[2 * set.size + 5] = set.meshes[2]->end[5];
    cr_assert_eq(resolve_all(scene, &set, 0, NULL), BK_PINCHED);
    for (size_t k = 0; k < set.count; k++) {
        const outcome wanted = resolve(context, set.meshes[k], 0);
        expect_world(scene, &set, k, &wanted);
    }

    cr_expect_eq(bk_proximity(scene, view_of(&set, set.start), NULL, &error), BK_ERROR_INPUT);
    cr_expect(strstr(error.message, "one world at a time"), "%s", error.message);
    cr_expect_null(bk_scene_world(scene, set.count));
    bk_scene_destroy(bk_scene_world(scene, 0));
    cr_expect_eq(
        bk_proximity(bk_scene_world(scene, 0), bk_doubles(set.start, set.size, 0), NULL, NULL),
        BK_OK);
    bk_scene_destroy(scene);
}

static int cancel_after(void *calls_left, bk_stage stage, uint32_t round) {
    (void)stage;
    (void)round;
    return --*(long *)calls_left == 0;
}

Test(worlds, can_be_cancelled) {
    const world_set set = make_worlds(4, 3);
    long calls_left = -1;
    bk_context *context = open_gpu((bk_context_options){
        .backend = BK_BACKEND_OPENCL, .progress = cancel_after, .user = &calls_left});
    bk_scene *scene;
    cr_assert_eq(create(context, &set, &scene, NULL), BK_OK);
    calls_left = 30;
    cr_expect_eq(resolve_all(scene, &set, 0, NULL), BK_ERROR_CANCELLED);
    cr_assert_eq(resolve_all(scene, &set, 0, NULL), BK_PINCHED);
    const outcome wanted = resolve(open_backend(BK_BACKEND_CPU), set.meshes[3], 0);
    expect_world(scene, &set, 3, &wanted);
    bk_scene_destroy(scene);
}

/// Creates a scene and resolves it, until fault number `k`. Returns false if that came too late.
static bool try_fault(const world_set *set, const outcome *wanted, bk_backend backend,
                      bool fails_allocation, long k) {
    rig r;
    rig_open(&r, backend, library_call_named("bk_detect"));
    (void)snprintf(r.label, sizeof r.label, "fault %ld", k);
    const bool loses_device = !fails_allocation && backend == BK_BACKEND_AUTO;
    const long *counter = fails_allocation ? &r.allocations
                          : loses_device   ? &mock_gpu.waits
                                           : &mock_gpu.calls;
    long *trigger = fails_allocation ? &r.failing
                    : loses_device   ? &mock_gpu.losing
                                     : &mock_gpu.failing;
    *trigger = *counter + k;
    bk_scene *scene = NULL;
    bk_error error;
    bk_status status = BK_ERROR_DEVICE;
    for (int attempt = 0; attempt < (loses_device ? 1 : 2) && status != BK_PINCHED; attempt++) {
        status = scene ? BK_OK : create(r.session.context, set, &scene, &error);
        if (status == BK_OK) status = resolve_all(scene, set, 1, &error);
    }
    const bool has_struck = *counter >= *trigger;
    REQUIRE(status == BK_PINCHED, "%s: %s", r.label, error.message);
    REQUIRE(r.warnings == (loses_device && has_struck), "%s: %d warnings", r.label, r.warnings);
    for (size_t world = 0; world < set->count; world++)
        expect_world(scene, set, world, wanted + world);
    *trigger = 0;
    bk_scene_destroy(scene);
    rig_close(&r);
    return has_struck;
}

Test(worlds, outlast_faults) {
    const world_set set = make_worlds(2, 1);
    outcome wanted[2];
    bk_context *cpu = open_backend(BK_BACKEND_CPU);
    for (size_t k = 0; k < set.count; k++) wanted[k] = resolve(cpu, set.meshes[k], 1);
    const long stride = getenv("BUCKRAM_EVERY_FAULT") ? 1 : UNDER_SANITIZER ? 61 : 11;
    for (int kind = 0; kind < 3; kind++) {
        long k = 1;
        while (
            try_fault(&set, wanted, kind == 2 ? BK_BACKEND_AUTO : BK_BACKEND_OPENCL, kind == 0, k))
            k += stride;
        cr_expect_gt(k, 50);
    }
}
