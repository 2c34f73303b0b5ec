// Modelling tools split vertices along texture seams. Left apart, such cloth would fall to pieces.
#include "body.h"

#include "host/base/weld.h"
#include "kernels/scene/union_find.h"

#include <stdlib.h>

/// Vertices are welded if these bytes are the same.
typedef struct {
    bk_vec start, rest;
    uint64_t object;
} weld_key;

/// Adding zero gives -0 the bytes of 0.
static bk_vec key_of(const double *point) {
    return bk_vec_add(bk_vec_at(point), (bk_vec){0, 0, 0});
}

static void weld(const bk_sim_model *model, uint32_t *roots, uint32_t a, uint32_t b) {
    a = bk_find_root(roots, a);
    b = bk_find_root(roots, b);
    // Motions may part two prescribed vertices.
    if (model->prescribed[a] && model->prescribed[b] && model->motion_count > 0) return;
    if (model->prescribed[b] > model->prescribed[a]) roots[a] = b;
    else roots[b] = a;
}

static uint32_t *find_first_copies(const bk_sim_model *model) {
    weld_key *keys = calloc((size_t)model->vertex_count + 1, sizeof *keys);
    if (!keys) return NULL;
    for (uint32_t o = 0, v = 0; o < model->object_count; o++)
        for (; v < model->objects[o].first_vertex + model->objects[o].vertex_count; v++)
            keys[v] = (weld_key){key_of(model->start[v]), key_of(model->rest[v]), o};
    uint32_t *firsts =
        bk_first_equal_records(keys, sizeof *keys, model->vertex_count, &(bk_heap){0}, NULL);
    free(keys);
    return firsts;
}

static bool is_elastic(const bk_sim_model *model, uint32_t vertex) {
    const bk_sim_object *object = model->objects;
    while (vertex >= object->first_vertex + object->vertex_count) object++;
    return bk_sim_is_elastic(object->kind);
}

bool bk_find_welds(const bk_sim_model *model, uint32_t *roots) {
    uint32_t *copies = find_first_copies(model);
    if (!copies) return false;
    // Each copy is welded to the one before it, which the first copy's entry keeps track of.
    for (uint32_t v = 0; v < model->vertex_count; v++) {
        roots[v] = v;
        uint32_t *latest = &copies[copies[v]];
        if (*latest != v) weld(model, roots, *latest, v);
        *latest = v;
    }
    free(copies);
    for (uint32_t s = 0; s < model->seam_count; s++) {
        const uint32_t *ends = model->seams[s].vertices;
        const bk_vec gap =
            bk_vec_sub(bk_vec_at(model->start[ends[0]]), bk_vec_at(model->start[ends[1]]));
        if (model->seams[s].length == 0 && model->seams[s].share == 0 && bk_vec_largest(gap) == 0 &&
            is_elastic(model, ends[0]) && is_elastic(model, ends[1]))
            weld(model, roots, ends[0], ends[1]);
    }
    for (uint32_t v = 0; v < model->vertex_count; v++) roots[v] = bk_find_root(roots, v);
    return true;
}
