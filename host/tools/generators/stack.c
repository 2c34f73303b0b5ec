/// Flat sheets at rest on a floor, a thickness apart, in a step of free fall.
#include "shapes.h"

#include <math.h>

#define THICKNESS 0.1

/// What gravity does in 7 ms to cloth that is a millimetre thick.
#define FALL (THICKNESS / 2)

static bk_vertex_path place_sheet(const void *scene, uint32_t sheet, double u, double v) {
    (void)scene;
    bk_vec start = bk_yaw((bk_vec){u, 0, v}, 0.02 * bk_random(8, sheet, 0));
    start.y = THICKNESS * (sheet + 1);
    return (bk_vertex_path){start, {start.x, start.y - FALL, start.z}};
}

// It is wider than the sheets, so that their turned corners lie on it too.
static bk_vertex_path place_floor(const void *scene, uint32_t sheet, double u, double v) {
    (void)scene;
    (void)sheet;
    const bk_vec point = {1.2 * u, 0, 1.2 * v};
    return (bk_vertex_path){point, point};
}

bool bk_generate_stack(size_t cells, bk_generated_step *step) {
    const uint32_t sheets = (uint32_t)bk_clamp(sqrt((double)cells) / 4, 2, 8);
    const size_t floor_cells = cells / (sheets + 1);
    if (!bk_add_sheets(step, sheets, cells - floor_cells, place_sheet, NULL)) return false;
    const size_t cloth_vertices = step->vertex_count;
    if (!bk_add_sheet(step, sheets, floor_cells, (size_t)sqrt((double)floor_cells), place_floor,
                      NULL))
        return false;
    step->body_vertex_count = step->vertex_count - cloth_vertices;
    step->thickness = THICKNESS;
    return true;
}
