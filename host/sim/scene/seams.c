// The stitches of the scene's seams, and those of its mesh files.
#include "draft.h"

#include <stdlib.h>
#include <string.h>

static bool find_entry(const bk_draft *draft, bk_json_node node, uint32_t *index) {
    const char *name = json_string_value(node.value);
    if (!name) return bk_node_whole(node, 0, (uint32_t)draft->entries.count - 1, index);
    const bk_draft_entry *entries = draft->entries.data;
    for (*index = 0; *name && *index < draft->entries.count; ++*index)
        if (strcmp(entries[*index].name, name) == 0) return true;
    return BK_NODE_FAIL(node, "no object has the name \"%.40s\"", name);
}

static bool count_side(bk_draft *draft, bk_json_node side, const char *const *keys) {
    uint32_t index = 0;
    const bk_json_node edges = bk_node_at(side, "edges");
    if (!bk_node_require(side) || !bk_node_keys(side, keys) ||
        !bk_node_require(bk_node_at(side, "object")) ||
        (!edges.value && !bk_node_require(bk_node_at(side, "vertices"))) ||
        !find_entry(draft, bk_node_at(side, "object"), &index))
        return false;
    if (edges.value && bk_node_at(side, "vertices").value)
        return BK_NODE_FAIL(side, "needs only one of \"vertices\" and \"edges\"");
    const bk_draft_entry *entry = (const bk_draft_entry *)draft->entries.data + index;
    const double search = json_is_string(bk_node_at(side, "object").value) ? index : 0;
    return bk_draft_count_visits(
        draft, side,
        search + bk_selection_cost(bk_node_at(side, "vertices"), entry->geometry.vertex_count));
}

bool bk_draft_check_seam(bk_draft *draft, bk_json_node seam) {
    return bk_node_keys(seam, BK_WORDS("from", "to", "length")) &&
           count_side(draft, bk_node_at(seam, "from"), BK_WORDS("object", "copy", "vertices")) &&
           count_side(draft, bk_node_at(seam, "to"),
                      BK_WORDS("object", "copy", "vertices", "edges"));
}

/// One side of a seam. Its lists have indices into the object.
typedef struct seam_side {
    uint32_t first_vertex, vertex_count;
    bk_array written, distinct; ///< Its vertices, with and without the repeats.
} seam_side;

static bool read_side(const bk_draft *draft, bk_json_node node, seam_side *side) {
    uint32_t index = 0, copy = 0;
    if (!find_entry(draft, bk_node_at(node, "object"), &index)) return false;
    const bk_draft_entry *entry = (const bk_draft_entry *)draft->entries.data + index;
    if (!bk_node_whole(bk_node_at(node, "copy"), 0, entry->copies - 1, &copy)) return false;
    const bk_sim_object *objects = draft->objects.data;
    const bk_selectable selectable = bk_draft_selectable(draft, entry);
    const bk_json_node vertices = bk_node_at(node, "vertices");
    side->first_vertex = objects[entry->first_object + copy].first_vertex;
    side->vertex_count = selectable.count;
    return bk_read_selection_as_written(vertices, selectable, &side->written) &&
           bk_read_selection(vertices, selectable, &side->distinct);
}

static bool add_stitch(bk_array *list, bk_json_node node, bk_sim_seam stitch) {
    if (stitch.share == 1) stitch.vertices[1] = stitch.toward;
    if (stitch.share == 0 || stitch.vertices[1] == stitch.toward)
        stitch = (bk_sim_seam){{stitch.vertices[0], stitch.vertices[1]}, stitch.length, 0, 0};
    if (list->count == BK_SIM_MOST_VERTICES)
        return BK_NODE_FAIL(node, "brings the scene above the limit of %d stitches",
                            BK_SIM_MOST_VERTICES);
    return bk_array_append(list, &stitch, 1, sizeof stitch) || BK_NODE_NO_MEMORY(node);
}

/// A stitch that the released format could not express is the same in both of the draft's lists.
static bool add_new_stitch(bk_draft *draft, bk_json_node node, bk_sim_seam stitch) {
    return add_stitch(&draft->seams, node, stitch) &&
           add_stitch(&draft->former_seams, node, stitch);
}

bool bk_draft_add_stitches(bk_draft *draft, bk_json_node object, const bk_geometry *geometry) {
    const uint32_t first = (uint32_t)draft->start.count - geometry->vertex_count;
    for (size_t i = 0; i < geometry->stitches.count; i++) {
        bk_sim_seam stitch = ((const bk_sim_seam *)geometry->stitches.data)[i];
        stitch.vertices[0] += first;
        stitch.vertices[1] += first;
        stitch.toward += first;
        if (!add_new_stitch(draft, object, stitch)) return false;
    }
    return true;
}

static bool refuse_counts(bk_json_node seam, size_t from, size_t to) {
    return BK_NODE_FAIL(seam, "\"from\" selects %zu vertices and \"to\" %zu", from, to);
}

static bk_sim_seam pair_of(const seam_side *from, const seam_side *to, bool is_written, size_t i,
                           double length) {
    const uint32_t *a = (is_written ? from->written : from->distinct).data,
                   *b = (is_written ? to->written : to->distinct).data;
    return (bk_sim_seam){{from->first_vertex + a[i], to->first_vertex + b[i]}, length, 0, 0};
}

static bool sew_vertices(bk_draft *draft, bk_json_node seam, const seam_side *from,
                         const seam_side *to, double length) {
    // A stored scene may pair up only without its repeats, which used to be dropped.
    const bool is_written = from->written.count == to->written.count,
               was_valid = from->distinct.count == to->distinct.count;
    if (!is_written && !was_valid)
        return refuse_counts(seam, from->written.count, to->written.count);
    if (!is_written)
        bk_draft_warn(draft, seam, "its sides differ in length, so repeated vertices are dropped");
    for (size_t i = 0; i < (is_written ? from->written : from->distinct).count; i++) {
        const bk_sim_seam stitch = pair_of(from, to, is_written, i, length);
        if (stitch.vertices[0] == stitch.vertices[1])
            return BK_NODE_FAIL(seam, "its pair %zu joins a vertex to itself", i);
        if (!add_stitch(&draft->seams, seam, stitch)) return false;
    }
    for (size_t i = 0; i < (was_valid ? from->distinct : from->written).count; i++)
        if (!add_stitch(&draft->former_seams, seam, pair_of(from, to, !was_valid, i, length)))
            return false;
    return true;
}

static bool sew_to_edges(bk_draft *draft, bk_json_node seam, const seam_side *from,
                         const seam_side *to, double length) {
    const bk_json_node edges = bk_node_at(bk_node_at(seam, "to"), "edges");
    if (!bk_node_list(edges, 0)) return false;
    if (from->written.count != json_array_size(edges.value))
        return refuse_counts(seam, from->written.count, json_array_size(edges.value));
    for (size_t i = 0; i < from->written.count; i++) {
        const bk_json_node point = bk_node_item(edges, i);
        if (json_array_size(point.value) != 3)
            return bk_node_refuse(point, "[vertex, vertex, share of the way]");
        uint32_t ends[2] = {0, 0};
        double share = 0;
        if (!bk_node_whole(bk_node_item(point, 0), 0, to->vertex_count - 1, &ends[0]) ||
            !bk_node_whole(bk_node_item(point, 1), 0, to->vertex_count - 1, &ends[1]) ||
            !bk_node_number(bk_node_item(point, 2), BK_RANGE(0, 1), &share))
            return false;
        const uint32_t vertex = from->first_vertex + ((const uint32_t *)from->written.data)[i];
        const bk_sim_seam stitch = {
            {vertex, to->first_vertex + ends[0]}, length, to->first_vertex + ends[1], share};
        if (!add_new_stitch(draft, seam, stitch)) return false;
    }
    return true;
}

bool bk_draft_add_seam(bk_draft *draft, bk_json_node seam) {
    seam_side from = {0}, to = {0};
    double length = 0;
    const bool ends_in_edges = bk_node_at(bk_node_at(seam, "to"), "edges").value;
    const bool is_added =
        bk_node_number(bk_node_at(seam, "length"), BK_RANGE(0, BK_SIM_MOST_LENGTH), &length) &&
        read_side(draft, bk_node_at(seam, "from"), &from) &&
        read_side(draft, bk_node_at(seam, "to"), &to) &&
        (ends_in_edges ? sew_to_edges : sew_vertices)(draft, seam, &from, &to, length);
    free(from.written.data);
    free(from.distinct.data);
    free(to.written.data);
    free(to.distinct.data);
    return is_added;
}
