/// Reads a scene's JSON into a model.
#ifndef BK_SIM_SCENE_SCENE_H
#define BK_SIM_SCENE_SCENE_H

#include "host/base/array.h"
#include "host/base/heap.h"
#include "host/sim/model/model.h"

#include <buckram/sim.h>

typedef struct bk_sim_scene {
    bk_arena memory; ///< Owns the model's arrays, and the objects with their names.
    bk_sim_model model;
    bk_sim_object_info *objects;
    bk_array files; ///< The paths of the meshes and folders that it read, each ending in a NUL.
    const char **sources;    ///< For each object, the first of its files that is an OBJ, or NULL.
    bool follows_resolution; ///< Whether any shape does.
} bk_sim_scene;

/// `file` is for messages, and may be NULL. Free the scene even if this fails.
bk_status bk_sim_scene_read(const char *text, size_t size, const char *file,
                            const bk_sim_options *options, bk_sim_scene *scene, bk_error *error);

void bk_sim_scene_free(bk_sim_scene *scene);

#endif
