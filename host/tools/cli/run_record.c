#include "run_folder.h"

#include "host/base/arguments.h"
#include "host/sim/scene/node.h"
#include "host/sim/simulation.h"
#include "host/tools/verify/json.h"

#include <stdlib.h>
#include <string.h>

#define PINCH_KEY "first_pinched_frame"

enum { FORMAT = 1 };

bk_status run_record_compare(const char *path, const bk_sim *sim, record_owner *owner,
                             bk_error *error) {
    json_t *record = NULL;
    if (bk_document_load(path, &record, NULL) == BK_ERROR_MEMORY) return BK_NO_MEMORY(error, path);
    const double format = json_number_value(json_object_get(record, "format"));
    const char *version = json_string_value(json_object_get(record, "version"));
    const char *fingerprint = json_string_value(json_object_get(record, "fingerprint"));
    if (format != FORMAT || !version || !fingerprint) *owner = RECORD_ABSENT;
    else if (!bk_sim_owns(sim, strtoull(fingerprint, NULL, 16))) *owner = RECORD_OTHER_SCENE;
    else *owner = strcmp(version, bk_version()) ? RECORD_OTHER_VERSION : RECORD_SAME;
    json_decref(record);
    if (format <= FORMAT) return BK_OK;
    return BK_BAD_INPUT(
        error, path,
        "the run is of format %g, and this Buckram reads format %d; --overwrite starts again",
        format, FORMAT);
}

static json_t *range_json(size_t first, size_t count) {
    return json_pack("[II]", (json_int_t)first, (json_int_t)count);
}

static json_t *objects_json(const bk_sim *sim) {
    json_t *list = json_array();
    for (size_t i = 0; list && i < bk_sim_count(sim, BK_SIM_COUNT_OBJECTS); i++) {
        const bk_sim_object_info *object = bk_sim_object_at(sim, i);
        list = bk_json_append(
            list, json_pack("{so ss sf so so so}", "name", bk_json_text(object->name), "kind",
                            object->kind, "thickness", object->thickness, "vertices",
                            range_json(object->first_vertex, object->vertex_count), "triangles",
                            range_json(object->first_triangle, object->triangle_count), "edges",
                            range_json(object->first_edge, object->edge_count)));
    }
    return list;
}

static json_t *prescribed_json(const bk_sim *sim) {
    const uint8_t *prescribed = bk_sim_prescribed(sim);
    const size_t count = bk_sim_positions(sim).count;
    json_t *list = json_array();
    for (size_t v = 0; list && v < count; v++) {
        const size_t first = v;
        while (v < count && prescribed[v]) v++;
        if (v > first) list = bk_json_append(list, range_json(first, v - first));
    }
    return list;
}

/// Takes the record over.
static bk_status store_record(const char *path, json_t *record, bk_error *error) {
    char *text = bk_json_print(record, 0);
    if (!text) return BK_NO_MEMORY(error, path);
    bk_output_file *file = NULL;
    const bk_status status = bk_output_file_open(path, &file, error);
    if (status == BK_OK) bk_output_file_print(file, "%s\n", text);
    free(text);
    return bk_output_file_close(file, status, error);
}

bk_status run_record_write(const char *path, const bk_sim *sim, bk_error *error) {
    json_t *record = json_pack("{si ss so sf so so}", "format", FORMAT, "version", bk_version(),
                               "fingerprint", bk_json_digest(sim->fingerprint), "frame_seconds",
                               bk_sim_seconds(sim, BK_SIM_SECONDS_FRAME), "objects",
                               objects_json(sim), "prescribed", prescribed_json(sim));
    return store_record(path, record, error);
}

bk_status run_record_read_pinch(const char *path, size_t *frame, bk_error *error) {
    json_t *record = NULL;
    BK_TRY(bk_document_load(path, &record, error));
    const double stored = json_number_value(json_object_get(record, PINCH_KEY));
    *frame = stored >= 1 && stored <= UINT32_MAX ? (size_t)stored : SIZE_MAX;
    json_decref(record);
    return BK_OK;
}

bk_status run_record_add_pinch(const char *path, size_t frame, bk_error *error) {
    // Not bk_document_load, which turns integers into reals.
    json_error_t problem;
    json_t *record = json_load_file(path, 0, &problem);
    if (!record) return BK_FAIL(error, BK_ERROR_DISK, path, "cannot update: %s", problem.text);
    return store_record(path, bk_json_join(record, json_pack("{sI}", PINCH_KEY, (json_int_t)frame)),
                        error);
}

/// A range as [first, count], which ends at `limit` or before.
static bool read_range(bk_json_node node, size_t limit, bk_vertex_range *range) {
    const bk_json_node first = bk_node_item(node, 0), count = bk_node_item(node, 1);
    return bk_node_require(node) && bk_node_list(node, 2) &&
           bk_node_whole(first, 0, (uint32_t)limit, &range->first) &&
           bk_node_whole(count, 0, (uint32_t)limit - range->first, &range->count);
}

static bool read_objects(bk_json_node list, bk_arena *memory, bk_mesh_roles *roles) {
    if (!bk_node_require(list) || !bk_node_list(list, 1)) return false;
    bk_vertex_range *objects = NULL, *obstacles = NULL;
    if (!BK_TAKE(memory, objects, json_array_size(list.value)) ||
        !BK_TAKE(memory, obstacles, json_array_size(list.value)))
        return BK_NODE_NO_MEMORY(list);
    roles->objects = objects;
    roles->obstacles = obstacles;
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        const bk_json_node object = bk_node_item(list, i);
        const bk_json_node kind = bk_node_at(object, "kind");
        const bk_json_node vertices = bk_node_at(object, "vertices");
        const char *name = "";
        bk_vertex_range range = {0};
        if (!bk_node_require(kind) || !bk_node_text(kind, &name) ||
            !read_range(vertices, BK_MOST_VERTICES, &range))
            return false;
        if (range.first != roles->vertex_count)
            return BK_NODE_FAIL(vertices, "must begin at %zu", roles->vertex_count);
        roles->vertex_count += range.count;
        objects[roles->object_count++] = range;
        if (strcmp(name, "obstacle") == 0) obstacles[roles->obstacle_count++] = range;
    }
    return true;
}

static bool read_prescribed(bk_json_node list, bk_arena *memory, bk_mesh_roles *roles) {
    if (!bk_node_require(list) || !bk_node_list(list, 0)) return false;
    const size_t count = json_array_size(list.value);
    bk_vertex_range *ranges = NULL;
    if (!BK_TAKE(memory, ranges, count + 1)) return BK_NODE_NO_MEMORY(list);
    roles->prescribed = ranges;
    roles->prescribed_count = count;
    for (size_t i = 0; i < count; i++) {
        const bk_json_node item = bk_node_item(list, i);
        if (!read_range(item, roles->vertex_count, &ranges[i])) return false;
        if (i > 0 && ranges[i].first < ranges[i - 1].first + ranges[i - 1].count)
            return BK_NODE_FAIL(item, "must lie after the range before it");
    }
    return true;
}

static bool check_format(bk_json_node node) {
    uint32_t format = 0;
    return bk_node_require(node) && bk_node_whole(node, 1, UINT32_MAX, &format) &&
           (format <= FORMAT ||
            BK_NODE_FAIL(node, "the run is of format %u, and this Buckram reads format %d", format,
                         FORMAT));
}

/// Leaves the root without a value if the folder has no record.
static bk_status load_from(const char *folder, bk_arena *memory, bk_json_node *root,
                           bk_error *error) {
    const char *path = bk_arena_adopt(memory, bk_path_join(folder, RECORD_NAME));
    if (!path) return BK_NO_MEMORY(error, folder);
    *root = (bk_json_node){.file = path, .error = error};
    return bk_exists(path) ? bk_document_load(path, &root->value, error) : BK_OK;
}

bk_status run_record_read_rate(const char *folder, bk_arena *memory, double *rate,
                               bk_error *error) {
    bk_json_node root;
    BK_TRY(load_from(folder, memory, &root, error));
    const double seconds = json_number_value(json_object_get(root.value, "frame_seconds"));
    if (seconds > 0) *rate = 1 / seconds;
    json_decref(root.value);
    return BK_OK;
}

bk_status run_record_read_roles(const char *folder, bk_arena *memory, bk_mesh_roles *roles,
                                bk_error *error) {
    bk_json_node root;
    BK_TRY(load_from(folder, memory, &root, error));
    if (!root.value) return BK_OK;
    *roles = (bk_mesh_roles){.source = root.file};
    const bool is_read = check_format(bk_node_at(root, "format")) &&
                         read_objects(bk_node_at(root, "objects"), memory, roles) &&
                         read_prescribed(bk_node_at(root, "prescribed"), memory, roles);
    json_decref(root.value);
    return is_read ? BK_OK : error->status;
}
