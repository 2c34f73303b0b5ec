#include "closest.h"

// The sine of the slope by which a neighbour may rise towards the other side. Cloth gives way to a
// slight bump, and its contacts last longer for the allowance. An obstacle does not give way.
#define FREE_SLOPE 0.2
#define PRESCRIBED_SLOPE 0.01

#define PARALLEL 0.9995 ///< The cosine above which two faces lie flat on each other.
#define LEVEL_GAP 0.7   ///< Of its due gap, that a pair must have above a face that is to carry it.
#define LEVEL_GAIN 0.01 ///< Of the thickness, that this must spare it in pushing.

enum { MOST_FACES = 16 };

#define NO_WEIGHT 1e-9

static double share_along(bk_vec from, bk_vec side) {
    const double square = bk_vec_square(side);
    return square > 0 ? bk_clamp(bk_vec_dot(from, side) / square, 0, 1) : 0;
}

static void measure_face(double *weights, bk_vec point, bk_vec a, bk_vec b) {
    const bk_vec normal = bk_vec_cross(a, b);
    const double square = bk_vec_square(normal);
    const double s = bk_vec_dot(bk_vec_cross(point, b), normal),
                 t = bk_vec_dot(bk_vec_cross(a, point), normal);
    weights[0] = 1;
    if (s >= 0 && t >= 0 && s + t <= square &&
        square > 1e-20 * bk_vec_square(a) * bk_vec_square(b)) {
        weights[2] = -s / square;
        weights[3] = -t / square;
        weights[1] = -1 - weights[2] - weights[3];
        return;
    }
    const bk_vec corners[3] = {{0, 0, 0}, a, b};
    double least = 0;
    for (int c = 0; c < 3; c++) {
        const bk_vec from = bk_vec_sub(point, corners[c]),
                     side = bk_vec_sub(corners[(c + 1) % 3], corners[c]);
        const double share = share_along(from, side),
                     miss = bk_vec_square(bk_vec_step(from, side, -share));
        if (c > 0 && miss >= least) continue;
        least = miss;
        weights[1 + c] = share - 1;
        weights[1 + (c + 1) % 3] = -share;
        weights[1 + (c + 2) % 3] = 0;
    }
}

/// `between` leads from the first edge's start to the second's.
static void measure_edges(double *weights, bk_vec first, bk_vec second, bk_vec between) {
    const bk_vec normal = bk_vec_cross(first, second);
    const double square = bk_vec_square(normal);
    double s = square > 1e-12 * bk_vec_square(first) * bk_vec_square(second)
                   ? bk_clamp(bk_vec_dot(bk_vec_cross(between, second), normal) / square, 0, 1)
                   : weights[1];
    const double t = share_along(bk_vec_sub(bk_vec_scale(first, s), between), second);
    s = share_along(bk_vec_step(between, second, t), first);
    weights[0] = 1 - s;
    weights[1] = s;
    weights[2] = t - 1;
    weights[3] = -t;
}

double bk_measure_pair(bk_closest_pair *pair, const bk_vec *x) {
    const bk_vec a = x[pair->v[0]], b = x[pair->v[1]], c = x[pair->v[2]], d = x[pair->v[3]];
    if (pair->face == BK_NONE)
        measure_edges(pair->weights, bk_vec_sub(b, a), bk_vec_sub(d, c), bk_vec_sub(c, a));
    else measure_face(pair->weights, bk_vec_sub(a, b), bk_vec_sub(c, b), bk_vec_sub(d, b));
    const bk_vec gap = bk_weighted_sum(pair, x);
    const double distance = bk_vec_length(gap);
    pair->normal = bk_vec_scale(gap, distance > 0 ? 1 / distance : 0);
    return distance;
}

double bk_pair_friction(const bk_body *body, const bk_closest_pair *pair) {
    const int split = pair->face == BK_NONE ? 2 : 1;
    const double firsts[2] = {body->surfaces[pair->v[0]].friction,
                              body->surfaces[pair->v[split]].friction};
    double sides[2] = {firsts[0], firsts[1]};
    for (int c = 0; c < 4; c++)
        sides[c >= split] +=
            fabs(pair->weights[c]) * (body->surfaces[pair->v[c]].friction - firsts[c >= split]);
    return sqrt(bk_max(sides[0] * sides[1], 0));
}

/// The vertex, edge or face that holds one side's closest point.
typedef struct {
    uint32_t v[3], count;
    uint32_t spare[3]; ///< The side's other vertices.
} feature;

static feature feature_of(const bk_closest_pair *pair, int from, int to) {
    feature f = {.count = 0};
    for (int c = from, spares = 0; c < to; c++) {
        if (fabs(pair->weights[c]) > NO_WEIGHT) f.v[f.count++] = pair->v[c];
        else f.spare[spares++] = pair->v[c];
    }
    return f;
}

static inline bk_vec place_of(bk_moment moment, uint32_t v) {
    if (moment.time == 0) return moment.start[v];
    return bk_vec_step(moment.start[v], bk_vec_sub(moment.end[v], moment.start[v]), moment.time);
}

static bool rises_towards(bk_vec offset, bk_vec outward, double most) {
    const double rise = bk_vec_dot(offset, outward);
    return rise > 0 && rise * rise > most * most * bk_vec_square(offset);
}

static bool is_in(const bk_closest_pair *pair, uint32_t v) {
    return v == pair->v[0] || v == pair->v[1] || v == pair->v[2] || v == pair->v[3];
}

/// Whether the mesh around a vertex or an edge falls away from the direction `outward`. Within a
/// fold the distance falls all the way to the crease, so a face that reaches the pair does not
/// count.
static bool is_locally_closest(const bk_body *body, const bk_closest_pair *pair, const feature *f,
                               bk_vec outward, bk_moment moment) {
    const bk_graph *graph = &body->graph;
    if (f->count == 3) return true;
    const double most = f->v[0] < body->free_count ? FREE_SLOPE : PRESCRIBED_SLOPE;
    const bk_vec origin = place_of(moment, f->v[0]);
    if (f->count == 1) {
        for (uint32_t k = graph->starts[f->v[0]]; k < graph->starts[f->v[0] + 1]; k++)
            if (rises_towards(bk_vec_sub(place_of(moment, graph->neighbours[k].vertex), origin),
                              outward, most))
                return false;
        return true;
    }
    const bk_neighbour *edge = bk_graph_edge(graph, f->v[0], f->v[1]);
    const bk_vec along = bk_vec_sub(place_of(moment, f->v[1]), origin);
    for (int w = 0; edge && w < 2 && edge->wings[w] != BK_NONE; w++) {
        if (is_in(pair, edge->wings[w])) continue;
        const bk_vec wing = bk_vec_sub(place_of(moment, edge->wings[w]), origin);
        if (rises_towards(bk_vec_step(bk_vec_scale(wing, bk_vec_square(along)), along,
                                      -bk_vec_dot(wing, along)),
                          outward, most))
            return false;
    }
    return true;
}

/// The feature's first edge that is a side of a face, or NULL.
static const bk_neighbour *first_side_of(const bk_graph *graph, const feature *f) {
    for (uint32_t k = graph->starts[f->v[0]]; k < graph->starts[f->v[0] + 1]; k++) {
        const bk_neighbour *edge = &graph->neighbours[k];
        if ((f->count == 1 || edge->vertex == f->v[1]) && edge->wings[0] != BK_NONE) return edge;
    }
    return NULL;
}

/// Every face around an edge or a vertex meets a vertex there, and only the first one counts.
static bool is_first_face(const bk_graph *graph, const feature *f) {
    const bk_neighbour *side = first_side_of(graph, f);
    if (!side) return true;
    if (f->count == 2) return f->spare[0] == side->wings[0];
    return (f->spare[0] == side->vertex && f->spare[1] == side->wings[0]) ||
           (f->spare[1] == side->vertex && f->spare[0] == side->wings[0]);
}

bool bk_is_local_minimum(const bk_body *body, const bk_closest_pair *pair, bk_moment moment) {
    const bool is_edges = pair->face == BK_NONE;
    const feature one = feature_of(pair, 0, is_edges ? 2 : 1);
    const feature other = feature_of(pair, is_edges ? 2 : 1, 4);
    if (one.count == 0 || other.count == 0) return false;
    if (other.count == 3) return true;
    if (!is_edges && !is_first_face(&body->graph, &other)) return false;
    // An edge's end that meets something with a face is that face's contact.
    if (is_edges && ((one.count == 1 && first_side_of(&body->graph, &other)) ||
                     (other.count == 1 && first_side_of(&body->graph, &one))))
        return false;
    return is_locally_closest(body, pair, &other, pair->normal, moment) &&
           is_locally_closest(body, pair, &one, bk_vec_scale(pair->normal, -1), moment);
}

/// The unit normals of the faces at a feature, on the side of `outward`. Returns their count.
static int face_normals(const bk_graph *graph, const feature *f, bk_vec outward, bk_moment moment,
                        bk_vec *normals) {
    const bk_vec origin = place_of(moment, f->v[0]);
    normals[0] = outward;
    if (f->count == 3) return 1;
    int count = 0;
    for (uint32_t k = graph->starts[f->v[0]]; k < graph->starts[f->v[0] + 1]; k++) {
        const bk_neighbour *edge = &graph->neighbours[k];
        if (f->count > 1 && edge->vertex != f->v[1]) continue;
        for (int w = 0; w < 2 && edge->wings[w] != BK_NONE && count < MOST_FACES; w++) {
            if (f->count == 1 && edge->wings[w] < edge->vertex) continue;
            const bk_vec normal =
                bk_vec_unit(bk_vec_cross(bk_vec_sub(place_of(moment, edge->vertex), origin),
                                         bk_vec_sub(place_of(moment, edge->wings[w]), origin)));
            normals[count++] = bk_vec_scale(normal, bk_vec_dot(normal, outward) < 0 ? -1 : 1);
        }
    }
    return count;
}

static bool is_on_rim(const bk_graph *graph, const feature *f) {
    for (uint32_t k = graph->starts[f->v[0]]; f->count < 3 && k < graph->starts[f->v[0] + 1]; k++) {
        const bk_neighbour *edge = &graph->neighbours[k];
        if ((f->count == 1 || edge->vertex == f->v[1]) && edge->wings[1] == BK_NONE)
            return edge->wings[0] != BK_NONE;
    }
    return false;
}

typedef struct {
    const bk_body *body;
    bk_closest_pair *pair;
    bk_moment moment;
    feature sides[2];
    double thickness;
    bk_vec before, after; ///< Between the pair's points, at the two ends of the step.
} levelling;

/// How far the contact would have to push along this normal.
static double push_along(const levelling *l, bk_vec normal) {
    return bk_min(l->thickness, bk_vec_dot(normal, l->before)) - bk_vec_dot(normal, l->after);
}

/// Whether a plane with this normal parts the two sides, at about the gap that they are due.
static bool is_parting(const levelling *l, bk_vec normal) {
    if (bk_vec_dot(normal, l->before) < LEVEL_GAP * bk_min(l->thickness, bk_vec_length(l->before)))
        return false;
    for (int s = 0; s < 2; s++)
        if (!is_locally_closest(l->body, l->pair, &l->sides[s], bk_vec_scale(normal, s ? 1 : -1),
                                l->moment))
            return false;
    return true;
}

/// Takes the face of a prescribed side along which the other passes with the least push.
static void level_for_sliding(const levelling *l, const feature *held) {
    double least = push_along(l, l->pair->normal) - LEVEL_GAIN * l->thickness;
    if (least <= 0 || held->count == 3) return;
    bk_vec normals[MOST_FACES];
    const int count = face_normals(&l->body->graph, held, l->pair->normal, l->moment, normals);
    for (int k = 0; k < count; k++) {
        const double push = push_along(l, normals[k]);
        if (push >= least || !is_parting(l, normals[k])) continue;
        least = push;
        l->pair->normal = normals[k];
    }
}

/// Where two faces lie on each other, takes the normal of a prescribed one, or else their mean.
static void level_for_resting(const levelling *l) {
    bk_vec normals[2][MOST_FACES];
    const uint32_t free_count = l->body->free_count;
    int counts[2];
    for (int s = 0; s < 2; s++)
        counts[s] =
            face_normals(&l->body->graph, &l->sides[s], l->pair->normal, l->moment, normals[s]);
    for (int i = 0; i < counts[0]; i++)
        for (int j = 0; j < counts[1]; j++) {
            if (bk_vec_dot(normals[0][i], normals[1][j]) < PARALLEL) continue;
            const bk_vec mean = l->sides[0].v[0] >= free_count ? normals[0][i]
                                : l->sides[1].v[0] >= free_count
                                    ? normals[1][j]
                                    : bk_vec_unit(bk_vec_add(normals[0][i], normals[1][j]));
            if (bk_vec_dot(mean, l->before) <
                LEVEL_GAP * bk_min(l->thickness, bk_vec_length(l->before)))
                continue;
            l->pair->normal = mean;
            return;
        }
}

void bk_level_pair(const bk_body *body, bk_closest_pair *pair, bk_moment moment, double thickness,
                   bool is_slippery) {
    const int split = pair->face == BK_NONE ? 2 : 1;
    const levelling l = {body,
                         pair,
                         moment,
                         {feature_of(pair, 0, split), feature_of(pair, split, 4)},
                         thickness,
                         bk_weighted_sum(pair, moment.start),
                         bk_weighted_sum(pair, moment.end)};
    const bool has_obstacle =
        l.sides[0].v[0] >= body->free_count || l.sides[1].v[0] >= body->free_count;
    if (is_slippery ||
        (has_obstacle && l.sides[1].count < 3 &&
         (is_on_rim(&body->graph, &l.sides[0]) || is_on_rim(&body->graph, &l.sides[1]))))
        level_for_resting(&l);
    for (int s = 0; s < 2; s++)
        if (l.sides[s].v[0] >= body->free_count) level_for_sliding(&l, &l.sides[s]);
}
