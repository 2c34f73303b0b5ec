// The direction of cloth's threads, and its rest shape from a flat pattern.
#include "draft.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/// A pattern that is this many times larger or smaller than its cloth is likely in other units.
#define SUSPECT_SCALE 1.5

static bool read_grain(bk_json_node node, const bk_geometry *geometry, bk_sim_object *object) {
    const bk_json_node grain = bk_node_at(node, "grain");
    object->grain = bk_node_at(node, "shape").value ? BK_SIM_GRAIN_GRID
                    : geometry->uv.count            ? BK_SIM_GRAIN_TEXTURE
                                                    : BK_SIM_GRAIN_NONE;
    if (!grain.value) return true;
    if (json_is_string(grain.value)) {
        int index = 0;
        object->grain = BK_SIM_GRAIN_NONE;
        object->forgoes_grain = true;
        return bk_node_choice(grain, BK_WORDS("none"), &index);
    }
    if (object->rests_flat)
        return BK_NODE_FAIL(grain, "cannot turn a \"rest\" of \"uv\", whose threads run along u");
    object->grain = BK_SIM_GRAIN_KEY;
    return bk_node_direction(grain, object->warp);
}

static double doubled_area(bk_vec a, bk_vec b, bk_vec c) {
    return bk_vec_length(bk_vec_cross(bk_vec_sub(b, a), bk_vec_sub(c, a)));
}

static bool check_pattern(const bk_draft *draft, bk_json_node node, const bk_geometry *geometry) {
    const bk_json_node rest = bk_node_at(node, "rest");
    if (!geometry->uv.count)
        return BK_NODE_FAIL(rest, "needs a \"mesh\" that is an OBJ file with texture coordinates");
    const double(*points)[3] = geometry->points.data;
    double flat = 0, worn = 0;
    for (size_t t = 0; t < geometry->triangles.count; t++) {
        const uint32_t *v = (const uint32_t *)geometry->triangles.data + 3 * t;
        const double *uv = (const double *)geometry->uv.data + 6 * t;
        const double area = doubled_area((bk_vec){uv[0], uv[1], 0}, (bk_vec){uv[2], uv[3], 0},
                                         (bk_vec){uv[4], uv[5], 0});
        if (!(area < BK_SIM_MOST_LENGTH * BK_SIM_MOST_LENGTH))
            return BK_NODE_FAIL(rest,
                                "the face at vertices %u, %u and %u lacks texture coordinates",
                                v[0], v[1], v[2]);
        flat += area;
        worn +=
            doubled_area(bk_vec_at(points[v[0]]), bk_vec_at(points[v[1]]), bk_vec_at(points[v[2]]));
    }
    if (flat == 0) return BK_NODE_FAIL(rest, "the texture coordinates cover no area");
    const double ratio = sqrt(worn / flat);
    if (bk_node_at(node, "rest_scale").value || bk_max(ratio, 1 / ratio) < SUSPECT_SCALE)
        return true;
    char message[160];
    snprintf(message, sizeof message,
             "the mesh is %.3g times as large as its texture coordinates; if they are in other "
             "units, give that as \"rest_scale\"",
             ratio);
    bk_draft_warn(draft, rest, message);
    return true;
}

bool bk_draft_weave_object(bk_draft *draft, bk_json_node node, const bk_geometry *geometry,
                           double flat_scale, bk_sim_object *object) {
    if (object->kind != BK_SIM_CLOTH)
        return !bk_node_at(node, "grain").value ||
               BK_NODE_FAIL(bk_node_at(node, "grain"), "is only for cloth");
    object->rests_flat = flat_scale > 0;
    if ((object->rests_flat && !check_pattern(draft, node, geometry)) ||
        !read_grain(node, geometry, object))
        return false;
    if (object->grain == BK_SIM_GRAIN_NONE && bk_node_at(node, "shear").value &&
        object->material.shear != object->material.stretch / 2)
        bk_draft_warn(draft, bk_node_at(node, "shear"),
                      "has no effect on cloth without texture coordinates or a \"grain\"");
    if (!object->rests_flat && object->grain != BK_SIM_GRAIN_TEXTURE) return true;
    if (!BK_TAKE(draft->memory, object->uv, geometry->uv.count)) return BK_NODE_NO_MEMORY(node);
    const double *own = geometry->uv.data;
    for (size_t k = 0; k < 6 * geometry->uv.count; k++)
        object->uv[k / 6][k / 2 % 3][k % 2] = own[k] * (object->rests_flat ? flat_scale : 1);
    return true;
}
