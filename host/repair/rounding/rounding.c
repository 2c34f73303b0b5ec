// Triangles begin to intersect only where a vertex passes a face, or an edge another. So each close
// pair is given a gap, along its normal, that rounding its four vertices cannot close.
#include "rounding.h"

#include "host/base/vector.h"
#include "host/base/weld.h"

#include <buckram/query.h>

/// A stack of layers needs room for all its gaps, so each attempt reaches this much further.
#define REACH_GROWTH 4.0

/// A pair is pushed to this multiple of the gap that it needs, so that the sweeps come to an end.
#define OVERSHOOT 1.5

enum { MOST_ATTEMPTS = 4, MOST_SWEEPS = 1000 };

typedef struct {
    const bk_rounding *how;
    bk_error *error;
    size_t vertex_count;
    bk_vec *exact;
    bk_vec *moved;     ///< By leader: before rounding, or as it is read if it is fixed.
    bk_vec *read;      ///< What a reader gets.
    uint32_t *leaders; ///< The first vertex in the same place.
    bool *is_fixed;    ///< By leader.
    uint32_t *sweeps;  ///< By leader: the last that moved it.
    /// Near the origin floats need no gap, but the pushes around would then tilt the pair shut.
    double least_gap;
    bk_tangles *known; ///< The pairs that intersect in `exact`.
} rounding_job;

static bk_view view_of(const rounding_job *job, const bk_vec *places) {
    return bk_doubles(places, job->vertex_count, sizeof *places);
}

static bk_vec rounded(bk_vec x) {
    return bk_vec_of(bk_round_to_float(x.x), bk_round_to_float(x.y), bk_round_to_float(x.z));
}

static bk_vec base_of(const bk_rounding *how, size_t v) {
    return bk_point_of(bk_floats(how->base, how->count, sizeof(float[3])), v);
}

static bk_vec as_read(const bk_rounding *how, size_t v, bk_vec x) {
    if (v >= how->count) return bk_point_of(how->others, v);
    if (!how->base) return rounded(x);
    const bk_vec base = base_of(how, v);
    return rounded(bk_vec_add(base, rounded(bk_vec_sub(rounded(x), base))));
}

static bk_vec sizes_of(bk_vec x) {
    return bk_vec_of(fabs(x.x), fabs(x.y), fabs(x.z));
}

/// Bounds as_read's error on each axis, by 2^-24 of each number that it rounds.
static bk_vec error_of(const rounding_job *job, size_t v) {
    const bk_vec x = job->exact[v];
    if (!job->how->base || v >= job->how->count) return bk_vec_scale(sizes_of(x), 0x1p-24);
    const bk_vec move = bk_vec_sub(x, base_of(job->how, v));
    return bk_vec_scale(bk_vec_step(sizes_of(move), sizes_of(x), 2), 0x1p-24);
}

/// The pairs that intersect for a reader but not in `exact`.
typedef struct {
    size_t count;
    double error, edge; ///< The largest, in their triangles.
} new_pairs;

static uint64_t pair_at(const bk_tangles *tangles, size_t index) {
    const uint32_t *pair = bk_tangles_pairs(tangles) + 2 * index;
    return (uint64_t)pair[0] << 32 | pair[1];
}

static new_pairs find_new_pairs(const rounding_job *job, const bk_tangles *found) {
    const size_t known = bk_tangles_count(job->known, BK_TANGLE_PAIRS);
    new_pairs all = {0};
    for (size_t i = 0, k = 0; i < bk_tangles_count(found, BK_TANGLE_PAIRS); i++) {
        while (k < known && pair_at(job->known, k) < pair_at(found, i)) k++;
        if (k < known && pair_at(job->known, k) == pair_at(found, i)) continue;
        all.count++;
        for (size_t c = 0; c < 6; c++) {
            const size_t face = bk_tangles_pairs(found)[2 * i + c / 3];
            const uint32_t *corners = job->how->triangles.indices + 3 * face, v = corners[c % 3];
            all.error = bk_max(all.error, bk_vec_length(error_of(job, v)));
            all.edge =
                bk_max(all.edge, bk_vec_distance(job->exact[v], job->exact[corners[(c + 1) % 3]]));
        }
    }
    return all;
}

typedef enum { ALL_APART, PUSHED, PUSHED_TOO_FAR } sweep_outcome;

/// The weighted sum of the pair's moves is the least that opens its gap along the normal.
static sweep_outcome part_pair(const rounding_job *job, const uint32_t vertices[4],
                               const double weights[4], bk_vec normal, double most_move,
                               uint32_t sweep) {
    double gap = 0, need = 0, freedom = 0;
    for (int k = 0; k < 4; k++) {
        const uint32_t v = job->leaders[vertices[k]];
        gap += weights[k] * bk_vec_dot(bk_vec_sub(job->moved[v], job->exact[*vertices]), normal);
        if (job->is_fixed[v]) continue;
        need += fabs(weights[k]) * bk_vec_dot(error_of(job, vertices[k]), sizes_of(normal));
        freedom += weights[k] * weights[k];
    }
    need = bk_max(need, job->least_gap);
    if (gap >= need || freedom == 0 || bk_vec_square(normal) == 0) return ALL_APART;
    sweep_outcome outcome = PUSHED;
    for (int k = 0; k < 4; k++) {
        const uint32_t v = job->leaders[vertices[k]];
        if (job->is_fixed[v]) continue;
        const bk_vec move = bk_vec_step(bk_vec_sub(job->moved[v], job->exact[v]), normal,
                                        (OVERSHOOT * need - gap) * weights[k] / freedom);
        if (bk_vec_length(move) > most_move) outcome = PUSHED_TOO_FAR;
        job->moved[v] = bk_vec_add(job->exact[v], bk_vec_capped(move, most_move));
        job->sweeps[v] = sweep;
    }
    return outcome;
}

/// A Gauss-Seidel sweep, counted from 1, over the scene's close pairs that have moved since the
/// last.
static sweep_outcome part_pairs(const rounding_job *job, double most_move, uint32_t sweep) {
    const bk_result *close = bk_scene_result(job->how->scene);
    const uint32_t *vertices = bk_result_vertices(close);
    const double *normals = bk_result_normals(close), *weights = bk_result_weights(close);
    const size_t rows = vertices && normals && weights ? bk_result_count(close, BK_COUNT_PAIRS) : 0;
    sweep_outcome worst = ALL_APART;
    for (size_t row = 0; row < rows; row++) {
        bool has_moved = false;
        for (size_t k = 4 * row; k < 4 * row + 4; k++)
            has_moved |= job->sweeps[job->leaders[vertices[k]]] + 1 >= sweep;
        if (!has_moved) continue;
        const sweep_outcome outcome = part_pair(job, vertices + 4 * row, weights + 4 * row,
                                                bk_vec_at(normals + 3 * row), most_move, sweep);
        worst = BK_MAX(worst, outcome);
    }
    return worst;
}

static bk_vec place_of(const rounding_job *job, size_t v) {
    return job->is_fixed[job->leaders[v]] ? job->exact[v] : job->moved[job->leaders[v]];
}

/// No vertex moves so far that a pair from beyond `reach` could close. Where one has to, only the
/// last attempt goes on.
static bk_status attempt(const rounding_job *job, double reach, bool is_last, bk_tangles **found) {
    const bk_rounding *how = job->how;
    const bk_proximity_options options = {.size = sizeof options, .distance = reach};
    BK_TRY(bk_proximity(how->scene, view_of(job, job->exact), &options, job->error));
    for (size_t v = 0; v < job->vertex_count; v++)
        job->moved[v] = job->is_fixed[v] ? as_read(how, v, job->exact[v]) : job->exact[v];
    memset(job->sweeps, 0, job->vertex_count * sizeof *job->sweeps);
    for (uint32_t sweep = 1; sweep <= MOST_SWEEPS; sweep++) {
        const sweep_outcome outcome = part_pairs(job, reach / REACH_GROWTH, sweep);
        if (outcome == ALL_APART || (outcome == PUSHED_TOO_FAR && !is_last)) break;
    }
    for (size_t v = 0; v < job->vertex_count; v++) job->read[v] = as_read(how, v, place_of(job, v));
    return bk_intersect(how->scene, view_of(job, job->read), NULL, found, job->error);
}

static bk_status mend(const rounding_job *job, new_pairs best, bk_output stored, bk_tangles **left,
                      size_t *spoilt) {
    const bk_rounding *how = job->how;
    for (size_t k = 0; k < how->prescribed_count; k++)
        job->is_fixed[job->leaders[how->prescribed[k]]] = true;
    for (size_t v = how->count; v < job->vertex_count; v++) job->is_fixed[job->leaders[v]] = true;
    double reach = REACH_GROWTH * best.error;
    for (int k = 0; k < MOST_ATTEMPTS && best.count; k++) {
        reach *= REACH_GROWTH;
        if (reach > best.edge) break; // Floats are too coarse for this mesh.
        bk_tangles *found = NULL;
        const bool is_last = k + 1 == MOST_ATTEMPTS || reach * REACH_GROWTH > best.edge;
        BK_TRY(attempt(job, reach, is_last, &found));
        const new_pairs now = find_new_pairs(job, found);
        bk_tangles_destroy(now.count < best.count ? *left : found);
        if (now.count >= best.count) continue;
        best = now, *left = found, *spoilt = now.count;
        for (size_t v = 0; v < stored.count; v++) bk_set_point(stored, v, place_of(job, v));
    }
    return BK_OK;
}

static bk_status run(rounding_job *job, bk_arena *memory, bk_view exact, bk_output stored,
                     bk_tangles **left, size_t *spoilt) {
    const bk_rounding *how = job->how;
    BK_TAKE(memory, job->exact, exact.count);
    BK_TAKE(memory, job->moved, exact.count);
    BK_TAKE(memory, job->read, exact.count);
    BK_TAKE(memory, job->sweeps, exact.count);
    BK_TAKE(memory, job->is_fixed, exact.count);
    if (memory->has_failed) return BK_NO_MEMORY(job->error, NULL);
    for (size_t v = 0; v < exact.count; v++) {
        job->exact[v] = bk_vec_add(bk_point_of(exact, v), bk_vec_of(0, 0, 0)); // -0 becomes 0.
        job->read[v] = as_read(how, v, job->exact[v]);
        if (v < stored.count) bk_set_point(stored, v, bk_point_of(exact, v));
        if (!isfinite(bk_vec_square(job->read[v])))
            return BK_BAD_INPUT(job->error, NULL,
                                "vertex %zu, or its move, is too large for a float", v);
    }
    BK_TRY(bk_intersect(how->scene, view_of(job, job->read), NULL, left, job->error));
    if (!bk_tangles_count(*left, BK_TANGLE_PAIRS)) return BK_OK;
    BK_TRY(bk_intersect(how->scene, view_of(job, job->exact), NULL, &job->known, job->error));
    const new_pairs found = find_new_pairs(job, *left);
    *spoilt = found.count;
    if (!found.count) return BK_OK;
    job->least_gap = found.error / 2;
    job->leaders = bk_arena_adopt(memory, bk_first_equal_records(job->exact, sizeof(bk_vec),
                                                                 exact.count, &memory->heap, NULL));
    return job->leaders ? mend(job, found, stored, left, spoilt) : BK_NO_MEMORY(job->error, NULL);
}

bk_status bk_round_apart(const bk_rounding *how, bk_view exact, float *stored, bk_tangles **left,
                         size_t *spoilt, bk_error *error) {
    bk_rounding own = *how;
    if (!exact.stride) exact.stride = bk_point_size(exact.scalar);
    if (!own.others.stride) own.others.stride = bk_point_size(own.others.scalar);
    rounding_job job = {.how = &own, .error = error, .vertex_count = exact.count};
    bk_arena memory = {0};
    *left = NULL, *spoilt = 0;
    const bk_output output = {stored, how->count, sizeof(float[3]), BK_FLOAT};
    const bk_status status = run(&job, &memory, exact, output, left, spoilt);
    bk_tangles_destroy(job.known);
    bk_arena_free(&memory);
    return status;
}
