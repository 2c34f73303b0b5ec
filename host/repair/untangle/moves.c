// From pushes to moves. Projecting onto the pushes takes turns with averaging among neighbours, in
// a few rings around them, so that a surface bends as a whole instead of growing spikes.
#include "untangle.h"

/// A push spreads over so many rings, and over more where its vertices have moved by whole edges.
enum { LEAST_RINGS = 1, MOST_RINGS = 8, SWEEPS_PER_RING = 3, GAP_SWEEPS = 4, ROUNDS_A_PERIOD = 4 };
#define RINGS_PER_EDGE 2.0

/// No vertex moves by more than this many times the largest push on it.
#define LEVERAGE 2.0

/// From this age on, a vertex also goes a growing share of the way to its neighbours' mean.
enum { FAIRING_AGE = 20 };
#define FAIRING_PER_ROUND 0.01
#define MOST_FAIRING 0.4

/// A stronger pull towards the input gives smaller moves, but creases.
#define PULL 0.1

/// The least push: in edge lengths, and in units of the last place.
#define LEAST_PUSH 0x1p-10
#define LEAST_PUSH_ULPS 8

typedef struct {
    bk_vec move;
    double limit;   ///< 0 unless it is pushed.
    uint32_t rings; ///< 1 + how far the move spreads from here; 0 outside.
} vertex_move;

bool bk_begin_pushes(bk_untangling *u, size_t count, bool are_gaps) {
    u->pushes_gaps = are_gaps;
    u->push_count = 0;
    while (u->wrong_count) u->wrong_ranks[u->wrong[--u->wrong_count]] = 0;
    if (count > u->push_capacity) {
        bk_free(u->engine->heap, u->pushes);
        u->pushes = bk_new(u->engine, count, sizeof *u->pushes);
        u->push_capacity = u->pushes ? count : 0;
    }
    return bk_is_ok(u->engine);
}

void bk_weigh_vertex(bk_push *push, uint32_t vertex, double weight) {
    uint32_t k = 0;
    while (k < push->count && push->vertices[k] != vertex) k++;
    push->count = BK_MAX(push->count, k + 1);
    push->vertices[k] = vertex;
    push->weights[k] += weight;
}

double bk_least_push(const bk_untangling *u, uint32_t vertex) {
    const double ulp = u->is_float ? bk_max(bk_vec_largest(u->places[vertex]) * 0x1p-23, 0x1p-149)
                                   : bk_max(bk_vec_largest(u->places[vertex]) * 0x1p-52, 0x1p-500);
    return bk_max(u->sheets.edge_lengths[vertex] * LEAST_PUSH, ulp * LEAST_PUSH_ULPS);
}

bk_vec bk_random_direction(const bk_untangling *u, uint64_t seed) {
    uint64_t bits = seed << 32 | u->round;
    for (int k = 0; k < 3; k++) bits = ((bits + 1) ^ bits >> 29) * UINT64_C(0x9e3779b97f4a7c15);
    const bk_vec corner = {(double)(bits >> 44), (double)(bits >> 24 & 0xfffff),
                           (double)(bits >> 4 & 0xfffff)};
    return bk_vec_step(bk_vec_of(-1, -1, -1), corner, 0x1p-19);
}

static double offset_in_edges(const bk_untangling *u, uint32_t v) {
    const double edge_length = u->sheets.edge_lengths[v];
    return edge_length > 0 ? bk_safe_length(bk_vec_sub(u->places[v], u->given[v])) / edge_length
                           : 0;
}

/// Lists the free vertices that take part, and returns their count.
static uint32_t find_region(bk_untangling *u, vertex_move *movers, uint32_t *region,
                            uint32_t *widest) {
    const uint32_t vertex_count = u->topology->vertex_count;
    const bk_adjacency *graph = &u->sheets.neighbours;
    for (size_t at = 0; at < u->push_count; at++) {
        const bk_push *push = u->pushes + at;
        for (uint32_t k = 0; k < push->count; k++) {
            const uint32_t v = push->vertices[k];
            u->states[v] |= BK_IS_ACTIVE;
            if (u->inverse_masses[v] > 0)
                movers[v].limit = bk_max(movers[v].limit, push->distance * LEVERAGE);
        }
    }
    uint32_t count = 0;
    for (uint32_t v = 0; v < vertex_count; v++) {
        if (movers[v].limit == 0) continue;
        u->ages[v]++;
        movers[v].rings =
            1 + (uint32_t)bk_min(LEAST_RINGS + offset_in_edges(u, v) * RINGS_PER_EDGE, MOST_RINGS);
        *widest = BK_MAX(*widest, movers[v].rings);
        region[count++] = v;
    }
    for (uint32_t rings = *widest; rings > 1; rings--)
        for (uint32_t at = 0; at < count; at++) {
            const uint32_t v = region[at];
            for (uint32_t k = graph->starts[v];
                 movers[v].rings == rings && k < graph->starts[v + 1]; k++) {
                const uint32_t next = graph->items[k].first;
                if (u->inverse_masses[next] == 0 || movers[next].rings >= rings - 1) continue;
                if (movers[next].rings == 0) region[count++] = next;
                movers[next].rings = rings - 1;
            }
        }
    return count;
}

/// A Gauss-Seidel sweep. A push that falls short by s moves each of its vertices along its
/// direction by s w_i / m_i / sum (w_j^2 / m_j).
static void project(const bk_untangling *u, vertex_move *movers) {
    for (size_t next = 0; next < u->push_count; next++) {
        const bk_push *push = u->pushes + next;
        double shortfall = push->distance, inverse_mass = 0;
        for (uint32_t k = 0; k < push->count; k++) {
            const uint32_t v = push->vertices[k];
            shortfall -= push->weights[k] * bk_vec_dot(movers[v].move, push->direction);
            inverse_mass += push->weights[k] * push->weights[k] * u->inverse_masses[v];
        }
        if (!(shortfall > 0 && inverse_mass > 0x1p-60)) continue;
        for (uint32_t k = 0; k < push->count; k++) {
            vertex_move *m = movers + push->vertices[k];
            const double share =
                push->weights[k] * u->inverse_masses[push->vertices[k]] / inverse_mass;
            m->move = bk_vec_step(m->move, push->direction, shortfall * share);
            const double size = bk_vec_largest(m->move);
            if (size > m->limit) m->move = bk_vec_scale(m->move, m->limit / size);
        }
    }
}

/// A sweep of Laplacian smoothing on the moves.
static void average(const bk_untangling *u, vertex_move *movers, const uint32_t *region,
                    uint32_t count) {
    const bk_adjacency *graph = &u->sheets.neighbours;
    for (uint32_t at = 0; at < count; at++) {
        const uint32_t v = region[at];
        bk_vec sum = movers[v].move;
        for (uint32_t k = graph->starts[v]; k < graph->starts[v + 1]; k++)
            sum = bk_vec_add(sum, movers[graph->items[k].first].move);
        movers[v].move = bk_vec_scale(sum, 1.0 / (graph->starts[v + 1] - graph->starts[v] + 1));
    }
}

/// A part that pokes through follows its curve, which would otherwise crush it on its way. Returns
/// the region's new count.
static uint32_t carry(const bk_untangling *u, vertex_move *movers, uint32_t *region,
                      uint32_t count) {
    const bk_adjacency *graph = &u->sheets.neighbours;
    for (uint32_t rank = 1; rank <= u->wrong_count; rank++) {
        const uint32_t v = u->wrong[rank - 1];
        if (movers[v].limit > 0 || u->inverse_masses[v] == 0) continue;
        bk_vec sum = {0, 0, 0};
        uint32_t earlier = 0;
        for (uint32_t k = graph->starts[v]; k < graph->starts[v + 1]; k++) {
            const uint32_t next = graph->items[k].first;
            if (u->wrong_ranks[next] == 0 || u->wrong_ranks[next] > rank) continue;
            sum = bk_vec_add(sum, movers[next].move);
            earlier++;
        }
        if (earlier == 0) continue;
        if (movers[v].rings == 0) region[count++] = v;
        movers[v].move = bk_vec_scale(sum, 1.0 / earlier);
    }
    return count;
}

/// A tangle that lasts is mostly a crumple, which no choice of sides undoes, but smoothing does.
static void fair(const bk_untangling *u, vertex_move *movers, const uint32_t *region,
                 uint32_t count) {
    const bk_adjacency *graph = &u->sheets.neighbours;
    for (uint32_t at = 0; at < count; at++) {
        const uint32_t v = region[at], begin = graph->starts[v], end = graph->starts[v + 1];
        if (movers[v].limit == 0 || u->ages[v] <= FAIRING_AGE) continue;
        const double share = bk_min((u->ages[v] - FAIRING_AGE) * FAIRING_PER_ROUND, MOST_FAIRING);
        for (uint32_t k = begin; k < end; k++)
            movers[v].move = bk_vec_step(movers[v].move,
                                         bk_vec_sub(u->places[graph->items[k].first], u->places[v]),
                                         share / (end - begin));
    }
}

/// Gaps that stay shut are mostly in a strip that has been crushed along its surface. Evening out
/// the offsets from the input gives it room, but closes other gaps, so it takes only every third
/// period.
static void spread_offsets(const bk_untangling *u, vertex_move *movers, const uint32_t *region,
                           uint32_t count) {
    const bk_adjacency *graph = &u->sheets.neighbours;
    if ((u->round - u->first_round) / ROUNDS_A_PERIOD % 3 != 2) return;
    for (uint32_t at = 0; at < count; at++) {
        const uint32_t v = region[at], begin = graph->starts[v], end = graph->starts[v + 1];
        const bk_vec own = bk_vec_sub(u->places[v], u->given[v]);
        for (uint32_t k = begin; k < end; k++) {
            const uint32_t next = graph->items[k].first;
            const bk_vec other = bk_vec_sub(u->places[next], u->given[next]);
            movers[v].move =
                bk_vec_step(movers[v].move, bk_vec_sub(other, own), 0.5 / (end - begin));
        }
    }
}

static double storable(const bk_untangling *u, double x) {
    const double largest = u->is_float ? 0x1.fffffep127 : BK_LARGEST_COORDINATE;
    x = bk_max(bk_min(x, largest), -largest);
    return u->is_float ? bk_round_to_float(x) : x;
}

bk_vec bk_storable_point(const bk_untangling *u, bk_vec x) {
    return bk_vec_of(storable(u, x.x), storable(u, x.y), storable(u, x.z));
}

void bk_apply_pushes(bk_untangling *u, bk_vec *moved) {
    const uint32_t vertex_count = u->topology->vertex_count;
    vertex_move *movers = bk_new(u->engine, vertex_count, sizeof *movers);
    uint32_t *region = bk_new(u->engine, vertex_count, sizeof *region);
    if (movers && region) {
        for (uint32_t v = 0; v < vertex_count; v++) {
            u->states[v] &= BK_IS_FREE | BK_IS_GUIDED;
            moved[v] = u->places[v];
        }
        uint32_t widest = 0;
        uint32_t count = find_region(u, movers, region, &widest);
        for (uint32_t sweep = 0; sweep < SWEEPS_PER_RING * widest; sweep++) {
            project(u, movers);
            average(u, movers, region, count);
        }
        (u->pushes_gaps ? spread_offsets : fair)(u, movers, region, count);
        // Averaging undoes pushes between near neighbours, such as those in a crushed strip.
        for (int sweep = 0; u->pushes_gaps && sweep < GAP_SWEEPS; sweep++) project(u, movers);
        count = carry(u, movers, region, count);
        for (uint32_t at = 0; at < count; at++) {
            const uint32_t v = region[at];
            moved[v] = bk_storable_point(u, bk_vec_add(moved[v], movers[v].move));
            u->states[v] |= BK_IS_ACTIVE;
        }
        bk_follow_leaders(u, moved);
    }
    bk_free(u->engine->heap, region);
    bk_free(u->engine->heap, movers);
}

void bk_follow_leaders(const bk_untangling *u, bk_vec *places) {
    const uint32_t *leaders = u->topology->leaders;
    for (uint32_t v = 0; leaders && v < u->topology->vertex_count; v++)
        places[v] = places[bk_source_of(leaders, true, u->states[v], v)];
}

void bk_relax_offsets(const bk_untangling *u, int sweeps, bk_vec *relaxed) {
    const bk_adjacency *graph = &u->sheets.neighbours;
    const uint32_t vertex_count = u->topology->vertex_count;
    for (uint32_t v = 0; v < vertex_count; v++) relaxed[v] = bk_vec_sub(u->places[v], u->given[v]);
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (uint32_t v = 0; v < vertex_count; v++) {
            if (!bk_differ(u->places[v], u->given[v])) continue;
            bk_vec sum = relaxed[v];
            for (uint32_t k = graph->starts[v]; k < graph->starts[v + 1]; k++)
                sum = bk_vec_add(sum, relaxed[graph->items[k].first]);
            // The pull is by a length, not a share, so that a deep dent keeps gentle slopes.
            const bk_vec mean =
                bk_vec_scale(sum, 1.0 / (graph->starts[v + 1] - graph->starts[v] + 1));
            const double size = bk_safe_length(mean);
            const double back = PULL * bk_min(size, u->sheets.edge_lengths[v] / 2);
            relaxed[v] = size > 0 ? bk_vec_scale(mean, 1 - back / size) : mean;
        }
    for (uint32_t v = 0; v < vertex_count; v++)
        relaxed[v] = bk_differ(u->places[v], u->given[v])
                         ? bk_storable_point(u, bk_vec_add(u->given[v], relaxed[v]))
                         : u->places[v];
    bk_follow_leaders(u, relaxed);
}
