// The kernels that only devices run, as in ../list.h. Each takes the place of one that suits a CPU,
// and gives the same results in another order. Their bodies are written for one lane.
#ifndef BK_DEVICE_LIST_H
#define BK_DEVICE_LIST_H

#define BK_DEVICE_BASIC_KERNELS(FLOAT, DOUBLE) \
    FLOAT(TEAM, sort_tiles, 16) \
    FLOAT(TEAM, merge_runs, 32) \
    FLOAT(TEAM, total_spans, 1) \
    FLOAT(TEAM, scan_spans, 1)

#define BK_DEVICE_TREE_KERNELS(FLOAT, DOUBLE) \
    FLOAT(TEAM, split_tiles, 4) \
    FLOAT(TEAM, fit_subtrees, 16) \
    FLOAT(TEAM, descend_nodes, 4) \
    FLOAT(TEAM, descend_leaves, 4)

#define BK_DEVICE_HIT_KERNELS(FLOAT, DOUBLE) \
    FLOAT(TEAM, sift_candidates, 4) \
    DOUBLE(TEAM, solve_simple_pairs, 4) \
    DOUBLE(TEAM, march_pairs, 4)

#define BK_DEVICE_KERNELS(FLOAT, DOUBLE) \
    BK_DEVICE_BASIC_KERNELS(FLOAT, DOUBLE) \
    BK_DEVICE_TREE_KERNELS(FLOAT, DOUBLE) BK_DEVICE_HIT_KERNELS(FLOAT, DOUBLE)

#endif
