#include "closest.h"

#include "kernels/math/closest.h"

// The sine of the slope by which a neighbour may rise towards the other side. Cloth gives way to a
// slight bump, and its contacts last longer for the allowance. An obstacle does not give way.
#define FREE_SLOPE 0.2
#define PRESCRIBED_SLOPE BK_LEVEL

#define PARALLEL 0.9995 ///< The cosine above which two faces lie flat on each other.
#define LEVEL_GAP 0.7   ///< Of its due gap, that a pair must have above a face that is to carry it.
#define LEVEL_GAIN 0.01 ///< Of the thickness, that this must spare it in pushing.

enum { MOST_FACES = 16 };

/// Parallel edges are equally close all along, and their contact should not jump to an end.
static void keep_place_if_parallel(const bk_vec *x, double share, bk_impact *impact) {
    const bk_vec first = bk_vec_sub(x[1], x[0]), second = bk_vec_sub(x[3], x[2]);
    if (bk_vec_square(bk_vec_cross(first, second)) >
        BK_GRAZING * BK_GRAZING * bk_vec_square(first) * bk_vec_square(second))
        return;
    impact->r = bk_closest_on_side(bk_vec_step(bk_vec_sub(x[2], x[0]), first, -share), second);
    impact->s = bk_closest_on_side(bk_vec_step(bk_vec_sub(x[0], x[2]), second, -impact->r), first);
}

double bk_measure_pair(bk_closest_pair *pair, const bk_vec *x) {
    const bk_vec corners[4] = {x[pair->v[0]], x[pair->v[1]], x[pair->v[2]], x[pair->v[3]]};
    const bool edges = pair->face == BK_NONE;
    bk_impact impact;
    const double distance = bk_closest_approach(corners, edges, &impact);
    if (edges) keep_place_if_parallel(corners, pair->weights[1], &impact);
    bk_weights_of(impact, edges, pair->weights);
    pair->normal = impact.normal;
    return distance;
}

bool bk_is_ignored(const bk_body *body, const bk_closest_pair *pair) {
    bk_sim_rule sides[2] = {{0, 0}, {0, 0}};
    for (int c = 0; c < 4; c++) {
        const bk_sim_rule own = bk_sim_rule_of(&body->surfaces[pair->v[c]]);
        sides[c >= bk_split_of(pair)].groups |= own.groups;
        sides[c >= bk_split_of(pair)].ignores |= own.ignores;
    }
    return !bk_sim_rules_collide(sides[0], sides[1]);
}

double bk_pair_friction(const bk_body *body, const bk_closest_pair *pair) {
    const int split = bk_split_of(pair);
    const double firsts[2] = {body->surfaces[pair->v[0]].friction,
                              body->surfaces[pair->v[split]].friction};
    double sides[2] = {firsts[0], firsts[1]};
    for (int c = 0; c < 4; c++)
        sides[c >= split] +=
            fabs(pair->weights[c]) * (body->surfaces[pair->v[c]].friction - firsts[c >= split]);
    return sqrt(bk_max(sides[0] * sides[1], 0));
}

/// One side of a pair. Its closest point lies on a vertex, an edge or a face: its support.
typedef struct {
    const bk_one_rings *rings;
    const double *weights;
    bk_quad four;
    int first, end; ///< Its corners among the four.
    int support_count;
    uint32_t vertex; ///< Of those in the support, the one with the fewest wedges.
    bool is_free;
} pair_side;

static pair_side side_of(const bk_body *body, const bk_closest_pair *pair,
                         const bk_one_rings *rings, int index) {
    pair_side side = {rings,
                      pair->weights,
                      {{pair->v[0], pair->v[1], pair->v[2], pair->v[3]}},
                      index ? bk_split_of(pair) : 0,
                      index ? 4 : bk_split_of(pair),
                      .vertex = BK_NONE};
    uint64_t least = UINT64_MAX;
    for (int c = side.first; c < side.end; c++) {
        if (!(fabs(pair->weights[c]) > BK_GRAZING)) continue;
        side.support_count++;
        least = BK_MIN(least, (uint64_t)bk_wedge_count(rings, pair->v[c]) << 32 | pair->v[c]);
    }
    side.vertex = (uint32_t)least;
    side.is_free = side.vertex < body->free_count;
    return side;
}

static bool has_corner(const pair_side *side, uint32_t v) {
    for (int c = side->first; c < side->end; c++)
        if (side->four.index[c] == v) return true;
    return false;
}

/// The wedges of the faces that hold the side's closest point. Returns their count.
static int faces_at(const pair_side *side, bk_pair *faces, int most) {
    int count = 0;
    BK_FOR_WEDGES(k, side->rings, side->vertex) {
        const bk_pair wedge = side->rings->wedges[k];
        if (wedge.first != wedge.second &&
            bk_holds_point(side->vertex, wedge, side->four, side->weights, side->first, side->end))
            faces[count++] = wedge;
        if (count == most) break;
    }
    return count;
}

/// Whether the mesh falls away from the direction `outward`. Within a fold the distance falls all
/// the way to the crease, so an edge counts if one of its faces reaches the other side.
static bool is_summit(const pair_side *side, const pair_side *other, bk_vec outward) {
    if (bk_is_extreme_point(side->rings, side->four, side->weights, side->first, side->end, outward,
                            side->is_free ? FREE_SLOPE : PRESCRIBED_SLOPE))
        return true;
    bk_pair faces[2];
    for (int k = side->support_count == 2 && side->is_free ? faces_at(side, faces, 2) : 0; k-- > 0;)
        if (has_corner(other, faces[k].first) || has_corner(other, faces[k].second)) return true;
    return false;
}

/// Whether a plane with this normal has the first side's mesh in front, and the second's behind.
static bool is_parting(const pair_side *sides, bk_vec normal) {
    return is_summit(&sides[1], &sides[0], normal) &&
           is_summit(&sides[0], &sides[1], bk_vec_scale(normal, -1));
}

bool bk_is_lasting_contact(const bk_body *body, const bk_closest_pair *pair,
                           const bk_one_rings *rings) {
    const pair_side sides[2] = {side_of(body, pair, rings, 0), side_of(body, pair, rings, 1)};
    if (sides[0].support_count == 0 || sides[1].support_count == 0) return false;
    if (sides[1].support_count == 3) return true;
    bk_pair face;
    // Every face around an edge or a vertex meets a vertex there, and only the first one counts.
    if (pair->face != BK_NONE && faces_at(&sides[1], &face, 1) &&
        !(has_corner(&sides[1], face.first) && has_corner(&sides[1], face.second)))
        return false;
    // An edge's end that meets something with a face is that face's contact.
    for (int s = 0; s < 2 && pair->face == BK_NONE; s++)
        if (sides[s].support_count == 1 && faces_at(&sides[!s], &face, 1)) return false;
    return is_parting(sides, pair->normal);
}

/// The unit normals of the faces at a side's closest point, towards `outward`. Returns their count.
static int face_normals(const pair_side *side, bk_vec outward, bk_vec *normals) {
    normals[0] = outward;
    if (side->support_count == 3) return 1;
    bk_pair faces[MOST_FACES];
    const int count = faces_at(side, faces, MOST_FACES);
    const bk_vec base = bk_place(side->rings, side->vertex);
    for (int k = 0; k < count; k++) {
        const bk_vec normal = bk_wedge_normal(side->rings, base, faces[k]);
        normals[k] = bk_vec_scale(normal, bk_vec_dot(normal, outward) < 0 ? -1 : 1);
    }
    return count;
}

static bool is_on_rim(const bk_graph *graph, const pair_side *side) {
    bk_pair faces[2];
    if (side->support_count > 1) return side->support_count == 2 && faces_at(side, faces, 2) == 1;
    for (uint32_t k = graph->starts[side->vertex]; k < graph->starts[side->vertex + 1]; k++)
        if (graph->neighbours[k].face_count == 1) return true;
    return false;
}

bool bk_lies_above(bk_vec normal, bk_vec offset, double thickness) {
    return bk_vec_dot(normal, offset) >= LEVEL_GAP * bk_min(thickness, bk_vec_length(offset));
}

typedef struct {
    bk_closest_pair *pair;
    pair_side sides[2];
    double thickness;
    bk_vec before, after; ///< Between the pair's points, at the two ends of the step.
} levelling;

/// How far the contact would have to push along this normal.
static double push_along(const levelling *l, bk_vec normal) {
    return bk_min(l->thickness, bk_vec_dot(normal, l->before)) - bk_vec_dot(normal, l->after);
}

/// Takes the face of a prescribed side along which the other passes with the least push.
static void level_for_sliding(const levelling *l, const pair_side *held) {
    double least = push_along(l, l->pair->normal) - LEVEL_GAIN * l->thickness;
    if (least <= 0 || held->support_count == 3) return;
    bk_vec normals[MOST_FACES];
    const int count = face_normals(held, l->pair->normal, normals);
    for (int k = 0; k < count; k++) {
        const double push = push_along(l, normals[k]);
        if (push >= least || !bk_lies_above(normals[k], l->before, l->thickness) ||
            !is_parting(l->sides, normals[k]))
            continue;
        least = push;
        l->pair->normal = normals[k];
    }
}

/// Where two faces lie on each other, takes the normal of a prescribed one, or else their mean.
static void level_for_resting(const levelling *l) {
    bk_vec normals[2][MOST_FACES];
    int counts[2];
    for (int s = 0; s < 2; s++) counts[s] = face_normals(&l->sides[s], l->pair->normal, normals[s]);
    for (int i = 0; i < counts[0]; i++)
        for (int j = 0; j < counts[1]; j++) {
            if (bk_vec_dot(normals[0][i], normals[1][j]) < PARALLEL) continue;
            const bk_vec mean = !l->sides[0].is_free ? normals[0][i]
                                : !l->sides[1].is_free
                                    ? normals[1][j]
                                    : bk_vec_unit(bk_vec_add(normals[0][i], normals[1][j]));
            if (!bk_lies_above(mean, l->before, l->thickness)) continue;
            l->pair->normal = mean;
            return;
        }
}

void bk_level_pair(const bk_body *body, bk_closest_pair *pair, const bk_one_rings *rings,
                   double thickness, bk_vec before, bk_vec after, bool is_slippery) {
    const levelling l = {pair,
                         {side_of(body, pair, rings, 0), side_of(body, pair, rings, 1)},
                         thickness,
                         before,
                         after};
    const bool has_obstacle = !l.sides[0].is_free || !l.sides[1].is_free;
    const int rigid_sides = body->is_rigid[pair->v[0]] + body->is_rigid[pair->v[3]];
    const bool is_between_solids = rigid_sides == 2 || (rigid_sides == 1 && has_obstacle);
    if (is_slippery || (is_between_solids && l.sides[1].support_count < 3) ||
        (has_obstacle && l.sides[1].support_count < 3 &&
         (is_on_rim(&body->graph, &l.sides[0]) || is_on_rim(&body->graph, &l.sides[1]))))
        level_for_resting(&l);
    for (int s = 0; s < 2; s++)
        if (!l.sides[s].is_free) level_for_sliding(&l, &l.sides[s]);
}
