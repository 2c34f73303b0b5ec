#include "shapes.h"

#include <math.h>
#include <stdlib.h>

bool bk_reserve_mesh(bk_generated_step *step, size_t vertices, size_t triangles) {
    const size_t position_bytes = (step->vertex_count + vertices) * sizeof(bk_vec);
    double *start = realloc(step->start, position_bytes);
    if (start) step->start = start;
    double *end = realloc(step->end, position_bytes);
    if (end) step->end = end;
    uint32_t *corners =
        realloc(step->triangles, (step->triangle_count + triangles) * sizeof(uint32_t[3]));
    if (corners) step->triangles = corners;
    return start && end && corners;
}

uint32_t bk_add_vertex(bk_generated_step *step, bk_vertex_path path) {
    memcpy(step->start + 3 * step->vertex_count, &path.start, sizeof path.start);
    memcpy(step->end + 3 * step->vertex_count, &path.end, sizeof path.end);
    return (uint32_t)step->vertex_count++;
}

void bk_add_triangle(bk_generated_step *step, size_t a, size_t b, size_t c) {
    const uint32_t corners[3] = {(uint32_t)a, (uint32_t)b, (uint32_t)c};
    memcpy(step->triangles + 3 * step->triangle_count++, corners, sizeof corners);
}

bool bk_add_sheet(bk_generated_step *step, uint32_t sheet, size_t cells, size_t columns,
                  bk_placement *place, const void *scene) {
    const size_t rows = cells / columns, spare = cells % columns, stride = columns + 1;
    const size_t first = step->vertex_count;
    const size_t vertices = (rows + 1) * stride + (spare ? spare + 1 : 0);
    if (!bk_reserve_mesh(step, vertices, 2 * cells)) return false;

    const double jitter = 0.15;
    for (size_t i = 0; i < vertices; i++) {
        const size_t row = i / stride, column = i % stride;
        const double u = (double)column - (double)columns / 2, v = (double)row - (double)rows / 2;
        bk_add_vertex(step, place(scene, sheet, u + jitter * bk_random(3, sheet, (int64_t)i),
                                  v + jitter * bk_random(4, sheet, (int64_t)i)));
    }
    for (size_t i = 0; i < cells; i++) {
        const size_t a = first + i / columns * stride + i % columns;
        const size_t b = a + stride, c = b + 1, d = a + 1;
        const bool flip = bk_random(5, sheet, (int64_t)i) < 0;
        bk_add_triangle(step, a, b, flip ? d : c);
        bk_add_triangle(step, flip ? b : a, c, d);
    }
    return true;
}

bool bk_add_sheets(bk_generated_step *step, uint32_t sheets, size_t cells, bk_placement *place,
                   const void *scene) {
    for (uint32_t sheet = 0; sheet < sheets; sheet++) {
        const size_t share = (cells + sheet) / sheets;
        if (!bk_add_sheet(step, sheet, share, (size_t)sqrt((double)share), place, scene))
            return false;
    }
    return true;
}

// The ball is a subdivided octahedron, which has no crowded poles: ring k, counted from the
// nearer pole, holds 4 k vertices.

static size_t ring_size(size_t ring) {
    return ring ? 4 * ring : 1;
}

/// Joins a ring to the next one towards the equator, given their first vertices.
static void join_rings(bk_generated_step *step, size_t ring, size_t inner, size_t outer,
                       bool southern) {
    const size_t inner_size = ring_size(ring), outer_size = 4 * (ring + 1);
    for (size_t i = 0; i < outer_size; i++) {
        const size_t quadrant = i / (ring + 1);
        const size_t a = inner + (i - quadrant) % inner_size;
        const size_t b = outer + i, c = outer + (i + 1) % outer_size;
        const size_t d = inner + (i - quadrant + 1) % inner_size;
        bk_add_triangle(step, a, southern ? c : b, southern ? b : c);
        if (i % (ring + 1) < ring) bk_add_triangle(step, a, southern ? d : c, southern ? c : d);
    }
}

bool bk_add_ball(bk_generated_step *step, size_t rings, double radius, bk_vertex_path centre) {
    step->body_vertex_count = 4 * rings * rings + 2;
    if (!bk_reserve_mesh(step, step->body_vertex_count, 8 * rings * rings)) return false;

    size_t previous = 0;
    for (size_t level = 0; level <= 2 * rings; level++) {
        const bool southern = level > rings;
        const size_t ring = southern ? 2 * rings - level : level, first = step->vertex_count;
        const bk_turn polar = bk_turn_of(90 * (double)level / (double)rings);
        const bk_vec meridian = {radius * polar.sine, radius * polar.cosine, 0};
        for (size_t i = 0; i < ring_size(ring); i++) {
            const bk_vec point = bk_yaw(meridian, 0.03 + (double)i / (double)ring_size(ring));
            bk_add_vertex(step, (bk_vertex_path){bk_vec_add(point, centre.start),
                                                 bk_vec_add(point, centre.end)});
        }
        if (southern) join_rings(step, ring, first, previous, true);
        else if (level > 0) join_rings(step, ring - 1, previous, first, false);
        previous = first;
    }
    return true;
}
