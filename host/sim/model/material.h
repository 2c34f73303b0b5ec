/// The names, ranges and defaults of a material's numbers.
#ifndef BK_SIM_MODEL_MATERIAL_H
#define BK_SIM_MODEL_MATERIAL_H

#include "model.h"

/// A key of the scene file, and the double of bk_sim_material at `offset` that it sets.
typedef struct {
    const char *key;
    size_t offset;
    double least, most;
    bool excludes_least;
} bk_sim_material_key;

/// Ends with a NULL key.
extern const bk_sim_material_key bk_sim_material_keys[];

bk_sim_material bk_sim_default_material(bk_sim_kind kind);

#endif
