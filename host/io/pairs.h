/// The tables of results. Those with a step take the rows of one step after another.
#ifndef BK_IO_PAIRS_H
#define BK_IO_PAIRS_H

#include "output_file.h"

/// The pair arrays of a bk_result.
typedef struct bk_pair_rows {
    size_t count;
    const uint32_t *vertices, *faces;
    const double *times, *normals, *weights, *points;
    const double *impulses; ///< Of contacts; else NULL.
} bk_pair_rows;

/// Step 0 writes the header too. `objects` has each vertex's object, or is NULL for one object.
void bk_pairs_write(bk_output_file *file, size_t step, const bk_pair_rows *pairs,
                    const uint32_t *objects);

/// The pairs of a step that stands still, followed by their distances and closest points.
void bk_close_pairs_write(bk_output_file *file, const bk_pair_rows *pairs, const double *distances,
                          const double *ends, const uint32_t *objects);

/// Writes `step,vertex,toi`. Step 0 writes the header too.
void bk_safe_times_write(bk_output_file *file, size_t step, const double *times, size_t count);

/// The contacts of a resolution: as the pairs, without time and step, and with impulses.
void bk_contacts_write(bk_output_file *file, const bk_pair_rows *contacts, const uint32_t *objects);

/// Writes `vertex,vx,vy,vz`.
void bk_velocities_write(bk_output_file *file, const double *velocities, size_t count);

/// Writes `vertex,zone`, with -1 for none.
void bk_zones_write(bk_output_file *file, const uint32_t *zones, size_t count);

#endif
