// Trees for a changed topology, from those of the scene before. A primitive that remains keeps its
// slot, one that has gone leaves a hole, and new ones go into leaves at the end.
#include "detector.h"

/// Beyond this share of holes and appended primitives, building anew pays.
enum { PATCHED_SHARE = 8 };

typedef struct {
    bk_detector *detector;
    const bk_detector *old;
    const bk_primitive *primitives, *old_primitives;
    const bk_leaf *old_leaves;
    uint32_t *heirs; ///< For each old primitive, the new one with its corners, or BK_NONE.
    bool *is_heir;
} succession;

static void note_heir(const succession *s, uint32_t old, uint32_t heir) {
    s->heirs[old] = heir;
    s->is_heir[heir] = true;
}

/// Vertices and edges are in the order of their corners.
static void match_in_order(const succession *s, int kind) {
    uint32_t old = s->old->topology->starts[kind], next = s->detector->topology->starts[kind];
    while (old < s->old->topology->starts[kind + 1] &&
           next < s->detector->topology->starts[kind + 1]) {
        const uint32_t *p = s->old_primitives[old].corner, *q = s->primitives[next].corner;
        const uint64_t old_key = bk_edge_key(p[0], p[1]), key = bk_edge_key(q[0], q[1]);
        if (old_key == key) note_heir(s, old, next);
        old += old_key <= key;
        next += key <= old_key;
    }
}

static void match_faces(const succession *s) {
    bk_engine *engine = s->detector->engine;
    const uint32_t old_first = s->old->topology->starts[BK_FACES],
                   first = s->detector->topology->starts[BK_FACES];
    const uint32_t old_count = s->old->topology->starts[BK_EDGES] - old_first;
    const uint32_t count = old_count + s->detector->topology->starts[BK_EDGES] - first;
    uint32_t(*corners)[3] = bk_new(engine, count, sizeof *corners);
    for (uint32_t k = 0; corners && k < count; k++) {
        const bk_primitive *face = k < old_count ? s->old_primitives + old_first + k
                                                 : s->primitives + first + (k - old_count);
        memcpy(corners[k], face->corner, sizeof *corners);
    }
    uint32_t *firsts = corners ? bk_first_equal_records(corners, sizeof *corners, count,
                                                        engine->heap, &engine->error)
                               : NULL;
    for (uint32_t k = old_count; firsts && k < count; k++)
        if (firsts[k] < old_count) note_heir(s, old_first + firsts[k], first + (k - old_count));
    bk_free(engine->heap, firsts);
    bk_free(engine->heap, corners);
}

static void fill_slot(const succession *s, bk_leaf *leaves, uint32_t slot, uint32_t primitive) {
    leaves[slot / 8].primitive[slot % 8] = primitive;
    for (int c = 0; c < 3; c++)
        leaves[slot / 8].corner[c][slot % 8] =
            primitive == BK_NONE ? BK_NONE : s->primitives[primitive].corner[c];
}

static void fill_leaves(const succession *s, int kind, bk_leaf *leaves) {
    const bk_leaf *old_leaves = s->old_leaves + s->old->trees.of[kind].starts[0];
    uint32_t slot = 0;
    for (; slot < s->old->trees.slots[kind]; slot++) {
        const uint32_t old = old_leaves[slot / 8].primitive[slot % 8];
        fill_slot(s, leaves, slot, old == BK_NONE ? BK_NONE : s->heirs[old]);
    }
    for (uint32_t p = s->detector->topology->starts[kind];
         p < s->detector->topology->starts[kind + 1]; p++)
        if (!s->is_heir[p]) fill_slot(s, leaves, slot++, p);
    for (; slot % 8; slot++) fill_slot(s, leaves, slot, BK_NONE);
}

static void patch_trees(const succession *s) {
    bk_detector *d = s->detector;
    bk_trees *trees = &d->trees;
    memset(s->heirs, 0xff, s->old->topology->starts[BK_KINDS] * sizeof *s->heirs);
    match_in_order(s, BK_VERTICES);
    match_in_order(s, BK_EDGES);
    match_faces(s);
    uint32_t slots[BK_KINDS], appended = s->old->trees.appended, holes = 0;
    for (int kind = 0; kind < BK_KINDS; kind++) {
        uint32_t added = 0;
        for (uint32_t p = d->topology->starts[kind]; p < d->topology->starts[kind + 1]; p++)
            added += !s->is_heir[p];
        slots[kind] = s->old->trees.slots[kind] + added;
        appended += added;
        holes += slots[kind] - (d->topology->starts[kind + 1] - d->topology->starts[kind]);
    }
    if (appended + holes > d->topology->starts[BK_KINDS] / PATCHED_SHARE) return;
    bk_reserve_trees(d, slots);
    bk_leaf *leaves = bk_host_memory(d->engine, &trees->leaves);
    for (int kind = 0; leaves && kind < BK_KINDS; kind++)
        fill_leaves(s, kind, leaves + trees->of[kind].starts[0]);
    bk_upload(d->engine, &trees->leaves, trees->leaf_count * sizeof *leaves);
    trees->is_built = true;
    trees->appended = appended;
    trees->best_measure = s->old->trees.best_measure;
}

void bk_inherit_trees(bk_detector *d, bk_detector *old) {
    if (!old->trees.is_built || old->trees.has_only_faces) return;
    bk_engine *engine = d->engine;
    succession s = {.detector = d, .old = old, .primitives = bk_stored(&d->topology->primitives)};
    s.old_primitives = bk_stored(&old->topology->primitives);
    s.old_leaves = bk_download(engine, &old->trees.leaves, old->trees.leaf_count * sizeof(bk_leaf));
    s.heirs = bk_new(engine, old->topology->starts[BK_KINDS], sizeof *s.heirs);
    s.is_heir = bk_new(engine, d->topology->starts[BK_KINDS], sizeof *s.is_heir);
    if (s.primitives && s.old_primitives && s.old_leaves && s.heirs && s.is_heir) patch_trees(&s);
    bk_free(engine->heap, s.heirs);
    bk_free(engine->heap, s.is_heir);
}
