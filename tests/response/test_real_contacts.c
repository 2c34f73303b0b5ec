// The inner edges of a flat surface, and flush joints between pieces, are not felt.
#include "pieces.h"

LIBRARY_SUITE(real_contacts);

static const double thicknesses[] = {2e-3, 0, 5e-4};

/// Without a thickness, cloth rests a hair above what it lies on.
static double resting_height(double thickness) {
    return thickness > 0 ? thickness : 1e-4;
}

static double largest_sideways_correction(const test_mesh *mesh, const outcome *resolved) {
    double largest = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        largest = fmax(largest, hypot(resolved->positions[v].x - mesh->end[v].x,
                                      resolved->positions[v].y - mesh->end[v].y));
    return largest;
}

BACKEND_TEST(real_contacts, a_wrinkled_sheet_slides_over_a_floors_inner_edges) {
    for (unsigned k = 0; k < 12; k++) {
        random_stream random = random_open(51, k);
        const double thickness = thicknesses[k % 3],
                     slide = k ? random_between(&random, 0.01, 0.1) : 0.05;
        const uint32_t cells = k ? (uint32_t)random_integer(&random, 20, 80) : 80;
        test_mesh *mesh = mesh_create(21 * 21 + (cells + 1) * (cells + 1));
        const vertex_range sheet =
            add_turned_sheet(mesh, 21, xyz(0, 0, resting_height(thickness)), 0.5, 17 + 11 * k,
                             xyz(slide, 0.3 * slide, -0.004 * (1 + k % 4)));
        wrinkle(mesh, sheet, &random, 1e-3 * (1 + k % 5));
        add_floor(mesh, cells);
        mesh->response =
            (bk_resolve_options){.thickness = thickness, .flags = k >= 6 ? BK_RESOLVE_STRAIGHT : 0};
        const outcome resolved = resolve_variant(context, mesh, k);
        cr_expect_leq(largest_sideways_correction(mesh, &resolved), 1e-3 * slide, "variant %u", k);
        cr_expect_eq(resolved.counts[BK_COUNT_LEGS], 1, "variant %u", k);
    }
}

Test(real_contacts, a_heavy_free_floor_acts_as_a_prescribed_one) {
    const double ratios[] = {1e3, 1e6, 1e9};
    for (unsigned k = 0; k < 6; k++) {
        random_stream random = random_open(60, k);
        const double thickness = thicknesses[k % 2];
        test_mesh *mesh = mesh_create(15 * 15 + 17 * 17);
        const vertex_range sheet = add_turned_sheet(mesh, 15, xyz(0, 0, resting_height(thickness)),
                                                    0.35, 17, xyz(0.05, 0.015, -0.004));
        wrinkle(mesh, sheet, &random, 1e-3);
        add_turned_sheet(mesh, 17, still, 0.8, 0, still);
        double *masses = test_allocate(mesh->vertex_count, sizeof *masses);
        for (size_t v = 0; v < mesh->vertex_count; v++)
            masses[v] = v < sheet.end ? 1 : ratios[k / 2];
        mesh->options.masses = masses;
        mesh->response =
            (bk_resolve_options){.thickness = thickness, .flags = k % 3 ? 0 : BK_RESOLVE_STRAIGHT};
        const outcome resolved = resolve_variant(open_backend(BK_BACKEND_CPU), mesh, k);
        cr_expect_leq(largest_sideways_correction(mesh, &resolved), 5e-4, "variant %u", k);
    }
}

/// Position-based edges, as a caller's solver might have them.
static void keep_lengths(test_mesh *mesh, const vector *rest, size_t triangles) {
    for (int pass = 0; pass < 4; pass++)
        for (size_t k = 0; k < 3 * triangles; k++) {
            const uint32_t a = mesh->triangles[k], b = mesh->triangles[k - k % 3 + (k + 1) % 3];
            const vector side = vector_subtract(mesh->end[b], mesh->end[a]);
            const double share = (1 - distance(rest[a], rest[b]) / vector_length(side)) / 2;
            mesh->end[a] = vector_step(mesh->end[a], share, side);
            mesh->end[b] = vector_step(mesh->end[b], -share, side);
        }
}

BACKEND_TEST(real_contacts, a_sliding_sheet_keeps_its_speed) {
    for (unsigned k = 0; k < 6; k++) {
        random_stream random = random_open(52, k);
        const double thickness = thicknesses[k % 3], seconds = k < 3 ? 1.0 / 30 : 1.0 / 60,
                     speed = 1.5;
        const vector fall = vector_scale(seconds * seconds, downwards);
        test_mesh *mesh = mesh_create(11 * 11 + 81 * 81);
        const vertex_range sheet =
            add_turned_sheet(mesh, 11, xyz(-0.5, 0, resting_height(thickness)), 0.25, 17 + 20 * k,
                             vector_add(xyz(speed * seconds, 0, 0), fall));
        wrinkle(mesh, sheet, &random, 5e-3);
        const size_t triangles = mesh->triangle_count;
        const vector *rest = test_copy(mesh->start, sheet.end, sizeof(vector));
        add_floor(mesh, 80);
        mesh->response.thickness = thickness;
        bk_scene *scene = open_scene(context, mesh);
        for (int step = 0; step * seconds < 0.6; step++) {
            keep_lengths(mesh, rest, triangles);
            advance(mesh, resolve_in(scene, mesh, 0).positions, fall);
        }
        const double kept =
            (centre_of(mesh->end, sheet).x - centre_of(mesh->start, sheet).x) / (speed * seconds);
        cr_expect_float_eq(kept, 1, 0.002, "variant %u keeps %g of its speed", k, kept);
        close_scene(scene);
    }
}

BACKEND_TEST(real_contacts, a_flush_joint_is_not_felt) {
    for (unsigned k = 0; k < 24; k++) {
        random_stream random = random_open(53, k);
        const double thickness = thicknesses[k % 3], height = resting_height(thickness);
        const vector motion =
            k ? xyz(random_between(&random, 0.005, 0.1), random_between(&random, -0.02, 0.02),
                    -random_between(&random, 0.001, 0.02))
              : xyz(0.0833, 0, -0.0027);
        test_mesh *mesh = mesh_create(6 * 6 + 16);
        if (k % 4 < 2) mesh_add_vertex(mesh, xyz(1 - height / 2, 0.1, height), motion);
        else
            add_turned_sheet(mesh, 6, xyz(random_between(&random, 0.85, 1), 0, height), 0.2, 13 * k,
                             motion);
        const size_t count = mesh->vertex_count;
        add_box(mesh, xyz(0, -1, -1), xyz(1, 1, 0));
        add_box(mesh, xyz(1, -1, -1), xyz(2, 1, 0));
        mesh->response = (bk_resolve_options){.thickness = thickness,
                                              .flags = k >= 12 ? BK_RESOLVE_STRAIGHT : 0};
        const outcome resolved = resolve_variant(context, mesh, k + k / 4);
        cr_expect_leq(largest_sideways_correction(mesh, &resolved), 1e-3 * motion.x, "variant %u",
                      k);
        for (size_t v = 0; v < count; v++)
            cr_assert_leq(resolved.positions[v].z, thickness + 2e-4, "variant %u hops to %g", k,
                          resolved.positions[v].z);
    }
}

Test(real_contacts, cards_whose_rims_line_up_get_no_sideways_push) {
    const double offsets[] = {0, 1e-9, 1e-7, 1e-5, 1e-3}, thickness = 3e-4;
    for (size_t k = 0; k < LENGTH(offsets); k++) {
        test_mesh *mesh = mesh_create(12);
        for (int card = 0; card < 2; card++)
            mesh_add_sheet(mesh, 1, 1,
                           xyz(card * offsets[k], card * offsets[k] / 3, (card + 1) * thickness),
                           xyz(0.063, 0, 0), xyz(0, 0.088, 0), still);
        add_floor(mesh, 1);
        mesh->response.thickness = thickness;
        mesh->wants_velocities = true;
        const vector *dealt = test_copy(mesh->start, 8, sizeof(vector));
        simulation run = simulation_of(open_backend(BK_BACKEND_CPU), mesh, downwards);
        simulate(&run, 180);
        const double drift = largest_distance(dealt, run.last.positions, 8);
        cr_expect_leq(drift, 1e-3, "an offset of %g drifts by %g", offsets[k], drift);
    }
}

/// Rounding leaves some edges of a flat sheet on both sides of the planes of its far faces.
Test(real_contacts, a_flat_sheet_is_not_tangled) {
    for (unsigned k = 0; k < 32; k++) {
        random_stream random = random_open(54, k);
        test_mesh *mesh = mesh_create(8 * 8);
        wrinkle(mesh, add_turned_sheet(mesh, 8, still, 1, 45.0 * k, still), &random,
                random_power(&random, -56, -36));
        cr_expect_eq(resolve(open_backend(BK_BACKEND_CPU), mesh, 0).counts[BK_COUNT_TANGLED], 0,
                     "variant %u", k);
        release_all();
    }
}
