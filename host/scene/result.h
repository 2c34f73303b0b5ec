// What a call has found, as the public accessors give it.
#ifndef BK_SCENE_RESULT_H
#define BK_SCENE_RESULT_H

#include "kernels/programs/hits.h"
#include "topology.h"

enum {
    BK_COUNT_COUNT = BK_COUNT_LEGS + 1,
    BK_QUALITY_COUNT = BK_QUALITY_LEAST_GAP + 1,
    BK_ALL_COLUMNS = (1 << BK_COLUMN_COUNT) - 1
};

/// The lists of vertices, each with room for all.
enum { BK_TOUCHING_LIST, BK_PINCHED_LIST, BK_TANGLED_LIST, BK_ZONE_LIST, BK_LIST_COUNT };

/// Its arrays belong to the stages that made them, but for the lists of vertices and the forces.
struct bk_result {
    const bk_topology *topology;
    uint32_t *list_memory; ///< Kept from call to call, so that a steady step allocates nothing.
    bk_vec *force_memory;  ///< Likewise.
    size_t counts[BK_COUNT_COUNT];
    double seconds[BK_STAGE_COUNT], qualities[BK_QUALITY_COUNT], earliest;
    bool has_all_pairs;
    bk_ending ending;
    const uint32_t *lists[BK_LIST_COUNT];
    const double *impulses, *distances, *ends, *path, *forces, *torques;

    const void *columns[BK_COLUMN_COUNT];
    struct bk_detector *detector; ///< Has the hits that the rows describe.
    uint32_t described;           ///< The columns that the device's buffers hold,
    uint32_t late;                ///< and those that the host has yet to get.
    const uint64_t *keys; ///< The rows' pairs, if the host can compute late columns by itself.
};

static inline bk_result bk_empty_result(const bk_topology *topology) {
    return (bk_result){.topology = topology, .qualities = {NAN, NAN, NAN}, .earliest = INFINITY};
}

static inline void bk_clear_result(bk_result *result) {
    bk_result empty = bk_empty_result(result->topology);
    empty.list_memory = result->list_memory, empty.force_memory = result->force_memory;
    *result = empty;
}

static inline void bk_close_result(bk_result *result) {
    bk_free(result->topology->engine->heap, result->list_memory);
    bk_free(result->topology->engine->heap, result->force_memory);
}

/// Gives the result one of its lists, for the caller to fill. NULL if memory runs out.
static inline uint32_t *bk_open_list(bk_result *result, int list) {
    const size_t count = result->topology->vertex_count;
    if (!result->list_memory)
        result->list_memory =
            bk_new(result->topology->engine, BK_LIST_COUNT * count, sizeof(uint32_t));
    uint32_t *memory = result->list_memory ? result->list_memory + list * count : NULL;
    result->lists[list] = memory;
    return memory;
}

#endif
