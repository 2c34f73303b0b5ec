// For queries that look only at pairs of two objects.
#ifndef BK_QUERY_RIGID_OBJECTS_H
#define BK_QUERY_RIGID_OBJECTS_H

#include "host/pipeline/scene.h"

static inline bk_bounds bk_no_bounds(void) {
    return (bk_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline void bk_include_point(bk_bounds *box, bk_vec x) {
    *box =
        (bk_bounds){{bk_min(box->low.x, x.x), bk_min(box->low.y, x.y), bk_min(box->low.z, x.z)},
                    {bk_max(box->high.x, x.x), bk_max(box->high.y, x.y), bk_max(box->high.z, x.z)}};
}

/// Stores the scene's rules, but with no object meeting itself. The caller swaps them in and out.
void bk_store_rules_between_objects(bk_scene *scene, bk_workspace *workspace, bk_buffer *buffer);

#endif
