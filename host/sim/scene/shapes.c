// Sheets, boxes and curves, and the choice among all shapes.
#include "shapes.h"

#include "host/sim/model/turn.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_AROUND = 6, LEAST_AROUND_OBSTACLE = 24 };

bool bk_shape_length(const bk_shape_spec *shape, const char *key, double *length) {
    return bk_node_number(bk_node_at(shape->node, key), BK_RANGE_POSITIVE, length);
}

static bool read_grid(bk_json_node grid, size_t directions, const bool *closed, uint32_t *counts) {
    if (directions == 1) return bk_node_whole(grid, 2, BK_SIM_MOST_GRID, counts);
    if (json_array_size(grid.value) != 2) return bk_node_refuse(grid, "a list of 2 whole numbers");
    return bk_node_whole(bk_node_item(grid, 0), 2 + closed[0], BK_SIM_MOST_GRID, &counts[0]) &&
           bk_node_whole(bk_node_item(grid, 1), 2 + closed[1], BK_SIM_MOST_GRID, &counts[1]);
}

static bool derive_grid(const bk_shape_spec *shape, size_t directions, const double *lengths,
                        const bool *closed, uint32_t *counts) {
    double detail = 1;
    if (!bk_node_number(bk_node_at(shape->node, "detail"), (bk_range){0, 1000, true}, &detail))
        return false;
    shape->geometry->follows_resolution = shape->resolution > 0;
    const double wanted =
        detail * (shape->resolution ? shape->resolution : BK_SIM_DEFAULT_RESOLUTION);
    const size_t longer = lengths[directions - 1] > lengths[0];
    const double cells = fmax(1, floor(wanted + 0.5) - !closed[longer]);
    const double least_around = shape->resolution ? LEAST_AROUND : LEAST_AROUND_OBSTACLE;
    for (size_t i = 0; i < directions; i++) {
        const double own = floor(cells * (lengths[i] / lengths[longer]) + 0.5);
        counts[i] = (uint32_t)(closed[i] ? fmax(least_around, own) : fmax(1, own) + 1);
    }
    return true;
}

bool bk_shape_grid(const bk_shape_spec *shape, size_t directions, const double *lengths,
                   const bool *closed, uint32_t *counts) {
    const bk_json_node grid = bk_node_at(shape->node, "grid");
    if (grid.value && bk_node_at(shape->node, "detail").value)
        return BK_NODE_FAIL(shape->node, "has both \"grid\" and \"detail\"; keep one");
    return (grid.value ? read_grid(grid, directions, closed, counts)
                       : derive_grid(shape, directions, lengths, closed, counts)) &&
           bk_geometry_fits(shape->node, (double)counts[0] * (directions == 2 ? counts[1] : 1),
                            shape->room);
}

static const bool open_ends[2] = {false, false};

static bool has_grid_or_detail(const bk_shape_spec *shape) {
    return bk_node_at(shape->node, "grid").value || bk_node_at(shape->node, "detail").value;
}

static void join_rows(bk_geometry *geometry, const uint32_t counts[2]) {
    for (uint32_t j = 0; j + 1 < counts[1]; j++)
        for (uint32_t i = 0; i + 1 < counts[0]; i++) {
            const uint32_t v = j * counts[0] + i;
            const uint32_t corners[4] = {v, v + counts[0], v + counts[0] + 1, v + 1};
            bk_geometry_add_quad(geometry, corners, (i + j) % 2);
        }
}

static void join_chain(bk_geometry *geometry) {
    for (uint32_t v = 0; v + 1 < geometry->vertex_count; v++) {
        const uint32_t ends[2] = {v, v + 1};
        geometry->lacks_memory |= !bk_array_append(&geometry->edges, ends, 1, sizeof ends);
    }
}

static bool rectangle(const bk_shape_spec *shape, bool is_divided) {
    double size[2] = {1, 1};
    uint32_t counts[2] = {2, 2};
    if (!BK_SHAPE_KEYS(shape, "size") || !bk_node_sizes(bk_node_at(shape->node, "size"), 2, size) ||
        (is_divided && !bk_shape_grid(shape, 2, size, open_ends, counts)))
        return false;
    for (uint32_t j = 0; j < counts[1]; j++)
        for (uint32_t i = 0; i < counts[0]; i++)
            bk_geometry_add_point(shape->geometry, size[0] * (i / (counts[0] - 1.0) - 0.5), 0,
                                  size[1] * (j / (counts[1] - 1.0) - 0.5));
    join_rows(shape->geometry, counts);
    return true;
}

static bool sheet(const bk_shape_spec *shape) {
    return rectangle(shape, true);
}

static bool plane(const bk_shape_spec *shape) {
    return rectangle(shape, has_grid_or_detail(shape));
}

static bool box(const bk_shape_spec *shape) {
    static const uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    double size[3] = {1, 1, 1};
    if (!bk_node_keys(shape->node, BK_WORDS("type", "size")) ||
        !bk_node_sizes(bk_node_at(shape->node, "size"), 3, size))
        return false;
    for (int v = 0; v < 8; v++)
        bk_geometry_add_point(shape->geometry, size[0] * ((v & 1) - 0.5),
                              size[1] * ((v >> 1 & 1) - 0.5), size[2] * ((v >> 2) - 0.5));
    for (int f = 0; f < 6; f++) bk_geometry_add_quad(shape->geometry, faces[f], false);
    return true;
}

/// A list of points, and a place on it that only moves forwards.
typedef struct path {
    bk_geometry corners;
    double length;
    size_t piece;
    double before_piece;
} path;

static bool read_path(bk_json_node list, path *line) {
    if (!bk_node_require(list) || !bk_node_list(list, 2)) return false;
    double point[3] = {0}, previous[3] = {0};
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        if (!bk_node_point(bk_node_item(list, i), point)) return false;
        const double piece = i ? bk_geometry_distance(point, previous) : 0;
        if (i && piece == 0) return BK_NODE_FAIL(bk_node_item(list, i), "repeats the point before");
        line->length += piece;
        bk_geometry_add_point(&line->corners, point[0], point[1], point[2]);
        for (int k = 0; k < 3; k++) previous[k] = point[k];
    }
    return (line->corners.points.data && !line->corners.lacks_memory) || BK_NODE_NO_MEMORY(list);
}

/// Finds vertex `index` of `count` at equal distances, unless the path has that many points itself.
static void walk_to(path *line, uint32_t index, uint32_t count, double point[3]) {
    if (count == line->corners.vertex_count) {
        memcpy(point, (const double *)line->corners.points.data + 3 * index, sizeof(double[3]));
        return;
    }
    const double share = index / (count - 1.0);
    const double *from = (const double *)line->corners.points.data + 3 * line->piece;
    double piece = bk_geometry_distance(from, from + 3);
    while (line->piece + 2 < line->corners.vertex_count &&
           line->before_piece + piece < share * line->length) {
        line->before_piece += piece;
        line->piece++;
        from += 3;
        piece = bk_geometry_distance(from, from + 3);
    }
    const double within = (share * line->length - line->before_piece) / piece;
    for (int k = 0; k < 3; k++)
        point[k] = share == 1 ? from[k + 3] : from[k] + within * (from[k + 3] - from[k]);
}

static bool polyline(const bk_shape_spec *shape) {
    path line = {0};
    uint32_t count = 0;
    const bool is_read =
        BK_SHAPE_KEYS(shape, "points") && read_path(bk_node_at(shape->node, "points"), &line) &&
        (!has_grid_or_detail(shape) || bk_shape_grid(shape, 1, &line.length, open_ends, &count));
    for (uint32_t i = 0; is_read && i < count; i++) {
        double point[3];
        walk_to(&line, i, count, point);
        bk_geometry_add_point(shape->geometry, point[0], point[1], point[2]);
    }
    if (count) bk_geometry_free(&line.corners);
    else *shape->geometry = line.corners;
    join_chain(shape->geometry);
    return is_read;
}

static bool helix(const bk_shape_spec *shape) {
    double radius = 0.5, height = 1, turns = 3;
    uint32_t count = 0;
    if (!BK_SHAPE_KEYS(shape, "radius", "height", "turns") ||
        !bk_shape_length(shape, "radius", &radius) || !bk_shape_length(shape, "height", &height) ||
        !bk_shape_length(shape, "turns", &turns) ||
        !bk_shape_grid(shape, 1, &height, open_ends, &count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const double share = i / (count - 1.0);
        const bk_turn turn = bk_sim_turn_of(360 * turns * share);
        bk_geometry_add_point(shape->geometry, radius * turn.cosine, height * (share - 0.5),
                              -radius * turn.sine);
    }
    join_chain(shape->geometry);
    return true;
}

static bool span_paths(const bk_shape_spec *shape, path *from, path *to) {
    const double lengths[2] = {
        fmax(from->length, to->length),
        bk_geometry_distance(from->corners.points.data, to->corners.points.data)};
    uint32_t counts[2] = {2, 2};
    if (!bk_shape_grid(shape, 2, lengths, open_ends, counts)) return false;
    double(*ends)[2][3] = calloc(counts[0], sizeof *ends);
    if (!ends) return BK_NODE_NO_MEMORY(shape->node);
    for (uint32_t i = 0; i < counts[0]; i++) {
        walk_to(from, i, counts[0], ends[i][0]);
        walk_to(to, i, counts[0], ends[i][1]);
    }
    for (uint32_t j = 0; j < counts[1]; j++) {
        const double across = j / (counts[1] - 1.0);
        for (uint32_t i = 0; i < counts[0]; i++) {
            const double *a = ends[i][0], *b = ends[i][1];
            bk_geometry_add_point(shape->geometry, a[0] + across * (b[0] - a[0]),
                                  a[1] + across * (b[1] - a[1]), a[2] + across * (b[2] - a[2]));
        }
    }
    free(ends);
    join_rows(shape->geometry, counts);
    return true;
}

static bool strip(const bk_shape_spec *shape) {
    path from = {0}, to = {0};
    const bool is_read =
        BK_SHAPE_KEYS(shape, "from", "to") && read_path(bk_node_at(shape->node, "from"), &from) &&
        read_path(bk_node_at(shape->node, "to"), &to) && span_paths(shape, &from, &to);
    bk_geometry_free(&from.corners);
    bk_geometry_free(&to.corners);
    return is_read;
}

static const struct {
    const char *type;
    bool (*build)(const bk_shape_spec *shape);
} builders[] = {
    {"sheet", sheet},
    {"plane", plane},
    {"box", box},
    {"sphere", bk_shape_sphere},
    {"tube", bk_shape_tube},
    {"cylinder", bk_shape_cylinder},
    {"funnel", bk_shape_funnel},
    {"cone", bk_shape_cone},
    {"lathe", bk_shape_lathe},
    {"torus", bk_shape_torus},
    {"polyline", polyline},
    {"helix", helix},
    {"strip", strip},
};

enum { TYPE_COUNT = sizeof builders / sizeof *builders };

bool bk_read_shape(bk_json_node shape, uint32_t resolution, size_t room, bk_geometry *geometry) {
    if (!json_is_object(shape.value)) return bk_node_refuse(shape, "an object with a \"type\"");
    const char *types[TYPE_COUNT + 1] = {0};
    for (int i = 0; i < TYPE_COUNT; i++) types[i] = builders[i].type;
    const bk_json_node type = bk_node_at(shape, "type");
    // If "type" is missing because it is misspelt, that is the more useful thing to say.
    if (!type.value &&
        !bk_node_keys(shape, BK_WORDS("type", "grid", "detail", "size", "radius", "height", "turns",
                                      "bottom_radius", "top_radius", "tube_radius", "profile",
                                      "points", "from", "to")))
        return false;
    int index = 0;
    return bk_node_require(type) && bk_node_choice(type, types, &index) &&
           builders[index].build(&(bk_shape_spec){shape, resolution, room, geometry}) &&
           (!geometry->lacks_memory || BK_NODE_NO_MEMORY(shape));
}
