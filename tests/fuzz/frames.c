// Reads two frames, in any formats, as a step and as a sequence, and sorts lines as frames' names.
#include "host/io/formats.h"
#include "host/io/sequence.h"
#include "host/io/step.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require_order(char *text) {
    const char *a = strtok(text, "\n"), *b = strtok(NULL, "\n"), *c = strtok(NULL, "\n");
    if (!c) return;
    bk_xml_can_hold(a);
    const int ab = bk_compare_frame_names(a, b), bc = bk_compare_frame_names(b, c);
    require((ab < 0) == (bk_compare_frame_names(b, a) > 0), "one order for two names");
    require((ab == 0) == (strcmp(a, b) == 0), "a tie only with itself");
    require(ab >= 0 || bc >= 0 || bk_compare_frame_names(a, c) < 0, "one order for three names");
}

static void read_step(bk_frame_files frames) {
    const bk_step_files files = {.mesh = frames, .obstacles = &frames, .obstacle_count = 1};
    bk_step_reader *reader = NULL;
    bk_error error = {0};
    if (!accepted(bk_step_reader_open(&files, &reader, &error), &error)) return;
    const bk_step_input step = bk_step_reader_input(reader);
    require(step.start.count == step.end.count, "as many vertices at both ends");
    const bk_mesh_parts parts = {.positions = step.end,
                                 .triangles = step.triangles,
                                 .edges = step.options.edges,
                                 .edge_count = step.options.edge_count};
    require(!bk_mesh_check_parts("any.ply", &parts, &error), error.message);
    bk_step_reader_close(reader);

    static const char *const outputs[] = {"out.pvd", "out.pc2", "out.glb", "out_0000.vtp",
                                          "out_0001.vtp"};
    bk_mesh_size size;
    for (int i = 0; i < 3; i++)
        accepted(bk_frames_convert(&(bk_conversion){.frames = frames, .frame_rate = 30}, outputs[i],
                                   &size, &error),
                 &error);
    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) remove(outputs[i]);
}

/// The first @ parts the frames. Their names have no extension, so their content says the format.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const uint8_t *mark = memchr(data, '@', size);
    if (mark) {
        write_input("first", data, (size_t)(mark - data));
        write_input("second", mark + 1, size - (size_t)(mark + 1 - data));
        read_step((bk_frame_files){(const char *[]){"first", "second"}, 2, NULL});
    }
    char *text = calloc(size + 1, 1);
    if (text) require_order(memcpy(text, data, size));
    free(text);
    return 0;
}
