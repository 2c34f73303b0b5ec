// The calls that take a step of all worlds at once.
#include "worlds.h"

typedef struct {
    bk_worlds_call call;
    bk_view start, end;
    union {
        bk_detect_options detection;
        bk_resolve_options resolution;
        bk_truncate_options truncation;
    };
} worlds_step;

static void take_step(worlds_step *step, bk_scene *scene, bk_view start, bk_view end) {
    *step = (worlds_step){.call.scene = scene};
    step->start = bk_take_world_view(&step->call, start, "start");
    step->end = bk_take_world_view(&step->call, end, "end");
}

/// The first three arguments of a world's own call.
#define STEP_OF_WORLD(step, world) \
    (step)->call.scene->worlds->scenes[world], \
        bk_view_of_world((step)->call.scene->worlds, (step)->start, world), \
        bk_view_of_world((step)->call.scene->worlds, (step)->end, world)

static bk_status detect_world(void *data, uint32_t world, bk_error *error) {
    const worlds_step *step = data;
    return bk_detect(STEP_OF_WORLD(step, world), &step->detection, error);
}

bk_status bk_detect_worlds(bk_scene *scene, bk_view start, bk_view end,
                           const bk_detect_options *options, bk_error *error) {
    worlds_step step;
    take_step(&step, scene, start, end);
    bk_take_world_options(&step.call, options, &step.detection, sizeof step.detection);
    // A column that is fetched late costs a wait in every world.
    if (!step.detection.columns)
        step.detection.columns = BK_COLUMN_VERTICES | BK_COLUMN_FACES | BK_COLUMN_TIMES;
    return bk_call_worlds(&step.call, detect_world, &step, error);
}

static bk_status resolve_world(void *data, uint32_t world, bk_error *error) {
    const worlds_step *step = data;
    bk_resolve_options options = step->resolution;
    bk_output velocities;
    if (options.velocities) {
        velocities = bk_output_of_world(&step->call, 1, world);
        options.velocities = &velocities;
    }
    return bk_resolve(STEP_OF_WORLD(step, world), &options,
                      bk_output_of_world(&step->call, 0, world), error);
}

bk_status bk_resolve_worlds(bk_scene *scene, bk_view start, bk_view end,
                            const bk_resolve_options *options, bk_output resolved,
                            bk_error *error) {
    worlds_step step;
    take_step(&step, scene, start, end);
    bk_take_world_options(&step.call, options, &step.resolution, sizeof step.resolution);
    bk_take_world_output(&step.call, resolved, "resolved");
    if (step.resolution.velocities)
        bk_take_world_output(&step.call, *step.resolution.velocities, "velocities");
    const bk_worlds *worlds = scene->worlds;
    for (uint32_t k = 0; k < worlds->group.count; k++)
        worlds->scenes[k]->responder.warm_start.is_new = false;
    const bk_status status = bk_call_worlds(&step.call, resolve_world, &step, error);
    for (uint32_t k = 0; k < worlds->group.count && status != BK_OK && status != BK_PINCHED; k++)
        bk_take_back_warm_start(&worlds->scenes[k]->responder.warm_start);
    return status;
}

static bk_status truncate_world(void *data, uint32_t world, bk_error *error) {
    const worlds_step *step = data;
    return bk_truncate(STEP_OF_WORLD(step, world), &step->truncation,
                       bk_output_of_world(&step->call, 0, world), error);
}

bk_status bk_truncate_worlds(bk_scene *scene, bk_view start, bk_view end,
                             const bk_truncate_options *options, bk_output truncated,
                             bk_error *error) {
    worlds_step step;
    take_step(&step, scene, start, end);
    bk_take_world_options(&step.call, options, &step.truncation, sizeof step.truncation);
    bk_take_world_output(&step.call, truncated, "truncated");
    return bk_call_worlds(&step.call, truncate_world, &step, error);
}
