// What an OBJ file says of a garment beyond its mesh: the flat panels, and their stitches.
#include "geometry.h"
#include "host/io/number.h"
#include "host/io/obj.h"
#include "host/sim/model/model.h"

#include <math.h>
#include <stdlib.h>

typedef struct pattern_reader {
    bk_json_node node;
    bk_geometry *geometry;
    bk_obj_walk walk;
    bk_array points;  ///< Two doubles for each `vt`.
    bk_array indices; ///< An int64_t into those for each corner of a triangle; negative for none.
    int64_t *latest;  ///< For each vertex, that index in the last face that had it.
} pattern_reader;

static bool next_number(pattern_reader *r, double *value) {
    bk_span word;
    return bk_obj_next_word(&r->walk.cursor, &word) && bk_parse_real(word, BK_DOUBLE, value) &&
           isfinite(*value);
}

static bool read_point(pattern_reader *r) {
    double point[2] = {0, 0};
    if (!next_number(r, &point[0])) point[0] = NAN;
    if (!next_number(r, &point[1])) point[1] = NAN;
    return bk_array_append(&r->points, point, 1, sizeof point) || BK_NODE_NO_MEMORY(r->node);
}

static bool read_face(pattern_reader *r) {
    if (!bk_obj_walk_face(&r->walk)) return BK_NODE_NO_MEMORY(r->node);
    const bk_obj_corner *corners = r->walk.corners.data;
    for (size_t c = 0; c < r->walk.corners.count; c++) {
        int64_t index = 0;
        bk_parse_integer(corners[c].texture_text, &index);
        r->latest[corners[c].vertex] = index < 0 ? (int64_t)r->points.count + index : index - 1;
    }
    const uint32_t *triangles = r->geometry->triangles.data;
    while (r->indices.count < 3 * r->walk.triangles)
        if (!bk_array_append(&r->indices, &r->latest[triangles[r->indices.count]], 1,
                             sizeof *r->latest))
            return BK_NODE_NO_MEMORY(r->node);
    return true;
}

static bool read_stitch(pattern_reader *r) {
    const uint32_t count = r->geometry->vertex_count;
    double n[4] = {0};
    bool is_sound = true;
    for (int k = 0; k < 4; k++)
        is_sound = is_sound && next_number(r, &n[k]) && n[k] >= 0 &&
                   (k == 3 ? n[k] <= 1 : n[k] < count && n[k] == floor(n[k]));
    if (!is_sound)
        return BK_NODE_FAIL(r->node,
                            "line %zu: a stitch needs three vertices from 0 to %u, and a share "
                            "from 0 to 1",
                            r->walk.cursor.text.line, count - 1);
    const bk_sim_seam stitch = {{(uint32_t)n[0], (uint32_t)n[1]}, 0, (uint32_t)n[2], n[3]};
    return bk_array_append(&r->geometry->stitches, &stitch, 1, sizeof stitch) ||
           BK_NODE_NO_MEMORY(r->node);
}

/// A face may come before its coordinates, so they are looked up last.
static bool look_up_corners(const pattern_reader *r) {
    bk_array *uv = &r->geometry->uv;
    const size_t count = r->geometry->triangles.count;
    if (!r->points.count) return true;
    if (!bk_array_reserve(uv, count, sizeof(double[6]))) return BK_NODE_NO_MEMORY(r->node);
    for (size_t k = 0; k < 2 * r->indices.count; k++) {
        const int64_t index = ((const int64_t *)r->indices.data)[k / 2];
        const bool exists = index >= 0 && (size_t)index < r->points.count;
        ((double *)uv->data)[k] =
            exists ? ((const double *)r->points.data)[2 * (size_t)index + k % 2] : NAN;
        if (exists) uv->count = count;
    }
    return true;
}

bool bk_read_pattern(bk_json_node node, const bk_mesh *file, bk_geometry *geometry) {
    if (!file->obj.rest.begin) return true;
    pattern_reader r = {.node = node, .geometry = geometry, .walk.cursor.text = file->obj};
    r.latest = calloc(geometry->vertex_count, sizeof *r.latest);
    bool is_read = r.latest || BK_NODE_NO_MEMORY(node);
    for (bk_span keyword; is_read && bk_obj_next_statement(&r.walk.cursor, &keyword);) {
        if (bk_span_is(keyword, "v")) r.walk.vertices++;
        else if (bk_span_is(keyword, "vt")) is_read = read_point(&r);
        else if (bk_span_is(keyword, "f")) is_read = read_face(&r);
        else if (bk_span_is(keyword, "stitch")) is_read = read_stitch(&r);
    }
    is_read = is_read && look_up_corners(&r);
    free(r.walk.corners.data);
    free(r.points.data);
    free(r.indices.data);
    free(r.latest);
    return is_read;
}
