#include "exact_check.h"

#include "tests/exact/oracle.h"

static bool boxes_are_apart(const ccd_query *query) {
    const int split = query_first_points(query->kind);
    for (int axis = 0; axis < 3; axis++) {
        bool is_below = true, is_above = true;
        for (int time = 0; time < 2; time++)
            for (int a = 0; a < split; a++)
                for (int b = split; b < 4; b++) {
                    is_below &= query->points[time][a][axis] < query->points[time][b][axis];
                    is_above &= query->points[time][a][axis] > query->points[time][b][axis];
                }
        if (is_below || is_above) return true;
    }
    return false;
}

/// The points' volume is a cubic in t. It has no root if its Bernstein coefficients have one sign,
/// here by a margin far beyond rounding.
static bool is_never_coplanar(const ccd_query *query) {
    vector sides[2][3];
    double size = 0;
    for (int k = 0; k < 6; k++) {
        const double(*x)[3] = query->points[k / 3];
        sides[k / 3][k % 3] = vector_subtract(vector_load(x[k % 3 + 1]), vector_load(x[0]));
        size = fmax(size, vector_length(sides[k / 3][k % 3]));
    }
    double coefficients[4] = {0};
    for (int k = 0; k < 8; k++)
        coefficients[k % 2 + k / 2 % 2 + k / 4] +=
            vector_dot(vector_cross(sides[k % 2][0], sides[k / 2 % 2][1]), sides[k / 4][2]);
    const double margin = 1e-12 * size * size * size, sign = copysign(1, coefficients[0]);
    for (int k = 0; k < 4; k++)
        if (!(sign * coefficients[k] > margin)) return false;
    return true;
}

static bool lists_free_corners(const test_mesh *mesh, const candidate *pair, const uint32_t *list,
                               size_t count) {
    for (int c = 0; c < 4; c++)
        if (!mesh->is_prescribed[pair->vertices[c]] && !is_listed(list, count, pair->vertices[c]))
            return false;
    return true;
}

static size_t count_in_leg(const test_mesh *mesh, candidate_list pairs, const outcome *resolved) {
    const bool releases = mesh->response.flags & BK_RESOLVE_RELEASE;
    const size_t *counts = resolved->counts;
    exact_oracle *oracle = oracle_create();
    size_t count = 0;
    for (const candidate *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        const ccd_query query = candidate_query(mesh, pair);
        if (boxes_are_apart(&query) || is_never_coplanar(&query) ||
            lists_free_corners(mesh, pair, resolved->pinched, counts[BK_COUNT_PINCHED]) ||
            (releases &&
             lists_free_corners(mesh, pair, resolved->tangled, counts[BK_COUNT_TANGLED])))
            continue;
        oracle_load(oracle, &query);
        if (!oracle_touches_by(oracle, INFINITY)) continue;
        count += oracle_compare_distance(oracle, 0, 1e-12 * query_size(&query)) > 0 ||
                 !lists_free_corners(mesh, pair, resolved->touching, counts[BK_COUNT_TOUCHING]);
    }
    oracle_destroy(oracle);
    return count;
}

size_t count_unreported_collisions(const test_mesh *mesh, candidate_list pairs,
                                   const outcome *resolved) {
    cr_assert_geq(resolved->counts[BK_COUNT_LEGS], 1);
    size_t count = 0;
    for (size_t leg = 0; leg < resolved->counts[BK_COUNT_LEGS]; leg++) {
        const test_mesh move = mesh_of_leg(mesh, resolved, leg);
        count += count_in_leg(&move, pairs, resolved);
    }
    return count;
}
