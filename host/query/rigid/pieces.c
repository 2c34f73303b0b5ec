#include "sweep.h"

/// Pieces are halved until none turns farther or bulges more. This changes speed, not guarantees.
#define LARGEST_TURN 45.0
#define LARGEST_BULGE_IN_EDGES 0.5
/// Covers the four places that a carried point is blended from, and the blending.
#define CARRIED_ROUNDINGS 8

enum { MOST_PIECES = 4096 };

static double share_of(double x, double low, double high) {
    return high > low ? (x - low) / (high - low) : 0;
}

static void store_vertices(bk_pieces *pieces, double thickness) {
    const bk_topology *topology = pieces->topology;
    const size_t count = topology->vertex_count;
    bk_reserve(&pieces->step.workspace, &pieces->rest, count * sizeof(bk_path));
    bk_reserve(&pieces->step.workspace, &pieces->riders, count * sizeof(bk_box_point));
    bk_path *rest = bk_host_memory(topology->engine, &pieces->rest);
    bk_box_point *riders = bk_host_memory(topology->engine, &pieces->riders);
    for (uint32_t v = 0; rest && riders && v < count; v++) {
        const uint32_t object = bk_object_of_vertex(topology, v);
        const bk_vec x = topology->rest[v], low = pieces->boxes[object].low,
                     high = pieces->boxes[object].high;
        rest[v] =
            (bk_path){x, x, bk_max(thickness, topology->thickness ? topology->thickness[v] : 0), 0};
        riders[v] = (bk_box_point){{share_of(x.x, low.x, high.x), share_of(x.y, low.y, high.y),
                                    share_of(x.z, low.z, high.z)},
                                   object,
                                   0};
    }
    bk_upload(topology->engine, &pieces->rest, count * sizeof *rest);
    bk_upload(topology->engine, &pieces->riders, count * sizeof *riders);
}

/// Adds the box's corners to `reached`. The bounds are convex in the point, so theirs are the
/// worst.
static bk_moving_box carry_box(const bk_pieces *pieces, uint32_t object, uint32_t piece,
                               bk_bounds *reached) {
    const bk_bounds box = pieces->boxes[object];
    bk_moving_box carrier = {0};
    for (uint32_t c = 0; c < 8 && box.low.x <= box.high.x; c++) {
        const bk_vec corner = {c & 1 ? box.high.x : box.low.x, c & 2 ? box.high.y : box.low.y,
                               c & 4 ? box.high.z : box.low.z};
        const bk_trace trace =
            bk_trace_of(pieces->host_screws, object, BK_NONE, corner, bk_piece_time(pieces, piece),
                        bk_piece_time(pieces, piece + 1));
        const bk_vec places[2] = {trace.from, trace.to};
        for (int end = 0; end < 2; end++) {
            bk_include_point(reached, places[end]);
            if (c == 0) carrier.corner[end] = places[end];
            if (c == 1 || c == 2 || c == 4)
                carrier.sides[end][c / 2] = bk_vec_sub(places[end], carrier.corner[end]);
        }
        carrier.margin = bk_max(carrier.margin, trace.bulge + CARRIED_ROUNDINGS * trace.rounding);
    }
    return carrier;
}

static void count_pieces(bk_pieces *pieces) {
    const double allowed = LARGEST_BULGE_IN_EDGES * bk_mean_spacing(pieces->topology);
    const bk_screw *screws = pieces->host_screws;
    bk_bounds unused = bk_no_bounds();
    for (uint32_t object = 0; object < pieces->topology->object_count; object++) {
        double degrees = 0;
        for (uint32_t k = object; k != BK_NONE; k = screws[k].parent) degrees += screws[k].degrees;
        while (degrees > 0 && pieces->count < MOST_PIECES &&
               (degrees > LARGEST_TURN * pieces->count ||
                carry_box(pieces, object, 0, &unused).margin > allowed))
            pieces->count *= 2;
    }
}

void bk_open_pieces(bk_pieces *pieces, const bk_topology *topology, const bk_screw *screws,
                    double thickness) {
    const size_t objects = topology->object_count;
    *pieces = (bk_pieces){.topology = topology,
                          .host_screws = screws,
                          .boxes = bk_new(topology->engine, objects, sizeof(bk_bounds)),
                          .largest_thickness = bk_max(thickness, topology->largest_thickness),
                          .count = 1};
    bk_open_step(&pieces->step, topology);
    bk_skip_self_collisions(&pieces->step);
    if (!pieces->boxes) return;
    for (size_t k = 0; k < objects; k++) pieces->boxes[k] = bk_no_bounds();
    for (uint32_t v = 0; v < topology->vertex_count; v++)
        bk_include_point(pieces->boxes + bk_object_of_vertex(topology, v), topology->rest[v]);
    store_vertices(pieces, thickness);
    bk_store(&pieces->step.workspace, &pieces->screws, screws, objects * sizeof *screws);
    bk_reserve(&pieces->step.workspace, &pieces->carriers, objects * sizeof(bk_moving_box));
    count_pieces(pieces);
}

void bk_load_piece(bk_pieces *pieces, uint32_t piece) {
    const bk_topology *topology = pieces->topology;
    bk_switch_stage(topology->context, BK_STAGE_REFIT);
    bk_moving_box *carriers = bk_host_memory(topology->engine, &pieces->carriers);
    if (!carriers) return;
    double margin = 0;
    pieces->step.bounds = bk_no_bounds();
    for (uint32_t object = 0; object < topology->object_count; object++) {
        carriers[object] = carry_box(pieces, object, piece, &pieces->step.bounds);
        margin = bk_max(margin, carriers[object].margin);
    }
    pieces->step.units = bk_units_of(pieces->step.bounds, pieces->largest_thickness + 2 * margin);
    pieces->step.is_thick = true;
    bk_upload(topology->engine, &pieces->carriers, topology->object_count * sizeof *carriers);
    BK_LAUNCH(topology->engine, lay_chords, topology->vertex_count, .rest = &pieces->rest,
              .riders = &pieces->riders, .carriers = &pieces->carriers,
              .paths = &pieces->step.paths);
    bk_activate_vertices(&pieces->step);
}

void bk_close_pieces(bk_pieces *pieces) {
    bk_close_step(&pieces->step);
    bk_free(pieces->topology->engine->heap, pieces->boxes);
}
