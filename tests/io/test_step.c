#include "scratch.h"

#include "host/io/step.h"

SCRATCH_SUITE(step);

static const uint32_t triangle[] = {0, 1, 2};

static void write_float_triangle(const char *path, float z) {
    const float points[] = {0, 0, z, 1, 0, z, 0, 1, z};
    cr_assert_eq(
        bk_mesh_write(path, bk_floats(points, 3, 0), bk_indices(triangle, 1), NULL, 0, NULL),
        BK_OK);
}

static double z_of(bk_view view, size_t vertex) {
    double point[3];
    bk_view_point(view, vertex, point);
    return point[2];
}

Test(step, obstacles_follow_the_mesh_and_are_prescribed) {
    write_float_triangle("a.ply", 1);
    write_float_triangle("b.ply", 2);
    write_text("rod.obj", "v 0 0 0.1\nv 1 0 0.1\nl 1 2\n");
    write_text("pins", "1\n");
    const bk_frame_files obstacles[] = {{(const char *[]){"rod.obj"}, 1, NULL},
                                        {(const char *[]){"b.ply", "a.ply"}, 2, NULL}};
    const bk_step_files files = {.mesh = {(const char *[]){"a.ply", "b.ply"}, 2, NULL},
                                 .obstacles = obstacles,
                                 .obstacle_count = 2,
                                 .pins = "pins"};
    bk_step_reader *reader = NULL;
    cr_assert_eq(bk_step_reader_open(&files, &reader, NULL), BK_OK);
    const bk_step_input step = bk_step_reader_input(reader);

    cr_assert(step.start.count == 8 && step.end.count == 8);
    cr_expect(step.start.scalar == BK_DOUBLE && step.end.scalar == BK_DOUBLE);
    const double start[] = {1, 1, 1, 0.1, 0.1, 2, 2, 2}, end[] = {2, 2, 2, 0.1, 0.1, 1, 1, 1};
    for (size_t v = 0; v < 8; v++)
        cr_expect(z_of(step.start, v) == start[v] && z_of(step.end, v) == end[v]);

    const uint32_t triangles[] = {0, 1, 2, 5, 6, 7}, edges[] = {3, 4};
    const uint32_t prescribed[] = {3, 4, 5, 6, 7, 1}, objects[] = {0, 0, 0, 1, 1, 2, 2, 2};
    cr_assert(step.triangles.count == 2 && step.options.edge_count == 1);
    cr_assert(step.options.prescribed_count == 6 && step.options.object_count == 3);
    cr_expect_arr_eq(step.triangles.indices, triangles, sizeof triangles);
    cr_expect_arr_eq(step.options.edges, edges, sizeof edges);
    cr_expect_arr_eq(step.options.prescribed, prescribed, sizeof prescribed);
    cr_expect_arr_eq(step.options.objects, objects, sizeof objects);
    bk_step_reader_close(reader);
}

Test(step, floats_stay_floats_until_a_frame_has_doubles) {
    write_float_triangle("a.ply", 1);
    write_float_triangle("b.ply", 2);
    write_text("c.obj", "v 0 0 0.1\nv 1 0 0.1\nv 0 1 0.1\nf 1 2 3\n");
    const bk_step_files files = {.mesh = {(const char *[]){"a.ply", "b.ply", "c.obj"}, 3, NULL}};
    bk_step_reader *reader = NULL;
    cr_assert_eq(bk_step_reader_open(&files, &reader, NULL), BK_OK);
    bk_step_input step = bk_step_reader_input(reader);
    cr_expect(step.start.scalar == BK_FLOAT && step.end.scalar == BK_FLOAT);
    cr_assert_eq(bk_step_reader_advance(reader, NULL), BK_OK);
    step = bk_step_reader_input(reader);
    cr_expect(step.start.scalar == BK_DOUBLE && step.end.scalar == BK_DOUBLE);
    cr_expect(z_of(step.start, 2) == 2 && z_of(step.end, 2) == 0.1);
    bk_step_reader_close(reader);
}

Test(step, only_a_pinned_vertex_may_have_no_mass) {
    write_float_triangle("a.ply", 1);
    write_text("masses", "1 0 2");
    write_text("pins", "1");
    bk_step_files files = {.mesh = {(const char *[]){"a.ply", "a.ply"}, 2, NULL},
                           .masses = "masses"};
    bk_step_reader *reader = NULL;
    bk_error error = {0};
    expect_refusal(bk_step_reader_open(&files, &reader, &error), &error,
                   "masses: vertex 1 has mass 0 but is not pinned");
    files.pins = "pins";
    cr_assert_eq(bk_step_reader_open(&files, &reader, NULL), BK_OK);
    cr_expect_eq(bk_step_reader_input(reader).options.masses[2], 2);
    bk_step_reader_close(reader);
}

Test(step, a_coordinate_out_of_range_is_named_with_its_frame) {
    write_text("a.obj", "v 0 0 0\nv 1 0 0\n");
    write_text("b.obj", "v 0 0 0\nv 1 -1e200 0\n");
    const bk_step_files files = {.mesh = {(const char *[]){"a.obj", "b.obj"}, 2, NULL}};
    bk_step_reader *reader = NULL;
    bk_error error = {0};
    expect_refusal(bk_step_reader_open(&files, &reader, &error), &error, "b.obj: y of vertex 1");
}
