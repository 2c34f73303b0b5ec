#include "pieces.h"

double random_between(random_stream *random, double low, double high) {
    return low + (high - low) * random_fraction(random, 30);
}

vertex_range add_turned_sheet(test_mesh *mesh, uint32_t side, vector centre, double width,
                              double degrees, vector motion) {
    const double angle = degrees * M_PI / 180;
    const vector u = vector_scale(width, xyz(cos(angle), sin(angle), 0)), v = xyz(-u.y, u.x, 0);
    return mesh_add_sheet(mesh, side - 1, side - 1, vector_step(centre, -0.5, vector_add(u, v)), u,
                          v, motion);
}

void wrinkle(test_mesh *mesh, vertex_range range, random_stream *random, double height) {
    for (uint32_t v = range.first; v < range.end; v++) {
        const double lift = random_between(random, 0, height);
        mesh->start[v].z += lift;
        mesh->end[v].z += lift;
    }
}

vertex_range add_floor(test_mesh *mesh, uint32_t cells) {
    const vertex_range range = mesh_add_square(mesh, cells, xyz(-2, -2, 0), 4, still);
    mesh_prescribe(mesh, range);
    return range;
}

vertex_range add_box(test_mesh *mesh, vector low, vector high) {
    static const uint32_t quads[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    const vertex_range range = {(uint32_t)mesh->vertex_count, (uint32_t)mesh->vertex_count + 8};
    for (int k = 0; k < 8; k++)
        mesh_add_vertex(mesh,
                        xyz(k & 1 ? high.x : low.x, k & 2 ? high.y : low.y, k & 4 ? high.z : low.z),
                        still);
    for (int k = 0; k < 12; k++) {
        const uint32_t *quad = quads[k / 2];
        mesh_add_face(mesh, range.first + quad[0], range.first + quad[1 + k % 2],
                      range.first + quad[2 + k % 2]);
    }
    mesh_prescribe(mesh, range);
    return range;
}

vertex_range add_ball(test_mesh *mesh, vector centre, double radius, uint32_t rings,
                      vector motion) {
    const uint32_t around = 2 * rings;
    const uint32_t bottom = mesh_add_vertex(mesh, vector_add(centre, xyz(0, 0, -radius)), motion);
    const uint32_t top = mesh_add_vertex(mesh, vector_add(centre, xyz(0, 0, radius)), motion);
    for (uint32_t ring = 1; ring < rings; ring++)
        for (uint32_t k = 0; k < around; k++) {
            const double tilt = M_PI * ring / rings, turn = M_PI * k / rings;
            const uint32_t v = mesh_add_vertex(
                mesh,
                vector_step(centre, radius,
                            xyz(sin(tilt) * cos(turn), sin(tilt) * sin(turn), -cos(tilt))),
                motion);
            const uint32_t next = v - k + (k + 1) % around;
            mesh_add_face(mesh, next, v, ring == 1 ? bottom : next - around);
            if (ring > 1) mesh_add_face(mesh, v, v - around, next - around);
            if (ring == rings - 1) mesh_add_face(mesh, v, next, top);
        }
    const vertex_range range = {bottom, (uint32_t)mesh->vertex_count};
    mesh_prescribe(mesh, range);
    return range;
}

static vector unit(vector v) {
    return vector_scale(1 / vector_length(v), v);
}

rotation random_rotation(random_stream *random) {
    const vector x = unit(random_vector(random, 30)),
                 y = unit(vector_cross(x, random_vector(random, 30)));
    return (rotation){x, y, vector_cross(x, y)};
}

vector rotated(rotation turn, vector v) {
    return vector_step(vector_step(vector_scale(v.x, turn.x), v.y, turn.y), v.z, turn.z);
}

vector rotated_back(rotation turn, vector v) {
    return xyz(vector_dot(v, turn.x), vector_dot(v, turn.y), vector_dot(v, turn.z));
}

outcome resolve_turned(bk_context *context, const test_mesh *mesh, rotation turn, vector shift) {
    test_mesh *turned = mesh_copy(mesh);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        turned->start[v] = vector_add(rotated(turn, mesh->start[v]), shift);
        turned->end[v] = vector_add(rotated(turn, mesh->end[v]), shift);
    }
    outcome resolved = resolve_certified(context, turned, 0);
    vector *positions = test_allocate(mesh->vertex_count, sizeof *positions);
    for (size_t v = 0; v < mesh->vertex_count; v++)
        positions[v] = rotated_back(turn, vector_subtract(resolved.positions[v], shift));
    resolved.positions = positions;
    return resolved;
}

outcome resolve_variant(bk_context *context, const test_mesh *mesh, unsigned variant) {
    if (variant % 2 == 0) return resolve_certified(context, mesh, 0);
    random_stream random = random_open(50, variant);
    const rotation turn = random_rotation(&random);
    return resolve_turned(context, mesh, turn,
                          vector_scale(variant % 4 == 1 ? 100 : 1, random_vector(&random, 20)));
}
