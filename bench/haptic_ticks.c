// Times bk_move_proxy for bench/haptics.py, as a haptic loop in C would call it.
//
// It reads four int64 (vertices, the tool's among them, triangles, ticks), the thickness, the
// vertices, the triangles as uint32, and a goal for each tick. The tool starts at the first. It
// writes two doubles for each tick: its seconds, and its allocations.
#include <buckram/rigid.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void require(bool holds, const char *message) {
    if (holds) return;
    fprintf(stderr, "haptic_ticks: %s\n", message);
    exit(2);
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void *read_items(size_t size, size_t count) {
    void *items = calloc(count + 1, size);
    require(items && fread(items, size, count, stdin) == count, "cannot read the input");
    return items;
}

static void *allocate(void *count, size_t size, size_t alignment) {
    ++*(double *)count;
    return aligned_alloc(alignment, size);
}

static void release(void *count, void *memory) {
    (void)count;
    free(memory);
}

int main(void) {
    uint64_t *counts = read_items(sizeof *counts, 4);
    const size_t vertex_count = counts[0], triangle_count = counts[2], ticks = counts[3];
    double *thickness = read_items(sizeof *thickness, 1);
    double *vertices = read_items(sizeof(double[3]), vertex_count);
    uint32_t *triangles = read_items(sizeof(uint32_t[3]), triangle_count);
    bk_pose *goals = read_items(sizeof *goals, ticks);
    uint32_t *objects = calloc(vertex_count + 1, sizeof *objects);
    double(*rows)[2] = calloc(ticks + 1, sizeof *rows), allocations = 0;
    require(objects && rows, "out of memory");
    for (size_t v = counts[1]; v < vertex_count; v++) objects[v] = 1;

    const bk_context_options settings = {.size = sizeof settings,
                                         .backend = BK_BACKEND_CPU,
                                         .threads = 1,
                                         .allocate = allocate,
                                         .release = release,
                                         .user = &allocations};
    const bk_scene_options two = {.size = sizeof two, .objects = objects, .object_count = 2};
    bk_context *context;
    bk_scene *scene;
    bk_error error = {0};
    require(!bk_context_create(&settings, &context, &error), error.message);
    require(!bk_scene_create(context, bk_doubles(vertices, vertex_count, 0),
                             (bk_triangles){triangles, triangle_count}, &two, &scene, &error),
            error.message);

    bk_pose poses[2] = {goals[0]};
    double force[3], torque[3];
    const bk_proxy_options options = {sizeof options, 0, force, torque};
    for (size_t tick = 0; tick < ticks; tick++) {
        allocations = 0;
        const double began = now();
        require(!bk_move_proxy(scene, poses, 2, 0, goals + tick, *thickness, &options, &error),
                error.message);
        rows[tick][0] = now() - began;
        rows[tick][1] = allocations;
    }
    require(fwrite(rows, sizeof *rows, ticks, stdout) == ticks, "cannot write the times");
    bk_scene_destroy(scene);
    bk_context_destroy(context);
    void *const arrays[] = {counts, thickness, vertices, triangles, goals, objects, rows};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) free(arrays[k]);
    return 0;
}
