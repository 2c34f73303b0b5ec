// The parts of a mesh that have sunk into a body or behind an obstacle. Their shape tells a body
// from a container: a garment follows the surface and wraps it. Such a part also has a shortest way
// out, which is for each vertex to go straight to the surface.
#include "untangle.h"

/// A part follows a surface if the mean cosine between their normals is at least this in size.
#define FOLLOWING_COSINE 0.5

/// The length of a part's mean normal, over that cosine, is 1 where it lies along a plane, 0.64 on
/// half a cylinder and 0 on a whole one. Parts below the first count as curved, and they wrap a
/// body if together they are below the second.
#define CURVED 0.999
#define WRAPPING 0.8

/// Where the ways out of two neighbours differ by so many edges, they lead to opposite sides.
#define TEARING_EDGES 2.0

/// How far a lifted vertex ends before the surface, in edges.
#define CLEARANCE 0.01

/// If the lift makes the cloth cross itself once for so many vertices, it is done again, with this
/// share of the depth as room in which the layers keep their order.
enum { LIFTS_PER_CROSSING = 4 };
#define ROOM_FOR_LAYERS 0.25

/// Something that lies behind an open or hollow obstacle, and does not cross it, has sunk only if
/// its depth is below this share of its width. Otherwise it is just elsewhere.
#define SHALLOW 0.1

/// Bounds the pairs of a sheet and an obstacle that are tried although they do not cross.
enum { MOST_UNCROSSED_PAIRS = 4096 };

typedef struct {
    bk_vec normal;       ///< Summed by area,
    double area, cosine; ///< as is the cosine to the surface's normal.
    double depth;        ///< The greatest.
    bool is_stuck;       ///< It has a pin, or its ways out would tear it.
} sunk_part;

typedef struct {
    bk_untangling *u;
    bk_adjacency vertex_faces;
    bk_adjacency crossings; ///< For each sheet: the other face and its own, of each pair.
    bk_adjacency members;   ///< For each sheet: its faces.
    bk_vec *lifted;
    uint32_t solid;  ///< The sheet that is being searched behind.
    uint32_t *marks; ///< For each vertex: 1 + the last solid that it has a foot on.
    bk_sheet_foot *feet;
    uint32_t *queue, count; ///< The vertices of this solid's parts that can be lifted.
    uint32_t *free_sheets, free_count, tries;
    uint64_t lifted_count;
    double depth; ///< The greatest of all that can be lifted.
    double room;  ///< What is lower than this before the surface counts as sunk too.
} sunk_search;

static bool is_solid_sheet(const bk_sheets *sheets, uint32_t sheet) {
    return sheets->is_closed[sheet] || sheets->is_sided[sheet];
}

static void link_crossings(const void *untangling, bk_adjacency *graph) {
    const bk_untangling *u = untangling;
    for (uint32_t half = 0; half < 2 * u->found.count; half++) {
        const bk_pair pair = bk_faces_of(&u->found, half / 2);
        const uint32_t own = half % 2 ? pair.second : pair.first,
                       other = half % 2 ? pair.first : pair.second;
        const uint32_t solid = u->sheets.sheet_of[own], sheet = u->sheets.sheet_of[other];
        if (solid != sheet && is_solid_sheet(&u->sheets, solid) && !u->sheets.is_obstacle[sheet])
            bk_add_link(graph, solid, other, own);
    }
}

static void link_members(const void *all, bk_adjacency *graph) {
    const bk_sheets *sheets = all;
    for (uint32_t f = 0; f < sheets->mesh.face_count; f++)
        bk_add_link(graph, sheets->sheet_of[f], f, 0);
}

static bool is_sunk(const sunk_search *s, const bk_sheet_foot *foot) {
    return foot->depth > -s->room && !foot->is_on_border;
}

/// Gives a vertex its foot, unless it has one, and queues it if it has sunk.
static void visit(sunk_search *s, uint32_t v, uint32_t face) {
    if (s->marks[v] == s->solid + 1) return;
    s->marks[v] = s->solid + 1;
    s->feet[v] = bk_walk_to_foot(s->u, &s->vertex_faces, face, s->u->given[v]);
    // For a vertex that ignores the face, the solid ends there as it does at a border.
    s->feet[v].is_on_border |= !bk_may_collide(s->u->topology, &(bk_primitive){{v, v, v}, BK_NONE},
                                               s->u->sheets.mesh.faces + s->feet[v].face);
    if (is_sunk(s, s->feet + v)) s->queue[s->count++] = v;
}

/// As long as the area around the vertex, times a constant.
static bk_vec vertex_normal(const sunk_search *s, uint32_t v) {
    const bk_untangling *u = s->u;
    const double scale = u->step->units.scale;
    bk_vec sum = {0, 0, 0};
    for (uint32_t k = s->vertex_faces.starts[v]; k < s->vertex_faces.starts[v + 1]; k++) {
        const uint32_t face = s->vertex_faces.items[k].first,
                       *c = u->sheets.mesh.faces[face].corner;
        const bk_vec first = bk_vec_scale(bk_vec_sub(u->given[c[1]], u->given[c[0]]), scale),
                     second = bk_vec_scale(bk_vec_sub(u->given[c[2]], u->given[c[0]]), scale);
        sum = bk_vec_step(sum, bk_vec_cross(first, second),
                          (u->sheets.is_flipped[face] ? -1 : 1) / 6.0);
    }
    return sum;
}

static bool would_tear(const sunk_search *s, uint32_t v, uint32_t next) {
    const bk_sheet_foot *other = s->feet + next;
    if (other->is_on_border) return false;
    const bk_vec apart =
        is_sunk(s, other) ? bk_vec_sub(s->feet[v].offset, other->offset) : s->feet[v].offset;
    const double edge = bk_safe_length(bk_vec_sub(s->u->given[v], s->u->given[next]));
    return bk_safe_length(apart) > TEARING_EDGES * bk_max(edge, s->u->sheets.edge_lengths[v]);
}

/// Queues the part that hangs together with a vertex. It is empty if that is not newly found sunk.
static sunk_part flood_part(sunk_search *s, uint32_t seed, uint32_t face) {
    const bk_adjacency *graph = &s->u->sheets.neighbours;
    sunk_part part = {0};
    uint32_t at = s->count;
    for (visit(s, seed, face); at < s->count; at++) {
        const uint32_t v = s->queue[at];
        const bk_vec normal = vertex_normal(s, v);
        part.normal = bk_vec_add(part.normal, normal);
        part.area += bk_vec_length(normal);
        part.cosine += bk_vec_dot(normal, s->feet[v].normal);
        part.depth = bk_max(part.depth, s->feet[v].depth);
        part.is_stuck |= s->u->inverse_masses[v] == 0;
        for (uint32_t k = graph->starts[v]; k < graph->starts[v + 1]; k++) {
            visit(s, graph->items[k].first, s->feet[v].face);
            part.is_stuck |= would_tear(s, v, graph->items[k].first);
        }
    }
    return part;
}

static bool follows_surface(const sunk_part *part) {
    return fabs(part->cosine) > FOLLOWING_COSINE * part->area;
}

/// Floods from the curves on the solid, and returns the sum of the parts that follow a curved
/// surface. It is zero unless they are most of what has sunk there.
static sunk_part flood_from_curves(sunk_search *s) {
    sunk_part curved = {0};
    double area = 0;
    for (uint32_t k = s->crossings.starts[s->solid]; k < s->crossings.starts[s->solid + 1]; k++)
        for (int c = 0; c < 3; c++) {
            const bk_link pair = s->crossings.items[k];
            const uint32_t before = s->count;
            const sunk_part part =
                flood_part(s, s->u->sheets.mesh.faces[pair.first].corner[c], pair.second);
            area += part.area;
            if (part.is_stuck || !follows_surface(&part)) s->count = before;
            if (!follows_surface(&part) || bk_vec_length(part.normal) > CURVED * fabs(part.cosine))
                continue;
            curved.normal = bk_vec_step(curved.normal, part.normal, bk_sign_of(part.cosine));
            curved.area += part.area;
            curved.cosine += fabs(part.cosine);
        }
    return curved.area > area / 2 ? curved : (sunk_part){0};
}

/// The vertex of a sheet that is nearest to a point, or BK_NONE if a flood has reached the sheet.
static uint32_t nearest_vertex(const sunk_search *s, uint32_t sheet, bk_vec point) {
    uint32_t nearest = BK_NONE;
    double least = INFINITY;
    for (uint32_t k = s->members.starts[sheet]; k < s->members.starts[sheet + 1]; k++)
        for (int c = 0; c < 3; c++) {
            const uint32_t v = s->u->sheets.mesh.faces[s->members.items[k].first].corner[c];
            if (s->marks[v] == s->solid + 1) return BK_NONE;
            const double distance = bk_vec_square(
                bk_vec_scale(bk_vec_sub(s->u->given[v], point), s->u->step->units.scale));
            if (distance < least) nearest = v;
            least = bk_min(least, distance);
        }
    return nearest;
}

static uint32_t nearest_face(const sunk_search *s, bk_vec point) {
    const bk_untangling *u = s->u;
    uint32_t nearest = s->solid;
    double least = INFINITY;
    for (uint32_t k = s->members.starts[s->solid]; k < s->members.starts[s->solid + 1]; k++) {
        const uint32_t face = s->members.items[k].first, *v = u->sheets.mesh.faces[face].corner;
        const double size = bk_max(bk_vec_largest(bk_vec_sub(u->given[v[1]], u->given[v[0]])),
                                   bk_vec_largest(bk_vec_sub(u->given[v[2]], u->given[v[0]])));
        if (bk_vec_largest(bk_vec_sub(point, u->given[v[0]])) - size > least) continue;
        const double distance = fabs(bk_foot_on_face(u, face, point).depth);
        if (distance < least) nearest = face;
        least = bk_min(least, distance);
    }
    return nearest;
}

static bool may_collide(const bk_untangling *u, uint32_t first, uint32_t second) {
    const bk_primitive *faces = u->sheets.mesh.faces;
    return bk_may_collide(u->topology, faces + first, faces + second);
}

/// After the floods from the curves: whether most of the cloth is outside the solid.
static bool is_mostly_outside(sunk_search *s) {
    const bk_untangling *u = s->u;
    int64_t balance = 0;
    for (uint32_t k = 0; k < s->free_count; k++, s->tries++) {
        if (s->tries >= MOST_UNCROSSED_PAIRS) return false;
        const uint32_t sheet = s->free_sheets[k], *span = s->members.starts + sheet;
        if (sheet == s->solid || !may_collide(u, sheet, s->solid)) continue;
        int64_t inside = 0;
        bool is_crossed = false;
        for (uint32_t at = span[0]; at < span[1]; at++) {
            const uint32_t v = u->sheets.mesh.faces[s->members.items[at].first].corner[0];
            is_crossed |= s->marks[v] == s->solid + 1;
            inside += s->marks[v] == s->solid + 1 && is_sunk(s, s->feet + v);
        }
        const bk_vec x = u->given[u->sheets.mesh.faces[sheet].corner[0]];
        if (!is_crossed && bk_walk_to_foot(u, &s->vertex_faces, nearest_face(s, x), x).depth > 0)
            inside = span[1] - span[0];
        balance += span[1] - span[0] - 2 * inside;
    }
    return balance > 0;
}

/// One sunk panel does not wrap a body, but then the rest of its garment is outside.
static bool is_worn(sunk_search *s, const sunk_part *curved) {
    return curved->area > 0 &&
           (bk_vec_length(curved->normal) < WRAPPING * curved->cosine || is_mostly_outside(s));
}

/// Sheets that have sunk wholly leave no curve.
static void flood_uncrossed_sheets(sunk_search *s) {
    const bk_untangling *u = s->u;
    const bool is_body = u->sheets.is_closed[s->solid] && !u->sheets.is_hollow[s->solid];
    for (uint32_t k = 0; k < s->free_count && s->tries < MOST_UNCROSSED_PAIRS; k++, s->tries++) {
        if (!may_collide(u, s->free_sheets[k], s->solid)) continue;
        const uint32_t v = nearest_vertex(s, s->free_sheets[k], u->sheets.centres[s->solid]),
                       before = s->count;
        if (v == BK_NONE) continue;
        const sunk_part part = flood_part(s, v, nearest_face(s, u->given[v]));
        const bool is_elsewhere =
            !is_body && part.depth * u->step->units.scale > SHALLOW * sqrt(part.area);
        if (part.is_stuck || is_elsewhere || !follows_surface(&part)) s->count = before;
    }
}

/// Heights from -`depth` up to `room` are squeezed into those from 0 up to `room`. A vertex that is
/// behind several obstacles goes to the farthest.
static void lift_queue(sunk_search *s) {
    const bk_untangling *u = s->u;
    for (uint32_t at = 0; at < s->count; at++) {
        const uint32_t v = s->queue[at];
        const bk_sheet_foot *foot = s->feet + v;
        if (s->room == 0) s->depth = bk_max(s->depth, foot->depth);
        const double height = bk_max(CLEARANCE * u->sheets.edge_lengths[v], bk_least_push(u, v)) +
                              bk_max(s->depth - foot->depth, 0) * (s->room / (s->depth + s->room));
        if (foot->depth + height < bk_safe_length(bk_vec_sub(s->lifted[v], u->given[v]))) continue;
        s->lifted[v] = bk_storable_point(
            u, bk_vec_add(u->given[v], bk_vec_step(foot->offset, foot->normal, height)));
    }
    s->lifted_count += s->count;
}

static void search_behind(sunk_search *s) {
    bk_sheets *sheets = &s->u->sheets;
    s->count = 0;
    const sunk_part curved = flood_from_curves(s);
    if (s->room == 0 && is_worn(s, &curved))
        sheets->is_worn[s->solid] = sheets->is_sided[s->solid] = true;
    // A body that can move gives way too, which is left to the pushes.
    if (!sheets->is_sided[s->solid] || !sheets->is_obstacle[s->solid]) return;
    flood_uncrossed_sheets(s);
    lift_queue(s);
}

static void lift_all(sunk_search *s) {
    const bk_untangling *u = s->u;
    memcpy(s->lifted, u->given, u->topology->vertex_count * sizeof *s->lifted);
    memset(s->marks, 0, u->topology->vertex_count * sizeof *s->marks);
    s->tries = 0;
    for (s->solid = 0; s->solid < u->sheets.mesh.face_count; s->solid++)
        if (is_solid_sheet(&u->sheets, s->solid)) search_behind(s);
    bk_follow_leaders(u, s->lifted);
}

static uint64_t count_pairs_of_cloth(const bk_untangling *u) {
    const bk_sheets *sheets = &u->sheets;
    uint64_t count = 0;
    for (uint32_t row = 0; row < u->found.count; row++) {
        const bk_pair faces = bk_faces_of(&u->found, row);
        count += !sheets->is_obstacle[sheets->sheet_of[faces.first]] &&
                 !sheets->is_obstacle[sheets->sheet_of[faces.second]];
    }
    return count;
}

/// Layers that have sunk together end on one surface, where they cross each other everywhere.
static bool has_merged_layers(const sunk_search *s) {
    bk_untangling *u = s->u;
    const uint64_t before = count_pairs_of_cloth(u);
    memcpy(u->places, s->lifted, u->topology->vertex_count * sizeof *u->places);
    bk_find_intersections(u);
    return count_pairs_of_cloth(u) > before + s->lifted_count / LIFTS_PER_CROSSING;
}

bool bk_lift_sunk_parts(bk_untangling *u, bk_vec *lifted) {
    const bk_sheets *sheets = &u->sheets;
    const uint32_t vertex_count = u->topology->vertex_count, face_count = sheets->mesh.face_count;
    bk_arena memory = bk_arena_on(u->engine);
    sunk_search s = {.u = u, .lifted = lifted};
    s.vertex_faces = bk_vertex_faces(u, &memory);
    s.crossings = bk_arena_adjacency(&memory, u, face_count, link_crossings);
    s.members = bk_arena_adjacency(&memory, sheets, face_count, link_members);
    BK_TAKE(&memory, s.marks, vertex_count);
    BK_TAKE(&memory, s.feet, vertex_count);
    BK_TAKE(&memory, s.queue, vertex_count);
    BK_TAKE(&memory, s.free_sheets, face_count);
    if (bk_is_ok(u->engine)) {
        for (uint32_t f = 0; f < face_count; f++)
            if (sheets->sheet_of[f] == f && !sheets->is_obstacle[f])
                s.free_sheets[s.free_count++] = f;
        lift_all(&s);
        if (s.lifted_count > 0 && has_merged_layers(&s)) {
            s.room = ROOM_FOR_LAYERS * s.depth;
            lift_all(&s);
        }
    }
    bk_arena_free(&memory);
    return s.lifted_count > 0;
}
