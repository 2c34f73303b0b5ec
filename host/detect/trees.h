// The bounding volume hierarchies of a mesh's vertices, faces and edges.
#ifndef BK_DETECT_TREES_H
#define BK_DETECT_TREES_H

#include "host/scene/step.h"

/// A tree's nodes, level by level from the leaves up.
typedef struct {
    uint32_t levels, starts[BK_MOST_LEVELS], counts[BK_MOST_LEVELS];
} bk_tree;

typedef struct {
    bk_tree of[BK_KINDS];
    uint32_t slots[BK_KINDS]; ///< In each tree's leaves: its primitives, and any holes among them.
    uint32_t appended;        ///< Primitives added at the trees' ends since the last build.
    uint32_t leaf_count, node_count;
    bk_buffer vertices; ///< bk_split_vertex: the step's paths as floats.
    bk_buffer leaves;   ///< bk_leaf: the eight primitives of each node of the lowest level.
    bk_buffer nodes;    ///< bk_node: the boxes of each node's eight children.
    bk_buffer boxes;    ///< bk_box: each node's own.
    bk_buffer measures; ///< Partial sums of the boxes' squared sizes, which grow as a tree decays.
    bk_buffer hubs, fans; ///< For each primitive and each node, if `has_fans`.
    bk_buffer oriented;   ///< bk_oriented_box, for each node, if `is_oriented`.
    bk_sorter sorter;     ///< For a device's builds.
    bool is_built, has_fans, is_oriented;
    bool has_only_faces; ///< The other two trees have not been needed yet.
    bool is_quick;       ///< That of the faces was built for a single search.
    bool is_fresh;       ///< bk_update_trees has just fitted them, and nothing has changed since.
    bool is_instant;     ///< Each box is the same at both ends.
    bool has_decayed;
    uint32_t aged_trees;    ///< The first so many are still to be built anew, one in each step.
    uint32_t measure_count; ///< Sums in `measures` that have been fetched but not yet judged.
    double best_measure;    ///< The least since the last build, in the caller's units.
} bk_trees;

static inline bool bk_has_tree(const bk_trees *trees, int kind) {
    return kind == BK_FACES || !trees->has_only_faces;
}

#endif
