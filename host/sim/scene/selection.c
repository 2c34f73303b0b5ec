// Which vertices of an object a pin, a handle, a mass or a seam means.
#include "geometry.h"

#include <math.h>
#include <stdlib.h>

// A side takes in what is this near to it, as a share of the object's size: mesh files are rounded.
#define SIDE_TOLERANCE 1e-5

// Beside looking at one vertex: reading an item of the list, and clearing the vertices' marks.
enum { ITEM_COST = 20, MARKS_A_VISIT = 100 };

typedef struct choosing {
    bk_selectable object;
    bk_array *vertices; ///< Has room for all.
    bool *is_taken;
    size_t matches; ///< Repeats included.
    bool repeats_numbers;
} choosing;

static void take(choosing *choice, uint32_t vertex) {
    choice->matches++;
    if (choice->is_taken[vertex]) return;
    choice->is_taken[vertex] = true;
    ((uint32_t *)choice->vertices->data)[choice->vertices->count++] = vertex;
}

static void take_nearest(choosing *choice, const double *points, const double target[3]) {
    uint32_t nearest = 0;
    double least = INFINITY;
    for (uint32_t v = 0; v < choice->object.count; v++) {
        const double distance = bk_geometry_distance(points + 3 * v, target);
        if (distance >= least) continue;
        least = distance;
        nearest = v;
    }
    take(choice, nearest);
}

static bool choose_by_name(bk_json_node node, choosing *choice) {
    enum { SIDES = 6, CORNERS = SIDES, ALL, MIDDLE, FIRST, LAST };
    int name = 0;
    if (!bk_node_choice(node,
                        BK_WORDS("left", "right", "bottom", "top", "back", "front", "corners",
                                 "all", "middle", "first", "last"),
                        &name))
        return false;
    const bk_selectable object = choice->object;
    double low[3], high[3], centre[3];
    bk_geometry_bounds(object.own, object.count, low, high);
    for (int k = 0; k < 3; k++) centre[k] = (low[k] + high[k]) / 2;
    const double tolerance = SIDE_TOLERANCE * bk_geometry_distance(low, high);
    if (name < SIDES && high[name / 2] - low[name / 2] <= tolerance)
        return BK_NODE_FAIL(node,
                            "the object is flat in %c before it is rotated, so this would be "
                            "all of it; name another side, or \"all\"",
                            'x' + name / 2);
    if (name == MIDDLE) take_nearest(choice, object.own, centre);
    if (name == FIRST || name == LAST) take(choice, name == FIRST ? 0 : object.count - 1);
    for (uint32_t v = 0; name <= ALL && v < object.count; v++) {
        bool on[SIDES];
        for (int side = 0; side < SIDES; side++)
            on[side] =
                fabs(object.own[3 * v + side / 2] - (side % 2 ? high : low)[side / 2]) <= tolerance;
        const bool is_corner = (on[0] || on[1]) && (on[2] || on[3]) && (on[4] || on[5]);
        if (name < SIDES ? on[name] : name == ALL || is_corner) take(choice, v);
    }
    return true;
}

static bool choose_range(bk_json_node range, choosing *choice) {
    const size_t size = json_array_size(range.value);
    if (size != 2 && size != 3)
        return bk_node_refuse(range, "[first, last] or [first, last, stride]");
    uint32_t first = 0, last = 0, stride = 1;
    if (!bk_node_whole(bk_node_item(range, 0), 0, choice->object.count - 1, &first) ||
        !bk_node_whole(bk_node_item(range, 1), 0, choice->object.count - 1, &last) ||
        !bk_node_whole(bk_node_item(range, 2), 1, BK_SIM_MOST_VERTICES, &stride))
        return false;
    const uint32_t span = first < last ? last - first : first - last;
    for (uint32_t i = 0; i <= span; i += stride) take(choice, first < last ? first + i : first - i);
    return true;
}

static bool choose_in_box(bk_json_node box, choosing *choice) {
    if (json_array_size(box.value) != 2) return bk_node_refuse(box, "two opposite corners");
    double a[3] = {0}, b[3] = {0};
    if (!bk_node_point(bk_node_item(box, 0), a) || !bk_node_point(bk_node_item(box, 1), b))
        return false;
    for (uint32_t v = 0; v < choice->object.count; v++) {
        const double *point = choice->object.placed + 3 * v;
        bool is_inside = true;
        for (int k = 0; k < 3; k++)
            is_inside &= point[k] >= fmin(a[k], b[k]) && point[k] <= fmax(a[k], b[k]);
        if (is_inside) take(choice, v);
    }
    return true;
}

static bool choose_panel(bk_json_node node, choosing *choice) {
    const bk_selectable object = choice->object;
    uint32_t member = 0;
    if (!bk_node_whole(node, 0, object.count - 1, &member)) return false;
    for (uint32_t v = 0; v < object.count; v++)
        if (object.panels[v] == object.panels[member]) take(choice, v);
    return true;
}

static bool choose_by_rule(bk_json_node node, choosing *choice) {
    if (!bk_node_keys(node, BK_WORDS("range", "box", "near", "panel"))) return false;
    const bk_json_node range = bk_node_at(node, "range"), box = bk_node_at(node, "box");
    const bk_json_node near = bk_node_at(node, "near"), panel = bk_node_at(node, "panel");
    if (!!range.value + !!box.value + !!near.value + !!panel.value != 1)
        return BK_NODE_FAIL(node,
                            "needs exactly one of \"range\", \"box\", \"near\" and \"panel\"");
    if (panel.value) return choose_panel(panel, choice);
    if (range.value) return choose_range(range, choice);
    if (box.value) return choose_in_box(box, choice);
    double target[3] = {0};
    if (!bk_node_point(near, target)) return false;
    take_nearest(choice, choice->object.placed, target);
    return true;
}

static bool choose(bk_json_node node, choosing *choice) {
    if (json_is_number(node.value)) {
        uint32_t vertex = 0;
        if (!bk_node_whole(node, 0, choice->object.count - 1, &vertex)) return false;
        choice->is_taken[vertex] &= !choice->repeats_numbers;
        take(choice, vertex);
        return true;
    }
    if (!json_is_string(node.value) && !json_is_object(node.value))
        return bk_node_refuse(node, "a vertex's index, a name such as \"left\", or a rule");
    choice->matches = 0;
    return (json_is_string(node.value) ? choose_by_name : choose_by_rule)(node, choice) &&
           (choice->matches || BK_NODE_FAIL(node, "selects no vertex"));
}

static double cost_of(const json_t *item, uint32_t vertices) {
    return ITEM_COST + (json_is_number(item) ? 0.0 : vertices);
}

double bk_selection_cost(bk_json_node selection, uint32_t vertex_count) {
    if (!selection.value) return 0;
    double cost = (double)vertex_count / MARKS_A_VISIT;
    cost += json_is_array(selection.value) ? ITEM_COST : cost_of(selection.value, vertex_count);
    for (size_t i = 0; i < json_array_size(selection.value); i++)
        cost += cost_of(json_array_get(selection.value, i), vertex_count);
    return cost;
}

static bool read_selection(bk_json_node selection, bk_selectable object, bool repeats_numbers,
                           bk_array *vertices) {
    if (!selection.value) return true;
    choosing choice = {object, vertices, calloc(object.count, sizeof(bool)), 0, repeats_numbers};
    const size_t most = object.count + json_array_size(selection.value);
    bool is_read = (choice.is_taken && bk_array_reserve(vertices, most, sizeof(uint32_t))) ||
                   BK_NODE_NO_MEMORY(selection);
    if (!json_is_array(selection.value)) is_read = is_read && choose(selection, &choice);
    for (size_t i = 0; is_read && i < json_array_size(selection.value); i++)
        is_read = choose(bk_node_item(selection, i), &choice);
    free(choice.is_taken);
    return is_read;
}

bool bk_read_selection(bk_json_node selection, bk_selectable object, bk_array *vertices) {
    return read_selection(selection, object, false, vertices);
}

bool bk_read_selection_as_written(bk_json_node selection, bk_selectable object,
                                  bk_array *vertices) {
    return read_selection(selection, object, true, vertices);
}
