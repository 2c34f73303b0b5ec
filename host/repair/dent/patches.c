// From the triangles that intersect to patches: a contour gives a direction, and takes the vertices
// that lie on the wrong side of the other object.
#include "denting.h"

#include <stdlib.h>

/// Contours whose directions have a larger cosine make one patch.
#define SAME_DIRECTION 0.8
/// Normals that cancel to less than this give no direction.
#define LEAST_MEAN_NORMAL 0x1p-6

typedef struct {
    uint32_t objects[2], row;
    const uint32_t *corners[2];
} crossing;

typedef struct {
    bk_vec normals[2]; ///< Each side's, summed along the contour.
    double length;
    uint32_t patch;
} contour;

/// The crossings of two objects.
typedef struct {
    bk_denting *d;
    const crossing *crossings;
    size_t count;
    const double *segments;
    double fronts[2];
    contour *contours;
    bk_patch *patches;
    uint32_t contour_count, patch_count;
} object_overlap;

static int compare_crossings(const void *a, const void *b) {
    const crossing *p = a, *q = b;
    for (int side = 0; side < 2; side++)
        if (p->objects[side] != q->objects[side])
            return p->objects[side] < q->objects[side] ? -1 : 1;
    return (p->row > q->row) - (p->row < q->row);
}

static const bk_dented_body *body_of(const object_overlap *m, int side) {
    return m->d->bodies + m->crossings->objects[side];
}

/// Leaves in `values` a negative number for each of `points` that is inside the object or, if that
/// is open, behind its nearest face.
static void find_sides(bk_denting *d, uint32_t object, size_t count) {
    const bk_vec *places = d->places;
    const bk_dented_body *body = d->bodies + object;
    uint32_t *corners = bk_new(d->engine, 3 * count, sizeof *corners);
    const bk_closest_options options = {.size = sizeof options,
                                        .object = object + 1,
                                        .flags = body->is_closed ? BK_QUERY_SIGNED : 0,
                                        .vertices = corners};
    if (bk_is_ok(d->engine))
        bk_run_closest_points(d->nearest, &d->step, false,
                              bk_vec_view(places, d->topology->vertex_count),
                              bk_vec_view(d->points, count), &options, d->values);
    bk_switch_stage(d->topology->context, BK_STAGE_RESPONSE);
    for (size_t k = 0; k < count && !body->is_closed && bk_is_ok(d->engine); k++)
        d->values[k] = bk_vec_dot(bk_area_of(places, corners + 3 * k, bk_unit_scale(body->size)),
                                  bk_vec_sub(d->points[k], places[corners[3 * k]]));
    bk_free(d->engine->heap, corners);
}

/// The side of an open object that faces the other's centre at rest. All faces vote, the near ones
/// most: the nearest alone may be the inside of a spout.
static double find_front(const object_overlap *m, int side) {
    const bk_dented_body *body = body_of(m, side);
    if (body->front != 0) return body->front;
    const bk_topology *topology = m->d->topology;
    const bk_vec centre = bk_centre_of(body_of(m, 1 - side), topology->rest);
    const double scale = bk_unit_scale(body->size);
    double votes = 0;
    for (uint32_t f = 0; f < topology->triangle_count; f++) {
        const uint32_t *v = m->d->triangles[f].corner;
        if (m->d->triangles[f].face == BK_NONE ||
            bk_object_of_vertex(topology, v[0]) != m->crossings->objects[side])
            continue;
        bk_vec way = {0, 0, 0};
        for (int c = 0; c < 3; c++)
            way = bk_vec_step(way, bk_vec_sub(centre, topology->rest[v[c]]), scale);
        const double nearness = 1 / (bk_vec_dot(way, way) + BK_TOLERANCE);
        votes +=
            bk_vec_dot(bk_area_of(topology->rest, v, scale), way) * nearness * nearness * nearness;
    }
    return votes < 0 ? -1 : 1;
}

/// Leaves in `labels`, at the root of each set of joined crossings, its contour.
static void trace_contours(object_overlap *m) {
    bk_denting *d = m->d;
    for (int side = 0; side < 2; side++)
        for (uint32_t k = 0; k < body_of(m, side)->vertex_count; k++) {
            const uint32_t v = body_of(m, side)->vertices[k];
            d->parents[v] = v;
            d->labels[v] = BK_NONE;
        }
    for (const crossing *c = m->crossings; c < m->crossings + m->count; c++)
        for (int k = 1; k < 6; k++)
            bk_unite(d->parents, c->corners[0][0], c->corners[k / 3][k % 3]);
    for (const crossing *c = m->crossings; c < m->crossings + m->count; c++) {
        uint32_t *label = d->labels + bk_find_root(d->parents, c->corners[0][0]);
        if (*label == BK_NONE) *label = m->contour_count++;
        contour *own = m->contours + *label;
        bk_vec ends[2];
        memcpy(ends, m->segments + 6 * (size_t)c->row, sizeof ends);
        // A contour of mere points still has normals.
        const double length =
            bk_vec_length(bk_vec_sub(ends[1], ends[0])) + body_of(m, 0)->size * BK_TOLERANCE;
        own->length += length;
        for (int side = 0; side < 2; side++) {
            const bk_vec area =
                bk_area_of(d->places, c->corners[side], bk_unit_scale(body_of(m, side)->size));
            own->normals[side] = bk_vec_step(own->normals[side], area,
                                             bk_inverse_length(area) * length * m->fronts[side]);
        }
    }
}

/// The side that is flatter along the contour has more say, as a floor has against a spike.
static bk_vec direction_of(const object_overlap *m, const contour *c) {
    bk_vec way = {0, 0, 0};
    for (int side = 0; side < 2 && c->length > 0; side++) {
        const bk_vec mean = bk_vec_scale(c->normals[side], 1 / c->length);
        const double square = bk_vec_dot(mean, mean);
        way = bk_vec_step(way, mean, side ? -square : square);
    }
    if (bk_vec_length(way) < LEAST_MEAN_NORMAL)
        way = bk_vec_sub(bk_centre_of(body_of(m, 1), m->d->places),
                         bk_centre_of(body_of(m, 0), m->d->places));
    const double inverse_length = bk_inverse_length(way);
    return inverse_length > 0 ? bk_vec_scale(way, inverse_length) : bk_vec_of(0, 0, 1);
}

static void join_contours(object_overlap *m) {
    for (contour *c = m->contours; c < m->contours + m->contour_count; c++) {
        const bk_vec direction = direction_of(m, c);
        for (c->patch = 0; c->patch < m->patch_count; c->patch++) {
            const bk_vec sum = m->patches[c->patch].direction;
            if (bk_vec_dot(sum, direction) > SAME_DIRECTION * bk_vec_length(sum)) break;
        }
        bk_patch *patch = m->patches + c->patch;
        if (c->patch == m->patch_count) {
            memcpy(patch->objects, m->crossings->objects, sizeof patch->objects);
            patch->index = m->d->patch_count + m->patch_count++;
        }
        const double weight = c->length * bk_unit_scale(body_of(m, 0)->size) + BK_TOLERANCE;
        patch->direction = bk_vec_step(patch->direction, direction, weight);
    }
    for (bk_patch *patch = m->patches; patch < m->patches + m->patch_count; patch++)
        patch->direction = bk_vec_scale(patch->direction, bk_inverse_length(patch->direction));
    m->d->patch_count += m->patch_count;
}

/// Turns `labels` from those of roots into each crossing vertex's patch.
static void label_crossings(const object_overlap *m) {
    bk_denting *d = m->d;
    const crossing *end = m->crossings + m->count;
    for (const crossing *c = m->crossings; c < end; c++) {
        const uint32_t label = d->labels[bk_find_root(d->parents, c->corners[0][0])];
        for (int k = 0; k < 6; k++)
            d->indices[c->corners[k / 3][k % 3]] = m->patches[m->contours[label].patch].index;
    }
    for (const crossing *c = m->crossings; c < end; c++)
        for (int k = 0; k < 6; k++)
            d->labels[c->corners[k / 3][k % 3]] = d->indices[c->corners[k / 3][k % 3]];
}

static uint32_t nearest_patch(const object_overlap *m, int side, bk_vec place) {
    uint32_t label = m->patches->index;
    double least = INFINITY;
    for (size_t k = 0; m->patch_count > 1 && k < m->count; k++) {
        const uint32_t v = m->crossings[k].corners[side][0];
        const bk_vec offset = bk_vec_sub(m->d->places[v], place);
        if (bk_vec_dot(offset, offset) < least) label = m->d->labels[v];
        least = bk_min(least, bk_vec_dot(offset, offset));
    }
    return label;
}

static bool is_within(bk_bounds box, bk_vec x) {
    return x.x >= box.low.x && x.y >= box.low.y && x.z >= box.low.z && x.x <= box.high.x &&
           x.y <= box.high.y && x.z <= box.high.z;
}

static void label_penetrating(const object_overlap *m, int side) {
    bk_denting *d = m->d;
    const bk_dented_body *own = body_of(m, side), *other = body_of(m, 1 - side);
    bk_bounds box = bk_no_bounds();
    for (uint32_t k = 0; k < other->vertex_count; k++)
        bk_include_point(&box, d->places[other->vertices[k]]);
    size_t count = 0;
    for (uint32_t k = 0; k < own->vertex_count; k++) {
        const uint32_t v = own->vertices[k];
        if (d->labels[v] != BK_NONE || (other->is_closed && !is_within(box, d->places[v])))
            continue;
        d->indices[count] = v;
        d->points[count++] = d->places[v];
    }
    find_sides(d, m->crossings->objects[1 - side], count);
    const double front = other->is_closed ? 1 : m->fronts[1 - side];
    for (size_t k = 0; k < count && bk_is_ok(d->engine); k++)
        if (d->values[k] * front < 0)
            d->labels[d->indices[k]] = nearest_patch(m, side, d->points[k]);
}

static void part_objects(object_overlap m) {
    bk_engine *engine = m.d->engine;
    m.contours = bk_new(engine, m.count, sizeof *m.contours);
    m.patches = bk_new(engine, m.count, sizeof *m.patches);
    if (m.contours && m.patches) {
        for (int side = 0; side < 2; side++) m.fronts[side] = find_front(&m, side);
        trace_contours(&m);
        join_contours(&m);
        label_crossings(&m);
        for (int side = 0; side < 2; side++) label_penetrating(&m, side);
        for (uint32_t k = 0; k < m.patch_count; k++) bk_add_demands(m.d, m.patches + k);
    }
    bk_free(engine->heap, m.patches);
    bk_free(engine->heap, m.contours);
}

void bk_find_patches(bk_denting *d, const bk_tangles *tangles) {
    const size_t rows = bk_tangles_count(tangles, BK_TANGLE_PAIRS);
    const uint32_t *pairs = bk_tangles_pairs(tangles);
    crossing *crossings = bk_new(d->engine, rows, sizeof *crossings);
    if (!crossings) return;
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        const bk_primitive *a = d->triangles + pairs[2 * row],
                           *b = d->triangles + pairs[2 * row + 1];
        if (a->face == BK_NONE || b->face == BK_NONE) continue;
        const uint32_t p = bk_object_of_vertex(d->topology, a->corner[0]),
                       q = bk_object_of_vertex(d->topology, b->corner[0]);
        crossings[count++] = p < q ? (crossing){{p, q}, (uint32_t)row, {a->corner, b->corner}}
                                   : (crossing){{q, p}, (uint32_t)row, {b->corner, a->corner}};
    }
    qsort(crossings, count, sizeof *crossings, compare_crossings);
    d->patch_count = 0;
    for (size_t first = 0, end = 0; first < count && bk_is_ok(d->engine); first = end) {
        while (end < count && memcmp(crossings[end].objects, crossings[first].objects,
                                     sizeof crossings->objects) == 0)
            end++;
        part_objects((object_overlap){.d = d,
                                      .crossings = crossings + first,
                                      .count = end - first,
                                      .segments = bk_tangles_segments(tangles)});
    }
    bk_free(d->engine->heap, crossings);
}
