// Thickness for each vertex, and thickness that exceeds the edges.
#include "tests/support/brute_force.h"
#include "tests/support/samples.h"

LIBRARY_SUITE(thickness);

static const vector still = {0, 0, 0};

BACKEND_TEST(thickness, a_pair_takes_the_mean_of_its_sides) {
    test_mesh *mesh = mesh_create(4);
    mesh_add_triangle(mesh, still, xyz(1, 0, 0), xyz(0, 1, 0), still);
    mesh_add_vertex(mesh, xyz(0.3, 0.3, 1), xyz(0, 0, -1));
    mesh->options.thickness = (const double[]){0.02, 0.02, 0.02, 0.2};
    const double step_thickness[] = {0, 0.1, 0.25}, gap[] = {0.11, 0.15, 0.25};
    for (size_t k = 0; k < LENGTH(gap); k++) {
        mesh->thickness = step_thickness[k];
        const double height = 1 - detect(context, mesh).earliest;
        cr_expect(height >= gap[k] - 1e-15 && height <= 1.001 * gap[k] + 1e-12,
                  "the point hits at a height of %g, not %g", height, gap[k]);
    }
}

BACKEND_TEST(thickness, vertex_thickness_equals_a_loop_over_all_pairs) {
    for (unsigned seed = 0; seed < 8; seed++) {
        random_stream random = random_open(5, seed);
        test_mesh *mesh = sample_pieces(&random, 30, 40);
        const size_t thin_pairs = detect(context, mesh).pair_count;
        double *own = test_allocate(mesh->vertex_count, sizeof *own);
        for (size_t v = 0; v < mesh->vertex_count; v++)
            own[v] = random_one_in(&random, 4) ? 0.1 * random_integer(&random, 1, 2) : 0;
        mesh->options.thickness = own;
        mesh->thickness = seed % 2 ? 0.03 : 0;
        const outcome found = detect(context, mesh);
        expect_hits_of(brute_force(context, mesh), &found, seed);
        cr_expect_gt(found.pair_count, thin_pairs);
    }
}

BACKEND_TEST(thickness, neighbours_along_the_surface_ignore_it) {
    enum { MESHES = 4 };
    test_mesh *meshes[MESHES] = {mesh_create(121), mesh_create(3 * 65), mesh_create(41 * 5),
                                 mesh_create(65)};
    const vector motion = {0.3, 0.2, 0.1};
    mesh_add_square(meshes[0], 10, still, 1, motion);
    mesh_add_sheet(meshes[1], 64, 2, still, xyz(1, 0, 0), xyz(0, 4, 0), motion);
    mesh_add_sheet(meshes[2], 40, 4, still, xyz(1, 0, 0), xyz(3, 0.5, 0), motion);
    mesh_add_rod(meshes[3], 64, still, xyz(1, 0.5, 0.25), motion);
    const double thicknesses[] = {0.05, 0.35, 10};
    for (size_t k = 0; k < MESHES; k++)
        for (unsigned variant = 0; variant < 2 * LENGTH(thicknesses); variant++) {
            meshes[k]->thickness = thicknesses[variant / 2];
            const outcome found = detect(context, mesh_vary(meshes[k], variant, 1e-3));
            cr_expect_eq(found.pair_count, 0, "mesh %zu has %zu pairs at a thickness of %g", k,
                         found.pair_count, meshes[k]->thickness);
        }
}

BACKEND_TEST(thickness, neighbours_still_collide_when_they_cross) {
    random_stream random = random_open(6, 0);
    test_mesh *mesh = sample_stack(&random, 1, 5, 0.4);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        mesh->start[v].z = 0.02 * random_fraction(&random, 40);
    const outcome thin = detect(context, mesh);
    cr_expect_gt(thin.pair_count, 0);
    mesh->thickness = 10;
    const outcome thick = detect(context, mesh);
    expect_same_pairs(&thick, &thin, "all within the thickness along the surface");
}

/// Lays the half with x < 0 over the other, rising from the crease to a height of `gap` at x = 1.
static void fold(test_mesh *mesh, double gap) {
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const vector flat = mesh->start[v];
        if (flat.x < 0) mesh->start[v] = mesh->end[v] = xyz(-flat.x, flat.y, -flat.x * gap);
    }
}

BACKEND_TEST(thickness, a_fold_collides_away_from_its_crease) {
    enum { CELLS = 32, MESHES = 2 };
    const double thickness = 0.25, cell = 2.0 / CELLS;
    test_mesh *meshes[MESHES] = {mesh_create((CELLS + 1) * 5), mesh_create(CELLS + 1)};
    mesh_add_sheet(meshes[0], CELLS, 4, xyz(-1, 0, 0), xyz(2, 0, 0), xyz(0, 0.25, 0), still);
    mesh_add_rod(meshes[1], CELLS, xyz(-1, 0, 0), xyz(1, 0, 0), still);
    for (size_t k = 0; k < MESHES; k++) {
        test_mesh *mesh = meshes[k];
        const test_mesh *flat = mesh_copy(mesh);
        bk_scene *scene = open_scene(context, flat);
        fold(mesh, 0.1);
        mesh->thickness = thickness;
        const outcome found = detect_in(scene, mesh, 0);
        bool *collides = test_allocate(mesh->vertex_count, sizeof *collides);
        for (size_t row = 0; row < found.pair_count; row++) {
            const uint32_t *pair = found.vertices + 4 * row;
            for (int c = 0; c < 4; c++) collides[pair[c]] = true;
            const vector apart = vector_subtract(flat->start[pair[0]], flat->start[pair[3]]);
            if (vector_length(apart) <= thickness) cr_expect_fail("row %zu has neighbours", row);
        }
        for (size_t v = 0; v < mesh->vertex_count; v++)
            if (fabs(flat->start[v].x) > thickness + cell)
                cr_expect(collides[v], "vertex %zu of mesh %zu does not collide", v, k);
    }
}

BACKEND_TEST(thickness, may_change_from_step_to_step) {
    random_stream random = random_open(7, 0);
    test_mesh *mesh = sample_stack(&random, 2, 6, 0.05);
    bk_scene *scene = open_scene(context, mesh);
    const double thicknesses[] = {0.05, 0.4, 0, 0.12, 0.4};
    for (size_t k = 0; k < LENGTH(thicknesses); k++) {
        mesh->thickness = thicknesses[k];
        const outcome found = detect_in(scene, mesh, 0), fresh = detect(context, mesh);
        expect_same_bytes(&found, &fresh, "a scene in use and a fresh one");
    }
}
