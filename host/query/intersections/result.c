// The caller's list of intersections: making it, and its accessors.
#include "tangles.h"

/// For each triangle the next with the same corners, or BK_NONE.
static uint32_t *link_repeats(const bk_detector *d) {
    uint32_t *next = bk_new(d->engine, d->topology->triangle_count, sizeof *next);
    if (next) memset(next, 0xff, d->topology->triangle_count * sizeof *next);
    for (uint32_t t = d->topology->triangle_count; next && t-- > 0;) {
        const uint32_t original = d->topology->originals[t];
        if (original == t) continue;
        next[t] = next[original];
        next[original] = t;
    }
    return next;
}

static bk_pair triangles_of(const bk_face_pairs *found, const bk_elements *mesh, uint32_t row) {
    const bk_pair faces = bk_faces_of(found, row);
    return (bk_pair){mesh->faces[faces.first].face, mesh->faces[faces.second].face};
}

/// Counts the pairs with those of repeated triangles, up to just past their limit, and stores each
/// with its row if `keys` is given.
static size_t list_repeats(const bk_face_pairs *found, const bk_elements *mesh,
                           const uint32_t *next, uint64_t *keys, uint32_t *rows) {
    const uint64_t limit = bk_limit_on(found->detector->topology, BK_INTERSECTIONS);
    size_t count = 0;
    for (uint32_t row = 0; row < found->count; row++) {
        const bk_pair first = triangles_of(found, mesh, row);
        for (uint32_t p = first.first; p != BK_NONE && count <= limit; p = next[p])
            for (uint32_t q = first.second; q != BK_NONE; q = next[q], count++) {
                if (!keys) continue;
                keys[count] = bk_edge_key(p, q);
                rows[count] = row;
            }
    }
    return count;
}

/// Leaves the sorted pairs and their rows in the sorter, and returns their count.
static uint32_t sort_repeats(const bk_face_pairs *found, const bk_elements *mesh,
                             bk_workspace *workspace, bk_sorter *sorter) {
    bk_engine *engine = workspace->engine;
    uint32_t *next = link_repeats(found->detector);
    const size_t count = next ? list_repeats(found, mesh, next, NULL, NULL) : 0;
    if (!bk_check_crowd(found->detector, BK_INTERSECTIONS, count))
        bk_report(&found->detector->engine->error, &engine->error);
    bk_sorter_grow(workspace, sorter, count);
    if (next && bk_is_ok(engine)) {
        list_repeats(found, mesh, next, sorter->keys.storage.host, sorter->values.storage.host);
        bk_sort(engine, sorter, (uint32_t)count, 64);
    }
    bk_free(found->detector->engine->heap, next);
    return next && bk_is_ok(engine) ? (uint32_t)count : 0;
}

static void fill_rows(bk_tangles *made, const bk_face_pairs *found, bool has_curves) {
    bk_detector *d = found->detector;
    const bk_elements mesh = bk_elements_of(d->topology);
    if (!bk_is_ok(d->engine)) return;
    bk_engine host = bk_cpu_engine(&d->context->cpu);
    bk_workspace workspace = {.engine = &host};
    bk_sorter sorter = {0};
    const size_t count =
        d->topology->originals ? sort_repeats(found, &mesh, &workspace, &sorter) : found->count;
    if (!bk_is_ok(&host)) bk_fail(&d->engine->error, host.error.status, "%s", host.error.message);
    const uint64_t *keys = sorter.keys.storage.host;
    const uint32_t *rows = sorter.values.storage.host;

    made->counts[BK_TANGLE_PAIRS] = made->counts[BK_TANGLE_FOUND] = count;
    made->pairs = bk_new(d->engine, 2 * count, sizeof *made->pairs);
    if (has_curves) {
        made->kinds = bk_new(d->engine, count, sizeof *made->kinds);
        made->segments = bk_new(d->engine, 2 * count, sizeof *made->segments);
    }
    for (size_t k = 0; k < count && bk_is_ok(d->engine); k++) {
        const bk_pair pair =
            keys ? bk_pair_of_key(keys[k], 32) : triangles_of(found, &mesh, (uint32_t)k);
        memcpy(made->pairs + 2 * k, &pair, sizeof pair);
        if (!has_curves) continue;
        const bk_meeting *meeting = found->meetings + (rows ? rows[k] : k);
        made->kinds[k] = meeting->kind;
        memcpy(made->segments + 2 * k, meeting->ends, sizeof meeting->ends);
    }
    bk_workspace_release(&workspace);
}

bk_tangles *bk_tangles_of(bk_face_pairs *found, bool has_curves) {
    bk_engine *engine = found->detector->engine;
    bk_tangles *made = bk_new(engine, 1, sizeof *made);
    if (!made) return NULL;
    made->heap = *engine->heap;
    fill_rows(made, found, has_curves);
    if (has_curves && bk_is_ok(engine)) bk_chain_segments(made, engine);
    if (bk_is_ok(engine)) return made;
    bk_tangles_destroy(made);
    return NULL;
}

void bk_tangles_destroy(bk_tangles *tangles) {
    if (!tangles) return;
    const bk_heap heap = tangles->heap;
    void *const parts[] = {
        tangles->pairs,    tangles->kinds,    tangles->curves,       tangles->curve_starts,
        tangles->touching, tangles->segments, tangles->curve_points, tangles};
    for (size_t k = 0; k < sizeof parts / sizeof *parts; k++) bk_free(&heap, parts[k]);
}

size_t bk_tangles_count(const bk_tangles *tangles, bk_tangle_count what) {
    return tangles && (unsigned)what <= BK_TANGLE_TOUCHING ? tangles->counts[what] : 0;
}

const uint32_t *bk_tangles_pairs(const bk_tangles *tangles) {
    return tangles ? tangles->pairs : NULL;
}

const uint32_t *bk_tangles_touching(const bk_tangles *tangles) {
    return tangles ? tangles->touching : NULL;
}

const uint32_t *bk_tangles_kinds(const bk_tangles *tangles) {
    return tangles ? tangles->kinds : NULL;
}

const double *bk_tangles_segments(const bk_tangles *tangles) {
    return tangles ? (const double *)tangles->segments : NULL;
}

const uint32_t *bk_tangles_curves(const bk_tangles *tangles) {
    return tangles ? tangles->curves : NULL;
}

const uint32_t *bk_tangles_curve_starts(const bk_tangles *tangles) {
    return tangles ? tangles->curve_starts : NULL;
}

const double *bk_tangles_curve_points(const bk_tangles *tangles) {
    return tangles ? (const double *)tangles->curve_points : NULL;
}
