#include "commands.h"
#include "scenes/scenes.h"

#include <buckram/sim.h>

void print_overview(const command *commands, size_t count) {
    printf("Buckram keeps deforming meshes from passing through each other.\n\n"
           "usage: buckram COMMAND [OPTIONS]\n\n");
    for (size_t i = 0; i < count; i++)
        printf("  %-9s %-18s %s\n", commands[i].name, commands[i].operands, commands[i].summary);
    printf("\nMeshes are PLY, OBJ, STL or OFF. 'buckram COMMAND --help' lists a command's "
           "options,\nand 'buckram --version' prints the version.\n\n"
           "exit: 0 done, 1 verify found a difference, 2 bad usage or input,\n"
           "      3 vertices are pinched, 4 the device, memory or disk failed\n");
}

static void print_options(const command *chosen, const char *heading, int first, int end) {
    for (int id = first; id < end; id++) {
        const option_entry *option = &option_table[id];
        if (!(option->commands & chosen->bit)) continue;
        if (heading) printf("\n%s:\n", heading);
        heading = NULL;
        char form[64];
        snprintf(form, sizeof form, "%s--%s %s", id == OPTION_OUTPUT ? "-o, " : "", option->name,
                 option->value ? option->value : "");
        printf("  %-31s %s\n", form, option->help);
    }
}

void print_command_help(const command *chosen) {
    printf("usage: buckram %s %s%s[OPTIONS]\n\n%s.\n", chosen->name, chosen->operands,
           *chosen->operands ? " " : "", chosen->summary);
    if (chosen->bit == FOR_GENERATE) {
        printf("NAME is one of:");
        for (size_t i = 0; bk_step_name(i); i++) printf(" %s", bk_step_name(i));
        printf("\n");
    }
    if (chosen->bit == FOR_SIMULATE) {
        printf("The same command again continues an interrupted run. These names stand for "
               "built-in scenes:\n ");
        for (size_t i = 0; bk_sim_example_name(i); i++) printf(" %s", bk_sim_example_name(i));
        printf("\n");
    }
    if (chosen->bit == FOR_SWEEP)
        printf("FILE is like {\"objects\": [{\"mesh\": \"a.obj\", \"start\": POSE, \"end\": POSE,\n"
               "\"turn\": [0, 0, 180]}, {\"mesh\": \"b.obj\", \"parent\": 0}]}.\n");
    if (chosen->bit == FOR_CONVEX)
        printf("FILE is like {\"objects\": [{\"mesh\": \"a.obj\", \"pose\": POSE},\n"
               "{\"points\": [[0, 0, 0]], \"radius\": 1}], \"pairs\": [[0, 1]]}.\n");
    if (chosen->bit & (FOR_SWEEP | FOR_CONVEX))
        printf("A POSE is {\"position\": [x, y, z], \"rotation\": [x, y, z, w]}.\n");
    if (chosen->bit == FOR_DENT)
        printf("FILE is like {\"objects\": [{\"mesh\": \"sheet.obj\", \"deform\": [0, 0, 1, 1]},\n"
               "{\"mesh\": \"ball.obj\", \"frames\": \"FOLDER\", \"rigidity\": 10}]}.\n");
    if (chosen->bit == FOR_VERIFY)
        printf("Without files it runs a built-in suite; with DIR it replays a dump.\n");
    if (chosen->bit == FOR_DETECT)
        printf("-o OUT.vtp, or OUT.pvd for several steps, gives ParaView each vertex's time of "
               "impact.\n");
    if (chosen->bit == FOR_RESOLVE)
        printf("OUT is .ply, .obj, .stl, .off, or .vtp with each vertex's time of impact, zone and "
               "correction.\n");
    if (chosen->bit == FOR_CONVERT)
        printf("One mesh becomes .ply, .obj, .stl, .off or .vtp. Frames, or a folder of them, "
               "become\n.pvd for ParaView or .pc2 for Blender, which holds floats.\n");
    if (chosen->bit & FOR_BATCHES)
        printf("%s, and OUT has a row for each.\n", chosen->bit == FOR_RAYS
                                                        ? "RAYS is a CSV table of x,y,z,dx,dy,dz"
                                                        : "POINTS is a CSV table of x,y,z");
    if (chosen->bit == FOR_BENCH)
        printf("FRAMES are two files or more, or one folder, in which frame 2 comes before 10.\n");
    if (chosen->bit == FOR_VIEW)
        printf("PATH is a mesh, several meshes, the frames of one, a folder of frames, a scene "
               "file,\nor a built-in scene. The window's panel lists the keys.\n");
    print_options(chosen, "options", 0, OPTION_ISA);
    print_options(chosen, "for diagnosis", OPTION_ISA, OPTION_COUNT);
}
