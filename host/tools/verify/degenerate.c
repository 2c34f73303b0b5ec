#include "degenerate.h"

#include <string.h>
#include <xxhash.h>

typedef enum family {
    ON_A_GRID,
    COPLANAR,
    COLLINEAR,
    COLLAPSED,
    TOUCHING,
    PARALLEL,
    FAMILIES
} family;

typedef enum disguise { PLAIN, NUDGED, SHEARED, FAR_AWAY, DISGUISES } disguise;

// Each statement draws at most once, since C leaves the order of operands to the compiler.
static unsigned draw(uint64_t *state, unsigned limit) {
    return (unsigned)(XXH3_64bits_withSeed("", 0, (*state)++) % limit);
}

// On five values an axis, exact ties are the rule and not the exception.
static void place_on_grid(uint64_t *state, double points[4][3]) {
    for (int i = 0; i < 4; i++)
        for (int axis = 0; axis < 3; axis++) points[i][axis] = (double)draw(state, 5) / 2 - 1;
}

static void make_degenerate(family kind, int time, int touch_time, double points[4][3]) {
    for (int i = 0; i < 4; i++) {
        if (kind == COPLANAR || kind == COLLINEAR) points[i][2] = 0;
        if (kind == COLLINEAR) points[i][1] = 0;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (kind == COLLAPSED) points[3][axis] = points[2][axis];
        if (kind == TOUCHING && time == touch_time)
            points[0][axis] = (points[2][axis] + points[3][axis]) / 2;
        if (kind == PARALLEL) points[3][axis] = points[2][axis] + points[1][axis] - points[0][axis];
    }
}

// These factors have no short binary form, so every product rounds and the ties become near misses.
static void apply_disguise(uint64_t *state, disguise kind, double p[3]) {
    const double x = p[0], y = p[1], z = p[2];
    if (kind == SHEARED || kind == FAR_AWAY) {
        p[0] = 0.9 * x + 0.3 * y - 0.1 * z;
        p[1] = 0.7 * y + 0.2 * z - 0.3 * x;
        p[2] = 1.1 * z + 0.1 * x - 0.6 * y;
    }
    for (int axis = 0; axis < 3; axis++) {
        if (kind == NUDGED) p[axis] += ((double)draw(state, 3) - 1) * 0x1p-44;
        if (kind == FAR_AWAY) p[axis] = p[axis] * 0.125 + 4097.3;
    }
}

void bk_degenerate_queries(uint64_t seed, bk_query *queries, size_t count) {
    uint64_t state = seed << 32;
    for (bk_query *query = queries; query < queries + count; query++) {
        memset(query, 0, sizeof *query);
        query->kind = draw(&state, 2) ? BK_EDGE_EDGE : BK_VERTEX_FACE;
        const family shape = (family)draw(&state, FAMILIES);
        const disguise look = (disguise)draw(&state, DISGUISES);
        const int touch_time = (int)draw(&state, 2);
        for (int time = 0; time < 2; time++) {
            place_on_grid(&state, query->points[time]);
            make_degenerate(shape, time, touch_time, query->points[time]);
            for (int i = 0; i < 4; i++) apply_disguise(&state, look, query->points[time][i]);
        }
    }
}
