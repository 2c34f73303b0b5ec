#include "worlds.h"

#include <stdatomic.h>

/// A world keeps one thread busy for every so many primitives.
enum { PRIMITIVES_PER_THREAD = 4096 };

/// About the least that a world takes, and more for each primitive.
enum { WORLD_BYTES = 64 << 10, PRIMITIVE_BYTES = 128 };

static bool pays_side_by_side(const bk_context *owner, uint32_t count, size_t size) {
    const uint32_t threads = owner->cpu.info.threads;
    // With two for each thread, a slow world does not leave the other threads idle for long.
    return !bk_is_on_device(&owner->engine) && !owner->engine.times && threads > 1 &&
           count / 2 >= BK_MIN(threads, size / PRIMITIVES_PER_THREAD + 1);
}

static bk_context *open_own_context(bk_world_group *group, uint32_t world) {
    bk_context *owner = group->owner, *own = bk_new(&owner->engine, 1, sizeof *own);
    if (!own) return NULL;
    own->owner = owner;
    own->options = owner->options;
    own->options.run_jobs = NULL;
    bk_cpu_open_one_thread(&own->cpu, &owner->cpu, &own->options, &owner->engine.error);
    own->engine = bk_cpu_engine(&own->cpu);
    own->info = own->opencl.info = owner->info;
    if (!group->merger) return own;
    own->engine.on = own->engine.device = bk_merged_processor(group->merger, world);
    own->engine.may_leave_device = owner->engine.may_leave_device;
    return own;
}

void bk_open_world_group(bk_world_group *group, bk_context *owner, uint32_t count, size_t size) {
    bk_engine *engine = &owner->engine;
    *group =
        (bk_world_group){owner, count, .runners = bk_new(engine, count, sizeof *group->runners)};
    bk_check_machine(owner, count, WORLD_BYTES + PRIMITIVE_BYTES * size, "worlds");
    if (!bk_is_ok(engine)) return;
    bk_place_job(owner, count * size);
    if (!engine->budget && bk_can_merge(engine)) group->merger = bk_merger_create(engine, count);
    else bk_place_job(owner, size);
    group->has_own_contexts =
        group->merger || (!engine->budget && pays_side_by_side(owner, count, size));
    for (uint32_t k = 0; k < count && bk_is_ok(engine); k++)
        group->runners[k].context = group->has_own_contexts ? open_own_context(group, k) : owner;
}

void bk_close_world_group(bk_world_group *group) {
    const bk_heap *heap = &group->owner->cpu.heap;
    for (uint32_t k = 0; group->has_own_contexts && k < group->count; k++) {
        if (group->runners[k].context) bk_cpu_close(&group->runners[k].context->cpu);
        bk_free(heap, group->runners[k].context);
    }
    bk_merger_destroy(group->merger);
    bk_free(heap, group->runners);
}

typedef struct {
    bk_world_group *group;
    bk_world_task *task;
    void *data;
    uintptr_t caller;
    bool is_merged;
    atomic_bool is_cancelled;
    bk_stage stage; ///< The last that a world on the calling thread has reported,
    uint32_t round; ///< and its round.
} world_run;

static void report_progress(void *data) {
    world_run *run = data;
    const bk_context_options *options = &run->group->owner->options;
    if (!options->progress || run->is_cancelled) return;
    run->is_cancelled = options->progress(options->user, run->stage, run->round) != 0;
    bk_set_default_modes();
}

/// The caller's callback must run on its own thread and stack.
static int note_progress(void *data, bk_stage stage, uint32_t round) {
    world_run *run = data;
    if (bk_thread_identity() == run->caller) {
        run->stage = stage;
        run->round = round;
        if (!run->is_merged) report_progress(run);
    }
    return run->is_cancelled;
}

static void run_world(void *data, uint32_t world) {
    world_run *run = data;
    bk_world_runner *runner = run->group->runners + world;
    bk_context *context = runner->context;
    context->notes = &runner->notes;
    if (context->owner && context->options.progress) {
        context->options.progress = note_progress;
        context->options.user = run;
    }
    runner->status = run->task(run->data, world, &runner->error);
    context->notes = NULL;
    context->options.progress = run->group->owner->options.progress;
    context->options.user = run->group->owner->options.user;
}

static void run_range(const void *data, uint32_t begin, uint32_t end) {
    for (uint32_t world = begin; world < end; world++) run_world((void *)data, world);
}

static bool has_failed(const bk_world_runner *runner) {
    return runner->status != BK_OK && runner->status != BK_PINCHED;
}

static void run_in_turn(world_run *run, bk_error *error) {
    bk_world_group *group = run->group;
    bk_engine *engine = &group->owner->engine;
    group->owner->times.count = 0;
    for (uint32_t k = 0; k < group->count; k++) {
        const size_t before = engine->used;
        run_world(run, k);
        if (!has_failed(group->runners + k)) continue;
        if (!engine->refused) return;
        // The worlds that have not run yet are likely to need as much more as this one.
        const size_t more = engine->refused + (BK_MAX(engine->used, before) - before);
        engine->refused += more * (group->count - 1 - k);
        bk_engine_end(engine, error);
        return;
    }
}

/// Once the device is lost to the owner or to a world, it is to all.
static void share_loss(bk_world_group *group) {
    bk_engine *engine = &group->owner->engine;
    if (group->merger->is_lost && !engine->has_lost_device) {
        engine->error = group->merger->failure;
        engine->has_backend_failed = true;
        bk_fall_back(group->owner);
    }
    if (!engine->has_lost_device) return;
    group->merger->is_lost = true;
    for (uint32_t k = 0; k < group->count; k++) {
        bk_engine *own = &group->runners[k].context->engine;
        own->on = own->cpu;
        own->has_lost_device = true;
    }
}

static void run_at_once(world_run *run, bk_error *error) {
    bk_world_group *group = run->group;
    bk_enter(group->owner);
    bk_use_device(group->owner, group->merger != NULL);
    if (group->merger) share_loss(group);
    run->is_merged = group->merger && !group->merger->is_lost;
    if (!run->is_merged)
        bk_parallel_for(group->owner->cpu.pool, 0, group->count, 1, run_range, run);
    else if (bk_run_merged(group->merger, run_world, report_progress, run, error))
        share_loss(group);
    bk_leave(group->owner, NULL);
}

/// Worlds tend to have the same faults, so only the first one's warnings are given in full.
static void give_warnings(const bk_world_group *group) {
    uint32_t warned = 0, last = 0;
    for (uint32_t k = 0; k < group->count; k++) {
        const bk_notes *notes = &group->runners[k].notes;
        if (!notes->size) continue;
        last = k;
        if (warned++) continue;
        for (const char *text = notes->text; text < notes->text + notes->size;
             text += strlen(text) + 1)
            bk_log(group->owner, BK_LOG_WARNING, "world %u: %s", k, text);
    }
    if (warned > 1)
        bk_log(group->owner, BK_LOG_WARNING, "%u worlds have warnings, the last being world %u",
               warned, last);
}

static void name_first_failure(const bk_world_group *group, bk_error *error) {
    const bk_world_runner *runners = group->runners;
    uint32_t pinched = 0, first = 0;
    for (uint32_t k = 0; k < group->count; k++) {
        if (runners[k].status == BK_ERROR_CANCELLED)
            bk_fail(error, BK_ERROR_CANCELLED, "%s", runners[k].error.message);
        else if (has_failed(runners + k))
            bk_fail(error, runners[k].status, "world %u: %s", k, runners[k].error.message);
        else if (runners[k].status == BK_PINCHED && pinched++ == 0) first = k;
    }
    if (pinched)
        bk_fail(error, BK_PINCHED, "%u of the worlds %s pinched; world %u: %s", pinched,
                pinched == 1 ? "is" : "are", first, runners[first].error.message);
}

bk_status bk_run_worlds(bk_world_group *group, bk_world_task *task, void *data, bk_error *error) {
    world_run run = {group, task, data, bk_thread_identity(), .stage = BK_STAGE_REFIT};
    for (uint32_t k = 0; k < group->count; k++) {
        group->runners[k].status = BK_OK;
        group->runners[k].notes.size = 0;
    }
    const bk_modes modes = bk_take_modes();
    bk_error failure = {0};
    if (group->has_own_contexts) run_at_once(&run, &failure);
    else run_in_turn(&run, &failure);
    give_warnings(group);
    name_first_failure(group, &failure);
    bk_restore_modes(&modes);
    return bk_report(&failure, error);
}

size_t bk_peak_of_worlds(const bk_world_group *group) {
    size_t peak = group->owner->engine.peak;
    if (group->merger && !group->merger->is_lost) return peak + group->merger->engine.peak;
    for (uint32_t k = 0; group->has_own_contexts && k < group->count; k++)
        peak += group->runners[k].context->engine.peak;
    return peak;
}
