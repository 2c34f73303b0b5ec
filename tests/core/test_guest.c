// Living in someone else's process: its allocator, its scheduler and its threads.
#include "host/system/system.h"
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <fenv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

LIBRARY_SUITE(guest);

typedef struct host {
    atomic_long blocks, allocations, jobs;

    bool kept_modes;
} host;

static void *allocate(void *user, size_t size, size_t alignment) {
    host *own = user;
    own->allocations++;
    own->blocks++;
    // Off the C library's own start, so that a stray free() is caught.
    return (char *)bk_native_allocate(4096, (size + 8191) / 4096 * 4096, size) + alignment;
}

static void release(void *user, void *memory) {
    ((host *)user)->blocks--;
    bk_native_free((char *)memory - (uintptr_t)memory % 4096);
}

static void run_backwards(void *user, uint32_t count, void (*job)(void *, uint32_t), void *data) {
    host *own = user;
    cr_assert_leq(count, 5);
    fesetround(FE_UPWARD);
    while (count--) {
        job(data, count);
        own->jobs++;
    }
    own->kept_modes &= fegetround() == FE_UPWARD;
}

static bk_context_options options_of(host *own, bk_backend backend) {
    return (bk_context_options){.size = sizeof(bk_context_options),
                                .backend = backend,
                                .user = own,
                                .allocate = allocate,
                                .release = release};
}

static test_mesh *featured_mesh(void) {
    test_mesh *mesh = sample_with_every_feature(2, BK_SOLVER_JACOBI);
    mesh->response.flags &= ~(uint32_t)BK_RESOLVE_WARM_START;
    return mesh;
}

BACKEND_TEST(guest, the_callers_allocator_serves_everything) {
    const test_mesh *mesh = featured_mesh();
    const outcome wanted = resolve(context, mesh, 0);
    host own = {0};
    const bk_context_options options = options_of(&own, backend_of(context));
    bk_context *guest = NULL;
    cr_assert_eq(bk_context_create(&options, &guest, NULL), BK_OK);
    const outcome got = resolve(guest, mesh, 0);
    bk_context_destroy(guest);
    expect_same_bytes(&got, &wanted, "a step with the caller's allocator");
    cr_expect_eq(own.blocks, 0);
    cr_expect_gt(own.allocations, 20);
}

Test(guest, steady_steps_allocate_nothing) {
    host own = {0};
    const bk_context_options options = options_of(&own, BK_BACKEND_CPU);
    bk_context *context = NULL;
    cr_assert_eq(bk_context_create(&options, &context, NULL), BK_OK);
    const test_mesh *mesh = featured_mesh();
    bk_scene *scene = open_scene(context, mesh);
    for (int step = 0; step < 3; step++) resolve_in(scene, mesh, 0);
    const long before = own.allocations;
    for (int step = 0; step < 20; step++) resolve_in(scene, mesh, 0);
    cr_expect_eq(own.allocations, before);
    close_scene(scene);
    bk_context_destroy(context);
}

Test(guest, steps_at_two_thicknesses_in_turn_allocate_nothing) {
    host own = {0};
    const bk_context_options options = options_of(&own, BK_BACKEND_CPU);
    bk_context *context = NULL;
    cr_assert_eq(bk_context_create(&options, &context, NULL), BK_OK);
    const test_mesh *mesh = featured_mesh();
    bk_scene *scene = open_scene(context, mesh);
    long before = 0;
    for (int step = 0; step < 12; step++) {
        if (step == 6) before = own.allocations;
        bk_detect_options thick = BK_DETECT_OPTIONS_INIT;
        thick.thickness = step % 2 ? 1e-3 : 2e-3;
        const bk_view start = mesh_view(mesh, mesh->start), end = mesh_view(mesh, mesh->end);
        cr_assert_eq(bk_detect(scene, start, end, &thick, NULL), BK_OK);
    }
    cr_expect_eq(own.allocations, before);
    close_scene(scene);
    bk_context_destroy(context);
}

Test(guest, half_an_allocator_is_refused) {
    bk_context *context = NULL;
    bk_error error = {0};
    cr_expect_eq(try_context((bk_context_options){.allocate = allocate}, &context, &error),
                 BK_ERROR_INPUT);
    expect_contains(error.message, "go together");
}

Test(guest, the_callers_scheduler_gives_the_same_bytes) {
    const test_mesh *mesh = sample_generated("layers", 4000);
    const outcome wanted = resolve(open_backend(BK_BACKEND_CPU), mesh, 0);
    host own = {.kept_modes = true};
    bk_context *context = open_context((bk_context_options){
        .backend = BK_BACKEND_CPU, .threads = 5, .user = &own, .run_jobs = run_backwards});
    const outcome got = resolve(context, mesh, 0);
    expect_same_bytes(&got, &wanted, "a step on the caller's scheduler");
    cr_expect(own.jobs > 0 && own.kept_modes);
}

static void tally_range(void *data, size_t begin, size_t end) {
    for (size_t k = begin; k < end; k++)
        ((int *)data)[k] += begin % 7 == 0 && fegetround() == FE_TONEAREST;
}

Test(guest, lent_threads_cover_each_item_once) {
    enum { COUNT = 1000 };
    int visits[COUNT + 1] = {0};
    bk_context *context =
        open_context((bk_context_options){.backend = BK_BACKEND_CPU, .threads = 3});
    fesetround(FE_DOWNWARD);
    bk_context_parallel_for(context, COUNT, 7, tally_range, visits);
    cr_expect_eq(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
    for (int k = 0; k <= COUNT; k++) cr_assert_eq(visits[k], k < COUNT, "item %d", k);
}

typedef struct lone_step {
    pthread_t thread;
    const test_mesh *mesh;
    bk_backend backend;
    vector *resolved;
    bk_status status;
} lone_step;

static void *resolve_alone(void *argument) {
    lone_step *step = argument;
    const test_mesh *mesh = step->mesh;
    const bk_context_options options = {
        .size = sizeof options, .backend = step->backend, .threads = 2};
    const bk_view start = bk_doubles(mesh->start, mesh->vertex_count, 0);
    bk_context *context = NULL;
    bk_scene *scene = NULL;
    step->status = bk_context_create(&options, &context, NULL);
    if (step->status == BK_OK)
        step->status = bk_scene_create(
            context, start, bk_indices((const uint32_t *)mesh->triangles, mesh->triangle_count),
            NULL, &scene, NULL);
    if (step->status == BK_OK)
        step->status = bk_resolve(scene, start, bk_doubles(mesh->end, mesh->vertex_count, 0), NULL,
                                  bk_doubles_out(step->resolved, mesh->vertex_count, 0), NULL);
    bk_scene_destroy(scene);
    bk_context_destroy(context);
    return NULL;
}

BACKEND_TEST(guest, contexts_on_different_threads_are_independent) {
    random_stream random = random_open(31, 0);
    const test_mesh *mesh = sample_stack(&random, 3, 16, 0.08);
    const outcome wanted = resolve(context, mesh, 0);
    cr_assert_gt(wanted.counts[BK_COUNT_MOVED], 0);
    lone_step steps[3];
    for (size_t k = 0; k < LENGTH(steps); k++) {
        steps[k] = (lone_step){.mesh = mesh,
                               .backend = backend_of(context),
                               .resolved = test_allocate(mesh->vertex_count, sizeof(vector))};
        cr_assert_eq(pthread_create(&steps[k].thread, NULL, resolve_alone, &steps[k]), 0);
    }
    for (size_t k = 0; k < LENGTH(steps); k++) {
        pthread_join(steps[k].thread, NULL);
        cr_expect_eq(steps[k].status, BK_OK);
        cr_expect_arr_eq(steps[k].resolved, wanted.positions, mesh->vertex_count * sizeof(vector));
    }
}
