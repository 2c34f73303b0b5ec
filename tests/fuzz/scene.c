// Reads a scene file into the simulator's model.
#include "host/sim/scene/scene.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (may_leave_folder(data, size)) return 0;
    bk_sim_options options = BK_SIM_OPTIONS_INIT;
    options.resolution = 3;
    bk_sim_scene scene = {0};
    bk_error error = {0};
    accepted(bk_sim_scene_read((const char *)data, size, NULL, &options, &scene, &error), &error);
    bk_sim_scene_free(&scene);
    return 0;
}
