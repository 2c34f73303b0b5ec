// Which side of a curve of intersection is the wrong one. A curve leaves a trace on each of its two
// surfaces. Floods start from both sides of a trace, and the smaller of the parts that they
// enclose is the one that pokes through, as in Baraff, Witkin and Kass (2003).
#include "untangle.h"

/// A sheet inside a closed body is wrong, unless that part is this many times the rest and the body
/// is not worn: then it is a container.
#define CONTAINED_RATIO 8.0

/// Once the floods have met, they go on to make a guess: for so many vertices a seed, and for all
/// traces together about so many times over the mesh.
enum { GUESS_DEPTH = 8, GUESS_PASSES = 4 };

/// Floods end at a vertex with more edges, or each trace on a fan would flood all of it.
enum { MOST_LINKS = 1024 };

#define BEST_GUESS 0.9

enum { BEHIND, BEFORE, NEITHER };

typedef struct {
    uint32_t flood, side; ///< The last flood that reached the vertex, and from which side.
    double distance;      ///< From the trace, along the way that the flood came.
} flood_mark;

typedef struct {
    bk_untangling *u;
    const bk_vec *normals;    ///< For each half: half 2 r + t is face t of intersecting pair r.
    bk_crossing_side *halves; ///< The result.
    uint32_t *parents;        ///< A union-find of the halves, whose sets are the traces.
    uint32_t *next_in_trace, *next_in_group; ///< Lists of halves; a group has the same two sheets.
    flood_mark *visits;                      ///< For each vertex.
    uint32_t *cuts;                          ///< For each edge, the last flood that it stopped.
    uint32_t *queue, count, flood; ///< The vertices that the present flood reached; its number.
} side_search;

static uint32_t face_of(const side_search *a, uint32_t half) {
    const bk_pair faces = bk_faces_of(&a->u->found, half / 2);
    return half % 2 ? faces.second : faces.first;
}

/// Joins the halves that have the same edge through the same face, or meet at a shared vertex.
static void join_traces(side_search *a) {
    const bk_untangling *u = a->u;
    const uint32_t count = 2 * u->found.count;
    bk_pair *crossings = bk_new(u->engine, count, sizeof *crossings);
    uint32_t *owners = bk_new(u->engine, count, sizeof *owners);
    for (uint32_t h = 0; h < count; h++) a->parents[h] = h;
    for (uint32_t end = 0; crossings && owners && end < count; end++) {
        const bk_meeting *meeting = u->found.meetings + end / 2;
        const uint32_t cause =
            bk_is_transversal(meeting) ? meeting->causes[end % 2] : BK_AT_BORDERS;
        crossings[end] = (bk_pair){BK_NONE, end};
        if (cause == BK_AT_SHARED_VERTEX) bk_unite(a->parents, end, end ^ 1);
        if (cause >= BK_AT_SHARED_VERTEX) continue;
        owners[end] = end / 2 * 2 + cause / 3;
        crossings[end] = (bk_pair){u->sheets.face_edges[3 * face_of(a, owners[end]) + cause % 3],
                                   face_of(a, owners[end] ^ 1)};
    }
    uint32_t *firsts = crossings && owners
                           ? bk_first_equal_records(crossings, sizeof *crossings, count,
                                                    u->engine->heap, &u->engine->error)
                           : NULL;
    for (uint32_t end = 0; firsts && end < count; end++) {
        if (firsts[end] == end) continue;
        bk_unite(a->parents, owners[end], owners[firsts[end]]);
        bk_unite(a->parents, owners[end] ^ 1, owners[firsts[end]] ^ 1);
        crossings[end].first = crossings[firsts[end]].first = BK_NONE;
    }
    for (uint32_t end = 0; firsts && end < count; end++)
        if (crossings[end].first != BK_NONE) a->halves[owners[end]].open_ends |= 1u << end % 2;
    bk_free(u->engine->heap, firsts);
    bk_free(u->engine->heap, owners);
    bk_free(u->engine->heap, crossings);
}

static void seed(side_search *a, uint32_t vertex, uint32_t side, double distance) {
    flood_mark *v = a->visits + vertex;
    if (v->flood != a->flood) a->queue[a->count++] = vertex;
    else if (v->distance <= distance) return;
    *v = (flood_mark){a->flood, side, distance};
}

static void seed_half(side_search *a, uint32_t half) {
    const bk_untangling *u = a->u;
    const bk_meeting *meeting = u->found.meetings + half / 2;
    const uint32_t face = face_of(a, half), *corners = u->sheets.mesh.faces[face].corner;
    for (int end = 0; end < 2 && bk_is_transversal(meeting); end++) {
        const uint32_t cause = meeting->causes[end];
        for (int c = 0; c < 3 && cause == BK_AT_SHARED_VERTEX; c++)
            if (!bk_differ(u->places[corners[c]], meeting->ends[end]))
                seed(a, corners[c], NEITHER, -1);
        if (cause / 3 != half % 2) continue;
        a->cuts[u->sheets.face_edges[3 * face + cause % 3]] = a->flood;
        const uint32_t ends[2] = {corners[cause % 3], corners[bk_after((int)(cause % 3))]};
        const bk_vec along = bk_vec_sub(u->places[ends[0]], u->places[ends[1]]);
        const uint32_t side = bk_vec_dot(along, a->normals[half ^ 1]) > 0;
        for (uint32_t k = 0; k < 2; k++)
            seed(a, ends[k], side ^ k,
                 bk_safe_length(bk_vec_sub(u->places[ends[k]], meeting->ends[end])));
    }
}

typedef struct {
    uint32_t next, waiting[NEITHER + 1]; ///< The queue's head, and each side's vertices after it.
    double
        volumes[NEITHER + 1]; ///< Area times distance: about what it takes to move a side across.
    bool have_met;
} flood_front;

static void advance(side_search *a, flood_front *r) {
    const bk_adjacency *graph = &a->u->sheets.neighbours;
    const uint32_t vertex = a->queue[r->next++], side = a->visits[vertex].side;
    const double size = a->u->sheets.edge_lengths[vertex] * a->u->step->units.scale;
    r->waiting[side]--;
    r->volumes[side] += size * size * (a->visits[vertex].distance * a->u->step->units.scale);
    if (side == NEITHER || graph->starts[vertex + 1] - graph->starts[vertex] > MOST_LINKS) return;
    for (uint32_t k = graph->starts[vertex]; k < graph->starts[vertex + 1]; k++) {
        const bk_link link = graph->items[k];
        if (a->cuts[link.second] == a->flood) continue;
        if (a->visits[link.first].flood == a->flood) {
            r->have_met |= a->visits[link.first].side == (side ^ 1);
            continue;
        }
        seed(a, link.first, side, a->visits[vertex].distance + a->u->sheets.edge_lengths[vertex]);
        r->waiting[side]++;
    }
}

/// Floods from a list of halves until a side runs dry, or for `depth` after the two have met.
static flood_front run_floods(side_search *a, uint32_t first, const uint32_t *next,
                              uint64_t depth) {
    a->flood++;
    a->count = 0;
    for (uint32_t half = first; half != BK_NONE; half = next[half]) seed_half(a, half);
    flood_front r = {0};
    for (uint32_t k = 0; k < a->count; k++) r.waiting[a->visits[a->queue[k]].side]++;
    const uint64_t limit = depth * a->count;
    while (r.waiting[BEHIND] && r.waiting[BEFORE] && !(r.have_met && r.next >= limit))
        advance(a, &r);
    return r;
}

/// After a side has run dry: the one with less volume, where that behind is divided by `ratio`.
static uint32_t smaller_side(side_search *a, flood_front *r, double ratio) {
    for (;;) {
        const uint32_t side = r->volumes[BEFORE] * ratio < r->volumes[BEHIND] ? BEFORE : BEHIND;
        if (!r->waiting[side]) return side;
        advance(a, r);
    }
}

/// Lists the vertices on the wrong side, if the floods have enclosed them, and returns its sign.
static double list_wrong_vertices(side_search *a, const flood_front *r, uint32_t wrong) {
    bk_untangling *u = a->u;
    for (uint32_t k = 0; !r->have_met && !r->waiting[wrong] && k < a->count; k++) {
        const uint32_t v = a->queue[k];
        if (a->visits[v].side != wrong || u->wrong_ranks[v]) continue;
        u->wrong[u->wrong_count++] = v;
        u->wrong_ranks[v] = u->wrong_count;
    }
    return wrong == BEFORE ? 1 : -1;
}

static double side_of(side_search *a, flood_front *r) {
    if (a->count == 0) return 0;
    if (r->waiting[BEHIND] && r->waiting[BEFORE])
        return (r->volumes[BEHIND] - r->volumes[BEFORE]) /
               (r->volumes[BEHIND] + r->volumes[BEFORE] + 0x1p-100) * BEST_GUESS;
    const double sign = list_wrong_vertices(a, r, smaller_side(a, r, 1));
    return sign * (r->have_met ? BEST_GUESS : BK_SIDE_ENCLOSED);
}

/// For all traces that one sheet leaves on another, which can tell what nested curves mean. 0 if
/// they do not divide it.
static double side_of_group(side_search *a, uint32_t first) {
    const bk_sheets *sheets = &a->u->sheets;
    flood_front r = run_floods(a, first, a->next_in_group, 0);
    const uint32_t other = sheets->sheet_of[face_of(a, first ^ 1)];
    if (sheets->is_sided[other]) {
        // What lies behind an open obstacle may go on far beyond its border, so it is not listed.
        if (!sheets->is_closed[other]) return -BK_SIDE_BY_BODY;
        while (r.waiting[BEHIND] && !r.have_met) advance(a, &r);
        return BK_SIDE_BY_BODY * list_wrong_vertices(a, &r, BEHIND);
    }
    if (!sheets->is_closed[other]) return r.have_met ? 0 : side_of(a, &r);
    // Where no vertex is outside, the body only pokes through a face or an edge.
    const bool has_outside = r.waiting[BEFORE] || r.volumes[BEFORE] > 0;
    return BK_SIDE_BY_BODY *
           list_wrong_vertices(
               a, &r, r.have_met || !has_outside ? BEHIND : smaller_side(a, &r, CONTAINED_RATIO));
}

static void link_lists(const uint32_t *firsts, uint32_t *next, uint32_t count) {
    memset(next, 0xff, count * sizeof *next);
    for (uint32_t h = 0; h < count; h++) {
        if (firsts[h] == h) continue;
        next[h] = next[firsts[h]];
        next[firsts[h]] = h;
    }
}

static void judge_groups(side_search *a, uint32_t count) {
    bk_engine *engine = a->u->engine;
    const uint32_t *sheet_of = a->u->sheets.sheet_of;
    bk_pair *keys = bk_new(engine, count, sizeof *keys);
    for (uint32_t h = 0; keys && h < count; h++)
        keys[h] = (bk_pair){sheet_of[face_of(a, h)], sheet_of[face_of(a, h ^ 1)]};
    uint32_t *firsts =
        keys ? bk_first_equal_records(keys, sizeof *keys, count, engine->heap, &engine->error)
             : NULL;
    if (firsts) link_lists(firsts, a->next_in_group, count);
    for (uint32_t h = 0; firsts && h < count; h++)
        if (keys[h].first != keys[h].second)
            a->halves[h].side = firsts[h] == h ? side_of_group(a, h) : a->halves[firsts[h]].side;
    bk_free(engine->heap, firsts);
    bk_free(engine->heap, keys);
}

static void judge_traces(side_search *a, uint32_t count) {
    const uint64_t depth =
        GUESS_DEPTH + (uint64_t)GUESS_PASSES * a->u->topology->vertex_count / count;
    for (uint32_t h = 0; h < count; h++)
        a->halves[h].trace = a->parents[h] = bk_find_root(a->parents, h);
    link_lists(a->parents, a->next_in_trace, count);
    for (uint32_t h = 0; h < count; h++) {
        bk_crossing_side *half = a->halves + h;
        if (half->trace != h) half->side = a->halves[half->trace].side;
        else if (half->side == 0) {
            flood_front r = run_floods(a, h, a->next_in_trace, depth);
            half->side = side_of(a, &r);
        }
    }
}

bk_crossing_side *bk_find_sides(bk_untangling *u, bk_arena *memory, const bk_vec *normals) {
    bk_engine *engine = u->engine;
    const uint32_t count = 2 * u->found.count;
    side_search a = {.u = u, .normals = normals};
    BK_TAKE(memory, a.halves, count);
    BK_TAKE(memory, a.parents, count);
    BK_TAKE(memory, a.next_in_trace, count);
    BK_TAKE(memory, a.next_in_group, count);
    BK_TAKE(memory, a.visits, u->topology->vertex_count);
    BK_TAKE(memory, a.cuts, u->sheets.mesh.edge_count);
    BK_TAKE(memory, a.queue, u->topology->vertex_count);
    if (bk_is_ok(engine)) join_traces(&a);
    if (bk_is_ok(engine)) judge_groups(&a, count);
    if (bk_is_ok(engine)) judge_traces(&a, count);
    return a.halves;
}
