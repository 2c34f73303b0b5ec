/// The tables of distances: batches of points and rays, their answers, and gaps between objects.
#ifndef BK_IO_DISTANCES_H
#define BK_IO_DISTANCES_H

#include "output_file.h"

/// Reads `x,y,z`, or for rays `x,y,z,dx,dy,dz`. The caller frees `*values`.
bk_status bk_batch_read(const char *path, bool is_rays, double **values, size_t *rows,
                        bk_error *error);

/// What bk_closest_points or bk_cast_rays wrote.
typedef struct bk_batch_rows {
    size_t count;
    double *distances, *weights, *points;
    uint32_t *faces, *vertices;
} bk_batch_rows;

/// `objects` has each vertex's object, or is NULL for one object.
void bk_batch_write(bk_output_file *file, const bk_batch_rows *rows, const uint32_t *objects);

/// Writes `distance,gx,gy,gz`.
void bk_field_samples_write(bk_output_file *file, const double *distances, const double *gradients,
                            size_t count);

/// Writes what bk_object_distances found for all pairs.
void bk_object_distances_write(bk_output_file *file, size_t object_count, const double *distances,
                               const double *ends);

#endif
