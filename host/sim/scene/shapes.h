/// What the built-in shapes share.
#ifndef BK_SIM_SCENE_SHAPES_H
#define BK_SIM_SCENE_SHAPES_H

#include "geometry.h"

typedef struct bk_shape_spec {
    bk_json_node node;
    uint32_t resolution; ///< 0 for an obstacle.
    size_t room;         ///< The vertices that the scene can still take.
    bk_geometry *geometry;
} bk_shape_spec;

/// Checks that the shape has no keys but these and those of every shape with a grid.
#define BK_SHAPE_KEYS(shape, ...) \
    bk_node_keys((shape)->node, BK_WORDS("type", "grid", "detail", __VA_ARGS__))

/// Reads an optional length above 0.
bool bk_shape_length(const bk_shape_spec *shape, const char *key, double *length);

/// The vertices along each of the shape's one or two directions: its `grid`, or else as many as
/// the resolution gives to these lengths. A direction that closes on itself has at least three.
bool bk_shape_grid(const bk_shape_spec *shape, size_t directions, const double *lengths,
                   const bool *closed, uint32_t *counts);

// Surfaces of revolution.
bool bk_shape_sphere(const bk_shape_spec *shape);
bool bk_shape_tube(const bk_shape_spec *shape);
bool bk_shape_cylinder(const bk_shape_spec *shape);
bool bk_shape_funnel(const bk_shape_spec *shape);
bool bk_shape_cone(const bk_shape_spec *shape);
bool bk_shape_lathe(const bk_shape_spec *shape);
bool bk_shape_torus(const bk_shape_spec *shape);

#endif
