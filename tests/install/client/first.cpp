// From C++, with the core alone: a point that falls through a triangle must end above it.
#include <buckram/buckram.h>

int main() {
    const double start[4][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.2, 0.2, 1}};
    const double end[4][3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0.2, 0.2, -1}};
    const uint32_t triangle[3] = {0, 1, 2};
    double safe[4][3];
    bk_context_options options = BK_CONTEXT_OPTIONS_INIT;
    options.backend = BK_BACKEND_CPU;
    options.threads = 1;
    bk_scene_options floor = BK_SCENE_OPTIONS_INIT;
    floor.prescribed = triangle;
    floor.prescribed_count = 3;

    const bk_view x0 = bk_doubles(start, 4, 0), x1 = bk_doubles(end, 4, 0);
    bk_context *context = nullptr;
    bk_scene *scene = nullptr;
    const bool failed =
        bk_context_create(&options, &context, nullptr) ||
        bk_scene_create(context, x0, bk_indices(triangle, 1), &floor, &scene, nullptr) ||
        bk_resolve(scene, x0, x1, nullptr, bk_doubles_out(safe, 4, 0), nullptr);
    bk_scene_destroy(scene);
    bk_context_destroy(context);
    return failed || safe[3][2] <= 0;
}
