#include "plain.h"
#include "solids.h"

LIBRARY_SUITE(fields);

enum { POINTS = 2000 };

typedef struct {
    double distances[POINTS];
    vector gradients[POINTS];
    bk_field_info info;
} samples;

static samples *bake_and_sample(bk_context *context, const test_mesh *mesh,
                                const bk_field_options *options, const vector *points) {
    samples *found = test_allocate(1, sizeof *found);
    bk_scene *scene = open_scene(context, mesh);
    bk_field *field;
    bk_error error;
    cr_assert_eq(bk_field_create(scene, mesh_view(mesh, mesh->start), options, &field, &error),
                 BK_OK, "%s", error.message);
    close_scene(scene);
    cr_assert_eq(bk_field_sample(field, bk_doubles(points, POINTS, 0), found->distances,
                                 (double *)found->gradients, NULL),
                 BK_OK);
    found->info = *bk_field_describe(field);
    bk_field_destroy(field);
    return found;
}

static vector *scatter(double reach, double unit, vector centre) {
    random_stream random = random_open(1, 6);
    vector *points = test_allocate(POINTS, sizeof *points);
    for (int k = 0; k < POINTS; k++)
        points[k] = vector_step(centre, reach * unit, random_vector(&random, 30));
    return points;
}

/// A cube has ridges inside and round corners outside, and a formula for its distance.
BACKEND_TEST(fields, a_cube_is_within_the_tolerance_at_any_scale) {
    const vector *plain = scatter(1.8, 1, xyz(0, 0, 0));
    for (int power = -20; power <= 20; power += 40) {
        const double unit = ldexp(1, power), tolerance = 0.02, band = 0.1;
        const vector centre = xyz(1000 * unit, 0, -77 * unit), *points = scatter(1.8, unit, centre);
        test_mesh *mesh = mesh_create(24);
        mesh_add_cube(mesh, 1, centre, unit);
        const bk_field_options *options =
            OPTIONS(bk_field_options, .tolerance = tolerance * unit, .band = band * unit);
        const samples *found = bake_and_sample(context, mesh, options, points);
        cr_assert_arr_eq(found,
                         bake_and_sample(open_backend(BK_BACKEND_CPU), mesh, options, points),
                         sizeof *found);
        cr_expect(found->info.is_signed && found->info.cells < (1u << 3 * found->info.depth) / 4);
        for (int k = 0; k < POINTS; k++) {
            const vector p = plain[k];
            const double reach = fmax(fmax(fabs(p.x), fabs(p.y)), fabs(p.z));
            const vector out =
                xyz(copysign(fdim(fabs(p.x), 1), p.x), copysign(fdim(fabs(p.y), 1), p.y),
                    copysign(fdim(fabs(p.z), 1), p.z));
            const double truth = reach < 1 ? reach - 1 : vector_length(out);
            const double error = found->distances[k] / unit - truth,
                         allowed = tolerance + 0.1 * fdim(fabs(truth), band);
            if (error > allowed || (error < -allowed && 2 * reach * unit < found->info.side) ||
                (truth > 0.1 && vector_dot(found->gradients[k], out) < 0.8 * truth))
                cr_assert_fail("point %d at %g errs by %g", k, truth, error);
        }
    }
}

Test(fields, gradients_are_the_slopes_of_the_distances) {
    vector *points = scatter(2, 1, xyz(0, 0, 0));
    const vector step = {1e-8, -2e-8, 3e-8};
    for (int k = 0; k < POINTS; k += 2) points[k + 1] = vector_add(points[k], step);
    const samples *found = bake_and_sample(open_backend(BK_BACKEND_CPU), bumpy_ball(4, 0.2),
                                           OPTIONS(bk_field_options, .tolerance = 0.05), points);
    for (int k = 0; k < POINTS; k += 2)
        if (fabs(found->distances[k + 1] - found->distances[k] -
                 vector_dot(found->gradients[k], step)) > 1e-13)
            cr_assert_fail("point %d", k);
}

Test(fields, an_open_box_loses_its_sign) {
    test_mesh *mesh = mesh_create(24);
    mesh_add_cube(mesh, 1, xyz(0, 0, 0), 1);
    mesh->triangle_count -= 2;
    const vector *points = scatter(1.2, 1, xyz(0, 0, 0));
    const samples *found =
        bake_and_sample(open_backend(BK_BACKEND_CPU), mesh,
                        OPTIONS(bk_field_options, .tolerance = 0.1, .band = 1), points);
    cr_expect(!found->info.is_signed && count_logged(BK_LOG_WARNING, "not closed") == 1);
    for (int k = 0; k < POINTS; k++)
        if (fabs(found->distances[k] - plain_distance(mesh, ANY_OBJECT, points[k])) > 0.1)
            cr_assert_fail("point %d", k);
}

Test(fields, bad_input_is_named) {
    test_mesh *mesh = bumpy_ball(1, 0);
    mesh->options = (bk_scene_options){.objects = (const uint32_t[24]){0}, .object_count = 2};
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    const bk_view x = mesh_view(mesh, mesh->start);
    bk_field *field;
    bk_error error;
    REFUSES(bk_field_create(scene, x, OPTIONS(bk_field_options, .tolerance = 1e-9), &field, &error),
            "must be above");
    REFUSES(bk_field_create(scene, x, OPTIONS(bk_field_options, .band = NAN), &field, &error),
            "band");
    REFUSES(bk_field_create(scene, x, OPTIONS(bk_field_options, .object = 2), &field, &error),
            "no vertex");
    REFUSES(bk_field_sample(field, x, NULL, NULL, &error), "field");
}
