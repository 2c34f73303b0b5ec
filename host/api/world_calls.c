// What all calls on many worlds share: their arguments, outputs and totals.
#include "worlds.h"

static size_t check_count(bk_worlds_call *call, size_t given, const char *name) {
    const bk_worlds *worlds = call->scene->worlds;
    const size_t count = (size_t)worlds->vertex_count * worlds->group.count;
    if (given != count)
        bk_fail(&call->checks, BK_ERROR_INPUT, "%s has %zu vertices, but %u worlds of %u need %zu",
                name, given, worlds->group.count, worlds->vertex_count, count);
    return count;
}

bk_view bk_take_world_view(bk_worlds_call *call, bk_view view, const char *name) {
    bk_check_view(&view, name, check_count(call, view.count, name), &call->checks);
    return view;
}

void bk_take_world_output(bk_worlds_call *call, bk_output output, const char *name) {
    bk_check_output(&output, name, check_count(call, output.count, name), &call->checks);
    call->outputs[call->output_count++] = output;
}

void bk_take_world_options(bk_worlds_call *call, const void *given, void *own, size_t size) {
    bk_read_options(given, own, size, &call->checks);
    memcpy(own, &size, sizeof size);
}

static void reserve_copies(bk_worlds_call *call) {
    if (call->checks.status != BK_OK || !call->output_count) return;
    bk_worlds *worlds = call->scene->worlds;
    const bk_heap *heap = &worlds->group.owner->cpu.heap;
    const size_t count = call->outputs[0].count, each = count * sizeof(bk_vec),
                 size = call->output_count * each;
    if (size > worlds->scratch_size || !worlds->scratch) {
        bk_free(heap, worlds->scratch);
        worlds->scratch = bk_allocate_aligned(heap, size, &call->checks);
        worlds->scratch_size = size;
    }
    for (int k = 0; k < call->output_count && worlds->scratch; k++) {
        const bk_scalar scalar = call->outputs[k].scalar;
        call->copies[k] =
            (bk_output){worlds->scratch + k * each, count, bk_point_size(scalar), scalar};
    }
}

bk_output bk_output_of_world(const bk_worlds_call *call, int output, uint32_t world) {
    bk_output own = call->copies[output];
    own.count = call->scene->worlds->vertex_count;
    own.data = (char *)own.data + own.stride * own.count * world;
    return own;
}

static void copy_output(bk_output from, bk_output to) {
    if (to.stride == from.stride && to.count) memcpy(to.data, from.data, to.count * to.stride);
    else
        for (size_t v = 0; v < to.count; v++)
            memcpy((char *)to.data + v * to.stride, (char *)from.data + v * from.stride,
                   from.stride);
}

/// Any NaN is that of every world.
static void add_result(bk_result *total, const bk_result *own, bool is_first) {
    for (int k = 0; k < BK_COUNT_COUNT; k++)
        total->counts[k] = k == BK_COUNT_LEGS || k == BK_COUNT_ROUNDS
                               ? BK_MAX(total->counts[k], own->counts[k])
                               : total->counts[k] + own->counts[k];
    for (int k = 0; k < BK_QUALITY_COUNT; k++)
        total->qualities[k] = is_first ? own->qualities[k]
                              : k == BK_QUALITY_LEAST_GAP
                                  ? bk_min(total->qualities[k], own->qualities[k])
                                  : bk_max(total->qualities[k], own->qualities[k]);
    for (int k = 0; k < BK_STAGE_COUNT; k++) total->seconds[k] += own->seconds[k];
    total->earliest = bk_min(total->earliest, own->earliest);
    total->ending = BK_MAX(total->ending, own->ending);
}

static double setup_of(const bk_worlds *worlds) {
    double seconds = 0;
    for (uint32_t k = 0; k < worlds->group.count; k++) seconds += worlds->scenes[k]->setup_seconds;
    return seconds;
}

/// The worlds' clocks ran at the same time, so they give only each stage's share of the call.
static void share_seconds(bk_scene *scene, double elapsed, double setup) {
    bk_merger *merger = scene->worlds->group.merger;
    const double building = merger ? merger->build_seconds : 0;
    if (merger) merger->build_seconds = 0;
    double *seconds = scene->result.seconds;
    const double all = seconds[BK_STAGE_TOTAL] + setup;
    const double factor = all > 0 ? (elapsed - building) / all : 0;
    for (int k = 0; k < BK_STAGE_COUNT; k++) seconds[k] *= factor;
    seconds[BK_STAGE_SETUP] = scene->setup_seconds += building + setup * factor;
}

bk_status bk_call_worlds(bk_worlds_call *call, bk_world_task *task, void *data, bk_error *error) {
    bk_scene *scene = call->scene;
    bk_worlds *worlds = scene->worlds;
    const bk_modes modes = bk_take_modes();
    const double began = bk_now(), setup = setup_of(worlds);
    reserve_copies(call);
    const bk_status status = call->checks.status != BK_OK
                                 ? bk_report(&call->checks, error)
                                 : bk_run_worlds(&worlds->group, task, data, error);
    const bool has_outputs = status == BK_OK || status == BK_PINCHED;
    for (int k = 0; k < call->output_count && has_outputs; k++)
        copy_output(call->copies[k], call->outputs[k]);
    bk_clear_result(&scene->result);
    for (uint32_t k = 0; k < worlds->group.count; k++) {
        bk_result *own = &worlds->scenes[k]->result;
        if (!has_outputs) bk_clear_result(own);
        add_result(&scene->result, own, k == 0);
    }
    scene->result.counts[BK_COUNT_MEMORY] = bk_peak_of_worlds(&worlds->group);
    share_seconds(scene, bk_now() - began, setup_of(worlds) - setup);
    bk_restore_modes(&modes);
    return status;
}
