// How an object meets its demands. Each level and each kind of response meets them on its own, and
// adds its weight of that to the displacement, so that the sum meets them too.
#include "denting.h"
#include "kernels/math/rotation.h"

#include <stdlib.h>

/// The level over whose cells a response fades out towards prescribed vertices.
enum { PIN_LEVEL = 4 };

/// How many times deeper a lattice is asked to go, at most, to make up for that fading.
#define LARGEST_BOOST 4.0
/// A cover is whole where the field that is 1 on its vertices exceeds this.
#define PLATEAU 0.75
/// In cells: a shorter lever turns less and less.
#define LEAST_LEVER 0.125

typedef struct {
    bk_denting *d;
    const bk_dented_body *body;
    const bk_demand *demands; ///< In the order of their patches, and deepest first in each.
    size_t count;
    bk_vec *sum, *part; ///< Displacements: of all responses so far, and of the present one.
    double *freedom;    ///< For each vertex: 0 at a prescribed one, rising to 1 away from those.
    double *covered;    ///< From 0 to 1: how fully it takes part in a translation or rotation.
} body_response;

static int by_depth(const void *a, const void *b) {
    const bk_demand *p = a, *q = b;
    if (p->depth != q->depth) return p->depth > q->depth ? -1 : 1;
    if (p->vertex != q->vertex) return p->vertex < q->vertex ? -1 : 1;
    return (p->patch > q->patch) - (p->patch < q->patch);
}

static int by_patch(const void *a, const void *b) {
    const bk_demand *p = a, *q = b;
    return p->patch != q->patch ? (p->patch < q->patch ? -1 : 1) : by_depth(a, b);
}

static size_t end_of_patch(const body_response *y, size_t first) {
    size_t end = first;
    while (end < y->count && y->demands[end].patch == y->demands[first].patch) end++;
    return end;
}

static bk_demand mark_of(uint32_t vertex) {
    return (bk_demand){{1, 0, 0}, 1, vertex, 0};
}

/// Writes a field that is 1 at the first `count` spare demands, and falls smoothly to 0 around
/// them.
static void spread_marks(const body_response *y, uint32_t level, size_t count, double plateau,
                         double *field) {
    const bk_topology *topology = y->d->topology;
    const bk_lattice lattice =
        count ? bk_fit_lattice(topology, y->body->box, level, y->d->spare_demands, count)
              : (bk_lattice){0};
    for (uint32_t k = 0; k < y->body->vertex_count; k++) {
        const uint32_t v = y->body->vertices[k];
        const double x = bk_min(bk_lattice_at(&lattice, topology->rest[v]).x / plateau, 1);
        field[v] = x * x * (3 - 2 * x);
    }
    bk_free(topology->engine->heap, lattice.controls);
}

static void find_freedom(const body_response *y) {
    const uint32_t *first = y->body->vertices, *end = first + y->body->vertex_count;
    size_t count = 0;
    for (const uint32_t *v = first; v < end; v++)
        if (!y->d->is_free[*v]) y->d->spare_demands[count++] = mark_of(*v);
    spread_marks(y, PIN_LEVEL, count, 1, y->freedom);
    for (const uint32_t *v = first; v < end; v++)
        y->freedom[*v] = y->d->is_free[*v] ? 1 - y->freedom[*v] : 0;
}

/// The part of the object that a level carries as one, around a patch's demands.
static void cover(const body_response *y, uint32_t level, size_t first, size_t end) {
    for (size_t k = first; k < end; k++)
        y->d->spare_demands[k - first] = mark_of(y->demands[k].vertex);
    if (level > 0) spread_marks(y, level, end - first, PLATEAU, y->covered);
    for (uint32_t k = 0; level == 0 && k < y->body->vertex_count; k++)
        y->covered[y->body->vertices[k]] = 1;
}

static void deform(const body_response *y, uint32_t level) {
    const bk_topology *topology = y->d->topology;
    bk_demand *boosted = bk_new(topology->engine, y->count, sizeof *boosted);
    if (!boosted) return;
    for (size_t k = 0; k < y->count; k++) {
        boosted[k] = y->demands[k];
        boosted[k].depth /= bk_max(y->freedom[boosted[k].vertex], 1 / LARGEST_BOOST);
    }
    qsort(boosted, y->count, sizeof *boosted, by_depth);
    const bk_lattice lattice = bk_fit_lattice(topology, y->body->box, level, boosted, y->count);
    for (uint32_t k = 0; k < y->body->vertex_count; k++)
        y->part[y->body->vertices[k]] =
            bk_lattice_at(&lattice, topology->rest[y->body->vertices[k]]);
    bk_free(topology->engine->heap, lattice.controls);
    bk_free(topology->engine->heap, boosted);
}

/// What the present response still lacks at the worst of some demands.
static double lack_of(const body_response *y, size_t first, size_t end) {
    double lack = 0;
    for (const bk_demand *demand = y->demands + first; demand < y->demands + end; demand++)
        lack = bk_max(lack, demand->depth - bk_vec_dot(demand->direction, y->part[demand->vertex]));
    return lack;
}

static void translate(const body_response *y, uint32_t level) {
    for (size_t first = 0, end; first < y->count; first = end) {
        end = end_of_patch(y, first);
        const bk_vec shift = bk_vec_scale(y->demands[first].direction, lack_of(y, first, end));
        cover(y, level, first, end);
        for (uint32_t k = 0; k < y->body->vertex_count; k++) {
            const uint32_t v = y->body->vertices[k];
            y->part[v] = bk_vec_step(y->part[v], shift, y->covered[v]);
        }
    }
}

/// The middle of what is covered, from `anchor`.
static bk_vec covered_centre(const body_response *y, bk_vec anchor) {
    bk_vec sum = {0, 0, 0};
    double total = 0;
    for (uint32_t k = 0; k < y->body->vertex_count; k++) {
        const uint32_t v = y->body->vertices[k];
        sum = bk_vec_step(sum, bk_vec_sub(y->d->places[v], anchor), y->covered[v]);
        total += y->covered[v];
    }
    return bk_vec_scale(sum, total > 0 ? 1 / total : 0);
}

/// The middle of some demands, by their depths, from `anchor`.
static bk_vec pressed_centre(const body_response *y, size_t first, size_t end, bk_vec anchor) {
    bk_vec sum = {0, 0, 0};
    double total = 0;
    for (size_t k = first; k < end; k++) {
        const double weight = y->demands[k].depth / y->demands[first].depth;
        sum = bk_vec_step(sum, bk_vec_sub(y->d->places[y->demands[k].vertex], anchor), weight);
        total += weight;
    }
    return bk_vec_scale(sum, 1 / total);
}

/// What a level covers turns about the middle of what the next coarser one does. A push through
/// that pivot turns nothing, and is left to a later round.
static void rotate(const body_response *y, uint32_t level) {
    const double shortest = LEAST_LEVER * y->body->size / (1 << level);
    for (size_t first = 0, end; first < y->count; first = end) {
        end = end_of_patch(y, first);
        const bk_vec anchor = y->d->places[y->demands[first].vertex];
        cover(y, level ? level - 1 : 0, first, end);
        const bk_vec pivot = covered_centre(y, anchor);
        const bk_vec lever = bk_vec_sub(pressed_centre(y, first, end, anchor), pivot);
        const bk_rotation turn = bk_rotation_of(
            bk_vec_scale(bk_vec_cross(lever, y->demands[first].direction), lack_of(y, first, end)),
            2 * (bk_vec_dot(lever, lever) + shortest * shortest));
        cover(y, level, first, end);
        for (uint32_t k = 0; k < y->body->vertex_count; k++) {
            const uint32_t v = y->body->vertices[k];
            const bk_vec arm = bk_vec_sub(bk_vec_sub(y->d->places[v], anchor), pivot);
            y->part[v] =
                bk_vec_step(y->part[v], bk_vec_sub(bk_rotate(turn, arm), arm), y->covered[v]);
        }
    }
}

static void respond(const body_response *y, void (*response)(const body_response *, uint32_t),
                    uint32_t level, double weight) {
    if (weight == 0) return;
    const uint32_t *first = y->body->vertices, *end = first + y->body->vertex_count;
    for (const uint32_t *v = first; v < end; v++) y->part[*v] = bk_vec_of(0, 0, 0);
    response(y, level);
    for (const uint32_t *v = first; v < end; v++)
        y->sum[*v] = bk_vec_step(y->sum[*v], y->part[*v], weight * y->freedom[*v]);
}

static void move_vertices(const body_response *y) {
    bk_denting *d = y->d;
    for (uint32_t k = 0; k < y->body->vertex_count; k++) {
        const uint32_t v = y->body->vertices[k];
        const bk_vec shift = y->sum[bk_leader_of(d->topology->leaders, v)];
        if (!d->is_free[v] || bk_vec_largest(shift) == 0) continue;
        const bk_vec x = bk_vec_add(d->places[v], shift);
        d->places[v] = d->is_float ? bk_vec_of(bk_round_to_float(x.x), bk_round_to_float(x.y),
                                               bk_round_to_float(x.z))
                                   : x;
    }
}

static void yield_body(const body_response *y, bool may_turn) {
    const bk_dent_object *settings = &y->body->settings;
    for (uint32_t k = 0; k < y->body->vertex_count; k++)
        y->sum[y->body->vertices[k]] = bk_vec_of(0, 0, 0);
    find_freedom(y);
    double promised = 0;
    for (uint32_t level = 0; level < BK_DENT_LEVELS; level++) {
        const double deformed = settings->deform[level] + (may_turn ? 0 : settings->rotate[level]);
        respond(y, deform, level, deformed);
        respond(y, translate, level, settings->translate[level]);
        promised += deformed + settings->translate[level];
    }
    // Beside a pin, or between pushes that oppose each other, a vertex goes the rest alone.
    for (const bk_demand *demand = y->demands; demand < y->demands + y->count; demand++) {
        bk_vec *sum = y->sum + demand->vertex;
        const double lack = promised * demand->depth - bk_vec_dot(demand->direction, *sum);
        *sum = bk_vec_step(*sum, demand->direction, bk_max(lack, 0));
    }
    for (uint32_t level = 0; may_turn && level < BK_DENT_LEVELS; level++)
        respond(y, rotate, level, settings->rotate[level]);
    move_vertices(y);
}

void bk_meet_demands(bk_denting *d, bool may_turn) {
    size_t done = 0;
    while (done < d->demand_count && bk_is_ok(d->engine)) {
        bk_demand *own = d->demands + done;
        const uint32_t object = bk_object_of_vertex(d->topology, own->vertex);
        size_t count = 0;
        for (size_t k = 0; done + k < d->demand_count; k++) {
            const bk_demand demand = own[k];
            if (bk_object_of_vertex(d->topology, demand.vertex) != object) continue;
            own[k] = own[count];
            own[count++] = demand;
        }
        qsort(own, count, sizeof *own, by_patch);
        yield_body(&(body_response){d, d->bodies + object, own, count, d->points, d->ends,
                                    d->values, d->spare_values},
                   may_turn);
        done += count;
    }
    d->demand_count = 0;
}
