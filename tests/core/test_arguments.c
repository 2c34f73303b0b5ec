// Each bad argument is refused with a message that names it.
#include "tests/support/steps.h"

#include <string.h>

LIBRARY_SUITE(arguments);

static bk_error error;

static void refused(bk_status status, const char *part) {
    expect_refusal(status, &error, part);
    cr_expect_null(strchr(error.message, '\n'));
    error = (bk_error){0};
}

static test_mesh *point_through_triangle(void) {
    test_mesh *mesh = mesh_create(4);
    mesh_add_triangle(mesh, xyz(0, 0, 0), xyz(1, 0, 0), xyz(0, 1, 0), xyz(0, 0, 0));
    mesh_add_vertex(mesh, xyz(0.2, 0.2, 1), xyz(0, 0, -2));
    return mesh;
}

static void refused_context(bk_context_options options, const char *part) {
    bk_context *context = NULL;
    refused(try_context(options, &context, &error), part);
    cr_expect_null(context);
}

Test(arguments, of_a_context) {
    bk_context *context = NULL;
    refused(bk_context_create(NULL, NULL, &error), "context is NULL");
    refused(bk_device_list_create(NULL, &error), "list is NULL");
    refused(bk_context_create(&(bk_context_options){0}, &context, &error), "options.size is 0");
    refused(bk_context_create(&(bk_context_options){.size = SIZE_MAX}, &context, &error),
            "options.size");
    refused_context((bk_context_options){.backend = (bk_backend)3}, "options.backend is 3");
    refused_context((bk_context_options){.flags = 16}, "options.flags");
    refused_context((bk_context_options){.instruction_set = (bk_instruction_set)9},
                    "options.instruction_set is 9");
    refused_context((bk_context_options){.threads = 100000}, "100000 threads");
    refused_context((bk_context_options){.backend = BK_BACKEND_CPU, .device = 1}, "CPU backend");
}

Test(arguments, of_an_opencl_context) {
    require_opencl();
    refused_context((bk_context_options){.backend = BK_BACKEND_OPENCL, .work_group_size = 4096},
                    "work-group size is 4096");
    const char *flags = memset(test_allocate(5001, 1), ' ', 5000);
    refused_context((bk_context_options){.backend = BK_BACKEND_OPENCL, .kernel_flags = flags},
                    "options.kernel_flags");
}

static void refused_scene(bk_context *context, bk_view rest, bk_triangles triangles,
                          bk_scene_options options, const char *part) {
    options.size = sizeof options;
    bk_scene *scene = (bk_scene *)&options;
    refused(bk_scene_create(context, rest, triangles, &options, &scene, &error), part);
    cr_expect_null(scene);
}

BACKEND_TEST(arguments, of_a_scene) {
    const test_mesh *mesh = point_through_triangle();
    const bk_view rest = mesh_view(mesh, mesh->start);
    const bk_triangles face = bk_indices(mesh->triangles, 1);
    const bk_scene_options plain = {0};
    refused(bk_scene_create(context, rest, face, NULL, NULL, &error), "scene is NULL");
    refused_scene(NULL, rest, face, plain, "context is NULL");
    refused_scene(context, bk_doubles(NULL, 4, 0), face, plain, "rest.data is NULL");
    refused_scene(context, bk_doubles(rest.data, SIZE_MAX, 0), face, plain, "vertex count");
    refused_scene(context, rest, bk_indices(NULL, 1), plain, "indices are NULL");
    refused_scene(context, rest, bk_indices(face.indices, SIZE_MAX), plain, "triangle count");
    refused_scene(context, rest, bk_indices((const uint32_t[]){0, 1, 2, 0, 1, 4}, 2), plain,
                  "triangle 1 names vertex 4");

    const uint32_t indices[] = {0, 3, 2, 7}, apart[] = {0, 0, 0, 1}, split[] = {0, 0, 1, 1};
    const struct {
        bk_scene_options options;
        const char *part;
    } cases[] = {
        {{.flags = 2}, "options.flags"},
        {{.edges = indices, .edge_count = 2}, "edge 1 names vertex 7"},
        {{.edge_count = 2}, "edge count is 2"},
        {{.prescribed = indices, .prescribed_count = 4}, "prescribed entry 3 names vertex 7"},
        {{.prescribed_count = 1}, "prescribed entry count is 1"},
        {{.masses = (const double[]){1, 0, 1, 1}}, "mass of vertex 1 is 0"},
        {{.masses = (const double[]){1, 1, -2, 1}}, "mass of vertex 2 is -2"},
        {{.masses = (const double[]){1, 1, 1, NAN}}, "mass of vertex 3"},
        {{.masses = (const double[]){INFINITY, 1, 1, 1}}, "mass of vertex 0"},
        {{.masses = (const double[]){1, 1e-200, 1, 1}}, "mass of vertex 1"},
        {{.thickness = (const double[]){0, -1, 0, 0}}, "thickness of vertex 1 is -1"},
        {{.thickness = (const double[]){0, 0, NAN, 0}}, "thickness of vertex 2"},
        {{.objects = apart, .object_count = 1}, "vertex 3 is in object 1"},
        {{.objects = split, .object_count = 2}, "triangle 0 has vertices in two objects"},
        {{.edges = indices, .edge_count = 1, .objects = apart, .object_count = 2},
         "edge 0 has vertices in two objects"},
        {{.friction = (const double[]){-1}}, "friction of object 0 is -1"},
        {{.objects = apart, .object_count = 2, .friction = (const double[]){0, NAN}},
         "friction of object 1"},
        {{.objects = apart, .object_count = SIZE_MAX}, "the object count"},
        {{.guide_count = 1}, "the guides are NULL"},
        {{.guides = &(bk_guide){0}, .guide_count = SIZE_MAX}, "the guide count"},
        {{.guides = &(bk_guide){4, BK_GUIDE_LINE, {1, 0, 0}}, .guide_count = 1},
         "guide 0 names vertex 4"},
        {{.guides = &(bk_guide){0, (bk_guide_kind)0, {1, 0, 0}}, .guide_count = 1},
         "kind of guide 0 is 0"},
        {{.guides = &(bk_guide){0, BK_GUIDE_LINE, {0, 0, 0}}, .guide_count = 1},
         "direction of guide 0"},
        {{.guides = &(bk_guide){0, BK_GUIDE_PLANE, {1, NAN, 0}}, .guide_count = 1},
         "direction of guide 0"},
        {{.guides =
              (const bk_guide[]){{2, BK_GUIDE_LINE, {1, 0, 0}}, {2, BK_GUIDE_PLANE, {0, 1, 0}}},
          .guide_count = 2},
         "guide 1 is the second on vertex 2"},
    };
    for (size_t k = 0; k < LENGTH(cases); k++)
        refused_scene(context, rest, face, cases[k].options, cases[k].part);

    mesh->start[2].y = NAN;
    refused_scene(context, rest, face, plain, "rest: y of vertex 2");
}

/// A detection, a resolution and a batch of pairs must refuse alike, and write nothing.
static void refused_step(bk_context *context, bk_scene *scene, bk_view start, bk_view end,
                         const char *part) {
    const test_mesh *mesh = point_through_triangle();
    cr_expect_eq(detect_in(scene, mesh, 0).pair_count, 1);
    refused(bk_detect(scene, start, end, NULL, &error), part);
    cr_expect(outcome_of(scene).pair_count == 0 && outcome_of(scene).earliest == INFINITY);
    cr_expect_eq(bk_detect(scene, start, end, NULL, NULL), BK_ERROR_INPUT);

    double output[12] = {0};
    const double untouched[12] = {0};
    refused(bk_resolve(scene, start, end, NULL, bk_doubles_out(output, 4, 0), &error), part);
    refused(bk_ccd(context, BK_VERTEX_FACE, start, end, NULL, output, &error), part);
    cr_expect_arr_eq(output, untouched, sizeof output);
}

BACKEND_TEST(arguments, of_positions) {
    const test_mesh *mesh = point_through_triangle();
    bk_scene *scene = open_scene(context, mesh);
    const bk_view start = mesh_view(mesh, mesh->start), end = mesh_view(mesh, mesh->end);
    refused_step(context, scene, bk_doubles(NULL, 4, 0), end, "start.data is NULL");
    refused_step(context, scene, start, bk_doubles(end.data, 3, 0), "end has 3 vertices, but 4");
    refused_step(context, scene, start, bk_doubles(end.data, 4, 16), "end.stride is 16");
    refused_step(context, scene, start, bk_doubles(end.data, 4, SIZE_MAX), "end.stride");
    refused_step(context, scene, (bk_view){start.data, 4, 0, (bk_scalar)0}, end,
                 "start.scalar is 0");
    const double bad[] = {NAN, INFINITY, -INFINITY, 1e300};
    for (size_t k = 0; k < LENGTH(bad); k++) {
        const test_mesh *damaged = mesh_copy(mesh);
        damaged->start[1].x = damaged->end[3].z = bad[k];
        refused_step(context, scene, mesh_view(mesh, damaged->start), end, "start: x of vertex 1");
        refused_step(context, scene, start, mesh_view(mesh, damaged->end), "end: z of vertex 3");
    }
}

BACKEND_TEST(arguments, of_a_step) {
    const test_mesh *mesh = point_through_triangle();
    bk_scene *scene = open_scene(context, mesh);
    const bk_view x = mesh_view(mesh, mesh->start);
    double output[12];
    refused(bk_detect(NULL, x, x, NULL, &error), "scene is NULL");
    refused(bk_detect(scene, x, x, &(bk_detect_options){0}, &error), "options.size is 0");
    refused(bk_detect(scene, x, x,
                      &(bk_detect_options){.size = sizeof(bk_detect_options), .flags = 4}, &error),
            "options.flags");
    const double bad[] = {-1, NAN, INFINITY};
    for (size_t k = 0; k < LENGTH(bad); k++) {
        const bk_detect_options detection = {.size = sizeof detection, .thickness = bad[k]};
        const bk_ccd_options batch = {.size = sizeof batch, .thickness = bad[k]};
        refused(bk_detect(scene, x, x, &detection, &error), "the thickness is");
        refused(bk_ccd(context, BK_EDGE_EDGE, x, x, &batch, output, &error), "the thickness is");
    }
    refused(bk_resolve(NULL, x, x, NULL, bk_doubles_out(output, 4, 0), &error), "scene is NULL");
    refused(bk_resolve(scene, x, x, NULL, bk_doubles_out(NULL, 4, 0), &error), "resolved.data");
    refused(bk_resolve(scene, x, x, NULL, bk_doubles_out(output, 3, 0), &error), "resolved has 3");
    refused(bk_resolve(scene, x, x, NULL, bk_floats_out(output, 4, 0), &error), "as precise");

    refused(bk_ccd(NULL, BK_EDGE_EDGE, x, x, NULL, output, &error), "context is NULL");
    refused(bk_ccd(context, BK_EDGE_EDGE, x, x, NULL, NULL, &error), "times is NULL");
    refused(bk_ccd(context, (bk_pair_kind)2, x, x, NULL, output, &error), "kind is 2");
    const bk_view three = bk_doubles(x.data, 3, 0);
    refused(bk_ccd(context, BK_EDGE_EDGE, three, three, NULL, output, &error), "takes four");
}

Test(arguments, of_a_resolution) {
    const test_mesh *mesh = point_through_triangle();
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    double output[12] = {0};
    const double untouched[12] = {0};
    const bk_attachment bad[] = {{4, {0, 1, 2}, {1, 0, 0}, 0},   {3, {0, 1, 9}, {1, 0, 0}, 0},
                                 {3, {0, 1, 2}, {2, -1, 0}, 0},  {3, {0, 1, 2}, {0.5, 0, 0}, 0},
                                 {3, {0, 1, 2}, {1, NAN, 0}, 0}, {3, {0, 1, 2}, {1, 0, 0}, -1}};
    const struct {
        bk_resolve_options options;
        const char *part;
    } cases[] = {
        {{.thickness = -1}, "thickness is -1"},
        {{.thickness = NAN}, "thickness is"},
        {{.friction = -1}, "friction is -1"},
        {{.friction = INFINITY}, "friction is inf"},
        {{.duration = -1}, "duration is -1"},
        {{.duration = NAN}, "duration is"},
        {{.duration = 1e-300}, "duration is 1e-300"},
        {{.restitution = 1.5}, "restitution is 1.5"},
        {{.strain_limit = -0.1}, "strain limit is -0.1"},
        {{.solver = (bk_solver)2}, "options.solver is 2"},
        {{.flags = 1U << 20}, "options.flags"},
        {{.velocities = &(bk_output){NULL, 4, 0, BK_DOUBLE}}, "velocities.data is NULL"},
        {{.velocities = &(bk_output){output, 3, 0, BK_DOUBLE}}, "velocities has 3"},
        {{.velocities = &(bk_output){output, 4, 0, (bk_scalar)0}}, "velocities.scalar is 0"},
        {{.attachment_count = 1}, "the attachments are NULL"},
        {{.attachments = bad, .attachment_count = SIZE_MAX}, "the attachment count"},
        {{.attachments = bad, .attachment_count = 1}, "attachment 0 names vertex 4"},
        {{.attachments = bad + 1, .attachment_count = 1}, "attachment 0 names vertex 9"},
        {{.attachments = bad + 2, .attachment_count = 1}, "weights 2, -1 and 0"},
        {{.attachments = bad + 3, .attachment_count = 1}, "weights 0.5, 0 and 0"},
        {{.attachments = bad + 4, .attachment_count = 1}, "attachment 0 has the weights"},
        {{.attachments = bad + 5, .attachment_count = 1}, "length of attachment 0 is -1"},
    };
    for (size_t k = 0; k < LENGTH(cases); k++) {
        bk_resolve_options options = cases[k].options;
        options.size = sizeof options;
        refused(bk_resolve(scene, mesh_view(mesh, mesh->start), mesh_view(mesh, mesh->end),
                           &options, bk_doubles_out(output, 4, 0), &error),
                cases[k].part);
        cr_expect_arr_eq(output, untouched, sizeof output);
    }
}

Test(arguments, of_safe_times) {
    const test_mesh *mesh = point_through_triangle();
    bk_scene *scene = open_scene(open_backend(BK_BACKEND_CPU), mesh);
    double times[4];
    refused(bk_result_safe_times(NULL, times, 4, &error), "result is NULL");
    refused(bk_result_safe_times(bk_scene_result(scene), times, 4, &error), "all pairs");
    detect_in(scene, mesh, 0);
    refused(bk_result_safe_times(bk_scene_result(scene), NULL, 4, &error), "times is NULL");
    refused(bk_result_safe_times(bk_scene_result(scene), times, 3, &error), "times has 3");
    detect_in(scene, mesh, BK_DETECT_EARLIEST);
    refused(bk_result_safe_times(bk_scene_result(scene), times, 4, &error), "all pairs");
    resolve_in(scene, mesh, 0);
    refused(bk_result_safe_times(bk_scene_result(scene), times, 4, &error), "all pairs");
}

Test(arguments, a_prescribed_vertex_needs_no_mass) {
    test_mesh *mesh = point_through_triangle();
    mesh_prescribe(mesh, (vertex_range){0, 3});
    mesh->options.masses = (const double[]){0, -1, INFINITY, 2};
    cr_expect_gt(resolve_certified(open_backend(BK_BACKEND_CPU), mesh, 0).positions[3].z, 0);
}
