// Which blocks of the matrix exist, and which of them each element adds to.
#include "system.h"

#include <stdlib.h>

typedef struct {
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

/// Sorts as the rows are laid out: by row, then the other chunks' columns before the chunk's own.
static uint64_t key_of(const bk_body *body, uint32_t row, uint32_t column) {
    return (uint64_t)row << 32 | (uint64_t)(body->chunks[row] == body->chunks[column]) << 31 |
           column;
}

static int compare_keys(const void *first, const void *second) {
    const uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static size_t list_blocks(const bk_body *body, const element_array *arrays, uint64_t *keys) {
    size_t count = 0, distinct = 0;
    for (uint32_t v = 0; v < body->free_count; v++) keys[count++] = key_of(body, v, v);
    for (const element_array *array = arrays; array < arrays + BK_ELEMENT_KINDS; array++)
        for (uint32_t e = 0; e < array->count; e++) {
            const uint32_t *v = vertices_of(array, e);
            for (uint32_t a = 0; a < array->corners; a++)
                for (uint32_t b = 0; b < array->corners; b++)
                    if (a != b && is_stored(body, v[a], v[b]))
                        keys[count++] = key_of(body, v[a], v[b]);
        }
    qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t k = 0; k < count; k++)
        if (distinct == 0 || keys[k] != keys[distinct - 1]) keys[distinct++] = keys[k];
    return distinct;
}

static bool build_rows(bk_system *system, bk_arena *arena, const element_array *arrays) {
    const bk_body *body = system->body;
    size_t most = (size_t)body->free_count + 1;
    for (int k = 0; k < BK_ELEMENT_KINDS; k++)
        most += (size_t)arrays[k].count * arrays[k].corners * arrays[k].corners;
    uint64_t *keys = most < UINT32_MAX ? malloc(most * sizeof *keys) : NULL;
    if (!keys) return false;
    const size_t count = list_blocks(body, arrays, keys);
    BK_TAKE(arena, system->starts, (size_t)body->free_count + 1);
    BK_TAKE(arena, system->inner, body->free_count);
    BK_TAKE(arena, system->columns, count);
    BK_TAKE(arena, system->blocks, count);
    BK_TAKE(arena, system->factor, count);
    BK_TAKE(arena, system->inverses, body->free_count);
    BK_TAKE(arena, system->light, count);
    BK_TAKE(arena, system->lanes, body->free_count);
    for (uint32_t k = 0; !arena->has_failed && k < count; k++) {
        const uint32_t row = (uint32_t)(keys[k] >> 32);
        if (k == 0 || keys[k] >> 31 != keys[k - 1] >> 31) system->inner[row] = k;
        system->columns[k] = keys[k] & INT32_MAX;
        system->starts[row + 1] = k + 1;
    }
    free(keys);
    return !arena->has_failed;
}

/// Whether corner `a` is the element's first in some chunk.
static bool opens_chunk(const bk_body *body, const uint32_t *v, uint32_t a) {
    if (v[a] >= body->free_count) return false;
    for (uint32_t b = 0; b < a; b++)
        if (v[b] < body->free_count && body->chunks[v[b]] == body->chunks[v[a]]) return false;
    return true;
}

static bool sort_visits(bk_stencil *stencil, bk_arena *arena, const bk_body *body,
                        const element_array *array) {
    uint32_t *starts = BK_TAKE(arena, stencil->starts, (size_t)body->chunk_count + 2);
    if (!starts) return false;
    for (uint32_t e = 0; e < array->count; e++)
        for (uint32_t a = 0; a < array->corners; a++)
            if (opens_chunk(body, vertices_of(array, e), a))
                starts[body->chunks[vertices_of(array, e)[a]] + 2]++;
    for (uint32_t c = 0; c < body->chunk_count; c++) starts[c + 2] += starts[c + 1];
    if (!BK_TAKE(arena, stencil->visits, (size_t)starts[body->chunk_count + 1] + 1)) return false;
    for (uint32_t e = 0; e < array->count; e++)
        for (uint32_t a = 0; a < array->corners; a++)
            if (opens_chunk(body, vertices_of(array, e), a))
                stencil->visits[starts[body->chunks[vertices_of(array, e)[a]] + 1]++].element = e;
    return true;
}

static bool build_stencil(bk_stencil *stencil, bk_arena *arena, const bk_system *system,
                          const element_array *array) {
    const bk_body *body = system->body;
    if (!sort_visits(stencil, arena, body, array) ||
        !BK_TAKE(arena, stencil->entries, (size_t)array->count * array->corners * array->corners))
        return false;
    uint32_t count = 0;
    for (uint32_t c = 0; c < body->chunk_count; c++)
        for (uint32_t k = stencil->starts[c]; k < stencil->starts[c + 1]; k++) {
            const uint32_t *v = vertices_of(array, stencil->visits[k].element);
            for (uint32_t a = 0; a < array->corners; a++)
                for (uint32_t b = 0; b < array->corners; b++)
                    if (is_stored(body, v[a], v[b]) && body->chunks[v[a]] == c)
                        stencil->entries[count++] = (bk_entry){bk_system_slot(system, v[a], v[b]),
                                                               (uint16_t)a, (uint16_t)b};
            stencil->visits[k + 1].first_entry = count;
        }
    return true;
}

static void find_anchors(bk_system *system, const element_array *array) {
    const bk_body *body = system->body;
    for (uint32_t e = 0; e < array->count; e++) {
        const uint32_t *v = vertices_of(array, e);
        for (uint32_t a = 0; a < array->corners; a++)
            for (uint32_t b = 0; v[a] < body->free_count && b < array->corners; b++)
                if (v[b] >= body->free_count || body->pieces[v[b]] != body->pieces[v[a]])
                    system->is_anchored[body->pieces[v[a]]] = true;
    }
}

bool bk_system_build(bk_system *system, bk_arena *arena, bk_context *context, const bk_body *body,
                     const bk_elements *elements) {
    const element_array arrays[BK_ELEMENT_KINDS] = {
        [BK_MEMBRANES] = {elements->membranes, sizeof(bk_membrane), elements->membrane_count, 3},
        [BK_HINGES] = {elements->hinges, sizeof(bk_hinge), elements->hinge_count, 4},
        [BK_SPRINGS] = {elements->springs, sizeof(bk_spring), elements->spring_count, 2},
        [BK_JOINTS] = {elements->joints, sizeof(bk_joint), elements->joint_count, 3}};
    system->context = context;
    system->body = body;
    if (!build_rows(system, arena, arrays)) return false;
    for (int k = 0; k < BK_ELEMENT_KINDS; k++)
        if (!build_stencil(&system->stencils[k], arena, system, &arrays[k])) return false;
    BK_TAKE(arena, system->couplings, body->chunk_count);
    BK_TAKE(arena, system->right, body->count);
    BK_TAKE(arena, system->solution, body->count);
    BK_TAKE(arena, system->residual, body->count);
    BK_TAKE(arena, system->direction, body->count);
    BK_TAKE(arena, system->product, body->count);
    BK_TAKE(arena, system->preconditioned, body->count);
    BK_TAKE(arena, system->sums, body->chunk_count);
    BK_TAKE(arena, system->is_anchored, body->piece_count);
    BK_TAKE(arena, system->is_flying, body->piece_count);
    if (arena->has_failed) return false;
    for (int k = 0; k < BK_ELEMENT_KINDS; k++) find_anchors(system, &arrays[k]);
    return true;
}

void bk_system_free(bk_system *system) {
    for (uint32_t c = 0; system->couplings && c < system->body->chunk_count; c++)
        free(system->couplings[c].items);
}

void bk_system_uncouple(bk_system *system) {
    for (uint32_t c = 0; c < system->body->chunk_count; c++) system->couplings[c].count = 0;
    for (uint32_t p = 0; p < system->body->piece_count; p++)
        system->is_flying[p] = !system->is_anchored[p];
}

bool bk_system_couple(bk_system *system, const bk_coupling *coupling, v3 force) {
    const bk_body *body = system->body;
    for (uint32_t a = 0; a < 4; a++) {
        const uint32_t v = coupling->v[a];
        if (v >= body->free_count) continue;
        system->right[v] = v3_step(system->right[v], force, coupling->weights[a]);
        system->is_flying[body->pieces[v]] = false;
        if (!opens_chunk(body, coupling->v, a)) continue;
        bk_couplings *list = &system->couplings[body->chunks[v]];
        if (list->count == list->capacity && !BK_MAKE_ROOM(list, list->count + 1)) return false;
        list->items[list->count++] = *coupling;
    }
    return true;
}
