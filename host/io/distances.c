#include "results.h"

#include "table.h"

bk_status bk_batch_read(const char *path, bool is_rays, double **values, size_t *rows,
                        bk_error *error) {
    static const char *const names[] = {"x", "y", "z", "dx", "dy", "dz"};
    const bk_columns columns = {names, is_rays ? 6 : 3, is_rays ? "x, y, z, dx, dy, dz" : "x, y, z",
                                false};
    return bk_columns_read(path, &columns, values, rows, error);
}

void bk_batch_write(bk_output_file *file, const bk_batch_rows *rows, const uint32_t *objects) {
    bk_output_file_text(file, "distance,face,object,v0,v1,v2,w0,w1,w2,px,py,pz\n");
    for (size_t row = 0; row < rows->count; row++) {
        const uint32_t *v = rows->vertices + 3 * row;
        const uint32_t object = v[0] == UINT32_MAX ? UINT32_MAX : objects ? objects[v[0]] : 0;
        bk_output_file_real(file, "", rows->distances[row]);
        bk_output_file_index(file, ",", rows->faces[row]);
        bk_output_file_index(file, ",", object);
        bk_output_file_index_cells(file, v, 3);
        bk_output_file_cells(file, rows->weights + 3 * row, 3);
        bk_output_file_cells(file, rows->points + 3 * row, 3);
        bk_output_file_text(file, "\n");
    }
}

void bk_field_samples_write(bk_output_file *file, const double *distances, const double *gradients,
                            size_t count) {
    bk_output_file_text(file, "distance,gx,gy,gz\n");
    for (size_t row = 0; row < count; row++) {
        bk_output_file_real(file, "", distances[row]);
        bk_output_file_cells(file, gradients + 3 * row, 3);
        bk_output_file_text(file, "\n");
    }
}

void bk_object_distances_write(bk_output_file *file, size_t object_count, const double *distances,
                               const double *ends) {
    bk_output_file_text(file, "object0,object1,distance,ax,ay,az,bx,by,bz\n");
    for (size_t first = 0; first < object_count; first++)
        for (size_t second = first + 1; second < object_count; second++, ends += 6) {
            bk_output_file_print(file, "%zu,%zu", first, second);
            bk_output_file_cells(file, distances++, 1);
            bk_output_file_cells(file, ends, 6);
            bk_output_file_text(file, "\n");
        }
}
