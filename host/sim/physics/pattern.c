// Which blocks of the matrix exist, and which of them each element adds to.
#include "system.h"

#include <stdlib.h>
#include <string.h>

/// The elements of one kind. Each begins with its `corners` vertex indices.
typedef struct {
    const bk_body *body;
    const void *first;
    size_t stride;
    uint32_t count, corners;
} element_array;

static const uint32_t *vertices_of(const element_array *array, uint32_t element) {
    return (const uint32_t *)((const char *)array->first + element * array->stride);
}

static bool is_stored(const bk_body *body, uint32_t row, uint32_t column) {
    return row < body->free_count && column < body->free_count &&
           (column <= row || body->chunks[column] != body->chunks[row]);
}

/// Links each row to its columns. The key sorts other chunks' columns before the chunk's own.
static void link_blocks(const void *source, bk_adjacency *rows) {
    const element_array *arrays = source;
    const bk_body *body = arrays->body;
    for (uint32_t v = 0; v < body->free_count; v++) bk_add_link(rows, v, true, v);
    for (const element_array *array = arrays; array < arrays + BK_ELEMENT_KINDS; array++)
        for (uint32_t e = 0; e < array->count; e++) {
            const uint32_t *v = vertices_of(array, e);
            for (uint32_t a = 0; a < array->corners; a++)
                for (uint32_t b = 0; b < array->corners; b++)
                    if (a != b && is_stored(body, v[a], v[b]))
                        bk_add_link(rows, v[a], body->chunks[v[a]] == body->chunks[v[b]], v[b]);
        }
}

static bool store_rows(bk_system *system, bk_arena *arena, bk_adjacency *rows) {
    const uint32_t row_count = system->body->free_count;
    bk_adjacency_sort(rows, row_count);
    const size_t count = rows->starts[row_count];
    BK_TAKE(arena, system->starts, (size_t)row_count + 1);
    BK_TAKE(arena, system->inner, row_count);
    BK_TAKE(arena, system->columns, count);
    BK_TAKE(arena, system->blocks, count + 1);
    BK_TAKE(arena, system->padded_product, row_count);
    BK_TAKE(arena, system->factor, count);
    BK_TAKE(arena, system->inverses, row_count);
    BK_TAKE(arena, system->float_factor, count);
    BK_TAKE(arena, system->float_vector, row_count);
    for (uint32_t row = 0; !arena->has_failed && row < row_count; row++) {
        system->starts[row + 1] = rows->starts[row + 1];
        for (uint32_t k = rows->starts[row + 1]; k-- > rows->starts[row];) {
            system->columns[k] = rows->items[k].second;
            if (rows->items[k].first) system->inner[row] = k;
        }
    }
    return !arena->has_failed;
}

/// Whether corner `a` is the element's first in some chunk.
static bool opens_chunk(const bk_body *body, const uint32_t *v, uint32_t a) {
    if (v[a] >= body->free_count) return false;
    for (uint32_t b = 0; b < a; b++)
        if (v[b] < body->free_count && body->chunks[v[b]] == body->chunks[v[a]]) return false;
    return true;
}

/// Backwards, so that each chunk's list ascends.
static void link_elements(const void *source, bk_adjacency *chunks) {
    const element_array *array = source;
    for (uint32_t e = array->count; e-- > 0;)
        for (uint32_t a = 0; a < array->corners; a++)
            if (opens_chunk(array->body, vertices_of(array, e), a))
                bk_add_link(chunks, array->body->chunks[vertices_of(array, e)[a]], e, 0);
}

static bool build_stencil(bk_stencil *stencil, bk_arena *arena, const bk_system *system,
                          const element_array *array) {
    const bk_body *body = system->body;
    stencil->elements = bk_arena_adjacency(arena, array, body->chunk_count, link_elements);
    BK_TAKE(arena, stencil->entries, (size_t)array->count * array->corners * array->corners);
    for (uint32_t c = 0, count = 0; !arena->has_failed && c < body->chunk_count; c++)
        for (uint32_t k = stencil->elements.starts[c]; k < stencil->elements.starts[c + 1]; k++) {
            const uint32_t *v = vertices_of(array, stencil->elements.items[k].first);
            for (uint32_t a = 0; a < array->corners; a++)
                for (uint32_t b = 0; b < array->corners; b++)
                    if (is_stored(body, v[a], v[b]) && body->chunks[v[a]] == c)
                        stencil->entries[count++] = (bk_block_entry){
                            bk_system_slot(system, v[a], v[b]), (uint16_t)a, (uint16_t)b};
            stencil->elements.items[k].second = count;
        }
    return !arena->has_failed;
}

static void find_anchors(bk_system *system, const element_array *array) {
    const bk_body *body = system->body;
    for (uint32_t e = 0; e < array->count; e++) {
        const uint32_t *v = vertices_of(array, e);
        for (uint32_t a = 0; a < array->corners; a++)
            for (uint32_t b = 0; v[a] < body->free_count && b < array->corners; b++)
                if (v[b] >= body->free_count || body->components[v[b]] != body->components[v[a]])
                    system->is_anchored[body->components[v[a]]] = true;
        bk_islands_join(system, v, array->corners);
    }
}

static void find_islands(bk_system *system, const element_array *arrays,
                         const bk_sim_elements *elements) {
    const bk_body *body = system->body;
    for (uint32_t v = 0; v < body->free_count; v++) {
        system->islands[body->components[v]].root = body->components[v];
        system->islands[body->components[v]].mass += body->masses[v];
        system->islands[body->components[v]].has_rigid = body->is_rigid[v];
        system->islands[body->components[v]].has_elastic = !body->is_rigid[v];
    }
    for (int k = 0; k < BK_ELEMENT_KINDS; k++) find_anchors(system, &arrays[k]);
    bk_islands_flatten(system);
    for (uint32_t s = 0; s < elements->spring_count; s++) {
        const uint32_t v = bk_first_free(body, elements->springs[s].v, 3);
        if (v == BK_NONE) continue;
        if (elements->springs[s].kind == BK_SPRING_SEAM) bk_island_of(system, v)->has_seams = true;
        else bk_island_of(system, v)->has_springs = true;
    }
    memcpy(system->sewn_islands, system->islands, body->component_count * sizeof(bk_island));
}

bool bk_system_build(bk_system *system, bk_arena *arena, bk_context *context, const bk_body *body,
                     const bk_sim_elements *elements) {
    const element_array arrays[BK_ELEMENT_KINDS] = {
        [BK_MEMBRANES] = {body, elements->membranes, sizeof(bk_membrane), elements->membrane_count,
                          3},
        [BK_HINGES] = {body, elements->hinges, sizeof(bk_hinge), elements->hinge_count, 4},
        [BK_SPRINGS] = {body, elements->springs, sizeof(bk_spring), elements->first_edge_stitch, 2},
        [BK_EDGE_STITCHES] = {body, elements->springs + elements->first_edge_stitch,
                              sizeof(bk_spring),
                              elements->spring_count - elements->first_edge_stitch, 3},
        [BK_JOINTS] = {body, elements->joints, sizeof(bk_joint), elements->joint_count, 3}};
    system->context = context;
    system->body = body;
    bk_arena scratch = {0};
    bk_adjacency rows = bk_arena_adjacency(&scratch, arrays, body->free_count, link_blocks);
    const bool has_rows = !scratch.has_failed && store_rows(system, arena, &rows);
    bk_arena_free(&scratch);
    if (!has_rows) return false;
    for (int k = 0; k < BK_ELEMENT_KINDS; k++)
        if (!build_stencil(&system->stencils[k], arena, system, &arrays[k])) return false;
    BK_TAKE(arena, system->couplings, body->chunk_count);
    BK_TAKE(arena, system->rhs, body->count);
    BK_TAKE(arena, system->solution, (size_t)body->count + 1);
    BK_TAKE(arena, system->residual, body->count);
    BK_TAKE(arena, system->direction, (size_t)body->count + 1);
    BK_TAKE(arena, system->product, body->count);
    BK_TAKE(arena, system->preconditioned, body->count);
    BK_TAKE(arena, system->sums, body->chunk_count);
    BK_TAKE(arena, system->is_anchored, body->component_count);
    BK_TAKE(arena, system->is_floating, body->component_count);
    BK_TAKE(arena, system->islands, (size_t)body->component_count + 1);
    BK_TAKE(arena, system->sewn_islands, (size_t)body->component_count + 1);
    if (arena->has_failed) return false;
    find_islands(system, arrays, elements);
    return true;
}

void bk_system_free(bk_system *system) {
    for (uint32_t c = 0; system->couplings && c < system->body->chunk_count; c++)
        free(system->couplings[c].items);
}

void bk_system_uncouple(bk_system *system) {
    for (uint32_t c = 0; c < system->body->chunk_count; c++) system->couplings[c].count = 0;
    for (uint32_t p = 0; p < system->body->component_count; p++)
        system->is_floating[p] = !system->is_anchored[p];
}

bool bk_system_couple(bk_system *system, const bk_coupling *coupling, bk_vec force) {
    const bk_body *body = system->body;
    bk_islands_join(system, coupling->v, 4);
    for (uint32_t a = 0; a < 4; a++) {
        const uint32_t v = coupling->v[a];
        if (v >= body->free_count) continue;
        system->rhs[v] = bk_vec_step(system->rhs[v], force, coupling->weights[a]);
        system->is_floating[body->components[v]] = false;
        if (!opens_chunk(body, coupling->v, a)) continue;
        bk_couplings *list = &system->couplings[body->chunks[v]];
        if (!BK_PUSH(list, *coupling)) return false;
    }
    return true;
}
