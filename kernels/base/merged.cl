// The one entry point of a merged program, named BK_MERGED_ENTRY, which runs any kernel of the
// basics and of BK_OWN_KERNELS.
#include "merged.h"

#define BK_IF_ON_CPU(text)
#define BK_IF_ON_DEVICE(text) text
#define BK_IF_ON_BOTH(text) text

enum { BK_BASICS_BASE = BK_BEFORE_BASICS, BK_BASICS_KERNELS(BK_NUMBER_KERNEL) };
enum { BK_OWN_BASE = BK_BEFORE_OWN, BK_OWN_KERNELS(BK_NUMBER_KERNEL) };

#define BK_SHARED_OF_EACH(name)
#define BK_SHARED_OF_RANGE(name)
#define BK_SHARED_OF_TEAM(name) bk_##name##_shared name;
#define BK_SHARED_OF(name, kind, precision, where, task) BK_IF_ON_##where(BK_SHARED_OF_##kind(name))
typedef union {
    BK_BASICS_KERNELS(BK_SHARED_OF) BK_OWN_KERNELS(BK_SHARED_OF)
} bk_merged_shared;

#define BK_OFFSET_FIELD(type, name) uint64_t name;
#define BK_PLACED_ARRAY(type, name) (__global type *)(memory + call->name),
#define BK_PLACED_VALUE(type, name) call->name,
#define BK_UNPACK(name) \
    typedef struct { \
        BK_ARGS_##name(BK_OFFSET_FIELD, BK_VALUE_FIELD) \
    } packed_call; \
    __global const packed_call *call = (__global const packed_call *)(command + 1); \
    const bk_##name##_args args = {BK_ARGS_##name(BK_PLACED_ARRAY, BK_PLACED_VALUE)}

#define BK_RUN_EACH(name) \
    BK_FOR_TEAM (k, end - begin) bk_##name(&args, begin + k)
#if BK_WORKS_ALONE
#define BK_RUN_RANGE(name) bk_##name(&args, begin, end)
#else
#define BK_RUN_RANGE(name) \
    BK_FOR_TEAM (k, end - begin) bk_##name(&args, begin + k, begin + k + 1)
#endif
#define BK_RUN_TEAM(name) bk_##name(&args, begin, &shared->name)

// PoCL 3.1 crashes if a function that takes the local memory is not inlined.
#define BK_RUNNER(name, kind) \
    static __attribute__((always_inline)) void bk_run_##name( \
        __global uint8_t *memory, __global const bk_command *command, uint32_t begin, \
        uint32_t end, __local bk_merged_shared *shared) { \
        BK_UNPACK(name); \
        BK_RUN_##kind(name); \
    }
#define BK_RUNNER_OF(name, kind, precision, where, task) BK_IF_ON_##where(BK_RUNNER(name, kind))
BK_BASICS_KERNELS(BK_RUNNER_OF)
BK_OWN_KERNELS(BK_RUNNER_OF)

#define BK_CASE(name) \
    case BK_NUMBER_OF_##name: \
        bk_run_##name(memory, command, begin, end, &shared); \
        break;
#define BK_CASE_OF(name, kind, precision, where, task) BK_IF_ON_##where(BK_CASE(name))

// All members of a team take the same way, so all reach each barrier.
__kernel void BK_MERGED_ENTRY(__global uint8_t *memory, __global const uint8_t *inbox,
                              __global uint8_t *outbox, uint64_t parts, uint32_t part_count,
                              uint32_t first_team, uint32_t end_team, uint32_t grain) {
    __local bk_merged_shared shared;
    const uint32_t team = first_team + (uint32_t)get_group_id(0);
    if (team >= end_team) return;
    const bk_merged_args boxes = {memory, inbox, outbox, parts, part_count};
    const bk_merged_part part = bk_part_of_team(&boxes, team);
    uint64_t place = part.first_command;
    for (uint32_t done = 0; done < part.command_count; done++) {
        __global const bk_command *command = (__global const bk_command *)(inbox + place);
        const uint32_t begin = command->begin + (team - part.first_team) * command->span;
        const uint32_t end = begin + BK_MIN(command->span, command->end - begin);
        switch (command->number) {
            BK_BASICS_KERNELS(BK_CASE_OF)
            BK_OWN_KERNELS(BK_CASE_OF)
        default: bk_copy_words(&boxes, command, begin, end);
        }
        place += command->size;
        bk_team_barrier_for_global();
    }
}
