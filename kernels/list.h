// Every kernel. This one list gives the OpenCL entry points, the CPU loops and the host's launches.
// The number is the least count of items that is worth a task of its own on a CPU.
#ifndef BK_KERNELS_LIST_H
#define BK_KERNELS_LIST_H

#include "build.h"

#include "groups.h"
#include "pairs.h"
#include "refit.h"
#include "selftest.h"
#include "sieve.h"
#include "words.h"
#include "zones.h"
#if BK_HAS_DOUBLES
#include "ccd.h"
#include "checks.h"
#include "conjugate.h"
#include "contacts.h"
#include "failsafe.h"
#include "jacobi.h"
#include "outcome.h"
#include "points.h"
#include "proximity.h"
#include "tethers.h"
#include "zoning.h"
#endif

#define BK_FLOAT_KERNELS(EACH, RANGE, TEAM) \
    EACH(fill_words, 65536) \
    EACH(probe_floats, 1024) \
    EACH(morton_keys, 1024) \
    EACH(hub_keys, 1024) \
    EACH(split_runs, 1) \
    EACH(fill_leaves, 2048) \
    EACH(refit_leaves, 128) \
    EACH(refit_level, 256) \
    EACH(fit_fan_leaves, 128) \
    EACH(fit_fan_level, 256) \
    EACH(measure_boxes, 16) \
    RANGE(pair_leaves, 32) \
    RANGE(pair_primitives, 256) \
    RANGE(filter_pairs, 1024) \
    EACH(mark_groups, 8192) \
    EACH(place_groups, 8192) \
    EACH(separate_vertices, 32768) \
    EACH(change_states, 32768) \
    EACH(label_zones, 8192)

// On a device without fp64 these run on the CPU path.
#define BK_DOUBLE_KERNELS(EACH, RANGE, TEAM) \
    EACH(probe_doubles, 1024) \
    EACH(pack_paths, 2048) \
    EACH(summarise_paths, 64) \
    EACH(check_welds, 4096) \
    EACH(store_points, 2048) \
    EACH(split_vertices, 1024) \
    EACH(split_pairs, 256) \
    RANGE(solve_pairs, 64) \
    RANGE(measure_pairs, 128) \
    EACH(cross_pairs, 1024) \
    EACH(find_travel, 8192) \
    EACH(hit_keys, 4096) \
    EACH(least_times, 16) \
    EACH(describe_hits, 128) \
    EACH(sum_blocks, 32) \
    EACH(mark_supports, 512) \
    EACH(add_contacts, 128) \
    EACH(finish_holds, 4096) \
    EACH(retire_contacts, 4096) \
    EACH(add_attachments, 1024) \
    EACH(limit_edges, 1024) \
    EACH(unite_contacts, 1024) \
    RANGE(zone_keys, 2048) \
    EACH(gather_contacts, 1024) \
    EACH(count_slots, 256) \
    EACH(colour_blocks, 1) \
    EACH(prepare_movers, 256) \
    EACH(prepare_constraints, 512) \
    TEAM(sweep_blocks, 1) \
    EACH(load_slots, 1024) \
    EACH(merge_slots, 512) \
    EACH(gather_impulses, 128) \
    EACH(find_residuals, 512) \
    EACH(weigh_directions, 1024) \
    EACH(turn_directions, 1024) \
    EACH(find_curvatures, 512) \
    EACH(weigh_strides, 1024) \
    EACH(take_strides, 512) \
    EACH(check_contacts, 512) \
    EACH(check_zones, 1024) \
    EACH(check_blocks, 256) \
    EACH(age_contacts, 1024) \
    EACH(lower_targets, 1024) \
    EACH(apply_shifts, 1024) \
    EACH(enlist_members, 4096) \
    EACH(judge_hits, 256) \
    EACH(relabel_members, 4096) \
    EACH(member_moments, 512) \
    EACH(fit_motions, 64) \
    EACH(move_members, 1024) \
    EACH(keep_motions, 8192) \
    EACH(revive_contacts, 2048) \
    EACH(shift_motions, 4096) \
    RANGE(pushed_keys, 2048) \
    EACH(describe_contacts, 512) \
    EACH(remember_impulses, 2048) \
    EACH(recall_impulses, 512) \
    EACH(weigh_recall, 512) \
    EACH(scale_recall, 2048)

#define BK_KERNELS(EACH, RANGE, TEAM) \
    BK_FLOAT_KERNELS(EACH, RANGE, TEAM) BK_DOUBLE_KERNELS(EACH, RANGE, TEAM)

#endif
