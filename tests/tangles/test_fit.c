// Garments that have sunk into a body, or lie on the wrong side of another garment.
#include "calls.h"
#include "tests/nearest/solids.h"
#include "tests/support/steps.h"

LIBRARY_SUITE(fit);

#define MM 0.001
#define TURN 6.283185307179586

/// Around the z axis, facing out.
typedef struct {
    double radius, low, high;
    uint32_t columns, rows;
    double wrinkles; ///< Their height.
    double flare;    ///< What the radius gains at the low end.
    double from, to; ///< In turns; both 0 for a whole tube.
    bool is_capped, is_obstacle;
} tube_shape;

static vertex_range add_tube(test_mesh *mesh, tube_shape t) {
    const bool is_whole = t.from == t.to;
    const uint32_t first = (uint32_t)mesh->vertex_count, width = t.columns + !is_whole;
    const vector still = {0, 0, 0};
    for (uint32_t row = 0; row <= t.rows; row++)
        for (uint32_t column = 0; column < width; column++) {
            const double up = (double)row / t.rows,
                         angle = TURN * (t.from + (is_whole ? 1 : t.to - t.from) * (column + 0.3) /
                                                      t.columns);
            const double radius = t.radius + t.wrinkles * sin(7 * angle) * sin(11 * up + 0.4) +
                                  t.flare * pow(1 - up, 8);
            mesh_add_vertex(
                mesh, xyz(radius * cos(angle), radius * sin(angle), t.low + up * (t.high - t.low)),
                still);
        }
    const uint32_t top = first + t.rows * width, poles = top + width;
    for (int k = 0; k < 2 && t.is_capped; k++)
        mesh_add_vertex(mesh, xyz(0, 0, k ? t.high : t.low), still);
    for (uint32_t column = 0; column < t.columns; column++) {
        const uint32_t next = (column + 1) % width;
        for (uint32_t at = first; at < top; at += width) {
            mesh_add_face(mesh, at + column, at + next, at + width + next);
            mesh_add_face(mesh, at + column, at + width + next, at + width + column);
        }
        if (t.is_capped) mesh_add_face(mesh, poles, first + next, first + column);
        if (t.is_capped) mesh_add_face(mesh, poles + 1, top + column, top + next);
    }
    const vertex_range tube = {first, (uint32_t)mesh->vertex_count};
    if (t.is_obstacle) mesh_prescribe(mesh, tube);
    return tube;
}

static const tube_shape limb = {70 * MM, -0.2, 0.2, 48, 8, .is_capped = true, .is_obstacle = true};

static tube_shape sleeve_of(double radius) {
    return (tube_shape){radius, -0.1, 0.1, 42, 18, .wrinkles = 6 * MM};
}

/// Untangles a variant, expects it clean, and returns the positions in the original's frame.
static const vector *fitted(bk_context *context, const test_mesh *mesh, unsigned variant,
                            bk_untangle_side side) {
    test_mesh *varied = mesh_vary(mesh, variant, 1e-6);
    vector axes[3] = {varied->along, vector_cross(varied->up, varied->along), varied->up};
    axes[1] = vector_scale(1 / vector_length(varied->up), axes[1]);
    const uint32_t *place = varied->new_index;
    // A variant may be a mirror image, whose faces have changed sides.
    double handedness = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        handedness +=
            measured(vector_subtract(varied->start[place[v]], varied->start[place[0]]), axes[1]) *
            (mesh->start[v].y - mesh->start[0].y);
    if (handedness < 0) axes[1] = vector_scale(-1, axes[1]);
    if (handedness < 0 && side != BK_UNTANGLE_SIDE_AUTO)
        side = side == BK_UNTANGLE_SIDE_FRONT ? BK_UNTANGLE_SIDE_BACK : BK_UNTANGLE_SIDE_FRONT;
    const tangles done = untangle_to(context, varied, side);
    cr_assert_eq(done.status, BK_OK, "variant %u: %zu pairs are left", variant, done.count);
    cr_expect_eq(intersect(context, done.untangled).count, 0);
    vector *result = test_allocate(mesh->vertex_count, sizeof *result);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const vector move =
            vector_subtract(done.untangled->start[place[v]], varied->start[place[v]]);
        result[v] = vector_add(mesh->start[v], xyz(measured(move, axes[0]), measured(move, axes[1]),
                                                   measured(move, axes[2])));
    }
    return result;
}

static double radius_of(vector x) {
    return hypot(x.x, x.y);
}

/// Expects the part below `height` outside a radius, and all of it near its place.
static void expect_outside(const test_mesh *mesh, const vector *result, vertex_range part,
                           double radius, double height, double most) {
    double least = INFINITY, largest = 0;
    for (uint32_t v = part.first; v < part.end; v++) {
        if (result[v].z < height) least = fmin(least, radius_of(result[v]));
        largest = fmax(largest, vector_length(vector_subtract(result[v], mesh->start[v])));
    }
    cr_expect_gt(least, radius * 0.997, "a vertex is at %g", least);
    cr_expect_leq(largest, most, "a vertex moved by %g", largest);
}

Test(fit, a_sunk_sleeve_comes_out_by_about_its_depth) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (unsigned variant = 0; variant < 6; variant++) {
        const double radius = (67 - variant % 3) * MM;
        test_mesh *mesh = mesh_create(1500);
        add_tube(mesh, limb);
        const vertex_range sleeve = add_tube(mesh, sleeve_of(radius));
        expect_outside(mesh, fitted(context, mesh, variant, BK_UNTANGLE_SIDE_AUTO), sleeve,
                       limb.radius, 1, limb.radius - radius + 7 * MM);
    }
}

/// Gives every `period`-th face so far vertices of its own, as a seam of the texture does.
static void cut_seams(test_mesh *mesh, size_t period) {
    const uint32_t first = (uint32_t)mesh->vertex_count;
    for (size_t f = 0; f < mesh->triangle_count; f += period)
        for (int c = 0; c < 3; c++) {
            mesh_add_vertex(mesh, mesh->start[mesh->triangles[3 * f + c]], xyz(0, 0, 0));
            mesh->triangles[3 * f + c] = (uint32_t)mesh->vertex_count - 1;
        }
    mesh_prescribe(mesh, (vertex_range){first, (uint32_t)mesh->vertex_count});
}

Test(fit, a_body_with_seams_has_an_inside) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (unsigned variant = 0; variant < 3; variant++) {
        test_mesh *mesh = mesh_create(4000);
        add_tube(mesh, limb);
        cut_seams(mesh, 1 + 2 * variant);
        const vertex_range sleeve = add_tube(mesh, sleeve_of(67 * MM));
        expect_outside(mesh, fitted(context, mesh, variant, BK_UNTANGLE_SIDE_AUTO), sleeve,
                       limb.radius, 1, 10 * MM);
    }
}

Test(fit, has_the_same_bytes_on_both_backends) {
    test_mesh *mesh = mesh_create(1500);
    add_tube(mesh, limb);
    add_tube(mesh, sleeve_of(67 * MM));
    cr_expect_arr_eq(fitted(open_backend(BK_BACKEND_CPU), mesh, 1, BK_UNTANGLE_SIDE_AUTO),
                     fitted(open_backend(BK_BACKEND_OPENCL), mesh, 1, BK_UNTANGLE_SIDE_AUTO),
                     mesh->vertex_count * sizeof(vector));
}

Test(fit, loose_panels_come_out_of_a_body_with_a_hole) {
    test_mesh *mesh = mesh_create(1500);
    add_tube(mesh, limb);
    mesh->triangle_count--;
    vertex_range panels = {(uint32_t)mesh->vertex_count, 0};
    for (int k = 0; k < 6; k++)
        panels.end =
            add_tube(mesh, (tube_shape){66 * MM, -0.1, 0.1, 7, 18, .wrinkles = k ? 6 * MM : MM,
                                        .from = k / 6.0, .to = (k + 0.9) / 6})
                .end;
    for (unsigned variant = 0; variant < 2; variant++)
        expect_outside(mesh,
                       fitted(open_backend(BK_BACKEND_CPU), mesh, variant, BK_UNTANGLE_SIDE_AUTO),
                       panels, limb.radius, 1, 11 * MM);
}

Test(fit, one_sunk_panel_comes_out_to_the_others) {
    test_mesh *mesh = mesh_create(1500);
    add_tube(mesh, limb);
    const vertex_range panel =
        add_tube(mesh, (tube_shape){65 * MM, -0.1, 0.1, 8, 18, .wrinkles = 6 * MM, .to = 0.2});
    add_tube(mesh, (tube_shape){73 * MM, -0.1, 0.1, 30, 18, .from = 0.21, .to = 0.99});
    for (unsigned variant = 0; variant < 2; variant++)
        expect_outside(mesh,
                       fitted(open_backend(BK_BACKEND_CPU), mesh, variant, BK_UNTANGLE_SIDE_AUTO),
                       panel, limb.radius, 1, 12 * MM);
}

static double mean_radius(const vector *result, vertex_range part) {
    double sum = 0;
    for (uint32_t v = part.first; v < part.end; v++) sum += radius_of(result[v]);
    return sum / (part.end - part.first);
}

Test(fit, two_sunk_sleeves_keep_their_order) {
    for (unsigned variant = 0; variant < 2; variant++) {
        test_mesh *mesh = mesh_create(2500);
        add_tube(mesh, limb);
        const tube_shape shapes[2] = {{63 * MM, -0.1, 0.1, 48, 12, .wrinkles = MM},
                                      {68 * MM, -0.1, 0.1, 43, 11, .wrinkles = 3 * MM}};
        vertex_range layers[2];
        for (unsigned k = 0; k < 2; k++) layers[k ^ variant] = add_tube(mesh, shapes[k ^ variant]);
        const vector *result =
            fitted(open_backend(BK_BACKEND_CPU), mesh, variant, BK_UNTANGLE_SIDE_AUTO);
        for (int k = 0; k < 2; k++)
            expect_outside(mesh, result, layers[k], limb.radius, 1, 10 * MM);
        cr_expect_gt(mean_radius(result, layers[1]), mean_radius(result, layers[0]));
    }
}

Test(fit, the_side_puts_a_shirt_over_the_trousers) {
    bk_context *context = open_backend(BK_BACKEND_CPU);
    for (unsigned variant = 0; variant < 6; variant++) {
        test_mesh *mesh = mesh_create(2500);
        add_tube(mesh, (tube_shape){150 * MM, -0.5, 0.5, 64, 6, .is_capped = variant % 2 == 0,
                                    .is_obstacle = true});
        add_tube(mesh, (tube_shape){160 * MM, -0.4, 0.003, 60, 5, .is_obstacle = true});
        // The last two do not even cross the trousers.
        const vertex_range shirt = add_tube(
            mesh, (tube_shape){156 * MM, -0.15, 0.2, 56, 20, .flare = variant < 4 ? 12 * MM : 0});
        expect_outside(mesh, fitted(context, mesh, variant, BK_UNTANGLE_SIDE_FRONT), shirt,
                       160 * MM, 0, 6 * MM);
    }
}

Test(fit, the_back_keeps_a_lining_inside) {
    test_mesh *mesh = mesh_create(1500);
    add_tube(mesh, limb);
    const vertex_range lining = add_tube(mesh, sleeve_of(72 * MM));
    for (unsigned variant = 0; variant < 3; variant++) {
        const vector *result =
            fitted(open_backend(BK_BACKEND_CPU), mesh, variant, BK_UNTANGLE_SIDE_BACK);
        expect_outside(mesh, result, lining, 60 * MM, 1, 9.5 * MM);
        for (uint32_t v = lining.first; v < lining.end; v++)
            cr_assert_lt(radius_of(result[v]), limb.radius);
    }
}

Test(fit, a_sheet_stays_in_a_round_container) {
    for (unsigned variant = 0; variant < 4; variant++) {
        test_mesh *mesh = mesh_create(1500);
        add_tube(mesh, limb);
        // It lies along the wall, or flat with its sides through it.
        const vertex_range sheet =
            variant % 2 ? add_tube(mesh, (tube_shape){65 * MM, -0.1, 0.1, 12, 18,
                                                      .wrinkles = 6 * MM, .to = 0.25})
                        : mesh_add_sheet(mesh, 14, 14, xyz(-60 * MM, -40 * MM, -0.1),
                                         xyz(120 * MM, 0, 0), xyz(0, 0, 0.2), xyz(0, 0, 0));
        // More cloth inside is no reason to take it out.
        if (variant > 1) add_tube(mesh, (tube_shape){30 * MM, -0.1, 0.1, 30, 18, .wrinkles = MM});
        const vector *result =
            fitted(open_backend(BK_BACKEND_CPU), mesh, variant, BK_UNTANGLE_SIDE_AUTO);
        expect_outside(mesh, result, sheet, 0, 1, 5 * MM);
        for (uint32_t v = sheet.first; v < sheet.end; v++)
            cr_assert_lt(radius_of(result[v]), limb.radius);
    }
}

Test(fit, the_side_spares_what_is_masked_or_far_behind) {
    test_mesh *mesh = mesh_create(200);
    mesh_add_floor(mesh, 2, xyz(0, 0, 0));
    mesh_add_square(mesh, 4, xyz(0, 0, -1), 1, xyz(0, 0, 0));
    bk_context *context = open_backend(BK_BACKEND_CPU);
    cr_expect_eq(untangle_to(context, mesh, BK_UNTANGLE_SIDE_FRONT).moved, 0);
    mesh_add_square(mesh, 4, xyz(-2, 0, -0.01), 1, xyz(0, 0, 0));
    cr_expect_eq(untangle_to(context, mesh, BK_UNTANGLE_SIDE_FRONT).moved, 25);
    static const uint8_t never[] = {0};
    mesh->options.object_count = 1;
    mesh->options.objects = test_allocate(mesh->vertex_count, sizeof(uint32_t));
    mesh->options.self_collision = never;
    cr_expect_eq(untangle_to(context, mesh, BK_UNTANGLE_SIDE_FRONT).moved, 0);
}

Test(fit, a_far_container_does_not_swallow_a_sheet) {
    test_mesh *mesh = mesh_create(200);
    mesh_prescribe(mesh, mesh_add_cube(mesh, 1, xyz(0, 0, 0), 0.1));
    mesh->options.flags = BK_SCENE_WELD;
    mesh_add_square(mesh, 4, xyz(-0.5, -0.5, 2), 1, xyz(0, 0, 0));
    cr_expect_eq(untangle_to(open_backend(BK_BACKEND_CPU), mesh, BK_UNTANGLE_SIDE_BACK).moved, 0);
}
