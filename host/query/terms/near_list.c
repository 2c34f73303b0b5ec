// The pairs that contact terms look at: a step's search and filter, with a wider thickness.
#include "terms.h"

/// A kept list lets each vertex stray from its move by this share of the barrier's distance, which
/// covers the rounding of a caller's trial positions.
#define SLACK 0x1p-5

/// Two edges are mollified while |u x v|^2 is below this share of |u|^2 |v|^2 at rest.
#define MOLLIFIED_SHARE 1e-3

static void store_edge_scales(bk_terms *terms) {
    bk_buffer *buffer = &terms->list.edge_scales;
    const bk_elements mesh = bk_elements_of(terms->topology);
    const bk_vec *rest = terms->topology->rest;
    bk_reserve(&terms->workspace, buffer, mesh.edge_count * sizeof(double));
    double *scales = bk_host_memory(terms->engine, buffer);
    const double root = sqrt(sqrt(MOLLIFIED_SHARE));
    for (uint32_t e = 0; scales && e < mesh.edge_count; e++) {
        const uint32_t *ends = mesh.edges[e].corner;
        const double length = bk_vec_distance(rest[ends[0]], rest[ends[1]]);
        scales[e] = length * length > BK_LEAST_SQUARE ? 1 / sqrt(length * root) : 0;
    }
    bk_upload(terms->engine, buffer, mesh.edge_count * sizeof(double));
    buffer->is_filled = bk_is_ok(terms->engine);
}

static void take_survivors(void *data, bk_detector *d, uint32_t count, bool is_edges) {
    (void)is_edges;
    const bk_nearest *nearest = data;
    BK_LAUNCH(d->engine, take_near_pairs, count, .pairs = &d->survivors.pairs,
              .primitives = &d->topology->primitives, .is_loose = &nearest->is_loose,
              .hits = &d->hits.records, .counters = &d->step->counters,
              .first_edge = d->topology->starts[BK_EDGES], .has_loose = nearest->has_loose);
}

/// Neighbours along the surface lose their thickness, but not the barrier's distance. So they are
/// listed for the thickness alone, and the search sees them like any other pair.
static bool load_wider_step(bk_terms *terms, bk_view start, bk_view end, double reach) {
    const bk_topology *topology = terms->topology;
    bk_step *step = terms->step;
    bk_detector *d = terms->nearest->detector;
    bk_load_step(step, &(bk_motion_input){start, end, terms->thickness,
                                          .vertex_thickness = topology->thickness,
                                          .ignores_surface = true});
    const bool is_thick = step->is_thick;
    if (is_thick) bk_update_surface(d);
    bk_reserve(&terms->workspace, &terms->list.thicknesses, end.count * sizeof(double));
    BK_LAUNCH(terms->engine, widen_paths, end.count, .paths = &step->paths,
              .thicknesses = &terms->list.thicknesses, .reach = reach);
    step->is_thick = true;
    step->units =
        bk_units_of(step->bounds, bk_max(terms->thickness, topology->largest_thickness) + reach);
    return is_thick && d->surface->has_any;
}

void bk_find_near_pairs(bk_terms *terms, const bk_view *start) {
    bk_near_list *list = &terms->list;
    bk_engine *engine = terms->engine;
    bk_detector *d = terms->nearest->detector;
    const uint32_t count = terms->topology->vertex_count;
    list->is_kept = false;
    list->count = 0;
    const bk_view end = bk_doubles(bk_stored(&terms->positions), count, sizeof(bk_vec));
    if (start) {
        bk_upload_points(&terms->workspace, &list->start, *start, 0, count);
        bk_upload_points(&terms->workspace, &list->end, end, 0, count);
    }
    if (!list->edge_scales.is_filled) store_edge_scales(terms);
    if (!bk_is_ok(engine)) return;

    const double reach = terms->distance * (start ? 1 + 2 * SLACK : 1);
    const bool has_near = load_wider_step(terms, start ? *start : end, end, reach);
    bk_fit_trees(d, terms->step, (bk_window){start ? 0 : 1, 1, 1});
    bk_prepare_loose_edges(terms->nearest);
    if (!bk_is_ok(engine)) return;
    bk_find_hits(d, (bk_hit_search){.solve = take_survivors,
                                    .data = terms->nearest,
                                    .solves_both_kinds = true,
                                    .is_for_contacts = true});
    bk_sort_hits(d);
    bk_grow(&terms->workspace, &list->pairs, d->hits.count * sizeof(bk_near_pair), 0);
    BK_LAUNCH(engine, describe_near_pairs, d->hits.count, .near_starts = &d->surface->starts,
              .near_edges = &d->surface->edges, .has_near = has_near, .keys = &d->hits.sorter.keys,
              .primitives = &terms->topology->primitives, .thicknesses = &list->thicknesses,
              .edge_scales = &list->edge_scales, .first_edge = terms->topology->starts[BK_EDGES],
              .pairs = &list->pairs, .shift = bk_key_shift(terms->topology));
    if (!bk_is_ok(engine)) return;
    list->count = d->hits.count;
    list->is_kept = start != NULL;
}

bool bk_near_list_serves(bk_terms *terms) {
    if (!terms->list.is_kept) return false;
    const bk_vec *start = bk_stored(&terms->list.start), *end = bk_stored(&terms->list.end);
    const bk_vec *x = bk_stored(&terms->positions);
    const uint32_t count = terms->topology->vertex_count;
    // The time at which the move comes closest to the positions, by least squares.
    double along = 0, whole = 0;
    for (uint32_t v = 0; v < count; v++) {
        const bk_vec move = bk_vec_sub(end[v], start[v]);
        along += bk_vec_dot(bk_vec_sub(x[v], start[v]), move);
        whole += bk_vec_square(move);
    }
    const double time = whole > 0 ? bk_clamp(along / whole, 0, 1) : 0;
    const double slack = SLACK * terms->distance;
    for (uint32_t v = 0; v < count; v++) {
        const bk_vec stray =
            bk_vec_step(bk_vec_sub(x[v], start[v]), bk_vec_sub(end[v], start[v]), -time);
        if (bk_vec_square(stray) > slack * slack) return false;
    }
    return true;
}
