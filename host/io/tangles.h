/// The files of a mesh's intersections.
#ifndef BK_IO_TANGLES_H
#define BK_IO_TANGLES_H

#include "output_file.h"

/// The arrays of a bk_tangles that was made with its curves.
typedef struct bk_tangle_rows {
    size_t count, curve_count;
    const uint32_t *pairs, *kinds, *curves, *curve_starts;
    const double *segments, *curve_points;
} bk_tangle_rows;

/// Writes `face0,face1,kind,curve,x0,y0,z0,x1,y1,z1`.
void bk_tangle_pairs_write(bk_output_file *file, const bk_tangle_rows *rows);

/// Writes an OBJ with a polyline for each curve. A closed one returns to its first vertex.
void bk_tangle_curves_write(bk_output_file *file, const bk_tangle_rows *rows);

#endif
