#include "common_points.h"

#include <gmp.h>

enum { EQUATIONS = 5, CORNERS = 6 };

typedef struct {
    mpq_t corners[CORNERS][3], rows[EQUATIONS][CORNERS + 1], point[3], scratch[3];
} weights;

static void for_all(weights *w, void (*apply)(mpq_t)) {
    for (int k = 0; k < 3 * CORNERS; k++) apply(w->corners[k / 3][k % 3]);
    for (int k = 0; k < EQUATIONS * (CORNERS + 1); k++)
        apply(w->rows[k % EQUATIONS][k / EQUATIONS]);
    for (int k = 0; k < 3; k++) {
        apply(w->point[k]);
        apply(w->scratch[k]);
    }
}

static void write_equations(weights *w) {
    for (int c = 0; c <= CORNERS; c++) {
        for (int axis = 0; axis < 3; axis++)
            if (c == CORNERS) mpq_set_ui(w->rows[axis][c], 0, 1);
            else (c < 3 ? mpq_set : mpq_neg)(w->rows[axis][c], w->corners[c][axis]);
        mpq_set_ui(w->rows[3][c], c < 3 || c == CORNERS, 1);
        mpq_set_ui(w->rows[4][c], c >= 3, 1);
    }
}

static bool eliminate(weights *w, int row, int column) {
    int pivot = row;
    while (pivot < EQUATIONS && mpq_sgn(w->rows[pivot][column]) == 0) pivot++;
    if (pivot == EQUATIONS) return false;
    for (int c = column; c <= CORNERS; c++) mpq_swap(w->rows[row][c], w->rows[pivot][c]);
    for (int c = CORNERS; c >= column; c--)
        mpq_div(w->rows[row][c], w->rows[row][c], w->rows[row][column]);
    for (int r = 0; r < EQUATIONS; r++)
        for (int c = CORNERS; r != row && c >= column && mpq_sgn(w->rows[r][column]); c--) {
            mpq_mul(w->scratch[0], w->rows[r][column], w->rows[row][c]);
            mpq_sub(w->rows[r][c], w->rows[r][c], w->scratch[0]);
        }
    return true;
}

/// Leaves the point, if the corners in `basis` give exactly one, without negative weights.
static bool solve(weights *w, unsigned basis) {
    write_equations(w);
    int rank = 0;
    for (int c = 0; c < CORNERS; c++)
        if (basis >> c & 1 && !eliminate(w, rank++, c)) return false;
    for (int r = 0; r < EQUATIONS; r++)
        if (r < rank ? mpq_sgn(w->rows[r][CORNERS]) < 0 : mpq_sgn(w->rows[r][CORNERS]) != 0)
            return false;
    for (int axis = 0; axis < 3; axis++) {
        mpq_set_ui(w->point[axis], 0, 1);
        for (int c = 0, r = 0; c < 3; c++) {
            if (!(basis >> c & 1)) continue;
            mpq_mul(w->scratch[0], w->rows[r++][CORNERS], w->corners[c][axis]);
            mpq_add(w->point[axis], w->point[axis], w->scratch[0]);
        }
    }
    return true;
}

/// Whether the point is the same share of the way between two corners on every axis.
static bool is_between(weights *w, int from, int to) {
    mpq_t *s = w->scratch;
    bool has_share = false;
    for (int axis = 0; axis < 3; axis++) {
        mpq_sub(s[0], w->point[axis], w->corners[from][axis]);
        mpq_sub(s[1], w->corners[to][axis], w->corners[from][axis]);
        if (mpq_sgn(s[1]) == 0 && mpq_sgn(s[0]) != 0) return false;
        if (mpq_sgn(s[1]) == 0) continue;
        mpq_div(s[0], s[0], s[1]);
        if (mpq_sgn(s[0]) < 0 || mpq_cmp_ui(s[0], 1, 1) > 0) return false;
        if (has_share && !mpq_equal(s[0], s[2])) return false;
        mpq_set(s[2], s[0]);
        has_share = true;
    }
    return true;
}

common_points find_common_points(const vector *places, const uint32_t *first,
                                 const uint32_t *second) {
    common_points found = {0};
    weights w;
    for_all(&w, mpq_init);
    bool is_shared[3];
    for (int c = 0; c < CORNERS; c++) {
        double axes[3];
        vector_store(axes, places[c < 3 ? first[c] : second[c - 3]]);
        for (int axis = 0; axis < 3; axis++) mpq_set_d(w.corners[c][axis], axes[axis]);
        if (c < 3)
            is_shared[c] = first[c] == second[0] || first[c] == second[1] || first[c] == second[2];
    }
    for (unsigned basis = 0; basis < 63; basis++) {
        if (!(basis & 7) || !(basis >> 3) || !solve(&w, basis)) continue;
        found.points[found.count++] =
            xyz(mpq_get_d(w.point[0]), mpq_get_d(w.point[1]), mpq_get_d(w.point[2]));
        bool is_explained = false;
        for (int k = 0; k < 9; k++)
            is_explained |= is_shared[k / 3] && is_shared[k % 3] && is_between(&w, k / 3, k % 3);
        found.intersect |= !is_explained;
    }
    for_all(&w, mpq_clear);
    return found;
}
