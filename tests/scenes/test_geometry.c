/// What the generated steps look like, at sizes from the least to tens of thousands.
#include "crossings.h"
#include "generate.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static void for_each_step(void (*check)(const char *name, bk_generated_step *step)) {
    for (size_t scene = 0; bk_step_name(scene); scene++)
        for (size_t triangles = BK_STEP_MIN_TRIANGLES; triangles < 30000;
             triangles += triangles / 3) {
            bk_generated_step step = generate(bk_step_name(scene), triangles);
            check(bk_step_name(scene), &step);
            bk_step_free(&step);
        }
}

static bool is_at_rest(const bk_generated_step *step) {
    return step->thickness > 0;
}

/// The vertex after a corner in its triangle.
static uint32_t next_vertex(const bk_generated_step *step, size_t corner) {
    return step->triangles[corner - corner % 3 + (corner + 1) % 3];
}

static void check_clean_start(const char *name, bk_generated_step *step) {
    cr_expect_eq(count_crossings(step, step->start), 0, "%s %zu", name, step->triangle_count);
    for (size_t i = 0; i < 3 * step->vertex_count; i++) {
        const volatile float rounded = (float)step->start[i]; // So that no optimiser skips it.
        step->start[i] = rounded;
    }
    cr_expect_eq(count_crossings(step, step->start), 0, "%s %zu", name, step->triangle_count);
}

Test(geometry, the_start_is_clean_in_double_and_float) {
    for_each_step(check_clean_start);
}

static void check_tangled_end(const char *name, bk_generated_step *step) {
    if (is_at_rest(step)) return;
    const double share = (double)count_crossings(step, step->end) / (double)step->triangle_count;
    cr_expect(share > 0.05 && share < 1, "%s %zu: %g", name, step->triangle_count, share);
}

Test(geometry, the_end_is_about_as_tangled_at_every_size) {
    for_each_step(check_tangled_end);
}

static void check_lengths(const char *name, bk_generated_step *step) {
    const size_t corners = 3 * step->triangle_count;
    double edge = 0, shortest = INFINITY, motion = 0;
    for (size_t i = 0; i < corners; i++) {
        const size_t a = step->triangles[i], b = next_vertex(step, i);
        const double length = distance_between(step->start + 3 * a, step->start + 3 * b);
        edge += length / (double)corners;
        shortest = fmin(shortest, length);
        motion += distance_between(step->start + 3 * a, step->end + 3 * a) / (double)corners;
    }
    cr_expect_gt(shortest, 0.25 * edge, "%s %zu", name, step->triangle_count);
    if (is_at_rest(step)) return;
    cr_expect(motion > 0.5 * edge && motion < 3 * edge, "%s %zu: %g edges", name,
              step->triangle_count, motion / edge);
}

Test(geometry, edges_are_even_and_vertices_move_about_an_edge) {
    for_each_step(check_lengths);
}

static int ascending(const void *left, const void *right) {
    const uint64_t *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

static void check_topology(const char *name, bk_generated_step *step) {
    const size_t corners = 3 * step->triangle_count;
    uint64_t *edges = malloc(corners * sizeof *edges);
    cr_assert_not_null(edges);
    for (size_t i = 0; i < corners; i++)
        edges[i] = (uint64_t)step->triangles[i] << 32 | next_vertex(step, i);
    qsort(edges, corners, sizeof *edges, ascending);

    const size_t first_of_body = step->vertex_count - step->body_vertex_count;
    size_t repeated = 0, used = 0, open_in_body = 0;
    for (size_t i = 0; i < corners; i++) {
        const uint64_t from = edges[i] >> 32, reverse = edges[i] << 32 | from;
        repeated += i > 0 && edges[i] == edges[i - 1];
        used += i == 0 || from != edges[i - 1] >> 32;
        open_in_body +=
            from >= first_of_body && !bsearch(&reverse, edges, corners, sizeof *edges, ascending);
    }
    cr_expect_eq(edges[corners - 1] >> 32, step->vertex_count - 1, "%s", name);
    cr_expect_eq(used, step->vertex_count, "%s has loose points", name);
    cr_expect_eq(repeated, 0, "%s is not an oriented manifold", name);
    if (!is_at_rest(step)) cr_expect_eq(open_in_body, 0, "%s has a hole in its body", name);
    free(edges);
}

Test(geometry, meshes_are_oriented_manifolds_and_the_ball_is_closed) {
    for_each_step(check_topology);
}

Test(geometry, the_ball_is_rigid_and_faces_outward) {
    bk_generated_step step = generate("layers", 5000);
    cr_assert_gt(step.body_vertex_count, 4);
    const size_t first = step.vertex_count - step.body_vertex_count;
    const double *pole = step.start + 3 * first;
    double stretch = 0, volume = 0;
    for (size_t i = 0; i < 3 * step.triangle_count; i++) {
        const size_t a = step.triangles[i], b = next_vertex(&step, i);
        if (a < first) continue;
        stretch = fmax(stretch, fabs(distance_between(step.start + 3 * a, step.start + 3 * b) -
                                     distance_between(step.end + 3 * a, step.end + 3 * b)));
        if (i % 3 == 0)
            volume += orientation(pole, step.start + 3 * a, step.start + 3 * b,
                                  step.start + 3 * step.triangles[i + 2]);
    }
    cr_expect_lt(stretch, 1e-15);
    cr_expect_gt(volume, 0);
    bk_step_free(&step);
}

Test(geometry, the_stack_lies_a_thickness_apart_and_falls_onto_a_still_floor) {
    bk_generated_step step = generate("stack", 5000);
    cr_assert(step.thickness > 0 && step.body_vertex_count > 0);
    double level = 1;
    for (size_t v = 0; v < step.vertex_count - step.body_vertex_count; v++) {
        const double height = step.start[3 * v + 1] / step.thickness;
        if (height > level + 0.5) level++;
        cr_assert_float_eq(height, level, 1e-12);
        cr_assert_float_eq(step.end[3 * v + 1] / step.thickness, level - 0.5, 1e-12);
    }
    cr_expect_eq(level, 8);
    for (size_t v = step.vertex_count - step.body_vertex_count; v < step.vertex_count; v++)
        cr_assert(step.start[3 * v + 1] == 0 &&
                  distance_between(step.start + 3 * v, step.end + 3 * v) == 0);
    bk_step_free(&step);
}
