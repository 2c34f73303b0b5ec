// Pairs that do not intersect, but touch or are within the thickness, as bk_detect finds them.
#include "untangle.h"

/// Detection reports pairs a little beyond the thickness, and a push is met only in part.
#define THICKNESS_MARGIN 1.03

uint32_t bk_find_close_pairs(bk_untangling *u, double thickness, bool is_thick) {
    const bk_view places = bk_doubles(u->places, u->topology->vertex_count, sizeof *u->places);
    bk_load_step(u->step,
                 &(bk_motion_input){.start = places,
                                    .end = places,
                                    .thickness = is_thick ? thickness : 0,
                                    .vertex_thickness = is_thick ? u->topology->thickness : NULL});
    bk_update_trees(u->detector, u->step, (bk_window){0, 1, 1});
    bk_find_hits(u->detector, (bk_hit_search){.is_for_contacts = true});
    return bk_is_ok(u->engine) ? u->detector->hits.count : 0;
}

static const bk_hit *read_hits(bk_untangling *u) {
    return bk_download(u->engine, &u->detector->hits.records,
                       u->detector->hits.count * sizeof(bk_hit));
}

static bk_push push_of(const bk_untangling *u, const bk_hit *hit, const bk_path *paths) {
    const bool edges = bk_is_between_edges(hit);
    const uint32_t *v = hit->vertices.index;
    double weights[4], gap = 0, least_push = INFINITY;
    bk_weights_of(hit->impact, edges, weights);
    bk_push push = {.direction = hit->impact.normal};
    for (int c = 0; c < 4; c++) {
        bk_weigh_vertex(&push, v[c], weights[c]);
        gap +=
            weights[c] * bk_vec_dot(bk_vec_sub(u->places[v[c]], u->places[v[0]]), push.direction);
        least_push = bk_min(least_push, bk_least_push(u, v[c]));
    }
    const double thickness = bk_pair_thickness(paths, hit->vertices, edges);
    push.distance = bk_max(thickness * THICKNESS_MARGIN - gap, thickness > 0 ? 0 : least_push);
    return push;
}

void bk_push_close_pairs(bk_untangling *u) {
    bk_hits *hits = &u->detector->hits;
    bk_sort_hits(u->detector);
    const bk_hit *records = read_hits(u);
    const uint32_t *order =
        bk_download(u->engine, &hits->sorter.values, hits->count * sizeof *order);
    const bk_path *paths =
        bk_download(u->engine, &u->step->paths, u->topology->vertex_count * sizeof *paths);
    if (!bk_begin_pushes(u, hits->count, true) || !records || !order || !paths) return;
    for (uint32_t k = 0; k < hits->count; k++)
        u->pushes[u->push_count++] = push_of(u, records + order[k], paths);
}

void bk_list_close_vertices(bk_untangling *u, bk_tangles *tangles) {
    const bk_hit *records = read_hits(u);
    const uint32_t count = u->topology->vertex_count;
    uint32_t *list = tangles->touching = records ? bk_new(u->engine, count, sizeof *list) : NULL;
    if (!list) return;
    for (uint32_t k = 0; k < u->detector->hits.count; k++)
        for (int c = 0; c < 4; c++) list[records[k].vertices.index[c]] = true;
    for (uint32_t v = 0; v < count; v++)
        if (list[v]) list[tangles->counts[BK_TANGLE_TOUCHING]++] = v;
}
