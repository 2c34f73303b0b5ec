// Which components are solved together. A root is always the least component of its island.
#include "system.h"

#include <string.h>

enum { VERTICES_A_TASK = 256 };

void bk_islands_reset(bk_system *system) {
    memcpy(system->islands, system->sewn_islands,
           system->body->component_count * sizeof *system->islands);
}

static uint32_t find_root(bk_island *islands, uint32_t component) {
    while (islands[component].root != component)
        component = islands[component].root = islands[islands[component].root].root;
    return component;
}

static void absorb(bk_island *island, bk_island *other) {
    other->root = island->root;
    island->mass += other->mass;
    island->has_springs |= other->has_springs;
    island->has_seams |= other->has_seams;
    island->has_rigid |= other->has_rigid;
    island->has_elastic |= other->has_elastic;
    island->is_slippery |= other->is_slippery;
    island->is_converged &= other->is_converged;
    island->first_error = bk_max(island->first_error, other->first_error);
    if (other->iterations > island->iterations) island->iterations = other->iterations;
    island->pass.unsettled += other->pass.unsettled;
    island->pass.is_squeezed |= other->pass.is_squeezed;
    // One of them may have slept through passes, and so have no matrix to keep.
    if (island->is_settled || other->is_settled) island->is_converged = false;
    island->is_settled = false;
}

void bk_islands_join(bk_system *system, const uint32_t *vertices, uint32_t count) {
    const bk_body *body = system->body;
    for (uint32_t k = 0, first = BK_NONE; k < count; k++) {
        if (vertices[k] >= body->free_count) continue;
        const uint32_t root = find_root(system->islands, body->components[vertices[k]]);
        const uint32_t low = root < first ? root : first, high = root < first ? first : root;
        if (high != BK_NONE && high != low) absorb(&system->islands[low], &system->islands[high]);
        first = low;
    }
}

void bk_islands_flatten(bk_system *system) {
    bk_island *islands = system->islands;
    for (uint32_t p = 0; p < system->body->component_count; p++)
        islands[p].root = islands[islands[p].root].root;
}

void bk_system_for_chunks(const bk_system *system, bk_range_task *task, void *data) {
    const bk_body *body = system->body;
    const size_t grain = 1 + (size_t)VERTICES_A_TASK * body->chunk_count / (body->free_count + 1);
    bk_context_parallel_for(system->context, body->chunk_count, grain, task, data);
}
