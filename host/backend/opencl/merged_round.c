// A round of merged launches: one upload of their commands, the launches, and one download. Each
// launch is of one program, and takes the next command of every world that this program can run.
#include "merger.h"

/// A round ends so many launches after its first queue has run empty. More would save waits, and
/// cost launches in which that world stands idle.
enum { PATIENCE = 2 };

enum { MOST_LAUNCHES = 64 };

typedef struct {
    const bk_kernel_info *merged;
    uint64_t parts;
    uint32_t part_count, teams;
} planned_launch;

typedef struct {
    bk_merger *merger;
    bk_merged_queue *queues, *end;
    char *inbox;
    size_t sent, fetched; ///< Bytes of the two boxes so far.
    planned_launch launches[MOST_LAUNCHES];
    uint32_t launch_count;
    bool has_emptied_queue;
} round_plan;

/// The next command that is not planned yet, or NULL.
static bk_queued *next_of(bk_merged_queue *queue) {
    while (queue->planned < queue->count && !queue->entries[queue->planned].teams) queue->planned++;
    return queue->planned < queue->count ? queue->entries + queue->planned : NULL;
}

/// The program that the world which has been passed over most often needs next. The basics serve
/// where none needs any.
static const bk_kernel_info *choose_program(const round_plan *plan) {
    const bk_kernel_info *chosen = bk_fill_words_kernel.merged;
    uint32_t most = 0;
    for (bk_merged_queue *queue = plan->queues; queue < plan->end; queue++) {
        const bk_queued *next = next_of(queue);
        if (!next) continue;
        // Commands that any program can run may lead straight to one that only its own can.
        const bk_queued *last = queue->entries + queue->count - 1;
        while (!next->merged && next->teams <= 1 && next < last) next++;
        if (!next->merged || queue->idle < most) continue;
        chosen = next->merged;
        most = queue->idle + 1;
    }
    return chosen;
}

static void send_command(round_plan *plan, const bk_merged_queue *queue, bk_queued *entry) {
    const bk_command *queued = (const bk_command *)(queue->bytes + entry->command);
    bk_command *command = memcpy(plan->inbox + plan->sent, queued, queued->size);
    bk_copy_places *places = (bk_copy_places *)(command + 1);
    if (command->number == BK_COPY_IN) places->box = plan->sent + sizeof *command + sizeof *places;
    if (command->number == BK_COPY_OUT) {
        places->box = entry->box = plan->fetched;
        plan->fetched += (size_t)command->end * sizeof(uint32_t);
    }
    plan->sent += command->size;
}

static void add_part(round_plan *plan, bk_merged_queue *queue, planned_launch *launch) {
    bk_queued *next = next_of(queue);
    if (!next) return;
    bk_merged_part part = {plan->sent, launch->teams, 0};
    const uint32_t teams = next->teams;
    for (; next && (!next->merged || next->merged == launch->merged); next = next_of(queue)) {
        if (part.command_count && (teams > 1 || next->teams > 1)) break;
        send_command(plan, queue, next);
        part.command_count++;
        queue->planned++;
    }
    plan->has_emptied_queue |= !next;
    queue->idle = part.command_count ? 0 : queue->idle + 1;
    if (!part.command_count) return;
    plan->merger->parts[launch->part_count++] = part;
    launch->teams += teams;
}

static void plan_launches(round_plan *plan) {
    for (uint32_t late = 0; plan->launch_count < MOST_LAUNCHES && late <= PATIENCE;
         late += plan->has_emptied_queue) {
        planned_launch launch = {.merged = choose_program(plan)};
        for (bk_merged_queue *queue = plan->queues; queue < plan->end; queue++)
            add_part(plan, queue, &launch);
        if (!launch.part_count) return;
        launch.parts = plan->sent;
        memcpy(plan->inbox + plan->sent, plan->merger->parts,
               launch.part_count * sizeof(bk_merged_part));
        plan->sent += launch.part_count * sizeof(bk_merged_part);
        plan->launches[plan->launch_count++] = launch;
    }
}

static void reserve_boxes(round_plan *plan) {
    bk_merger *merger = plan->merger;
    size_t size = 0;
    for (bk_merged_queue *queue = plan->queues; queue < plan->end; queue++)
        if (next_of(queue))
            size += queue->size - next_of(queue)->command +
                    (queue->count - queue->planned) * sizeof(bk_merged_part);
    if (!size) return;
    if (merger->is_lost) merger->engine.error = merger->failure;
    bk_grow(&merger->workspace, &merger->memory, merger->top, merger->memory.storage.size / 4 * 4);
    bk_grow(&merger->workspace, &merger->inbox, size, 0);
    plan->inbox = bk_host_memory(&merger->engine, &merger->inbox);
}

/// Returns the outbox.
static const char *run_launches(const round_plan *plan) {
    bk_merger *merger = plan->merger;
    bk_engine *engine = &merger->engine;
    bk_grow(&merger->workspace, &merger->outbox, plan->fetched, 0);
    bk_send(engine, &merger->inbox, plan->sent);
    for (const planned_launch *l = plan->launches; l < plan->launches + plan->launch_count; l++)
        bk_launch(engine, l->merged, 0, l->teams,
                  &(const bk_merged_call){&merger->memory, &merger->inbox, &merger->outbox,
                                          l->parts, l->part_count});
    const char *outbox = bk_download(engine, &merger->outbox, plan->fetched);
    if (!outbox) bk_finish(engine);
    return outbox;
}

/// After a failure, all commands are dropped.
static void deliver(bk_merger *merger, bk_merged_queue *queue, const char *outbox) {
    if (!bk_is_ok(&merger->engine) && (queue->delivered < queue->planned || next_of(queue))) {
        queue->planned = queue->count;
        queue->has_failed = true;
    }
    for (; queue->delivered < queue->planned; queue->delivered++) {
        const bk_queued *entry = queue->entries + queue->delivered;
        if (entry->host && outbox) memcpy(entry->host, outbox + entry->box, entry->size);
        if (!entry->released) continue;
        entry->released->next_free = merger->free_blocks[entry->released->size_class];
        merger->free_blocks[entry->released->size_class] = entry->released;
    }
    if (queue->delivered == queue->count)
        queue->count = queue->size = queue->delivered = queue->planned = 0;
}

void bk_run_merged_round(bk_merger *merger, bk_merged_queue *queues, uint32_t count) {
    bk_engine *engine = &merger->engine;
    bk_engine_begin(engine);
    round_plan plan = {.merger = merger, .queues = queues, .end = queues + count};
    reserve_boxes(&plan);
    if (plan.inbox) plan_launches(&plan);
    const char *outbox = run_launches(&plan);
    for (uint32_t k = 0; k < count; k++) deliver(merger, queues + k, outbox);
    merger->build_seconds += engine->build_seconds;
    if (bk_is_ok(engine)) return;
    merger->failure = engine->error;
    merger->is_lost = engine->may_leave_device;
}
