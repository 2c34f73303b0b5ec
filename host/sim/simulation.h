/// The inside of a bk_sim.
#ifndef BUCKRAM_SIM_SIMULATION_H
#define BUCKRAM_SIM_SIMULATION_H

#include "scene/scene.h"
#include "stepper.h"

struct bk_sim {
    bk_sim_scene scene;
    uint64_t fingerprint;
    bk_stepper *stepper;
    uint32_t frame;
    bk_frame_report report;    ///< Of the last advance.
    double seconds;            ///< Likewise.
    unsigned char *checkpoint; ///< The last one saved.
};

/// The same on every platform. It leaves out the number of frames.
uint64_t bk_sim_model_fingerprint(const bk_sim_model *model);

/// Tells the options' log where the start intersects or touches itself.
bk_status bk_sim_check_start(bk_context *context, const bk_sim_scene *scene,
                             const bk_sim_options *options, bk_error *error);

#endif
