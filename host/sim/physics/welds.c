// Modelling tools split vertices along texture seams. Left apart, such cloth would fall to pieces.
#include "body.h"

#include <stdlib.h>

typedef struct {
    double place[6]; ///< At the start, and at rest.
    uint32_t vertex;
} site;

static int compare_places(const double *a, const double *b, int count) {
    for (int c = 0; c < count; c++)
        if (a[c] != b[c]) return a[c] < b[c] ? -1 : 1;
    return 0;
}

static int compare_sites(const void *first, const void *second) {
    const site *a = first, *b = second;
    const int order = compare_places(a->place, b->place, 6);
    return order ? order : (a->vertex > b->vertex) - (a->vertex < b->vertex);
}

static uint32_t root_of(uint32_t *roots, uint32_t v) {
    while (roots[v] != v) v = roots[v] = roots[roots[v]];
    return v;
}

static void weld(const bk_sim_model *model, uint32_t *roots, uint32_t a, uint32_t b) {
    a = root_of(roots, a);
    b = root_of(roots, b);
    // Motions may part two prescribed vertices.
    if (model->prescribed[a] && model->prescribed[b] && model->motion_count > 0) return;
    if (model->prescribed[b] > model->prescribed[a]) roots[a] = b;
    else roots[b] = a;
}

bool bk_find_welds(const bk_sim_model *model, uint32_t *roots) {
    site *sites = calloc((size_t)model->vertex_count + 1, sizeof *sites);
    if (!sites) return false;
    for (uint32_t v = 0; v < model->vertex_count; v++) {
        roots[v] = sites[v].vertex = v;
        for (int c = 0; c < 3; c++) {
            sites[v].place[c] = model->start[v][c];
            sites[v].place[3 + c] = model->rest[v][c];
        }
    }
    for (uint32_t o = 0; o < model->object_count; o++) {
        const bk_sim_object *object = &model->objects[o];
        site *own = sites + object->first_vertex;
        qsort(own, object->vertex_count, sizeof *own, compare_sites);
        for (uint32_t k = 1; k < object->vertex_count; k++)
            if (compare_places(own[k - 1].place, own[k].place, 6) == 0)
                weld(model, roots, own[k - 1].vertex, own[k].vertex);
    }
    for (uint32_t s = 0; s < model->seam_count; s++) {
        const uint32_t *ends = model->seams[s].vertices;
        if (model->seams[s].length == 0 &&
            compare_places(model->start[ends[0]], model->start[ends[1]], 3) == 0)
            weld(model, roots, ends[0], ends[1]);
    }
    for (uint32_t v = 0; v < model->vertex_count; v++) roots[v] = root_of(roots, v);
    free(sites);
    return true;
}
