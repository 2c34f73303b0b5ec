// The same bytes, whatever runs the step.
#include "tests/support/samples.h"
#include "tests/support/steps.h"

#include <fenv.h>
#include <float.h>
#include <stdio.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

LIBRARY_SUITE(identity);

enum { CHAOTIC_STEPS = 24, MOST_OUTCOMES = 64 };

typedef struct transcript {
    outcome outcomes[MOST_OUTCOMES];
    size_t count;
} transcript;

static const outcome *record(transcript *run, outcome step) {
    cr_assert_lt(run->count, MOST_OUTCOMES);
    run->outcomes[run->count] = step;
    return &run->outcomes[run->count++];
}

static void record_step(transcript *run, bk_context *context, test_mesh *mesh, uint64_t rounds) {
    bk_scene *scene = open_scene(context, mesh);
    cr_expect_gt(record(run, detect_in(scene, mesh, 0))->pair_count, 0);
    record(run, resolve_in(scene, mesh, rounds));
    cr_expect_gt(record(run, resolve_in(scene, mesh, 1))->counts[BK_COUNT_RIGID_VERTICES], 0);
    mesh->thickness = 0.01;
    record(run, detect_in(scene, mesh, 0));
    record(run, detect_in(scene, mesh, BK_DETECT_EARLIEST));
    close_scene(scene);
}

/// Pieces that are drawn to the origin mix, so that one changed bit grows and the trees decay.
static void record_swarm(transcript *run, bk_context *context) {
    random_stream random = random_open(18, 0);
    test_mesh *mesh = mesh_create(3 * 125);
    for (int k = 0; k < 125; k++) {
        const int column = k % 5, row = k / 5 % 5, level = k / 25;
        const vector corner = {column - 2, row - 2, level - 2};
        mesh_add_triangle(mesh, corner, vector_add(corner, xyz(0.4, 0, 0.1)),
                          vector_add(corner, xyz(0, 0.4, 0.2)),
                          vector_scale(0.4, random_vector(&random, 40)));
    }
    bk_scene *scene = open_scene(context, mesh);
    const size_t earlier_rebuilds = count_logged(BK_LOG_INFO, "rebuilding");
    size_t moved = 0;
    for (int step = 0; step < CHAOTIC_STEPS; step++) {
        const outcome *resolved = record(run, resolve_in(scene, mesh, step % 2 ? 1 : 4));
        moved += resolved->counts[BK_COUNT_MOVED];
        advance(mesh, resolved->positions, xyz(0, 0, 0));
        for (size_t v = 0; v < mesh->vertex_count; v++)
            mesh->end[v] = vector_step(mesh->end[v], -0.03, mesh->start[v - v % 3]);
    }
    cr_expect_gt(moved, mesh->vertex_count, "the swarm hardly collides");
    cr_expect_gt(count_logged(BK_LOG_INFO, "rebuilding"), earlier_rebuilds);
}

static void record_features(transcript *run, bk_context *context, bk_solver solver) {
    test_mesh *mesh = sample_with_every_feature(5, solver);
    if (solver == BK_SOLVER_JACOBI) mesh_round_to_float(mesh);
    bk_scene *scene = open_scene(context, mesh);
    const outcome *first = record(run, resolve_in(scene, mesh, 4));
    cr_expect(first->pair_count && first->counts[BK_COUNT_TOUCHING] &&
              first->counts[BK_COUNT_TANGLED]);
    advance(mesh, first->positions, xyz(0, 0, -0.01));
    cr_expect_gt(record(run, resolve_in(scene, mesh, 12))->pair_count, 0);
}

static const transcript *run_everything(bk_context *context) {
    transcript *run = test_allocate(1, sizeof *run);
    random_stream random = random_open(19, 0);
    test_mesh *twist = sample_generated("twist", 500), *soup = sample_soup(&random, 24, 3);
    mesh_round_to_float(twist);
    mesh_prescribe(soup, (vertex_range){0, 6});
    record_step(run, context, sample_generated("layers", 4000), 0);
    record_step(run, context, twist, 0);
    record_step(run, context, soup, 4);
    record_swarm(run, context);
    record_features(run, context, BK_SOLVER_JACOBI);
    record_features(run, context, BK_SOLVER_CONJUGATE_GRADIENTS);
    return run;
}

static const transcript *run_plainly(void) {
    return run_everything(open_context((bk_context_options){
        .backend = BK_BACKEND_CPU, .threads = 1, .instruction_set = BK_ISA_PORTABLE}));
}

static void expect_same_run(bk_context *context, const transcript *wanted) {
    const transcript *got = run_everything(context);
    const bk_device_info *device = bk_context_device(context);
    for (size_t k = 0; k < wanted->count; k++) {
        char label[160];
        (void)snprintf(label, sizeof label, "call %zu on %s with %u threads", k, device->platform,
                       device->threads);
        expect_same_bytes(&got->outcomes[k], &wanted->outcomes[k], label);
    }
}

Test(identity, over_threads_and_instruction_sets) {
    const transcript *wanted = run_plainly();
    const uint32_t threads[] = {1, 2, 7};
    for (int set = BK_ISA_PORTABLE; set <= BK_ISA_AVX512; set++)
        for (size_t k = set == BK_ISA_PORTABLE; k < LENGTH(threads); k++) {
            bk_context *context = NULL;
            bk_error error = {0};
            const bk_context_options options = {.backend = BK_BACKEND_CPU,
                                                .threads = threads[k],
                                                .instruction_set = (bk_instruction_set)set};
            if (try_context(options, &context, &error) != BK_OK) {
                cr_assert_neq(set, BK_ISA_PORTABLE, "%s", error.message);
                expect_contains(error.message, "this processor does not have");
                break;
            }
            cr_expect_eq(bk_context_device(context)->threads, threads[k]);
            expect_same_run(context, wanted);
        }
}

Test(identity, on_opencl) {
    bk_context *context = open_backend(BK_BACKEND_OPENCL);
    expect_same_run(context, run_plainly());
}

Test(identity, on_opencl_with_the_work_groups_of_a_gpu) {
    bk_context *context =
        open_context((bk_context_options){.backend = BK_BACKEND_OPENCL, .work_group_size = 64});
    expect_same_run(context, run_plainly());
}

Test(identity, on_opencl_without_doubles) {
    bk_context *context = open_context((bk_context_options){
        .backend = BK_BACKEND_OPENCL, .threads = 2, .flags = BK_CONTEXT_NO_FP64});
    cr_expect_eq(bk_context_device(context)->has_doubles, 0);
    expect_same_run(context, run_plainly());
}

BACKEND_TEST(identity, over_twenty_repeats) {
    const test_mesh *mesh = sample_generated("pile", 400);
    const outcome found = detect(context, mesh), resolved = resolve(context, mesh, 2);
    cr_assert_gt(found.pair_count, 0);
    bk_scene *scene = open_scene(context, mesh);
    for (int repeat = 0; repeat < 20; repeat++) {
        const outcome found_again = detect_in(scene, mesh, 0);
        const outcome resolved_again = resolve_in(scene, mesh, 2);
        expect_same_bytes(&found_again, &found, "a repeated detection");
        expect_same_bytes(&resolved_again, &resolved, "a repeated resolution");
    }
}

/// Returns false on processors for which this file has no way to ask for it.
static bool flush_denormals(void) {
#ifdef __SSE2__
    enum { FLUSH_TO_ZERO = 0x8000, DENORMALS_ARE_ZERO = 0x40 };
    _mm_setcsr(_mm_getcsr() | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
    return true;
#else
    return false;
#endif
}

static void expect_modes(int rounding, bool is_flushing) {
    // Arithmetic shows the modes of the vector unit, which fegetround need not read.
    const volatile double least = DBL_MIN, one = 1, tiny = 0x1p-60;
    const volatile double half = least / 2, above = one + tiny, below = one - tiny;
    cr_expect_eq(fegetround(), rounding);
    cr_expect_eq(above > 1, rounding == FE_UPWARD);
    cr_expect_eq(below < 1, rounding != FE_UPWARD);
    cr_expect_eq(half == 0, is_flushing);
}

BACKEND_TEST(identity, under_the_callers_floating_point_modes) {
    enum { MESHES = 3 };
    test_mesh *meshes[MESHES] = {sample_generated("pile", 400), sample_generated("twist", 300),
                                 sample_generated("twist", 300)};
    mesh_round_to_float(meshes[1]);
    meshes[1]->thickness = 0.01;
    mesh_transform(meshes[2], 0x1p-1020, xyz(0, 0, 0));
    outcome wanted[MESHES][2];
    for (size_t k = 0; k < MESHES; k++) {
        wanted[k][0] = detect(context, meshes[k]);
        wanted[k][1] = resolve(context, meshes[k], 2);
        cr_expect_gt(wanted[k][0].pair_count, 0);
    }
    const int roundings[] = {FE_UPWARD, FE_TOWARDZERO};
    for (size_t r = 0; r < LENGTH(roundings); r++) {
        cr_assert_eq(fesetround(roundings[r]), 0);
        const bool is_flushing = flush_denormals();
        bk_context *guest = open_backend(backend_of(context));
        expect_modes(roundings[r], is_flushing);
        for (size_t k = 0; k < MESHES; k++) {
            const outcome found = detect(guest, meshes[k]);
            expect_modes(roundings[r], is_flushing);
            const outcome resolved = resolve(guest, meshes[k], 2);
            expect_modes(roundings[r], is_flushing);
            expect_same_bytes(&found, &wanted[k][0], "a detection under other modes");
            expect_same_bytes(&resolved, &wanted[k][1], "a resolution under other modes");
        }
        fesetenv(FE_DFL_ENV);
    }
}
