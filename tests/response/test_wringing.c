// A sheet is wrung between two clamps and turned back, by a small position-based simulator.
#include "exact_check.h"
#include "motion.h"

LIBRARY_SUITE(wringing);

enum { COLUMNS = 16, ROWS = 6, STRIDE = COLUMNS + 1, VERTICES = STRIDE * (ROWS + 1) };
enum { WRINGING_STEPS = 200, SETTLING_STEPS = 150, RELAXATIONS = 8 };

static const double width = 1, length = 2, turns = 2, damping = 0.8;

/// Springs are shorter than the rest shape, so that the sheet is taut.
static void relax(test_mesh *mesh, const vector *rest) {
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
        const uint32_t a = mesh->triangles[k], b = mesh->triangles[k - k % 3 + (k + 1) % 3];
        const vector span = vector_subtract(mesh->end[b], mesh->end[a]);
        const double pull = 0.1 * (1 - 0.95 * distance(rest[a], rest[b]) / vector_length(span));
        if (!mesh->is_prescribed[a]) mesh->end[a] = vector_step(mesh->end[a], pull, span);
        if (!mesh->is_prescribed[b]) mesh->end[b] = vector_step(mesh->end[b], -pull, span);
    }
}

static void plan_step(test_mesh *mesh, const vector *rest, const vector *reached, int step) {
    const double share = fmax(1 - fabs((double)step / WRINGING_STEPS - 1), 0);
    for (size_t v = 0; v < VERTICES; v++) {
        const double angle = copysign(acos(-1) * turns * share, rest[v].x);
        const vector motion = vector_subtract(reached[v], mesh->start[v]);
        mesh->start[v] = reached[v];
        mesh->end[v] = mesh->is_prescribed[v]
                           ? xyz(rest[v].x, rest[v].y * cos(angle), rest[v].y * sin(angle))
                           : vector_step(reached[v], damping, motion);
    }
    for (int k = 0; k < RELAXATIONS; k++) relax(mesh, rest);
}

static void expect_wrung_and_flat_again(bk_resolve_options response) {
    test_mesh *mesh = mesh_create(VERTICES);
    mesh_add_sheet(mesh, COLUMNS, ROWS, xyz(-length / 2, -width / 2, 0), xyz(length, 0, 0),
                   xyz(0, width, 0), still);
    for (size_t v = 0; v < VERTICES; v++) mesh->is_prescribed[v] = v % STRIDE % COLUMNS == 0;
    mesh->response = response;
    const vector *rest = mesh_copy(mesh)->start, *reached = rest;
    const candidate_list pairs = all_candidates(mesh);
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    int steps_in_contact = 0;
    for (int step = 1; step <= 2 * WRINGING_STEPS + SETTLING_STEPS; step++) {
        plan_step(mesh, rest, reached, step);
        const outcome resolved = resolve_in(scene, mesh, 0);
        cr_assert(resolved.status == BK_OK && resolved.counts[BK_COUNT_TOUCHING] == 0, "step %d",
                  step);
        if (step <= 2 * WRINGING_STEPS)
            cr_assert_eq(count_unreported_collisions(mesh, pairs, &resolved), 0, "step %d", step);
        steps_in_contact += resolved.ending != BK_ENDED_UNCHANGED;
        reached = resolved.positions;
    }
    cr_expect_gt(steps_in_contact, WRINGING_STEPS / 2, "%d steps had contact", steps_in_contact);
    double height = 0;
    for (size_t v = 0; v < VERTICES; v++) height = fmax(height, fabs(reached[v].z));
    cr_expect_leq(height, 0.05 * width, "the sheet ends %g from flat", height);
}

Test(wringing, a_thin_sheet_ends_flat) {
    expect_wrung_and_flat_again((bk_resolve_options){0});
}

Test(wringing, a_thick_sheet_with_friction_ends_flat) {
    expect_wrung_and_flat_again((bk_resolve_options){.thickness = 0.01, .friction = 0.3});
}
