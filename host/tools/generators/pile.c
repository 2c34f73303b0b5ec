/// A pile of sheets, dropped at all angles, that is still settling.
#include "shapes.h"

#include <math.h>

typedef struct pile {
    double side, gap;
} pile;

/// The lowest sheet's height: a wrinkled mound.
static double pile_height(const pile *scene, double x, double z) {
    const double width = scene->side + 8;
    const double mound = 0.2 * width / (1 + 4 * (x * x + z * z) / (width * width));
    return mound + bk_wrinkles(x, z) - 0.2 * width;
}

/// `level` counts gaps from the bottom of the pile.
static bk_vec place_at_level(const pile *scene, uint32_t sheet, double u, double v, double level) {
    bk_vec point = bk_yaw((bk_vec){u, 0, v}, bk_random(7, sheet, 0));
    point.x += 0.15 * scene->side * bk_random(7, sheet, 1);
    point.z += 0.15 * scene->side * bk_random(7, sheet, 2);
    point.y = pile_height(scene, point.x, point.z) + scene->gap * level;
    return point;
}

static bk_vertex_path place_sheet(const void *data, uint32_t sheet, double u, double v) {
    const pile *scene = data;
    const bk_flutter flutter = bk_flutter_at(sheet, u, v, scene->side);
    // Each sheet skids its own way, and the higher ones fall further.
    const double end_u = u + flutter.slide_u + 0.3 * bk_random(7, sheet, 3);
    const double end_v = v + flutter.slide_v + 0.3 * bk_random(7, sheet, 4);
    const double settled = 0.9 * sheet - 2.5;
    return (bk_vertex_path){
        place_at_level(scene, sheet, u, v, sheet + flutter.lift_before),
        place_at_level(scene, sheet, end_u, end_v, settled + flutter.lift_after)};
}

bool bk_generate_pile(size_t cells, bk_generated_step *step) {
    const uint32_t sheets = (uint32_t)bk_clamp(1.5 * sqrt(sqrt((double)cells)), 3, 32);
    const pile scene = {sqrt((double)cells / sheets), 0.3};
    return bk_add_sheets(step, sheets, cells, place_sheet, &scene);
}
