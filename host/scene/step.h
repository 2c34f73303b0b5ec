// A step: where each vertex starts and ends, on the backend. A scene has one for the caller's
// positions, and whatever moves vertices by itself opens its own.
#ifndef BK_SCENE_STEP_H
#define BK_SCENE_STEP_H

#include "positions.h"

/// How positions from the host reach a device.
typedef struct {
    bk_buffer points; ///< The caller's start and end, packed, each in its own precision.
    bk_buffer thicknesses, frictions; ///< The topology's, for the kernel that packs the paths.
    bk_buffer summaries;              ///< bk_summary: bounds of positions that lie on the device.
    bk_motion_input input;            ///< The step, with its views on the host's copy of `points`.
} bk_staging;

/// It must not be moved while it is open.
typedef struct {
    const bk_topology *topology;
    bk_engine *engine;
    bk_workspace workspace;
    bk_buffer paths;        ///< Each vertex's bk_path. A response changes their ends.
    bk_buffer states;       ///< Each vertex's BK_IS_ bits.
    bk_buffer counters;     ///< The BK_COUNTER_ words, by which kernels answer the host.
    const bk_buffer *rules; ///< Who collides with whom: the topology's rules, or `own_rules`.
    bk_buffer own_rules;
    bk_staging staging;
    bk_bounds bounds;
    bk_units units;
    double thickness;    ///< The least of any vertex.
    bool is_thick;       ///< Some vertex has a thickness.
    bool spares_surface; ///< Pairs that are close along the surface have none.
} bk_step;

/// The step must be closed even if this fails.
void bk_open_step(bk_step *step, const bk_topology *topology);

/// The working memory that bk_open_step takes.
size_t bk_size_of_step(const bk_topology *topology);

void bk_close_step(bk_step *step);

/// Makes the step see only pairs of two different objects.
void bk_skip_self_collisions(bk_step *step);

/// Uploads the positions, and makes every vertex active.
void bk_load_step(bk_step *step, const bk_motion_input *input);

/// Clears and then sets BK_IS_ bits of all vertices.
void bk_change_vertex_states(bk_step *step, uint32_t clear, uint32_t set);

/// Clears what the last step has left in the states, and makes every vertex active.
void bk_activate_vertices(bk_step *step);

/// After the step has left a lost device: fills its buffers again from what the host has.
void bk_restore_step(bk_step *step);

void bk_clear_counters(bk_step *step, uint32_t first, uint32_t count);

/// All counters, valid until the next launch; zeros after a failure.
const uint32_t *bk_read_counters(bk_step *step);

// staging.c

/// Lets the step take positions from the caller's buffers, and upload those from the host faster.
void bk_reserve_staging(bk_step *step);

/// Fills the paths from the input, wherever that lies, and returns their bounds.
bk_bounds bk_stage_paths(bk_step *step, const bk_motion_input *input);

/// Makes the host's copy of the paths, which must exist, that of the last input from the host.
void bk_restore_paths(bk_step *step);

#endif
