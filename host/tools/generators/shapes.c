#include "shapes.h"

#include <math.h>
#include <stdlib.h>

static bool reserve(bk_step *step, size_t more_vertices, size_t more_triangles) {
    const size_t position_bytes = (step->vertex_count + more_vertices) * 3 * sizeof(double);
    const size_t index_bytes = (step->triangle_count + more_triangles) * 3 * sizeof(uint32_t);
    double *start = realloc(step->start, position_bytes);
    if (start) step->start = start;
    double *end = realloc(step->end, position_bytes);
    if (end) step->end = end;
    uint32_t *triangles = realloc(step->triangles, index_bytes);
    if (triangles) step->triangles = triangles;
    return start && end && triangles;
}

static void store_point(double *to, bk_point point) {
    to[0] = point.x;
    to[1] = point.y;
    to[2] = point.z;
}

static void add_vertex(bk_step *step, bk_motion motion) {
    const size_t offset = 3 * step->vertex_count++;
    store_point(step->start + offset, motion.start);
    store_point(step->end + offset, motion.end);
}

static void add_triangle(bk_step *step, size_t a, size_t b, size_t c) {
    uint32_t *corners = step->triangles + 3 * step->triangle_count++;
    corners[0] = (uint32_t)a;
    corners[1] = (uint32_t)b;
    corners[2] = (uint32_t)c;
}

bool bk_add_sheet(bk_step *step, uint32_t sheet, size_t cells, size_t columns, bk_placement *place,
                  const void *scene) {
    const size_t rows = cells / columns, spare = cells % columns, stride = columns + 1;
    const size_t first = step->vertex_count;
    const size_t vertices = (rows + 1) * stride + (spare ? spare + 1 : 0);
    if (!reserve(step, vertices, 2 * cells)) return false;

    const double jitter = 0.15;
    for (size_t i = 0; i < vertices; i++) {
        const size_t row = i / stride, column = i % stride;
        const double u = (double)column - (double)columns / 2, v = (double)row - (double)rows / 2;
        add_vertex(step, place(scene, sheet, u + jitter * bk_random(3, sheet, (int64_t)i),
                               v + jitter * bk_random(4, sheet, (int64_t)i)));
    }
    for (size_t i = 0; i < cells; i++) {
        const size_t a = first + i / columns * stride + i % columns;
        const size_t b = a + stride, c = b + 1, d = a + 1;
        const bool flip = bk_random(5, sheet, (int64_t)i) < 0;
        add_triangle(step, a, b, flip ? d : c);
        add_triangle(step, flip ? b : a, c, d);
    }
    return true;
}

bool bk_add_sheets(bk_step *step, uint32_t sheets, size_t cells, bk_placement *place,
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
static void join_rings(bk_step *step, size_t ring, size_t inner, size_t outer, bool southern) {
    const size_t inner_size = ring_size(ring), outer_size = 4 * (ring + 1);
    for (size_t i = 0; i < outer_size; i++) {
        const size_t quadrant = i / (ring + 1);
        const size_t a = inner + (i - quadrant) % inner_size;
        const size_t b = outer + i, c = outer + (i + 1) % outer_size;
        const size_t d = inner + (i - quadrant + 1) % inner_size;
        add_triangle(step, a, southern ? c : b, southern ? b : c);
        if (i % (ring + 1) < ring) add_triangle(step, a, southern ? d : c, southern ? c : d);
    }
}

static bk_point translate(bk_point point, bk_point by) {
    return (bk_point){point.x + by.x, point.y + by.y, point.z + by.z};
}

bool bk_add_ball(bk_step *step, size_t rings, double radius, bk_motion centre) {
    step->body_vertex_count = 4 * rings * rings + 2;
    if (!reserve(step, step->body_vertex_count, 8 * rings * rings)) return false;

    size_t previous = 0;
    for (size_t level = 0; level <= 2 * rings; level++) {
        const bool southern = level > rings;
        const size_t ring = southern ? 2 * rings - level : level, first = step->vertex_count;
        const double polar = (double)level / (double)(4 * rings);
        const bk_point meridian = {radius * bk_sine(polar), radius * bk_cosine(polar), 0};
        for (size_t i = 0; i < ring_size(ring); i++) {
            const bk_point point = bk_yaw(meridian, 0.03 + (double)i / (double)ring_size(ring));
            add_vertex(step,
                       (bk_motion){translate(point, centre.start), translate(point, centre.end)});
        }
        if (southern) join_rings(step, ring, first, previous, true);
        else if (level > 0) join_rings(step, ring - 1, previous, first, false);
        previous = first;
    }
    return true;
}
