#include "bodies.h"

#include "tests/exact/estimate.h"

vertex_range add_object(test_mesh *mesh, vertex_range range) {
    if (!mesh->options.objects)
        mesh->options.objects = test_allocate(mesh->capacity, sizeof(uint32_t));
    uint32_t *objects = (uint32_t *)mesh->options.objects;
    for (uint32_t v = range.first; v < range.end; v++)
        objects[v] = (uint32_t)mesh->options.object_count;
    mesh->options.object_count++;
    return range;
}

vertex_range mesh_add_box(test_mesh *mesh, vector low, vector high) {
    static const uint32_t sides[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    const uint32_t first = (uint32_t)mesh->vertex_count;
    for (int c = 0; c < 8; c++)
        mesh_add_vertex(mesh,
                        xyz(c & 1 ? high.x : low.x, c & 2 ? high.y : low.y, c & 4 ? high.z : low.z),
                        xyz(0, 0, 0));
    for (int s = 0; s < 6; s++)
        for (int c = 1; c < 3; c++)
            mesh_add_face(mesh, first + sides[s][0], first + sides[s][c], first + sides[s][c + 1]);
    return (vertex_range){first, first + 8};
}

vertex_range mesh_add_ball(test_mesh *mesh, uint32_t rings, vector centre, double radius) {
    const vector still = {0, 0, 0};
    const uint32_t top = mesh_add_vertex(mesh, vector_step(centre, radius, xyz(0, 0, 1)), still);
    const uint32_t bottom =
        mesh_add_vertex(mesh, vector_step(centre, -radius, xyz(0, 0, 1)), still);
    const uint32_t around = 2 * rings;
    for (uint32_t ring = 1; ring < rings; ring++)
        for (uint32_t k = 0; k < around; k++) {
            const double down = PI * ring / rings, east = PI * k / rings;
            const vector unit = {sin(down) * cos(east), sin(down) * sin(east), cos(down)};
            const uint32_t v = mesh_add_vertex(mesh, vector_step(centre, radius, unit), still);
            const uint32_t next = v - k + (k + 1) % around;
            mesh_add_face(mesh, ring == 1 ? top : v - around, v, next);
            if (ring > 1) mesh_add_face(mesh, v - around, next, next - around);
            if (ring == rings - 1) mesh_add_face(mesh, bottom, next, v);
        }
    return (vertex_range){top, (uint32_t)mesh->vertex_count};
}

vector turned(vector x, vector turn) {
    const double degrees = vector_length(turn), angle = degrees * PI / 180;
    if (degrees == 0) return x;
    const vector axis = vector_scale(1 / degrees, turn), across = vector_cross(axis, x);
    return vector_step(vector_step(x, sin(angle), across), 1 - cos(angle),
                       vector_cross(axis, across));
}

bk_pose pose_of(vector position, vector turn) {
    const double degrees = vector_length(turn), half = degrees * PI / 360;
    const vector axial = vector_scale(degrees > 0 ? sin(half) / degrees : 0, turn);
    return (bk_pose){{position.x, position.y, position.z}, {axial.x, axial.y, axial.z, cos(half)}};
}

bk_pose pose_turned(bk_pose pose, vector turn) {
    bk_pose both = pose_of(turned(vector_load(pose.position), turn), turn);
    const vector outer = vector_load(both.rotation), inner = vector_load(pose.rotation);
    vector_store(both.rotation,
                 vector_step(vector_step(vector_cross(outer, inner), both.rotation[3], inner),
                             pose.rotation[3], outer));
    both.rotation[3] = both.rotation[3] * pose.rotation[3] - vector_dot(outer, inner);
    return both;
}

vector posed(bk_pose pose, vector x) {
    const vector u = vector_load(pose.rotation);
    const double w = pose.rotation[3];
    const vector scaled = vector_scale(w * w - vector_dot(u, u), x);
    return vector_add(
        vector_step(vector_step(scaled, 2 * vector_dot(u, x), u), 2 * w, vector_cross(u, x)),
        vector_load(pose.position));
}

double distance_of_pair(const vector corners[4], bool edges) {
    ccd_query query = {.kind = edges ? QUERY_EDGE_EDGE : QUERY_VERTEX_FACE};
    for (int c = 0; c < 8; c++) vector_store(query.points[c / 4][c % 4], corners[c % 4]);
    return estimate_distance(&query);
}
