#include "split.h"

#include "vector.h"

static int longest_axis(const bk_indexed_point *run, size_t count) {
    bk_vec low = bk_vec_at(run->at), high = low;
    for (size_t k = 1; k < count; k++) {
        const double *x = run[k].at;
        low = bk_vec_of(bk_min(low.x, x[0]), bk_min(low.y, x[1]), bk_min(low.z, x[2]));
        high = bk_vec_of(bk_max(high.x, x[0]), bk_max(high.y, x[1]), bk_max(high.z, x[2]));
    }
    const bk_vec size = bk_vec_sub(high, low);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

/// Moves those below `limit` to the front, without a branch, and returns their count.
static size_t partition(bk_indexed_point *run, size_t count, int axis, double limit) {
    size_t below = 0;
    for (size_t k = 0; k < count; k++) {
        const bool is_below = run[k].at[axis] < limit;
        const bk_indexed_point held = run[k];
        run[k] = run[below];
        run[below] = held;
        below += is_below;
    }
    return below;
}

/// By quickselect.
void bk_split_points(bk_indexed_point *run, size_t count, size_t rank) {
    const int axis = longest_axis(run, count);
    for (uint32_t draw = 1; rank > 0 && rank < count;) {
        double x[3];
        for (int k = 0; k < 3; k++) {
            draw = draw * 1664525 + 1013904223;
            x[k] = run[(uint64_t)draw * count >> 32].at[axis];
        }
        const double pivot = bk_max(bk_min(x[0], x[1]), bk_min(bk_max(x[0], x[1]), x[2]));
        size_t below = partition(run, count, axis, pivot);
        if (below == 0) {
            below = partition(run, count, axis, nextafter(pivot, INFINITY));
            if (rank < below) return;
        }
        if (rank < below) {
            count = below;
            continue;
        }
        run += below;
        count -= below;
        rank -= below;
    }
}
