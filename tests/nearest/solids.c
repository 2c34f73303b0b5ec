#include "solids.h"

#include "tests/support/samples.h"

vertex_range mesh_add_cube(test_mesh *mesh, uint32_t cells, vector centre, double half_width) {
    const vector axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    const uint32_t first = (uint32_t)mesh->vertex_count;
    for (int side = 0; side < 6; side++) {
        const double reach = side < 3 ? half_width : -half_width;
        const vector u = axes[(side + 1 + side / 3) % 3], v = axes[(side + 2 - side / 3) % 3];
        const vector corner =
            vector_step(vector_step(centre, reach, axes[side % 3]), -half_width, vector_add(u, v));
        mesh_add_sheet(mesh, cells, cells, corner, vector_scale(2 * half_width, u),
                       vector_scale(2 * half_width, v), xyz(0, 0, 0));
    }
    return (vertex_range){first, (uint32_t)mesh->vertex_count};
}

test_mesh *bumpy_ball(uint32_t cells, double bumps) {
    test_mesh *mesh = mesh_create(6 * (size_t)(cells + 1) * (cells + 1));
    mesh_add_cube(mesh, cells, xyz(0, 0, 0), 1);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const vector p = mesh->start[v];
        const double radius = 1 + bumps * sin(7 * p.x + 1) * sin(5 * p.y + 2) * sin(9 * p.z + 3);
        mesh->start[v] = mesh->end[v] = vector_scale(radius / vector_length(p), p);
    }
    return mesh;
}

test_mesh *random_mesh(random_stream *random, unsigned seed, int bits, double *unit,
                       vector *centre) {
    test_mesh *mesh = seed % 2 ? sample_soup(random, 40, bits) : sample_pieces(random, 24, bits);
    *unit = ldexp(1, ((int)seed % 3 - 1) * 20);
    *centre = vector_scale(seed % 5 == 4 ? 4096 * *unit : 0, xyz(1, -2, 3));
    mesh_transform(mesh, *unit, *centre);
    if (seed % 7 == 3) mesh_round_to_float(mesh);
    return mesh;
}

bk_context *reference_context(void) {
    static bk_context *context; // Each test has a process of its own.
    if (!context)
        context = open_context((bk_context_options){.backend = BK_BACKEND_CPU,
                                                    .threads = 1,
                                                    .instruction_set = BK_ISA_PORTABLE,
                                                    .max_memory = 2 << 20});
    return context;
}

static answers make_room(size_t count) {
    return (answers){test_allocate(count, sizeof(double)), test_allocate(count, sizeof(double[3])),
                     test_allocate(count, sizeof(vector)), test_allocate(count, sizeof(uint32_t)),
                     test_allocate(count, sizeof(uint32_t[3]))};
}

static answers expect_same_bytes(const answers *both, size_t count) {
    cr_assert_arr_eq(both[0].distances, both[1].distances, count * sizeof(double));
    cr_assert_arr_eq(both[0].weights, both[1].weights, count * sizeof(double[3]));
    cr_assert_arr_eq(both[0].points, both[1].points, count * sizeof(vector));
    cr_assert_arr_eq(both[0].faces, both[1].faces, count * sizeof(uint32_t));
    cr_assert_arr_eq(both[0].vertices, both[1].vertices, count * sizeof(uint32_t[3]));
    return both[0];
}

#define USE_ROOM(options, room) \
    ((options).size = sizeof(options), (options).faces = (room).faces, \
     (options).vertices = (room).vertices, (options).weights = (room).weights, \
     (options).points = (double *)(room).points)

answers closest_points(bk_context *context, const test_mesh *mesh, const vector *points,
                       size_t count, bk_closest_options options) {
    const answers both[2] = {make_room(count), make_room(count)};
    for (int k = 0; k < 2; k++) {
        bk_scene *scene = open_scene(k ? reference_context() : context, mesh);
        bk_error error;
        USE_ROOM(options, both[k]);
        cr_assert_eq(bk_closest_points(scene, mesh_view(mesh, mesh->start),
                                       bk_doubles(points, count, 0), &options, both[k].distances,
                                       &error),
                     BK_OK, "%s", error.message);
        close_scene(scene);
    }
    return expect_same_bytes(both, count);
}

answers cast_rays(bk_context *context, const test_mesh *mesh, const vector *origins,
                  const vector *directions, size_t count, bk_ray_options options) {
    test_mesh rays = {.vertex_count = count, .scalar = mesh->scalar};
    const answers both[2] = {make_room(count), make_room(count)};
    for (int k = 0; k < 2; k++) {
        bk_scene *scene = open_scene(k ? reference_context() : context, mesh);
        bk_error error;
        USE_ROOM(options, both[k]);
        cr_assert_eq(bk_cast_rays(scene, mesh_view(mesh, mesh->start), mesh_view(&rays, origins),
                                  mesh_view(&rays, directions), &options, both[k].distances,
                                  &error),
                     BK_OK, "%s", error.message);
        close_scene(scene);
    }
    return expect_same_bytes(both, count);
}

void expect_consistent(const test_mesh *mesh, answers found, size_t row, double slack) {
    const uint32_t *corners = found.vertices + 3 * row;
    const double *weights = found.weights + 3 * row;
    vector gap = {0, 0, 0};
    for (int c = 0; c < 3; c++)
        gap = vector_step(gap, weights[c],
                          vector_subtract(mesh->start[corners[c]], found.points[row]));
    const bool is_face =
        found.faces[row] == UINT32_MAX ||
        !memcmp(corners, mesh->triangles + 3 * found.faces[row], sizeof *corners * 3);
    if (!is_face || fmin(fmin(weights[0], weights[1]), weights[2]) < 0 ||
        !(fabs(weights[0] + weights[1] + weights[2] - 1) < 1e-15 && vector_length(gap) <= slack))
        cr_assert_fail("row %zu: its face, corners, weights and point disagree", row);
}
