#include "commands.h"
#include "host/tools/generators/scenes.h"

void print_overview(const command *commands, size_t count) {
    printf("Buckram keeps deforming meshes from passing through each other.\n\n"
           "usage: buckram COMMAND [OPTIONS]\n\n");
    for (size_t i = 0; i < count; i++)
        printf("  %-13s %-18s %s\n", commands[i].name, commands[i].operands, commands[i].summary);
    printf("\nMeshes are PLY, OBJ, STL or OFF. 'buckram COMMAND --help' lists a command's "
           "options,\nand 'buckram --version' prints the version.\n\n"
           "exit: 0 done, 1 verify found a difference, 2 bad usage or input,\n"
           "      3 pinched or intersections left, 4 the device, memory or disk failed\n");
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

static const struct {
    unsigned commands;
    const char *text;
} remarks[] = {
    {FOR_DETECT, "A folder stands for its meshes, in which frame 2 comes before 10."},
    {FOR_DETECT,
     "-o OUT.vtp, or OUT.pvd for several steps, gives ParaView each vertex's time of impact."},
    {FOR_RESOLVE,
     "Two files are a step. OUT is then .ply, .obj, .stl, .off, or .vtp with each vertex's time\n"
     "of impact, zone and correction. A folder, three or more files, or a point cache are an\n"
     "animation. OUT is then a folder, .pc2 or .glb, and the same command continues a killed run."},
    {FOR_VERIFY, "Without files it runs a built-in suite; with DIR it replays a dump."},
    {FOR_CLOSEST | FOR_FIELD, "POINTS is a CSV table of x,y,z, and OUT has a row for each."},
    {FOR_RAYS, "RAYS is a CSV table of x,y,z,dx,dy,dz, and OUT has a row for each."},
    {FOR_GENERATE,
     "NAME is kick, for the frames of a skirt and a figure (4000 triangles), or one of:"},
    {FOR_BENCH, "FRAMES are two files or more, or one folder, in which frame 2 comes before 10."},
    {FOR_SWEEP,
     "FILE is like {\"objects\": [{\"mesh\": \"a.obj\", \"start\": POSE, \"end\": POSE,\n"
     "\"turn\": [0, 0, 180]}, {\"mesh\": \"b.obj\", \"parent\": 0}]}."},
    {FOR_CONVEX, "FILE is like {\"objects\": [{\"mesh\": \"a.obj\", \"pose\": POSE},\n"
                 "{\"points\": [[0, 0, 0]], \"radius\": 1}], \"pairs\": [[0, 1]]}."},
    {FOR_SWEEP | FOR_CONVEX, "A POSE is {\"position\": [x, y, z], \"rotation\": [x, y, z, w]}."},
    {FOR_DENT, "FILE is like {\"objects\": [{\"mesh\": \"sheet.obj\", \"deform\": [0, 0, 1, 1]},\n"
               "{\"mesh\": \"ball.obj\", \"frames\": \"FOLDER\", \"rigidity\": 10}]}."},
    {FOR_SIMULATE,
     "The same command again continues an interrupted run. These names stand for built-in scenes:"},
    {FOR_CONVERT,
     "One mesh becomes .ply, .obj, .stl, .off or .vtp. Frames, a folder of them or a .pc2\n"
     "become .pvd for ParaView, or in floats .pc2 with its .obj, or .glb."},
    {FOR_VIEW, "PATH is a mesh, several meshes, the frames of one, a folder of frames, a .pc2, a "
               "scene file,\n"
               "or a built-in scene. The window's panel lists the keys."},
};

static void print_names(const char *(*name_at)(size_t index)) {
    printf(" ");
    for (size_t i = 0; name_at(i); i++) printf(" %s", name_at(i));
    printf("\n");
}

void print_command_help(const command *chosen) {
    printf("usage: buckram %s %s%s[OPTIONS]\n\n%s.\n", chosen->name, chosen->operands,
           *chosen->operands ? " " : "", chosen->summary);
    for (size_t i = 0; i < sizeof remarks / sizeof *remarks; i++)
        if (remarks[i].commands & chosen->bit) printf("%s\n", remarks[i].text);
    if (chosen->bit == FOR_GENERATE) print_names(bk_step_name);
    if (chosen->bit == FOR_SIMULATE) print_names(bk_sim_example_name);
    print_options(chosen, "options", 0, FIRST_DIAGNOSIS_OPTION);
    print_options(chosen, "for diagnosis", FIRST_DIAGNOSIS_OPTION, OPTION_COUNT);
}
