// The shapes that are a profile turned about the y axis.
#include "host/sim/model/turn.h"
#include "shapes.h"

#include <math.h>

static const bool around_only[2] = {true, false};

/// A surface that grows by a ring at a time. A ring of radius 0 is one vertex.
typedef struct turning {
    bk_geometry *geometry;
    uint32_t around, rings;
    uint32_t last_first, last_size;
} turning;

static void join_to_last(turning *surface, uint32_t first, uint32_t size) {
    const uint32_t below = surface->last_first, below_size = surface->last_size;
    for (uint32_t i = 0; surface->rings && i < surface->around; i++) {
        const uint32_t corners[4] = {below + i % below_size, below + (i + 1) % below_size,
                                     first + (i + 1) % size, first + i % size};
        bk_geometry_add_quad(surface->geometry, corners, (i + surface->rings) % 2);
    }
    surface->last_first = first;
    surface->last_size = size;
    surface->rings++;
}

static void add_ring(turning *surface, double radius, double y) {
    const uint32_t first = surface->geometry->vertex_count, size = radius > 0 ? surface->around : 1;
    for (uint32_t i = 0; i < size; i++) {
        const bk_turn turn = bk_sim_turn_of(360.0 * i / size);
        bk_geometry_add_point(surface->geometry, radius * turn.cosine, y, -radius * turn.sine);
    }
    join_to_last(surface, first, size);
}

/// The rings after `from`, up to and with `to`.
static void add_band(turning *surface, const double from[2], const double to[2], uint32_t cells) {
    for (uint32_t j = 1; j < cells; j++)
        add_ring(surface, from[0] + (to[0] - from[0]) * j / cells,
                 from[1] + (to[1] - from[1]) * j / cells);
    add_ring(surface, to[0], to[1]);
}

static double slant(const double from[2], const double to[2]) {
    return sqrt((to[0] - from[0]) * (to[0] - from[0]) + (to[1] - from[1]) * (to[1] - from[1]));
}

bool bk_shape_sphere(const bk_shape_spec *shape) {
    double radius = 0.5;
    uint32_t counts[2] = {0};
    if (!BK_SHAPE_KEYS(shape, "radius") || !bk_shape_length(shape, "radius", &radius) ||
        !bk_shape_grid(shape, 2, (const double[]){2, 1}, around_only, counts))
        return false;
    if (counts[1] < 3) return BK_NODE_FAIL(shape->node, "needs 3 vertices from pole to pole");
    turning surface = {.geometry = shape->geometry, .around = counts[0]};
    for (uint32_t j = 0; j < counts[1]; j++) {
        const bk_turn turn = bk_sim_turn_of(180.0 * j / (counts[1] - 1));
        add_ring(&surface, radius * turn.sine, -radius * turn.cosine);
    }
    return true;
}

static bool frustum(const bk_shape_spec *shape, double bottom, double top, bool is_closed) {
    double height = 1;
    if (!bk_shape_length(shape, "height", &height)) return false;
    const double from[2] = {bottom, -height / 2}, to[2] = {top, height / 2};
    const double lengths[2] = {2 * BK_SIM_PI * fmax(bottom, top), slant(from, to)};
    uint32_t counts[2] = {0};
    if (!bk_shape_grid(shape, 2, lengths, around_only, counts)) return false;
    turning surface = {.geometry = shape->geometry, .around = counts[0]};
    if (is_closed && bottom > 0) add_ring(&surface, 0, from[1]);
    add_ring(&surface, bottom, from[1]);
    add_band(&surface, from, to, counts[1] - 1);
    if (is_closed && top > 0) add_ring(&surface, 0, to[1]);
    return true;
}

static bool straight(const bk_shape_spec *shape, bool is_closed) {
    double radius = 0.5;
    return BK_SHAPE_KEYS(shape, "radius", "height") && bk_shape_length(shape, "radius", &radius) &&
           frustum(shape, radius, radius, is_closed);
}

static bool tapered(const bk_shape_spec *shape, double bottom, double top, bool is_closed) {
    const bk_range radii = BK_RANGE(0, BK_SIM_MOST_LENGTH);
    return BK_SHAPE_KEYS(shape, "bottom_radius", "top_radius", "height") &&
           bk_node_number(bk_node_at(shape->node, "bottom_radius"), radii, &bottom) &&
           bk_node_number(bk_node_at(shape->node, "top_radius"), radii, &top) &&
           (bottom + top > 0 || BK_NODE_FAIL(shape->node, "both radii are 0")) &&
           frustum(shape, bottom, top, is_closed);
}

bool bk_shape_tube(const bk_shape_spec *shape) {
    return straight(shape, false);
}

bool bk_shape_cylinder(const bk_shape_spec *shape) {
    return straight(shape, true);
}

bool bk_shape_funnel(const bk_shape_spec *shape) {
    return tapered(shape, 0.1, 0.5, false);
}

bool bk_shape_cone(const bk_shape_spec *shape) {
    return tapered(shape, 0.5, 0, true);
}

static bool read_profile_point(bk_json_node profile, size_t index, double point[2]) {
    const bk_json_node item = bk_node_item(profile, index);
    return bk_node_numbers(item, 2, BK_RANGE_COORDINATE, point) &&
           (point[0] >= 0 || BK_NODE_FAIL(item, "the radius is negative"));
}

/// Checks the profile, and finds its greatest girth and its length.
static bool measure_profile(bk_json_node profile, double lengths[2]) {
    double from[2] = {0}, to[2] = {0};
    for (size_t i = 1; i < json_array_size(profile.value); i++) {
        if (!read_profile_point(profile, i - 1, from) || !read_profile_point(profile, i, to))
            return false;
        if (slant(from, to) == 0 || from[0] + to[0] == 0)
            return BK_NODE_FAIL(bk_node_item(profile, i), "makes no surface with the point before");
        lengths[0] = fmax(lengths[0], 2 * BK_SIM_PI * fmax(from[0], to[0]));
        lengths[1] += slant(from, to);
    }
    return true;
}

bool bk_shape_lathe(const bk_shape_spec *shape) {
    const bk_json_node profile = bk_node_at(shape->node, "profile");
    const size_t corners = json_array_size(profile.value);
    double lengths[2] = {0}, from[2] = {0}, to[2] = {0};
    uint32_t counts[2] = {0};
    if (!BK_SHAPE_KEYS(shape, "profile") || !bk_node_require(profile) ||
        !bk_node_list(profile, 2) || !measure_profile(profile, lengths) ||
        !bk_shape_grid(shape, 2, lengths, around_only, counts) ||
        !bk_geometry_fits(shape->node, (double)counts[0] * (double)corners, shape->room))
        return false;
    // Every corner is a ring, and the other rings are shared out by length.
    const double spare = fmax(0, (double)counts[1] - (double)corners);
    turning surface = {.geometry = shape->geometry, .around = counts[0]};
    double walked = 0, given = 0;
    for (size_t i = 1; i < corners; i++) {
        if (!read_profile_point(profile, i - 1, from) || !read_profile_point(profile, i, to))
            return false;
        if (i == 1) add_ring(&surface, from[0], from[1]);
        walked += slant(from, to);
        const double due = floor(spare * walked / lengths[1] + 0.5);
        add_band(&surface, from, to, 1 + (uint32_t)(due - given));
        given = due;
    }
    return true;
}

bool bk_shape_torus(const bk_shape_spec *shape) {
    double radii[2] = {0.5, 0.1};
    uint32_t counts[2] = {0};
    if (!BK_SHAPE_KEYS(shape, "radius", "tube_radius") ||
        !bk_shape_length(shape, "radius", &radii[0]) ||
        !bk_shape_length(shape, "tube_radius", &radii[1]) ||
        !bk_shape_grid(shape, 2, radii, (const bool[]){true, true}, counts))
        return false;
    if (radii[1] >= radii[0])
        return BK_NODE_FAIL(shape->node, "\"tube_radius\" must be less than \"radius\"");
    turning surface = {.geometry = shape->geometry, .around = counts[0]};
    for (uint32_t j = 0; j < counts[1]; j++) {
        const bk_turn turn = bk_sim_turn_of(360.0 * j / counts[1]);
        add_ring(&surface, radii[0] + radii[1] * turn.cosine, radii[1] * turn.sine);
    }
    join_to_last(&surface, 0, counts[0]);
    return true;
}
