/// One sheet, rolled up along the x axis and wrung like a towel.
#include "shapes.h"

#include <math.h>

typedef struct roll {
    double radius, length, gap;
    double fold_depth; ///< Of the helical folds, as a part of the radius.
} roll;

/// `u` runs around the roll and `v` along it; `lift` is outward, in gaps.
static bk_vec place_on_roll(const roll *scene, double u, double v, double lift) {
    const double circumference = BK_TURN * scene->radius;
    const double winding = u / circumference;
    const double angle = winding + 0.3 * v / circumference;
    // Folds and waist depend on the place in space alone, so that every winding shares them.
    const double folds = scene->fold_depth * bk_turn_of(3 * 360 * (angle - v / circumference)).sine;
    const double along = v / (scene->length + 8);
    const double distance =
        scene->radius * (0.9 + 1.2 * along * along + folds) + scene->gap * (winding + lift);
    const bk_turn turn = bk_turn_of(360 * angle);
    return (bk_vec){v, distance * turn.cosine, distance * turn.sine};
}

static bk_vertex_path place_twist(const void *data, uint32_t sheet, double u, double v) {
    const roll *scene = data;
    const bk_flutter flutter = bk_flutter_at(sheet, u, v, scene->length);
    // The roll spins, its ends turn against each other, and the windings tighten.
    const double turned = 0.5 + 3 * v / (scene->length + 8);
    const double tightened = -0.1 * u / (BK_TURN * scene->radius);
    return (bk_vertex_path){place_on_roll(scene, u, v, flutter.lift_before),
                            place_on_roll(scene, u + flutter.slide_u + turned, v + flutter.slide_v,
                                          flutter.lift_after + tightened)};
}

bool bk_generate_twist(size_t cells, bk_generated_step *step) {
    const double windings = bk_clamp(sqrt((double)cells) / 12, 2, 8);
    // About eight radii long, but never so thin that a few edges would go all the way round.
    const double radius = bk_clamp(sqrt((double)cells / (8 * BK_TURN * windings)), 1.5, INFINITY);
    const size_t columns = (size_t)(windings * BK_TURN * radius);
    const roll scene = {
        .radius = radius,
        .length = (double)cells / (double)columns,
        .gap = 0.25 + 0.6 / radius,
        .fold_depth = bk_clamp(0.015 * (radius - 2), 0, 0.12),
    };
    return bk_add_sheet(step, 0, cells, columns, place_twist, &scene);
}
