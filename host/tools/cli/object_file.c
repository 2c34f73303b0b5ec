#include "object_file.h"

#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };

const char *object_file_path(const object_file *all, bk_json_node node) {
    invocation *call = all->work.call;
    char *path = bk_node_path(node, all->folder);
    if (path && !(path = bk_arena_adopt(&call->memory, path))) (void)BK_NODE_NO_MEMORY(node);
    return path && claim_input(call, path) == BK_OK ? path : NULL;
}

bool read_pose(bk_json_node node, bk_pose *pose) {
    return bk_node_keys(node, BK_WORDS("position", "rotation")) &&
           bk_node_numbers(bk_node_at(node, "position"), 3, ANY_NUMBER, pose->position) &&
           bk_node_numbers(bk_node_at(node, "rotation"), 4, ANY_NUMBER, pose->rotation);
}

static bool add_point(object_file *all, bk_json_node node, uint32_t object, const double point[3]) {
    all->members[object].count++;
    return (bk_array_append(&all->points, point, 1, sizeof(double[3])) &&
            bk_array_append(&all->objects, &object, 1, sizeof object)) ||
           BK_NODE_NO_MEMORY(node);
}

static bool add_mesh(object_file *all, bk_json_node node, uint32_t object) {
    file_object *member = all->members + object;
    const char *path = object_file_path(all, node);
    const bk_file_log log = arguments_log(&all->work.call->args);
    if (!path || bk_mesh_load(path, NULL, log, &member->mesh, node.error) != BK_OK) return false;
    const bk_view positions = bk_mesh_positions(member->mesh);
    for (size_t v = 0; v < positions.count; v++) {
        double point[3];
        bk_view_point(positions, v, point);
        if (!add_point(all, node, object, point)) return false;
    }
    return (bk_array_append_shifted(&all->triangles, &member->mesh->triangles, 3, member->first) &&
            bk_array_append_shifted(&all->edges, &member->mesh->edges, 2, member->first)) ||
           BK_NODE_NO_MEMORY(node);
}

static bool add_object(object_file *all, bk_json_node node, uint32_t object) {
    const bk_json_node mesh = bk_node_at(node, "mesh"), points = bk_node_at(node, "points"),
                       pins = bk_node_at(node, "pin");
    file_object *member = all->members + object;
    member->first = (uint32_t)all->points.count;
    if (mesh.value && !add_mesh(all, mesh, object)) return false;
    if (!bk_node_list(points, 1) || !bk_node_list(pins, 0)) return false;
    for (size_t k = 0; k < json_array_size(points.value); k++) {
        double point[3];
        if (!bk_node_numbers(bk_node_item(points, k), 3, ANY_NUMBER, point) ||
            !add_point(all, points, object, point))
            return false;
    }
    for (size_t k = 0; k < json_array_size(pins.value); k++) {
        uint32_t pin = 0;
        if (member->count == 0) return BK_NODE_FAIL(pins, "has no mesh to refer to");
        if (!bk_node_whole(bk_node_item(pins, k), 0, member->count - 1, &pin)) return false;
        pin += member->first;
        if (!bk_array_append(&all->pins, &pin, 1, sizeof pin)) return BK_NODE_NO_MEMORY(pins);
    }
    return true;
}

bk_status object_file_open(invocation *call, const char *const *top_keys,
                           const char *const *object_keys, object_file *all) {
    bk_error *error = &call->error;
    *all = (object_file){.work.call = call, .document = {NULL, call->args.operands[0], error, ""}};
    BK_TRY(bk_document_load(all->document.file, &all->document.value, error));
    all->list = bk_node_at(all->document, "objects");
    if (!bk_document_check_version(all->document, FORMAT_VERSION) ||
        !bk_node_keys(all->document, top_keys) || !bk_node_require(all->list) ||
        !bk_node_list(all->list, 1))
        return error->status;
    const char *file = all->document.file;
    if (bk_path_name(file) != file)
        all->folder = bk_arena_adopt(&call->memory, bk_path_folder(file));
    BK_TAKE(&call->memory, all->members, json_array_size(all->list.value));
    if (call->memory.has_failed) return BK_NO_MEMORY(error, NULL);
    all->count = json_array_size(all->list.value);
    for (uint32_t k = 0; k < all->count; k++) {
        const bk_json_node node = bk_node_item(all->list, k);
        if (!bk_node_keys(node, object_keys) || !add_object(all, node, k)) return error->status;
    }
    return BK_OK;
}

bk_status object_file_start(object_file *all, bool needs_scene) {
    job *work = &all->work;
    invocation *call = work->call;
    BK_TRY(check_claims(call));
    BK_TRY(bk_context_create(&call->args.context, &work->context, &call->error));
    work->ran = (summary){
        .context = work->context, .vertices = all->points.count, .triangles = all->triangles.count};
    work->step.start = bk_doubles(all->points.data, all->points.count, 0);
    work->step.triangles = bk_indices(all->triangles.data, work->ran.triangles);
    work->step.options =
        (bk_scene_options){.size = sizeof(bk_scene_options),
                           .edges = all->edges.data,
                           .edge_count = all->edges.count,
                           .prescribed = all->pins.data,
                           .prescribed_count = all->pins.count,
                           .objects = all->objects.data,
                           .object_count = all->count,
                           .flags = call->args.given[OPTION_WELD] ? BK_SCENE_WELD : 0};
    if (!needs_scene) return BK_OK;
    if (all->points.count == 0)
        return BK_BAD_INPUT(&call->error, all->document.file, "no object has a mesh");
    return bk_scene_create(work->context, work->step.start, work->step.triangles,
                           &work->step.options, &work->scene, &call->error);
}

void object_file_close(object_file *all) {
    job_close(&all->work);
    for (size_t k = 0; k < all->count; k++) bk_mesh_destroy(all->members[k].mesh);
    void *blocks[] = {all->points.data, all->objects.data, all->triangles.data, all->edges.data,
                      all->pins.data};
    for (size_t k = 0; k < sizeof blocks / sizeof *blocks; k++) free(blocks[k]);
    json_decref(all->document.value);
}
