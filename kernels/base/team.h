// Teams: the work-items of a work-group, which share one item of a kernel and some local memory.
// On a CPU a team has one member, so its barriers and local atomics cost nothing. A body must work
// with any number of members, and its results may not depend on that number.
//
// Two rules keep PoCL 3.1 from miscompiling a team. A loop that holds a barrier ends with one. What
// a member has decided passes a barrier in local memory, and not in a variable.
#ifndef BK_KERNELS_BASE_TEAM_H
#define BK_KERNELS_BASE_TEAM_H

#include "portable.h"

enum { BK_MOST_MEMBERS = 256 };

/// The least that OpenCL's full profile offers.
enum { BK_LOCAL_MEMORY = 32 << 10 };

#ifdef __OPENCL_VERSION__
#define BK_LOCAL __local
#else
#define BK_LOCAL
#endif

#if defined(__OPENCL_VERSION__) && !BK_WORKS_ALONE

#define bk_member() ((uint32_t)get_local_id(0))
#define bk_members() ((uint32_t)get_local_size(0))
#define bk_team_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define bk_team_barrier_for_global() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define bk_local_add atomic_add

#else

#define bk_member() 0u
#define bk_members() 1u
#define bk_team_barrier() (void)0
#define bk_team_barrier_for_global() (void)0

/// Returns what the word held.
BK_INLINE uint32_t bk_local_add(BK_LOCAL uint32_t *word, uint32_t value) {
    *word += value;
    return *word - value;
}

#endif

/// Shares the indices below `count` among the members, so that neighbours take neighbouring ones.
#define BK_FOR_TEAM(k, count) for (uint32_t k = bk_member(); k < (count); k += bk_members())

/// A body for item `i`, on a GPU with `members` work-items. They share `s`, of the type
/// bk_NAME_shared, which starts undefined. BK_DECLARE_ARGS comes before this.
#define BK_TEAM_KERNEL(name, members) \
    enum { BK_MEMBERS_##name = (members) }; \
    BK_CHECK_SHARED(bk_##name##_shared) \
    BK_INLINE void bk_##name(const bk_##name##_args *a, uint32_t i, BK_LOCAL bk_##name##_shared *s)

#ifdef __OPENCL_VERSION__
#define BK_CHECK_SHARED(type)
#else
// Drivers keep some local memory for themselves.
#define BK_CHECK_SHARED(type) \
    _Static_assert(sizeof(type) <= BK_LOCAL_MEMORY - 1024, "a device may lack the local memory");
#endif

/// Folds `values`, one for each member, into the first by `values[m] = join(values[m], values[n])`.
/// All members may read it afterwards.
#define BK_TEAM_FOLD(values, join) \
    bk_team_barrier(); \
    for (uint32_t apart = 1; apart < bk_members(); apart *= 2) { \
        const uint32_t own = 2 * apart * bk_member(); \
        if (own + apart < bk_members()) \
            (values)[own] = join((values)[own], (values)[own + apart]); \
        bk_team_barrier(); \
    }

/// A team's place in a list to which all teams append.
typedef struct {
    uint32_t count; ///< Entries that the members have claimed with bk_local_add.
    uint32_t first;
} bk_claim;

/// All members call this. Adds the claimed entries to the list's `length` with one atomic, and
/// returns their number. Afterwards `claim->first` is their place, and the claim is empty.
BK_INLINE uint32_t bk_settle_claim(BK_LOCAL bk_claim *claim, BK_GLOBAL uint32_t *length) {
    bk_team_barrier();
    const uint32_t count = claim->count;
    bk_team_barrier();
    if (bk_member() == 0) {
        claim->first = count ? bk_atomic_add(length, count) : 0;
        claim->count = 0;
    }
    bk_team_barrier();
    return count;
}

#endif
