// The public calls on rigid meshes at poses.
#include "scene.h"

bk_status bk_rigid_collisions(bk_scene *scene, const bk_pose *poses, size_t pose_count,
                              const uint32_t *pairs, size_t pair_count,
                              const bk_rigid_options *options, uint8_t *collisions,
                              bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    const bk_placed_rows rows = {poses, pose_count, pairs, pair_count};
    bk_begin_call(scene);
    do bk_run_rigid_collisions(&scene->posed, rows, options, collisions);
    while (bk_retry_call(scene));
    return bk_end_call(scene, error);
}

bk_status bk_rigid_distances(bk_scene *scene, const bk_pose *poses, size_t pose_count,
                             const uint32_t *pairs, size_t pair_count,
                             const bk_object_distance_options *options, double *distances,
                             bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    const bk_placed_rows rows = {poses, pose_count, pairs, pair_count};
    bk_begin_call(scene);
    do bk_run_rigid_distances(&scene->posed, rows, options, distances);
    while (bk_retry_call(scene));
    return bk_end_call(scene, error);
}

bk_status bk_move_proxy(bk_scene *scene, bk_pose *poses, size_t pose_count, uint32_t tool,
                        const bk_pose *goal, double thickness, const bk_proxy_options *options,
                        bk_error *error) {
    if (!scene) return bk_refuse_null("scene", error);
    if (!goal) return bk_refuse_null("goal", error);
    bk_begin_call(scene);
    do bk_run_proxy(&scene->posed, poses, pose_count, tool, goal, thickness, options);
    while (bk_retry_call(scene));
    return bk_end_call(scene, error);
}
