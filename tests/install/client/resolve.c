// resolve T0 T1 OUT, for files of doubles.
#include <buckram/io.h>
#include <stdio.h>
#include <stdlib.h>

static bk_status resolve(const bk_mesh *start, const bk_mesh *end, const char *path,
                         bk_error *error) {
    const bk_view x0 = bk_mesh_positions(start), x1 = bk_mesh_positions(end);
    double *safe = calloc(x0.count, sizeof(double[3]));
    bk_context_options options = BK_CONTEXT_OPTIONS_INIT;
    options.backend = BK_BACKEND_CPU;
    options.threads = 1;
    bk_context *context = NULL;
    bk_scene *scene = NULL;
    bk_status status = bk_context_create(&options, &context, error);
    if (!status)
        status = bk_scene_create(context, x0, bk_mesh_triangles(start), NULL, &scene, error);
    if (!status) status = bk_resolve(scene, x0, x1, NULL, bk_doubles_out(safe, x0.count, 0), error);
    if (!status) status = bk_mesh_write_frame(path, start, bk_doubles(safe, x0.count, 0), error);
    bk_scene_destroy(scene);
    bk_context_destroy(context);
    free(safe);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 4) return EXIT_FAILURE;
    bk_mesh *start = NULL, *end = NULL;
    bk_error error;
    bk_status status = bk_mesh_read(argv[1], &start, &error);
    if (!status) status = bk_mesh_read_frame(argv[2], start, &end, &error);
    if (!status) status = resolve(start, end, argv[3], &error);
    if (status) fprintf(stderr, "%s\n", error.message);
    bk_mesh_destroy(start);
    bk_mesh_destroy(end);
    return status != BK_OK;
}
