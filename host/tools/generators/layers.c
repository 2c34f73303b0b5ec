/// Layers of cloth, draped over a ball that rises into them.
#include "shapes.h"

#include <math.h>

typedef struct drape {
    double side, radius, gap;
} drape;

/// The lowest layer's height. It follows the ball's top, then leaves along a tangent and wrinkles.
static double drape_height(const drape *scene, double x, double z) {
    const double radius = scene->radius, distance = sqrt(x * x + z * z);
    const double beyond = distance - 0.6 * radius;
    if (beyond <= 0) return sqrt(radius * radius - distance * distance);
    const double rim = 0.8 * radius, slope = 0.75;
    const double skirt = rim / (1 + slope * beyond / rim);
    // Wrinkles grow slowly from the rim, so that they stay clear of the ball.
    const double slack = beyond * beyond / (beyond * beyond + 8 * radius + 30);
    return skirt + slack * bk_wrinkles(x, z);
}

static bk_vertex_path place_layer(const void *data, uint32_t sheet, double u, double v) {
    const drape *scene = data;
    const bk_flutter flutter = bk_flutter_at(sheet, u, v, scene->side);
    const double yaw = 0.02 * bk_random(6, sheet, 0);
    bk_vec start = bk_yaw((bk_vec){u, 0, v}, yaw);
    bk_vec end = bk_yaw((bk_vec){u + flutter.slide_u, 0, v + flutter.slide_v}, yaw);
    start.y = drape_height(scene, start.x, start.z) + scene->gap * (sheet + flutter.lift_before);
    end.y = drape_height(scene, end.x, end.z) + scene->gap * (sheet + flutter.lift_after);

    // The cloth is already moving with the ball, but too slowly.
    end.x += 0.6;
    end.y += 0.7;
    end.z += 0.3;
    return (bk_vertex_path){start, end};
}

bool bk_generate_layers(size_t cells, bk_generated_step *step) {
    const uint32_t sheets = (uint32_t)bk_clamp(sqrt((double)cells) / 4, 2, 8);
    const double side = sqrt((double)cells / sheets);
    const double radius = 0.5 + side / 5;
    const drape scene = {side, radius, 0.25 + 1 / radius};

    const size_t rings = (size_t)radius;
    const double gap = scene.gap;
    const bk_vertex_path centre = {{0, -gap, 0}, {0.8, 0.7 + 1.5 * gap, 0.2}};
    return bk_add_sheets(step, sheets, cells - 4 * rings * rings, place_layer, &scene) &&
           bk_add_ball(step, rings, radius, centre);
}
