#include "scratch.h"

#include <math.h>
#include <stdio.h>

SCRATCH_SUITE(polygons);

#define SQUARE "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"
#define DART "v 0 0 0\nv 0.5 0.75 0\nv 1 1 0\nv 0 1 0\n"

// A comb, which no fan tiles. Twice its area is 22.
static const double comb[][2] = {{0, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1},
                                 {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}};

static void write_comb(size_t axis, size_t first, bool reversed) {
    FILE *file = fopen("comb.obj", "w");
    cr_assert(file);
    for (size_t i = 0; i < LENGTH(comb); i++) {
        double p[3] = {7, 7, 7};
        p[(axis + 1) % 3] = comb[i][0];
        p[(axis + 2) % 3] = comb[i][1];
        fprintf(file, "v %g %g %g\n", p[0], p[1], p[2]);
    }
    fprintf(file, "f");
    for (size_t i = 0; i < LENGTH(comb); i++)
        fprintf(file, " %zu", 1 + (reversed ? first + LENGTH(comb) - i : first + i) % LENGTH(comb));
    fclose(file);
}

Test(polygons, a_concave_one_is_tiled_however_it_is_written) {
    for (size_t variant = 0; variant < 6 * LENGTH(comb); variant++) {
        const bool reversed = variant % 2;
        write_comb(variant / 2 % 3, variant / 6, reversed);
        const bk_triangles triangles = bk_mesh_triangles(good_mesh("comb.obj"));
        cr_assert_eq(triangles.count, LENGTH(comb) - 2);
        double total = 0;
        for (const uint32_t *v = triangles.indices; v < triangles.indices + 3 * triangles.count;
             v += 3) {
            const double *a = comb[v[0]], *b = comb[v[1]], *c = comb[v[2]];
            const double area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
            cr_expect_geq(reversed ? -area : area, 0, "variant %zu folds", variant);
            total += reversed ? -area : area;
        }
        cr_expect_eq(total, 22);
    }
}

// As where a neighbouring face was divided. In a fan, that corner would touch the next triangle.
Test(polygons, a_corner_within_a_side_makes_no_triangle_without_area) {
    write_text("five.obj", SQUARE "v 0.5 0 0\nf 1 5 2 3 4\nf 2 3 4 1 5\nf 5 2 3 4 1\n");
    const bk_mesh *mesh = good_mesh("five.obj");
    const double *p = bk_mesh_positions(mesh).data;
    cr_assert_eq(bk_mesh_triangles(mesh).count, 9);
    for (size_t i = 0; i < 9; i++) {
        const uint32_t *v = bk_mesh_triangles(mesh).indices + 3 * i;
        const double *a = p + 3 * v[0], *b = p + 3 * v[1], *c = p + 3 * v[2];
        cr_expect_gt((b[0] - a[0]) * (c[1] - a[1]), (b[1] - a[1]) * (c[0] - a[0]), "%zu", i);
    }
    write_text("line.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 3 0 0\nf 1 2 3 4\n");
    const uint32_t fan[] = {0, 1, 2, 0, 2, 3};
    cr_expect_arr_eq(bk_mesh_triangles(good_mesh("line.obj")).indices, fan, sizeof fan);
}

static void write_ring(int corners, double teeth) {
    FILE *file = fopen("ring.obj", "w");
    cr_assert(file);
    for (int i = 0; i < corners; i++) {
        const double radius = 1 + teeth * (i % 2), angle = 2 * M_PI * i / corners;
        fprintf(file, "v %.17g %.17g 0\n", radius * cos(angle), radius * sin(angle));
    }
    fprintf(file, "f");
    for (int i = 1; i <= corners; i++) fprintf(file, " %d", i);
    fclose(file);
}

Test(polygons, only_concave_ones_have_a_limit) {
    write_ring(10002, 0);
    cr_expect_eq(bk_mesh_triangles(good_mesh("ring.obj")).count, 10000);
    write_ring(10002, 1);
    expect_bad_mesh("ring.obj", "has 10002 corners, and the limit is 10000");
}

Test(polygons, one_that_crosses_itself_still_ends) {
    write_text("knot.obj", SQUARE "v 3 -1 0\nf 1 3 2 4 5 1 3\n");
    cr_expect_eq(bk_mesh_triangles(good_mesh("knot.obj")).count, 5);
}

Test(polygons, later_frames_are_split_like_the_first) {
    write_text("square.obj", SQUARE "f 1 2 3 4\n");
    write_text("dart.obj", DART "f 1 2 3 4\n");
    const bk_mesh *square = good_mesh("square.obj"), *dart = good_mesh("dart.obj");
    const size_t size = 6 * sizeof(uint32_t);
    cr_assert_arr_neq(bk_mesh_triangles(square).indices, bk_mesh_triangles(dart).indices, size);
    cr_assert_eq(
        bk_mesh_write("cut.ply", bk_mesh_positions(dart), bk_mesh_triangles(dart), NULL, 0, NULL),
        BK_OK);

    const struct {
        const bk_mesh *first;
        const char *later;
    } cases[] = {{square, "dart.obj"},
                 {dart, "square.obj"},
                 {dart, "cut.ply"},
                 {good_mesh("cut.ply"), "square.obj"}};
    for (size_t i = 0; i < LENGTH(cases); i++) {
        bk_mesh *frame = NULL;
        cr_assert_eq(bk_mesh_read_frame(cases[i].later, cases[i].first, &frame, NULL), BK_OK);
        cr_expect_arr_eq(bk_mesh_triangles(frame).indices,
                         bk_mesh_triangles(cases[i].first).indices, size);
        bk_mesh_destroy(frame);
    }
}

Test(polygons, frames_that_differ_are_refused) {
    write_text("first.obj", SQUARE "v 2 2 2\nf 1 2 3 4\nl 1 5\n");
    static const char *const cases[][2] = {
        {SQUARE "f 1 2 3 4\nl 1 4\n", "later.obj: the frames differ: 4 vertices here, 5 in"},
        {SQUARE "v 2 2 2\nf 1 2 3\nl 1 5\n", "1 triangles here, 2 in"},
        {SQUARE "v 2 2 2\nf 1 2 3 5\nl 1 5\n", "triangle 1 has vertex 4 here and vertex 3 in"},
        {SQUARE "v 2 2 2\nf 1 2 3 4\nl 2 5\n", "loose edge 0 has vertex 1 here and vertex 0 in"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++) {
        write_text("later.obj", cases[i][0]);
        bk_mesh *frame = NULL;
        bk_error error = {0};
        expect_refusal(bk_mesh_read_frame("later.obj", good_mesh("first.obj"), &frame, &error),
                       &error, cases[i][1]);
    }
}
