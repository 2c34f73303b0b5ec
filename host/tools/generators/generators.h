/// The scenes. Each fills an empty step with exactly 2 * `cells` triangles, in units of an edge's
/// length, and returns false if memory runs out.
///
/// In every scene the layers are offsets of one smooth surface, a gap apart. A flat triangle
/// strays from such a surface by about a third of its curvature, so the gap widens where a small
/// scene bends sharply, and the start is always clean.
#ifndef BK_GENERATORS_GENERATORS_H
#define BK_GENERATORS_GENERATORS_H

#include "scenes.h"

#include <stdbool.h>

bool bk_generate_layers(size_t cells, bk_generated_step *step);
bool bk_generate_twist(size_t cells, bk_generated_step *step);
bool bk_generate_pile(size_t cells, bk_generated_step *step);
bool bk_generate_stack(size_t cells, bk_generated_step *step);

#endif
