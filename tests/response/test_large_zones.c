// Zones of many blocks, some of which rest while others work.
#include "motion.h"
#include "tests/support/samples.h"

LIBRARY_SUITE(large_zones);

/// Eight sheets on a floor, with some 40,000 close pairs, which fall half a thickness in the step.
static test_mesh *falling_stack(void) {
    test_mesh *mesh = sample_generated("stack", 10000);
    mesh->thickness = mesh->response.thickness = 2 * (mesh->start[0].y - mesh->end[0].y);
    mesh->response.friction = 0.3;
    return mesh;
}

static size_t pairs_within(bk_scene *scene, const test_mesh *mesh, double share) {
    test_mesh *rest = mesh_ending_at(mesh, mesh->start);
    rest->thickness = share * mesh->thickness;
    return detect_in(scene, rest, 0).pair_count;
}

Test(large_zones, a_wide_stack_keeps_its_thickness_and_its_middle_stays_put) {
    test_mesh *mesh = falling_stack();
    const vector *first = test_copy(mesh->start, mesh->vertex_count, sizeof *first);
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    cr_assert_gt(pairs_within(scene, mesh, 1.01), 2 * 8192);
    const outcome resolved = resolve_in(scene, mesh, 0);
    advance(mesh, resolved.positions, still);
    cr_expect_eq(pairs_within(scene, mesh, 0.94), 0);
    size_t settled = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        settled += distance(first[v], resolved.positions[v]) < mesh->thickness / 50;
    cr_expect_gt(settled, mesh->vertex_count / 2, "only %zu vertices stay", settled);
}

Test(large_zones, a_wide_stack_neither_sinks_nor_jitters) {
    test_mesh *mesh = falling_stack();
    const vector *first = test_copy(mesh->start, mesh->vertex_count, sizeof *first);
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    // Loose vertices at the rims would fall for ever, so only those that the first step holds do.
    const vector *held = resolve_in(scene, mesh, 0).positions;
    for (int step = 0; step < 16; step++) {
        for (size_t v = 0; v < mesh->vertex_count; v++) {
            mesh->end[v] = mesh->start[v];
            if (!mesh->is_prescribed[v] && distance(first[v], held[v]) < mesh->thickness / 100)
                mesh->end[v].y -= mesh->thickness / 2;
        }
        advance(mesh, resolve_in(scene, mesh, 0).positions, still);
        cr_assert_eq(pairs_within(scene, mesh, 0.9), 0, "in step %d", step);
    }
    size_t settled = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        settled += distance(first[v], mesh->start[v]) < mesh->thickness / 20;
    cr_expect_gt(settled, mesh->vertex_count * 9 / 10, "only %zu of %zu vertices stay", settled,
                 mesh->vertex_count);
}

Test(large_zones, one_sharp_blow_is_not_lost_among_the_resting_contacts) {
    test_mesh *mesh = falling_stack();
    size_t top = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->end[v] = mesh->start[v];
        if (mesh->start[v].y > mesh->start[top].y) top = v;
    }
    mesh->end[top + 8].y -= 0.3 * mesh->thickness;
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    advance(mesh, resolve_in(scene, mesh, 0).positions, still);
    cr_expect_eq(pairs_within(scene, mesh, 0.94), 0);
}

Test(large_zones, teams_of_any_size_give_the_same_bytes) {
    const test_mesh *mesh = falling_stack();
    const outcome wanted = resolve(open_backend(BK_BACKEND_CPU), mesh, 0);
    require_opencl();
    for (uint32_t size = 0; size <= 64; size += 64) {
        const bk_context_options options = {.backend = BK_BACKEND_OPENCL, .work_group_size = size};
        const outcome got = resolve(open_context(options), mesh, 0);
        expect_same_bytes(&got, &wanted, "a large zone");
    }
}
