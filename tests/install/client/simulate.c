// simulate SCENE OUT writes frame 1 of a built-in scene that has no rods.
#include <buckram/io.h>
#include <buckram/sim.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 3) return EXIT_FAILURE;
    bk_context_options options = BK_CONTEXT_OPTIONS_INIT;
    options.backend = BK_BACKEND_CPU;
    options.threads = 1;
    bk_context *context = NULL;
    bk_sim *sim = NULL;
    bk_error error;
    bk_status status = bk_context_create(&options, &context, &error);
    if (!status)
        status = bk_sim_create_from_text(context, bk_sim_example_text(argv[1]), NULL, &sim, &error);
    if (!status) status = bk_sim_advance(sim, &error);
    if (!status)
        status =
            bk_mesh_write(argv[2], bk_sim_positions(sim), bk_sim_triangles(sim), NULL, 0, &error);
    if (status) fprintf(stderr, "%s\n", error.message);
    bk_sim_destroy(sim);
    bk_context_destroy(context);
    return status != BK_OK;
}
