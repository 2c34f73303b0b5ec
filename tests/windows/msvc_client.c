// Includes every public header as MSVC would, and calls each DLL. It has no C library, since
// Microsoft's is not at hand, and so leaves out opencl.h, whose Khronos header needs one.
#include <buckram/buckram.h>
#include <buckram/contact.h>
#include <buckram/dent.h>
#include <buckram/io.h>
#include <buckram/query.h>
#include <buckram/repair.h>
#include <buckram/rigid.h>
#include <buckram/sim.h>

int _fltused; // The compiler asks the C library for it.

static const float from[4][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.25f, 0.25f, 1}};
static const float to[4][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.25f, 0.25f, -1}};
static const uint32_t triangle[3] = {0, 1, 2};
static const bk_context_options options = BK_CONTEXT_OPTIONS_INIT;

int start(void) {
    bk_context *context = NULL;
    bk_scene *scene = NULL;
    bk_mesh *mesh = NULL;
    const bk_triangles faces = bk_indices(triangle, 1);
    const int is_right =
        bk_mesh_write("to.ply", bk_floats(to, 4, 0), faces, NULL, 0, NULL) == BK_OK &&
        bk_mesh_read("to.ply", &mesh, NULL) == BK_OK &&
        bk_context_create(&options, &context, NULL) == BK_OK &&
        bk_scene_create(context, bk_floats(from, 4, 0), faces, NULL, &scene, NULL) == BK_OK &&
        bk_detect(scene, bk_floats(from, 4, 0), bk_mesh_positions(mesh), NULL, NULL) == BK_OK &&
        bk_result_earliest(bk_scene_result(scene)) > 0.49 &&
        bk_result_earliest(bk_scene_result(scene)) <= 0.5 && bk_sim_example_name(0) != NULL;
    bk_scene_destroy(scene);
    bk_context_destroy(context);
    bk_mesh_destroy(mesh);
    return !is_right;
}
