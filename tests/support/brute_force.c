#include "brute_force.h"

#include <string.h>

static bool is_subset(const uint32_t *some, const uint32_t *all) {
    return is_listed(all, 3, some[0]) && is_listed(all, 3, some[1]) && is_listed(all, 3, some[2]);
}

/// Equal sets with equal sums also repeat the same corner, if any.
static bool repeats_a_face(const test_mesh *mesh, uint32_t face) {
    const uint32_t *own = mesh->triangles + 3 * face;
    for (const uint32_t *other = mesh->triangles; other < own; other += 3)
        if (is_subset(own, other) && is_subset(other, own) &&
            own[0] + own[1] + own[2] == other[0] + other[1] + other[2])
            return true;
    return false;
}

static bool are_joined(const test_mesh *mesh, uint32_t a, uint32_t b) {
    for (size_t f = 0; f < mesh->triangle_count; f++)
        if (is_listed(mesh->triangles + 3 * f, 3, a) && is_listed(mesh->triangles + 3 * f, 3, b))
            return true;
    for (size_t e = 0; e < mesh->edge_count; e++)
        if (is_listed(mesh->edges + 2 * e, 2, a) && is_listed(mesh->edges + 2 * e, 2, b))
            return true;
    return false;
}

/// Writes two ends for each edge, in ascending order, and returns the number of edges.
static size_t list_edges(const test_mesh *mesh, uint32_t *ends) {
    size_t count = 0;
    for (uint32_t a = 0; a < mesh->vertex_count; a++) {
        bool is_loose = true;
        for (uint32_t b = 0; b < mesh->vertex_count; b++)
            is_loose &= a == b || !are_joined(mesh, a, b);
        for (uint32_t b = a; b < mesh->vertex_count; b++) {
            if (a == b ? !is_loose : !are_joined(mesh, a, b)) continue;
            ends[2 * count] = a;
            ends[2 * count++ + 1] = b;
        }
    }
    return count;
}

static bool objects_collide(const bk_scene_options *options, uint32_t first, uint32_t second) {
    if (!options->objects) return true;
    const uint32_t a = options->objects[first], b = options->objects[second];
    if (a == b) return options->self_collision[a];
    return (options->groups[a] & options->masks[b]) && (options->groups[b] & options->masks[a]);
}

bool are_excluded(const bk_scene_options *options, const uint32_t *first, size_t first_count,
                  const uint32_t *second, size_t second_count) {
    const uint32_t *groups = options->vertex_groups;
    for (size_t c = 0; c < first_count * second_count; c++) {
        const uint32_t v = first[c / second_count], w = second[c % second_count];
        for (size_t k = 0; k < 2 * options->excluded_count; k++)
            if (options->excluded[k] == (groups ? groups[v] : v) &&
                options->excluded[k ^ 1] == (groups ? groups[w] : w))
                return true;
    }
    return false;
}

static void consider(const test_mesh *mesh, candidate pair, candidate_list *list) {
    const uint32_t *v = pair.vertices;
    const size_t first_side = pair.face == UINT32_MAX ? 2 : 1;
    bool has_free_vertex = false;
    double sides[2] = {mesh->thickness, mesh->thickness};
    for (size_t c = 0; c < 4; c++) {
        if (c >= first_side && is_listed(v, first_side, v[c])) return;
        has_free_vertex |= !mesh->is_prescribed[v[c]];
        if (mesh->options.thickness)
            sides[c >= first_side] = fmax(sides[c >= first_side], mesh->options.thickness[v[c]]);
    }
    pair.thickness = (sides[0] + sides[1]) / 2;
    pair.time = NAN;
    if (has_free_vertex && objects_collide(&mesh->options, v[0], v[3]) &&
        !are_excluded(&mesh->options, v, first_side, v + first_side, 4 - first_side))
        list->items[list->count++] = pair;
}

/// Solves, in one call, the pairs from `first` on that have its kind and its thickness.
static void solve_alike(bk_context *context, const test_mesh *mesh, candidate *first,
                        size_t remaining) {
    const bool is_edges = first->face == UINT32_MAX;
    size_t *chosen = test_allocate(remaining, sizeof *chosen), count = 0;
    for (size_t k = 0; k < remaining; k++)
        if ((first[k].face == UINT32_MAX) == is_edges && first[k].thickness == first->thickness)
            chosen[count++] = k;
    vector *start = test_allocate(4 * count, sizeof *start);
    vector *end = test_allocate(4 * count, sizeof *end);
    for (size_t k = 0; k < 4 * count; k++) {
        start[k] = mesh->start[first[chosen[k / 4]].vertices[k % 4]];
        end[k] = mesh->end[first[chosen[k / 4]].vertices[k % 4]];
    }
    double *times = test_allocate(count, sizeof *times);
    const bk_ccd_options options = {.size = sizeof options,
                                    .thickness = first->thickness,
                                    .normals = test_allocate(count, sizeof(double[3])),
                                    .weights = test_allocate(count, sizeof(double[4])),
                                    .capped = test_allocate(count, 1)};
    const bk_status status =
        bk_ccd(context, is_edges ? BK_EDGE_EDGE : BK_VERTEX_FACE, bk_doubles(start, 4 * count, 0),
               bk_doubles(end, 4 * count, 0), &options, times, NULL);
    cr_assert_eq(status, BK_OK);
    for (size_t k = 0; k < count; k++) {
        candidate *pair = first + chosen[k];
        pair->time = times[k];
        pair->is_capped = options.capped[k];
        memcpy(pair->normal, options.normals + 3 * k, sizeof pair->normal);
        memcpy(pair->weights, options.weights + 4 * k, sizeof pair->weights);
    }
}

candidate_list all_candidates(const test_mesh *mesh) {
    uint32_t *ends = test_allocate(3 * mesh->triangle_count + mesh->edge_count + mesh->vertex_count,
                                   sizeof(uint32_t[2]));
    const size_t edges = list_edges(mesh, ends);
    const size_t most = mesh->vertex_count * mesh->triangle_count + edges * edges / 2;
    candidate_list list = {test_allocate(most, sizeof(candidate)), 0};
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        for (uint32_t f = 0; f < mesh->triangle_count; f++) {
            const uint32_t *c = mesh->triangles + 3 * f;
            if (!repeats_a_face(mesh, f))
                consider(mesh, (candidate){.vertices = {v, c[0], c[1], c[2]}, .face = f}, &list);
        }
    for (const uint32_t *a = ends; a < ends + 2 * edges; a += 2)
        for (const uint32_t *b = a + 2; b < ends + 2 * edges; b += 2)
            consider(mesh, (candidate){.vertices = {a[0], a[1], b[0], b[1]}, .face = UINT32_MAX},
                     &list);
    return list;
}

candidate_list brute_force(bk_context *context, const test_mesh *mesh) {
    const candidate_list list = all_candidates(mesh);
    for (size_t k = 0; k < list.count; k++)
        if (isnan(list.items[k].time)) solve_alike(context, mesh, list.items + k, list.count - k);
    return list;
}

ccd_query candidate_query(const test_mesh *mesh, const candidate *pair) {
    ccd_query query = {.kind = pair->face == UINT32_MAX ? QUERY_EDGE_EDGE : QUERY_VERTEX_FACE};
    for (int c = 0; c < 4; c++) {
        vector_store(query.points[0][c], mesh->start[pair->vertices[c]]);
        vector_store(query.points[1][c], mesh->end[pair->vertices[c]]);
    }
    return query;
}

static const char *difference(const candidate *pair, const outcome *found, size_t row) {
    if (row == found->pair_count || found->faces[row] != pair->face ||
        memcmp(found->vertices + 4 * row, pair->vertices, sizeof pair->vertices) != 0)
        return "is missing, or comes after a pair that it should not";
    if (memcmp(found->times + row, &pair->time, sizeof pair->time) != 0) return "has another time";
    if (memcmp(found->normals + 3 * row, pair->normal, sizeof pair->normal) != 0 ||
        memcmp(found->weights + 4 * row, pair->weights, sizeof pair->weights) != 0)
        return "has another normal or other weights";
    return NULL;
}

void expect_hits_of(candidate_list list, const outcome *found, unsigned seed) {
    size_t rows = 0, edge_edge = 0, capped = 0;
    for (const candidate *pair = list.items; pair < list.items + list.count; pair++) {
        if (pair->time == INFINITY) continue;
        const char *fault = difference(pair, found, rows++);
        if (fault)
            cr_assert_fail("seed %u: pair %u %u %u %u (face %d) at %a %s", seed, pair->vertices[0],
                           pair->vertices[1], pair->vertices[2], pair->vertices[3], (int)pair->face,
                           pair->time, fault);
        edge_edge += pair->face == UINT32_MAX;
        capped += pair->is_capped;
    }
    cr_expect_eq(found->pair_count, rows, "seed %u has pairs too many", seed);
    cr_expect_eq(found->counts[BK_COUNT_VERTEX_FACE], rows - edge_edge, "seed %u", seed);
    cr_expect_eq(found->counts[BK_COUNT_EDGE_EDGE], edge_edge, "seed %u", seed);
    cr_expect_eq(found->counts[BK_COUNT_CAPPED], capped, "seed %u", seed);
}
