/// The files of results, and the tables of points, rays and pairs that ask for them.
#ifndef BK_IO_RESULTS_H
#define BK_IO_RESULTS_H

#include "output_file.h"
#include "sequence.h"

// pairs.c. Tables with a step take the rows of one step after another.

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

// distances.c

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

// tangles.c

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

// queries.c: the table of single queries has `type` (vf or ee), then x0_t0, y0_t0, ... z3_t1.

typedef struct bk_query {
    bk_pair_kind kind;
    double points[2][4][3]; ///< At t = 0 and at t = 1.
} bk_query;

/// Columns are found by name, and others are ignored; without a header they are taken in order.
/// The caller frees `*queries`, which is NULL on failure.
bk_status bk_queries_read(const char *path, bk_query **queries, size_t *count, bk_error *error);

bk_status bk_queries_write(const char *path, const bk_query *queries, size_t count,
                           bk_error *error);

/// Writes `hit,toi` for each time, infinity being a miss.
bk_status bk_query_answers_write(const char *path, const double *times, size_t count,
                                 bk_error *error);

// step_view.c: a step's mesh with what was found in it, for ParaView.

/// The arrays may go on beyond the vertices of `mesh`, as they do for obstacles.
typedef struct bk_step_view {
    const bk_mesh *mesh;
    bk_view start, end;
    const double *times;   ///< Each vertex's first time of impact, or 1.
    const uint32_t *zones; ///< Each vertex's impact zone; only after bk_resolve.
    bk_view resolved;      ///< The corrected positions; only after bk_resolve.
} bk_step_view;

/// Writes the resolved mesh. A .vtp file gets `toi`, `zone` and `correction`, and is the
/// only format that needs `times`.
bk_status bk_resolution_write(const char *path, const bk_step_view *step, bk_error *error);

/// Writes the step's end with `toi` and `motion`, to `sequence`, or to `path` if that is NULL.
bk_status bk_detection_write(const char *path, bk_sequence *sequence, const bk_step_view *step,
                             bk_error *error);

/// Adds the start of a sequence's first step, at which nothing has moved or collided.
bk_status bk_detection_write_start(bk_sequence *sequence, const bk_step_view *step,
                                   bk_error *error);

#endif
