#include "samples.h"

#include "host/tools/generators/scenes.h"

#include <criterion/criterion.h>
#include <string.h>

test_mesh *sample_generated(const char *name, size_t triangles) {
    bk_generated_step step;
    cr_assert_eq(bk_step_generate(name, triangles, &step, NULL), BK_OK, "no scene %s", name);
    test_mesh *mesh = mesh_create(step.vertex_count);
    mesh->vertex_count = step.vertex_count;
    mesh->triangle_count = step.triangle_count;
    memcpy(mesh->start, step.start, step.vertex_count * sizeof(vector));
    memcpy(mesh->end, step.end, step.vertex_count * sizeof(vector));
    memcpy(mesh->triangles, step.triangles, step.triangle_count * sizeof(uint32_t[3]));
    mesh_prescribe(mesh, (vertex_range){(uint32_t)(step.vertex_count - step.body_vertex_count),
                                        (uint32_t)step.vertex_count});
    bk_step_free(&step);
    return mesh;
}

static uint32_t add_random_vertex(test_mesh *mesh, random_stream *random, vector centre, int bits) {
    const vector start = vector_step(centre, 0.5, random_vector(random, bits - 1));
    return mesh_add_vertex(mesh, start, vector_scale(0.5, random_vector(random, bits - 1)));
}

test_mesh *sample_pieces(random_stream *random, uint32_t count, int bits) {
    test_mesh *mesh = mesh_create(3 * (size_t)count);
    for (uint32_t piece = 0; piece < count; piece++) {
        const vector centre = vector_scale(0.5, random_vector(random, bits - 1));
        const uint32_t a = add_random_vertex(mesh, random, centre, bits);
        if (piece % 4 == 3) continue;
        const uint32_t b = add_random_vertex(mesh, random, centre, bits);
        if (piece % 4 == 2) mesh_add_edge(mesh, b, a);
        else if (piece % 8 == 5) mesh_add_face(mesh, a, b, a);
        else mesh_add_face(mesh, b, add_random_vertex(mesh, random, centre, bits), a);
        if (piece % 8 == 4) mesh_add_face(mesh, a, b, b + 1);
    }
    return mesh;
}

test_mesh *sample_soup(random_stream *random, uint32_t vertices, int bits) {
    test_mesh *mesh = mesh_create(vertices);
    for (uint32_t v = 0; v < vertices; v++) add_random_vertex(mesh, random, xyz(0, 0, 0), bits);
    for (uint32_t piece = 0; piece < vertices; piece++) {
        uint32_t c[3];
        for (int k = 0; k < 3; k++) c[k] = (uint32_t)(random_bits(random) % vertices);
        switch (piece % 8) {
        case 1: mesh_add_edge(mesh, c[0], c[1]); break;
        case 2: mesh_add_face(mesh, c[0], c[1], c[1]); break;
        case 3: mesh_add_face(mesh, c[0], c[0], c[0]); break;
        default: mesh_add_face(mesh, c[0], c[1], c[2]);
        }
        if (piece % 8 == 4) mesh_add_face(mesh, c[1], c[0], c[2]);
        if (piece % 8 == 5) mesh_add_edge(mesh, c[1], c[0]);
    }
    return mesh;
}

test_mesh *sample_stack(random_stream *random, uint32_t sheets, uint32_t cells, double violence) {
    test_mesh *mesh = mesh_create((size_t)sheets * (cells + 1) * (cells + 1));
    for (uint32_t sheet = 0; sheet < sheets; sheet++) {
        const vector shift = vector_scale(0.1, random_vector(random, 40));
        mesh_add_square(mesh, cells, xyz(shift.x, shift.y, 0.1 * sheet), 1, xyz(0, 0, 0));
    }
    mesh_shake(mesh, random, violence);
    return mesh;
}

test_mesh *sample_with_every_feature(uint32_t cells, bk_solver solver) {
    const uint32_t sheet = (cells + 1) * (cells + 1), last = 2 * sheet - 1;
    test_mesh *mesh = mesh_create(2 * (size_t)sheet + 8); // With room for a caller's own.
    mesh_add_square(mesh, cells, xyz(0, 0, 0), 1, xyz(0.02, 0, -0.02));
    mesh_add_square(mesh, cells, xyz(0.07, 0.03, 0.015), 1, xyz(0, 0, -0.05));
    mesh->start[sheet].z = -0.01;
    mesh_add_floor(mesh, 1, xyz(0.01, 0, 0));
    random_stream random = random_open(23, 0);
    mesh_shake(mesh, &random, 0.3 / cells);
    const bk_guide guides[] = {{last, BK_GUIDE_LINE, {0, 1, 2}},
                               {last - 1, BK_GUIDE_PLANE, {1, 0, 0}}};
    mesh->options.guides = test_copy(guides, 2, sizeof *guides);
    mesh->options.guide_count = 2;
    const bk_attachment seam = {cells, {sheet + cells, 0, 0}, {1, 0, 0}, 0.03};
    mesh->response = (bk_resolve_options){.thickness = 0.02,
                                          .friction = 0.3,
                                          .duration = 0.1,
                                          .restitution = 0.2,
                                          .strain_limit = 0.1,
                                          .attachments = test_copy(&seam, 1, sizeof seam),
                                          .attachment_count = 1,
                                          .solver = solver,
                                          .flags = BK_RESOLVE_RELEASE | BK_RESOLVE_WARM_START |
                                                   BK_RESOLVE_CONTACTS};
    mesh->wants_velocities = true;
    return mesh;
}
