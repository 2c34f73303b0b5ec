#include "measure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bk_sim *open_scene_of(const char *format, ...) {
    char json[4096];
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(json, sizeof json, format, arguments);
    va_end(arguments);
    cr_assert_lt(length, (int)sizeof json);
    return open_sim(json);
}

double top_speed(const bk_sim *sim) {
    const bk_view velocities = bk_sim_velocities(sim);
    double most = 0;
    for (size_t v = 0; v < velocities.count; v++)
        if (!bk_sim_prescribed(sim)[v])
            most = fmax(most,
                        distance_between((const double *)velocities.data + 3 * v, (double[3]){0}));
    return most;
}

double lowest(const bk_sim *sim) {
    const bk_view positions = bk_sim_positions(sim);
    double least = INFINITY;
    for (size_t v = 0; v < positions.count; v++)
        if (!bk_sim_prescribed(sim)[v])
            least = fmin(least, ((const double *)positions.data)[3 * v + 1]);
    return least;
}

double mean_place(const bk_sim *sim, size_t object, int axis) {
    const bk_sim_object_info *info = bk_sim_object_at(sim, object);
    double sum = 0;
    for (size_t k = 0; k < info->vertex_count; k++) sum += place(sim, info->first_vertex + k)[axis];
    return sum / info->vertex_count;
}

static double strain_of(const bk_sim *sim, const bk_sim *rest, size_t a, size_t b) {
    const double *x = bk_sim_positions(sim).data, *x0 = bk_sim_positions(rest).data;
    const double length = distance_between(x0 + 3 * a, x0 + 3 * b);
    return length > 0 ? distance_between(x + 3 * a, x + 3 * b) / length - 1 : 0;
}

double most_strain(const bk_sim *sim, const bk_sim *rest) {
    const bk_triangles triangles = bk_sim_triangles(sim);
    size_t edge_count;
    const uint32_t *edges = bk_sim_edges(sim, &edge_count);
    double most = 0;
    for (size_t k = 0; k < 3 * triangles.count; k++)
        most = fmax(most, strain_of(sim, rest, triangles.indices[k],
                                    triangles.indices[k % 3 == 2 ? k - 2 : k + 1]));
    for (size_t e = 0; e < edge_count; e++)
        most = fmax(most, strain_of(sim, rest, edges[2 * e], edges[2 * e + 1]));
    return most;
}

/// Flat cloth is full of points that are coplanar but for rounding, which has no sign here.
static int side_of(const double *a, const double *b, const double *c, const double *d) {
    const double volume = orientation(a, b, c, d);
    return (volume > 1e-15) - (volume < -1e-15);
}

static bool pierces(const double *p, const double *q, const double *a, const double *b,
                    const double *c) {
    return side_of(a, b, c, p) * side_of(a, b, c, q) < 0 &&
           abs(side_of(p, q, a, b) + side_of(p, q, b, c) + side_of(p, q, c, a)) == 3;
}

size_t crossings_of(const bk_sim *sim) {
    const bk_triangles triangles = bk_sim_triangles(sim);
    const uint32_t *v = triangles.indices;
    const uint8_t *prescribed = bk_sim_prescribed(sim);
    const double *x = bk_sim_positions(sim).data;
    size_t count = 0;
    for (size_t k = 0; k < 3 * triangles.count; k++) {
        const uint32_t from = v[k], to = v[k % 3 == 2 ? k - 2 : k + 1];
        for (const uint32_t *face = v; face < v + 3 * triangles.count; face += 3)
            if (!prescribed[from] || !prescribed[to] || !prescribed[face[0]])
                count += pierces(x + 3 * from, x + 3 * to, x + 3 * face[0], x + 3 * face[1],
                                 x + 3 * face[2]);
    }
    return count;
}
