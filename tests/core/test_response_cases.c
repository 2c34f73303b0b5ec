// Steps on which other libraries' responses have failed, at several sizes, axes, orders and places.
#include "tests/support/samples.h"
#include "tests/support/steps.h"

LIBRARY_SUITE(response_cases);

enum { VARIANTS = 4 };

/// The gaps that the response aims at are no smaller in these meshes.
static const double least_gap = 1e-6;
static const vector still = {0, 0, 0};

static outcome expect_resolved_cleanly(bk_context *context, const test_mesh *mesh) {
    const outcome resolved = resolve_certified(context, mesh, 0);
    cr_expect_eq(resolved.status, BK_OK, "%zu are pinched", resolved.counts[BK_COUNT_PINCHED]);
    cr_expect_eq(resolved.counts[BK_COUNT_TOUCHING], 0);
    return resolved;
}

BACKEND_TEST(response_cases, ten_thousand_vertices_land_on_one_triangle) {
    enum { SIDE = 100, POINTS = SIDE * SIDE };
    test_mesh *rain = mesh_create(POINTS + 3);
    mesh_add_triangle(rain, xyz(-1, -1, 0), xyz(4, -1, 0), xyz(-1, 4, 0), still);
    random_stream random = random_open(12, 0);
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            mesh_add_vertex(
                rain, xyz(0.01 * column, 0.01 * row, 0.1 + 0.05 * random_fraction(&random, 40)),
                xyz(0, 0, -0.3));
    for (unsigned variant = 0; variant < 2; variant++) {
        const test_mesh *mesh = mesh_vary(rain, variant, least_gap);
        const outcome resolved = expect_resolved_cleanly(context, mesh);
        cr_expect_eq(resolved.counts[BK_COUNT_VERTEX_FACE], POINTS);
        expect_momentum_kept(mesh, &resolved);

        const vector *x = resolved.positions, corner = x[mesh->new_index[0]];
        const vector normal = vector_cross(vector_subtract(x[mesh->new_index[1]], corner),
                                           vector_subtract(x[mesh->new_index[2]], corner));
        size_t above = 0;
        for (size_t v = 3; v < mesh->vertex_count; v++) {
            const vector offset = vector_subtract(x[mesh->new_index[v]], corner);
            above += vector_dot(normal, mesh->up) * vector_dot(normal, offset) > 0;
        }
        cr_expect_eq(above, POINTS);
    }
}

BACKEND_TEST(response_cases, cloth_folds_onto_itself_while_it_lands) {
    test_mesh *cloth = mesh_create(17 * 7 + 4);
    const vertex_range sheet =
        mesh_add_sheet(cloth, 16, 6, xyz(-1, 0, 0.05), xyz(2, 0, 0), xyz(0, 1, 0), still);
    for (uint32_t v = sheet.first; v < sheet.end; v++) {
        const vector flat = cloth->start[v];
        const double upper = fmax(-flat.x, 0);
        cloth->start[v] =
            xyz(fabs(flat.x) - 0.1 * upper, flat.y + 0.03 * upper, 0.05 + 0.3 * upper);
        cloth->end[v] = vector_add(cloth->start[v], xyz(0.02, 0, -0.1 - 0.5 * upper));
    }
    mesh_add_floor(cloth, 1, still);
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        const test_mesh *mesh = mesh_vary(cloth, variant, least_gap);
        const outcome resolved = expect_resolved_cleanly(context, mesh);
        const vector floor = mesh->end[mesh->new_index[sheet.end]];
        for (uint32_t v = sheet.first; v < sheet.end; v++) {
            const double height =
                measured(vector_subtract(resolved.positions[mesh->new_index[v]], floor), mesh->up);
            cr_expect(height > 0 && height < 0.05, "vertex %u ends at a height of %g", v, height);
        }
    }
}

BACKEND_TEST(response_cases, layers_fall_onto_a_floor_and_never_touch) {
    enum { LAYERS = 52, STEPS = 100 };
    random_stream random = random_open(13, 0);
    test_mesh *layers = mesh_create(4 * (LAYERS + 1));
    for (int layer = 1; layer <= LAYERS; layer++) {
        const vector shift = vector_scale(0.02, random_vector(&random, 40));
        mesh_add_square(layers, 1, xyz(shift.x, shift.y, 0.01 * layer), 1, still);
    }
    mesh_add_floor(layers, 1, still);
    test_mesh *mesh = mesh_vary(layers, 2, least_gap);
    bk_scene *scene = open_scene(context, mesh);
    advance(mesh, mesh_copy(mesh)->start, vector_scale(-1e-3, mesh->up));
    for (int step = 0; step < STEPS; step++) {
        const outcome resolved = resolve_in(scene, mesh, 0);
        cr_assert_eq(resolved.status, BK_OK, "step %d is pinched", step);
        cr_assert_eq(resolved.counts[BK_COUNT_TOUCHING], 0, "step %d starts touching", step);
        cr_assert_eq(detect_in(scene, mesh_ending_at(mesh, resolved.positions), 0).pair_count, 0,
                     "step %d collides", step);
        advance(mesh, resolved.positions, vector_scale(-1e-3, mesh->up));
    }
    const vector floor = mesh->start[mesh->new_index[4 * LAYERS]];
    double below = 0;
    for (int layer = 0; layer < LAYERS; layer++) {
        double height = 0;
        for (int v = 4 * layer; v < 4 * layer + 4; v++)
            height +=
                measured(vector_subtract(mesh->start[mesh->new_index[v]], floor), mesh->up) / 4;
        cr_expect_gt(height, below, "layer %d lies under the one before it", layer);
        below = height;
    }
    cr_expect_lt(below, 0.01 * LAYERS / 2, "the top layer hangs at %g", below);
}

BACKEND_TEST(response_cases, close_layers_keep_their_slide) {
    for (unsigned variant = 0; variant < 2 * VARIANTS; variant++) {
        const double press = variant < VARIANTS ? 0 : 1e-3, slide = 0.1;
        test_mesh *layers = mesh_create(2 * 49);
        mesh_add_square(layers, 6, still, 1, still);
        mesh_add_square(layers, 6, xyz(0.02, 0.03, 1e-6), 1, xyz(slide, 0, -press));
        const test_mesh *mesh = mesh_vary(layers, variant % VARIANTS, least_gap);
        const outcome resolved = expect_resolved_cleanly(context, mesh);
        if (press == 0) expect_unchanged(mesh, &resolved);
        else cr_expect_gt(resolved.counts[BK_COUNT_MOVED], 0);
        double loss = 0;
        for (size_t v = 0; v < mesh->vertex_count; v++)
            loss = fmax(loss, fabs(measured(vector_subtract(resolved.positions[v], mesh->end[v]),
                                            mesh->along)));
        cr_expect_leq(loss, slide / 100, "variant %u loses %g of its slide", variant, loss);
    }
}

BACKEND_TEST(response_cases, cloth_that_starts_on_a_floor_is_reported_as_touching) {
    test_mesh *cloth = mesh_create(2 * 25 + 4);
    const vertex_range lying = mesh_add_square(cloth, 4, still, 1, xyz(0, 0, -0.01));
    const vertex_range falling = mesh_add_square(cloth, 4, xyz(2, 0, 0.005), 1, xyz(0, 0, -0.01));
    mesh_add_floor(cloth, 1, still);
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        const test_mesh *mesh = mesh_vary(cloth, variant, least_gap);
        const outcome resolved = resolve_certified(context, mesh, 0);
        cr_expect_eq(resolved.status, BK_OK);
        for (uint32_t v = lying.first; v < falling.end; v++)
            cr_expect_eq(is_listed(resolved.touching, resolved.counts[BK_COUNT_TOUCHING],
                                   mesh->new_index[v]),
                         v < lying.end, "vertex %u", v);
    }
}

BACKEND_TEST(response_cases, a_body_that_intersects_itself_carries_cloth) {
    test_mesh *carried = mesh_create(13 * 7 + 81);
    const vertex_range body =
        mesh_add_sheet(carried, 12, 6, xyz(-0.5, -0.5, 0), xyz(4, 0, 0), xyz(0, 2, 0), still);
    for (uint32_t v = body.first; v < body.end; v++) {
        // The last three columns loop up, back and down through the body.
        vector *start = &carried->start[v];
        if (v % 13 == 10) *start = xyz(2.6, start->y, 0.4);
        if (v % 13 == 11) *start = xyz(2.1, start->y + 0.05, 0.4);
        if (v % 13 == 12) *start = xyz(2.05, start->y + 0.05, -0.1);
        const double lift = 0.2 + 0.05 * start->x * start->y + (v % 13 == 12 ? 0.3 : 0);
        carried->end[v] = vector_add(*start, xyz(0.05 * start->y, 0, lift));
    }
    cr_assert_gt(detect(context, carried).pair_count, 0);
    mesh_prescribe(carried, body);
    const vertex_range cloth = mesh_add_square(carried, 8, xyz(0, 0, 0.02), 1, xyz(0, 0, -0.01));
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        const outcome resolved =
            expect_resolved_cleanly(context, mesh_vary(carried, variant, least_gap));
        cr_expect_eq(resolved.counts[BK_COUNT_MOVED], cloth.end - cloth.first);
    }
}

BACKEND_TEST(response_cases, closing_plates_pinch_a_sheet) {
    test_mesh *press = mesh_create(2 * 16 + 8);
    const vertex_range caught = mesh_add_square(press, 3, still, 1, still);
    const vertex_range aside = mesh_add_square(press, 3, xyz(20, 0, 0), 1, xyz(0, 0, 0.1));
    mesh_prescribe(press, mesh_add_square(press, 1, xyz(-4, -3, 0.1), 8, xyz(0, 0, -0.2)));
    mesh_prescribe(press, mesh_add_square(press, 1, xyz(-3, -4, -0.1), 8, xyz(0, 0, 0.2)));
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        const test_mesh *mesh = mesh_vary(press, variant, least_gap);
        const outcome resolved = resolve_certified(context, mesh, variant);
        cr_expect_eq(resolved.status, BK_PINCHED);
        for (uint32_t v = caught.first; v < aside.end; v++) {
            const uint32_t own = mesh->new_index[v];
            cr_expect_eq(is_listed(resolved.pinched, resolved.counts[BK_COUNT_PINCHED], own),
                         v < caught.end, "variant %u, vertex %u", variant, v);
            if (v >= aside.first) cr_expect(same_point(resolved.positions[own], mesh->end[own]));
        }
    }
}

static bool is_above(vector a, vector b, vector c, vector point) {
    const vector normal = vector_cross(vector_subtract(b, a), vector_subtract(c, a));
    return vector_dot(normal, vector_subtract(point, a)) > 0;
}

/// Sides of triangles that pierce others, for positions in no special arrangement.
static size_t count_piercings(const test_mesh *mesh, const vector *x) {
    size_t count = 0;
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++) {
        const uint32_t from = mesh->triangles[k], to = mesh->triangles[k - k % 3 + (k + 1) % 3];
        for (size_t f = 0; f < mesh->triangle_count; f++) {
            const uint32_t *face = mesh->triangles + 3 * f;
            if (is_listed(face, 3, from) || is_listed(face, 3, to)) continue;
            const vector p = x[from], q = x[to], a = x[face[0]], b = x[face[1]], c = x[face[2]];
            count += is_above(a, b, c, p) != is_above(a, b, c, q) &&
                     is_above(p, q, a, b) == is_above(p, q, b, c) &&
                     is_above(p, q, a, b) == is_above(p, q, c, a);
        }
    }
    return count;
}

BACKEND_TEST(response_cases, a_tangled_start_gains_no_intersection) {
    for (unsigned variant = 0; variant < VARIANTS; variant++) {
        random_stream random = random_open(14, variant);
        test_mesh *tangle = sample_stack(&random, 2, 5, 0.08);
        advance(tangle, mesh_copy(tangle)->end, still);
        mesh_shake(tangle, &random, 0.1);
        const test_mesh *mesh = mesh_vary(tangle, variant, least_gap);
        const size_t before = count_piercings(mesh, mesh->start);
        cr_assert(before > 0 && count_piercings(mesh, mesh->end) > before);
        const outcome resolved = expect_resolved_cleanly(context, mesh);
        cr_expect_eq(count_logged(BK_LOG_WARNING, "the start is tangled"), variant + 1);
        // An edge may pass from one triangle to the next only by a collision.
        cr_expect_eq(count_piercings(mesh, resolved.positions), before);
    }
}

BACKEND_TEST(response_cases, a_step_without_contact_ends_as_asked) {
    for (unsigned variant = 0; variant < 2 * VARIANTS; variant++) {
        random_stream random = random_open(15, variant);
        test_mesh *mesh = mesh_vary(sample_stack(&random, 3, 4, 0.03), variant & ~1U, least_gap);
        if (variant == 0) mesh->end[0].z = -0.0;
        if (variant % 2) mesh_round_to_float(mesh);
        const outcome resolved = resolve(context, mesh, 0);
        expect_unchanged(mesh, &resolved);
        cr_expect_eq(resolved.counts[BK_COUNT_ROUNDS], 1);
    }
}

BACKEND_TEST(response_cases, the_lighter_side_gives_way) {
    const double ratios[] = {1e-6, 0.25, 1, 1000};
    for (size_t k = 0; k < LENGTH(ratios); k++) {
        test_mesh *mesh = mesh_create(4);
        mesh_add_triangle(mesh, xyz(-1, -1, 0), xyz(2, -1, 0), xyz(-1, 2, 0), still);
        mesh_add_vertex(mesh, xyz(0, 0, 1), xyz(0, 0, -2));
        mesh->options.masses = (const double[]){5, 5, 5, 15 * ratios[k]};
        const outcome resolved = expect_resolved_cleanly(context, mesh);
        expect_momentum_kept(mesh, &resolved);
        // An inelastic impact leaves both at their centre of mass, but for a small gap.
        for (int v = 0; v < 4; v++)
            cr_expect_float_eq(resolved.positions[v].z, -ratios[k] / (1 + ratios[k]), 0.02);
    }
}
