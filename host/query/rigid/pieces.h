// A rigid step as pieces of time, each loaded into the scene as thick straight paths.
#ifndef BK_QUERY_RIGID_PIECES_H
#define BK_QUERY_RIGID_PIECES_H

#include "host/backend/module.h"
#include "kernels/query/rigid.h"
#include "objects.h"

BK_DECLARE_MODULE(BK_RIGID_KERNELS)

typedef struct {
    bk_scene *scene;
    bk_workspace workspace;
    bk_buffer rest, riders, screws, carriers;
    const bk_screw *host_screws;
    bk_bounds *boxes; ///< Of each object's rest shape; low exceeds high without vertices.
    double largest_thickness;
    uint32_t count;
} bk_pieces;

/// Stores what all pieces share, and counts them. Close them even after a failure.
void bk_open_pieces(bk_pieces *pieces, bk_scene *scene, const bk_screw *screws, double thickness);

/// When a piece begins. It is exact, and 1 after the last.
static inline double bk_piece_time(const bk_pieces *pieces, uint32_t piece) {
    return (double)piece / pieces->count;
}

/// As bk_load_step.
void bk_load_piece(bk_pieces *pieces, uint32_t piece);

void bk_close_pieces(bk_pieces *pieces);

#endif
