#include "commands.h"
#include "host/system/program.h"

#include <string.h>

static const command commands[] = {
    {"devices", FOR_DEVICES, 0, 0, "", "List the devices, and say which one auto picks",
     run_devices},
    {"detect", FOR_DETECT, 2, SIZE_MAX, "T0 T1 [T2 ...]", "Find the collisions of each step",
     run_detect},
    {"resolve", FOR_RESOLVE, 2, SIZE_MAX, "FRAMES... -o OUT",
     "Keep a step free of collisions, or repair an animation", run_resolve},
    {"verify", FOR_VERIFY, 0, 2, "[T0 T1 | DIR]", "Compare every byte from OpenCL and from the CPU",
     run_verify},
    {"proximity", FOR_PROXIMITY, 1, 1, "MESH --distance D", "Find the pairs within a distance",
     run_proximity},
    {"distance", FOR_DISTANCE, 2, SIZE_MAX, "MESH MESH [...]",
     "Find the least distance between meshes", run_distance},
    {"closest", FOR_CLOSEST, 2, 2, "MESH POINTS -o OUT",
     "Find the closest point of a mesh to each point", run_closest},
    {"rays", FOR_RAYS, 2, 2, "MESH RAYS -o OUT", "Find the first hit of each ray", run_rays},
    {"field", FOR_FIELD, 2, 2, "MESH POINTS -o OUT", "Bake a signed distance field, and sample it",
     run_field},
    {"generate", FOR_GENERATE, 1, 1, "NAME -o DIR", "Write a benchmark step, as t0.ply and t1.ply",
     run_generate},
    {"bench", FOR_BENCH, 1, SIZE_MAX, "FRAMES...", "Time the steps between recorded frames",
     run_bench},
    {"ccd", FOR_CCD, 1, 1, "QUERIES -o OUT", "Solve a CSV table of single queries", run_ccd},
    {"intersections", FOR_INTERSECTIONS, 1, 1, "MESH", "Find the triangles that intersect, exactly",
     run_repair},
    {"untangle", FOR_UNTANGLE, 1, 1, "MESH -o OUT", "Find a nearby mesh without intersections",
     run_repair},
    {"sweep", FOR_SWEEP, 1, 1, "FILE.json", "Find the collisions of rigid objects between poses",
     run_sweep},
    {"convex", FOR_CONVEX, 1, 1, "FILE.json -o OUT", "Find distances and depths of convex shapes",
     run_convex},
    {"dent", FOR_DENT, 1, 1, "FILE.json -o DIR", "Dent key-framed objects where they overlap",
     run_dent},
    {"simulate", FOR_SIMULATE, 1, 1, "SCENE.json -o DIR", "Simulate cloth and rods, a file a frame",
     run_simulate},
    {"convert", FOR_CONVERT, 1, SIZE_MAX, "FRAMES... -o OUT",
     "Write a mesh or frames in another format", run_convert},
    VIEW_COMMAND(refuse_view),
};

enum { COMMAND_COUNT = sizeof commands / sizeof *commands };

static bk_status dispatch(int argc, char **argv, invocation *call) {
    if (argc < 2) return BAD_USAGE(&call->error, "no command given; see 'buckram --help'");
    if (strcmp(argv[1], "view") == 0) BK_TRY(become_viewer(argv, &call->error));
    const bool asks_help = strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
                           strcmp(argv[1], "help") == 0;
    const char *name = asks_help && argc > 2 ? argv[2] : argv[1];
    const command *chosen = NULL;
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        if (strcmp(name, commands[i].name) == 0) chosen = &commands[i];
    if (chosen && !asks_help) return invocation_run(chosen, argc - 1, argv + 1, call);
    if (chosen) print_command_help(chosen);
    else if (asks_help && argc == 2) print_overview(commands, COMMAND_COUNT);
    else if (strcmp(name, "--version") == 0) printf("buckram %s\n", bk_version());
    else return BAD_USAGE(&call->error, "unknown command '%.100s'; see 'buckram --help'", name);
    return BK_OK;
}

int main(int argc, char **argv) {
    invocation call = invocation_begin();
    if (!bk_fetch_arguments(&argc, &argv))
        return invocation_end(&call, BK_NO_MEMORY(&call.error, NULL));
    return invocation_end(&call, dispatch(argc, argv, &call));
}
