#include "mesh.h"

#include <assert.h>
#include <criterion/criterion.h>
#include <float.h>

static_assert(sizeof(vector) == sizeof(double[3]), "arrays of vectors serve as packed views");

test_mesh *mesh_create(size_t capacity) {
    const test_mesh mesh = {.capacity = capacity,
                            .start = test_allocate(capacity, sizeof(vector)),
                            .end = test_allocate(capacity, sizeof(vector)),
                            .triangles = test_allocate(3 * capacity, sizeof(uint32_t[3])),
                            .edges = test_allocate(3 * capacity, sizeof(uint32_t[2])),
                            .is_prescribed = test_allocate(capacity, sizeof(bool)),
                            .scalar = BK_DOUBLE};
    return test_copy(&mesh, 1, sizeof mesh);
}

test_mesh *mesh_copy(const test_mesh *mesh) {
    test_mesh *copy = test_copy(mesh, 1, sizeof *mesh);
    copy->start = test_copy(mesh->start, mesh->capacity, sizeof(vector));
    copy->end = test_copy(mesh->end, mesh->capacity, sizeof(vector));
    copy->triangles = test_copy(mesh->triangles, 3 * mesh->capacity, sizeof(uint32_t[3]));
    copy->edges = test_copy(mesh->edges, 3 * mesh->capacity, sizeof(uint32_t[2]));
    copy->is_prescribed = test_copy(mesh->is_prescribed, mesh->capacity, sizeof(bool));
    return copy;
}

test_mesh *mesh_ending_at(const test_mesh *mesh, const vector *end) {
    test_mesh *copy = mesh_copy(mesh);
    for (size_t v = 0; v < mesh->vertex_count; v++) copy->end[v] = end[v];
    return copy;
}

uint32_t mesh_add_vertex(test_mesh *mesh, vector start, vector motion) {
    if (mesh->vertex_count == mesh->capacity) cr_assert_fail("no room for a vertex");
    mesh->start[mesh->vertex_count] = start;
    mesh->end[mesh->vertex_count] = vector_add(start, motion);
    return (uint32_t)mesh->vertex_count++;
}

void mesh_add_face(test_mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    if (mesh->triangle_count == 3 * mesh->capacity) cr_assert_fail("no room for a triangle");
    uint32_t *corners = mesh->triangles + 3 * mesh->triangle_count++;
    corners[0] = a;
    corners[1] = b;
    corners[2] = c;
}

void mesh_add_edge(test_mesh *mesh, uint32_t a, uint32_t b) {
    if (mesh->edge_count == 3 * mesh->capacity) cr_assert_fail("no room for an edge");
    uint32_t *ends = mesh->edges + 2 * mesh->edge_count++;
    ends[0] = a;
    ends[1] = b;
}

vertex_range mesh_add_triangle(test_mesh *mesh, vector a, vector b, vector c, vector motion) {
    const uint32_t first = mesh_add_vertex(mesh, a, motion);
    mesh_add_vertex(mesh, b, motion);
    mesh_add_vertex(mesh, c, motion);
    mesh_add_face(mesh, first, first + 1, first + 2);
    return (vertex_range){first, first + 3};
}

vertex_range mesh_add_rod(test_mesh *mesh, uint32_t segments, vector from, vector to,
                          vector motion) {
    const uint32_t first = mesh_add_vertex(mesh, from, motion);
    for (uint32_t k = 1; k <= segments; k++) {
        mesh_add_vertex(mesh, vector_step(from, (double)k / segments, vector_subtract(to, from)),
                        motion);
        mesh_add_edge(mesh, first + k - 1, first + k);
    }
    return (vertex_range){first, first + segments + 1};
}

vertex_range mesh_add_sheet(test_mesh *mesh, uint32_t columns, uint32_t rows, vector corner,
                            vector u, vector v, vector motion) {
    const uint32_t first = (uint32_t)mesh->vertex_count;
    for (uint32_t row = 0; row <= rows; row++)
        for (uint32_t column = 0; column <= columns; column++) {
            const vector place = vector_step(corner, (double)column / columns, u);
            const uint32_t last =
                mesh_add_vertex(mesh, vector_step(place, (double)row / rows, v), motion);
            if (row == 0 || column == 0) continue;
            mesh_add_face(mesh, last - columns - 2, last - columns - 1, last);
            mesh_add_face(mesh, last - columns - 2, last, last - 1);
        }
    return (vertex_range){first, (uint32_t)mesh->vertex_count};
}

vertex_range mesh_add_square(test_mesh *mesh, uint32_t cells, vector corner, double width,
                             vector motion) {
    return mesh_add_sheet(mesh, cells, cells, corner, xyz(width, 0, 0), xyz(0, width, 0), motion);
}

void mesh_prescribe(test_mesh *mesh, vertex_range range) {
    for (uint32_t v = range.first; v < range.end; v++) mesh->is_prescribed[v] = true;
}

vertex_range mesh_add_floor(test_mesh *mesh, uint32_t cells, vector motion) {
    const vertex_range floor = mesh_add_square(mesh, cells, xyz(-4, -3, 0), 8, motion);
    mesh_prescribe(mesh, floor);
    return floor;
}

void mesh_shake(test_mesh *mesh, random_stream *random, double size) {
    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (!mesh->is_prescribed[v])
            mesh->end[v] = vector_step(mesh->end[v], size, random_vector(random, 40));
}

void mesh_transform(test_mesh *mesh, double scale, vector shift) {
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->start[v] = vector_step(shift, scale, mesh->start[v]);
        mesh->end[v] = vector_step(shift, scale, mesh->end[v]);
    }
    mesh->thickness *= scale;
    mesh->response.thickness *= scale;
}

/// Volatile, so that no optimiser drops the round trip.
static vector as_floats(vector point) {
    const volatile float x = (float)point.x, y = (float)point.y, z = (float)point.z;
    return xyz(x, y, z);
}

void mesh_round_to_float(test_mesh *mesh) {
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->start[v] = as_floats(mesh->start[v]);
        mesh->end[v] = as_floats(mesh->end[v]);
    }
    mesh->scalar = BK_FLOAT;
}

static void shuffle(uint32_t *values, size_t count, random_stream *random) {
    for (size_t k = count; k > 1; k--) {
        const size_t other = random_bits(random) % k;
        const uint32_t held = values[k - 1];
        values[k - 1] = values[other];
        values[other] = held;
    }
}

static vector on_axes(vector point, const vector axes[3]) {
    return vector_step(vector_step(vector_scale(point.x, axes[0]), point.y, axes[1]), point.z,
                       axes[2]);
}

test_mesh *mesh_vary(const test_mesh *mesh, unsigned variant, double gap) {
    test_mesh *varied = mesh_copy(mesh);
    uint32_t *new_index = varied->new_index = test_allocate(mesh->vertex_count, sizeof *new_index);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) new_index[v] = v;
    varied->along = xyz(1, 0, 0);
    varied->up = xyz(0, 0, 1);
    if (variant == 0) return varied;

    random_stream random = random_open(1, variant);
    uint32_t order[3] = {0, 1, 2};
    shuffle(order, 3, &random);
    shuffle(new_index, mesh->vertex_count, &random);
    vector axes[3];
    for (int k = 0; k < 3; k++)
        axes[k] =
            vector_scale(random_sign(&random), xyz(order[k] == 0, order[k] == 1, order[k] == 2));
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        varied->start[new_index[v]] = on_axes(mesh->start[v], axes);
        varied->end[new_index[v]] = on_axes(mesh->end[v], axes);
        varied->is_prescribed[new_index[v]] = mesh->is_prescribed[v];
    }
    for (size_t k = 0; k < 3 * mesh->triangle_count; k++)
        varied->triangles[k] = new_index[mesh->triangles[k]];
    for (size_t k = 0; k < 2 * mesh->edge_count; k++) varied->edges[k] = new_index[mesh->edges[k]];

    double scale = random_power(&random, -12, 12);
    const double reach = variant % 2 ? ldexp(scale, ilogb(gap / (1000 * DBL_EPSILON))) : scale;
    scale *= 2 * random_integer(&random, 0, 3) + 1;
    mesh_transform(varied, scale, vector_scale(reach, random_vector(&random, 4)));
    varied->along = vector_scale(scale, axes[0]);
    varied->up = vector_scale(scale, axes[2]);
    return varied;
}

bk_view mesh_view(const test_mesh *mesh, const vector *points) {
    if (mesh->scalar == BK_DOUBLE) return bk_doubles(points, mesh->vertex_count, 0);
    float *floats = test_allocate(mesh->vertex_count, sizeof(float[3]));
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        floats[3 * v] = (float)points[v].x;
        floats[3 * v + 1] = (float)points[v].y;
        floats[3 * v + 2] = (float)points[v].z;
    }
    return bk_floats(floats, mesh->vertex_count, 0);
}

double mesh_mass(const test_mesh *mesh, size_t vertex) {
    return mesh->options.masses ? mesh->options.masses[vertex] : 1;
}

bk_scene_options mesh_options(const test_mesh *mesh) {
    bk_scene_options options = mesh->options;
    options.size = sizeof options;
    options.edges = mesh->edges;
    options.edge_count = mesh->edge_count;
    uint32_t *prescribed = test_allocate(mesh->vertex_count, sizeof *prescribed);
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        if (mesh->is_prescribed[v]) prescribed[options.prescribed_count++] = v;
    options.prescribed = prescribed;
    return options;
}
