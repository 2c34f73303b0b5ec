// Hits, from the order in which they were found to rows for the caller.
#include "scene.h"

void bk_hits_init(bk_hits *hits) {
    bk_sorter *sorter = &hits->sorter;
    bk_buffer *results[] = {&hits->records,  &hits->least_times,  &sorter->keys,
                            &sorter->values, &sorter->spare_keys, &sorter->spare_values,
                            &hits->vertices, &hits->faces,        &hits->times,
                            &hits->normals,  &hits->weights,      &hits->points,
                            &hits->impulses, &hits->distances,    &hits->ends};
    for (size_t k = 0; k < sizeof results / sizeof(bk_buffer *); k++) results[k]->is_result = true;
}

void bk_hits_grow(bk_workspace *workspace, bk_hits *hits, uint32_t more) {
    bk_grow(workspace, &hits->records, ((size_t)hits->count + more) * sizeof(bk_hit),
            hits->count * sizeof(bk_hit));
}

void bk_sort_hits(bk_workspace *workspace, bk_hits *hits, uint32_t primitive_count) {
    const uint32_t shift = bk_bit_width(primitive_count);
    bk_sorter_grow(workspace, &hits->sorter, hits->count);
    BK_LAUNCH(workspace->engine, hit_keys, hits->count, .hits = &hits->records,
              .keys = &hits->sorter.keys, .order = &hits->sorter.values, .shift = shift);
    bk_sort(workspace->engine, &hits->sorter, hits->count, 2 * shift);
}

double bk_least_time(bk_workspace *workspace, bk_hits *hits, bool skips_capped) {
    const size_t blocks = (hits->count + BK_TIME_BLOCK - 1) / BK_TIME_BLOCK;
    bk_grow(workspace, &hits->least_times, blocks * sizeof(double), 0);
    BK_LAUNCH(workspace->engine, least_times, blocks, .hits = &hits->records,
              .least = &hits->least_times, .hit_count = hits->count, .skips_capped = skips_capped);
    const double *times =
        bk_download(workspace->engine, &hits->least_times, blocks * sizeof *times);
    double least = INFINITY;
    for (size_t k = 0; times && k < blocks; k++) least = bk_min(least, times[k]);
    return least;
}

void bk_describe(bk_workspace *workspace, bk_hits *hits, bk_result *result) {
    enum { COLUMNS = 6 };
    bk_buffer *columns[COLUMNS] = {&hits->vertices, &hits->faces,   &hits->times,
                                   &hits->normals,  &hits->weights, &hits->points};
    const size_t sizes[COLUMNS] = {sizeof(bk_quad), sizeof(uint32_t),   sizeof(double),
                                   sizeof(bk_vec),  4 * sizeof(double), sizeof(bk_vec)};
    for (int k = 0; k < COLUMNS; k++) bk_grow(workspace, columns[k], hits->count * sizes[k], 0);
    BK_LAUNCH(workspace->engine, describe_hits, hits->count, .hits = &hits->records,
              .order = &hits->sorter.values, .vertices = &hits->vertices, .faces = &hits->faces,
              .times = &hits->times, .normals = &hits->normals, .weights = &hits->weights,
              .points = &hits->points);
    const void *rows[COLUMNS];
    for (int k = 0; k < COLUMNS; k++)
        rows[k] = bk_download(workspace->engine, columns[k], hits->count * sizes[k]);
    result->vertices = rows[0];
    result->faces = rows[1];
    result->times = rows[2];
    result->normals = rows[3];
    result->weights = rows[4];
    result->points = rows[5];
    result->counts[BK_COUNT_PAIRS] = bk_is_ok(workspace->engine) ? hits->count : 0;
}

void bk_count_hits(bk_scene *scene) {
    bk_result *result = &scene->result;
    result->counts[BK_COUNT_VERTEX_FACE] = scene->hits.vertex_face_count;
    result->counts[BK_COUNT_EDGE_EDGE] = scene->hits.count - scene->hits.vertex_face_count;
    result->counts[BK_COUNT_CAPPED] = scene->hits.capped_count;
}
