/// The inside of a bk_sim.
#ifndef BK_SIM_SIMULATION_H
#define BK_SIM_SIMULATION_H

#include "host/sim/scene/scene.h"

struct bk_sim {
    bk_sim_scene scene;
    uint64_t fingerprint, former_fingerprint;
    struct bk_stepper *stepper;
    uint32_t frame;
    unsigned char *checkpoint; ///< The last one saved.
};

/// Tells the options' log where the start intersects or touches itself.
bk_status bk_sim_check_start(bk_context *context, const bk_sim_scene *scene,
                             const bk_sim_options *options, bk_error *error);

/// A hash of all that a scene's frames depend on, the same on every platform. The number of frames
/// and the file's spelling are not in it.
uint64_t bk_sim_model_fingerprint(const bk_sim_model *model);

/// The hash as it was before texture coordinates counted and seams could repeat a vertex.
uint64_t bk_sim_model_former_fingerprint(const bk_sim_model *model);

/// Whether a checkpoint or a run that stores this fingerprint is of the simulation's scene.
static inline bool bk_sim_owns(const bk_sim *sim, uint64_t fingerprint) {
    return fingerprint == sim->fingerprint || fingerprint == sim->former_fingerprint;
}

#endif
