#include "proxies.h"

/// The default tolerance: this share of the thinnest contact, but not below that of the size.
#define THICKNESS_SHARE 0.25
#define SIZE_SHARE 0x1p-12

bool bk_wants_proxy(const bk_sim_model *model, uint32_t object) {
    return model->objects[object].contacts != BK_SIM_CONTACTS_MESH &&
           model->response == BK_SIM_RESPONSE_DEFAULT;
}

bk_rigid_frame bk_rigid_frame_of(const uint32_t *anchors, const bk_vec *x) {
    const bk_vec origin = x[anchors[0]], along = bk_vec_unit(bk_vec_sub(x[anchors[1]], origin));
    const bk_vec across = bk_vec_unit(bk_vec_across(bk_vec_sub(x[anchors[2]], origin), along));
    return (bk_rigid_frame){origin, {along, across, bk_vec_cross(along, across)}};
}

static bool is_closed(const bk_body *body, const bk_sim_object *object) {
    const bk_graph *graph = &body->graph;
    for (uint32_t k = 0; k < object->vertex_count; k++) {
        const uint32_t v = body->of_model[object->first_vertex + k];
        for (uint32_t n = graph->starts[v]; n < graph->starts[v + 1]; n++)
            if (graph->neighbours[n].face_count < 2 &&
                body->objects[graph->neighbours[n].vertex] == body->objects[v])
                return false;
    }
    return true;
}

static bk_field_options options_for(const bk_sim_model *model, const bk_body *body, uint32_t o) {
    double least = body->sizes[o], most = 0;
    for (uint32_t v = 0; v < body->free_count; v++) {
        least = bk_min(least, body->thickness[v]);
        most = bk_max(most, body->thickness[v]);
    }
    const bk_sim_object *object = &model->objects[o];
    bk_field_options options = BK_FIELD_OPTIONS_INIT;
    options.band = (most + object->material.thickness) / 2;
    options.tolerance = object->tolerance > 0
                            ? object->tolerance
                            : bk_max(THICKNESS_SHARE * (least + object->material.thickness) / 2,
                                     SIZE_SHARE * body->sizes[o]);
    return options;
}

static bk_status bake(bk_context *context, bk_view points, bk_triangles triangles,
                      const bk_field_options *options, bk_field **field, bk_error *error) {
    // Welding changes no distance, and spares a warning about vertices that coincide.
    const bk_scene_options welded = {.size = sizeof welded, .flags = BK_SCENE_WELD};
    bk_scene *scene;
    BK_TRY(bk_scene_create(context, points, triangles, &welded, &scene, error));
    const bk_status status = bk_field_create(scene, points, options, field, error);
    bk_scene_destroy(scene);
    return status;
}

/// Drops the points that the hull does not use, which would count as loose ones.
static uint32_t keep_corners(bk_vec *points, uint32_t count, bk_hull_mesh hull, uint32_t *places) {
    uint32_t *corners = hull.triangles[0], kept = 0;
    for (size_t k = 0; k < 3 * hull.count; k++) places[corners[k]] = 1;
    for (uint32_t p = 0; p < count; p++) {
        if (!places[p]) continue;
        points[kept] = points[p];
        places[p] = kept++;
    }
    for (size_t k = 0; k < 3 * hull.count; k++) corners[k] = places[corners[k]];
    return kept;
}

static bk_status create_in(bk_proxy *proxy, bk_context *context, const bk_sim_model *model,
                           const bk_body *body, uint32_t o, bk_arena *scratch, bk_error *error) {
    const bk_sim_object *object = &model->objects[o];
    const bk_field_options options = options_for(model, body, o);
    uint32_t count = object->vertex_count, *places;
    bk_hull_mesh surface = {NULL, object->triangle_count};
    bk_vec *points;
    BK_TAKE(scratch, points, count);
    BK_TAKE(scratch, places, count);
    BK_TAKE(scratch, surface.triangles, surface.count);
    if (scratch->has_failed) return BK_NO_MEMORY(error, NULL);
    for (uint32_t k = 0; k < count; k++)
        points[k] = bk_vec_at(model->start[object->first_vertex + k]);
    bk_find_spread(points, count, proxy->anchors);
    proxy->first = bk_rigid_frame_of(proxy->anchors, points);
    for (int k = 0; k < 3; k++)
        proxy->anchors[k] = body->of_model[object->first_vertex + proxy->anchors[k]];
    if (body->objects[proxy->anchors[0]] != o)
        return BK_BAD_INPUT(error, NULL, "a seam welds it to another object");

    if (object->contacts == BK_SIM_CONTACTS_HULL) {
        if (!bk_hull_of(points, count, options.tolerance, scratch, &surface))
            return BK_NO_MEMORY(error, NULL);
        if (surface.count == 0) return BK_BAD_INPUT(error, NULL, "it is flat");
        count = keep_corners(points, count, surface, places);
    } else {
        if (!is_closed(body, object))
            return BK_BAD_INPUT(error, NULL, "it is not closed; a \"hull\" need not be");
        for (size_t k = 0; k < 3 * surface.count; k++)
            surface.triangles[k / 3][k % 3] =
                model->triangles[object->first_triangle + k / 3][k % 3] - object->first_vertex;
    }
    return bake(context, bk_doubles(points, count, 0),
                bk_indices(surface.triangles[0], surface.count), &options, &proxy->field, error);
}

bk_status bk_proxy_create(bk_proxy *proxy, bk_context *context, const bk_sim_model *model,
                          const bk_body *body, uint32_t object, bk_error *error) {
    bk_arena scratch = {0};
    bk_error cause = {0};
    const bk_status status = create_in(proxy, context, model, body, object, &scratch, &cause);
    bk_arena_free(&scratch);
    if (status == BK_OK) return BK_OK;
    return BK_FAIL(error, status, NULL, "object %u can have no field for its contacts: %s", object,
                   cause.message);
}
