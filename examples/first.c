#include <buckram/buckram.h>
#include <stdio.h>

int main(void) { // A loose point tries to fall through a triangle.
    float start[4][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.2f, 0.2f, 1}};
    float end[4][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.2f, 0.2f, -1}}, safe[4][3];
    const uint32_t triangle[3] = {0, 1, 2};
    const bk_view x0 = bk_floats(start, 4, sizeof start[0]), x1 = bk_floats(end, 4, sizeof end[0]);
    bk_context *context = NULL;
    bk_scene *scene = NULL;
    bk_error error;
    bk_status status = bk_context_create(NULL, &context, &error); // NULL: default options
    if (!status)
        status = bk_scene_create(context, x0, bk_indices(triangle, 1), NULL, &scene, &error);
    if (!status) status = bk_resolve(scene, x0, x1, NULL, bk_floats_out(safe, 4, 0), &error);
    if (!status) printf("the point stops at z = %.2f and pushes the triangle on\n", safe[3][2]);
    else (void)fprintf(stderr, "%s\n", error.message);
    bk_scene_destroy(scene); // Both accept NULL.
    bk_context_destroy(context);
    return status != BK_OK;
}
