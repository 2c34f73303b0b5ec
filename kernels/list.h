// The kernels that the CPU path has loops for, by the OpenCL program that holds them. A device
// builds a program when one of its kernels is first launched. These lists give the entry points,
// the loops and the host's launches.
//
// A row is FLOAT or DOUBLE(kind, name, task). A device without fp64 leaves the second sort to the
// CPU path. The kind is EACH, RANGE or TEAM, and the task is the least count of items that is worth
// a task of its own on a CPU.
#ifndef BK_KERNELS_LIST_H
#define BK_KERNELS_LIST_H

/// What a device needs to open.
#define BK_BASIC_KERNELS(FLOAT, DOUBLE) \
    FLOAT(EACH, fill_words, 65536) \
    FLOAT(EACH, probe_floats, 1024) \
    DOUBLE(EACH, probe_doubles, 1024)

/// From a step's positions to its candidates.
#define BK_TREE_KERNELS(FLOAT, DOUBLE) \
    DOUBLE(EACH, pack_paths, 2048) \
    DOUBLE(TEAM, summarise_paths, 1) \
    DOUBLE(EACH, check_welds, 4096) \
    FLOAT(EACH, change_states, 32768) \
    DOUBLE(EACH, split_vertices, 1024) \
    FLOAT(EACH, morton_keys, 1024) \
    FLOAT(EACH, fill_leaves, 2048)

/// From candidates to a result's rows.
#define BK_HIT_KERNELS(FLOAT, DOUBLE) \
    DOUBLE(EACH, split_pairs, 256) \
    DOUBLE(EACH, hit_keys, 4096) \
    DOUBLE(TEAM, find_first_hits, 1) \
    DOUBLE(EACH, describe_hits, 512)

/// For searches that a device cannot make at once: of fans, of crowds, and under a tight budget.
#define BK_BATCH_KERNELS(FLOAT, DOUBLE) \
    FLOAT(EACH, hub_keys, 1024) \
    FLOAT(EACH, fit_fan_leaves, 128) \
    FLOAT(EACH, fit_fan_level, 256) \
    FLOAT(RANGE, pair_leaves, 32) \
    FLOAT(RANGE, pair_primitives, 256)

/// All that bk_resolve adds.
#define BK_RESPONSE_KERNELS(FLOAT, DOUBLE) \
    FLOAT(EACH, mark_groups, 8192) \
    FLOAT(EACH, place_groups, 8192) \
    FLOAT(EACH, separate_vertices, 32768) \
    FLOAT(EACH, label_zones, 8192) \
    DOUBLE(EACH, store_points, 2048) \
    DOUBLE(RANGE, measure_pairs, 128) \
    DOUBLE(EACH, cross_pairs, 1024) \
    DOUBLE(EACH, find_travel, 8192) \
    DOUBLE(EACH, sum_blocks, 32) \
    DOUBLE(EACH, mark_supports, 512) \
    DOUBLE(EACH, add_contacts, 128) \
    DOUBLE(EACH, finish_holds, 4096) \
    DOUBLE(EACH, retire_contacts, 4096) \
    DOUBLE(EACH, add_attachments, 1024) \
    DOUBLE(EACH, limit_edges, 1024) \
    DOUBLE(EACH, unite_contacts, 1024) \
    DOUBLE(RANGE, zone_keys, 2048) \
    DOUBLE(EACH, gather_contacts, 1024) \
    DOUBLE(EACH, count_slots, 256) \
    DOUBLE(EACH, colour_blocks, 1) \
    DOUBLE(EACH, prepare_movers, 256) \
    DOUBLE(EACH, prepare_constraints, 512) \
    DOUBLE(TEAM, sweep_blocks, 1) \
    DOUBLE(EACH, load_slots, 1024) \
    DOUBLE(EACH, merge_slots, 512) \
    DOUBLE(EACH, gather_impulses, 128) \
    DOUBLE(EACH, find_residuals, 512) \
    DOUBLE(EACH, weigh_directions, 1024) \
    DOUBLE(EACH, turn_directions, 1024) \
    DOUBLE(EACH, find_curvatures, 512) \
    DOUBLE(EACH, weigh_strides, 1024) \
    DOUBLE(EACH, take_strides, 512) \
    DOUBLE(EACH, check_contacts, 512) \
    DOUBLE(EACH, check_zones, 1024) \
    DOUBLE(EACH, check_blocks, 256) \
    DOUBLE(EACH, age_contacts, 1024) \
    DOUBLE(EACH, lower_targets, 1024) \
    DOUBLE(EACH, apply_shifts, 1024) \
    DOUBLE(EACH, enlist_members, 4096) \
    DOUBLE(EACH, judge_hits, 256) \
    DOUBLE(EACH, relabel_members, 4096) \
    DOUBLE(EACH, member_moments, 512) \
    DOUBLE(EACH, fit_motions, 64) \
    DOUBLE(EACH, move_members, 1024) \
    DOUBLE(EACH, keep_motions, 8192) \
    DOUBLE(EACH, revive_contacts, 2048) \
    DOUBLE(EACH, shift_motions, 4096) \
    DOUBLE(RANGE, pushed_keys, 2048) \
    DOUBLE(EACH, describe_contacts, 512) \
    DOUBLE(EACH, remember_impulses, 2048) \
    DOUBLE(EACH, recall_impulses, 512) \
    DOUBLE(EACH, weigh_recall, 512) \
    DOUBLE(EACH, scale_recall, 2048)

/// In no program, since device/list.h has kernels in their place.
#define BK_CPU_ONLY_KERNELS(FLOAT, DOUBLE) \
    FLOAT(EACH, split_runs, 1) \
    FLOAT(EACH, refit_leaves, 128) \
    FLOAT(EACH, refit_level, 256) \
    FLOAT(EACH, measure_boxes, 16) \
    FLOAT(RANGE, filter_pairs, 1024) \
    DOUBLE(RANGE, solve_pairs, 64)

#define BK_KERNELS(FLOAT, DOUBLE) \
    BK_BASIC_KERNELS(FLOAT, DOUBLE) \
    BK_TREE_KERNELS(FLOAT, DOUBLE) \
    BK_HIT_KERNELS(FLOAT, DOUBLE) \
    BK_BATCH_KERNELS(FLOAT, DOUBLE) \
    BK_RESPONSE_KERNELS(FLOAT, DOUBLE) BK_CPU_ONLY_KERNELS(FLOAT, DOUBLE)

#endif
