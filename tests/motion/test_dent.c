#include "bodies.h"

#include <buckram/dent.h>
#include <buckram/repair.h>
#include <fenv.h>

LIBRARY_SUITE(dent);

enum { CELLS = 32, ROW = CELLS + 1, SHEET = ROW * ROW, MIDDLE = SHEET / 2, POLE = SHEET + 1 };

#define RADIUS 0.3
#define GAP 1e-4

static const vector zero = {0, 0, 0};
static const bk_dent_object rigid = {.rigidity = INFINITY}, soft = {0};

/// A sheet at z = 0 that is 2 wide, and a ball that rests at a height.
static test_mesh *sheet_and_ball(double height) {
    test_mesh *mesh = mesh_create(2000);
    add_object(mesh, mesh_add_square(mesh, CELLS, xyz(-1, -1, 0), 2, zero));
    add_object(mesh, mesh_add_ball(mesh, 12, xyz(0, 0, height), RADIUS));
    return mesh;
}

/// Makes the mesh's end the frame in which the ball's centre is at `centre`.
static void key_frame(test_mesh *mesh, vector centre) {
    const vector shift =
        vector_subtract(centre, vector_step(mesh->start[POLE], RADIUS, xyz(0, 0, 1)));
    for (size_t v = SHEET; v < mesh->vertex_count; v++)
        mesh->end[v] = vector_add(mesh->start[v], shift);
}

/// By the exact predicates, in a scene of its own. Pairs within an object count too.
static size_t count_intersections(const test_mesh *mesh, const vector *places) {
    test_mesh *plain = mesh_ending_at(mesh, places);
    plain->is_prescribed = test_allocate(mesh->capacity, sizeof(bool));
    bk_tangles *tangles = NULL;
    cr_assert_eq(bk_intersect(open_scene(open_backend(BK_BACKEND_CPU), plain),
                              bk_doubles(places, mesh->vertex_count, 0), NULL, &tangles, NULL),
                 BK_OK);
    const size_t count = bk_tangles_count(tangles, BK_TANGLE_PAIRS);
    bk_tangles_destroy(tangles);
    return count;
}

static vector *dent_in(bk_scene *scene, const test_mesh *mesh, bk_dent_object sheet,
                       bk_dent_object ball) {
    const bk_dent_object objects[2] = {sheet, ball};
    const bk_dent_options options = {sizeof options, objects, 2, GAP};
    vector *dented = test_allocate(mesh->vertex_count, sizeof *dented);
    bk_error error;
    const bk_status status = bk_dent(scene, mesh_view(mesh, mesh->end), &options,
                                     bk_doubles_out(dented, mesh->vertex_count, 0), &error);
    cr_assert_eq(status, BK_OK, "%s", error.message);
    return dented;
}

static vector *dent(const test_mesh *mesh, bk_dent_object sheet, bk_dent_object ball) {
    vector *dented = dent_in(open_scene(open_backend(BK_BACKEND_CPU), mesh), mesh, sheet, ball);
    cr_expect_eq(count_intersections(mesh, dented), 0);
    return dented;
}

Test(dent, shares_the_depth_as_the_rigidities_say) {
    const double depth = 0.15;
    const double cases[][3] = {
        {1, INFINITY, 1}, {INFINITY, 1, 0}, {1, 1, 0.5}, {1, 3, 0.75}, {9, 1, 0.1}};
    test_mesh *mesh = sheet_and_ball(1);
    key_frame(mesh, xyz(0, 0, RADIUS - depth));
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        const vector *x = dent(mesh, (bk_dent_object){.rigidity = cases[k][0]},
                               (bk_dent_object){.rigidity = cases[k][1]});
        const double share = cases[k][2];
        cr_expect_float_eq(-x[MIDDLE].z, share * depth, 0.03 * depth, "%g", x[MIDDLE].z);
        cr_expect_float_eq(-x[POLE].z, share * depth, 0.03 * depth, "%g", x[POLE].z);
        if (share == 0) cr_expect_arr_eq(x, mesh->end, SHEET * sizeof *x);
        if (share == 1)
            cr_expect_arr_eq(x + SHEET, mesh->end + SHEET,
                             (mesh->vertex_count - SHEET) * sizeof *x);
    }
}

Test(dent, spreads_farther_and_bends_less_on_coarser_levels) {
    test_mesh *mesh = sheet_and_ball(1);
    key_frame(mesh, xyz(0, 0, 0.15));
    double last_volume = INFINITY, last_bend = 0;
    vector *shapes[5];
    for (int level = 0; level < 5; level++) {
        bk_dent_object sheet = {0};
        sheet.deform[level] = 1;
        const vector *x = shapes[level] = dent(mesh, sheet, rigid);
        double volume = 0, bend = 0;
        for (int v = ROW; v < SHEET - ROW; v++) {
            volume -= x[v].z;
            bend = fmax(bend, fabs(x[v - ROW].z - 2 * x[v].z + x[v + ROW].z));
        }
        cr_expect(volume < last_volume && bend > last_bend && bend < 0.03, "%g", bend);
        last_volume = volume;
        last_bend = bend;
    }
    const vector *x = dent(mesh, (bk_dent_object){.deform = {[1] = 3, [4] = 7}}, rigid);
    for (int v = 0; v < SHEET; v++)
        cr_assert_float_eq(x[v].z, 0.3 * shapes[1][v].z + 0.7 * shapes[4][v].z, 1e-12);
}

Test(dent, translates_and_rotates_without_changing_shape) {
    test_mesh *mesh = sheet_and_ball(1);
    key_frame(mesh, xyz(0.625, 0, RADIUS - 0.1));
    const vector *x = dent(mesh, rigid, (bk_dent_object){.translate = {1}});
    for (size_t v = SHEET; v < mesh->vertex_count; v++)
        cr_assert_float_eq(x[v].z - mesh->end[v].z, 0.1 + GAP, 1e-4);

    x = dent(mesh, (bk_dent_object){.translate = {[4] = 1}}, rigid);
    cr_expect_float_eq(x[MIDDLE + 8].z, x[MIDDLE + 10].z, 1e-12);
    cr_expect(x[MIDDLE + 10].z < -0.1 && x[0].z == 0);

    x = dent(mesh, (bk_dent_object){.rotate = {1}}, rigid);
    cr_expect(x[0].z > 0.1 && x[CELLS].z < -0.1);
    cr_expect_float_eq(distance_between(x[0], x[SHEET - 1]), sqrt(8), 1e-3);
    cr_expect_float_eq(x[MIDDLE].z, 0, 0.02);

    const vector *mixed = dent(mesh, (bk_dent_object){.deform = {[4] = 1}, .rotate = {1}}, rigid);
    cr_expect_float_eq(mixed[0].z, x[0].z / 2, 0.2 * x[0].z);
}

Test(dent, keeps_a_deep_ball_on_the_side_where_it_rests) {
    for (int side = -1; side <= 1; side += 2) {
        test_mesh *mesh = sheet_and_ball(side);
        key_frame(mesh, xyz(0, 0, -side * 0.2));
        cr_expect_float_eq(dent(mesh, soft, rigid)[MIDDLE].z, -side * 0.5, 0.1);
        const bk_dent_object told = {.side = side < 0 ? BK_DENT_SIDE_FRONT : BK_DENT_SIDE_BACK};
        cr_expect_float_eq(dent(mesh, told, rigid)[MIDDLE].z, side * 0.1, 0.01);
    }
}

Test(dent, leaves_pins_and_reports_what_cannot_part) {
    test_mesh *mesh = sheet_and_ball(1);
    key_frame(mesh, xyz(0, -0.6, 0.15));
    mesh_prescribe(mesh, (vertex_range){0, ROW});
    vector *x = dent(mesh, (bk_dent_object){.deform = {0, 1, 1}}, rigid);
    cr_expect_arr_eq(x, mesh->end, ROW * sizeof *x);

    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    bk_dent_object objects[2] = {rigid, rigid};
    const bk_dent_options options = {sizeof options, objects, 2, 0};
    const bk_output out = bk_doubles_out(x, mesh->vertex_count, 0);
    bk_error error;
    cr_expect_eq(bk_dent(scene, mesh_view(mesh, mesh->end), &options, out, &error), BK_PINCHED);
    cr_expect_gt(bk_result_count(bk_scene_result(scene), BK_COUNT_PINCHED), 0);
    cr_expect_arr_eq(x, mesh->end, mesh->vertex_count * sizeof *x);
    objects[1].rotate[2] = -1;
    cr_expect_eq(bk_dent(scene, mesh_view(mesh, mesh->end), &options, out, &error), BK_ERROR_INPUT);
    expect_contains(error.message, "object 1 on level 2");
}

Test(dent, parts_floats_at_any_size_and_place) {
    for (int power = -20; power <= 20; power += 20) {
        test_mesh *mesh = sheet_and_ball(1);
        key_frame(mesh, xyz(0.1, 0.2, 0.1));
        mesh_transform(mesh, ldexp(1, power), xyz(0, 0, ldexp(1000, power)));
        mesh_round_to_float(mesh);
        float(*floats)[3] = test_allocate(mesh->vertex_count, sizeof *floats);
        cr_assert_eq(bk_dent(open_scene(open_backend(BK_BACKEND_CPU), mesh),
                             mesh_view(mesh, mesh->end), NULL,
                             bk_floats_out(floats, mesh->vertex_count, 0), NULL),
                     BK_OK);
        for (size_t v = 0; v < mesh->vertex_count; v++)
            mesh->end[v] = xyz(floats[v][0], floats[v][1], floats[v][2]);
        cr_expect_eq(count_intersections(mesh, mesh->end), 0);
    }
}

BACKEND_TEST(dent, gives_the_same_frames_in_any_order) {
    enum { FRAMES = 5 };
    static const int order[FRAMES] = {3, 0, 4, 2, 1};
    const bk_dent_object mixed = {.deform = {[3] = 2}, .translate = {[2] = 1}, .rotate = {[1] = 1}};
    test_mesh *mesh = sheet_and_ball(1);
    bk_scene *forward = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    bk_scene *shuffled = open_scene(context, mesh);
    test_mesh *frames[FRAMES];
    const vector *dented[FRAMES];
    for (int k = 0; k < FRAMES; k++) {
        frames[k] = mesh_copy(mesh);
        key_frame(frames[k], xyz(0.1 * k, 0, 0.35 - 0.08 * k));
        dented[k] = dent_in(forward, frames[k], mixed, soft);
    }
    cr_expect_arr_eq(dented[0], frames[0]->end, mesh->vertex_count * sizeof(vector));
    fesetround(FE_UPWARD);
    for (int k = 0; k < FRAMES; k++) {
        const vector *again = dent_in(shuffled, frames[order[k]], mixed, soft);
        cr_expect_arr_eq(again, dented[order[k]], mesh->vertex_count * sizeof(vector));
    }
    cr_expect_eq(fegetround(), FE_UPWARD);
}
