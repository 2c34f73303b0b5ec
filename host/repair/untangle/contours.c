// Pushes that shrink the curves of intersection, after Volino and Magnenat-Thalmann (2006). Where
// they descend the gradient of a curve's length, these move it towards its wrong side, so that it
// does not come to rest at a neck.
#include "untangle.h"

/// The share of an edge by which a curve is to advance in a round, and the least push.
#define STRIDE 0.25
#define LEAST_STRIDE 0.01

/// Pushes grow by this share for each round in which they have failed, up to a limit.
#define URGENCY_PER_ROUND 0.01
#define MOST_URGENCY 4.0

/// Surfaces whose normals agree or oppose by this much on average are layers.
#define LAYER_COSINE 0.6

/// The weight of a direction that cancels around a curve, such as the one that would thin a finger.
#define RADIAL_WEIGHT 0.1

/// Sums along a trace, weighted by length.
typedef struct {
    bk_vec normal;  ///< Of its own faces.
    bk_vec retreat; ///< The move of its surface that shortens the curve at its open ends.
    double length, cosine;
} trace_sums;

/// The shares of a face's corners in a point of it.
static void weigh_face(const bk_untangling *u, uint32_t face, bk_vec point, double sign,
                       bk_push *push) {
    const uint32_t *v = u->sheets.mesh.faces[face].corner;
    bk_vec x[3];
    for (int c = 0; c < 3; c++)
        x[c] = bk_vec_scale(bk_vec_sub(u->places[v[c]], point), u->step->units.scale);
    double areas[3], sum = 0;
    for (int c = 0; c < 3; c++)
        sum += areas[c] = bk_vec_length(bk_vec_cross(x[bk_after(c)], x[bk_after(bk_after(c))]));
    for (int c = 0; c < 3; c++)
        bk_weigh_vertex(push, v[c], sign * (sum > 0 ? areas[c] / sum : 1.0 / 3));
}

static bk_vec centre_of(const bk_untangling *u, uint32_t face, bk_vec origin) {
    bk_vec sum = {0, 0, 0};
    for (int c = 0; c < 3; c++)
        sum = bk_vec_add(sum, bk_vec_sub(u->places[u->sheets.mesh.faces[face].corner[c]], origin));
    return bk_vec_scale(sum, 1.0 / 3);
}

static double edge_length_of(const bk_untangling *u, uint32_t face) {
    const uint32_t *v = u->sheets.mesh.faces[face].corner;
    return (u->sheets.edge_lengths[v[0]] + u->sheets.edge_lengths[v[1]] +
            u->sheets.edge_lengths[v[2]]) /
           3;
}

static bool is_solid(const bk_untangling *u, uint32_t face) {
    const uint32_t *v = u->sheets.mesh.faces[face].corner;
    return u->sheets.is_closed[u->sheets.sheet_of[face]] ||
           u->inverse_masses[v[0]] + u->inverse_masses[v[1]] + u->inverse_masses[v[2]] == 0;
}

/// Triangles that only touch or overlap get the least push: each to the side where its other
/// corners are, or else the second to the first's front, or either to a solid's.
static void nudge(const bk_untangling *u, uint32_t row, const bk_vec *normals, bk_push *push) {
    const bk_pair faces = bk_faces_of(&u->found, row);
    const bk_meeting *meeting = u->found.meetings + row;
    const bk_vec first = centre_of(u, faces.first, meeting->ends[0]),
                 second = centre_of(u, faces.second, meeting->ends[0]);
    bk_vec direction = bk_unit_or_zero(bk_vec_sub(first, second));
    if (meeting->kind == BK_MEETING_OVERLAPS)
        direction = is_solid(u, faces.second) ? normals[1] : bk_vec_scale(normals[0], -1);
    else if (meeting->kind == BK_MEETING_TOUCHES) {
        direction = bk_vec_step(direction, normals[1], bk_sign_of(bk_vec_dot(first, normals[1])));
        direction = bk_vec_step(direction, normals[0], -bk_sign_of(bk_vec_dot(second, normals[0])));
    }
    push->direction = bk_unit_or_zero(bk_vec_step(direction, bk_random_direction(u, row), 0.125));
    for (uint32_t k = 0; k < push->count; k++) {
        const double least_push = bk_least_push(u, push->vertices[k]);
        push->distance = k ? bk_min(push->distance, least_push) : least_push;
    }
}

static void sum_traces(const bk_untangling *u, const bk_crossing_side *halves,
                       const bk_vec *normals, trace_sums *traces) {
    for (uint32_t h = 0; h < 2 * u->found.count; h++) {
        const bk_vec *ends = u->found.meetings[h / 2].ends;
        const bk_vec along = bk_vec_scale(bk_vec_sub(ends[1], ends[0]), u->step->units.scale);
        const double length = bk_vec_length(along) + 0x1p-40;
        trace_sums *own = traces + halves[h].trace, *other = traces + halves[h ^ 1].trace;
        own->normal = bk_vec_step(own->normal, normals[h], length);
        own->cosine += bk_vec_dot(normals[h], normals[h ^ 1]) * length;
        own->length += length;
        const double inwards = (double)(halves[h].open_ends & 1) - (halves[h].open_ends >> 1);
        own->retreat = bk_vec_step(own->retreat, along, inwards / length);
        other->retreat = bk_vec_step(other->retreat, along, -inwards / length);
    }
}

/// The way that the first face of a pair is to move, relative to the second.
static bk_vec direction_of(const bk_untangling *u, const bk_crossing_side *halves,
                           const bk_vec *normals, const trace_sums *traces) {
    const trace_sums *sums[2] = {traces + halves[0].trace, traces + halves[1].trace};
    const double cosine = sums[0]->cosine / sums[0]->length;
    double sides[2] = {halves[0].side, halves[1].side};
    const double evidence = bk_max(fabs(sides[0]), fabs(sides[1]));
    const bool are_layers = fabs(cosine) > LAYER_COSINE;
    if (evidence == 0)
        for (int t = 0; t < 2; t++) sides[t] = bk_random_direction(u, halves[t].trace).x;
    if (are_layers && bk_min(fabs(sides[0]), fabs(sides[1])) < BK_SIDE_BY_BODY) {
        // Sides that disagree would slide the layers apart, which is the long way.
        const double mirror = cosine > 0 ? -1 : 1, joint = sides[0] + mirror * sides[1];
        if (joint != 0) sides[0] = joint;
        else if (halves[1].trace < halves[0].trace) sides[0] = mirror * sides[1];
        sides[1] = mirror * sides[0];
    } else if (evidence >= BK_SIDE_ENCLOSED) {
        for (int t = 0; t < 2; t++)
            if (fabs(sides[t]) < 0.5) sides[t] = 0;
    }
    bk_vec direction = {0, 0, 0};
    for (int t = 0; t < 2; t++) {
        const double weight = bk_vec_length(sums[t]->normal) / sums[t]->length + RADIAL_WEIGHT;
        direction =
            bk_vec_step(direction, normals[t], (t ? -weight : weight) * bk_sign_of(sides[1 - t]));
    }
    if (evidence < BK_SIDE_ENCLOSED && !are_layers)
        direction = bk_vec_add(direction, sums[0]->retreat);
    return bk_unit_or_zero(direction);
}

static double distance_of(const bk_untangling *u, bk_pair faces, const bk_vec *normals,
                          const bk_push *push) {
    const double sine = bk_vec_length(bk_vec_cross(normals[0], normals[1]));
    const double edge_length =
        bk_min(edge_length_of(u, faces.first), edge_length_of(u, faces.second));
    uint32_t age = UINT32_MAX;
    for (uint32_t k = 0; k < push->count; k++)
        if (u->inverse_masses[push->vertices[k]] > 0) age = BK_MIN(age, u->ages[push->vertices[k]]);
    const double urgency = bk_min(1 + age * URGENCY_PER_ROUND, MOST_URGENCY);
    return bk_max(edge_length * (STRIDE * sine + LEAST_STRIDE) * urgency,
                  bk_least_push(u, push->vertices[0]));
}

/// Two bodies that go right through each other have no wrong side that could shrink to nothing.
/// A push in one direction throughout does part them.
static void sweep_apart(const bk_untangling *u, bk_pair faces, bk_push *push) {
    const uint32_t first = u->sheets.sheet_of[faces.first],
                   second = u->sheets.sheet_of[faces.second];
    if (first == second || !u->sheets.is_interlocked[first] || !u->sheets.is_interlocked[second])
        return;
    const bk_vec apart = bk_vec_sub(u->sheets.centres[first], u->sheets.centres[second]);
    push->direction = bk_vec_largest(apart) > 0 ? bk_unit_or_zero(apart)
                                                : bk_vec_of(0, first < second ? 1 : -1, 0);
    push->distance = bk_max(push->distance, STRIDE * bk_min(edge_length_of(u, faces.first),
                                                            edge_length_of(u, faces.second)));
}

static void list_pushes(bk_untangling *u, const bk_crossing_side *halves, const bk_vec *normals,
                        const trace_sums *traces) {
    // Curves are broken where they are not in general position, so at first only that is mended.
    bool only_nudges = false;
    for (uint32_t row = 0; row < u->found.count && u->round == u->first_round; row++)
        only_nudges |= !bk_is_transversal(u->found.meetings + row);
    for (uint32_t row = 0; row < u->found.count; row++) {
        const bk_meeting *meeting = u->found.meetings + row;
        const bk_pair faces = bk_faces_of(&u->found, row);
        const bk_vec middle = bk_vec_scale(bk_vec_add(meeting->ends[0], meeting->ends[1]), 0.5);
        bk_push *push = u->pushes + u->push_count++;
        *push = (bk_push){0};
        weigh_face(u, faces.first, middle, 1, push);
        weigh_face(u, faces.second, middle, -1, push);
        const size_t half = 2 * (size_t)row;
        if (!bk_is_transversal(meeting)) nudge(u, row, normals + half, push);
        else if (!only_nudges) {
            push->direction = direction_of(u, halves + half, normals + half, traces);
            push->distance = distance_of(u, faces, normals + half, push);
            sweep_apart(u, faces, push);
        }
    }
}

void bk_push_contours(bk_untangling *u) {
    const size_t count = 2 * (size_t)u->found.count;
    bk_arena memory = bk_arena_on(u->engine);
    bk_vec *normals = bk_arena_take(&memory, count, sizeof *normals);
    trace_sums *traces = bk_arena_take(&memory, count, sizeof *traces);
    for (size_t h = 0; normals && h < count; h++) {
        const bk_pair faces = bk_faces_of(&u->found, (uint32_t)(h / 2));
        normals[h] = bk_oriented_normal(&u->sheets, u->places, h % 2 ? faces.second : faces.first);
    }
    bk_crossing_side *halves =
        bk_begin_pushes(u, u->found.count, false) ? bk_find_sides(u, &memory, normals) : NULL;
    if (bk_is_ok(u->engine) && halves && normals && traces) {
        sum_traces(u, halves, normals, traces);
        list_pushes(u, halves, normals, traces);
    }
    bk_arena_free(&memory);
}
