// A merged launch runs the kernels of many worlds at once. All their arrays lie in one buffer, the
// *memory*. The host describes each kernel call in a command, and sends those to an *inbox*.
#ifndef BK_KERNELS_BASE_MERGED_H
#define BK_KERNELS_BASE_MERGED_H

#include "team.h"

enum { BK_MERGED_MEMBERS = 128 };

/// What a command can run: a copy from the inbox or to the outbox, a kernel of the basics, which
/// every merged program has, or one of the program's own. Kernels count on in their lists' order.
enum { BK_COPY_IN, BK_COPY_OUT, BK_BEFORE_BASICS = BK_COPY_OUT, BK_BEFORE_OWN = 31 };

/// The kernel's arguments follow it, with each array as its offset in the memory.
typedef struct {
    uint64_t size;               ///< Bytes to the next command.
    uint32_t number, begin, end; ///< Of the kernel, and of its items.
    uint32_t span;               ///< Items for each team.
    uint64_t unused;
} BK_WIDE_ALIGNED bk_command;

/// The arguments of a copy, whose items are words: their offsets in the memory and in the box.
typedef struct {
    uint64_t memory, box;
} bk_copy_places;

/// A world's part in a launch: one command, or several in turn if each needs only one team.
typedef struct {
    uint64_t first_command;
    uint32_t first_team, command_count;
} bk_merged_part;

/// Item i is a team. `parts` is their offset in the inbox.
#define BK_ARGS_merged(ARRAY, VALUE) \
    ARRAY(uint8_t, memory) \
    ARRAY(const uint8_t, inbox) \
    ARRAY(uint8_t, outbox) \
    VALUE(uint64_t, parts) \
    VALUE(uint32_t, part_count)
BK_DECLARE_ARGS(merged)

BK_INLINE bk_merged_part bk_part_of_team(const bk_merged_args *a, uint32_t team) {
    BK_GLOBAL const bk_merged_part *parts = (BK_GLOBAL const bk_merged_part *)(a->inbox + a->parts);
    uint32_t low = 0, high = a->part_count;
    while (high - low > 1) {
        const uint32_t middle = low + (high - low) / 2;
        if (parts[middle].first_team <= team) low = middle;
        else high = middle;
    }
    return parts[low];
}

BK_INLINE void bk_copy_words(const bk_merged_args *a, BK_GLOBAL const bk_command *command,
                             uint32_t begin, uint32_t end) {
    const bk_copy_places at = *(BK_GLOBAL const bk_copy_places *)(command + 1);
    const bool is_in = command->number == BK_COPY_IN;
    BK_GLOBAL const uint32_t *from =
        (BK_GLOBAL const uint32_t *)(is_in ? a->inbox + at.box : a->memory + at.memory);
    BK_GLOBAL uint32_t *to =
        (BK_GLOBAL uint32_t *)(is_in ? a->memory + at.memory : a->outbox + at.box);
    BK_FOR_TEAM (k, end - begin) to[begin + k] = from[begin + k];
}

/// For a row of a program's list, within an enum.
#define BK_NUMBER_KERNEL(name, kind, precision, where, task) BK_NUMBER_OF_##name,

#endif
