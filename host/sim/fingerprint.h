/// A hash of all that a scene's frames depend on, the same on every platform. The number of frames
/// and the file's spelling are not in it.
#ifndef BK_SIM_FINGERPRINT_H
#define BK_SIM_FINGERPRINT_H

#include "model/model.h"

#include <buckram/sim.h>

uint64_t bk_sim_model_fingerprint(const bk_sim_model *model);

/// That of the simulation's model.
uint64_t bk_sim_fingerprint(const bk_sim *sim);

#endif
