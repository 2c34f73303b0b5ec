/// Where prescribed vertices are at a time.
#ifndef BUCKRAM_SIM_MOTION_H
#define BUCKRAM_SIM_MOTION_H

#include "model.h"

/// Writes the place at `seconds` of each prescribed vertex of the model, and leaves the others.
void bk_sim_place_prescribed(const bk_sim_model *model, double seconds, double (*positions)[3]);

#endif
