// The accessors of a result. Each gives an empty answer for NULL.
#include "scene.h"

const bk_result *bk_scene_result(const bk_scene *scene) {
    return scene ? &scene->result : NULL;
}

size_t bk_result_count(const bk_result *result, bk_count what) {
    return result && (unsigned)what < BK_COUNT_COUNT ? result->counts[what] : 0;
}

double bk_result_seconds(const bk_result *result, bk_stage stage) {
    return result && (unsigned)stage < BK_STAGE_COUNT ? result->seconds[stage] : 0;
}

double bk_result_quality(const bk_result *result, bk_quality what) {
    return result && (unsigned)what < BK_QUALITY_COUNT ? result->qualities[what] : NAN;
}

const double *bk_result_path(const bk_result *result) {
    return result ? result->path : NULL;
}

double bk_result_earliest(const bk_result *result) {
    return result ? result->earliest : INFINITY;
}

const uint32_t *bk_result_vertices(const bk_result *result) {
    return bk_result_column(result, BK_VERTICES_COLUMN);
}

const uint32_t *bk_result_faces(const bk_result *result) {
    return bk_result_column(result, BK_FACES_COLUMN);
}

const double *bk_result_times(const bk_result *result) {
    return bk_result_column(result, BK_TIMES_COLUMN);
}

const double *bk_result_normals(const bk_result *result) {
    return bk_result_column(result, BK_NORMALS_COLUMN);
}

const double *bk_result_weights(const bk_result *result) {
    return bk_result_column(result, BK_WEIGHTS_COLUMN);
}

const double *bk_result_points(const bk_result *result) {
    return bk_result_column(result, BK_POINTS_COLUMN);
}

const uint32_t *bk_result_touching(const bk_result *result) {
    return result ? result->lists[BK_TOUCHING_LIST] : NULL;
}

const uint32_t *bk_result_pinched(const bk_result *result) {
    return result ? result->lists[BK_PINCHED_LIST] : NULL;
}

const uint32_t *bk_result_tangled(const bk_result *result) {
    return result ? result->lists[BK_TANGLED_LIST] : NULL;
}

const uint32_t *bk_result_zones(const bk_result *result) {
    return result ? result->lists[BK_ZONE_LIST] : NULL;
}

const double *bk_result_impulses(const bk_result *result) {
    return result ? result->impulses : NULL;
}

const double *bk_result_forces(const bk_result *result) {
    return result ? result->forces : NULL;
}

const double *bk_result_torques(const bk_result *result) {
    return result ? result->torques : NULL;
}

const double *bk_result_distances(const bk_result *result) {
    return result ? result->distances : NULL;
}

const double *bk_result_closest_points(const bk_result *result) {
    return result ? result->ends : NULL;
}

bk_ending bk_result_ending(const bk_result *result) {
    return result ? result->ending : BK_ENDED_UNCHANGED;
}

bk_status bk_result_safe_times(const bk_result *result, double *times, size_t vertex_count,
                               bk_error *error) {
    if (!result) return bk_refuse_null("result", error);
    if (!times && vertex_count) return bk_refuse_null("times", error);
    const bk_topology *topology = result->topology;
    bk_error failure = {0};
    if (!result->has_all_pairs)
        bk_fail(&failure, BK_ERROR_INPUT,
                "safe times need a detection of all pairs as the last step, and one world");
    if (vertex_count != topology->vertex_count)
        bk_fail(&failure, BK_ERROR_INPUT, "times has %zu vertices, but %u are needed", vertex_count,
                topology->vertex_count);
    if (failure.status != BK_OK || vertex_count == 0) return bk_report(&failure, error);

    const size_t rows = result->counts[BK_COUNT_PAIRS];
    const uint32_t *vertices = bk_result_vertices(result);
    const double *impacts = bk_result_times(result);
    if (rows && (!vertices || !impacts)) {
        bk_fail(&failure, BK_ERROR_DEVICE, "the device failed before it had delivered the pairs");
        return bk_report(&failure, error);
    }
    for (size_t v = 0; v < vertex_count; v++) times[v] = 1;
    for (size_t k = 0; k < 4 * rows; k++)
        times[vertices[k]] = bk_min(times[vertices[k]], impacts[k / 4]);
    for (size_t v = 0; topology->leaders && v < vertex_count; v++)
        times[v] = times[topology->leaders[v]];
    return BK_OK;
}
