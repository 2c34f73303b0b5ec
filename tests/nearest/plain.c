#include "plain.h"

static bool is_in(const test_mesh *mesh, uint32_t vertex, uint32_t object) {
    return object == ANY_OBJECT || mesh->options.objects[vertex] == object;
}

static double segment_distance(vector point, vector from, vector to) {
    const vector along = vector_subtract(to, from), offset = vector_subtract(point, from);
    const double square = vector_dot(along, along);
    const double share = square > 0 ? fmin(fmax(vector_dot(offset, along) / square, 0), 1) : 0;
    return vector_length(vector_step(offset, -share, along));
}

static double face_distance(const test_mesh *mesh, size_t face, vector point) {
    const uint32_t *v = mesh->triangles + 3 * face;
    const vector *x = mesh->start;
    const vector normal =
        vector_cross(vector_subtract(x[v[1]], x[v[0]]), vector_subtract(x[v[2]], x[v[0]]));
    double least = INFINITY;
    bool is_above = true;
    for (int c = 0; c < 3; c++) {
        const vector from = x[v[c]], to = x[v[(c + 1) % 3]];
        least = fmin(least, segment_distance(point, from, to));
        is_above &=
            vector_dot(vector_cross(vector_subtract(to, from), vector_subtract(point, from)),
                       normal) > 0;
    }
    if (!is_above) return least;
    return fabs(vector_dot(vector_subtract(point, x[v[0]]), normal)) / vector_length(normal);
}

double plain_distance(const test_mesh *mesh, uint32_t object, vector point) {
    const vector *x = mesh->start;
    double least = INFINITY;
    for (size_t f = 0; f < mesh->triangle_count; f++)
        if (is_in(mesh, mesh->triangles[3 * f], object))
            least = fmin(least, face_distance(mesh, f, point));
    for (const uint32_t *e = mesh->edges; e < mesh->edges + 2 * mesh->edge_count; e += 2)
        if (is_in(mesh, e[0], object))
            least = fmin(least, segment_distance(point, x[e[0]], x[e[1]]));
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        if (is_in(mesh, v, object)) least = fmin(least, segment_distance(point, x[v], x[v]));
    return least;
}

double plain_face_hit(const test_mesh *mesh, size_t face, vector origin, vector direction) {
    vector x[3];
    for (int c = 0; c < 3; c++)
        x[c] = vector_subtract(mesh->start[mesh->triangles[3 * face + c]], origin);
    int above = 0, below = 0;
    double sum = 0;
    for (int c = 0; c < 3; c++) {
        const double volume = vector_dot(vector_cross(x[c], x[(c + 1) % 3]), direction);
        above += volume > 0;
        below += volume < 0;
        sum += volume;
    }
    const vector normal = vector_cross(vector_subtract(x[1], x[0]), vector_subtract(x[2], x[0]));
    if ((above > 0) == (below > 0) || vector_dot(normal, normal) == 0) return INFINITY;
    const double along = vector_dot(normal, x[0]) / sum;
    return along >= 0 ? along : INFINITY;
}

/// Three sides for each face, and then the rods.
static const uint32_t *side_of(const test_mesh *mesh, size_t side, uint32_t *ends) {
    if (side >= 3 * mesh->triangle_count)
        return mesh->edges + 2 * (side - 3 * mesh->triangle_count);
    ends[0] = mesh->triangles[side];
    ends[1] = mesh->triangles[side - side % 3 + (side + 1) % 3];
    return ends;
}

/// Infinity unless the lines are closest within both segments.
static double crossing_distance(vector p, vector u, vector q, vector v) {
    const vector normal = vector_cross(u, v), offset = vector_subtract(q, p);
    const double square = vector_dot(normal, normal);
    const double s = vector_dot(vector_cross(offset, v), normal),
                 r = vector_dot(vector_cross(offset, u), normal);
    if (s <= 0 || s >= square || r <= 0 || r >= square) return INFINITY;
    return fabs(vector_dot(offset, normal)) / sqrt(square);
}

static double one_sided_distance(const test_mesh *mesh, uint32_t from, uint32_t to) {
    const vector *x = mesh->start;
    const size_t sides = 3 * mesh->triangle_count + mesh->edge_count;
    double least = INFINITY;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        if (is_in(mesh, v, from)) least = fmin(least, plain_distance(mesh, to, x[v]));
    for (size_t side = 0; side < sides; side++) {
        uint32_t room[2][2];
        const uint32_t *a = side_of(mesh, side, room[0]);
        if (!is_in(mesh, a[0], from)) continue;
        const vector along = vector_subtract(x[a[1]], x[a[0]]);
        for (size_t f = 0; f < mesh->triangle_count; f++)
            if (is_in(mesh, mesh->triangles[3 * f], to) &&
                plain_face_hit(mesh, f, x[a[0]], along) <= 1)
                return 0;
        for (size_t other = 0; other < sides; other++) {
            const uint32_t *b = side_of(mesh, other, room[1]);
            if (is_in(mesh, b[0], to))
                least = fmin(least, crossing_distance(x[a[0]], along, x[b[0]],
                                                      vector_subtract(x[b[1]], x[b[0]])));
        }
    }
    return least;
}

double plain_object_distance(const test_mesh *mesh, uint32_t first, uint32_t second) {
    return fmin(one_sided_distance(mesh, first, second), one_sided_distance(mesh, second, first));
}
