// Reads what the program writes for itself: a dump's report, a run's record, a cached program.
#include "host/backend/opencl/opencl.h"
#include "host/tools/cli/run_folder.h"
#include "host/tools/verify/dump.h"
#include "simulation.h"
#include "support.h"

#include <string.h>

#define PATH "./report.json" // An entry of the cache has a folder in its path.

static void read_dump(void) {
    bk_error error = {0};
    bk_dump *dump = NULL;
    if (!accepted(bk_dump_read(".", &dump, &error), &error)) return;
    const bk_case *input = bk_dump_case(dump);
    const bk_scene_options *scene = &input->step.options;
    for (size_t v = 0; !input->queries && v < input->step.start.count; v++)
        require(scene->objects[v] < scene->object_count, "each vertex in an object");
    bk_dump_close(dump);
}

static void read_cache_entry(const uint8_t *data, size_t size) {
    const bk_heap heap = {0};
    size_t read = 0;
    unsigned char *binary = bk_cache_read(&heap, PATH, &read);
    require(!binary || read < size, "a program within its entry");
    bk_free(&heap, binary);
    if (size == 0 || !bk_cache_write("./entry", data, size)) return;
    binary = bk_cache_read(&heap, "./entry", &read);
    require(binary && read == size && memcmp(binary, data, size) == 0, "the same program");
    bk_free(&heap, binary);
}

static void read_roles(const uint8_t *data, size_t size) {
    write_input(RECORD_NAME, data, size);
    bk_error error = {0};
    bk_arena memory = {0};
    bk_mesh_roles roles = {0};
    const bool is_read = accepted(run_record_read_roles(".", &memory, &roles, &error), &error);
    for (size_t i = 0; is_read && i < roles.prescribed_count; i++)
        require((size_t)roles.prescribed[i].first + roles.prescribed[i].count <= roles.vertex_count,
                "pins within the mesh");
    bk_arena_free(&memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    write_input(PATH, data, size);
    read_dump();
    record_owner owner;
    bk_error error = {0};
    accepted(run_record_compare(PATH, small_simulation(), &owner, &error), &error);
    read_roles(data, size);
    read_cache_entry(data, size);
    return 0;
}
