/// The scenes, and the meshes that they append to a step. Those that return a bool give false if
/// memory runs out.
#ifndef BK_GENERATORS_SHAPES_H
#define BK_GENERATORS_SHAPES_H

#include "fields.h"
#include "host/base/vector.h"
#include "scenes.h"

#include <stdbool.h>

typedef struct bk_vertex_path {
    bk_vec start, end;
} bk_vertex_path;

/// Makes room for more vertices and triangles, which the next two functions then add.
bool bk_reserve_mesh(bk_generated_step *step, size_t vertices, size_t triangles);
uint32_t bk_add_vertex(bk_generated_step *step, bk_vertex_path path);
void bk_add_triangle(bk_generated_step *step, size_t a, size_t b, size_t c);

/// Says where the point (u, v) of a flat sheet, in edge lengths from its middle, is in the scene.
typedef bk_vertex_path bk_placement(const void *scene, uint32_t sheet, double u, double v);

/// A jittered grid of `cells` squares, two triangles each, in rows of `columns` along u.
/// The last row may be short.
bool bk_add_sheet(bk_generated_step *step, uint32_t sheet, size_t cells, size_t columns,
                  bk_placement *place, const void *scene);

/// `sheets` square sheets that share `cells` between them.
bool bk_add_sheets(bk_generated_step *step, uint32_t sheets, size_t cells, bk_placement *place,
                   const void *scene);

/// A rigid ball of 8 * `rings`^2 triangles, inscribed in its sphere. Add it last.
bool bk_add_ball(bk_generated_step *step, size_t rings, double radius, bk_vertex_path centre);

// The scenes. Each fills an empty step with exactly 2 * `cells` triangles, in units of an edge's
// length, and returns false if memory runs out.
//
// In every scene the layers are offsets of one smooth surface, a gap apart. A flat triangle
// strays from such a surface by about a third of its curvature, so the gap widens where a small
// scene bends sharply, and the start is always clean.

bool bk_generate_layers(size_t cells, bk_generated_step *step);
bool bk_generate_twist(size_t cells, bk_generated_step *step);
bool bk_generate_pile(size_t cells, bk_generated_step *step);
bool bk_generate_stack(size_t cells, bk_generated_step *step);

#endif
