#include "pieces.h"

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
    const bk_scene *scene = pieces->scene;
    const size_t count = scene->vertex_count;
    bk_reserve(&pieces->workspace, &pieces->rest, count * sizeof(bk_path));
    bk_reserve(&pieces->workspace, &pieces->riders, count * sizeof(bk_rider));
    bk_path *rest = bk_host_memory(scene->engine, &pieces->rest);
    bk_rider *riders = bk_host_memory(scene->engine, &pieces->riders);
    for (uint32_t v = 0; rest && riders && v < count; v++) {
        const uint32_t object = bk_object_of_vertex(scene, v);
        const bk_vec x = scene->rest[v], low = pieces->boxes[object].low,
                     high = pieces->boxes[object].high;
        rest[v] = (bk_path){x, x, bk_max(thickness, scene->thickness ? scene->thickness[v] : 0), 0};
        riders[v] = (bk_rider){{share_of(x.x, low.x, high.x), share_of(x.y, low.y, high.y),
                                share_of(x.z, low.z, high.z)},
                               object,
                               0};
    }
    bk_upload(scene->engine, &pieces->rest, count * sizeof *rest);
    bk_upload(scene->engine, &pieces->riders, count * sizeof *riders);
}

/// Adds the box's corners to `reached`. The bounds are convex in the point, so theirs are the
/// worst.
static bk_carrier carry_box(const bk_pieces *pieces, uint32_t object, uint32_t piece,
                            bk_bounds *reached) {
    const bk_bounds box = pieces->boxes[object];
    bk_carrier carrier = {0};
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
    const double allowed = LARGEST_BULGE_IN_EDGES * bk_mean_spacing(pieces->scene);
    const bk_screw *screws = pieces->host_screws;
    bk_bounds unused = bk_no_bounds();
    for (uint32_t object = 0; object < pieces->scene->object_count; object++) {
        double degrees = 0;
        for (uint32_t k = object; k != BK_NONE; k = screws[k].parent) degrees += screws[k].degrees;
        while (degrees > 0 && pieces->count < MOST_PIECES &&
               (degrees > LARGEST_TURN * pieces->count ||
                carry_box(pieces, object, 0, &unused).margin > allowed))
            pieces->count *= 2;
    }
}

void bk_open_pieces(bk_pieces *pieces, bk_scene *scene, const bk_screw *screws, double thickness) {
    const size_t objects = scene->object_count;
    *pieces = (bk_pieces){.scene = scene,
                          .workspace.engine = scene->engine,
                          .host_screws = screws,
                          .boxes = bk_new(scene->engine, objects, sizeof(bk_bounds)),
                          .largest_thickness = bk_max(thickness, scene->largest_thickness),
                          .count = 1};
    if (!pieces->boxes) return;
    for (size_t k = 0; k < objects; k++) pieces->boxes[k] = bk_no_bounds();
    for (uint32_t v = 0; v < scene->vertex_count; v++)
        bk_include_point(pieces->boxes + bk_object_of_vertex(scene, v), scene->rest[v]);
    store_vertices(pieces, thickness);
    bk_store(&pieces->workspace, &pieces->screws, screws, objects * sizeof *screws);
    bk_reserve(&pieces->workspace, &pieces->carriers, objects * sizeof(bk_carrier));
    count_pieces(pieces);
}

void bk_load_piece(bk_pieces *pieces, uint32_t piece) {
    bk_scene *scene = pieces->scene;
    bk_switch_stage(scene, BK_STAGE_REFIT);
    bk_carrier *carriers = bk_host_memory(scene->engine, &pieces->carriers);
    if (!carriers) return;
    double margin = 0;
    scene->bounds = bk_no_bounds();
    for (uint32_t object = 0; object < scene->object_count; object++) {
        carriers[object] = carry_box(pieces, object, piece, &scene->bounds);
        margin = bk_max(margin, carriers[object].margin);
    }
    scene->units = bk_units_of(scene->bounds, pieces->largest_thickness + 2 * margin);
    scene->is_thick = true;
    bk_upload(scene->engine, &pieces->carriers, scene->object_count * sizeof *carriers);
    BK_RUN(scene->engine, lay_chords, scene->vertex_count, .rest = &pieces->rest,
           .riders = &pieces->riders, .carriers = &pieces->carriers, .paths = &scene->paths);
    BK_LAUNCH(scene->engine, change_states, scene->vertex_count, .states = &scene->states,
              .keep = BK_IS_FREE | BK_IS_GUIDED, .set = BK_IS_ACTIVE);
}

void bk_close_pieces(bk_pieces *pieces) {
    bk_finish(pieces->scene->engine);
    bk_workspace_release(&pieces->workspace);
    bk_free(pieces->scene->engine->heap, pieces->boxes);
}
