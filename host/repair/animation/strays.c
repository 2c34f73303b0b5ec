// Cloth that has been dragged from the frame. A layer that is held on its side of another lies far
// from the frame too, but broadly, so distance alone does not tell a snag.
#include "animation.h"

/// At a snag, the offsets of some edge's ends differ by this share of its length,
#define SNAG_STRAIN 0.5
/// and the stray is at most this many times as wide as it is far.
#define SNAG_WIDTH 6.0

/// What holds a snag lies around it. So many rings are let go too, as far as they have moved.
enum { SNAG_RINGS = 6 };

/// A snag was needless if letting go leaves at most this share of its distance.
#define SNAG_GAIN 0.75

/// Where there is room, untangling ends within so many rounds.
enum { ROUNDS_WITH_ROOM = 16 };

/// In reaches.
#define NOTABLE_PUSH 0.02

static bk_vec offset_of(const bk_frame_repair *r, const bk_vec *pose, uint32_t v) {
    return bk_vec_sub(pose[v], r->given[v]);
}

static double distance_of(const bk_frame_repair *r, const bk_vec *pose, uint32_t v) {
    return bk_is_cloth(r, v) ? bk_safe_length(offset_of(r, pose, v)) : 0;
}

static bk_stray *stray_of(const bk_frame_repair *r, uint32_t v) {
    return r->labels[v] == BK_NONE ? NULL : r->strays + r->labels[v];
}

static bool is_chosen(const bk_frame_repair *r, uint32_t v) {
    return r->labels[v] != BK_NONE && r->strays[r->labels[v]].is_chosen;
}

static void find_strays(bk_frame_repair *r, const bk_vec *pose, const bk_vec *from,
                        double distance) {
    const uint32_t count = r->topology->vertex_count;
    uint32_t *labels = r->labels;
    for (uint32_t v = 0; v < count; v++) {
        labels[v] = bk_safe_length(bk_vec_sub(pose[v], from[v])) > distance ? v : BK_NONE;
        r->strays[v] = (bk_stray){0};
    }
    for (uint32_t e = 0; e < r->mesh.edge_count; e++) {
        const uint32_t *ends = r->mesh.edges[e].corner;
        if (labels[ends[0]] != BK_NONE && labels[ends[1]] != BK_NONE)
            bk_unite(labels, ends[0], ends[1]);
    }
    for (uint32_t v = 0; v < count; v++)
        if (labels[v] != BK_NONE) labels[v] = bk_find_root(labels, v);
}

void bk_drop_needless_corrections(bk_frame_repair *r, const bk_vec *pose) {
    const uint32_t count = r->topology->vertex_count;
    if (!bk_is_ok(r->engine) || memcmp(r->aim, r->given, count * sizeof *r->aim) == 0) return;
    find_strays(r, r->aim, r->given, 0);
    bk_mark_colliding(r, pose, r->given);
    for (uint32_t v = 0; v < count; v++)
        if (r->marks[v] && r->labels[v] != BK_NONE) r->strays[r->labels[v]].is_chosen = true;
    for (uint32_t v = 0; v < count; v++)
        if (!is_chosen(r, v)) r->aim[v] = r->given[v];
}

static void widen_chosen(bk_frame_repair *r, const bk_vec *pose) {
    const uint32_t count = r->topology->vertex_count;
    for (uint32_t v = 0; v < count; v++)
        if (!is_chosen(r, v)) r->labels[v] = BK_NONE;
    for (int ring = 0; ring < SNAG_RINGS; ring++) {
        for (uint32_t v = 0; v < count; v++) r->marks[v] = r->labels[v] != BK_NONE;
        for (uint32_t k = 0; k < 2 * r->mesh.edge_count; k++) {
            const uint32_t *ends = r->mesh.edges[k / 2].corner, from = ends[k % 2],
                           to = ends[1 - k % 2];
            if (r->marks[from] && r->labels[to] == BK_NONE && distance_of(r, pose, to) > 0)
                r->labels[to] = r->labels[from];
        }
    }
}

uint32_t bk_choose_snags(bk_frame_repair *r, const bk_vec *pose) {
    const uint32_t count = r->topology->vertex_count;
    const double step = r->options.reach / 2;
    find_strays(r, pose, r->given, step);
    for (uint32_t k = 0; k < 2 * r->mesh.edge_count; k++) {
        const uint32_t *ends = r->mesh.edges[k / 2].corner, v = ends[k % 2],
                       other = ends[1 - k % 2];
        bk_stray *stray = stray_of(r, v);
        if (!stray) continue;
        const double length = bk_safe_length(bk_vec_sub(r->given[v], r->given[other]));
        const bk_vec change = bk_vec_sub(offset_of(r, pose, v), offset_of(r, pose, other));
        stray->is_chosen |= bk_safe_length(change) > SNAG_STRAIN * length;
        stray->distance = bk_max(stray->distance, distance_of(r, pose, v));
        stray->last_distance =
            bk_max(stray->last_distance, bk_safe_length(bk_last_correction(r, v)));
        stray->fading = bk_max(stray->fading, r->fadings[v]);
        stray->area += length * length / 8; // About a vertex's share, over its six edges.
    }
    uint32_t chosen = 0;
    for (bk_stray *stray = r->strays; stray < r->strays + count; stray++) {
        // Freeing may succeed in one frame and fail in the next. Where little moves, that would
        // flicker, so there it is tried only when the stray has grown by another half reach.
        const bool is_due = stray->fading > step ||
                            floor(stray->distance / step) > floor(stray->last_distance / step);
        stray->is_chosen &= is_due && sqrt(stray->area) <= SNAG_WIDTH * stray->distance;
        chosen += stray->is_chosen;
    }
    if (chosen) widen_chosen(r, pose);
    return chosen;
}

uint32_t bk_keep_needless_snags(bk_frame_repair *r, const bk_vec *freed, double distance) {
    const uint32_t count = r->topology->vertex_count;
    for (uint32_t v = 0; v < count; v++) {
        if (!is_chosen(r, v)) continue;
        bk_stray *stray = r->strays + r->labels[v];
        stray->is_chosen =
            stray->distance > distance && distance_of(r, freed, v) <= SNAG_GAIN * stray->distance;
    }
    uint32_t chosen = 0;
    for (uint32_t v = 0; v < count; v++) chosen += r->strays[v].is_chosen;
    return chosen;
}

static void follow_leaders(const bk_frame_repair *r, bk_vec *pose) {
    for (uint32_t v = 0; v < r->topology->vertex_count; v++)
        if (bk_is_cloth(r, v)) pose[v] = pose[bk_leader_of(r->topology->leaders, v)];
}

void bk_recall_snags(const bk_frame_repair *r, bk_vec *pose) {
    for (uint32_t v = 0; v < r->topology->vertex_count; v++)
        if (is_chosen(r, v)) pose[v] = r->aim[v] = r->given[v], r->fadings[v] = INFINITY;
    follow_leaders(r, pose);
}

bool bk_recall_pinched(bk_frame_repair *r, const bk_vec *pose, bk_vec *pushed,
                       const bk_tangles *left) {
    const uint32_t count = r->topology->vertex_count;
    const double reach = r->options.reach;
    // Pushes that fail differ from frame to frame, and would flicker. So they are undone, but for
    // the first frame's, which may be all that has brought a garment out of its body.
    const bool is_first = !r->options.previous.data;
    find_strays(r, pushed, pose, is_first ? reach : NOTABLE_PUSH * reach);
    memset(r->marks, 0, r->topology->triangle_count * sizeof *r->marks);
    for (size_t k = 0; k < 2 * left->counts[BK_TANGLE_PAIRS]; k++) r->marks[left->pairs[k]] = true;
    for (const bk_primitive *face = r->mesh.faces; face < r->mesh.faces + r->mesh.face_count;
         face++)
        for (int c = 0; c < 3 && r->marks[face->face]; c++)
            if (stray_of(r, face->corner[c])) stray_of(r, face->corner[c])->is_chosen = true;
    // Untangling that takes many rounds drags cloth round a pinch. Where little moves, a long push
    // of that kind would show as a jerk.
    const bool has_room = left->counts[BK_TANGLE_ROUNDS] <= ROUNDS_WITH_ROOM;
    for (uint32_t v = 0; v < count; v++) {
        if (!stray_of(r, v)) continue;
        const double push = bk_safe_length(bk_vec_sub(pushed[v], pose[v]));
        const bool is_jerk = !has_room && push > bk_max(r->fadings[v], reach / 2);
        stray_of(r, v)->is_chosen |= is_jerk || (r->is_pinched && push > reach);
    }
    bool has_any = false;
    for (uint32_t v = 0; v < count; v++) {
        if (!is_chosen(r, v)) continue;
        pushed[v] = is_first
                        ? bk_storable(r, bk_vec_add(r->given[v],
                                                    bk_vec_capped(offset_of(r, pushed, v), reach)))
                        : pose[v];
        has_any = true;
    }
    if (has_any) follow_leaders(r, pushed);
    return has_any;
}
