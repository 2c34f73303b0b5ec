// Cloth that is pressed from both sides: by a heavy layer, and by obstacles that close on it.
#include "pieces.h"
#include "tests/support/samples.h"

LIBRARY_SUITE(pressed);

static void weigh(test_mesh *mesh, vertex_range light, double ratio) {
    double *masses = test_allocate(mesh->vertex_count, sizeof *masses);
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        masses[v] = v >= light.first && v < light.end ? 1 : ratio;
    mesh->options.masses = masses;
}

/// By a detection of its own, for a mesh that starts with its whole thickness.
static void expect_thickness_kept(bk_context *context, const test_mesh *mesh,
                                  const outcome *resolved, double least, unsigned variant) {
    test_mesh *end = mesh_ending_at(mesh, resolved->positions);
    memcpy(end->start, resolved->positions, mesh->vertex_count * sizeof(vector));
    const double reported = resolved->qualities[BK_QUALITY_LEAST_GAP];
    cr_expect_geq(reported, least, "variant %u keeps %g of its thickness", variant, reported);
    end->thickness = mesh->response.thickness * reported * 0.99;
    cr_expect_eq(detect(context, end).pair_count, 0, "variant %u is closer than it says", variant);
    end->thickness = mesh->response.thickness * reported * 1.01;
    cr_expect_gt(detect(context, end).pair_count, 0, "variant %u is further apart than it says",
                 variant);
}

BACKEND_TEST(pressed, a_heavy_sheet_leaves_light_ones_their_thickness) {
    const double ratios[] = {3, 30, 100, 1e3, 1e6, 1e12};
    for (unsigned k = 0; k < 2 * LENGTH(ratios); k++) {
        const uint32_t is_deep = k >= LENGTH(ratios), layers = 2 + is_deep, side = is_deep ? 9 : 15;
        const double thickness = is_deep ? 5e-4 : 2e-3;
        test_mesh *mesh = mesh_create(layers * side * side + 6 * 6);
        for (uint32_t layer = 1; layer <= layers; layer++)
            add_turned_sheet(mesh, side, xyz(0, 0, 2 * thickness * layer), 0.3, 20 * layer,
                             layer == layers ? xyz(0.001, 0, -0.01) : still);
        add_floor(mesh, 1 + k % 5);
        weigh(mesh, (vertex_range){0, (layers - 1) * side * side}, ratios[k % LENGTH(ratios)]);
        mesh->response =
            (bk_resolve_options){.thickness = thickness, .friction = k % 3 == 2 ? 0.4 : 0};
        const outcome resolved = resolve_variant(context, mesh, k + is_deep);
        expect_thickness_kept(context, mesh, &resolved, 0.9, k);
        cr_expect_leq(resolved.qualities[BK_QUALITY_LARGEST_STRETCH], 1.2, "variant %u: %g", k,
                      resolved.qualities[BK_QUALITY_LARGEST_STRETCH]);
    }
}

BACKEND_TEST(pressed, free_plates_that_clap_on_a_light_sheet_keep_their_momentum) {
    const double ratios[] = {100, 1e4, 1e8};
    for (unsigned k = 0; k < LENGTH(ratios); k++) {
        test_mesh *mesh = mesh_create(3 * 8 * 8);
        const vertex_range light = add_turned_sheet(mesh, 8, still, 0.2, 0, still);
        add_turned_sheet(mesh, 8, xyz(0, 0, 0.004), 0.3, 20, xyz(0.001, 0, -0.012));
        add_turned_sheet(mesh, 8, xyz(0, 0, -0.004), 0.3, 50, xyz(0, 0, 0.005));
        weigh(mesh, light, ratios[k]);
        mesh->response.thickness = 2e-3;
        mesh->wants_velocities = true;
        const outcome resolved = resolve_certified(context, mesh, 0);
        expect_thickness_kept(context, mesh, &resolved, 0.9, k);
        expect_momentum_kept(mesh, &resolved);
        const vector *given = motions_to(mesh, mesh->end);
        const vector before = momentum(mesh, given);
        cr_expect_leq(distance(momentum(mesh, resolved.velocities), before),
                      1e-10 * vector_length(before));
        cr_expect_lt(kinetic_energy(mesh, resolved.velocities), kinetic_energy(mesh, given));
    }
}

/// Sheets 3 mm apart on a floor, and a ball that comes down by `step` and ends `depth` inside the
/// floor.
static test_mesh *under_ball(uint32_t layers, uint32_t side, double radius, uint32_t rings,
                             double step, double depth) {
    test_mesh *mesh = mesh_create(layers * side * side + 2 * rings * rings + 9);
    for (uint32_t layer = 1; layer <= layers; layer++)
        add_turned_sheet(mesh, side, xyz(0, 0, 0.003 * layer), 0.5, 13 * (layer - 1), still);
    add_floor(mesh, 2);
    add_ball(mesh, xyz(0.003, 0.001, radius + step - depth), radius, rings, xyz(0, 0, -step));
    return mesh;
}

BACKEND_TEST(pressed, a_pinch_stays_small) {
    for (unsigned k = 0; k < 12; k++) {
        random_stream random = random_open(55, k);
        const uint32_t layers = 1 + k / 6,
                       side = k ? (uint32_t)random_integer(&random, 15, 31) : 31;
        const double radius = k ? random_between(&random, 0.05, 0.2) : 0.1,
                     depth = k ? random_between(&random, 0.001, 0.01) : 0.005, step = depth + 0.01;
        test_mesh *mesh = under_ball(
            layers, side, radius, k ? (uint32_t)random_integer(&random, 8, 24) : 16, step, depth);
        mesh->response = (bk_resolve_options){.thickness = k % 3 == 1 ? 1e-3 : 0,
                                              .friction = k % 4 == 3 ? 0.4 : 0,
                                              .flags = k % 5 == 4 ? BK_RESOLVE_STRAIGHT : 0};
        const outcome resolved = resolve_variant(context, mesh, k);
        cr_expect_eq(resolved.status, BK_PINCHED, "variant %u", k);
        cr_expect_eq(resolved.ending, BK_ENDED_BY_SOLVER, "variant %u", k);
        cr_expect_leq(resolved.qualities[BK_QUALITY_LARGEST_CORRECTION], step, "variant %u", k);
        cr_expect_lt(resolved.qualities[BK_QUALITY_LARGEST_STRETCH], 1.5, "variant %u", k);
        // The ball covers the lowest sheet within this reach, and two cells more hold its rim.
        const double reach =
            sqrt(2 * radius * (depth + 0.003 * layers)) + 2 * M_SQRT2 * 0.5 / (side - 1);
        for (uint32_t v = 0; v < layers * side * side; v++) {
            cr_assert_gt(resolved.positions[v].z, 0, "variant %u goes through the floor", k);
            if (is_listed(resolved.pinched, resolved.counts[BK_COUNT_PINCHED], v))
                cr_assert_leq(hypot(mesh->start[v].x, mesh->start[v].y), reach, "variant %u", k);
        }
    }
}

BACKEND_TEST(pressed, a_pinch_that_goes_on_stays_small) {
    for (unsigned k = 0; k < 4; k++) {
        test_mesh *mesh = under_ball(1, 25, 0.1, 12, 0.002, -0.004);
        mesh->response =
            (bk_resolve_options){.thickness = k & 1 ? 1e-3 : 0, .friction = k & 2 ? 0.4 : 0};
        const vector *laid = test_copy(mesh->start, 25 * 25, sizeof(vector));
        bk_scene *scene = open_scene(context, mesh);
        size_t pinched_steps = 0;
        for (int step = 0; step < 10; step++) {
            const outcome resolved = resolve_in(scene, mesh, 0);
            expect_certified(context, mesh, &resolved);
            pinched_steps += resolved.status == BK_PINCHED;
            cr_expect_leq(largest_distance(laid, resolved.positions, 25 * 25), 0.5 / 24,
                          "variant %u, step %d", k, step);
            advance(mesh, resolved.positions, still);
            for (size_t v = 0; v < 25 * 25; v++) mesh->end[v] = mesh->start[v];
        }
        cr_expect_gt(pinched_steps, 0);
    }
}

BACKEND_TEST(pressed, a_thickness_without_room_yields_and_says_so) {
    for (unsigned k = 0; k < 6; k++) {
        const double thickness = 2e-3, room = thickness * (0.4 + 0.2 * k);
        test_mesh *mesh = under_ball(1, 31, 0.1, 16, 0.01, -room);
        mesh->response = (bk_resolve_options){.thickness = thickness, .friction = k % 2 * 0.5};
        const outcome resolved = resolve_variant(context, mesh, k);
        cr_expect_eq(resolved.status, BK_OK, "variant %u", k);
        cr_expect_lt(resolved.qualities[BK_QUALITY_LARGEST_STRETCH], 1.5, "variant %u", k);
        expect_thickness_kept(context, mesh, &resolved, 0.3 * room / thickness, k);
    }
}

BACKEND_TEST(pressed, a_fast_press_that_leaves_room_takes_nothing_away) {
    for (unsigned k = 0; k < 12; k++) {
        const uint32_t layers = 1 + k % 3;
        const double thickness = k < 6 ? 2e-4 : k < 9 ? 1e-3 : 0, top = k % 2 ? 0.1 : 0.012;
        const double room = thickness > 0 ? 1.3 * (layers + 1) * thickness : 1e-4;
        test_mesh *mesh = mesh_create(layers * 11 * 11 + 4 + 8);
        for (uint32_t layer = 1; layer <= layers; layer++)
            add_turned_sheet(mesh, 11, xyz(0, 0, 0.003 * layer), 0.2, 20 * layer, still);
        add_floor(mesh, 1);
        const vertex_range box = add_box(mesh, xyz(-0.05, -0.06, top), xyz(0.05, 0.06, top + 0.1));
        for (uint32_t v = box.first; v < box.end; v++) mesh->end[v].z += room - top;
        mesh->response.thickness = thickness;
        const outcome resolved = resolve_certified(context, mesh, 0);
        cr_expect_eq(resolved.status, BK_OK, "variant %u", k);
        if (thickness > 0) expect_thickness_kept(context, mesh, &resolved, 0.9, k);
    }
}

Test(pressed, a_thick_hem_keeps_its_gap_over_a_floors_inner_edges) {
    test_mesh *mesh = mesh_create(11 * 11 + 81 * 81);
    const vertex_range sheet =
        add_turned_sheet(mesh, 11, xyz(0, 0, 0.005), 0.25, 17, xyz(0.01, 0, -0.008));
    add_floor(mesh, 80);
    double *thicknesses = test_allocate(mesh->vertex_count, sizeof *thicknesses);
    for (uint32_t v = 0; v < sheet.end; v++) thicknesses[v] = v < 11 ? 4e-3 : 1e-3;
    mesh->options.thickness = thicknesses;
    const outcome resolved = resolve_certified(open_backend(BK_BACKEND_CPU), mesh, 0);
    cr_expect_geq(resolved.qualities[BK_QUALITY_LEAST_GAP], 0.9);
    for (uint32_t v = 0; v < sheet.end; v++)
        cr_assert_float_eq(resolved.positions[v].x, mesh->end[v].x, 1e-4);
}

Test(pressed, the_least_gap_is_that_of_the_result_whatever_legs_were_undone) {
    for (unsigned seed = 0; seed < 200; seed++) {
        bk_context *context =
            open_context((bk_context_options){.backend = BK_BACKEND_CPU, .threads = 1});
        random_stream random = random_open(59, seed);
        test_mesh *mesh = sample_stack(&random, 3, 2, random_between(&random, 0.08, 0.3));
        mesh->response.thickness = 0.01;
        const outcome resolved = resolve(context, mesh, 0);
        if (resolved.qualities[BK_QUALITY_LEAST_GAP] < 1)
            expect_thickness_kept(context, mesh, &resolved, 1e-6, seed);
        release_all();
    }
}

Test(pressed, cloth_stays_out_of_a_wedge_that_has_no_room_for_its_thickness) {
    test_mesh *mesh = mesh_create(4 + 8);
    mesh_add_square(mesh, 1, xyz(-0.3, -0.05, 0), 0.1, xyz(0.19, 0, 0));
    for (int side = -1; side <= 1; side += 2)
        mesh_prescribe(mesh, mesh_add_sheet(mesh, 1, 1, xyz(-0.4, -1, side * 0.0201),
                                            xyz(0.4, 0, -side * 0.02), xyz(0, 2, 0), still));
    mesh->response.thickness = 2e-3;
    bk_context *context = open_backend(BK_BACKEND_CPU);
    const outcome resolved = resolve_certified(context, mesh, 0);
    cr_expect_eq(resolved.status, BK_OK);
    expect_thickness_kept(context, mesh, &resolved, 0.9, 0);
}
