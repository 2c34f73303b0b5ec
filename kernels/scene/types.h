// The records that kernels share with each other and with the host.
#ifndef BK_KERNELS_SCENE_TYPES_H
#define BK_KERNELS_SCENE_TYPES_H

#include "../math/vector.h"
#if BK_HAS_DOUBLES
#include "../math/impact.h"
#endif

/// Vertices come first, then faces, then edges, each in the caller's order. So pairs sorted by
/// their two primitives are in canonical order. Unused corners repeat the last one.
typedef struct {
    uint32_t corner[3];
    uint32_t face; ///< The caller's index of a face, else BK_NONE.
} BK_WIDE_ALIGNED bk_primitive;

/// Two primitives, or two leaves.
typedef struct {
    uint32_t first, second;
} bk_pair;

/// The four vertices of a pair. OpenCL C reserves the bare word "quad".
typedef struct {
    uint32_t index[4];
} bk_quad;

/// Bits of a vertex's state.
enum {
    BK_IS_FREE = 1,   ///< Not prescribed. A pair needs one such vertex to be looked at,
    BK_IS_ACTIVE = 2, ///< and one such: moved or hit since the last detection.
    BK_IS_TOUCHING = 4,
    BK_IS_PINCHED = 8, ///< In a pair that the present leg lets pass a prescribed primitive.
    BK_IS_RIGID = 16,
    BK_IS_IN_ZONE = 32,
    BK_IS_CROSSING = 64,  ///< In an edge and a face that intersect at the start,
    BK_IS_RELEASED = 128, ///< and therefore allowed to pass.
    BK_IS_TANGLED = 256,  ///< Crossing, or in a released pair that passed.
    BK_IS_HELD = 512,
    BK_IS_GUIDED = 1024,
    BK_HAS_STAYED = 2048,
    BK_IS_DRIVING = 1 << 12,  ///< Prescribed, and moving in this step.
    BK_IS_JAMMED = 1 << 13,   ///< It has no room for its thickness, which therefore yields.
    BK_IS_CRUSHED = 1 << 14,  ///< It has no room at all, and may pass what is driving.
    BK_WAS_PINCHED = 1 << 15, ///< In an earlier leg.
    BK_IS_AIMED = 1 << 16,    ///< The present leg heads for its wanted end.
    BK_HAS_GAINED = 1 << 17,  ///< Its zone has gained by the last leg, and may try another.
    BK_IS_DRIVEN = 1 << 18,   ///< It may gain energy: from what drives, or as it started too close.
    BK_IS_BY_PINCH = 1 << 19, ///< It shares a pair with a crushed vertex.
    BK_IS_UNMEASURED = 1 << 20, ///< It has moved since the gaps were last measured.
    BK_IS_SNAGGED =
        1 << 21, ///< The last leg left it far back, in cloth that is badly overstretched.
};

/// The bits of a jammed vertex from here up hold the share of its contacts' gaps that it has room
/// for, in 256ths.
enum { BK_ROOM_SHIFT = 24 };

/// Of a tree: enough for 2^32 primitives.
enum { BK_MOST_LEVELS = 11 };

/// Slots of the counter buffer, the only thing that the host reads in the middle of a step.
enum {
    BK_COUNTER_LISTED,
    BK_COUNTER_HITS,
    BK_COUNTER_CAPPED,
    BK_COUNTER_OPEN,
    BK_COUNTER_PUSHES,
    BK_COUNTER_GROUPS,
    BK_COUNTER_MEMBERS,
    BK_COUNTER_VERTEX_FACE, ///< Those among the hits, where a device solves both kinds together.
    // The lengths of a device's lists, in the reverse order of their filling.
    BK_COUNTER_UNSETTLED,
    BK_COUNTER_SURVIVORS,
    BK_COUNTER_CANDIDATES,
    BK_COUNTER_NODE_PAIRS, ///< The first of one for each level, from the leaves up.
    BK_COUNTER_COUNT = BK_COUNTER_NODE_PAIRS + BK_MOST_LEVELS,
};

/// A vertex for the float stages, in filter units: from an origin near the scene, scaled by a power
/// of two. `high` is the start and end, half the thickness, and the margin of its box; `low` is
/// what rounding took from the first six.
typedef struct {
    float high[8], low[8];
} BK_WIDE_ALIGNED bk_split_vertex;

enum { BK_RADIUS = 6, BK_BOX_MARGIN = 7 };

/// Coordinates in filter units stay within this, which the filter's bounds rely on.
#define BK_FILTER_RANGE 0x1p20f
/// The solver's tolerance for the largest pair, with room to spare.
#define BK_LARGEST_TOLERANCE 0x1p-17f

/// Of a vertex and a face, or of two edges: whether it is the latter.
BK_INLINE bool bk_joins_edges(BK_GLOBAL const bk_primitive *primitives, bk_pair pair) {
    return primitives[pair.second].face == BK_NONE;
}

BK_INLINE bk_quad bk_vertices_of(BK_GLOBAL const bk_primitive *primitives, bk_pair pair,
                                 bool edges) {
    BK_GLOBAL const uint32_t *a = primitives[pair.first].corner,
                             *b = primitives[pair.second].corner;
    const bk_quad four = {{a[0], edges ? a[1] : b[0], edges ? b[0] : b[1], b[2]}};
    return four;
}

BK_INLINE uint64_t bk_pair_key(bk_pair pair, uint32_t shift) {
    return (uint64_t)pair.first << shift | pair.second;
}

BK_INLINE bk_pair bk_pair_of_key(uint64_t key, uint32_t shift) {
    const bk_pair pair = {(uint32_t)(key >> shift), (uint32_t)(key ^ key >> shift << shift)};
    return pair;
}

BK_INLINE uint64_t bk_edge_key(uint32_t a, uint32_t b) {
    return (uint64_t)BK_MIN(a, b) << 32 | BK_MAX(a, b);
}

#if BK_HAS_DOUBLES
/// A vertex's corrections keep only their part along `direction`, or across it, or both.
typedef struct {
    bk_vec direction;
    double along, across;
} bk_freedom;

/// A vertex of a rigid object, or body.
typedef struct {
    bk_vec arm;   ///< From the centre of mass at rest, in units of the body's radius.
    double share; ///< Of the body's mass.
    uint32_t vertex, unused;
} bk_body_member;

typedef struct {
    bk_vec spread[3];      ///< sum share arm arm^T
    double radius;         ///< The length of its longest arm.
    uint32_t first, count; ///< Its members.
    uint32_t head, object; ///< The head is its least vertex.
} bk_body_shape;

/// What a search looks at: the step from `from` to `to`, with each thickness times `reach`.
/// Either `from` is 0, or both are 1.
typedef struct {
    double from, to, reach;
} bk_window;

/// A vertex's step, in one cache line.
typedef struct {
    bk_vec start, end;
    double thickness, friction;
} BK_WIDE_ALIGNED bk_path;

/// The map from the caller's units to filter units.
typedef struct {
    bk_vec origin;
    double scale;
} bk_units;

typedef struct {
    bk_pair pair;
    bk_quad vertices;
    double time;
    bk_impact impact;
    bk_vec point;
    uint32_t face; ///< BK_NONE between edges.
    uint32_t is_capped;
} bk_hit;

BK_INLINE bool bk_is_between_edges(BK_GLOBAL const bk_hit *hit) {
    return hit->face == BK_NONE;
}

/// Exact at both ends.
BK_INLINE bk_vec bk_place_at(BK_GLOBAL const bk_path *path, double time) {
    if (time == 0) return path->start;
    return time == 1 ? path->end
                     : bk_vec_step(path->start, bk_vec_sub(path->end, path->start), time);
}

BK_INLINE void bk_load_paths(BK_GLOBAL const bk_path *paths, bk_quad four, bk_vec *start,
                             bk_vec *end) {
    for (int c = 0; c < 4; c++) {
        start[c] = paths[four.index[c]].start;
        end[c] = paths[four.index[c]].end;
    }
}
#endif

#endif
