/// Where prescribed vertices are at a time.
#ifndef BK_SIM_MODEL_MOTION_H
#define BK_SIM_MODEL_MOTION_H

#include "model.h"

typedef struct bk_sim_key {
    double time, translate[3], degrees, scale[3];
} bk_sim_key;

/// It owns its arrays. Where two motions hold a vertex, the later one moves it.
struct bk_sim_motion {
    uint32_t *vertices;
    uint32_t vertex_count;
    double (*poses)[3]; ///< `pose_count` times the places of `vertices`, before the keys act.
    uint32_t pose_count;
    double pose_rate; ///< Poses a second.
    bk_sim_key *keys; ///< At least one; the first is at time 0, and times rise.
    uint32_t key_count;
    double pivot[3], axis[3];
    double spin; ///< Degrees a second.
    bool smooth;
};

/// Writes the place at `seconds` of each prescribed vertex of the model, and leaves the others.
void bk_sim_place_prescribed(const bk_sim_model *model, double seconds, double (*positions)[3]);

void bk_sim_motion_free(bk_sim_motion *motion);

#endif
