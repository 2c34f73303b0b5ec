// The median splits of split_runs.h, with a team for each tile of the Morton order.
#ifndef BK_KERNELS_DETECT_DEVICE_SPLIT_H
#define BK_KERNELS_DETECT_DEVICE_SPLIT_H

#include "../../base/team.h"
#include "../build.h"

enum { BK_SPLIT_BITS = 9, BK_SPLIT_TILE = 1 << BK_SPLIT_BITS };

/// Item i is a tile, which is halved across its longest extent, and so are its halves, down to
/// leaves. Runs longer than `longest_run` are left as they are.
#define BK_ARGS_split_tiles(ARRAY, VALUE) \
    ARRAY(const bk_primitive, primitives) \
    ARRAY(const bk_split_vertex, vertices) \
    ARRAY(uint32_t, order) \
    ARRAY(const uint32_t, hubs) \
    VALUE(uint32_t, has_fans) \
    VALUE(uint32_t, longest_run) \
    VALUE(uint32_t, count)
typedef struct {
    /// By a primitive's first place in the tile, its *source*.
    float centres[6][BK_SPLIT_TILE];
    uint32_t primitives[BK_SPLIT_TILE];
    /// By present place. A key ends with the source, so that no two are equal.
    uint32_t keys[BK_SPLIT_TILE] BK_WIDE_ALIGNED;
    uint16_t sources[BK_SPLIT_TILE];
    /// The least and the greatest centre of each 16 places, and then of each run.
    float low[6][BK_SPLIT_TILE / 16], high[6][BK_SPLIT_TILE / 16];
} bk_split_tiles_shared;

/// Leaves each run's extent where its first 16 places had theirs.
BK_INLINE void bk_find_extents(BK_LOCAL bk_split_tiles_shared *s, uint32_t count, uint32_t run) {
    const uint32_t parts = (count + 15) / 16, run_parts = run / 16;
    BK_FOR_TEAM (item, 6 * parts) {
        const uint32_t k = item % 6, part = item / 6;
        float low = INFINITY, high = -INFINITY;
        for (uint32_t place = 16 * part; place < BK_MIN(16 * part + 16, count); place++) {
            const float centre = s->centres[k][s->sources[place]];
            low = BK_MIN(low, centre);
            high = BK_MAX(high, centre);
        }
        s->low[k][part] = low;
        s->high[k][part] = high;
    }
    bk_team_barrier();
    BK_FOR_TEAM (item, 6 * ((count - 1) / run + 1)) {
        const uint32_t k = item % 6, first = item / 6 * run_parts;
        float low = s->low[k][first], high = s->high[k][first];
        for (uint32_t part = first + 1; part < BK_MIN(first + run_parts, parts); part++) {
            low = BK_MIN(low, s->low[k][part]);
            high = BK_MAX(high, s->high[k][part]);
        }
        s->low[k][first] = low;
        s->high[k][first] = high;
    }
    bk_team_barrier();
}

/// The key that orders a place's run along its longest extent.
BK_INLINE uint32_t bk_key_along_run(BK_LOCAL const bk_split_tiles_shared *s, uint32_t place,
                                    uint32_t run) {
    const uint32_t part = (place & ~(run - 1)) / 16, source = s->sources[place];
    uint32_t axis = 0;
    float longest = 0x1p-60f;
    for (uint32_t k = 0; k < 6; k++) {
        const float extent = s->high[k][part] - s->low[k][part];
        axis = extent > longest ? k : axis;
        longest = BK_MAX(extent, longest);
    }
    const float scale = bk_scale_into(longest, 31 - BK_SPLIT_BITS);
    const float along = (s->centres[axis][source] - s->low[axis][part]) * scale;
    return (uint32_t)along << BK_SPLIT_BITS | source;
}

BK_DECLARE_ARGS(split_tiles)
BK_TEAM_KERNEL(split_tiles, 256) {
    BK_GLOBAL uint32_t *order = a->order + (size_t)i * BK_SPLIT_TILE;
    const uint32_t count = BK_MIN(a->count - i * BK_SPLIT_TILE, BK_SPLIT_TILE);
    BK_FOR_TEAM (place, BK_SPLIT_TILE) {
        s->sources[place] = (uint16_t)place;
        s->keys[place] = BK_NONE;
        if (place >= count) continue;
        const bk_centre centre =
            bk_find_centre(a->vertices, a->primitives[s->primitives[place] = order[place]]);
        for (int k = 0; k < 6; k++) s->centres[k][place] = centre.at[k];
    }
    bk_team_barrier();
    for (uint32_t run = BK_MIN(a->longest_run, BK_SPLIT_TILE); run > 8; run /= 2) {
        bk_find_extents(s, count, run);
        BK_FOR_TEAM (place, count) {
            // A run that holds the end of a fan stays in its order, so that the fan stays whole.
            const uint32_t first = place & ~(run - 1), last = BK_MIN(first + run, count) - 1;
            const bool stays = a->has_fans && a->hubs[s->primitives[s->sources[first]]] !=
                                                  a->hubs[s->primitives[s->sources[last]]];
            s->keys[place] = stays ? place << BK_SPLIT_BITS | s->sources[place]
                                   : bk_key_along_run(s, place, run);
        }
        bk_team_barrier();
        BK_FOR_TEAM (place, count) {
            const uint32_t key = s->keys[place], first = place & ~(run - 1);
            uint32_t rank = 0;
            for (uint32_t sixteen = first / 16; sixteen < (first + run) / 16; sixteen++)
                for (uint32_t k = 0; k < 16; k++) rank += s->keys[16 * sixteen + k] < key;
            s->sources[first + rank] = (uint16_t)(key % BK_SPLIT_TILE);
        }
        bk_team_barrier();
    }
    BK_FOR_TEAM (place, count) order[place] = s->primitives[s->sources[place]];
}

#endif
