// One level of an object's hierarchy: a cubic B-spline field of displacements over its rest shape.
#ifndef BK_REPAIR_DENT_LATTICE_H
#define BK_REPAIR_DENT_LATTICE_H

#include "host/scene/topology.h"

/// Asks that a vertex move by at least `depth` along a unit direction.
typedef struct {
    bk_vec direction;
    double depth;
    uint32_t vertex, patch;
} bk_demand;

/// Holds only the block of control points that its demands reach; all others are zero.
typedef struct {
    bk_vec origin;
    double inverse_cell;
    int first[3], counts[3]; ///< Of that block, along each axis.
    bk_vec *controls;        ///< The caller frees them. NULL, for a zero field, after a failure.
} bk_lattice;

/// Fits the field of least control displacements that meets the demands, of which there is at least
/// one. It meets them in full where their directions agree. The deepest should come first.
bk_lattice bk_fit_lattice(const bk_topology *topology, bk_bounds box, uint32_t level,
                          const bk_demand *demands, size_t count);

bk_vec bk_lattice_at(const bk_lattice *lattice, bk_vec rest);

#endif
