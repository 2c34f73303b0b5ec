#include "model.h"

#include "turn.h"

#include <math.h>

// Exact where nothing changes, so that what stands still has no velocity.
static double blend(double from, double to, double share) {
    return from + share * (to - from);
}

static bk_sim_key key_at(const bk_sim_motion *motion, double seconds) {
    uint32_t low = 0, high = motion->key_count;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        if (motion->keys[middle].time <= seconds) low = middle;
        else high = middle;
    }
    bk_sim_key key = motion->keys[low];
    if (high == motion->key_count) return key;
    const bk_sim_key *next = &motion->keys[high];
    double share = (seconds - key.time) / (next->time - key.time);
    if (motion->smooth) share = share * share * (3 - 2 * share);
    key.degrees = blend(key.degrees, next->degrees, share);
    for (int k = 0; k < 3; k++) {
        key.translate[k] = blend(key.translate[k], next->translate[k], share);
        key.scale[k] = blend(key.scale[k], next->scale[k], share);
    }
    return key;
}

static void apply(const bk_sim_motion *motion, double seconds, double (*positions)[3]) {
    const bk_sim_key key = key_at(motion, seconds);
    const bk_turn turn = bk_sim_turn_of(key.degrees + motion->spin * seconds);
    const double pose = fmin(seconds * motion->pose_rate, motion->pose_count - 1);
    const size_t before = (size_t)pose, after = before + (before + 1 < motion->pose_count);
    for (size_t i = 0; i < motion->vertex_count; i++) {
        const double *from = motion->poses[before * motion->vertex_count + i];
        const double *to = motion->poses[after * motion->vertex_count + i];
        double place[3], arm[3], moved[3];
        for (int k = 0; k < 3; k++) {
            place[k] = blend(from[k], to[k], pose - (double)before);
            arm[k] = place[k] - motion->pivot[k];
            moved[k] = arm[k] * key.scale[k];
        }
        bk_sim_rotate(motion->axis, turn, moved);
        for (int k = 0; k < 3; k++)
            positions[motion->vertices[i]][k] = place[k] + (moved[k] - arm[k]) + key.translate[k];
    }
}

void bk_sim_place_prescribed(const bk_sim_model *model, double seconds, double (*positions)[3]) {
    for (uint32_t v = 0; v < model->vertex_count; v++)
        for (int k = 0; k < 3 && model->prescribed[v]; k++) positions[v][k] = model->start[v][k];
    for (uint32_t m = 0; m < model->motion_count; m++)
        apply(&model->motions[m], fmax(seconds, 0), positions);
}
