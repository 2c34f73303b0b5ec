// The document as a whole.
#include "scene.h"

#include "draft.h"
#include "host/io/formats.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, MOST_FRAMES = 1000000, MOST_SUBSTEPS = 10000 };

// In the order of bk_sim_response and bk_sim_kind.
static const char *const responses[] = {"default", "qp-collide", "guaranteed-springs", "segments",
                                        NULL};
static const char *const kinds[] = {"cloth", "rod", "obstacle", "rigid"};

static bool read_settings(bk_json_node root, bk_sim_model *model, uint32_t *resolution) {
    *model = (bk_sim_model){.frames = 60, .frame_rate = 30, .gravity = {0, -9.81, 0}};
    int response = BK_SIM_RESPONSE_DEFAULT;
    const bool is_read =
        bk_node_keys(root,
                     BK_WORDS("version", "frames", "frame_rate", "substeps", "gravity", "wind",
                              "resolution", "response", "seed", "objects", "seams")) &&
        bk_node_whole(bk_node_at(root, "frames"), 0, MOST_FRAMES, &model->frames) &&
        bk_node_number(bk_node_at(root, "frame_rate"), BK_RANGE(0.1, 1e6), &model->frame_rate) &&
        bk_node_whole(bk_node_at(root, "substeps"), 1, MOST_SUBSTEPS, &model->substeps) &&
        bk_node_point(bk_node_at(root, "gravity"), model->gravity) &&
        bk_node_point(bk_node_at(root, "wind"), model->wind) &&
        bk_node_whole(bk_node_at(root, "resolution"), 2, BK_SIM_MOST_GRID, resolution) &&
        bk_node_choice(bk_node_at(root, "response"), responses, &response) &&
        bk_node_whole(bk_node_at(root, "seed"), 0, UINT32_MAX, &model->seed);
    model->response = (bk_sim_response)response;
    return is_read;
}

static bool apply_options(const bk_sim_options *options, bk_sim_model *model, uint32_t *resolution,
                          bk_error *error) {
    bk_json_node node = {.error = error, .path = "resolution"};
    if (options->resolution == 1 || options->resolution > BK_SIM_MOST_GRID)
        return BK_NODE_FAIL(node, "must be from 2 to %d", BK_SIM_MOST_GRID);
    if (options->resolution) *resolution = (uint32_t)options->resolution;
    if (!options->response) return true;
    node = (bk_json_node){json_string_nocheck(options->response), NULL, error, "response"};
    int response = 0;
    const bool is_known =
        node.value ? bk_node_choice(node, responses, &response) : BK_NODE_NO_MEMORY(node);
    json_decref(node.value);
    model->response = (bk_sim_response)response;
    return is_known;
}

void bk_draft_warn(const bk_draft *draft, bk_json_node node, const char *message) {
    bk_error line = {0};
    node.error = &line;
    bk_node_describe(node, BK_ERROR_INPUT, "%s", message);
    if (draft->options->log)
        draft->options->log(draft->options->user, BK_LOG_WARNING, line.message);
}

static bool add_each(bk_draft *draft, bk_json_node list, size_t least,
                     bool (*add)(bk_draft *, bk_json_node)) {
    bool is_added = bk_node_list(list, least);
    for (size_t i = 0; is_added && i < json_array_size(list.value); i++)
        is_added = add(draft, bk_node_item(list, i));
    return is_added;
}

static void *keep(const bk_draft *draft, bk_array array) {
    return array.data ? bk_arena_adopt(draft->memory, array.data) : NULL;
}

static void hand_over(const bk_draft *draft, bk_sim_model *model) {
    model->objects = keep(draft, draft->objects);
    model->object_count = (uint32_t)draft->objects.count;
    model->vertex_count = (uint32_t)draft->start.count;
    model->rest = keep(draft, draft->rest);
    model->start = keep(draft, draft->start);
    model->velocity = keep(draft, draft->velocity);
    model->added_mass = keep(draft, draft->added_mass);
    model->prescribed = keep(draft, draft->prescribed);
    model->surfaces = keep(draft, draft->surfaces);
    model->triangles = keep(draft, draft->triangles);
    model->triangle_count = (uint32_t)draft->triangles.count;
    model->edges = keep(draft, draft->edges);
    model->edge_count = (uint32_t)draft->edges.count;
    model->seams = keep(draft, draft->seams);
    model->seam_count = (uint32_t)draft->seams.count;
    model->former_seams = keep(draft, draft->former_seams);
    model->former_seam_count = (uint32_t)draft->former_seams.count;
    model->motions = keep(draft, draft->motions);
    model->motion_count = (uint32_t)draft->motions.count;
}

/// So a cloth's thickness alone sets its gap to a table, at any scale.
static void settle_thickness(bk_sim_model *model) {
    double least = INFINITY;
    for (uint32_t i = 0; i < model->object_count; i++)
        if (model->objects[i].kind == BK_SIM_CLOTH && model->objects[i].material.thickness < least)
            least = model->objects[i].material.thickness;
    if (least == INFINITY) least = bk_sim_default_material(BK_SIM_OBSTACLE).thickness;
    for (uint32_t i = 0; i < model->object_count; i++)
        if (model->objects[i].material.thickness == BK_DRAFT_NO_THICKNESS)
            model->objects[i].material.thickness = least;
}

static const char *find_source(const bk_draft *draft, const bk_draft_entry *entry) {
    const bool is_last =
        entry + 1 == (const bk_draft_entry *)draft->entries.data + draft->entries.count;
    const size_t end = is_last ? draft->files->count : entry[1].first_file;
    const char *paths = draft->files->data;
    for (size_t at = entry->first_file; at < end; at += strlen(paths + at) + 1)
        if (bk_mesh_format_of(paths + at) == BK_FORMAT_OBJ) return paths + at;
    return NULL;
}

static bool describe_objects(const bk_draft *draft, bk_sim_scene *scene) {
    if (!BK_TAKE(&scene->memory, scene->objects, scene->model.object_count)) return false;
    if (!BK_TAKE(&scene->memory, scene->sources, scene->model.object_count)) return false;
    const bk_draft_entry *entry = draft->entries.data;
    for (uint32_t i = 0; i < scene->model.object_count; i++) {
        const bk_sim_object *object = &scene->model.objects[i];
        if (i == entry->first_object + entry->copies) entry++;
        scene->follows_resolution |= entry->geometry.follows_resolution;
        scene->sources[i] = find_source(draft, entry);
        scene->objects[i] =
            (bk_sim_object_info){.name = bk_arena_adopt(&scene->memory, strdup(entry->name)),
                                 .kind = kinds[object->kind],
                                 .thickness = object->material.thickness,
                                 .first_vertex = object->first_vertex,
                                 .vertex_count = object->vertex_count,
                                 .first_triangle = object->first_triangle,
                                 .triangle_count = object->triangle_count,
                                 .first_edge = object->first_edge,
                                 .edge_count = object->edge_count};
    }
    return !scene->memory.has_failed;
}

// A key at time 0 may move its vertices, and `velocity` is not for those that are held.
static void settle_prescribed(bk_sim_model *model) {
    bk_sim_place_prescribed(model, 0, model->start);
    for (uint32_t v = 0; v < model->vertex_count; v++)
        if (model->prescribed[v]) memset(model->velocity[v], 0, sizeof model->velocity[v]);
}

static bool read_document(bk_json_node root, const bk_sim_options *options, bk_sim_scene *scene) {
    bk_draft draft = {.options = options,
                      .files = &scene->files,
                      .memory = &scene->memory,
                      .resolution = BK_SIM_DEFAULT_RESOLUTION};
    if (!bk_document_check_version(root, FORMAT_VERSION) ||
        !read_settings(root, &scene->model, &draft.resolution) ||
        !apply_options(options, &scene->model, &draft.resolution, root.error) ||
        !bk_node_require(bk_node_at(root, "objects")))
        return false;
    draft.frame_rate = scene->model.frame_rate;
    bool is_read = add_each(&draft, bk_node_at(root, "objects"), 1, bk_draft_add_object) &&
                   add_each(&draft, bk_node_at(root, "seams"), 0, bk_draft_check_seam) &&
                   add_each(&draft, bk_node_at(root, "seams"), 0, bk_draft_add_seam);
    hand_over(&draft, &scene->model);
    is_read = is_read && (!scene->memory.has_failed || BK_NODE_NO_MEMORY(root));
    if (is_read) settle_thickness(&scene->model);
    is_read = is_read && (describe_objects(&draft, scene) || BK_NODE_NO_MEMORY(root));
    if (is_read) settle_prescribed(&scene->model);
    for (size_t i = 0; i < draft.entries.count; i++)
        bk_geometry_free(&((bk_draft_entry *)draft.entries.data)[i].geometry);
    free(draft.entries.data);
    return is_read;
}

bk_status bk_sim_scene_read(const char *text, size_t size, const char *file,
                            const bk_sim_options *options, bk_sim_scene *scene, bk_error *error) {
    *scene = (bk_sim_scene){0};
    json_t *document = NULL;
    BK_TRY(bk_document_parse((bk_span){text, text + size}, file, &document, error));
    bk_error cause = {0};
    const bool is_read = read_document((bk_json_node){document, file, &cause, ""}, options, scene);
    json_decref(document);
    if (!is_read && error) *error = cause;
    return is_read ? BK_OK : cause.status;
}

void bk_sim_scene_free(bk_sim_scene *scene) {
    bk_arena_free(&scene->memory);
    free(scene->files.data);
    *scene = (bk_sim_scene){0};
}
