// The dual is a problem of non-negative least squares, solved by Lawson and Hanson's active sets.
#include "projection.h"

/// Rounding can make the sets cycle.
enum { MOST_PIVOTS = 4 * BK_MOST_HALF_SPACES };

/// The multipliers with which the `active` half-spaces are all just met, by L D L^T.
static void solve_active(bk_twist target, bk_half_space *const *active, int count,
                         double compliance, double *multipliers) {
    double lower[BK_MOST_HALF_SPACES][BK_MOST_HALF_SPACES], diagonal[BK_MOST_HALF_SPACES];
    for (int i = 0; i < count; i++) {
        multipliers[i] = active[i]->least - bk_twist_dot(active[i]->normal, target);
        for (int j = 0; j <= i; j++) {
            double entry = bk_twist_dot(active[i]->normal, active[j]->normal);
            for (int k = 0; k < j; k++) entry -= lower[i][k] * lower[j][k] * diagonal[k];
            if (j == i) diagonal[i] = bk_max(entry, 0) + compliance;
            else lower[i][j] = entry / diagonal[j];
        }
        for (int k = 0; k < i; k++) multipliers[i] -= lower[i][k] * multipliers[k];
    }
    for (int i = count - 1; i >= 0; i--) {
        multipliers[i] /= diagonal[i];
        for (int k = i + 1; k < count; k++) multipliers[i] -= lower[k][i] * multipliers[k];
    }
}

/// Moves the multipliers towards `wanted` until one reaches zero. Returns which, or -1.
static int move_multipliers(bk_half_space *const *active, int count, const double *wanted) {
    int blocking = -1;
    double share = 1;
    for (int k = 0; k < count; k++) {
        const double now = active[k]->multiplier;
        if (wanted[k] >= 0 || now >= share * (now - wanted[k])) continue;
        share = now / (now - wanted[k]);
        blocking = k;
    }
    for (int k = 0; k < count; k++) {
        const double now = active[k]->multiplier;
        active[k]->multiplier = k == blocking ? 0 : bk_max(now + share * (wanted[k] - now), 0);
    }
    return blocking;
}

bk_twist bk_project_twist(bk_twist target, bk_half_space *spaces, int count, double compliance) {
    bk_twist x = target;
    const bk_half_space *entering = NULL;
    for (int pivot = 0; pivot < MOST_PIVOTS; pivot++) {
        bk_half_space *active[BK_MOST_HALF_SPACES];
        double wanted[BK_MOST_HALF_SPACES];
        int active_count = 0;
        for (int k = 0; k < count; k++)
            if (spaces[k].multiplier > 0 || spaces + k == entering)
                active[active_count++] = spaces + k;
        solve_active(target, active, active_count, compliance, wanted);
        entering = NULL;
        if (move_multipliers(active, active_count, wanted) >= 0) continue;
        x = target;
        for (int k = 0; k < count; k++)
            x = bk_twist_step(x, spaces[k].normal, spaces[k].multiplier);
        double worst = 0;
        for (int k = 0; k < count; k++) {
            const double lack = spaces[k].least - bk_twist_dot(spaces[k].normal, x);
            if (spaces[k].multiplier > 0 || lack <= worst) continue;
            worst = lack;
            entering = spaces + k;
        }
        if (!entering) break;
    }
    return x;
}
