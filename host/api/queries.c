// The public calls of buckram/query.h that take a scene.
#include "scene.h"

#include "host/query/fields/field.h"

bk_status bk_proximity(bk_scene *scene, bk_view positions, const bk_proximity_options *options,
                       bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_call(scene);
    do bk_run_proximity(&scene->nearest, &scene->step, positions, options, &scene->result);
    while (bk_retry_call(scene));
    return bk_end_call(scene, error);
}

bk_status bk_closest_points(bk_scene *scene, bk_view positions, bk_view points,
                            const bk_closest_options *options, double *distances, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    const bool was_placed = scene->is_placed;
    bk_begin_call(scene);
    do
        bk_run_closest_points(&scene->nearest, &scene->step, was_placed, positions, points, options,
                              distances);
    while (bk_retry_call(scene));
    scene->is_placed = bk_is_ok(scene->topology.engine);
    return bk_end_call(scene, error);
}

bk_status bk_cast_rays(bk_scene *scene, bk_view positions, bk_view origins, bk_view directions,
                       const bk_ray_options *options, double *distances, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    const bool was_placed = scene->is_placed;
    bk_begin_call(scene);
    do
        bk_run_rays(&scene->nearest, &scene->step, was_placed, positions, origins, directions,
                    options, distances);
    while (bk_retry_call(scene));
    scene->is_placed = bk_is_ok(scene->topology.engine);
    return bk_end_call(scene, error);
}

bk_status bk_object_distances(bk_scene *scene, bk_view positions, const uint32_t *pairs,
                              size_t pair_count, const bk_object_distance_options *options,
                              double *distances, bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    bk_begin_call(scene);
    do
        bk_run_object_distances(&scene->nearest, &scene->step, positions, pairs, pair_count,
                                options, distances);
    while (bk_retry_call(scene));
    return bk_end_call(scene, error);
}

bk_status bk_field_create(bk_scene *scene, bk_view positions, const bk_field_options *options,
                          bk_field **field, bk_error *error) {
    if (!field) return bk_refuse_null("field", error);
    *field = NULL;
    if (!scene) return bk_refuse_null("scene", error);
    bk_field *made = NULL;
    bk_begin_call(scene);
    do {
        bk_field_destroy(made);
        made = bk_new(scene->topology.engine, 1, sizeof *made);
        if (made) bk_fill_field(made, &scene->nearest, &scene->step, positions, options);
    } while (bk_retry_call(scene));
    const bk_status status = bk_end_call(scene, error);
    if (status == BK_OK) *field = made;
    else bk_field_destroy(made);
    return status;
}
