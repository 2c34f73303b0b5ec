// What holds, moves, weighs down and sets apart an object's vertices.
#include "draft.h"

#include <stdlib.h>
#include <string.h>

#define MOST_SECONDS 1e9

bk_selectable bk_draft_selectable(const bk_draft *draft, const bk_draft_entry *entry) {
    const bk_sim_object *first = (const bk_sim_object *)draft->objects.data + entry->first_object;
    return (bk_selectable){entry->geometry.points.data,
                           (const double *)draft->start.data + 3 * first->first_vertex,
                           first->vertex_count, entry->geometry.panels};
}

// Copies, lists and rules multiply, so without this limit a short file could take days.
bool bk_draft_count_visits(bk_draft *draft, bk_json_node node, double visits) {
    draft->visits += visits;
    return draft->visits <= BK_SIM_MOST_VISITS ||
           BK_NODE_FAIL(node,
                        "brings the scene's selections above the limit of %d vertices looked at; "
                        "use fewer rules or copies",
                        BK_SIM_MOST_VISITS);
}

static bool read_keys(bk_arena *memory, bk_json_node list, bk_sim_motion *motion) {
    if (!bk_node_list(list, 0)) return false;
    if (!BK_TAKE(memory, motion->keys, json_array_size(list.value) + 1))
        return BK_NODE_NO_MEMORY(list);
    bk_sim_key key = {.scale = {1, 1, 1}};
    motion->keys[motion->key_count++] = key;
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        const bk_json_node item = bk_node_item(list, i), time = bk_node_at(item, "time");
        if (!bk_node_keys(item, BK_WORDS("time", "translate", "degrees", "scale")) ||
            !bk_node_require(time) ||
            !bk_node_number(time, (bk_range){key.time, MOST_SECONDS, i > 0}, &key.time) ||
            !bk_node_point(bk_node_at(item, "translate"), key.translate) ||
            !bk_node_number(bk_node_at(item, "degrees"), BK_RANGE_DEGREES, &key.degrees) ||
            !bk_node_sizes(bk_node_at(item, "scale"), 3, key.scale))
            return false;
        motion->keys[key.time == 0 ? 0 : motion->key_count++] = key;
    }
    return true;
}

static bool read_motion(bk_arena *memory, bk_json_node node, bk_sim_motion *motion) {
    double low[3], high[3];
    bk_geometry_bounds(*motion->poses, motion->vertex_count, low, high);
    for (int k = 0; k < 3; k++) motion->pivot[k] = (low[k] + high[k]) / 2;
    motion->axis[1] = 1;
    return bk_node_keys(node, BK_WORDS("pivot", "axis", "keys", "smooth", "spin")) &&
           bk_node_point(bk_node_at(node, "pivot"), motion->pivot) &&
           bk_node_direction(bk_node_at(node, "axis"), motion->axis) &&
           bk_node_flag(bk_node_at(node, "smooth"), &motion->smooth) &&
           bk_node_number(bk_node_at(node, "spin"), BK_RANGE_DEGREES, &motion->spin) &&
           read_keys(memory, bk_node_at(node, "keys"), motion);
}

/// The object that was added last.
typedef struct rigging {
    bk_draft *draft;
    bk_selectable selectable;
    uint32_t first_vertex;
    const double *poses;
    uint32_t pose_count;
    double pose_rate;
    size_t repeats; ///< The first copy counts for all against the limits, and the others for none.
} rigging;

/// `chosen` lists `count` vertices of the object, or is NULL for all of them.
static bool add_motion(const rigging *rig, bk_json_node node, const uint32_t *chosen,
                       size_t count) {
    bk_draft *draft = rig->draft;
    if (count == 0)
        return BK_NODE_FAIL(node, "has no vertex to move; select some, or \"pin\" them");
    const size_t places = count * rig->pose_count;
    draft->pose_vertices += places * rig->repeats;
    draft->keys += (1 + json_array_size(bk_node_at(node, "keys").value)) * rig->repeats;
    if (draft->pose_vertices > BK_SIM_MOST_POSE_VERTICES)
        return BK_NODE_FAIL(node, "brings the scene above the limit of %d moving vertices",
                            BK_SIM_MOST_POSE_VERTICES);
    if (draft->keys > BK_SIM_MOST_KEYS)
        return BK_NODE_FAIL(node, "brings the scene above the limit of %d keys", BK_SIM_MOST_KEYS);
    bk_sim_motion motion = {.vertex_count = (uint32_t)count,
                            .pose_count = rig->pose_count,
                            .pose_rate = rig->pose_count > 1 ? rig->pose_rate : 0};
    if (!BK_TAKE(draft->memory, motion.vertices, count) ||
        !BK_TAKE(draft->memory, motion.poses, places))
        return BK_NODE_NO_MEMORY(node);
    for (size_t i = 0; i < count; i++) {
        const uint32_t vertex = chosen ? chosen[i] : (uint32_t)i;
        motion.vertices[i] = rig->first_vertex + vertex;
        ((uint8_t *)draft->prescribed.data)[motion.vertices[i]] = 1;
        for (size_t pose = 0; pose < rig->pose_count; pose++)
            memcpy(motion.poses[pose * count + i],
                   rig->poses + 3 * (pose * rig->selectable.count + vertex), sizeof *motion.poses);
    }
    return read_motion(draft->memory, node, &motion) &&
           (bk_array_append(&draft->motions, &motion, 1, sizeof motion) || BK_NODE_NO_MEMORY(node));
}

static bool add_pins(const rigging *rig, bk_json_node object) {
    const bk_json_node motion = bk_node_at(object, "motion");
    bk_array pins = {0};
    bool is_added = bk_read_selection(bk_node_at(object, "pin"), rig->selectable, &pins);
    for (size_t i = 0; is_added && i < pins.count; i++)
        ((uint8_t *)rig->draft->prescribed.data)[rig->first_vertex + ((uint32_t *)pins.data)[i]] =
            1;
    is_added = is_added && (!motion.value || add_motion(rig, motion, pins.data, pins.count));
    free(pins.data);
    return is_added;
}

static bool add_handle(const rigging *rig, bk_json_node handle) {
    const bk_json_node vertices = bk_node_at(handle, "vertices"),
                       motion = bk_node_at(handle, "motion");
    bk_array chosen = {0};
    const bool is_added = bk_node_keys(handle, BK_WORDS("vertices", "motion")) &&
                          bk_node_require(vertices) && bk_node_require(motion) &&
                          bk_read_selection(vertices, rig->selectable, &chosen) &&
                          add_motion(rig, motion, chosen.data, chosen.count);
    free(chosen.data);
    return is_added;
}

static bool add_mass(const rigging *rig, bk_json_node weight) {
    const bk_json_node vertices = bk_node_at(weight, "vertices"), mass = bk_node_at(weight, "mass");
    bk_array chosen = {0};
    double kilograms = 0;
    const bool is_added = bk_node_keys(weight, BK_WORDS("vertices", "mass")) &&
                          bk_node_require(vertices) && bk_node_require(mass) &&
                          bk_node_number(mass, BK_RANGE(0, 1e6), &kilograms) &&
                          bk_read_selection(vertices, rig->selectable, &chosen);
    double *masses = (double *)rig->draft->added_mass.data + rig->first_vertex;
    for (size_t i = 0; is_added && i < chosen.count; i++)
        masses[((uint32_t *)chosen.data)[i]] += kilograms;
    free(chosen.data);
    return is_added;
}

bool bk_read_surface(bk_json_node node, bk_sim_surface *surface) {
    const bk_json_node ignores = bk_node_at(node, "ignores");
    if (!bk_node_number(bk_node_at(node, "friction"), BK_RANGE(0, 100), &surface->friction) ||
        !bk_node_whole(bk_node_at(node, "group"), 0, BK_SIM_GROUPS - 1, &surface->group) ||
        !bk_node_list(ignores, 0))
        return false;
    for (size_t i = 0; i < json_array_size(ignores.value); i++) {
        uint32_t group = 0;
        if (!bk_node_whole(bk_node_item(ignores, i), 0, BK_SIM_GROUPS - 1, &group)) return false;
        surface->ignores |= 1U << group;
    }
    return true;
}

static bool add_region(const rigging *rig, bk_json_node region) {
    const bk_json_node vertices = bk_node_at(region, "vertices");
    bk_sim_surface given = {0};
    bk_array chosen = {0};
    const bool is_added =
        bk_node_keys(region, BK_WORDS("vertices", "friction", "group", "ignores")) &&
        bk_node_require(vertices) && bk_read_surface(region, &given) &&
        bk_read_selection(vertices, rig->selectable, &chosen);
    const bool has_friction = bk_node_at(region, "friction").value,
               has_group = bk_node_at(region, "group").value,
               has_ignores = bk_node_at(region, "ignores").value;
    bk_sim_surface *surfaces = (bk_sim_surface *)rig->draft->surfaces.data + rig->first_vertex;
    for (size_t i = 0; is_added && i < chosen.count; i++) {
        bk_sim_surface *surface = &surfaces[((uint32_t *)chosen.data)[i]];
        if (has_friction) surface->friction = given.friction;
        if (has_group) surface->group = given.group;
        if (has_ignores) surface->ignores = given.ignores;
    }
    free(chosen.data);
    return is_added;
}

static bool add_each(const rigging *rig, bk_json_node list,
                     bool (*add)(const rigging *, bk_json_node)) {
    bool is_added = bk_node_list(list, 0);
    for (size_t i = 0; is_added && i < json_array_size(list.value); i++)
        is_added = add(rig, bk_node_item(list, i));
    return is_added;
}

static bool count_selection(const rigging *rig, bk_json_node selection) {
    const double cost = bk_selection_cost(selection, rig->selectable.count);
    return bk_draft_count_visits(rig->draft, selection, cost * (double)rig->repeats);
}

static bool count_item(const rigging *rig, bk_json_node item) {
    return count_selection(rig, bk_node_at(item, "vertices"));
}

bool bk_draft_rig_object(bk_draft *draft, bk_json_node object, const double *poses,
                         uint32_t pose_count) {
    const bk_sim_object *last = (bk_sim_object *)draft->objects.data + draft->objects.count - 1;
    const bk_draft_entry *entry = (bk_draft_entry *)draft->entries.data + draft->entries.count - 1;
    const bool is_first_copy = draft->objects.count == entry->first_object + 1;
    rigging rig = {draft,
                   bk_draft_selectable(draft, entry),
                   last->first_vertex,
                   poses,
                   pose_count,
                   draft->frame_rate,
                   is_first_copy ? entry->copies : 0};
    if (!bk_node_number(bk_node_at(object, "sequence_rate"), BK_RANGE_POSITIVE, &rig.pose_rate) ||
        !count_selection(&rig, bk_node_at(object, "pin")) ||
        !add_each(&rig, bk_node_at(object, "handles"), count_item) ||
        !add_each(&rig, bk_node_at(object, "masses"), count_item) ||
        !add_each(&rig, bk_node_at(object, "regions"), count_item))
        return false;
    const bk_json_node motion = bk_node_at(object, "motion");
    const bool is_held = last->kind != BK_SIM_OBSTACLE
                             ? add_pins(&rig, object)
                             : (!motion.value && pose_count == 1) ||
                                   add_motion(&rig, motion, NULL, last->vertex_count);
    return is_held && add_each(&rig, bk_node_at(object, "handles"), add_handle) &&
           add_each(&rig, bk_node_at(object, "masses"), add_mass) &&
           add_each(&rig, bk_node_at(object, "regions"), add_region);
}
